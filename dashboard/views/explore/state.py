"""Keeps the view, the controls and the address bar in step.

Streamlit can bind a widget to the URL, but it drops values that are out of range where we clamp
them, and leaves defaults out of the link where we spell them out.
"""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.links import AUTOMATIC, NO_ATTEMPT, View, explore_link, read_query, write_query
from dashboard.state import address, bound, set_address
from dashboard.views.explore.presets import preset_of
from pucore.data.painting import has_both_classes
from pucore.data.points import TablePoints

_VIEW, _MOVED, _PART = "explore_view", "explore_moved", "explore_part"
_UPLOADED, _FRAME = "explore_uploaded", "explore_frame"
_SLIDERS = ("kappa", "pi", "separation", "n", "variance", "class_prior", "negatives")
SCENE = "scene"  # the key of the fragment that draws it


def held_view() -> View:
    """The view with every change so far, which is what a callback must build on."""
    return st.session_state[_VIEW]


def choose(**values: Any) -> None:
    """Change the view, from a callback. Another scene ends a student's attempt at the last."""
    changes = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    view = View.of(held_view().values() | changes)
    if view.settings != held_view().settings:
        view = replace(view, **NO_ATTEMPT)
    if "shape" in changes and not can_be_drawn(view):
        view = replace(view, tab="story")  # where the points can be painted or uploaded
    if "methods" in changes:
        view = replace(view, about=AUTOMATIC)
    st.session_state[_VIEW], st.session_state[_MOVED] = view, True


def control(name: str, shown: Any = None) -> dict[str, Any]:
    """Arguments for the control of one of the view's values; it may be ``shown`` as another."""
    value = held_view().values()[name] if shown is None else shown
    value = list(value) if isinstance(value, tuple) else value

    def moved(new: Any) -> None:
        choose(**{name: new})
        if name in _SLIDERS and frame_is_current() and st.context.url:
            st.rerun(SCENE)

    return bound(f"explore_{name}", value, moved)


def _frame(view: View) -> dict[str, Any]:
    """What the page around the scene shows of a view. A slider shows its own value unaided."""
    values = {name: value for name, value in view.values().items() if name not in _SLIDERS}
    return values | {"preset": preset_of(view)}


def note_frame(view: View | None) -> None:
    """Note the view that the page around the scene was drawn for; None while it is drawn."""
    st.session_state[_FRAME] = view and _frame(view)


def frame_is_current() -> bool:
    return st.session_state.get(_FRAME) == _frame(held_view())


def current_view() -> View:
    """The held view if the link has yet to follow a change to it; else the link's view."""
    moved = st.session_state.get(_MOVED)
    view = read_query(write_query(held_view()) if moved else address())
    before = st.session_state.get(_VIEW)
    if not moved and before is not None and _public(before) == view:
        view = before  # with what its link leaves out
    st.session_state[_VIEW] = view
    if view.tab != "take":
        set_last_part(view.tab)
    return view


def _public(view: View) -> View:
    """A checked point is a row of the table, so for an upload no link may hold one."""
    if view.settings.shape != "uploaded":
        return view
    return replace(view, settings=replace(view.settings, clicks=()), **NO_ATTEMPT)


def write_address() -> None:
    """Put a changed view into the link."""
    if st.session_state.get(_MOVED):
        set_address(write_query(_public(held_view())))
        st.session_state[_MOVED] = False


def uploaded_points() -> TablePoints | None:
    return st.session_state.get(_UPLOADED, (None, ""))[0]


def uploaded_name() -> str:
    return st.session_state.get(_UPLOADED, (None, ""))[1]


def set_uploaded(points: TablePoints, name: str) -> None:
    """Other points end the clicks and the attempt that were made on the last."""
    if points is not uploaded_points():
        st.session_state[_VIEW] = _public(held_view())
    st.session_state[_UPLOADED] = points, name


def can_be_drawn(view: View) -> bool:
    """False while the visitor has yet to paint both classes, or to upload a table."""
    if view.settings.shape == "uploaded":
        return uploaded_points() is not None
    return view.settings.shape != "painted" or has_both_classes(view.settings.strokes)


def drawn_view() -> View:
    """The held view with the visitor's table in it, or with the Gaussians in place of no points."""
    settings = (view := held_view()).settings
    if not can_be_drawn(view):
        settings = replace(settings, shape="gaussians")
    uploaded = uploaded_points() if settings.shape == "uploaded" else None
    strokes = settings.strokes if settings.shape == "painted" else ()
    return replace(view, settings=replace(settings, uploaded=uploaded, strokes=strokes))


def full_link(view: View) -> str:
    return explore_link(_public(view), f"{(st.context.url or '.').rstrip('/')}/")


def last_part() -> str:
    """The part with a picture that was last on the screen."""
    return st.session_state.get(_PART, "story")


def set_last_part(part: str) -> None:
    st.session_state[_PART] = part
