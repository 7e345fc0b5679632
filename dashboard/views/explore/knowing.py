"""Gives the learner more to go on: a clicked point's class, or what would mend a failed fit."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.links import MAX_CLICKS, View, tidy_point
from dashboard.scenes import is_slow
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, held_view
from pucore.experiments.failures import how_it_fails, remedies
from pucore.experiments.scene import SceneFit, SceneSettings
from pucore.methods.naming import find_method
from pucore.reports.scene import AXIS_TITLES, is_lbe

_FROM = "explore_checks_from"
_MOST_FRAMES = 20
_NO_KNOWLEDGE = {name: getattr(SceneSettings, name) for name in ("checks", "clicks", "axis")}


def check_point(place: list[float]) -> None:
    clicks = held_view().settings.clicks
    if len(clicks) < MAX_CLICKS:
        choose(clicks=(*clicks, tidy_point(*place)))
    else:
        st.toast(f"A link holds {MAX_CLICKS} clicked points. Forget them to click others.")


def _mend(kind: str, settings: SceneSettings) -> None:
    if kind == "checks":
        st.session_state[_FROM] = held_view().settings.checks
    choose(**{kind: getattr(settings, kind)})


def on_the_way(view: View, featured: str | None) -> list[View]:
    """The views between the last number of checks and this one, if a button just added some."""
    first, last = st.session_state.pop(_FROM, None), view.settings.checks
    if first is None or featured is None or is_slow(featured):
        return []
    steps = range(first, last, -(-max(last - first, 1) // _MOST_FRAMES))
    return [replace(view, settings=replace(view.settings, checks=n)) for n in steps]


def show_offers(results: Results, fit: SceneFit | None) -> None:
    """One row: what would mend the fit, or else how to check a point; and a way to forget."""
    scene, now = results.scene, results.view.settings
    failure = how_it_fails(scene, fit) if fit and is_lbe(fit.name) else None
    listening = any(find_method(name).takes_review for name in results.view.fitted_methods)
    if not listening:
        reason = "LBE as published" if results.view.published else "the chosen methods"
        st.caption(f"Checked points are of no use to {reason}.", width="content")
    elif fit is None or failure is None:
        st.caption("Click an unlabeled point to check its class.", width="content")
    elif failure == "line":
        methods = (*results.view.methods, "lbe-mlp")
        st.button("Add LBE-MLP, which can bend", on_click=choose, kwargs={"methods": methods})
    elif found := list(remedies(scene, fit, lambda other: results.trained(fit.name, other))):
        st.markdown("**What would mend it:**", width="content")
        for place, (kind, settings) in enumerate(found):
            label = {
                "checks": f"Check {settings.checks - now.checks} random points",
                "tell_prior": "Tell it the prior",
                "axis": f"Tell it that {AXIS_TITLES.get(settings.axis)} decides labels",
            }[kind]
            look: Any = "secondary" if place else "primary"
            st.button(label, f"mend-{kind}", on_click=_mend, args=(kind, settings), type=look)
    else:
        advice = "No one kind of knowledge mends this. Click points where it is wrong, or lower π."
        st.caption(advice, width="content")
    if now != now.unknowing():
        forgotten = {**_NO_KNOWLEDGE, "tell_prior": False}
        st.button("Forget what it was told", type="tertiary", on_click=choose, kwargs=forgotten)
