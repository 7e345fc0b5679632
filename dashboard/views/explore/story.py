"""The story, top to bottom: the labels, η, the boundaries and the scores."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dashboard.scenes import prepare_fits
from dashboard.text import escape
from dashboard.views.explore import knowing
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import control
from dashboard.views.explore.table import scores_html
from pucore.experiments.scene import SceneSettings, mirror
from pucore.experiments.trial import method_title
from pucore.methods.naming import find_method
from pucore.plots import plane
from pucore.plots.panels import Panel
from pucore.reports.scene import (
    featured_method,
    is_lbe,
    leans_on_clusters,
    scene_sentence,
    shortfall_sentence,
    tested_on,
    why_sentence,
)


def headings(settings: SceneSettings, tested: int) -> list[str]:
    """The HTML above each of the story's four steps."""
    unseen = tested_on(settings)
    steps = {
        "What biased labels do": f"with each method's accuracy on {unseen}",
        "Who gets a label": "η(x), a positive's chance of one: yellow is high, and it fades where "
        "no positives live",
        "Where each method draws the line": f"accuracy on {tested:,} {unseen}",
        "The scores": f"on the same {unseen}",
    }
    return [
        f'<div class="pu-step"><h2><span>{number}</span>{title}</h2><p>{aside}</p></div>'
        for number, (title, aside) in enumerate(steps.items(), start=1)
    ]


def _featured(results: Results) -> str | None:
    view = results.view
    if view.about in view.fitted_methods and view.about != "naive":
        return view.about
    return featured_method(view.settings, view.fitted_methods)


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


def verdict(results: Results) -> str:
    """What happened in the scene, in Markdown."""
    name, rivals = _featured(results), results.fits(results.view.fitted_methods)
    featured = None if name is None else results.fit(name)
    sentence = scene_sentence(results.scene, results.trained("naive"), featured, rivals)
    if name is not None and featured is None:
        sentence += f" {method_title(name)} is training…"
    elif featured is not None:
        clusters = results.trained("clusters") if leans_on_clusters(featured) else None
        sentence += f" {why_sentence(results.scene, featured, clusters)}"
    if (about := results.view.about) in results.view.fitted_methods and (fit := results.fit(about)):
        sentence += f" {shortfall_sentence(results.scene, fit)}"
    return sentence


def show_verdict(results: Results) -> None:
    with st.container(key="verdict"):
        st.markdown(verdict(results))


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


def prepare(results: Results) -> None:
    """Fit and draw first, so that the browser gets the story in one piece and lays it out once."""
    view = results.view
    names = [*view.fitted_methods, "naive", "clusters"]  # the sentence cites the last two
    prepare_fits(view.settings, names, not view.estimate_prior)
    for step in (opening_panels, eta_panels, boundary_panels, verdict):
        step(results)


def show(results: Results) -> None:
    view, name = results.view, _featured(results)
    steps = headings(view.settings, len(results.scene.y_test))
    check = knowing.check_point if knowing.may_change(view, "checks") else None
    show_verdict(results)

    st.html(steps[0])
    frames = [opening_panels(Results(step)) for step in knowing.on_the_way(view, name)]
    results.show(opening_panels(results), "opening", on_click=check, lead_in=frames)
    offers = st.container(horizontal=True, vertical_alignment="center", key="remedies")

    st.html(steps[1])
    results.show(eta_panels(results), "eta")
    if not view.present:
        with st.container(horizontal=True, key="eta-options"):
            st.toggle("Show the raw weight beside η", **control("weight"))
            st.toggle("Show LBE's mirrored solution", **control("mirror"))
    with st.container(key="mirror-section"):
        if view.mirror:
            _show_mirror(results)

    st.html(steps[2])
    if view.fitted_methods:
        results.show(boundary_panels(results), "boundaries", on_click=check)
    else:
        st.info("Choose at least one method under Methods.")

    st.html(steps[3] + scores_html(results))
    _show_doubts(results)
    with offers:  # last, since each remedy is tried before it is offered
        knowing.show_offers(results, results.fit(name) if name else None)
