"""Puts the fitted model to use: on a second file now, or saved for later."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard.jobs import heavy_job
from dashboard.markdown_escape import escape
from dashboard.views.your_data import reading
from dashboard.views.your_data.rows import download, show_rows
from dashboard.views.your_data.state import Visit
from dashboard.widget_state import uploader
from pucore._core.errors import InputError
from pucore._core.wording import DataWarning
from pucore.comparison.result import Comparison
from pucore.methods.lookup import UserMethodName
from pucore.reports.commands import file_stem
from pucore.tables.reading import Table, read_table

_SHOWN_ROWS = 1000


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
    if visit.second is not None:
        _show_second(visit, result, method, *visit.second)


def _show_second(
    visit: Visit, result: Comparison, method: str | None, name: str, data: bytes
) -> None:
    file, table = f"second-{hash(data):x}-", None
    outcome = st.container()

    def read() -> Table:
        with st.spinner("Reading"), heavy_job():
            return read_table(data, like=result.problem.table, **given)

    def score() -> tuple[pd.DataFrame, list[str]]:
        assert table is not None
        with st.spinner("Scoring"), heavy_job():
            return result.predict(table, method)

    with outcome:
        try:
            given = reading.overrides(visit, file)
            table = visit.remembered("second table", (result, file, given), read)
            rows, notes = visit.remembered("second", (table, method), score)
        except InputError as error:
            st.error(f"{escape(name)}: {escape(error)}")
        else:
            for doubt in (note for note in notes if isinstance(note, DataWarning)):
                st.warning(escape(doubt), icon=":material/warning:")
            width = table.frame.shape[1]
            added, own = list(rows.columns[width:]), rows.columns[:width]
            show_rows(rows.head(_SHOWN_ROWS)[[*added, *own[: reading.PREVIEW_COLUMNS]]], added[-1])
            download("New rows with scores", name, "predicted", lambda: rows)
            st.caption(f"**{escape(name)}**\n{reading.bullets(notes)}")
    with st.expander("Reading options for this file", type="compact"):
        reading.show_reading(visit, table, file)
