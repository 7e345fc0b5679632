"""The Study page: run a sweep or open its result file, and see which method suits which bias.

``sweep_form.py`` asks for the sweep, ``run_on_page.py`` runs it, and ``results.py`` shows what it
found. The sweep itself is in ``pucore/experiments/sweep``.
"""

import pandas as pd
import streamlit as st

from dashboard.jobs import background_job
from dashboard.markdown_escape import escape
from dashboard.views.study.results import EVERY_FIT, show_results
from dashboard.views.study.run_on_page import every_fit, guard_unsaved_fits, offer_to_run
from dashboard.views.study.sweep_form import choose_sweep
from dashboard.widget_state import kept, uploader
from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.experiments.sweep import read_results

_MAX_MEGABYTES = 20
_RUN, _OPEN = "Run a sweep", "Open a result file"
_UPLOAD, _FILE = "sweep_upload", "sweep_file"
_read = st.cache_data(scope="session", max_entries=1, show_spinner=False)(read_results)


def show() -> None:
    st.title("Which method, under which bias?")
    st.markdown(
        "A sweep trains each method on every combination of data set, labeling strategy, "
        "κ, π and seed, and scores it on test rows whose true classes it never saw."
    )
    source = st.segmented_control(
        "Source",
        [_RUN, _OPEN],
        default=_RUN,
        required=True,
        label_visibility="collapsed",
        **kept("source"),
    )
    results = offer_to_run(choose_sweep()) if source == _RUN else _opened()
    if results is not None and not results.empty:
        show_results(results, every_fit() if source == _RUN else lambda: results)
    guard_unsaved_fits(EVERY_FIT if source == _RUN else "")


def _opened() -> pd.DataFrame | None:
    look = {"type": "csv", "max_upload_size": _MAX_MEGABYTES, "label_visibility": "visible"}
    label = "A file written by `pucore sweep`, finished or not"
    # An uploader is empty after a trip to another page, so its file is held apart.
    uploader(label, _UPLOAD, lambda upload: st.session_state.update({_FILE: upload}), **look)
    if (file := st.session_state.get(_FILE)) is None:
        return None
    if file.size > _MAX_MEGABYTES * 2**20:
        st.error(
            f"This page opens files of up to {_MAX_MEGABYTES} MB. Use `pucore sweep --export`."
        )
        return None
    try:
        with background_job():
            results = _read(file.getvalue())
    except InputError as error:
        st.error(escape(error))
        return None
    st.caption(f"{escape(file.name)} holds {counted(len(results), 'finished fit')}.")
    return results
