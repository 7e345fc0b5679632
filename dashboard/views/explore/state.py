"""Keeps the view, the controls and the address bar in step.

Streamlit can bind a widget to the URL, but it drops values that are out of range where we clamp
them, and leaves defaults out of the link where we spell them out.
"""

from typing import Any

import streamlit as st

from dashboard.links import View, read_query, write_query
from dashboard.state import address, bound, set_address

_VIEW, _MOVED, _PART = "explore_view", "explore_moved", "explore_part"


def held_view() -> View:
    """The view with every change so far, which is what a callback must build on."""
    return st.session_state[_VIEW]


def choose(**values: Any) -> None:
    """Change the view, from a callback."""
    changes = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    st.session_state[_VIEW] = View.of(held_view().values() | changes)
    st.session_state[_MOVED] = True


def control(name: str, shown: Any = None) -> dict[str, Any]:
    """Arguments for the control of one of the view's values; it may be ``shown`` as another."""
    value = held_view().values()[name] if shown is None else shown
    value = list(value) if isinstance(value, tuple) else value
    return bound(f"explore_{name}", value, lambda moved: choose(**{name: moved}))


def current_view() -> View:
    """The held view if it was just changed, which goes into the link; else the link's view."""
    moved = st.session_state.get(_MOVED)
    st.session_state[_VIEW] = view = read_query(write_query(held_view()) if moved else address())
    if moved:
        set_address(write_query(view))
        st.session_state[_MOVED] = False
    if view.tab != "take":
        set_last_part(view.tab)
    return view


def last_part() -> str:
    """The part with a picture that was last on the screen."""
    return st.session_state.get(_PART, "story")


def set_last_part(part: str) -> None:
    st.session_state[_PART] = part
