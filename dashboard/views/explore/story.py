"""The story, top to bottom: the labels, η, the boundaries and the scores."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dashboard.text import escape
from dashboard.views.explore import knowing
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import control
from dashboard.views.explore.table import show_table
from pucore.experiments.scene import TEST_ROWS, mirror
from pucore.experiments.trial import method_title
from pucore.methods.naming import find_method
from pucore.plots import plane
from pucore.plots.panels import Panel
from pucore.reports.scene import (
    featured_method,
    is_lbe,
    leans_on_clusters,
    scene_sentence,
    why_sentence,
)


def _heading(number: int, title: str, aside: str) -> None:
    st.html(
        f'<div class="pu-step"><h2><span>{number}</span>{title}</h2><p>{aside}</p></div>',
    )


def _featured(results: Results) -> str | None:
    return featured_method(results.view.settings, results.view.fitted_methods)


def opening_panels(results: Results) -> list[Panel]:
    """The truth, the labels, and what the naive classifier and LBE make of them."""
    naive = results.panel("naive", plane.boundary_panel)
    panels = [
        plane.truth_panel(results.scene),
        plane.seen_panel(results.scene),
        replace(naive, note="Takes unlabeled for negative"),
    ]
    if (name := _featured(results)) is not None:
        panel = results.panel(name, plane.boundary_panel)
        corrects = is_lbe(name) and panel.images
        panels.append(replace(panel, note="Labeling bias estimation") if corrects else panel)
    return panels


def eta_panels(results: Results) -> list[Panel]:
    """The true η, then LBE's estimates and any others."""
    names = [name for name in results.view.fitted_methods if find_method(name).estimates_propensity]
    names.sort(key=lambda name: not is_lbe(name))
    panels = [plane.true_eta_panel(results.scene)]
    panels += [plane.weight_panel(results.scene)] if results.view.weight else []
    return panels + [results.panel(name, plane.eta_panel) for name in names]


def boundary_panels(results: Results) -> list[Panel]:
    return [results.panel(name, plane.boundary_panel) for name in results.view.fitted_methods]


def show_verdict(results: Results) -> None:
    name, rivals = _featured(results), results.fits(results.view.fitted_methods)
    featured = None if name is None else results.fit(name)
    sentence = scene_sentence(results.scene, results.trained("naive"), featured, rivals)
    if name is not None and featured is None:
        sentence += f" {method_title(name)} is training…"
    elif featured is not None:
        clusters = results.trained("clusters") if leans_on_clusters(featured) else None
        sentence += f" {why_sentence(results.scene, featured, clusters)}"
    with st.container(key="verdict"):
        st.markdown(sentence)


def _show_mirror(results: Results) -> None:
    name = _featured(results)
    if name is None or not is_lbe(name):
        st.info("Only LBE has a mirrored solution. Add it under Methods.")
        return
    whole_eta = partial(plane.eta_panel, faded=False)
    panels = [results.panel(name, plane.boundary_panel), results.panel(name, whole_eta)]
    panels += panels
    reason = ""
    if (fit := results.fit(name)) is not None and not fit.error:
        other = mirror(results.scene, fit)
        panels[2:] = plane.boundary_panel(results.scene, other), whole_eta(results.scene, other)
        reason = escape(fit.model.orientation_.explanation)
    titles = ("h as fitted", "η as fitted", "h mirrored", "η mirrored")
    named = [replace(p, key=title, title=title) for p, title in zip(panels, titles, strict=True)]
    results.show(named, "mirror")
    st.caption(
        "A point is labeled with chance h × η, where h is its chance of being positive. Swap the "
        f"two, and the labels fit exactly as well, so {method_title(name)} must choose. {reason}"
    )


def _show_doubts(results: Results) -> None:
    lines = [
        f"- **{fit.title}:** {escape(warning)}"
        for fit in results.fits(results.view.fitted_methods)
        for warning in fit.warnings
    ]
    if lines:
        st.warning("\n".join(["**Reasons for doubt**\n", *lines]))


def show(results: Results) -> None:
    view = results.view
    show_verdict(results)

    _heading(1, "What biased labels do", "with each method's accuracy on fresh points")
    name = _featured(results)
    steps = [opening_panels(Results(step)) for step in knowing.on_the_way(view, name)]
    results.show(opening_panels(results), "opening", on_click=knowing.check_point, lead_in=steps)
    offers = st.container(horizontal=True, vertical_alignment="center", key="remedies")

    _heading(
        2,
        "Who gets a label",
        "η(x), a positive's chance of one: yellow is high, and it fades where no positives live",
    )
    results.show(eta_panels(results), "eta")
    if not view.present:
        with st.container(horizontal=True, key="eta-options"):
            st.toggle("Show the raw weight beside η", **control("weight"))
            st.toggle("Show LBE's mirrored solution", **control("mirror"))
    with st.container(key="mirror-section"):
        if view.mirror:
            _show_mirror(results)

    _heading(3, "Where each method draws the line", f"accuracy on {TEST_ROWS:,} fresh points")
    if view.fitted_methods:
        results.show(boundary_panels(results), "boundaries", on_click=knowing.check_point)
    else:
        st.info("Choose at least one method under Methods.")

    _heading(4, "The scores", "on the same fresh points")
    show_table(results)
    st.caption(
        "**F1** balances positives missed against false alarms, and **AUC** is the chance that a "
        "positive outranks a negative; 1 is best for both. **Prior** is the method's estimate of "
        f"the share of positives, truly {view.settings.class_prior:.2f}, unless it was told. "
        "**η error** is the mean gap to the true η, over the positives. The **supervised "
        "ceiling** saw every true class."
    )
    _show_doubts(results)
    with offers:  # last, since each remedy is tried before it is offered
        knowing.show_offers(results, results.fit(name) if name else None)
