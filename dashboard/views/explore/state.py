"""Keeps the controls and the address bar in step.

Streamlit can bind a widget to the URL, but it drops values that are out of range where we clamp
them, and leaves defaults out of the link where we spell them out.
"""

from typing import Any

import streamlit as st

from dashboard.links import TABS, View, read_query, write_query

_LAST = "explore_last"
_TAB_NAMES = {label: name for name, label in TABS.items()}


def key(name: str) -> str:
    """Where the session keeps one of the view's values; the key of its control."""
    return f"explore_{name}"


def choose(**values: Any) -> None:
    """Change the view, from a callback."""
    for name, value in values.items():
        st.session_state[key(name)] = _for_widget(name, value)


def _for_widget(name: str, value: Any) -> Any:
    if name in ("methods", "controls"):
        return list(value)
    return TABS[value] if name == "tab" else value


def _from_widget(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(value)
    return _TAB_NAMES[value] if name == "tab" else value


def current_view() -> View:
    """The controls' view if one was just moved, which goes into the link; else the link's view."""
    last: View | None = st.session_state.get(_LAST)
    held = {
        name: _from_widget(name, value)
        for name in View().values()
        if (value := st.session_state.get(key(name))) is not None
    }
    if last is not None and (view := View.of(last.values() | held)) != last:
        st.query_params.from_dict(write_query(view))
    else:
        view = read_query({name: st.query_params.get_all(name) for name in st.query_params})
    choose(**{name: value for name, value in view.values().items() if held.get(name) != value})
    st.session_state[_LAST] = view
    return view
