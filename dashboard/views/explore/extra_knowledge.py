"""Lets a visitor tell the methods more: a clicked point's class, or what repairs a failed fit."""

import math
from functools import partial
from typing import Any

import streamlit as st

from dashboard.links import AUTOMATIC, MAX_CLICKS, View, tidy_point
from dashboard.shared_fits import is_slow, shared_fit, shared_scene
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import (
    change_button,
    change_view,
    plottable_view,
    stored_view,
)
from pucore.experiments.failures import REMEDIES, failure_kind, remedies
from pucore.experiments.scene import SceneFit, SceneSettings
from pucore.methods.lookup import find_method
from pucore.reports.scene import AXIS_TITLES, is_lbe

_CHECKS_BEFORE, _MISSED = "explore_checks_from", "explore_missed_click"
_MOST_FRAMES = 20
_NO_KNOWLEDGE = {name: getattr(SceneSettings, name) for name in (*REMEDIES, "clicks")}


def may_change(view: View, name: str) -> bool:
    """The presenter view offers only what its controls could do."""
    return not view.present or name in view.controls


def check_point(place: list[float]) -> None:
    """Check the point under the pointer, and never another in its place."""
    scene = shared_scene(settings := plottable_view().settings)
    if (row := scene.pointed_at(place)) is None:
        st.session_state[_MISSED] = "There is no point there. Click an unlabeled one."
    elif scene.s[row] or scene.known_negatives[row]:
        st.session_state[_MISSED] = "That point has a label already. Click an unlabeled one."
    elif len(settings.clicks) >= MAX_CLICKS:
        st.session_state[_MISSED] = f"A link holds {MAX_CLICKS} clicks. Forget them to go on."
    elif not scene.checked[row]:
        change_view(clicks=(*settings.clicks, tidy_point(*scene.X[row])))


def _apply_remedy(kind: str, settings: SceneSettings) -> None:
    st.session_state[_CHECKS_BEFORE] = stored_view().settings.checks
    change_view(**{kind: getattr(settings, kind)})


def intermediate_views(view: View, featured: str | None) -> list[View]:
    """If a button has just added checks, the views that an animation of them passes through."""
    first, last = st.session_state.pop(_CHECKS_BEFORE, None), view.settings.checks
    if first is None or featured is None or is_slow(featured):
        return []
    steps = range(first, last, math.ceil(max(last - first, 1) / _MOST_FRAMES))
    return [view.with_settings(checks=n) for n in steps]


def show_offers(fits: ViewFits, fit: SceneFit | None) -> None:
    """Offer what would help a failed fit, say how to check a point, and offer to undo both."""
    view, now = fits.view, fits.view.settings
    if missed := st.session_state.pop(_MISSED, None):  # a fragment's callback cannot show it
        st.toast(missed)
    if fit is not None and (failure := failure_kind(fits.scene, fit)):
        _show_remedies(fits, fit, failure)
    if view.about != AUTOMATIC and not view.present:
        change_button("Back to the usual story", about=AUTOMATIC)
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
        change_button("Forget what it was told", **{name: _NO_KNOWLEDGE[name] for name in told})


def _undo_click() -> None:
    change_view(clicks=stored_view().settings.clicks[:-1])


def _show_remedies(fits: ViewFits, fit: SceneFit, failure: str) -> None:
    view = fits.view
    if failure == "needs a curve":
        if may_change(view, "methods") and "lbe-mlp" not in view.methods:
            methods = (*view.methods, "lbe-mlp")
            change_button("Add LBE-MLP, which can bend", "secondary", methods=methods)
        return
    allowed = [kind for kind in REMEDIES if may_change(view, kind)]
    refit = partial(shared_fit, name=fit.name, true_prior=not view.estimate_prior)
    found = remedies(fits.scene, fit, refit, allowed)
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
        st.button(f"{label}: {accuracy:.1%}", f"mend-{kind}", on_click=_apply_remedy, **look)
