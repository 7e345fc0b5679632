"""A sweep's results as curves, a map of the winner and a table."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dashboard.charts import show_chart
from dashboard.text import escape
from dashboard.views.study.design import dataset_title, strategy_title
from dashboard.work import background_job
from pucore.experiments.sweep.results import as_file
from pucore.experiments.sweep.summary import METRICS, default_reference, scored_methods
from pucore.experiments.trial import method_title
from pucore.plots.sweep import sweep_curves, winner_map
from pucore.reports.sweep import summary_table, trouble, who_wins
from pucore.reports.table import ReportTable

_EXPORTS = {
    "CSV": ("csv", "text/csv", ReportTable.to_csv),
    "Markdown": ("md", "text/markdown", ReportTable.to_markdown),
    "LaTeX": ("tex", "application/x-tex", ReportTable.to_latex),
}


def show_findings(results: pd.DataFrame) -> None:
    for line in trouble(results)[:10]:
        st.warning(escape(line))
    if results["accuracy"].isna().all():
        return
    st.header("Who wins where")
    with st.container(horizontal=True):
        shown = _slice(results, "dataset", "Data set", dataset_title)
        shown = _slice(shown, "strategy", "Strategy", strategy_title)
    with background_job():
        st.markdown(escape(who_wins(shown)))
        show_chart(winner_map(shown), "winners", alt="The most accurate method at each κ and π.")
        st.caption(
            "Each cell names the PU method with the best mean accuracy. A pale cell marked ≈ is "
            "too close to call: a paired t-test cannot tell that method from the runner-up."
        )
        _show_curves(shown)
        _show_table(results, shown)


def _slice(
    results: pd.DataFrame, column: str, label: str, title: Callable[[str], str]
) -> pd.DataFrame:
    chosen = st.selectbox(label, results[column].unique().tolist(), format_func=title, width=240)
    return results[results[column] == chosen]


def _show_curves(results: pd.DataFrame) -> None:
    st.header("As the labels get worse")
    metrics = ["accuracy", "eta_error"] if results["eta_error"].notna().any() else ["accuracy"]
    views = [("kappa", "pi", "Against κ, at π ="), ("pi", "kappa", "Against π, at κ =")]
    for column, (axis, held, label) in zip(st.columns(2, gap="large"), views, strict=True):
        values = sorted(results[held].unique().tolist())
        start = len(values) // 2 if held == "pi" else len(values) - 1
        with column:
            value = st.selectbox(label, values, start, format_func="{:g}".format)
            for metric in metrics:
                figure = sweep_curves(results[results[held] == value], metric, axis)
                alt = f"{METRICS[metric]} of each method against {axis}."
                show_chart(figure, f"{metric}-by-{axis}", alt=alt)
    st.caption(
        "Bands are one standard deviation over seeds and folds. η is the chance that a positive "
        "gets labeled; its error is the mean absolute error over the positives."
    )


def _show_table(results: pd.DataFrame, shown: pd.DataFrame) -> None:
    st.header("The numbers")
    first, second = st.columns(2)
    offered = [name for name in METRICS if shown[name].notna().any()] or ["accuracy"]
    metric = first.selectbox("Score", offered, format_func=METRICS.__getitem__)
    methods = scored_methods(shown, metric)
    reference = second.selectbox(
        "Test the others against",
        methods,
        methods.index(default_reference(shown, metric)),
        format_func=method_title,
    )
    table = summary_table(shown, metric, reference)
    frame = pd.DataFrame(table.cells(), columns=table.columns).iloc[:, 2:]
    st.dataframe(frame, hide_index=True, height="content" if len(frame) <= 24 else "auto")
    st.caption(escape(table.note))

    def export(write: Callable[[ReportTable], str]) -> Callable[[], str]:
        return lambda: write(summary_table(results, metric, reference))

    row = st.container(horizontal=True)
    files = {
        f"Table as {name}": (f"summary.{suffix}", mime, export(write))
        for name, (suffix, mime, write) in _EXPORTS.items()
    }
    files["Every fit"] = ("sweep.csv", "text/csv", lambda: as_file(results))
    for label, (name, mime, content) in files.items():
        row.download_button(
            label, content, name, mime, on_click="ignore", icon=":material/download:"
        )
    st.caption(
        "The files cover every data set and strategy. `pucore sweep` resumes from “Every fit”, "
        "and this page opens it."
    )
