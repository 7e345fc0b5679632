"""Keeps the view, the controls and the address bar in step.

Streamlit can bind a widget to the URL, but it drops values that are out of range where we clamp
them, and leaves defaults out of the link where we spell them out.
"""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.cache import private_cache
from dashboard.links import AUTOMATIC, NO_ATTEMPT, View, explore_link, read_query, write_query
from dashboard.views.explore.presets import PRESETS
from dashboard.widget_state import Query, address, bound, set_address
from pucore.data.painting import has_both_classes
from pucore.data.real_points import TablePoints

_VIEW, _MOVED, _UPLOADED = "explore_view", "explore_moved", "explore_uploaded"
LAST_TAB = "explore_last_tab"  # the session's key for the last tab that showed a picture


def stored_view() -> View:
    """The view in the session, with every change so far. A callback must build on this one."""
    return st.session_state[_VIEW]


def change_view(**values: Any) -> None:
    """Change the view, from a callback. The values are clamped and tidied as those of a link."""
    view = read_query(write_query(View.of(stored_view().values() | values)))
    if view.settings != stored_view().settings:
        view = replace(view, **NO_ATTEMPT)  # a student's attempt belongs to the old scene
    if "shape" in values and not has_points(view, uploaded_points()):
        view = replace(view, tab="story")  # where the points can be painted or uploaded
    if view.settings.shape != stored_view().settings.shape:
        view = view.with_settings(clicks=())  # they were on other points
    if "methods" in values:
        view = replace(view, about=AUTOMATIC)
    st.session_state[_MOVED], st.session_state[_VIEW] = True, view  # a stop between loses nothing


def make_move(move: Query) -> None:
    """Change the view as the browser's controls say: in a link's terms, or by naming a preset."""
    moved = read_query(write_query(stored_view()) | dict(move)).values()
    preset = PRESETS.get(move.get("preset", [""])[0], {})
    change_view(**{name: moved[name] for name in move if name in moved} | preset)


def change_button(label: str, kind: Any = "tertiary", **values: Any) -> None:
    st.button(label, type=kind, on_click=change_view, kwargs=values)


def control(name: str, key: str = "", shown: Any = None) -> dict[str, Any]:
    """Arguments for Streamlit's control of one of the view's values, ``shown`` as another if so."""
    value = stored_view().values()[name] if shown is None else shown
    value = list(value) if isinstance(value, tuple) else value
    return bound(f"explore_{key or name}", value, lambda new: change_view(**{name: new}))


def current_view() -> View:
    """The stored view if it has changed since the link was written, and otherwise the link's."""
    if not st.session_state.get(_MOVED):
        linked, stored = read_query(address()), st.session_state.get(_VIEW)
        if stored is None or _linkable(stored) != linked:
            # The clicks on an upload are in no link, so Back must leave them as they are.
            if stored and stored.settings.shape == linked.settings.shape == "uploaded":
                linked = linked.with_settings(clicks=stored.settings.clicks)
            st.session_state[_VIEW] = linked
    if (view := stored_view()).tab != "take":
        st.session_state[LAST_TAB] = view.tab
    return view


def _linkable(view: View) -> View:
    """The view as a link may hold it. A checked point of an upload would give away a row."""
    if view.settings.shape != "uploaded":
        return view
    return replace(view.with_settings(clicks=()), **NO_ATTEMPT)


def write_address() -> None:
    """Put a changed view into the link."""
    if st.session_state.get(_MOVED):
        set_address(write_query(_linkable(stored_view())))
        st.session_state[_MOVED] = False


def uploaded_points() -> TablePoints | None:
    return st.session_state.get(_UPLOADED, (None, ""))[0]


def uploaded_name() -> str:
    return st.session_state.get(_UPLOADED, (None, ""))[1]


def set_uploaded(points: TablePoints, name: str) -> None:
    """New points clear the clicks and the attempt that were made on the old ones."""
    if points is not uploaded_points():
        st.session_state[_VIEW] = _linkable(stored_view())
    st.session_state[_UPLOADED] = points, name, private_cache(points)


def has_points(view: View, uploaded: TablePoints | None) -> bool:
    """False while the visitor has yet to paint both classes, or to upload a table."""
    if view.settings.shape == "uploaded":
        return uploaded is not None
    return view.settings.shape != "painted" or has_both_classes(view.settings.strokes)


def plottable(view: View, uploaded: TablePoints | None) -> View:
    """The view with the visitor's table in it, and without what does not bear on its scene.

    Gaussians stand in for missing points.
    """
    now = view.settings
    shape = now.shape if has_points(view, uploaded) else "gaussians"
    return view.with_settings(
        shape=shape,
        uploaded=uploaded if shape == "uploaded" else None,
        strokes=now.strokes if shape == "painted" else (),
        nested=now.nested and (now.replace or now.strategy == "subgroup"),
    )


def full_link(view: View) -> str:
    return explore_link(_linkable(view), f"{(st.context.url or '.').rstrip('/')}/")
