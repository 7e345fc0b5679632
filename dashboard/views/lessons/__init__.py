"""The Lessons page. Its address names the lesson and the controls' values, so each is a link.

``lesson.py`` says what a lesson consists of, and ``course.py`` lists the lessons in order. The
other files hold their texts and pictures, and this one lays them out.
"""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.charts import live_channel, show_stage
from dashboard.control import Control
from dashboard.frame import PageFrame
from dashboard.links import RANGES, View, explore_link
from dashboard.resources import use_styles
from dashboard.views.lessons.course import CONTENTS, LESSONS, METHODS_INTRODUCTION
from dashboard.views.lessons.exercises import CHALLENGES, EXERCISES, PLAYGROUND
from dashboard.views.lessons.lesson import Lesson
from dashboard.widget_state import Query, address, bound, kept, rerun_on_reconnection, set_address
from pucore.methods.reference import method_reference
from pucore.methods.registry import METHODS

_GUESS_FIRST = "Choose your prediction first."
_SEED = Control("seed", "Seed", range(RANGES["seed"][1] + 1), 0)
# After a click on "Next", this moves to the top of the page. Streamlit runs a script only when its
# text changes, so the lesson's title is written into it.
_TO_TOP = """<script>{ // %s
    const main = document.querySelector("[data-testid=stMain]");
    const question = main.querySelector("h1");
    question.tabIndex = -1;
    question.focus({ preventScroll: true });
    main.scrollTo(0, 0);
}</script>"""


def show() -> None:
    use_styles("stage", "lessons")
    current = _read(CONTENTS, address())
    st.pills(
        CONTENTS.label,
        CONTENTS.values,
        format_func=CONTENTS.title_of,
        required=True,
        label_visibility="collapsed",
        **bound("lesson", current, _open),
    )
    if current in LESSONS:
        _show_lesson(current, LESSONS[current])
    elif current == "exercises":
        _show_exercises()
    else:
        _show_reference()
    rerun_on_reconnection()


def _open(lesson: str, to_top: bool = False) -> None:
    """Go to a lesson as it was left, on the same sample."""
    st.session_state["lesson_went_on"] = to_top
    now, left = address(), st.session_state.setdefault("lessons_left", {})
    left[_read(CONTENTS, address())] = now
    seed = {"seed": now["seed"]} if "seed" in now else {}
    set_address({**left.get(lesson, {}), "lesson": [lesson], **seed})


def _read(control: Control, query: Query) -> Any:
    return control.read(query.get(control.name, [""])[-1])


def _frame(lesson: Lesson, query: Query) -> PageFrame:
    return lesson.picture(**{c.name: _read(c, query) for c in (_SEED, *lesson.controls)}).frame()


def _show_title(title: str) -> None:
    st.title(title)
    with st.container(key="lesson-script"):
        if st.session_state.pop("lesson_went_on", False):
            st.html(_TO_TOP % title, unsafe_allow_javascript=True)


def _show_lesson(number: str, lesson: Lesson) -> None:
    _show_title(lesson.question)
    with st.container(key="lesson-setup"):
        st.markdown(lesson.setup)
    with st.container(key="layout"):
        with st.container(key="lesson-predict"):
            st.markdown(f"**Predict first.** {lesson.predict}")
            look: dict[str, Any] = {"label_visibility": "collapsed", **kept(f"guess{number}")}
            guess = st.pills("Your prediction", lesson.guesses, **look)
        show_stage(
            "lesson-stage",
            lesson.controls,
            {c.name: [str(_read(c, address()))] for c in (_SEED, *lesson.controls)},
            live_channel(partial(_frame, lesson), number),
            lambda move: set_address({**address(), "lesson": [number], **move}),
        )
        # A key for each lesson, so that an answer left open does not give the next one away.
        with st.expander("Were you right?", key=f"answer{number}"):
            st.markdown(f"{lesson.judge(guess)} {lesson.answer}" if guess else _GUESS_FIRST)
        with st.expander("The formula", key=f"formula{number}"):
            st.latex(lesson.formula)
            st.markdown(lesson.formula_note)
        following = CONTENTS.values[int(number)]
        label = f"Next: {CONTENTS.title_of(following)}"
        st.button(label, "next", type="primary", on_click=lambda: _open(following, to_top=True))


def _show_exercises() -> None:
    _show_title("Exercises")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Be the learner:** can you beat the methods?", width="content")
        for number, view in enumerate(CHALLENGES, start=1):
            st.link_button(f"Challenge {number}", explore_link(view))
    with st.container(key="lesson-reference", horizontal=True):
        for exercise in EXERCISES:
            with st.container(border=True, height="stretch"):
                st.markdown(exercise.question)
                if exercise.start is not None:
                    view = View.of({**PLAYGROUND.values(), **exercise.start})
                    st.link_button("Try it in Explore", explore_link(view))
                st.expander("The answer", type="compact").markdown(exercise.answer)


def _show_reference() -> None:
    _show_title("The methods")
    st.markdown(METHODS_INTRODUCTION)
    with st.container(key="lesson-reference", horizontal=True):
        for name, method in METHODS.items():
            card = st.container(border=True, height="stretch")
            card.markdown(f"## {method.title}\n\n{method_reference(name)}")
