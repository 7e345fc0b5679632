"""The Explore page: points whose classes are known, and every method's attempt at them.

All that a visitor has chosen is one ``View`` (``dashboard/links.py``). ``view_state.py`` keeps it
in step with ``controls.py`` and the address, and ``fits.py`` gets its fits. Each tab is a module
with a function ``show``, listed below. Begin with ``story.py``.
"""

from importlib import import_module

import streamlit as st

from dashboard.links import TABS
from dashboard.pages import IMPORT_LOCK, errors_as_messages
from dashboard.resources import use_styles
from dashboard.views.explore import own_points, view_state
from dashboard.views.explore.controls import show_presenter_controls, show_sidebar
from dashboard.views.explore.fits import ViewFits
from dashboard.widget_state import rerun_on_reconnection

_TAB_MODULES = {
    "story": "story",
    "watch": "replay",
    "draw": "draw_bias",
    "closer": "method_detail",
    "learn": "challenge",
    "map": "accuracy_map",
    "take": "share",
}


def show() -> None:
    view = view_state.current_view()
    view_state.note_outer_page(None)
    view_state.write_address()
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
            **view_state.control("tab"),
        )
    own_points.show_editor(view)
    rerun_on_reconnection()
    view_state.note_outer_page(view)
    _show_scene()


@st.fragment(key=view_state.SCENE_FRAGMENT)
@errors_as_messages()
def _show_scene() -> None:
    """The open tab. A slider reruns only this fragment, so the browser has less to lay out."""
    view = view_state.current_view()
    if not view_state.outer_page_is_current():  # a change in here affects the rest of the page
        st.rerun()
    fits = ViewFits(view_state.plottable_view())
    truth_hidden = view.tab == "learn" and not view.revealed
    with IMPORT_LOCK:  # only the open tab is imported and run
        tab = import_module(f"{__name__}.{_TAB_MODULES[view.tab]}")
    if view.tab == "story":
        tab.prepare(fits)
    view_state.write_address()  # after the fits, since the browser then redraws the whole page
    # A run that ends in a rerun clears no old elements, so each tab has a place of its own.
    places = {name: st.container() if name == view.tab else st.empty() for name in TABS}
    with places[view.tab]:
        if not truth_hidden:
            own_points.show_source(fits.view)
        tab.show(fits)
        if view.present and not truth_hidden:
            view_state.change_button("Leave the presenter view", present=False)
    fits.finish()
