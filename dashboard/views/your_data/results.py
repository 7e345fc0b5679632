"""Renders the document of a comparison, with its guesses folded away, or parts of an audit's."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import Any

import streamlit as st

from dashboard.charts import show_chart, show_panels
from dashboard.markdown_escape import escape
from dashboard.views.your_data.reading import PREVIEW_COLUMNS, bullets
from dashboard.views.your_data.rows import SHOWN_ROWS, download, show_rows
from dashboard.views.your_data.scoring import show_scoring
from dashboard.views.your_data.state import Visit
from dashboard.widget_state import bound, menu
from pucore._core.errors import InputError
from pucore.comparison.projection import best_axes, plotted_columns
from pucore.comparison.result import Comparison
from pucore.plots.table_panels import table_panels
from pucore.preparation.row_groups import group_columns
from pucore.reports import comparison_tables as summary
from pucore.reports.commands import file_stem
from pucore.reports.contents import document_of
from pucore.reports.document import Document, Section
from pucore.reports.html import TOP_ROWS, findings_html, html_report, strip_html, table_html
from pucore.reports.review import grouping_columns

_WHY_ROWS = 200
_FEW_COLUMNS = 4  # such a table fits beside its figure
_PROJECTION = ""  # no column has this name


def show_results(
    visit: Visit, result: Comparison, offer_review: Callable[[], None], stale: str
) -> None:
    """``stale`` says how the results are out of date, if they are."""
    method = visit.method if visit.method in {*result.scored} - {result.advice.method} else None
    columns = group_columns(result.problem) if result.basis == "review" else []
    by_menu = visit.menu("by", columns, grouping_columns(result, ()))
    view: dict[str, Any] = {"method": method, "by": by_menu["default"]}
    document = visit.remembered(
        "document", (result, view), lambda: document_of(result, visit.files, **view)
    )
    if visit.about:
        st.caption(visit.about)
    show_findings(document)
    offer_review()
    if result.scored:
        view["why"] = _show_ranking(visit, result, method)
    _offer_files(visit, result, view, stale)
    if document.evidence or columns:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.header("The evidence", width="stretch")
            if columns:
                st.multiselect(
                    "Who is being missed, by", placeholder="Choose columns", width=340, **by_menu
                )
        show_sections(visit, document.evidence, "evidence")
    st.header("More")
    folded: dict[str, Callable[[], None]] = {}
    if result.scored:
        with st.expander("Score another file, or save the model", visit.second is not None):
            show_scoring(visit, result, method)
        folded["The rows, η and each method's calls in pictures"] = partial(
            _show_story, visit, result
        )
    if document.guesses:
        show = partial(show_sections, visit, document.guesses, "guesses")
        folded["The methods' guesses, and scores that assume fair labeling"] = show
    folded["Notes on this run, and the command that repeats it"] = partial(show_notes, document)
    for number, (title, content) in enumerate(folded.items()):
        key = f"more-{number}"  # a fold that was left open is open on return
        fold = st.expander(title, visit.open_folds.get(key, False), key=key, on_change="rerun")
        visit.open_folds[key] = bool(fold.open)
        if fold.open:  # drawn only when opened
            with fold:
                content()


def show_findings(document: Document) -> None:
    st.html(findings_html(document))
    if warnings := document.warnings:
        bullet = "- " if len(warnings) > 1 else ""
        st.warning("\n".join(bullet + escape(w) for w in warnings), icon=":material/warning:")


def show_notes(document: Document) -> None:
    st.caption(bullets(list(document.notes)))
    st.code(document.command, language=None, wrap_lines=True)


def show_sections(visit: Visit, sections: Sequence[Section], key: str) -> None:
    """Figures stand two abreast, and tables and wide figures take the whole width."""
    columns: list[Any] = []
    for number, section in enumerate(sections):
        half = section.draw and not section.wide
        columns = (columns or list(st.columns(2, gap="large"))) if half else []
        with columns.pop(0) if columns else st.container():
            _show_section(visit, section, f"{key}-{number}")


def _show_section(visit: Visit, section: Section, key: str) -> None:
    basis = f" :gray-badge[{section.basis}]" if section.basis else ""
    st.subheader(escape(section.title) + basis, anchor=False)
    beside = section.wide and section.table and len(section.table.columns) <= _FEW_COLUMNS
    left, right = (
        st.columns([3, 2], vertical_alignment="center") if beside else [st.container()] * 2
    )
    if section.draw:
        with left:
            figure = visit.remembered(key, section, section.draw)
            show_chart(figure, key, alt=f"{section.title}. {section.caption}")
    if section.table and (section.wide or not section.draw):
        right.html(table_html(section.table))
    for strip in section.strips:
        st.html(strip_html(strip))
    if section.caption:
        st.caption(escape(section.caption))
    if section.draw and section.table and not section.wide:
        with st.expander("The same in numbers", type="compact"):
            st.html(table_html(section.table))


def _even_columns(panels: int, most: int) -> int:
    """The number of columns that fills the rows evenly, so that no panel is left alone in one."""
    return max(ceil(panels / ceil(panels / most)), 4)


def _show_story(visit: Visit, result: Comparison) -> None:
    """The labels, η and each method's calls, over two columns or over a projection."""
    names, usual = list(plotted_columns(result).columns), best_axes(result)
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
    draw = partial(table_panels, result, columns)
    try:
        story = visit.worked_out("story", (result, columns), draw, "Drawing", cells=0)
    except InputError as error:
        st.info(escape(error))
        return
    show_panels(story.labels, "story-labels", columns=_even_columns(len(story.labels), 5))
    st.caption(story.labels_caption)
    st.subheader("Which rows each method calls positive")
    show_panels(story.calls, "story-calls", columns=_even_columns(len(story.calls), 6))
    st.caption(story.calls_caption)


def _show_ranking(visit: Visit, result: Comparison, method: str | None) -> bool:
    """``method`` is the one chosen in place of the advised. Returns whether to say why."""
    advised = result.outcome().name
    choice = bound(f"method-{visit.number}", method or advised, partial(setattr, visit, "method"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("The likeliest hidden positives", width="stretch")
        why = st.toggle("Show why each row is there", **visit.widget("why"))
        st.selectbox(
            "Method, here and below",
            format_func=lambda name: (
                result.outcome(name).title + (" (advised)" if name == advised else "")
            ),
            label_visibility="collapsed",
            width=230,
            **menu(choice, result.scored),
        )
    rank = partial(summary.shown_ranking, result, method, _WHY_ROWS if why else SHOWN_ROWS, why)
    cells = result.problem.features.size if why else 0
    top = visit.worked_out("ranking", (result, method, why), rank, "Ranking", cells)
    show_rows(top.iloc[:, :PREVIEW_COLUMNS], top.columns[2], result.problem.table)
    total = result.unknown.sum()
    shown = "All" if len(top) == total else f"The first {len(top):,} of"
    checked = " with no verdict" if result.problem.reviewed else ""
    reasons = " “why” names the columns whose ordinary value would lower it most." if why else ""
    st.caption(
        f"{shown} {total:,} unlabeled rows{checked}, ranked by "
        f"{escape(result.outcome(method).title)}. Each was scored by a model that never saw it. "
        f"{summary.ranking_note(result, method)}{reasons}"
    )
    return why


def _offer_files(visit: Visit, result: Comparison, view: dict[str, Any], stale: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if result.scored:
            method, why = view["method"], view["why"]
            ranked = partial(result.ranking, method, why=why)
            scored = partial(result.scored_rows, method, why=why)
            download("Unlabeled rows, ranked", visit.name, "ranked", ranked)
            download("All rows with scores", visit.name, "scored", scored)
        adds = (
            f"the top {TOP_ROWS} rows' cells, pictures, rare categories, words from free text, and "
            "the reviewers' names"
        )
        offer_report(visit, "report", partial(html_report, result, visit.files, **view), adds)
        if stale:
            st.badge(f"These files are {stale}", icon=":material/history:", color="orange")


def offer_report(visit: Visit, ending: str, report: Callable[[bool], str], adds: str) -> None:
    """``report`` is told whether to hold people's rows, and ``adds`` says what that adds."""
    button = st.container(width="content")
    label = "Put people's rows and names in the report"
    rows = st.toggle(label, help=f"That adds {adds}.", **visit.widget("report-rows"))
    button.download_button(
        "Report (HTML)",
        partial(report, rows),
        f"{file_stem(visit.name)}-{ending}.html",
        "text/html",
        on_click="ignore",
        icon=":material/description:",
    )
