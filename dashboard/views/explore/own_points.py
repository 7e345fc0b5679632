"""The editors for a visitor's own points, painted or uploaded, and the note on a scene's source."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.charts import mount
from dashboard.jobs import sized_job
from dashboard.links import MAX_STROKE_POINTS, View
from dashboard.markdown_escape import escape
from dashboard.views.explore import view_state
from dashboard.widget_state import Memory, kept, menu, uploader, warn_before_leaving
from pucore._core.errors import InputError
from pucore.data.painting import BRUSH
from pucore.data.real_points import HALF_WIDTH, TablePoints
from pucore.data.shapes import PAPER_SEPARATION
from pucore.experiments.plane_grid import Plane
from pucore.experiments.uploaded import (
    axis_columns,
    likely_classes,
    likely_positives,
    table_points,
    usual_axes,
)
from pucore.plots import style
from pucore.plots.canvas import canvas_data
from pucore.plots.layers import Panel
from pucore.reports.scene import source_note
from pucore.tables.label_values import LabelValues
from pucore.tables.reading import Table, read_table

_FILE, _OPENED_ON = "explore_file", "explore_editor_tab"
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

    def cached(self, work: Any, *inputs: Any) -> Any:
        return self.remembered(work.__name__, inputs, lambda: work(self.table, *inputs))


def show_editor(view: View) -> None:
    """Show the brush or the uploader. This comes before any fit, since it decides the points.

    It always stands above the story. On another tab, or in the presenter view, it opens only if
    the points are missing, and then stays open.
    """
    if not view_state.has_points(view, view_state.uploaded_points()):
        st.session_state[_OPENED_ON] = view.tab
    if st.session_state.get(_OPENED_ON) != view.tab and (view.present or view.tab != "story"):
        return
    if view.settings.shape == "painted":
        with st.container(key="painting"):
            data = canvas_data([Panel("blank", "", Plane(HALF_WIDTH))])
            data |= {"strokes": view.settings.strokes, "room": MAX_STROKE_POINTS}
            data |= {"colors": [style.NEGATIVE, style.POSITIVE], "width": 3 * BRUSH}
            mount("painting", "paint", data, _paint)
    elif view.settings.shape == "uploaded":
        with st.expander("Your table", expanded=True, key="own-table"):
            _show_upload()


def show_source(view: View) -> None:
    """One line on a stretched painting, a built-in table or another world, if the scene is one."""
    stretch = view.settings.separation / PAPER_SEPARATION
    if view.settings.shape == "painted" and stretch != 1:
        st.caption(f"The slider Separation scales your painting to {stretch:.0%}.")
    if about := source_note(view.settings):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(about, width="content")
            if view.settings.world != "drawn" and not view.present:
                view_state.change_button("Back to world A", world="drawn")


def _paint(strokes: list[Any]) -> None:
    if view_state.stored_view().settings.shape == "painted":
        view_state.change_view(strokes=strokes)


def _show_upload() -> None:
    label = "A table with its classes"
    uploader(label, "own-upload", lambda upload: st.session_state.update({_FILE: upload}))
    working = st.container()  # so that the menus below keep their place
    file = st.session_state.get(_FILE)
    if file and not isinstance(file, _File):  # it is a new upload
        with working, st.spinner("Reading the file"), sized_job(file.size // 8):
            try:
                table: Table | str = read_table(file.getvalue())
            except InputError as error:
                table = str(error)
        file = st.session_state[_FILE] = _File(file.file_id, file.name, table)
    try:
        if file is not None:
            view_state.set_uploaded(points := _choose_points(file), file.name)
            st.caption(f"**{escape(file.name)}:** {escape(points.about)} A third are held out.")
        elif name := view_state.uploaded_name():
            st.caption(f"The scene still shows **{escape(name)}**, until you give another.")
        else:
            st.caption(_PRIVACY)
    except InputError as error:
        st.error(f"{escape(error)} The scene below is as it was.", icon=":material/error:")
    warn_before_leaving(view_state.uploaded_points() is not None)


def _choose_points(file: _File) -> TablePoints:
    """Ask which columns are the classes and the axes, and place the rows in the plane."""
    if isinstance(table := file.table, str):
        raise InputError(table)

    def ask(name: str, *options_and_first: Any) -> dict[str, Any]:  # each file has its own menus
        return menu(kept(f"own-{name}-{file.key}"), *options_and_first)

    places, names = st.columns(4), list(table.frame.columns)
    guess = file.cached(likely_classes)
    label = places[0].selectbox("Class column", **ask("label", names, guess))
    levels, tag = file.cached(LabelValues.of, label), names.index(label)
    values = ask(f"positive-{tag}", [*levels.choices][:_MOST_VALUES], likely_positives(levels))
    if not (positive := places[1].multiselect("Positive values", **values)):
        raise InputError("Choose the value that marks a positive.")
    axes, usual = file.cached(axis_columns, label), file.cached(usual_axes, label, positive)
    across = places[2].selectbox(
        "Across",
        format_func=lambda name: name or "A projection",
        help="A projection shows the first two principal components of all the columns.",
        **ask(f"across-{tag}", [_PROJECTION, *axes], usual[0] if usual else _PROJECTION),
    )
    others = [name for name in axes if name != across]
    if across and not others:
        raise InputError("The table has no second column of numbers. Choose the projection.")
    up = across and places[3].selectbox("Up", **ask(f"up-{tag}", others, (usual or others)[-1]))
    return file.cached(table_points, label, positive, (across, up) if across else None)
