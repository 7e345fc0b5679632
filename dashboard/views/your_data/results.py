"""Lays out a finished comparison: words first, then pictures, the ranking and the downloads."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dashboard.charts import show_chart
from dashboard.text import escape
from dashboard.views.your_data.files import uploader
from dashboard.views.your_data.reading import PREVIEW_COLUMNS, bullets, grid_height
from dashboard.views.your_data.state import Visit
from dashboard.work import heavy_job
from pucore._core.errors import InputError
from pucore.experiments.comparison.measured import group_columns
from pucore.experiments.comparison.projection import project, telling_columns
from pucore.experiments.comparison.result import Comparison
from pucore.plots import comparison as plots
from pucore.plots.count import count_pictures
from pucore.plots.exhibit import Exhibit
from pucore.plots.review import review_pictures
from pucore.reports import comparison as summary
from pucore.reports import review
from pucore.reports.commands import compare_command, file_stem
from pucore.reports.findings import cautions
from pucore.reports.html import findings_html, html_report, table_html
from pucore.reports.table import ReportTable
from pucore.tables.export import to_csv
from pucore.tables.reading import read_table

_SHOWN_ROWS = 1000
_COLUMNS, _PROJECTION = "Two columns", "Projection of all columns"


def show_results(visit: Visit, result: Comparison, offer_review: Callable[[], None]) -> None:
    def pictures(draw: Callable[[Comparison], list[Exhibit]]) -> None:
        _show_pictures(visit.remembered(draw.__name__, result, lambda: draw(result)))

    if visit.about:
        st.caption(visit.about)
    st.html(visit.remembered("findings", result, lambda: findings_html(result)))
    if warnings := cautions(result):
        bullet = "- " * (len(warnings) > 1)
        st.warning("\n".join(bullet + escape(w) for w in warnings), icon=":material/warning:")
    offer_review()
    by = _show_measured(visit, result)
    pictures(count_pictures)
    known = result.problem.y is not None
    if known or not result.scored:
        _show_methods(result)
        pictures(plots.curve_pictures)
        pictures(plots.eta_pictures)
    st.header("Which columns matter")
    pictures(plots.effect_pictures)
    if not result.scored:
        return
    method = _show_plane(visit, result)
    _show_ranking(visit, result, method, by)
    st.header("What the methods make of it")
    if (guesses := summary.hidden_table(result)).rows:
        _show_table(guesses)
    pictures(plots.doubt_pictures)
    if not known:
        _show_methods(result)
    _show_second_file(visit, result, method)
    with st.expander("Notes on this run, and the command that repeats it"):
        st.caption(bullets(result.notes))
        st.code(compare_command(result, visit.name), language=None, wrap_lines=True)


def _show_measured(visit: Visit, result: Comparison) -> str | None:
    """What the random checks show. Returns the column by whose groups it does so."""
    if not (result.measured and result.measured.count):
        return None
    st.header("What the checks show")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(label := "Group the rows by", width="content")
        columns = group_columns(result.problem, result.measured)
        by = st.selectbox(
            label, columns, label_visibility="collapsed", width=260, **visit.widget("by")
        )
    _show_pictures(visit.remembered("measured", (result, by), lambda: review_pictures(result, by)))
    with st.expander("The same in numbers", type="compact"):
        tables = review.groups_table(result, by), review.finds_table(result)
        for place, table in zip(st.columns(2, gap="large"), tables, strict=True):
            place.html(table_html(table))
    if (scores := review.verdict_scores_table(result)).rows:
        st.subheader(scores.title)
        _show_table(scores)
    return by


def _show_pictures(pictures: list[Exhibit]) -> None:
    for start in range(0, len(pictures), 2):
        for column, picture in zip(st.columns(2, gap="large"), pictures[start:], strict=False):
            with column:
                st.subheader(picture.title)
                show_chart(picture.figure, picture.key, alt=f"{picture.title}. {picture.caption}")
                st.caption(picture.caption)


def _show_table(table: ReportTable) -> None:
    st.html(table_html(table))


def _show_methods(result: Comparison) -> None:
    table = summary.metrics_table(result)
    st.header(table.title)
    _show_table(table)
    if (assumptions := summary.assumptions_table(result)).rows:
        st.subheader(assumptions.title)
        _show_table(assumptions)
    if (warnings := summary.warnings_table(result)).rows:
        with st.expander(warnings.title, type="compact"):
            _show_table(warnings)


def _show_plane(visit: Visit, result: Comparison) -> str:
    """The predictions and η over a plane. Returns the method chosen for the rest of the page."""
    st.header("Where the positives are")
    first, second, third, fourth = st.columns(4, gap="medium")
    ran, names = list(result.scored), list(result.problem.features.columns)
    advised = result.outcome().name
    method = first.selectbox(
        "Method, here and below",
        ran,
        ran.index(advised),
        format_func=lambda name: result.outcome(name).title + " (advised)" * (name == advised),
        **visit.widget(f"method-{advised}"),
    )
    columns = telling_columns(result)
    if (
        columns
        and second.selectbox("Rows laid out by", [_COLUMNS, _PROJECTION], **visit.widget("layout"))
        == _COLUMNS
    ):
        across = third.selectbox("Across", names, names.index(columns[0]), **visit.widget("across"))
        columns = (
            across,
            fourth.selectbox("Up", names, names.index(columns[1]), **visit.widget("up")),
        )
    else:
        columns = None
    _show_pictures(
        visit.remembered(
            "plane",
            (result, method, columns),
            lambda: plots.plane_pictures(result, project(result, columns), method),
        )
    )
    return method


def _show_ranking(visit: Visit, result: Comparison, method: str, by: str | None) -> None:
    st.header("Likeliest hidden positives")
    top = visit.remembered(
        "ranking", (result, method), lambda: summary.shown_ranking(result, method, _SHOWN_ROWS)
    )
    total, checked = result.unknown.sum(), " with no verdict" * result.problem.reviewed
    st.caption(
        f"{'All' if len(top) == total else f'The first {len(top):,} of'} {total:,} unlabeled rows"
        f"{checked}, ranked by {result.outcome(method).title}. Each was scored by a model that "
        f"never saw it. {summary.ranking_note(result, method)}"
    )
    _show_rows(top.iloc[:, :PREVIEW_COLUMNS], top.columns[2])
    with st.container(horizontal=True):
        _download("All rows with scores", visit.name, "scored", lambda: result.scored_rows(method))
        _download("Unlabeled rows, ranked", visit.name, "ranked", lambda: result.ranking(method))
        st.download_button(
            "Report (HTML)",
            lambda: html_report(result, visit.name, method, by),
            f"{file_stem(visit.name)}-report.html",
            "text/html",
            on_click="ignore",
            icon=":material/description:",
        )


def _show_rows(rows: pd.DataFrame, chance: str) -> None:
    bar = st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1, color="blue")
    height = grid_height(rows, 10)
    st.dataframe(rows, hide_index=True, height=height, column_config={chance: bar})


def _download(label: str, name: str, ending: str, rows: Callable[[], pd.DataFrame]) -> None:
    """A CSV file that is made only when asked for."""
    st.download_button(
        label,
        lambda: to_csv(rows()),
        f"{file_stem(name)}-{ending}.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        type="primary" if ending == "scored" else "secondary",
    )


def _show_second_file(visit: Visit, result: Comparison, method: str) -> None:
    st.header("Score another file")
    st.caption(
        f"{result.outcome(method).title} is refitted on all your rows and applied to new ones. "
        "They need the same columns, but no labels."
    )
    if (upload := uploader("A second table", f"second-{visit.number}")) is None:
        return

    def score() -> tuple[pd.DataFrame, list[str]]:
        with st.spinner("Scoring"), heavy_job():
            return result.predict(read_table(upload.getvalue(), like=result.problem.table), method)

    try:
        rows, notes = visit.remembered("second", (result, method, upload.file_id), score)
    except InputError as error:
        st.error(escape(error))
        return
    added = list(rows.columns[-len(result.scores(method).columns()) :])
    own = list(rows.columns[: -len(added)][:PREVIEW_COLUMNS])
    _show_rows(rows.head(_SHOWN_ROWS)[added + own], added[0])
    _download("New rows with scores", upload.name, "predicted", lambda: rows)
    st.caption(bullets(notes))
