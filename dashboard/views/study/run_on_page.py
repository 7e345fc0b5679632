"""Runs a sweep inside the visitor's own script, so that it ends when they leave."""

import os
import time
from collections import deque
from collections.abc import Callable

import pandas as pd
import streamlit as st

from dashboard.jobs import heavy_job
from dashboard.widget_state import warn_before_leaving
from pucore.data.benchmarks import find_tables, load_benchmark
from pucore.data.nhanes import data_folder
from pucore.data.shapes import SHAPES
from pucore.experiments.sweep import Sweep
from pucore.experiments.sweep.cost import duration, estimated_seconds
from pucore.experiments.sweep.fits import run_fit
from pucore.experiments.sweep.plan import FitKey
from pucore.experiments.sweep.results import ResultRow, as_frame
from pucore.reports.commands import sweep_command

MAX_SECONDS = 120  # by the rough estimate
_TURN_SECONDS = 1.0
_load_table = st.cache_resource(max_entries=8, show_spinner=False)(load_benchmark)


def offer_to_run(sweep: Sweep | None) -> pd.DataFrame | None:
    """Say how big the sweep is, run it on request, and give the results of the last one started."""
    if sweep is None:
        st.info("Choose at least one value in each list.")
        return _last_results(None)
    command = sweep_command(sweep, os.environ.get("PUCORE_DATA_DIR"))
    if obstacle := _why_cannot_run(sweep):
        st.warning(f"{obstacle} Run this instead, then open the file that it writes:")
        st.code(command, language="bash", wrap_lines=True)
    else:
        row = st.container(horizontal=True, vertical_alignment="center")
        pressed = row.button("Run the sweep", type="primary", icon=":material/play_arrow:")
        row.markdown(f"**{sweep.size:,} fits**, {duration(estimated_seconds(sweep))}.")
        with row.popover("As a command", type="tertiary"):
            st.code(command, language="bash", wrap_lines=True)
        if pressed:
            st.session_state["sweep_run"] = sweep
            _run(sweep)
    return _last_results(sweep)


def _why_cannot_run(sweep: Sweep) -> str | None:
    if (seconds := estimated_seconds(sweep)) > MAX_SECONDS:
        return f"**{sweep.size:,} fits**, {duration(seconds)}: too big for a page."
    folder = os.environ.get("PUCORE_DATA_DIR")
    at_hand = {*SHAPES, *(find_tables(folder) if folder and data_folder().is_dir() else ())}
    if missing := [name for name in sweep.datasets if name not in at_hand]:
        return (
            f"**{sweep.size:,} fits**, but this page downloads nothing, and no folder named by "
            f"`PUCORE_DATA_DIR` holds {' or '.join(missing)}."
        )
    return None


def _finished(sweep: Sweep) -> dict[FitKey, ResultRow]:
    """Every fit that this visitor has run under the sweep's protocol, in this or another sweep."""
    return st.session_state.setdefault("sweep_fits", {}).setdefault(sweep.protocol, {})


def _run(sweep: Sweep) -> None:
    done = _finished(sweep)
    waiting = deque(fit for fit in sweep.fits() if fit not in done)
    if waiting:
        warn_before_leaving(True)
    status = st.empty()
    with status.container():
        bar, notice = st.progress(0.0), st.empty()
        st.button("Stop", icon=":material/stop:")  # any click ends this run of the script
    while waiting:
        with notice.container(), heavy_job():
            turn_ends = time.monotonic() + _TURN_SECONDS
            count = sweep.size - len(waiting)
            bar.progress(count / sweep.size, f"{count:,} of {sweep.size:,} fits done")
            while waiting and time.monotonic() < turn_ends:
                fit = waiting.popleft()
                table = None
                if fit.dataset not in SHAPES:
                    table = _load_table(fit.dataset, os.environ["PUCORE_DATA_DIR"])
                row = run_fit(fit, sweep.protocol, table)
                # Reading the session raises Streamlit's stop signal, so a stopped run adds no fit.
                _finished(sweep)[fit] = row
        time.sleep(0.03)  # lets a visitor who waits for the slot take it
    status.empty()


def every_fit() -> Callable[[], pd.DataFrame]:
    """A function that gathers all the visitor's fits that can share a file with the last sweep.

    Streamlit calls it at a click on the download, in a thread that cannot reach the session.
    """
    sweep = st.session_state["sweep_run"]
    done, saved = _finished(sweep), st.session_state.setdefault("sweep_saved", {})

    def gather() -> pd.DataFrame:
        saved[sweep.protocol] = len(rows := list(done.values()))
        return as_frame(rows)

    return gather


def guard_unsaved_fits(download: str) -> None:
    """``download`` is the key of the button that saves the last sweep's fits, if one is shown."""
    if fits := st.session_state.get("sweep_fits"):
        saved = st.session_state.get("sweep_saved", {})
        unsaved = {protocol for protocol in fits if len(fits[protocol]) > saved.get(protocol, 0)}
        others = unsaved - {st.session_state["sweep_run"].protocol}  # that file leaves them out
        warn_before_leaving(bool(unsaved), "" if others else download)


def _last_results(chosen: Sweep | None) -> pd.DataFrame | None:
    if "sweep_run" not in st.session_state:
        return None
    sweep = st.session_state["sweep_run"]
    done = [row for row in map(_finished(sweep).get, sweep.fits()) if row]
    if sweep != chosen:
        st.caption("The results below are those of the last sweep that you ran.")
    elif len(done) < sweep.size:
        st.info(f"Stopped after {len(done):,} of {sweep.size:,} fits. Run it again to go on.")
    st.caption("Finished fits are kept until you reload or close this tab. “Every fit” saves them.")
    return as_frame(done)
