"""The known positives of a table that marks none: a second file, or rows that the user ticks."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

import streamlit as st

from dashboard.jobs import sized_job
from dashboard.markdown_escape import escape
from dashboard.views.your_data.state import Visit
from dashboard.widget_state import bound, uploader
from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.preparation.known_positives import rows_holding, with_positives
from pucore.tables.reading import Table

_SHOWN_MATCHES, _SHOWN_COLUMNS, _LONGEST_CELL = 8, 6, 120


def ask_positives(visit: Visit, table: Table, *places: Any) -> None:
    def take(upload: Any) -> None:  # an uploader is empty after a trip to another page
        visit.positives = upload and (upload.name, upload.getvalue())

    with places[0]:
        label = "The known positives: a table, or ids or DOIs"
        uploader(label, f"positives-{visit.number}", take, label_visibility="visible")
    words = places[1].text_input(
        "Or search the table, and tick them", placeholder="Any words", **visit.widget("search")
    )
    matches = visit.remembered("matches", (table, words), lambda: rows_holding(table, words))
    fresh = [row for row in matches if row not in visit.ticked]
    if words.strip():
        more = f" The first {_SHOWN_MATCHES} are below." if len(fresh) > _SHOWN_MATCHES else ""
        places[1].caption(f"Found {counted(len(matches), 'row')}.{more}")
    for row in sorted({*visit.ticked, *fresh[:_SHOWN_MATCHES]}):
        tick = bound(f"tick-{visit.number}-{row}", row in visit.ticked, partial(_tick, visit, row))
        st.checkbox(escape(_summary(table, row)), **tick)


def _tick(visit: Visit, row: int, ticked: bool) -> None:
    visit.ticked = visit.ticked | {row} if ticked else visit.ticked - {row}


def _summary(table: Table, row: int) -> str:
    cells = (
        cell for name, cell in table.cells.iloc[row].items() if cell.strip() and name != "abstract"
    )
    shown = " · ".join(cell[:_LONGEST_CELL] for cell in islice(cells, _SHOWN_COLUMNS))
    return f"Row {table.numbers[row]:,}: {shown}"


def labeled_table(visit: Visit, table: Table, settings: Mapping[str, Any]) -> Table:
    """The table with a column of labels, and with any positives that only the second file has."""
    if not (visit.positives or visit.ticked):
        raise InputError("Upload the known positives, or search the table and tick them.")
    name, content = visit.positives or ("", None)
    needed = {key: settings.get(key) for key in ("roles", "id", "group")}

    def join() -> Table:
        with sized_job(table.frame.size):
            return with_positives(table, content, needed, name, visit.ticked)

    return visit.remembered("labeled", (table, visit.positives, visit.ticked, needed), join)
