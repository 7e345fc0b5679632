"""Gives the learner more to go on: a clicked point's class, or what would mend a failed fit."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.links import AUTOMATIC, MAX_CLICKS, View, tidy_point
from dashboard.scenes import is_slow, shared_scene
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, drawn_view, held_view
from pucore.experiments.failures import REMEDIES, how_it_fails, remedies
from pucore.experiments.scene import SceneFit, SceneSettings
from pucore.methods.naming import find_method
from pucore.reports.scene import AXIS_TITLES, is_lbe

_FROM, _MISSED = "explore_checks_from", "explore_missed_click"
_MOST_FRAMES = 20
_NO_KNOWLEDGE = {name: getattr(SceneSettings, name) for name in (*REMEDIES, "clicks")}


def may_change(view: View, name: str) -> bool:
    """The presenter view offers only what its controls could do."""
    return not view.present or name in view.controls


def check_point(place: list[float]) -> None:
    """Check the point under the pointer, and never another in its place."""
    scene = shared_scene(settings := drawn_view().settings)
    if (row := scene.pointed_at(place)) is None:
        st.session_state[_MISSED] = "There is no point there. Click an unlabeled one."
    elif scene.s[row] or scene.known_negatives[row]:
        st.session_state[_MISSED] = "That point has a label already. Click an unlabeled one."
    elif len(settings.clicks) >= MAX_CLICKS:
        st.session_state[_MISSED] = f"A link holds {MAX_CLICKS} clicks. Forget them to go on."
    elif not scene.checked[row]:
        choose(clicks=(*settings.clicks, tidy_point(*scene.X[row])))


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
    """What would help a fit that has failed, how to check a point, and ways to take it back."""
    view, now = results.view, results.view.settings
    if missed := st.session_state.pop(_MISSED, None):  # a fragment's callback may show nothing
        st.toast(missed)
    if fit is not None and (failure := how_it_fails(results.scene, fit)):
        _show_remedies(results, fit, failure)
    if view.about != AUTOMATIC and not view.present:
        _link("Back to the usual story", about=AUTOMATIC)
    if may_change(view, "checks"):
        hint = "Click an unlabeled point to check its class."
        if not any(find_method(name).takes_review for name in view.fitted_methods):
            reason = "LBE as published" if view.published else "the chosen methods"
            hint = f"Checked points are of no use to {reason}."
        st.caption(hint, width="content")
        if now.clicks:
            st.button("Undo the last click", type="tertiary", on_click=_undo_click)
    told = [name for name, none in _NO_KNOWLEDGE.items() if getattr(now, name) != none]
    if told := [name for name in told if may_change(view, name.replace("clicks", "checks"))]:
        _link("Forget what it was told", **{name: _NO_KNOWLEDGE[name] for name in told})


def _link(label: str, **changes: Any) -> None:
    st.button(label, type="tertiary", on_click=choose, kwargs=changes)


def _undo_click() -> None:
    choose(clicks=held_view().settings.clicks[:-1])


def _show_remedies(results: Results, fit: SceneFit, failure: str) -> None:
    view = results.view
    if failure == "line":
        if may_change(view, "methods") and "lbe-mlp" not in view.methods:
            methods = {"methods": (*view.methods, "lbe-mlp")}
            st.button("Add LBE-MLP, which can bend", on_click=choose, kwargs=methods)
        return
    allowed = [kind for kind in REMEDIES if may_change(view, kind)]
    found = remedies(results.scene, fit, lambda other: results.trained(fit.name, other), allowed)
    if found:
        st.markdown(f"**What would help {fit.title}:**", width="content")
    elif not view.present and is_lbe(fit.name):
        st.caption("No one kind of knowledge helps here. Try a lower π.", width="content")
    for place, (kind, settings, accuracy) in enumerate(found):
        label = {
            "checks": f"Check {settings.checks - view.settings.checks} random points",
            "tell_prior": "Tell it the prior",
            "axis": f"Tell it that {AXIS_TITLES.get(settings.axis)} decides labels",
        }[kind]
        look: Any = {"type": "secondary" if place else "primary", "args": (kind, settings)}
        st.button(f"{label}: {accuracy:.1%}", f"mend-{kind}", on_click=_mend, **look)
