"""The Explore page: points whose classes are known, and every method's attempt at them."""

from importlib import import_module

import streamlit as st

from dashboard.links import TABS
from dashboard.pages import IMPORT_LOCK, faults_in_words
from dashboard.state import rerun_on_reconnection
from dashboard.styles import use_styles
from dashboard.views.explore import own
from dashboard.views.explore.controls import show_presenter_controls, show_sidebar
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import (
    SCENE,
    choose,
    control,
    current_view,
    drawn_view,
    frame_is_current,
    note_frame,
    write_address,
)


def show() -> None:
    view = current_view()
    note_frame(None)
    write_address()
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
    own.show_editor(view)
    rerun_on_reconnection()
    note_frame(view)
    _show_scene()


@st.fragment(key=SCENE)
@faults_in_words()
def _show_scene() -> None:
    """All that a slider changes. Its moves run this alone, so the browser has less to lay out."""
    view = current_view()
    if not frame_is_current():  # something in here has changed what stands around it
        st.rerun()
    results, secret = Results(drawn_view()), view.tab == "learn" and not view.revealed
    with IMPORT_LOCK:  # only the open tab is imported and run
        tab = import_module(f"{__name__}.{view.tab}")
    if view.tab == "story":
        tab.prepare(results)
    write_address()  # after the fits, since the browser then redraws the whole page
    # A run that ends in a rerun clears no old elements, so each tab has a place of its own.
    places = {name: st.container() if name == view.tab else st.empty() for name in TABS}
    with places[view.tab]:
        if not secret:
            own.show_source(results.view)
        tab.show(results)
        if view.present and not secret:
            leave = {"present": False}
            st.button("Leave the presenter view", type="tertiary", on_click=choose, kwargs=leave)
    results.finish()
