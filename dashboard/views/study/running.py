"""Runs a sweep inside the visitor's own script, so that it ends when they leave."""

import os
import time
from collections import deque

import pandas as pd
import streamlit as st

from dashboard.work import heavy_job
from pucore.data.benchmarks import Benchmark, find_tables, load_benchmark
from pucore.data.shapes import SHAPES
from pucore.experiments.sweep import Sweep
from pucore.experiments.sweep.cost import rough_seconds
from pucore.experiments.sweep.plan import FitKey
from pucore.experiments.sweep.results import ResultRow, as_frame
from pucore.experiments.sweep.runner import run_alone
from pucore.reports.commands import sweep_command

MAX_SECONDS = 120  # by the rough estimate
_TURN_SECONDS = 1.0


def offer_to_run(sweep: Sweep | None) -> pd.DataFrame | None:
    """Say how big the sweep is, run it on request, and give the results of the last one started."""
    if sweep is None:
        st.info("Choose at least one value in each list.")
    elif obstacle := _obstacle(sweep):
        st.warning(f"{obstacle} Run this instead, then open the sweep.csv that it writes:")
        st.code(sweep_command(sweep), language="bash", wrap_lines=True)
    else:
        done = _finished(sweep)
        row = st.container(horizontal=True, vertical_alignment="center")
        pressed = row.button("Run the sweep", type="primary", icon=":material/play_arrow:")
        row.markdown(f"**{sweep.size:,} fits**, {_duration(rough_seconds(sweep))}.")
        with row.popover("As a command", type="tertiary"):
            st.code(sweep_command(sweep), language="bash", wrap_lines=True)
        if pressed:
            st.session_state["sweep_run"] = sweep, done
            _run(sweep, done)
    return _last_results(sweep)


def _obstacle(sweep: Sweep) -> str | None:
    if (seconds := rough_seconds(sweep)) > MAX_SECONDS:
        return f"**{sweep.size:,} fits**, {_duration(seconds)}: too big for a page."
    folder = os.environ.get("PUCORE_DATA_DIR")
    at_hand = {*SHAPES, *(find_tables(folder) if folder else ())}
    if missing := [name for name in sweep.datasets if name not in at_hand]:
        return (
            f"**{sweep.size:,} fits**, but this page downloads nothing, and no folder named by "
            f"`PUCORE_DATA_DIR` holds {' or '.join(missing)}."
        )
    return None


def _duration(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"roughly {float(f'{seconds / length:.1g}'):,.0f} {unit} on one core"
    return "a moment's work"


def _finished(sweep: Sweep) -> dict[FitKey, ResultRow]:
    """The fits of ``sweep`` that this visitor's last run has done already."""
    last, done = st.session_state.get("sweep_run", (None, {}))
    if last is None or last.protocol != sweep.protocol:
        return {}
    return {fit: done[fit] for fit in sweep.fits() if fit in done}


def _run(sweep: Sweep, done: dict[FitKey, ResultRow]) -> None:
    waiting = deque(fit for fit in sweep.fits() if fit not in done)
    status = st.empty()
    with status.container():
        bar, notice = st.progress(0.0), st.empty()
        st.button("Stop", icon=":material/stop:")  # any click ends this run of the script
    while waiting:
        with notice.container(), heavy_job():
            turn_ends = time.monotonic() + _TURN_SECONDS
            bar.progress(len(done) / sweep.size, f"{len(done):,} of {sweep.size:,} fits done")
            while waiting and time.monotonic() < turn_ends:
                fit = waiting.popleft()
                table = None
                if fit.dataset not in SHAPES:
                    table = _table(fit.dataset, os.environ["PUCORE_DATA_DIR"])
                done[fit] = run_alone(fit, sweep.protocol, table)
        time.sleep(0.03)  # lets a visitor who waits for the slot take it
    status.empty()


@st.cache_resource(max_entries=8, show_spinner=False)
def _table(name: str, folder: str) -> Benchmark:
    return load_benchmark(name, folder)


def _last_results(chosen: Sweep | None) -> pd.DataFrame | None:
    if "sweep_run" not in st.session_state:
        return None
    sweep, done = st.session_state["sweep_run"]
    if sweep != chosen:
        st.caption("The results below are those of the last sweep that you ran.")
    elif len(done) < sweep.size:
        st.info(f"Stopped after {len(done):,} of {sweep.size:,} fits. Run it again to go on.")
    return as_frame(done[fit] for fit in sweep.fits() if fit in done)
