"""The Explore page: synthetic data whose truth is known, and every method's attempt at it."""

from importlib import import_module

import streamlit as st

from dashboard.links import TABS
from dashboard.pages import IMPORT_LOCK
from dashboard.scenes import prepare_fits
from dashboard.styles import use_styles
from dashboard.views.explore.controls import show_presenter_controls, show_sidebar
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, control, current_view
from pucore.experiments.oracle import ORACLE


def show() -> None:
    view = current_view()
    results = Results(view)
    with IMPORT_LOCK:  # only the open tab is imported and run
        tab = import_module(f"{__name__}.{view.tab}")
    if view.tab == "story":
        # Fit first, so that the browser gets the page in one piece and lays it out once.
        names = [*view.fitted_methods, "naive", ORACLE]
        prepare_fits(view.settings, names, not view.estimate_prior)
        results.fits(names)

    if view.present:
        use_styles("explore", "presenter")
        show_presenter_controls(view)
        tab.show(results)
        leave = {"present": False}
        st.button("Leave the presenter view", type="tertiary", on_click=choose, kwargs=leave)
    else:
        use_styles("explore")
        show_sidebar(view)
        st.title("Learning when only some positives are labeled")
        # st.tabs would add a third to the browser's work on every move.
        st.segmented_control(
            "Part of the page",
            list(TABS),
            format_func=TABS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **control("tab"),
        )
        tab.show(results)
    results.finish()
