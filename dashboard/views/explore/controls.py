"""Explore's controls: all of them in the sidebar, or a teacher's choice in the presenter view."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.links import RANGES, View
from dashboard.markdown_escape import escape
from dashboard.offered_methods import offered
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.presets import PRESETS, preset_of
from dashboard.views.explore.view_state import change_button, change_view, control, stored_view
from dashboard.widget_state import bound, menu
from pucore.data.strategies import STRATEGIES
from pucore.experiments.scene import SHAPE_SETTINGS, SHAPE_TITLES, SceneFit
from pucore.experiments.trial import method_title
from pucore.reports.scene import unseen_rows_name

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
    "separation": "Separation: less is more overlap",
    "class_prior": "α: share of points that are positive",
    "negatives": "Share of negatives known to PUbN",
    "replace": "Draw labels with replacement",
    "checks": "Checked points, drawn at random",
    "axis": "The axis that affects labeling",
    "tell_prior": "The prior α",
}
_HELP = {
    "published": "The paper's Algorithm 1 with nothing added. Ours adds three assumptions; "
    "the one that matters most here is that the classes part at a gap in the data.",
    "tell_prior": "Every method that can use it is told the true share of positives.",
    "estimate_prior": "Some methods need the prior, the share of points that are positive. They "
    "are told the true one, as in the paper, unless this is on.",
    "replace": "As the paper says it does. A strong bias then picks the same few points.",
}
MENUS: dict[str, Mapping[str, str]] = {
    "strategy": {name: strategy.title for name, strategy in STRATEGIES.items()},
    "shape": SHAPE_TITLES,
    "axis": {"none": "Not known", "x1": "x₁: left and right", "x2": "x₂: up and down"},
}


def _show_controls(*names: str) -> None:
    for name in names:
        label, state = LABELS[name], control(name)
        if titles := MENUS.get(name):
            st.selectbox(label, list(titles), format_func=titles.__getitem__, **state)
        elif name == "methods":
            st.multiselect(label, list(offered().values()), format_func=method_title, **state)
        elif name == "seed":
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                st.number_input(label, *RANGES[name][:2], **state)
                new_sample_button("New sample")
        elif name in RANGES:
            low, high, step = RANGES[name]
            fixed = name in SHAPE_SETTINGS and stored_view().settings.real
            st.slider(label, low, high, step=step, format="%g", disabled=fixed, **state)
        else:
            st.toggle(label, help=_HELP[name], **state)


def new_sample_button(label: str) -> None:
    seed = stored_view().settings.seed
    change_button(label, "secondary", seed=(seed + 1) % (RANGES["seed"][1] + 1))


def show_sidebar(view: View) -> None:
    with st.sidebar:
        _show_controls("strategy")
        note = STRATEGIES[view.settings.strategy].description
        if view.settings.strategy == "drawn" and not view.settings.regions:
            note = "Nothing is drawn yet: open the tab Draw your own bias."
        st.container(key="strategy-note").caption(note)
        _show_controls("kappa", "pi", "separation", "shape")
        with st.expander("What the learner knows", key="knows", on_change="rerun") as knows:
            if knows.open:
                _show_controls("checks", "axis", "tell_prior")
                st.caption(
                    "Our LBE uses all three. Its published form and the others use what they can."
                )
        _show_controls("methods", "published", "estimate_prior")
        st.selectbox(
            "The paper's figures",
            list(PRESETS),
            index=None,
            placeholder="Choose a preset",
            **bound("preset", preset_of(view), lambda name: change_view(**PRESETS.get(name, {}))),
        )
        _show_controls("n", "variance", "seed")
        with st.expander("More about the data", key="more", on_change="rerun") as more:
            if more.open:
                _show_controls("class_prior", "negatives", "replace")


def show_presenter_controls(view: View) -> None:
    with st.container(horizontal=True, gap="medium", key="presenter-controls"):
        _show_controls(*view.controls)


def chosen_fit(fits: ViewFits, name: str, methods: Sequence[str]) -> SceneFit | None:
    """Offer a menu of methods, and fit the chosen one. A failure is shown, and gives None."""
    view = fits.view
    with st.container(horizontal=True, vertical_alignment="center"):
        if not view.present:
            look: dict[str, Any] = {"label_visibility": "collapsed", "width": 250}
            st.selectbox("Method", format_func=method_title, **look, **menu(control(name), methods))
        with st.container():
            with st.spinner("Training…"):
                fit = fits.trained(view.form_of(view.values()[name]))
            if fit.error:
                st.error(f"{fit.title} failed: {escape(fit.error)}")
                return None
            told = ", told the true prior" if fit.told_prior else ""
            tested = unseen_rows_name(view.settings)
            st.markdown(f"{fit.title} gets **{fit.accuracy:.1%}** of {tested} right{told}.")
    return fit
