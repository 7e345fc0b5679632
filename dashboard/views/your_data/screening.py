"""Screening on the checking screen: its target, its progress, and the rows that feed the card."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.charts import show_chart
from dashboard.jobs import background_job, sized_job
from dashboard.markdown_escape import escape
from dashboard.views.your_data.open_review import OpenReview, where_saved
from dashboard.views.your_data.rows import download
from dashboard.widget_state import bound, menu
from pucore.plots.review import finds_so_far
from pucore.reports import screening as words
from pucore.reports.commands import file_stem
from pucore.reports.html import table_html
from pucore.review.history import FIND
from pucore.review.questions import end_of_round
from pucore.screening.driver import DEFAULT_RECALL, Screener, ScreeningProgress
from pucore.screening.table import (
    answer_by_truth,
    found_rows,
    more_questions,
    open_questions,
    screener_for,
    set_goal,
)
from pucore.tables.references import are_references, to_ris

AHEAD, _FEWEST_AHEAD = 12, 8  # rows chosen further ahead would ignore too many verdicts
PLAY, _SHEET_ROWS = "truth-finds", 50
_NO_TARGET = 0.0
_ROUND_SECONDS = 0.25  # of the truth's answers, so that the eye can follow them
_LEARNERS = ThreadPoolExecutor(2, "pucore-screening")


def is_finding(opened: OpenReview) -> bool:
    """A table with too few labels to compare methods on is screened, until the user says no."""
    unsaid = bool(opened.table.problem.too_few_labels or opened.table.history.has_screening)
    return opened.stored.record.settings().get("finding", unsaid)


def _target(opened: OpenReview) -> float | None:
    return opened.stored.record.settings().get("recall", DEFAULT_RECALL)


def switch_goal(opened: OpenReview, finding: bool, target: float | None = None) -> None:
    """Switch between finding and counting, or change the target. It begins no review."""
    recall = _target(opened) if target is None else target or None
    opened.change(lambda _: set_goal(opened.table, finding, recall), begins=False)


def _screener(opened: OpenReview) -> Screener:
    def learn() -> Screener:
        with st.spinner("Learning from the labels"), sized_job(opened.table.problem.features.size):
            return screener_for(opened.table)

    return opened.visit.remembered("screening", opened, learn)


def _ask(opened: OpenReview, n: int) -> None:
    switch_goal(opened, True)
    opened.change(lambda _: more_questions(opened.table, _screener(opened), n))


def refill_card(opened: OpenReview, reviewer: str) -> None:
    """Keep rows ready for one reviewer, by the model as it is, and refit that in the background."""
    screener, table = _screener(opened), opened.table
    with opened.stored.record.lock:
        waiting = [q.key for q in open_questions(table)]
        ready = len(opened.stored.reserve(reviewer, waiting, AHEAD, borrow=False))
        if ready < _FEWEST_AHEAD and (events := more_questions(table, screener, AHEAD - ready)):
            opened.change(lambda _: events)
    learning: Future[None] | None = st.session_state.get("learning")
    if learning is None or learning.done():
        st.session_state["learning"] = _LEARNERS.submit(lambda: screener.learn(table.review()))


def _progress(opened: OpenReview) -> ScreeningProgress:
    """The model first learns every verdict, so that the results will give the same figures."""
    screener, review = _screener(opened), opened.review

    def describe() -> ScreeningProgress:
        with background_job():
            screener.learn(review)
        return screener.full_progress(review)

    return opened.visit.remembered("progress", review, describe)


def show_target(opened: OpenReview) -> None:
    def name(recall: float) -> str:
        return f"Target recall: {words.percent(recall)}" if recall else "No target: only find"

    target = _target(opened) or _NO_TARGET
    control = bound(f"recall-{opened.stored.link}", target, partial(switch_goal, opened, True))
    targets = menu(control, [*sorted({*words.TARGETS, target} - {_NO_TARGET}), _NO_TARGET])
    st.selectbox(
        "Target recall", format_func=name, label_visibility="collapsed", width=200, **targets
    )


def keep_to_target(opened: OpenReview) -> None:
    """Once the target is reached, take the waiting rows off the card until it is raised."""
    if "recall" not in opened.stored.record.settings():  # a screening that came in sheets has none
        switch_goal(opened, True)
    if open_questions(opened.table) and _progress(opened).reached:
        opened.change(lambda past: [q for q in end_of_round(past) if q.purpose == FIND])


def show_progress(opened: OpenReview, key: str = "finds") -> None:
    progress, review = _progress(opened), opened.review
    with st.container(border=True):
        if not review.screened:
            st.subheader("What will it take?")
            st.html(table_html(words.cost_table(_screener(opened), review, _target(opened))))
            return
        st.subheader(words.found_headline(progress))
        st.markdown(f"{words.left_text(progress)} {words.recall_text(progress)}")
        if advice := words.target_text(progress, review):
            (st.success if progress.reached else st.markdown)(f"**{advice}**")
        figure = finds_so_far(review, progress.likely_left)
        show_chart(figure, key, alt="The positives found against the checks made.")
        if unlike := words.unlike_text(progress, opened.table.rows.numbers):
            st.caption(escape(unlike))


def offer_steps(opened: OpenReview) -> None:
    table, begun = opened.table, bool(opened.review.screened)
    begin = partial(_ask, opened, AHEAD)
    if not begun:
        st.markdown(
            "pucore shows you the likeliest rows, and learns from each answer. Once the finds thin "
            "out, it mixes in random rows, which prove how many are left. **Recall** is the share "
            "of all positives that is known, and pucore tells you when your target is reached."
        )
        st.caption(where_saved(opened))
    elif not table.waiting():
        st.markdown(
            "**No row is waiting.** Press “Measure with these verdicts” for the findings and the "
            "report, or raise the target to go on."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if not begun:
            st.button("Start finding", "start-finding", type="primary", on_click=begin)
        elif opened.review.n_found:
            offer_finds(opened)
        if table.problem.y is not None and not (begun and _progress(opened).reached):
            st.button(
                "Let the truth answer",
                key=PLAY,
                type="tertiary",
                icon=":material/fast_forward:",
                help="Your column of true classes plays the reviewer.",
                on_click=None if begun else begin,
            )


def offer_finds(opened: OpenReview) -> None:
    table, name = opened.table, opened.visit.name
    download("The positives found", name, "found", lambda: found_rows(table))
    if are_references(table.rows.cells):
        ris = f"{file_stem(name)}-found.ris"
        opened.download("The same as RIS", ris, lambda: to_ris(found_rows(table)))


def offer_sheet_rows(opened: OpenReview) -> None:
    st.button(
        f"Add {_SHEET_ROWS} rows to the sheet",
        "sheet-rows",
        help="The model learns only when a sheet comes back, so short sheets find more.",
        on_click=_ask,
        args=(opened, _SHEET_ROWS),
    )


def show_truth_answering(opened: OpenReview, place: DeltaGenerator) -> None:
    """Show the progress in ``place`` while the truth answers. Any click ends it."""
    with background_job():
        started = time.monotonic()
        for number, _ in enumerate(answer_by_truth(opened.table, _screener(opened))):
            opened.stored.save()
            with place.container():
                show_progress(opened, f"finds-{number}")
            time.sleep(max(0, started + number * _ROUND_SECONDS - time.monotonic()))
    st.rerun()
