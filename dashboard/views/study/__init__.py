"""The Study page: run a sweep or open its result file, and see which method suits which bias."""

import pandas as pd
import streamlit as st

from dashboard.text import escape
from dashboard.views.study.design import choose_sweep
from dashboard.views.study.findings import show_findings
from dashboard.views.study.running import offer_to_run
from dashboard.work import background_job
from pucore._core.errors import InputError
from pucore.experiments.sweep import read_results

_MAX_MEGABYTES = 20


def show() -> None:
    st.title("Which method, under which bias?")
    st.markdown(
        "A sweep trains each method on every combination of data set, labeling strategy, "
        "κ, π and seed, and scores it on test rows whose true classes it never saw."
    )
    run, open_file = st.tabs(["Run a sweep", "Open a result file"], key="source", on_change="rerun")
    with run:
        results = offer_to_run(choose_sweep())
    with open_file:
        opened = _opened(bool(open_file.open))
    if open_file.open:
        results = opened
    if results is not None and not results.empty:
        show_findings(results)


def _opened(wanted: bool) -> pd.DataFrame | None:
    upload = st.file_uploader(
        "A file written by `pucore sweep`, finished or not",
        type="csv",
        max_upload_size=_MAX_MEGABYTES,
    )
    if upload is None or not wanted:
        return None
    if upload.size > _MAX_MEGABYTES * 2**20:
        st.error(
            f"This page opens files of up to {_MAX_MEGABYTES} MB. Use `pucore sweep --export`."
        )
        return None
    try:
        results = _read(upload.getvalue())
    except InputError as error:
        st.error(escape(error))
        return None
    st.caption(f"The file holds {len(results):,} finished fits.")
    return results


@st.cache_data(scope="session", max_entries=1, show_spinner=False)
def _read(content: bytes) -> pd.DataFrame:
    with background_job():
        return read_results(content)
