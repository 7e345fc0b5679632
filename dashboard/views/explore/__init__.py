"""The Explore page: synthetic data whose truth is known, and every method's attempt at it."""

from importlib import import_module

import streamlit as st

from dashboard.links import TABS, View
from dashboard.pages import IMPORT_LOCK
from dashboard.styles import use_styles
from dashboard.views.explore.controls import show_presenter_controls, show_sidebar
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, current_view, key


def _show_tab(view: View) -> Results:
    """Only the open tab is imported and run."""
    with IMPORT_LOCK:
        tab = import_module(f"{__name__}.{view.tab}")
    results = Results(view)
    tab.show(results)
    return results


def show() -> None:
    view = current_view()
    use_styles("explore")
    if view.present:
        use_styles("presenter")
        show_presenter_controls(view)
        results = _show_tab(view)
        leave = {"present": False}
        st.button("Leave the presenter view", type="tertiary", on_click=choose, kwargs=leave)
    else:
        show_sidebar(view)
        st.title("Learning when only some positives are labeled")
        tabs = st.tabs(list(TABS.values()), key=key("tab"), on_change="rerun")
        with tabs[list(TABS).index(view.tab)]:
            results = _show_tab(view)
    results.finish()
