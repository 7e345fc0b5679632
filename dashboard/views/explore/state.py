"""Keeps the controls and the address bar in step.

Streamlit can bind a widget to the URL, but it drops values that are out of range where we clamp
them, and leaves defaults out of the link where we spell them out.
"""

from typing import Any

import streamlit as st

from dashboard.links import View, read_query, write_query

_LAST = "explore_last"
_LISTS = ("methods", "controls")  # tuples in a view, lists in a widget


def key(name: str) -> str:
    """Where the session keeps one of the view's values; the key of its control."""
    return f"explore_{name}"


def choose(**values: Any) -> None:
    """Change the view, from a callback."""
    for name, value in values.items():
        st.session_state[key(name)] = list(value) if name in _LISTS else value


def current_view() -> View:
    """The controls' view if one was just moved, which goes into the link; else the link's view."""
    last: View | None = st.session_state.get(_LAST)
    held = {
        name: tuple(value) if name in _LISTS else value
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
