"""The story, top to bottom: the labels, η, the boundaries and the scores."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dashboard.markdown_escape import escape
from dashboard.resources import render
from dashboard.shared_fits import prepare_fits
from dashboard.views.explore import extra_knowledge
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import control
from pucore.experiments.oracle import ORACLE
from pucore.experiments.scene import Scene, mirrored_fit
from pucore.experiments.trial import method_title
from pucore.methods.lookup import find_method
from pucore.plots import plane
from pucore.plots.layers import Panel
from pucore.reports.scene import (
    accuracy_gap_sentence,
    assumes_gap,
    explanation_sentence,
    featured_method,
    is_lbe,
    scene_sentence,
    unseen_rows_name,
)


def headings(scene: Scene) -> list[str]:
    """The HTML above each of the story's four steps."""
    tested, unseen = len(scene.y_test), unseen_rows_name(scene.settings)
    steps = {
        "What biased labels do": f"with each method's accuracy on {unseen}",
        "Who gets a label": "η(x), a positive's chance of one: yellow is high, and it fades where "
        "no positives live",
        "Where each method draws the line": f"accuracy on {tested:,} {unseen}",
        "The scores": f"on the same {unseen}",
    }
    return [render("step_heading", n, *step) for n, step in enumerate(steps.items(), start=1)]


def _featured(fits: ViewFits) -> str | None:
    view = fits.view
    if view.about in view.fitted_methods and view.about != "naive":
        return view.about
    return featured_method(view.settings, view.fitted_methods)


def opening_panels(fits: ViewFits) -> list[Panel]:
    """The truth, the labels, and what the naive classifier and LBE make of them."""
    naive = fits.panel("naive", plane.boundary_panel)
    panels = [
        plane.truth_panel(fits.scene),
        plane.seen_panel(fits.scene),
        replace(naive, note="Takes unlabeled for negative"),
    ]
    if (name := _featured(fits)) is not None:
        panel = fits.panel(name, plane.boundary_panel)
        corrects = is_lbe(name) and panel.layers
        panels.append(replace(panel, note="Labeling bias estimation") if corrects else panel)
    return panels


def eta_panels(fits: ViewFits) -> list[Panel]:
    """The true η, then LBE's estimates and any others."""
    names = [name for name in fits.view.fitted_methods if find_method(name).estimates_propensity]
    names.sort(key=lambda name: not is_lbe(name))
    panels = [plane.true_eta_panel(fits.scene)]
    if fits.view.weight:
        panels.append(plane.weight_panel(fits.scene))
    return panels + [fits.panel(name, plane.eta_panel) for name in names]


def boundary_panels(fits: ViewFits) -> list[Panel]:
    return [fits.panel(name, plane.boundary_panel) for name in fits.view.fitted_methods]


def summary(fits: ViewFits) -> str:
    """What happened in the scene, in Markdown."""
    name, rivals = _featured(fits), fits.ready(fits.view.fitted_methods)
    featured = None if name is None else fits.fit(name)
    sentence = scene_sentence(fits.scene, fits.trained("naive"), featured, rivals)
    if name is not None and featured is None:
        sentence += f" {method_title(name)} is training…"
    elif featured is not None:
        clusters = fits.trained("clusters") if assumes_gap(featured) else None
        sentence += f" {explanation_sentence(fits.scene, featured, clusters)}"
    if (about := fits.view.about) in fits.view.fitted_methods and (fit := fits.fit(about)):
        sentence += f" {accuracy_gap_sentence(fits.scene, fit)}"
    return sentence


def score_table(fits: ViewFits) -> str:
    """The scores of each chosen method, the supervised ceiling and the ideal rule, as HTML."""
    names = (*fits.view.fitted_methods, ORACLE)
    return render("score_table", fits.scene, [(method_title(n), fits.fit(n)) for n in names])


def show_summary(fits: ViewFits) -> None:
    with st.container(key="verdict"):
        st.markdown(summary(fits))


def _show_mirror(fits: ViewFits) -> None:
    name = _featured(fits)
    if name is None or not is_lbe(name):
        st.info("Only LBE has a mirrored solution. Add it under Methods.")
        return
    whole_eta = partial(plane.eta_panel, faded=False)
    panels = [fits.panel(name, plane.boundary_panel), fits.panel(name, whole_eta)]
    panels += panels
    reason = ""
    if (fit := fits.fit(name)) is not None and not fit.error:
        other = mirrored_fit(fits.scene, fit)
        panels[2:] = plane.boundary_panel(fits.scene, other), whole_eta(fits.scene, other)
        reason = escape(fit.model.orientation_.explanation)
    titles = ("h as fitted", "η as fitted", "h mirrored", "η mirrored")
    named = [replace(p, key=title, title=title) for p, title in zip(panels, titles, strict=True)]
    fits.show(named, "mirror")
    st.caption(
        "A point is labeled with chance h × η, where h is its chance of being positive. Swap the "
        f"two, and the labels fit exactly as well, so {method_title(name)} must choose. {reason}"
    )


def _show_warnings(fits: ViewFits) -> None:
    lines = [
        f"- **{fit.title}:** {escape(warning)}"
        for fit in fits.ready(fits.view.fitted_methods)
        for warning in fit.warnings
    ]
    if lines:
        st.warning("\n".join(["**Reasons for doubt**\n", *lines]))


def prepare(fits: ViewFits) -> None:
    """Fit before showing anything, so that the browser gets the whole story at once."""
    view = fits.view
    names = [*view.fitted_methods, "naive", "clusters"]  # the sentence cites the last two
    prepare_fits(view.settings, names, not view.estimate_prior)
    if featured := _featured(fits):
        fits.fit(featured)  # if it is slow, it is the first in the queue
    summary(fits)


def show(fits: ViewFits) -> None:
    view, name = fits.view, _featured(fits)
    steps = headings(fits.scene)
    check = extra_knowledge.check_point if extra_knowledge.may_change(view, "checks") else None
    show_summary(fits)

    st.html(steps[0])
    frames = [
        opening_panels(ViewFits(step)) for step in extra_knowledge.intermediate_views(view, name)
    ]
    fits.show(opening_panels(fits), "opening", on_click=check, lead_in=frames)
    offers = st.container(horizontal=True, vertical_alignment="center", key="remedies")

    st.html(steps[1])
    fits.show(eta_panels(fits), "eta")
    if not view.present:
        with st.container(horizontal=True, key="eta-options"):
            st.toggle("Show the raw weight beside η", **control("weight"))
            st.toggle("Show LBE's mirrored solution", **control("mirror"))
    with st.container(key="mirror-section"):
        if view.mirror:
            _show_mirror(fits)

    st.html(steps[2])
    if view.fitted_methods:
        fits.show(boundary_panels(fits), "boundaries", on_click=check)
    else:
        st.info("Choose at least one method under Methods.")

    st.html(steps[3] + score_table(fits))
    _show_warnings(fits)
    with offers:  # last, since each remedy is tried before it is offered
        extra_knowledge.show_offers(fits, fits.fit(name) if name else None)
