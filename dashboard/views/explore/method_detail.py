"""Look closer: one method enlarged, a slice through it, and its η against the truth."""

import streamlit as st

from dashboard.charts import mount, show_chart
from dashboard.links import RANGES
from dashboard.markdown_escape import escape
from dashboard.offered_methods import offered
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.method_menu import chosen_fit
from dashboard.views.explore.view_state import control
from pucore.experiments.scene import AXES
from pucore.plots import method_detail
from pucore.plots.canvas import canvas_data
from pucore.reports.scene import AXIS_TITLES


def show(fits: ViewFits) -> None:
    if (fit := chosen_fit(fits, "focus", list(offered().values()))) is None:
        return
    scene, view = fits.scene, fits.view
    along, (_, farthest, step) = AXES.index(view.along), RANGES["at"]
    reach = min(farthest, (scene.plane.half_height, scene.plane.half_width)[along] - step)
    at = min(max(view.at, -reach), reach)  # the slice stays inside the picture
    large, small = st.columns([3, 2], gap="medium")
    with large:
        data = canvas_data([method_detail.mistakes_panel(scene, fit, along, at)])
        grids = method_detail.values_on_grid(scene, fit)
        data["values"] = {name: grid.round(2).tolist() for name, grid in grids.items()}
        data["places"] = method_detail.places_on_grid(scene.plane)
        data["alt"] = f"{fit.title}'s boundary, with its mistakes marked."
        mount("hover_panel", "closer", data)
        st.caption(
            "Point anywhere to read the model there. **h** is the chance of being positive, **η** "
            "the chance that a positive gets labeled, and **hη** the chance of a label: the only "
            "one of the three that the data show directly."
        )
        for warning in fit.warnings:
            st.warning(escape(warning))
    with small:
        if not view.present:
            row, title = st.container(horizontal=True, wrap=False, gap="medium"), AXIS_TITLES.get
            row.radio("Slice along", AXES, format_func=title, horizontal=True, **control("along"))
            look = {"step": step, "format": "%g", **control("at", shown=at)}
            row.slider("Position of the slice", -reach, reach, **look)
        figure = method_detail.slice_figure(scene, fit, along, at)
        show_chart(figure, "slice", alt="h, η and hη along the slice.")
        if fit.eta is None:
            st.caption(f"{fit.title} does not estimate η.")
        else:
            figure = method_detail.eta_scatter_figure(scene, fit)
            show_chart(figure, "scatter", alt="Estimated against true η.")
