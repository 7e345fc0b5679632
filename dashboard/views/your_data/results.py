"""Lays out a finished comparison: the answer, the evidence, the next step, and the rest folded."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from math import ceil
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.charts import show_chart, show_panels
from dashboard.state import bound, menu
from dashboard.text import escape
from dashboard.views.your_data.reading import PREVIEW_COLUMNS, bullets
from dashboard.views.your_data.rows import download, show_rows
from dashboard.views.your_data.scoring import show_scoring
from dashboard.views.your_data.state import Visit
from dashboard.work import background_job, sized_job
from pucore._core.errors import InputError
from pucore.experiments.comparison.measured import group_columns
from pucore.experiments.comparison.projection import plotted_columns, telling_columns
from pucore.experiments.comparison.result import Comparison
from pucore.plots import comparison as plots
from pucore.plots.count import count_pictures
from pucore.plots.exhibit import Exhibit
from pucore.plots.review import review_pictures, screening_pictures
from pucore.plots.table_story import TableStory, table_story
from pucore.reports import comparison as summary
from pucore.reports import review
from pucore.reports.commands import compare_command, file_stem
from pucore.reports.findings import cautions
from pucore.reports.galleries import galleries_html
from pucore.reports.html import TOP_ROWS, findings_html, html_report, table_html
from pucore.reports.table import ReportTable

_SHOWN_ROWS, _WHY_ROWS = 1000, 200
_PROJECTION = ""  # no column has this name


def show_results(
    visit: Visit, result: Comparison, offer_review: Callable[[], None], stale: str
) -> None:
    """``stale`` says how the results are out of date, if they are."""

    def pictures(*draws: Callable[[Comparison], list[Exhibit]]) -> None:
        made = (visit.remembered(draw.__name__, result, partial(draw, result)) for draw in draws)
        _show_pictures(list(chain.from_iterable(made)))

    def compare_methods() -> None:
        _show_methods(result)
        pictures(plots.curve_pictures, plots.eta_pictures)
        if (guesses := summary.hidden_table(result)).rows:
            st.subheader(guesses.title)
            _show_table(guesses)
        pictures(plots.doubt_pictures)

    def notes() -> None:
        st.caption(bullets(result.notes))
        st.code(compare_command(result, visit.name), language=None, wrap_lines=True)

    if visit.about:
        st.caption(visit.about)
    st.html(visit.remembered("findings", result, lambda: findings_html(result)))
    if warnings := cautions(result):
        bullet = "- " * (len(warnings) > 1)
        st.warning("\n".join(bullet + escape(w) for w in warnings), icon=":material/warning:")
    if result.problem.too_few_labels:
        st.header("The evidence")
        pictures(screening_pictures)
        st.header("What to do next")
        offer_review()
        _offer_report(visit, result, None, None)
        return
    if not result.scored:
        _show_methods(result)
        return

    st.header("The evidence")
    if result.problem.table.has_thumbnails:
        st.html(visit.remembered("galleries", result, lambda: galleries_html(result)))
    _show_story(visit, result)
    by = _show_measured(visit, result)
    if result.problem.y is not None:
        st.subheader("Scores against the true classes")
        _show_table(summary.metrics_table(result))
    pictures(count_pictures, plots.effect_pictures)

    st.header("What to do next")
    offer_review()
    method = _show_ranking(visit, result, by, stale)

    st.header("More")
    with st.expander("Score another file, or save the model", visit.second is not None):
        show_scoring(visit, result, method)
    folded: dict[str, Callable[[], None]] = {
        "How the methods compare": compare_methods,
        "Notes on this run, and the command that repeats it": notes,
    }
    for number, (title, show) in enumerate(folded.items()):
        key = f"more-{number}"  # a fold that was left open is open on return
        fold = st.expander(title, visit.open_folds.get(key, False), key=key, on_change="rerun")
        visit.open_folds[key] = bool(fold.open)
        if fold.open:  # drawn only when opened
            with fold:
                show()


def _show_measured(visit: Visit, result: Comparison) -> str | None:
    """What the random checks show. Returns the column by whose groups it does so."""
    if not (result.measured and result.measured.count):
        _show_pictures(screening_pictures(result))
        return None
    by = None
    if columns := group_columns(result.problem, result.measured):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(label := "Group the rows by", width="content")
            by = st.selectbox(
                label, label_visibility="collapsed", width=260, **visit.menu("by", columns)
            )

    def draw() -> list[Exhibit]:
        return [*screening_pictures(result), *review_pictures(result, by)]

    _show_pictures(visit.remembered("measured", (result, by), draw))
    with st.expander("The same in numbers", type="compact"):
        tables = review.groups_table(result, by), review.finds_table(result)
        for place, table in zip(st.columns(2, gap="large"), tables[by is None :], strict=False):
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
    if result.problem.y is None or not result.scored:
        st.subheader((table := summary.metrics_table(result)).title)
        _show_table(table)
    if (assumptions := summary.assumptions_table(result)).rows:
        st.subheader(assumptions.title)
        _show_table(assumptions)
    if (warnings := summary.warnings_table(result)).rows:
        st.subheader(warnings.title)
        _show_table(warnings)


def _even_columns(panels: int, most: int) -> int:
    """The number of columns that fills the rows evenly, so that no panel is left alone in one."""
    return max(ceil(panels / ceil(panels / most)), 4)


def _show_story(visit: Visit, result: Comparison) -> None:
    """The labels, η and each method's calls, over two columns or over a projection."""
    names, usual = list(plotted_columns(result).columns), telling_columns(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("What is labeled, and who gets a label", width="stretch")
        look: dict[str, Any] = {"label_visibility": "collapsed", "width": 220}
        options = [_PROJECTION, *names] if len(names) > 1 else [_PROJECTION]
        across = st.selectbox(
            "Across",
            format_func=lambda name: f"→ {name}" if name else "A projection",
            **visit.menu("across", options, usual[0] if usual else _PROJECTION),
            **look,
        )
        others = [name for name in names if name != across]
        up = across and st.selectbox(
            "Up",
            format_func="↑ {}".format,
            **visit.menu("up", others, (usual or others)[-1]),
            **look,
        )
    columns = (across, up) if across else None

    def draw() -> TableStory:
        with st.spinner("Drawing"), background_job():
            return table_story(result, columns)

    try:
        story = visit.remembered("story", (result, columns), draw)
    except InputError as error:
        st.info(escape(error))
        return
    show_panels(story.labels, "story-labels", columns=_even_columns(len(story.labels), 5))
    st.caption(story.labels_caption)
    st.subheader("Which rows each method calls positive")
    show_panels(story.calls, "story-calls", columns=_even_columns(len(story.calls), 6))
    st.caption(story.calls_caption)


def _show_ranking(visit: Visit, result: Comparison, by: str | None, stale: str) -> str:
    """Returns the method that is chosen for it and for the rest of the page."""
    st.subheader("Look first at the likeliest hidden positives")
    ran, advised = list(result.scored), result.outcome().name
    shown = visit.method if visit.method in ran else advised
    with st.container(horizontal=True, vertical_alignment="center"):
        method = st.selectbox(
            "Method, here and below",
            format_func=lambda name: result.outcome(name).title + " (advised)" * (name == advised),
            label_visibility="collapsed",
            width=230,
            **menu(bound(f"method-{visit.number}", shown, partial(setattr, visit, "method")), ran),
        )
        why = st.toggle("Show why each row is there", **visit.widget("why"))

    def rank() -> pd.DataFrame:
        with st.spinner("Ranking"), sized_job(result.problem.features.size * why):
            return summary.shown_ranking(result, method, _WHY_ROWS if why else _SHOWN_ROWS, why)

    top = visit.remembered("ranking", (result, method, why), rank)
    total, checked = result.unknown.sum(), " with no verdict" * result.problem.reviewed
    st.caption(
        f"{'All' if len(top) == total else f'The first {len(top):,} of'} {total:,} unlabeled rows"
        f"{checked}, ranked by {escape(result.outcome(method).title)}. Each was scored by a model "
        f"that never saw it. {summary.ranking_note(result, method)}"
        + " “why” names the columns whose ordinary value would lower the score most."
        * why
    )
    show_rows(top.iloc[:, :PREVIEW_COLUMNS], top.columns[2], result.problem.table)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("All rows with scores", visit.name, "scored", lambda: result.scored_rows(method))
        download("Unlabeled rows, ranked", visit.name, "ranked", lambda: result.ranking(method))
        if stale:
            st.badge(f"These files are {stale}", icon=":material/history:", color="orange")
    _offer_report(visit, result, method, by)
    return method


def _offer_report(visit: Visit, result: Comparison, method: str | None, by: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        button, label = st.container(width="content"), f"Include the top {TOP_ROWS} rows' cells"
        rows = bool(result.scored) and st.toggle(
            f"{label}, which may be personal data", True, **visit.widget("report-rows")
        )
        button.download_button(
            "Report (HTML)",
            lambda: html_report(result, visit.name, method, by, rows=rows or not result.scored),
            f"{file_stem(visit.name)}-report.html",
            "text/html",
            on_click="ignore",
            icon=":material/description:",
        )
