"""A sweep's results as curves, a map of the winner and a table."""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.charts import show_chart
from dashboard.jobs import background_job
from dashboard.markdown_escape import escape
from dashboard.widget_state import kept, menu
from pucore.experiments.sweep.results import results_csv
from pucore.experiments.sweep.summary import (
    AXES,
    METRICS,
    axes_in_use,
    default_reference,
    scored_methods,
    with_planned_runs,
)
from pucore.experiments.trial import method_title
from pucore.plots.sweep import dataset_title, strategy_title, sweep_curves, winner_map
from pucore.reports.sweep import protocol_note, summary_table, trouble, who_wins
from pucore.reports.table import ReportTable
from pucore.tables.export import with_bom

_Title: TypeAlias = Callable[[Any], str]

EVERY_FIT = "every_fit"  # the key of that download button
_EXPORTS = {
    "CSV": ("summary.csv", "text/csv", ReportTable.to_csv),
    "Markdown": ("summary.md", "text/markdown", ReportTable.to_markdown),
    "LaTeX": ("summary.tex", "application/x-tex", ReportTable.to_latex),
}


def show_results(results: pd.DataFrame, every_fit: Callable[[], pd.DataFrame]) -> None:
    results = with_planned_runs(results)
    for line in trouble(results)[:10]:
        st.warning(escape(line))
    if results["accuracy"].isna().all():
        return
    st.header("Who wins where")
    st.caption(protocol_note(results))
    with st.container(horizontal=True):
        shown = _filter_by_menu(results, "dataset", "Data set", dataset_title)
        shown = whole = _filter_by_menu(shown, "strategy", "Strategy", strategy_title)
        for axis in axes_in_use(whole)[2:]:
            shown = _filter_by_menu(shown, axis, AXES[axis][0], "{:g}".format)
    with background_job():
        st.markdown(escape(who_wins(shown)))
        alt, width = "The most accurate method at each κ and π.", 60 + 95 * shown["kappa"].nunique()
        show_chart(winner_map(shown), "winners", alt=alt, min_width=width)
        st.caption(
            "Each cell names the PU method with the best mean accuracy. A pale cell marked ≈ is "
            "too close to call: a paired t-test cannot tell that method from the runner-up. A grey "
            "one is unfinished."
        )
        _show_curves(whole, shown)
        _show_table(results, whole, every_fit)


def _choose(label: str, key: str, title: _Title, *options_and_first: Any, **look: Any) -> Any:
    """A menu that keeps its choice when other results give it other options."""
    return st.selectbox(label, format_func=title, **look, **menu(kept(key), *options_and_first))


def _filter_by_menu(results: pd.DataFrame, column: str, label: str, title: _Title) -> pd.DataFrame:
    chosen = _choose(label, f"shown-{column}", title, results[column].unique().tolist(), width=240)
    return results[results[column] == chosen]


def _show_curves(results: pd.DataFrame, shown: pd.DataFrame) -> None:
    """A curve along each axis; the others are held where ``shown`` and the controls have them."""
    st.header("As the labels get worse")
    axes = axes_in_use(results)
    held = {axis: shown[axis].iloc[0] for axis in axes}
    with st.container(horizontal=True):
        offered = [name for name in METRICS if results[name].notna().any()]
        first = [name for name in ("accuracy", "eta_error") if name in offered]
        metrics = st.multiselect(
            "Scores", format_func=METRICS.__getitem__, **menu(kept("curves"), offered, first)
        )
        for axis in ("kappa", "pi"):
            values = sorted(results[axis].unique().tolist())
            start = values[len(values) // 2 if axis == "pi" else -1]
            label = f"Where {AXES[axis][0]} is held"
            held[axis] = _choose(label, f"held-{axis}", "{:g}".format, values, start, width=160)
    varied = [*axes[:2], *(axis for axis in axes[2:] if results[axis].nunique() > 1)]
    for metric in metrics:
        for place, axis in zip(cycle(st.columns(2, gap="large")), varied):
            others = [results[name] == value for name, value in held.items() if name != axis]
            with place:
                figure = sweep_curves(results[np.all(others, axis=0)], metric, axis)
                alt = f"{METRICS[metric]} of each method against {AXES[axis][1]}."
                show_chart(figure, f"{metric}-by-{axis}", alt=alt)
    st.caption(
        "Bands are one standard deviation over seeds and folds. η is the chance that a positive "
        "gets labeled; its error is the mean absolute error over the positives."
    )


def _show_table(
    results: pd.DataFrame, shown: pd.DataFrame, every_fit: Callable[[], pd.DataFrame]
) -> None:
    st.header("The numbers")
    first, second = st.columns(2)
    offered = [name for name in METRICS if shown[name].notna().any()] or ["accuracy"]
    with first:
        metric = _choose("Score", "score", METRICS.__getitem__, offered)
    methods, usual = scored_methods(shown, metric), default_reference(shown, metric)
    with second:
        reference = _choose("Test the others against", "reference", method_title, methods, usual)
    table = summary_table(shown, metric, reference)
    frame = pd.DataFrame(table.cells(), columns=table.columns).iloc[:, 2:]
    for axis in (AXES[name][0] for name in axes_in_use(shown)):  # so that they sort as numbers
        frame[axis] = pd.to_numeric(frame[axis], errors="coerce")
    st.dataframe(frame, hide_index=True, height="content" if len(frame) <= 24 else "auto")
    st.caption(escape(table.note))

    def table_file(write: Callable[[ReportTable], str]) -> bytes:
        content = write(summary_table(results, metric, reference)).encode()
        return with_bom(content) if write is ReportTable.to_csv else content

    def fits_file() -> bytes:
        return with_bom(results_csv(every_fit()).encode())

    row = st.container(horizontal=True)
    offer = partial(row.download_button, on_click="ignore", icon=":material/download:")
    for kind, (name, mime, write) in _EXPORTS.items():
        offer(f"Table as {kind}", partial(table_file, write), name, mime, key=name)
    offer("Every fit", fits_file, "sweep.csv", "text/csv", key=EVERY_FIT)
    st.caption(
        "The files cover every data set and strategy. `pucore sweep` resumes from “Every fit”, "
        "and this page opens it."
    )
