"""The Lessons page. Its address names the lesson and the controls' values, so each is a link.

``lesson.py`` says what a lesson consists of, and ``course.py`` lists the lessons in order. The
other files hold their texts and pictures, and this one lays them out.
"""

from typing import Any

import streamlit as st

from dashboard.charts import show_panels
from dashboard.links import RANGES, View, explore_link
from dashboard.resources import use_styles
from dashboard.stepped_control import SteppedControl
from dashboard.views.lessons.course import CONTENTS, LESSONS, METHODS_INTRODUCTION
from dashboard.views.lessons.exercises import CHALLENGES, EXERCISES, PLAYGROUND
from dashboard.views.lessons.lesson import Lesson
from dashboard.widget_state import address, bound, kept, rerun_on_reconnection, set_address
from pucore.methods.reference import method_reference
from pucore.methods.registry import METHODS

_GUESS_FIRST = "Choose your prediction first."
_SEED = SteppedControl("seed", "Seed", range(RANGES["seed"][1] + 1), 0)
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
    use_styles("lessons")
    current = _from_link(CONTENTS)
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
    left[_from_link(CONTENTS)] = now
    seed = {"seed": now["seed"]} if "seed" in now else {}
    set_address({**left.get(lesson, {}), "lesson": [lesson], **seed})


def _from_link(control: SteppedControl) -> Any:
    return control.read(address().get(control.name, [""])[-1])


def _show_control(number: str, control: SteppedControl) -> Any:
    def to_link(moved: Any) -> None:
        set_address({**address(), "lesson": [number], control.name: [str(moved)]})

    value = _from_link(control)
    state = bound(f"lesson{number}_{control.name}", value, to_link)
    if control.titles:
        titles, short = control.title_of, len(control.values) == 2
        st.radio(control.label, control.values, format_func=titles, horizontal=short, **state)
    else:
        low, second, *_, high = control.values
        st.slider(control.label, low, high, step=second - low, format="%g", **state)
    return value


def _show_title(title: str) -> None:
    st.title(title)
    with st.container(key="lesson-script"):
        if st.session_state.pop("lesson_went_on", False):
            st.html(_TO_TOP % title, unsafe_allow_javascript=True)


def _show_lesson(number: str, lesson: Lesson) -> None:
    _show_title(lesson.question)
    with st.container(key="lesson-setup"):
        st.markdown(lesson.setup)
    side, main = st.columns([27, 73], gap="medium")
    with side:
        with st.container(key="lesson-predict"):
            st.markdown(f"**Predict first.** {lesson.predict}")
            look: dict[str, Any] = {"label_visibility": "collapsed", **kept(f"guess{number}")}
            guess = st.pills("Your prediction", lesson.guesses, **look)
        values = {control.name: _show_control(number, control) for control in lesson.controls}
    picture = lesson.picture(_from_link(_SEED), **values)
    with main:
        if picture.panels:
            show_panels(picture.panels, "lesson-picture", columns=3)
        else:
            st.html(picture.html)
        with st.container(key="lesson-sentence"):
            st.markdown(picture.sentence)
        # A key for each lesson, so that an answer left open does not give the next one away.
        with st.expander("Were you right?", key=f"answer{number}"):
            st.markdown(f"{lesson.judge(guess)} {lesson.answer}" if guess else _GUESS_FIRST)
        with st.expander("The formula", key=f"formula{number}"):
            st.latex(lesson.formula)
            st.markdown(lesson.formula_note)
        following = CONTENTS.values[int(number)]
        row = st.container(horizontal=True)
        label = f"Next: {CONTENTS.title_of(following)}"
        row.button(label, "next", type="primary", on_click=lambda: _open(following, to_top=True))
        if picture.view is not None:
            row.link_button("Open this in Explore", explore_link(picture.view))
    if picture.waiting:
        picture.train_next()
        st.rerun()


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
