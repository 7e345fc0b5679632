"""The live pictures: the opening six, and below them each method's boundary, η and scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from dashboard.frame import PageFrame, PanelGroup
from dashboard.links import AUTOMATIC, MAX_REGIONS
from dashboard.resources import render
from dashboard.views.explore import offers
from dashboard.views.explore.fits import ViewFits
from pucore.experiments.fan import has_fan, leaves_open
from pucore.experiments.oracle import ORACLE
from pucore.experiments.scene import mirrored_fit
from pucore.experiments.trial import method_title
from pucore.methods.lookup import find_method
from pucore.plots import plane
from pucore.plots.fan import eta_band_panel, fan_panel
from pucore.plots.layers import Panel, Polylines
from pucore.reports.scene import (
    accuracy_gap_sentence,
    assumes_gap,
    explanation_sentence,
    fan_sentence,
    featured_method,
    is_lbe,
    scene_sentence,
    unseen_rows_name,
)

_MIRROR = (
    "A point is labeled with chance h × η, where h is its chance of being positive. Swap the two, "
    "and the labels fit exactly as well, so LBE must choose."
)


def _featured(fits: ViewFits) -> str | None:
    view = fits.view
    if view.about in view.fitted_methods and view.about != "naive":
        return view.about
    return featured_method(view.settings, view.fitted_methods)


def _shows_fan(fits: ViewFits) -> bool | None:
    """Unless a visitor has chosen, it shows where LBE warns, and stays once points are checked.

    None means that this story has no fan to show.
    """
    name, view = _featured(fits), fits.view
    if name is None or not is_lbe(name) or not has_fan(view.settings):
        return None
    if view.fan != AUTOMATIC or view.published:
        return view.fan == "1"
    fit = fits.fit(name)
    return fit is not None and bool(leaves_open(fit) or fits.scene.checked.any())


def _featured_panels(fits: ViewFits) -> list[Panel]:
    """The featured method's boundary and η. During a drag, its one fit stands for the fan."""
    if (name := _featured(fits)) is None:
        return []
    panels = [fits.panel(name, plane.boundary_panel)]
    if find_method(name).estimates_propensity:
        panels.append(fits.panel(name, plane.eta_panel))
    if _shows_fan(fits) and (fan := fits.fan()):
        panels = [fan_panel(fits.scene, fan), eta_band_panel(fits.scene, fan)]
    elif _shows_fan(fits) and not fits.dragged:
        panels = [fits.stand_in("", title) for title in ("Plausible fits", "Plausible η")]
    elif is_lbe(name) and panels[0].layers:
        note = "One of many plausible fits" if _shows_fan(fits) else ""
        panels = [
            replace(panels[0], note=note or "Labeling bias estimation: learns η too"),
            replace(panels[1], title="Estimated η", note=f"By {panels[1].title}, from the labels"),
        ]
    return [replace(panel, key=key) for panel, key in zip(panels, ("fit", "eta"), strict=False)]


def _drawing_panel(fits: ViewFits) -> Panel:
    """The picture that ``assets/frames.js`` lets a visitor draw regions on."""
    settings, panel = fits.view.settings, plane.truth_panel(fits.scene, "both")
    regions = settings.regions if settings.strategy == "drawn" else ()
    outlines = Polylines(plane.REGIONS, [np.array([*region, region[0]]) for region in regions])
    note = "Positives inside become likelier to get a label"
    if len(settings.regions) >= MAX_REGIONS:
        note = f"There is room for {MAX_REGIONS} regions. Undo one to draw another"
    title = "Drag a loop around some blue points"
    return Panel("drawing", title, panel.plane, (*panel.layers, outlines), note=note)


def opening_panels(fits: ViewFits) -> list[Panel]:
    """The labels and two boundaries, and then the truth and true beside estimated η."""
    scene, featured = fits.scene, _featured_panels(fits)
    naive = replace(fits.panel("naive", plane.boundary_panel), note="Takes unlabeled for negative")
    eta = replace(plane.true_eta_panel(scene), note="η: a positive's chance of a label")
    if fits.view.tab == "draw":
        return [_drawing_panel(fits), naive, *featured[:1], eta, *featured[1:]]
    seen, truth = plane.seen_panel(scene), plane.truth_panel(scene)
    return [seen, naive, *featured[:1], truth, eta, *featured[1:]]


def boundary_panels(fits: ViewFits) -> list[Panel]:
    return [fits.panel(name, plane.boundary_panel) for name in fits.view.fitted_methods]


def eta_panels(fits: ViewFits) -> list[Panel]:
    """The true η, then LBE's estimates and any others."""
    names = [name for name in fits.view.fitted_methods if find_method(name).estimates_propensity]
    names.sort(key=lambda name: not is_lbe(name))
    panels = [plane.true_eta_panel(fits.scene)]
    if fits.view.weight:
        panels.append(plane.weight_panel(fits.scene))
    return panels + [fits.panel(name, plane.eta_panel) for name in names]


def _opening(fits: ViewFits) -> PanelGroup:
    return PanelGroup("opening", opening_panels(fits))


def _mirror(fits: ViewFits) -> PanelGroup:
    heading = partial(render, "heading", "The mirrored solution")
    if (name := _featured(fits)) is None or not is_lbe(name):
        return PanelGroup("mirror", html=heading("Only LBE has one. Add it under The methods."))
    whole_eta = partial(plane.eta_panel, faded=False)
    panels, reason = 2 * [fits.panel(name, plane.boundary_panel), fits.panel(name, whole_eta)], ""
    if (fit := fits.fit(name)) is not None and not fit.error:
        other = mirrored_fit(fits.scene, fit)
        panels[2:] = plane.boundary_panel(fits.scene, other), whole_eta(fits.scene, other)
        reason = fit.model.orientation_.explanation
    titles = ("h as fitted", "η as fitted", "h mirrored", "η mirrored")
    named = [replace(p, key=title, title=title) for p, title in zip(panels, titles, strict=True)]
    return PanelGroup("mirror", named, heading(f"{_MIRROR} {reason}"))


def boundaries(fits: ViewFits) -> PanelGroup:
    aside = f"accuracy on {len(fits.scene.y_test):,} {unseen_rows_name(fits.view.settings)}"
    aside = aside if fits.view.methods else "Choose at least one under The methods."
    heading = render("heading", "Where each method draws the line", aside)
    return PanelGroup("boundaries", boundary_panels(fits), heading)


def _etas(fits: ViewFits) -> PanelGroup:
    aside = "η is high where it is yellow, and fades where no positives live"
    return PanelGroup("etas", eta_panels(fits), render("heading", "Who gets a label", aside))


def _scores(fits: ViewFits) -> PanelGroup:
    """The scores of each chosen method, the supervised ceiling and the ideal rule."""
    rows = [(method_title(name), fits.fit(name)) for name in (*fits.view.fitted_methods, ORACLE)]
    heading = render("heading", "The scores", f"on the same {unseen_rows_name(fits.view.settings)}")
    return PanelGroup("scores", html=heading + render("score_table", fits.scene, rows))


def _summary(fits: ViewFits) -> str:
    """What happened in the scene, in Markdown. During a drag it needs no other method's fit."""
    name, view = _featured(fits), fits.view
    featured = None if name is None else fits.fit(name)
    rivals = [] if fits.dragged else fits.ready(view.fitted_methods)
    sentence = scene_sentence(fits.scene, fits.trained("naive"), featured, rivals)
    if fits.dragged or name is None:
        return sentence
    if featured is None:
        sentence += f" {method_title(name)} is training…"
    elif _shows_fan(fits):
        sentence += f" {fan_sentence(fits.scene, fan)}" if (fan := fits.fan()) else ""
    else:
        clusters = fits.trained("clusters") if assumes_gap(featured) else None
        sentence += f" {explanation_sentence(fits.scene, featured, clusters)}"
    if view.about in view.fitted_methods and (fit := fits.fit(view.about)):
        sentence += f" {accuracy_gap_sentence(fits.scene, fit)}"
    return sentence


_SECTIONS: dict[str, Callable[[ViewFits], PanelGroup]] = {
    "opening": _opening,
    "mirror": _mirror,
    "boundaries": boundaries,
    "etas": _etas,
    "scores": _scores,
}


def story_frame(fits: ViewFits, in_sight: str = "", *, offering: bool = True) -> PageFrame:
    """The whole story, or during a drag only the section that is ``in_sight``."""
    view = fits.view
    if view.tab == "learn":  # a static site hides the truth itself
        shown = [boundaries(fits)] if view.revealed or not offering else []
        return PageFrame("", shown, waiting=list(fits.waiting.values()))
    if fits.dragged:
        return PageFrame(_summary(fits), [_SECTIONS.get(in_sight, _opening)(fits)])
    fits.prepare([*view.fitted_methods, "naive", "clusters"])  # the sentence cites the last two
    opening = _opening(fits)  # the order here is the order in which slow jobs are done
    buttons = offers.offers_for(fits, _featured(fits), _shows_fan(fits)) if offering else []
    below = [*[_mirror] * view.mirror, boundaries, _etas, _scores]
    sections = [opening, *(make(fits) for make in below)]
    return PageFrame(_summary(fits), sections, buttons, list(fits.waiting.values()))
