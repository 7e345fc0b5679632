"""Puts the fitted model to use: on a second file now, or saved for later."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.markdown_escape import escape
from dashboard.views.your_data import reading
from dashboard.views.your_data.rows import SHOWN_ROWS, download, show_rows
from dashboard.views.your_data.state import Visit
from dashboard.widget_state import uploader
from pucore._core.errors import InputError
from pucore._core.wording import DataWarning
from pucore.comparison.result import Comparison
from pucore.methods.lookup import UserMethodName
from pucore.reports.commands import file_stem
from pucore.tables.reading import read_table


def show_scoring(visit: Visit, result: Comparison, method: str | None) -> None:
    st.caption(
        f"{escape(result.outcome(method).title)} is refitted on all your rows and applied to new "
        "ones. They need the same columns, but no labels. `pucore predict` uses the saved model."
    )

    def take(upload: Any) -> None:  # an uploader is empty after a trip to another page
        visit.second = upload and (upload.name, upload.getvalue())

    with st.container(horizontal=True, vertical_alignment="center"):
        uploader("A second table", f"second-{visit.number}", take)
        st.download_button(
            "Save the model",
            lambda: result.model_bytes(method),
            f"{file_stem(visit.name)}.pucore",
            "application/zip",
            on_click="ignore",
            icon=":material/save:",
            disabled=isinstance(result.outcome(method).name, UserMethodName),
        )
    if visit.second is None:
        return
    name, data = visit.second
    file, table = f"second-{hash(data):x}-", None
    with st.container():
        try:
            given = reading.overrides(visit, file)
            read = partial(read_table, data, like=result.problem.table, **given)
            table = visit.worked_out("second table", (result, file, given), read, "Reading")
            score = partial(result.predict, table, method)
            rows, notes = visit.worked_out("second", (table, method), score, "Scoring")
        except InputError as error:
            st.error(f"{escape(name)}: {escape(error)}")
        else:
            for doubt in (note for note in notes if isinstance(note, DataWarning)):
                st.warning(escape(doubt), icon=":material/warning:")
            width = table.frame.shape[1]
            added, own = list(rows.columns[width:]), rows.columns[:width]
            show_rows(rows.head(SHOWN_ROWS)[[*added, *own[: reading.PREVIEW_COLUMNS]]], added[-1])
            download("New rows with scores", name, "predicted", lambda: rows)
            st.caption(f"**{escape(name)}**\n{reading.bullets(notes)}")
    with st.expander("Reading options for this file", type="compact"):
        reading.show_reading(visit, table, file)
