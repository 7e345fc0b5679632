"""Keeps the view, the controls and the address bar in step.

Streamlit can bind a widget to the URL, but it drops values that are out of range where we clamp
them, and leaves defaults out of the link where we spell them out.
"""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.links import AUTOMATIC, NO_ATTEMPT, View, explore_link, read_query, write_query
from dashboard.views.explore.presets import preset_of
from dashboard.widget_state import address, bound, set_address
from pucore.data.painting import has_both_classes
from pucore.data.real_points import TablePoints

_VIEW, _MOVED = "explore_view", "explore_moved"
_UPLOADED, _OUTER = "explore_uploaded", "explore_outer_values"
_SLIDERS = ("kappa", "pi", "separation", "n", "variance", "class_prior", "negatives")
SCENE_FRAGMENT = "scene"  # the key of the fragment that draws it
LAST_TAB = "explore_last_tab"  # the session's key for the last tab that showed a picture


def stored_view() -> View:
    """The view in the session, with every change so far. A callback must build on this one."""
    return st.session_state[_VIEW]


def change_view(**values: Any) -> None:
    """Change the view, from a callback. The values are clamped and tidied as those of a link."""
    view = read_query(write_query(View.of(stored_view().values() | values)))
    if view.settings != stored_view().settings:
        view = replace(view, **NO_ATTEMPT)  # a student's attempt belongs to the old scene
    if "shape" in values and not has_points(view):
        view = replace(view, tab="story")  # where the points can be painted or uploaded
    if "methods" in values:
        view = replace(view, about=AUTOMATIC)
    st.session_state[_VIEW], st.session_state[_MOVED] = view, True


def change_button(label: str, kind: Any = "tertiary", **values: Any) -> None:
    st.button(label, type=kind, on_click=change_view, kwargs=values)


def control(name: str, shown: Any = None) -> dict[str, Any]:
    """Arguments for the control of one of the view's values; it may be ``shown`` as another."""
    value = stored_view().values()[name] if shown is None else shown
    value = list(value) if isinstance(value, tuple) else value

    def moved(new: Any) -> None:
        change_view(**{name: new})
        if name in _SLIDERS and outer_page_is_current() and st.context.url:
            st.rerun(SCENE_FRAGMENT)

    return bound(f"explore_{name}", value, moved)


def _outer_values(view: View) -> dict[str, Any]:
    """The values that the page outside the fragment shows. A slider needs no rerun for its own."""
    values = {name: value for name, value in view.values().items() if name not in _SLIDERS}
    return values | {"preset": preset_of(view)}


def note_outer_page(view: View | None) -> None:
    """Note the view that the page around the scene was drawn for; None while it is drawn."""
    st.session_state[_OUTER] = view and _outer_values(view)


def outer_page_is_current() -> bool:
    return st.session_state.get(_OUTER) == _outer_values(stored_view())


def current_view() -> View:
    """The stored view if it has changed since the link was written, and otherwise the link's."""
    if not st.session_state.get(_MOVED):
        linked = read_query(address())
        # If the two agree, the stored view stays, since it also has what a link may not hold.
        if _VIEW not in st.session_state or _linkable(stored_view()) != linked:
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
    st.session_state[_UPLOADED] = points, name


def has_points(view: View) -> bool:
    """False while the visitor has yet to paint both classes, or to upload a table."""
    if view.settings.shape == "uploaded":
        return uploaded_points() is not None
    return view.settings.shape != "painted" or has_both_classes(view.settings.strokes)


def plottable_view() -> View:
    """The stored view with the visitor's table in it. Gaussians stand in for missing points."""
    view = stored_view()
    shape = view.settings.shape if has_points(view) else "gaussians"
    uploaded = uploaded_points() if shape == "uploaded" else None
    strokes = view.settings.strokes if shape == "painted" else ()
    return view.with_settings(shape=shape, uploaded=uploaded, strokes=strokes)


def full_link(view: View) -> str:
    return explore_link(_linkable(view), f"{(st.context.url or '.').rstrip('/')}/")
