"""Explore's controls: all of them in the sidebar, or a teacher's choice in the presenter view."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.links import RANGES, View
from dashboard.text import escape
from dashboard.views.explore.presets import PRESETS
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, key
from pucore.data.shapes import SHAPES
from pucore.data.strategies import STRATEGIES
from pucore.experiments.scene import SceneFit
from pucore.methods.registry import METHODS

LABELS = {
    "strategy": "Who gets labeled",
    "kappa": "κ: strength of the bias",
    "pi": "π: share of positives left unlabeled",
    "shape": "Shape",
    "methods": "Methods",
    "published": "LBE as published",
    "estimate_prior": "Estimate the prior",
    "n": "Size: number of points",
    "variance": "Variance of each class",
    "seed": "Seed",
    "separation": "Separation of the classes",
    "class_prior": "α: share of points that are positive",
    "negatives": "Share of negatives known to PUbN",
    "replace": "Draw labels with replacement",
    "at": "Position of the slice",
}
_HELP = {
    "published": "The paper's Algorithm 1 with nothing added. Ours adds several starts and a rule "
    "that tells the classifier from the labeling.",
    "estimate_prior": "Some methods need the prior, the share of points that are positive. They "
    "are told the true one, as in the paper, unless this is on.",
    "replace": "As the paper says it does. A strong bias then picks the same few points.",
}
_MENUS: dict[str, Mapping[str, Any]] = {"strategy": STRATEGIES, "shape": SHAPES}


def _control(name: str) -> None:
    label = LABELS[name]
    if menu := _MENUS.get(name):
        st.selectbox(label, list(menu), format_func=lambda item: menu[item].title, key=key(name))
    elif name == "methods":
        st.multiselect(
            label, list(METHODS), format_func=lambda item: METHODS[item].title, key=key(name)
        )
    elif name == "seed":
        st.number_input(label, *RANGES[name][:2], key=key(name))
    elif name in RANGES:
        low, high, step = RANGES[name]
        st.slider(label, low, high, step=step, format="%g", key=key(name))
    else:
        st.toggle(label, key=key(name), help=_HELP[name])


def _new_sample(seed: int) -> None:
    choose(seed=(seed + 1) % (RANGES["seed"][1] + 1))


def _seed_row(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        _control("seed")
        st.button("New sample", on_click=_new_sample, args=(view.settings.seed,))


def _apply_preset() -> None:
    choose(**PRESETS.get(st.session_state["preset"], {}))


def _preset_menu(view: View) -> None:
    values = view.values()
    shown = next((name for name, item in PRESETS.items() if item.items() <= values.items()), None)
    if st.session_state.get("preset") != shown:
        st.session_state["preset"] = shown
    st.selectbox(
        "The paper's figures",
        list(PRESETS),
        index=None,
        placeholder="Choose a preset",
        key="preset",
        on_change=_apply_preset,
    )


def show_sidebar(view: View) -> None:
    settings = view.settings
    with st.sidebar:
        _control("strategy")
        undrawn = settings.strategy == "drawn" and not settings.regions
        with st.container(key="strategy-note"):
            st.caption(
                "Nothing is drawn yet: open the tab Draw your own bias."
                if undrawn
                else STRATEGIES[settings.strategy].description
            )
        for name in ("kappa", "pi", "shape", "methods", "published", "estimate_prior"):
            _control(name)
        _preset_menu(view)
        _control("n")
        _control("variance")
        _seed_row(view)
        more = st.expander("More about the data", key="more", on_change="rerun")
        if more.open:
            with more:
                for name in ("separation", "class_prior", "negatives", "replace"):
                    _control(name)


def show_presenter_controls(view: View) -> None:
    with st.container(horizontal=True, gap="medium", key="presenter-controls"):
        for name in view.controls:
            if name == "seed":
                _seed_row(view)
            else:
                _control(name)


def slice_controls() -> None:
    with st.container(horizontal=True, wrap=False, gap="medium"):
        axes = {"x1": "x₁", "x2": "x₂"}
        st.radio("Slice along", axes, format_func=axes.get, horizontal=True, key=key("along"))
        _control("at")


def chosen_fit(results: Results, name: str, methods: Sequence[str]) -> SceneFit | None:
    """Offer a menu of methods, and fit the chosen one. A failure is shown, and gives None."""
    with st.container(horizontal=True, vertical_alignment="center"):
        method = st.selectbox(
            "Method",
            methods,
            format_func=lambda item: METHODS[item].title,
            key=key(name),
            label_visibility="collapsed",
            width=250,
        )
        with st.container():
            with st.spinner("Training…"):
                fit = results.trained(results.view.form_of(method))
            if fit.error:
                st.error(f"{fit.title} failed: {escape(fit.error)}")
                return None
            told = ", told the true prior" if fit.told_prior else ""
            st.markdown(f"{fit.title} gets **{fit.accuracy:.1%}** of fresh points right{told}.")
    return fit
