"""Scored rows, on the page and as a file."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dashboard.views.your_data.reading import grid_height
from pucore.reports.commands import file_stem
from pucore.tables.export import to_csv


def show_rows(rows: pd.DataFrame, chance: str) -> None:
    bar = st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1, color="blue")
    st.dataframe(rows, hide_index=True, height=grid_height(rows, 10), column_config={chance: bar})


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
