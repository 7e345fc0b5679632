"""The Explore page: points whose classes are known, and every method's attempt at them."""

from importlib import import_module

import streamlit as st

from dashboard.links import TABS
from dashboard.pages import IMPORT_LOCK
from dashboard.scenes import prepare_fits
from dashboard.state import rerun_on_reconnection
from dashboard.styles import use_styles
from dashboard.views.explore import own
from dashboard.views.explore.controls import show_presenter_controls, show_sidebar
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import can_be_drawn, choose, control, current_view, drawn_view
from pucore._core.errors import InputError
from pucore.experiments.oracle import ORACLE


def show() -> None:
    view = current_view()
    with IMPORT_LOCK:  # only the open tab is imported and run
        tab = import_module(f"{__name__}.{view.tab}")
    if view.tab == "story":
        _fit_first(Results(drawn_view()))

    if view.present:
        use_styles("explore", "story", "presenter")
        show_presenter_controls(view)
    else:
        use_styles("explore", "story")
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
    if not can_be_drawn(view) or (view.tab == "story" and not view.present):
        own.show_editor(view)
    results = Results(drawn_view())
    if view.tab != "learn" or view.revealed:
        own.show_source(results.view)
    tab.show(results)
    if view.present and (view.tab != "learn" or view.revealed):
        leave = {"present": False}
        st.button("Leave the presenter view", type="tertiary", on_click=choose, kwargs=leave)
    rerun_on_reconnection()
    results.finish()


def _fit_first(results: Results) -> None:
    """Fit before drawing, so that the browser gets the page in one piece and lays it out once."""
    view = results.view
    names = [*view.fitted_methods, "naive", ORACLE]
    try:
        prepare_fits(view.settings, names, not view.estimate_prior)
        results.fits(names)
    except InputError:
        return  # it is raised again below the controls that can mend it
