"""The buttons beside the pictures. Most tell the methods more: a point's class, or a remedy."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dashboard.frame import Offer
from dashboard.links import AUTOMATIC, MAX_CLICKS, View, tidy_point, write_query
from dashboard.shared_fits import is_slow, shared_fit, shared_scene
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import change_view, plottable, stored_view, uploaded_points
from dashboard.widget_state import Query
from pucore.experiments.failures import REMEDIES, failure_kind, remedies
from pucore.experiments.scene import SceneFit, SceneSettings
from pucore.methods.lookup import find_method
from pucore.reports.scene import AXIS_TITLES, is_lbe

_MOST_STEPS = 6  # of the film in which checks are added
_NO_KNOWLEDGE = {name: getattr(SceneSettings, name) for name in (*REMEDIES, "clicks")}


def may_change(view: View, name: str) -> bool:
    """The presenter view offers only what its controls could do."""
    return not view.present or name in view.controls


def check_point(place: list[float]) -> None:
    """Check the point under the pointer, and never another in its place."""
    scene = shared_scene(settings := plottable(stored_view(), uploaded_points()).settings)
    if (row := scene.pointed_at(place)) is None:
        st.toast("There is no point there. Click an unlabeled one.")
    elif scene.s[row] or scene.known_negatives[row]:
        st.toast("That point has a label already. Click an unlabeled one.")
    elif len(settings.clicks) >= MAX_CLICKS:
        st.toast(f"A link holds {MAX_CLICKS} clicks. Forget them to go on.")
    elif not scene.checked[row]:
        change_view(clicks=(*settings.clicks, tidy_point(*scene.X[row])))


def _move(**values: Any) -> Query:
    query = write_query(View.of(values))
    return {name: query[name] for name in values}


def offers_for(fits: ViewFits, featured: str | None, shows_fan: bool | None) -> list[Offer]:
    view, offers = fits.view, []
    if view.tab == "draw" and (regions := view.settings.regions):
        offers += [
            Offer("Undo", [_move(regions=regions[:-1])]),
            Offer("Clear", [_move(regions=())]),
        ]
    if may_change(view, "checks") and view.tab != "draw":
        offers += _checks(fits, bool(shows_fan))
    fit = fits.fit(featured) if featured else None
    if fit is not None and (failure := failure_kind(fits.scene, fit)):
        offers += _remedies(fits, fit, failure)
    told = [name for name, none in _NO_KNOWLEDGE.items() if getattr(view.settings, name) != none]
    if told := [name for name in told if may_change(view, name.replace("clicks", "checks"))]:
        forget = _move(**{name: _NO_KNOWLEDGE[name] for name in told})
        offers.append(Offer("Forget what it was told", [forget]))
    if shows_fan is not None:
        label = "Show LBE's one fit" if shows_fan else "Show what the labels leave open"
        offers.append(Offer(label, [_move(fan="0" if shows_fan else "1")]))
    if view.about != AUTOMATIC and not view.present:
        offers.append(Offer("Back to the usual story", [_move(about=AUTOMATIC)]))
    return offers


def _checks(fits: ViewFits, shows_fan: bool) -> list[Offer]:
    view, clicks = fits.view, fits.view.settings.clicks
    offers = [Offer("Click an unlabeled point to check it.")]
    if shows_fan and len(clicks) < MAX_CLICKS:
        row = fan.most_telling if (fan := fits.fan()) else None
        moves = [] if row is None else [_move(clicks=(*clicks, tidy_point(*fits.scene.X[row])))]
        offers = [Offer("Check the most telling point", moves or [{}], primary=True)]
    elif not any(find_method(name).takes_review for name in view.fitted_methods):
        reason = "LBE as published" if view.published else "the chosen methods"
        offers = [Offer(f"Checked points are of no use to {reason}.")]
    return offers + [Offer("Undo the last check", [_move(clicks=clicks[:-1])])] * bool(clicks)


def _remedies(fits: ViewFits, fit: SceneFit, failure: str) -> list[Offer]:
    """What would help a failed fit. Each remedy is tried before it is offered."""
    view, now = fits.view, fits.view.settings
    if failure == "needs a curve":
        if not may_change(view, "methods") or "lbe-mlp" in view.methods:
            return []
        return [Offer("Add LBE-MLP, which can bend", [_move(methods=(*view.methods, "lbe-mlp"))])]
    allowed = tuple(kind for kind in REMEDIES if may_change(view, kind))
    refit = partial(shared_fit, name=fit.name, true_prior=not view.estimate_prior)
    compute = partial(remedies, fits.scene, fit, refit, allowed)
    found = fits.slow_result((fit.name, view.estimate_prior, allowed), compute, kilobytes=1)
    if found == [] and not view.present and is_lbe(fit.name):
        return [Offer("No one kind of knowledge helps here. Try a lower π.")]
    offers = [Offer(f"What would help {fit.title}:")] if found else []
    for kind, settings, accuracy in found or ():
        more, values = settings.checks - now.checks, [getattr(settings, kind)]
        if more and not is_slow(fit.name):  # the first few checks change the most
            added = np.geomspace(1, more, _MOST_STEPS).round().astype(int)
            values = (now.checks + np.unique(added)).tolist()
        label = {
            "checks": f"Check {more} random points",
            "tell_prior": "Tell it the prior",
            "axis": f"Tell it that {AXIS_TITLES.get(settings.axis)} decides labels",
        }[kind]
        offers.append(Offer(f"{label}: {accuracy:.1%}", [_move(**{kind: v}) for v in values]))
    return offers
