"""Look closer: one method enlarged, a slice through it, and its η against the truth."""

import streamlit as st

from dashboard.charts import show_chart
from dashboard.links import RANGES
from dashboard.methods import offered
from dashboard.text import escape
from dashboard.views.explore.controls import chosen_fit, slice_controls
from dashboard.views.explore.results import Results
from pucore.experiments.scene import AXES
from pucore.plots.closer import closer_figure, eta_scatter_figure, slice_figure


def show(results: Results) -> None:
    if (fit := chosen_fit(results, "focus", list(offered().values()))) is None:
        return
    scene, view = results.scene, results.view
    along, (_, farthest, step) = AXES.index(view.along), RANGES["at"]
    reach = min(farthest, (scene.plane.half_height, scene.plane.half_width)[along] - step)
    cut = along, min(max(view.at, -reach), reach)
    large, small = st.columns([3, 2], gap="medium")
    with large:
        show_chart(
            closer_figure(scene, fit, *cut),
            "closer",
            alt=f"{fit.title}'s boundary, with its mistakes marked.",
        )
        st.caption(
            "Point anywhere to read the model there. **h** is the chance of being positive, **η** "
            "the chance that a positive gets labeled, and **hη** the chance of a label: the only "
            "one of the three that the data show directly."
        )
        for warning in fit.warnings:
            st.warning(escape(warning))
    with small:
        slice_controls(view, reach, cut[1])
        show_chart(slice_figure(scene, fit, *cut), "slice", alt="h, η and hη along the slice.")
        if fit.eta is None:
            st.caption(f"{fit.title} does not estimate η.")
        else:
            show_chart(eta_scatter_figure(scene, fit), "scatter", alt="Estimated against true η.")
