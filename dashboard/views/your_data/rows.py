"""Scored rows, on the page and as a file."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.views.your_data.reading import grid_height
from pucore._core.wording import unused_name
from pucore.reports.commands import file_stem
from pucore.tables.export import to_csv
from pucore.tables.pictures import thumbnail_uri
from pucore.tables.reading import Table

SHOWN_ROWS = 1000
_PICTURE_ROW = 72


def show_rows(rows: pd.DataFrame, chance: str, ranked: Table | None = None) -> None:
    """If the rows are the ranking of a ``ranked`` table, each is shown with its thumbnail."""
    bar = st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1, color="blue")
    look: dict[str, Any] = {"height": grid_height(rows, 10), "column_config": {chance: bar}}
    if ranked is not None and ranked.has_thumbnails:
        rows, name = rows.copy(), unused_name("picture", set(rows.columns))
        positions = ranked.numbers.searchsorted(rows.iloc[:, 1])
        rows.insert(3, name, list(map(thumbnail_uri, ranked.thumbnails(positions))))
        look["column_config"][name] = st.column_config.ImageColumn()
        look |= {"row_height": _PICTURE_ROW, "height": 38 + _PICTURE_ROW * min(len(rows), 6)}
    st.dataframe(rows, hide_index=True, **look)


def download(label: str, name: str, ending: str, rows: Callable[[], pd.DataFrame]) -> None:
    """A CSV file that is made only when asked for."""
    st.download_button(
        label,
        lambda: to_csv(rows()),
        f"{file_stem(name)}-{ending}.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
