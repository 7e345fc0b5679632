"""Draw your own bias: regions where positives are likelier to be labeled."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from dashboard.charts import mount
from dashboard.links import MAX_REGIONS, tidy_region
from dashboard.views.explore import story
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import change_view, stored_view
from dashboard.widget_state import kept
from pucore.experiments.scene import Polygon
from pucore.plots import style
from pucore.plots.canvas import canvas_data
from pucore.plots.layers import LineStyle, Polylines
from pucore.plots.plane import truth_panel

_REGIONS = LineStyle("Your regions", style.GREEN, 2, fill=style.translucent(style.GREEN, 0.18))


def _add_region(corners: Sequence[Sequence[float]]) -> None:
    regions = stored_view().settings.regions
    if len(regions) >= MAX_REGIONS:
        st.toast(f"There is room for {MAX_REGIONS} regions. Undo or clear some to draw another.")
    elif region := tidy_region(corners):
        change_view(strategy="drawn", regions=(*regions, region))


def _add_circle() -> None:
    x1, x2, radius = (st.session_state[f"circle-{name}"] for name in ("x1", "x2", "radius"))
    angles = [2 * math.pi * step / 16 for step in range(16)]
    _add_region([(x1 + radius * math.cos(a), x2 + radius * math.sin(a)) for a in angles])


def _show_buttons(regions: tuple[Polygon, ...]) -> None:
    with st.container(horizontal=True):
        with st.popover("Add a circle"), st.form("circle", border=False):
            st.number_input("Centre, x₁", -20.0, 20.0, 3.0, 0.5, **kept("circle-x1"))
            st.number_input("Centre, x₂", -20.0, 20.0, 1.0, 0.5, **kept("circle-x2"))
            st.number_input("Radius", 0.2, 10.0, 1.5, 0.5, **kept("circle-radius"))
            st.form_submit_button("Add", on_click=_add_circle)
        for label, rest in (("Undo", regions[:-1]), ("Clear", ())):
            st.button(label, on_click=change_view, kwargs={"regions": rest}, disabled=not regions)


def show(fits: ViewFits) -> None:
    settings = fits.view.settings
    st.markdown(
        "**Drag a loop around some blue points** to make them likelier to get a label. "
        "Can the methods find what you drew?"
    )
    canvas, found = st.columns([11, 10], gap="medium")
    with canvas:
        regions = settings.regions if settings.strategy == "drawn" else ()
        outlines = Polylines(_REGIONS, [np.array([*region, region[0]]) for region in regions])
        panel = truth_panel(fits.scene, "both")
        panel = replace(panel, layers=(*panel.layers, outlines))
        mount("regions", "drawing", canvas_data([panel]), _add_region)
        _show_buttons(settings.regions)
        if settings.regions and settings.strategy != "drawn":
            st.caption(
                "Your regions are kept. They apply again with the next loop, or under Drawn."
            )
    with found:
        fits.show(story.eta_panels(fits), "found", columns=2)
    story.show_summary(fits)
    fits.show(story.boundary_panels(fits), "drawn-boundaries")
