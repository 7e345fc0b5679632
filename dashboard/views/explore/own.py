"""The visitor's own points: a painting, or an uploaded table. Also says whose built-in rows are."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.charts import show_sketch
from dashboard.links import MAX_STROKE_POINTS, View
from dashboard.state import Memory, guard_tab, kept, menu, uploader
from dashboard.text import escape
from dashboard.views.explore.state import (
    can_be_drawn,
    choose,
    held_view,
    set_uploaded,
    uploaded_name,
    uploaded_points,
)
from dashboard.work import sized_job
from pucore._core.errors import InputError
from pucore.data.painting import BRUSH
from pucore.data.points import HALF_WIDTH, TablePoints
from pucore.data.shapes import PAPER_SEPARATION
from pucore.experiments.uploaded import axis_columns, likely_classes, table_points, usual_axes
from pucore.experiments.window import Plane
from pucore.plots import style
from pucore.reports.scene import about_source
from pucore.tables.label_values import Levels
from pucore.tables.reading import Table, read_table

_FILE, _NEWS, _OPENED_ON = "explore_file", "explore_new_file", "explore_editor_tab"
_PROJECTION = ""  # no column has this name
_MOST_VALUES = 200
_PRIVACY = (
    "Give a table in which every row has its class. Its rows stay with you: they are in no link, "
    "and no other visitor sees them. Until it is read, the Gaussians are shown."
)


@dataclass(eq=False)
class _File(Memory):
    """An upload, with the last value of each thing that is worked out from it."""

    key: str
    name: str
    table: Table | str  # or why it could not be read

    def once(self, work: Any, *inputs: Any) -> Any:
        return self.remembered(work.__name__, inputs, lambda: work(self.table, *inputs))


def show_editor(view: View) -> None:
    """Above the story. It comes before any fit, since an upload decides what is fitted.

    On another tab, or for a presenter, it opens only for missing points, and then stays.
    """
    if not can_be_drawn(view):
        st.session_state[_OPENED_ON] = view.tab
    if st.session_state.get(_OPENED_ON) != view.tab and (view.present or view.tab != "story"):
        return
    if view.settings.shape == "painted":
        with st.container(key="painting"):
            look = {"colors": [style.NEGATIVE, style.POSITIVE], "width": 3 * BRUSH}
            look |= {"halfWidth": HALF_WIDTH, "axes": Plane.axes, "room": MAX_STROKE_POINTS}
            show_sketch("paint", {"strokes": view.settings.strokes, **look}, _paint)
    elif view.settings.shape == "uploaded":
        with st.expander("Your table", expanded=True, key="own-table"):
            _show_upload()


def show_source(view: View) -> None:
    """One line on a stretched painting, a built-in table or another world, if the scene is one."""
    stretch = view.settings.separation / PAPER_SEPARATION
    if view.settings.shape == "painted" and stretch != 1:
        st.caption(f"The slider Separation scales your painting to {stretch:.0%}.")
    if about := about_source(view.settings):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(about, width="content")
            if view.settings.world != "drawn" and not view.present:
                back = {"world": "drawn"}
                st.button("Back to world A", type="tertiary", on_click=choose, kwargs=back)


def _paint(strokes: list[Any]) -> None:
    if held_view().settings.shape == "painted":
        choose(strokes=[(painted, tuple(map(tuple, path))) for painted, path in strokes])


def _take(upload: Any) -> None:
    st.session_state[_NEWS] = upload
    if upload is None:
        st.session_state[_FILE] = None


def _show_upload() -> None:
    uploader("A table with its classes", "own-upload", _take)
    working = st.container()  # so that the menus below keep their place
    if upload := st.session_state.get(_NEWS):
        with working, st.spinner("Reading the file"), sized_job(upload.size // 8):
            try:
                table: Table | str = read_table(upload.getvalue())
            except InputError as error:
                table = str(error)
        st.session_state[_FILE] = _File(upload.file_id, upload.name, table)
        st.session_state[_NEWS] = None
    file: _File | None = st.session_state.get(_FILE)
    try:
        if file is not None:
            set_uploaded(points := _placed(file), file.name)
            st.caption(f"**{escape(file.name)}:** {escape(points.about)} A third are held out.")
        else:
            kept_on = (
                f"The scene still shows **{escape(uploaded_name())}**, until you give another."
            )
            st.caption(_PRIVACY if uploaded_points() is None else kept_on)
    except InputError as error:
        st.error(f"{escape(error)} The scene below is as it was.", icon=":material/error:")
    guard_tab(uploaded_points() is not None)


def _placed(file: _File) -> TablePoints:
    """Ask what to draw, and place the rows so."""
    if isinstance(table := file.table, str):
        raise InputError(table)

    def held(name: str, *options_and_first: Any) -> dict[str, Any]:
        return menu(kept(f"own-{name}-{file.key}"), *options_and_first)

    places, names = st.columns(4), list(table.frame.columns)
    guess = file.once(likely_classes)
    label = places[0].selectbox("Class column", **held("label", names, guess))
    levels, tag = file.once(Levels.of, label), names.index(label)
    values = held(f"positive-{tag}", [*levels.choices][:_MOST_VALUES], [levels.likely_positive()])
    if not (positive := places[1].multiselect("Positive values", **values)):
        raise InputError("Choose the value that marks a positive.")
    axes, usual = file.once(axis_columns, label), file.once(usual_axes, label, positive)
    across = places[2].selectbox(
        "Across",
        format_func=lambda name: name or "A projection",
        help="A projection shows the first two principal components of all the columns.",
        **held(f"across-{tag}", [_PROJECTION, *axes], usual[0] if usual else _PROJECTION),
    )
    others = [name for name in axes if name != across]
    if across and not others:
        raise InputError("The table has no second column of numbers. Choose the projection.")
    up = across and places[3].selectbox("Up", **held(f"up-{tag}", others, (usual or others)[-1]))
    return file.once(table_points, label, positive, (across, up) if across else None)
