"""The Lessons page. The address names the lesson and its controls, so each is a link."""

from pathlib import Path
from typing import Any

import streamlit as st

import dashboard
from dashboard.charts import show_panels
from dashboard.links import RANGES, explore_link
from dashboard.scenes import shared_fit
from dashboard.views.lessons.correction import BIAS, CONSTANT, UNLABELED
from dashboard.views.lessons.factors import MIRROR, SEPARATION
from dashboard.views.lessons.lesson import Choice, Lesson, Slider
from dashboard.views.lessons.networks import NETWORKS
from pucore.methods.reference import method_reference
from pucore.methods.registry import METHODS

LESSONS = dict(
    zip("123456", (UNLABELED, CONSTANT, BIAS, SEPARATION, MIRROR, NETWORKS), strict=True)
)
_TABS = Choice(
    "lesson",
    "Lesson",
    {number: f"{number} · {lesson.tab}" for number, lesson in LESSONS.items()}
    | {"methods": "Methods"},
)
_SEED = Slider("seed", "Seed", 0, *RANGES["seed"])
_STYLE = Path(dashboard.__file__).parent / "assets" / "lessons.css"
# "Next" is at the foot of the page, and the next question at its head. The script runs whenever
# its text changes, hence the title in it.
_TO_TOP = """<script>{ // %s
    const main = document.querySelector("[data-testid=stMain]");
    const question = main.querySelector("h1");
    question.tabIndex = -1;
    question.focus({ preventScroll: true });
    main.scrollTo(0, 0);
}</script>"""


def show() -> None:
    st.html(_STYLE)
    current = _from_link(_TABS, "lesson")
    st.pills(
        _TABS.label,
        list(_TABS.options),
        format_func=_TABS.options.__getitem__,
        required=True,
        key="lesson",
        on_change=lambda: _open(st.session_state["lesson"]),
        label_visibility="collapsed",
    )
    if current in LESSONS:
        _show_lesson(current, LESSONS[current])
    else:
        _show_reference()


def _go_on(lesson: str) -> None:
    _open(lesson)
    st.session_state["lesson_went_on"] = True


def _open(lesson: str) -> None:
    seed = {"seed": st.query_params["seed"]} if "seed" in st.query_params else {}
    st.query_params.from_dict({"lesson": lesson, **seed})


def _from_link(control: Slider | Choice, key: str) -> Any:
    """The link's value for a control, to which its widget is set."""
    value = control.read(st.query_params.get(control.name, ""))
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return value


def _show_control(number: str, control: Slider | Choice) -> Any:
    key = f"lesson{number}_{control.name}"
    value = _from_link(control, key)

    def to_link() -> None:
        st.query_params.update({"lesson": number, control.name: str(st.session_state[key])})

    if isinstance(control, Slider):
        bounds = {"min_value": control.low, "max_value": control.high, "step": control.step}
        st.slider(control.label, **bounds, format="%g", key=key, on_change=to_link)
    else:
        st.radio(
            control.label,
            list(control.options),
            format_func=control.options.__getitem__,
            horizontal=len(control.options) == 2,
            key=key,
            on_change=to_link,
        )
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
        values = {control.name: _show_control(number, control) for control in lesson.controls}
    picture = lesson.picture(_SEED.read(st.query_params.get("seed", "")), **values)
    with main:
        show_panels(picture.panels, "lesson-picture", columns=3)
        with st.container(key="lesson-sentence"):
            st.markdown(picture.sentence)
        # A key for each lesson, so that an answer left open does not give the next one away.
        with st.expander("Were you right?", key=f"answer{number}"):
            st.markdown(lesson.answer)
        with st.expander("The formula", key=f"formula{number}"):
            st.latex(lesson.formula)
            st.markdown(lesson.formula_note)
        following = list(_TABS.options)[int(number)]
        row = st.container(horizontal=True)
        row.button(
            f"Next: {_TABS.options[following]}",
            type="primary",
            key="next",
            on_click=_go_on,
            args=(following,),
        )
        row.link_button("Open this in Explore", explore_link(picture.view))
    if picture.waiting:
        shared_fit(picture.view.settings, picture.waiting[0])
        st.rerun()


def _show_reference() -> None:
    _show_title("The methods")
    st.markdown(
        "What each assumes and needs, when it fails, and where it comes from. h is the chance of "
        "being positive, η a positive's chance of a label, and the prior the share of positives."
    )
    with st.container(key="lesson-reference", horizontal=True):
        for name, method in METHODS.items():
            card = st.container(border=True, height="stretch")
            card.markdown(f"## {method.title}\n\n{method_reference(name)}")
