"""Draw your own bias: regions where positives are likelier to be labeled."""

import math
from collections.abc import Sequence

import streamlit as st

from dashboard.charts import show_chart
from dashboard.links import MAX_REGIONS, tidy_region
from dashboard.state import kept
from dashboard.views.explore import story
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, held_view
from pucore.experiments.scene import Polygon
from pucore.plots.closer import drawing_figure


def _add(corners: Sequence[Sequence[float]]) -> None:
    regions = held_view().settings.regions
    if len(regions) >= MAX_REGIONS:
        st.toast(f"There is room for {MAX_REGIONS} regions. Undo or clear some to draw another.")
    elif region := tidy_region(corners):
        choose(strategy="drawn", regions=(*regions, region))


def _add_circle() -> None:
    x1, x2, radius = (st.session_state[f"circle-{name}"] for name in ("x1", "x2", "radius"))
    angles = [2 * math.pi * step / 16 for step in range(16)]
    _add([(x1 + radius * math.cos(a), x2 + radius * math.sin(a)) for a in angles])


def _show_buttons(regions: tuple[Polygon, ...]) -> None:
    with st.container(horizontal=True):
        with st.popover("Add a circle"), st.form("circle", border=False):
            st.number_input("Centre, x₁", -20.0, 20.0, 3.0, 0.5, **kept("circle-x1"))
            st.number_input("Centre, x₂", -20.0, 20.0, 1.0, 0.5, **kept("circle-x2"))
            st.number_input("Radius", 0.2, 10.0, 1.5, 0.5, **kept("circle-radius"))
            st.form_submit_button("Add", on_click=_add_circle)
        for label, rest in (("Undo", regions[:-1]), ("Clear", ())):
            st.button(label, on_click=choose, kwargs={"regions": rest}, disabled=not regions)


def show(results: Results) -> None:
    settings = results.view.settings
    st.markdown(
        "**Drag a loop around some blue points** to make them likelier to get a label. "
        "Can the methods find what you drew?"
    )
    canvas, found = st.columns([11, 10], gap="medium")
    with canvas:
        show_chart(
            drawing_figure(results.scene),
            "drawing",
            alt="The points, to draw regions on. Add a circle does the same by keyboard.",
            on_lasso=_add,
        )
        _show_buttons(settings.regions)
        if settings.regions and settings.strategy != "drawn":
            st.caption(
                "Your regions are kept. They apply again with the next loop, or under Drawn."
            )
    with found:
        results.show(story.eta_panels(results), "found", columns=2)
    story.show_verdict(results)
    results.show(story.boundary_panels(results), "drawn-boundaries")
