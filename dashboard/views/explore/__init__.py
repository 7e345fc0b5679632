"""The Explore page: points whose classes are known, and every method's attempt at them.

All that a visitor has chosen is one ``View`` (``dashboard/links.py``). ``view_state.py`` keeps it
in step with the address, and ``fits.py`` gets its fits. ``story.py`` makes the live pictures: begin
there. Each other tab is a module with a function ``show``, listed below.
"""

from functools import partial
from importlib import import_module
from typing import Any

import streamlit as st

from dashboard.charts import live_channel, show_stage
from dashboard.frame import PageFrame
from dashboard.links import TABS, read_query, write_query
from dashboard.pages import IMPORT_LOCK
from dashboard.resources import use_styles
from dashboard.views.explore import own_points, view_state
from dashboard.views.explore.controls import controls_for
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.offers import check_point, may_change
from dashboard.views.explore.presets import preset_of
from dashboard.views.explore.story import story_frame
from dashboard.widget_state import Query, rerun_on_reconnection
from pucore.data.real_points import TablePoints

_TAB_MODULES = {
    "watch": "replay",
    "closer": "method_detail",
    "learn": "challenge",
    "map": "accuracy_map",
    "take": "share",
}


def _frame(uploaded: TablePoints | None, query: Query) -> PageFrame:
    """During a drag, the browser names the ``moving`` control and the one ``section`` in sight."""
    moving, section = (query.get(name, [""])[0] for name in ("moving", "section"))
    view = view_state.plottable(read_query(query), uploaded)
    return story_frame(ViewFits.during_drag(view, moving) if moving else ViewFits(view), section)


def _show_tabs() -> None:
    """The style sheet shows the row of tabs on a wide screen, and the menu on a narrow one."""
    look: dict[str, Any] = {"format_func": TABS.__getitem__, "label_visibility": "collapsed"}
    label = "Part of the page"
    st.segmented_control(label, [*TABS], required=True, **look, **view_state.control("tab"))
    st.selectbox(label, [*TABS], filter_mode=None, **look, **view_state.control("tab", "tab_menu"))


def show() -> None:
    view = view_state.current_view()
    view_state.write_address()
    use_styles("stage", "explore", *["presenter"] * view.present)
    with st.container(key="layout"):
        above = st.container()  # it is filled last, since the controls must not wait for a tab
        with above:
            if not view.present:
                st.title("Learning when only some positives are labeled")
                _show_tabs()
            own_points.show_editor(view)
        view, uploaded = view_state.stored_view(), view_state.uploaded_points()
        fits = ViewFits(view_state.plottable(view, uploaded))
        truth_hidden = view.tab == "learn" and not view.revealed
        show_stage(
            "stage",
            controls_for(view),
            write_query(view) | {"preset": [preset_of(view) or ""]},
            live_channel(partial(_frame, uploaded), uploaded),
            view_state.make_move,
            check_point if view.tab == "story" and may_change(view, "checks") else None,
            framed=view.tab not in _TAB_MODULES or (view.tab == "learn" and view.revealed),
        )
        if view.present and not truth_hidden:
            view_state.change_button("Leave the presenter view", present=False)
        with above:
            if not truth_hidden:
                own_points.show_source(fits.view)
            # A run that ends in a rerun clears no old elements, so each tab has a place of its own.
            places = {
                n: st.container(key=f"tab-{n}") if n == view.tab else st.empty() for n in TABS
            }
    rerun_on_reconnection()
    if view.tab in _TAB_MODULES:
        with IMPORT_LOCK:  # only the open tab is imported and run
            tab = import_module(f"{__name__}.{_TAB_MODULES[view.tab]}")
        with places[view.tab]:
            tab.show(fits)
        fits.finish()
