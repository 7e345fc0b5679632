"""The Your data page, which compares methods on a visitor's table and ranks its rows.

It has two screens. On the first, ``files``, ``reading`` and ``question`` set the comparison up, and
``results`` shows it, unless an ``audit`` is open. On the second, ``checking`` shows the ``card`` on
which a review's rows are answered, to count the positives, for an audit or for ``screening``.
``state`` holds what a visitor has open.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dashboard.jobs import background_job, sized_job
from dashboard.markdown_escape import escape
from dashboard.views.your_data import files, question, reading, saved_reviews, screening, state
from dashboard.views.your_data.audit import is_auditing, set_goal, show_audit
from dashboard.views.your_data.browser_storage import sync_with_browser
from dashboard.views.your_data.checking import show_checking
from dashboard.views.your_data.open_review import OpenReview, review_for
from dashboard.views.your_data.positives import labeled_table
from dashboard.views.your_data.results import show_results
from dashboard.views.your_data.state import Visit
from dashboard.widget_state import warn_before_leaving
from pucore._core.errors import InputError
from pucore._core.wording import counted, joined
from pucore.comparison.preview import first_ranking
from pucore.comparison.run import run_comparison
from pucore.preparation.known_positives import label_settings
from pucore.preparation.problem import Problem, prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.sheets.reading import is_sheet
from pucore.reports import comparison_tables as summary
from pucore.reports.html import shared_style
from pucore.review.view import Review
from pucore.tables.reading import Table, read_table

_FIRST_ROWS = 8
# The grid's own download would skip the step that makes formulas inert.
_STYLE = """
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
[data-testid="stMain"] h2 { padding-top: 1.4rem; }
.st-key-examples { display: grid; grid-template: none / repeat(auto-fill, minmax(20rem, 1fr)); }
.st-key-examples > div { align-self: stretch; }
.st-key-example-links { row-gap: 0; }
"""
_EARLIER_SETTINGS = "for your earlier settings"
_A_SHEET = (
    "This is a review's sheet, and not its table. Open the table, press “Check a sample”, and "
    "upload the sheet under “In a spreadsheet”."
)


def show() -> None:
    # A control is rebuilt, and loses what is being typed, if its place changes or is emptied first.
    # So work that may show a notice has a container, and only the screen that is left is emptied.
    with st.container():
        st.html(f"<style>{shared_style()}{_STYLE}</style>")
        saved_reviews.drop_deleted()
        if not saved_reviews.follow_link():
            sync_with_browser(None, checking=False, asks=True)
            return
    visit, opened = state.current(), None
    if visit and visit.problem and st.query_params.get("view") == "check":
        opened = review_for(visit, visit.problem)
    checking = opened is not None and not opened.similar
    screen, page = (st.container(), st.empty()) if checking else (st.empty(), st.container())
    if opened and checking:
        with screen:
            show_checking(opened)
    else:
        with page:
            st.title("Your data")
            files.choose_file()
            kept = st.container()
            opened = _show_visit(visit) if visit else None
            with kept:
                files.show_earlier()
                if visit:
                    saved_reviews.show_saved(opened)
    known = opened and (checking or opened.stored.begun)
    state.go_to(opened.stored.link if opened and known else None, checking)
    sync_with_browser(opened, checking)
    survives_reload = opened and opened.stored.begun and not opened.visit.result
    warn_before_leaving(bool((visit and not survives_reload) or state.earlier()))


def _show_visit(visit: Visit) -> OpenReview | None:
    """Returns the review that applies to the file and the labels now chosen."""
    due, visit.due = visit.due, False
    status, setup = st.container(), st.container()  # notices go on top, where they are seen
    shown = (visit.result is not None or visit.audit.get("open")) and not due
    results = st.container() if shown else st.empty()
    try:
        with status:
            table = _read(visit)
    except InputError as error:
        setup.error(escape(error), icon=":material/error:")
        with setup.expander("Reading options", expanded=True):
            reading.show_reading(visit, None)
        if visit.result is not None:
            with results.container():
                show_results(visit, visit.result, lambda: None, _EARLIER_SETTINGS)
        return None
    with setup.expander(_title(visit, table), expanded=not (shown or due)):
        problem = _set_up(visit, table)
    visit.problem = None if problem is None or problem.settings.simulate else problem
    opened = review_for(visit, visit.problem) if visit.problem else None
    with status:
        if opened:
            saved_reviews.ask_to_join(opened)
        if due and opened and opened.audit:
            opened.keep_audit(open=False)
        if due and problem is not None:
            _run(visit, problem, opened)
        auditing = opened and not opened.similar and is_auditing(opened)
        stale = "" if auditing else _show_status(visit, problem, opened)
    if opened and auditing:
        with results.container():
            show_audit(opened, partial(_offer_review, opened))
    elif visit.result is None:
        is_next_step = opened and (opened.stored.begun or opened.table.problem.too_few_labels)
        with status if is_next_step else results.container():
            _offer_review(opened)
    else:
        with results.container():
            show_results(visit, visit.result, partial(_offer_review, opened), stale)
    return opened


def _show_status(visit: Visit, problem: Problem | None, opened: OpenReview | None) -> str:
    """Say if a run was stopped, or the results are out of date. Returns how they are, if so."""
    stopped, visit.running, stale = visit.running, False, ""
    if visit.result is not None:
        ran = visit.result.problem
        if problem is None or (ran.table, ran.settings) != (problem.table, problem.settings):
            stale = _EARLIER_SETTINGS
        elif opened and not _same_verdicts(ran.review, opened.review):
            stale = "from before your latest verdicts"
        elif stopped:
            stale = "from the earlier run"
    if stopped or stale:
        said = "The comparison was stopped. " if stopped else ""
        said += f"These results are {stale}." if stale else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(said, width="stretch")
            label = "Update them" if stale else "Start it again"
            st.button(
                label, type="primary", on_click=visit.ask_for_comparison, disabled=not problem
            )
    return stale


def _same_verdicts(one: Review, other: Review) -> bool:
    alike = np.array_equal(one.verdicts, other.verdicts, equal_nan=True)
    return alike and (one.n_random, one.opinions) == (other.n_random, other.opinions)


def _offer_review(opened: OpenReview | None) -> None:
    if opened is None or opened.similar:
        return

    go, auditing = partial(set_goal, opened), is_auditing(opened)
    begun, review, few = opened.stored.begun, opened.review, opened.table.problem.too_few_labels
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if begun:
            text = f"**Your verdicts:** {review.summary()}. {escape(' '.join(review.notes))}"
        elif auditing:
            text = "**The way to know is to check rows.** Below is what that could show."
        elif few:
            text = (
                f"**With {counted(review.labeled.sum(), 'labeled row')}, start by finding more.** "
                "That is too few to compare methods, but enough to screen the table."
            )
        else:
            text = (
                "**The way to know is to check rows.** A hundred random ones count the hidden "
                "positives and show who is being missed. Or check the likeliest, until nearly all "
                "are found."
            )
        st.markdown(text, width="stretch")
        if begun:
            opened.download_verdicts("Download verdicts")
        if review.n_found:
            screening.offer_finds(opened)
        if not few or begun or auditing:
            st.button(
                "Check more rows" if begun else "Check a sample",
                key="check",
                type="primary" if (opened.visit.result or auditing) and not begun else "secondary",
                icon=":material/fact_check:",
                on_click=state.go_to if begun or auditing else go,
                args=(opened.stored.link, True) if begun or auditing else ("count",),
            )
        if auditing:
            return
        if not (begun and screening.is_finding(opened)):
            look: dict[str, Any] = {"type": "primary" if few else "secondary", "args": ("find",)}
            st.button("Find them", key="find", icon=":material/search:", on_click=go, **look)
        _offer_audit(opened.visit, "Audit", "audit")


def _offer_audit(visit: Visit, label: str, key: str, disabled: bool = False) -> None:
    def audit() -> None:
        if visit.problem:
            set_goal(opened := review_for(visit, visit.problem), "audit")
            state.go_to(opened.stored.link, False)

    use = "Measure a score of your own, and whom the labels miss."
    st.button(label, key, use, audit, icon=":material/balance:", disabled=disabled)


def _title(visit: Visit, table: Table) -> str:
    rows, columns = table.frame.shape
    size = f"{counted(rows, 'row')} · {counted(columns, 'column')}"
    facts = size if visit.result is None else f"{summary.headline(visit.result)} · change settings"
    return f"**{escape(joined(visit.files))}** · {escape(facts)}"


def _read(visit: Visit) -> Table:
    def read() -> Table:
        table = read_table(visit.data, **given)
        if is_sheet(table.cells):
            raise InputError(_A_SHEET)
        return table

    given = reading.overrides(visit)
    cells = len(visit.data) // reading.BYTES_A_CELL
    return visit.worked_out("table", given, read, "Reading the file", cells)


def _set_up(visit: Visit, table: Table) -> Problem | None:
    """Ask the questions. Returns the problem that the answers make, if they make one."""
    counts, go = st.columns([3, 2], vertical_alignment="center")
    labels, columns, how = st.tabs(["Labels", "Columns", "Reading options"])
    with labels:
        answers = question.ask(visit, table) | question.ask_methods(visit, table)
    reading.show_preview(table)
    left, right = st.columns(2, gap="medium")
    left.caption(f"**How the file was read**\n{reading.bullets(table.notes)}")
    problem = None
    try:
        problem = _prepared(visit, table, answers | {"roles": reading.roles(visit, table)})
    except InputError as error:
        prompt = answers.get("label", "") is None and not (visit.positives or visit.ticked)
        (counts.info if prompt else partial(counts.error, icon=":material/error:"))(escape(error))
    if problem is not None:
        meaning, *notes = problem.notes
        second_file = problem.table.notes[len(table.notes) :]
        counts.markdown(escape(" ".join(second_file) or meaning))
        if notes:
            right.caption(f"**How the columns are used**\n{reading.bullets(notes)}")
    with columns:
        reading.show_columns(visit, table, problem)
    with how:
        reading.show_reading(visit, table)
    with go, st.container(horizontal=True, horizontal_alignment="right"):
        _offer_audit(visit, "Audit a score", "audit-now", not problem or "simulate" in answers)
        st.button(
            "Compare methods",
            key="compare",
            type="primary",
            icon=":material/play_arrow:",
            disabled=problem is None or bool(problem.too_few_labels),
            on_click=visit.ask_for_comparison,
        )
    return problem


def _prepared(visit: Visit, table: Table, answers: dict[str, Any]) -> Problem:
    if "label" not in answers:
        raise InputError("Choose the label column: the one that marks the known positives.")
    if answers["label"] is None:
        table = labeled_table(visit, table, answers)
        answers = answers | label_settings(table)
    settings = ComparisonSettings(**answers)
    with background_job():
        ready = partial(prepare, table, settings, reviewing=True)
        return visit.remembered("problem", (table, settings), ready)


def _run(visit: Visit, problem: Problem, opened: OpenReview | None) -> None:
    """Compare, showing progress. Any click, Stop included, reruns the page and so ends this."""
    visit.running = True
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, "Starting")
        st.button("Stop", key="stop", icon=":material/stop:")
    try:
        with sized_job(problem.features.size):
            problem = replace(problem, review=opened.review) if opened else problem
            measuring = problem.too_few_labels or (problem.reviewed and visit.result)
            if not measuring and (first := first_ranking(problem, _FIRST_ROWS)) is not None:
                st.caption(
                    "**A first look,** by the naive classifier. The full ranking replaces it."
                )
                st.dataframe(first.iloc[:, : reading.PREVIEW_COLUMNS], hide_index=True)
            visit.result = run_comparison(problem, bar.progress, earlier=visit.result)
    except InputError as error:
        visit.running = False
        bar.error(escape(error), icon=":material/error:")
        return
    visit.running = False
    st.rerun()
