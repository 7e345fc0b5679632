"""Look closer: one method enlarged, a slice through it, and its η against the truth."""

import streamlit as st

from dashboard.charts import show_chart
from dashboard.text import escape
from dashboard.views.explore.controls import chosen_fit, slice_controls
from dashboard.views.explore.results import Results
from pucore.methods.registry import METHODS
from pucore.plots.closer import closer_figure, eta_scatter_figure, slice_figure


def show(results: Results) -> None:
    if (fit := chosen_fit(results, "focus", list(METHODS))) is None:
        return
    scene, view = results.scene, results.view
    cut = (("x1", "x2").index(view.along), view.at)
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
        slice_controls()
        show_chart(slice_figure(scene, fit, *cut), "slice", alt="h, η and hη along the slice.")
        if fit.eta is None:
            st.caption(f"{fit.title} does not estimate η.")
        else:
            show_chart(eta_scatter_figure(scene, fit), "scatter", alt="Estimated against true η.")
