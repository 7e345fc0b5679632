"""The screen on which rows are checked. It shows no score, so that none can sway a verdict."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from dashboard.charts import show_chart
from dashboard.markdown_escape import escape
from dashboard.resources import use_styles
from dashboard.views.your_data import screening, state
from dashboard.views.your_data.audit import is_auditing, question_of, set_goal
from dashboard.views.your_data.card import reviewer_name, show_card
from dashboard.views.your_data.colleagues import show_colleagues
from dashboard.views.your_data.open_review import OpenReview, where_saved
from dashboard.views.your_data.sheets import offer_file, show_spreadsheet
from dashboard.widget_state import bound
from pucore._core.errors import InputError
from pucore._core.wording import DataWarning, counted, listed
from pucore.auditing.question import AuditQuestion, without_weights
from pucore.plots.review import count_interval_figure
from pucore.reports import review as words
from pucore.reports.html import table_html
from pucore.review.count import count_history
from pucore.review.history import SECOND, Event, History, Question
from pucore.review.questions import end_of_round, questions_on
from pucore.review.stopping import remaining
from pucore.screening.table import TRUTH

_MOST_ROWS = 5000
_FIRST_ROUND, _FIRST_AUDIT_ROUND = 100, 150
_GOALS = {"count": "Count them", "find": "Find them", "audit": "Audit"}
_TO_TOP = "<script>document.querySelector('[data-testid=stMain]').scrollTo(0, 0)</script>"
_ONE_LOOK = (
    "The interval is for one look. Stop when your time is up or it is narrow enough, and not "
    "because the count looks high or low. “Find them” gives a bound that you may watch."
)
_BLIND = (
    "Some of your rows are second opinions. The count is hidden until you have answered them, "
    "since it would show what was said before."
)


def show_checking(opened: OpenReview) -> None:
    use_styles("checking")
    opened.keep_table()
    review, visit = opened.review, opened.visit

    def leave(measure: bool) -> None:
        visit.due = measure and not is_auditing(opened)
        state.go_to(opened.stored.link, checking=False)

    top = st.container(horizontal=True, vertical_alignment="center")
    left, right = st.columns([3, 2], gap="large")
    st.html(_TO_TOP, unsafe_allow_javascript=True)  # it runs once, as the screen opens
    if finds := screening.is_finding(opened):
        screening.keep_to_target(opened)  # it may show a notice, so it follows the card's place
    with top:
        st.title("Find the positives" if finds else "Check a sample", width="stretch")
        st.button(
            "Back", "leave-checking", on_click=leave, args=(False,), icon=":material/arrow_back:"
        )
        st.button(
            "Measure with these verdicts",
            key="use-verdicts",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not review.checked.any(),
            on_click=leave,
            args=(True,),
        )
    waiting = opened.table.waiting()
    goal = "find" if finds else "audit" if is_auditing(opened) else "count"
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "What is the review for?",
                _GOALS,
                format_func=_GOALS.__getitem__,
                required=True,
                label_visibility="collapsed",
                **bound(f"aim-{opened.stored.link}", goal, partial(set_goal, opened)),
            )
            if finds:
                screening.show_target(opened)
        own = opened.table.history.by_reviewer.get(reviewer_name(opened), ())
        blind = any(q.purpose == SECOND and q.key not in own for q in waiting)
        playing = finds and st.session_state.get(screening.PLAY)
        with (panel := st.empty() if playing else st.container()).container():
            if blind:
                st.info(_BLIND, icon=":material/visibility_off:")
            else:
                screening.show_progress(opened) if finds else _show_count(opened)
                _show_notes(opened, bool(waiting))
        if opened.stored.begun:
            st.container(key="whereabouts").caption(where_saved(opened))
    if playing:
        left.info("Your column of true classes is answering.", icon=":material/fast_forward:")
        left.button("Stop", "stop-truth", icon=":material/stop:")
        screening.show_truth_answering(opened, panel)
    with left.container():
        trouble = st.empty()
        if opened.error:
            trouble.error(f"Nothing was changed. {escape(opened.error)}", icon=":material/error:")
        titles = ["Here, one row at a time", "In a spreadsheet", "With colleagues"]
        here, outside, together = st.tabs(titles)
        with here:
            show_card(opened)
            with st.container(key="unkept"):  # shown only once the browser fails to keep a verdict
                offer_file(opened, "Download the review file")
            with st.container():
                if finds:
                    screening.offer_steps(opened)
                else:
                    _offer_steps(opened, waiting, blind)
        with outside:
            if finds:
                screening.offer_sheet_rows(opened)
            show_spreadsheet(opened)
        with together:
            show_colleagues(opened)


def _show_count(opened: OpenReview) -> None:
    review = opened.review
    with st.container(border=True, key="count"):
        history = opened.visit.remembered("count", review, lambda: count_history(review))
        if done := max(history):
            st.subheader(words.count_headline(review, history[done]))
            st.markdown(words.count_basis(review, history[done]))
        else:
            st.subheader("How many are hidden?")
            st.markdown(
                f"Anything from {words.span(history[0])}, as far as is known so far. Each random "
                "check narrows that."
            )
        if review.n_screened_at_random:
            st.markdown(
                f"By the screening's own bound, at most {remaining(review, 0).high:,.0f} are left "
                f"besides the {review.n_found:,} found."
            )
        figure = count_interval_figure(history, done + len(review.waiting) or _FIRST_ROUND)
        show_chart(figure, "narrowing", alt="The interval narrows as the checks add up.")
        st.caption(_ONE_LOOK)


def _show_notes(opened: OpenReview, under_way: bool) -> None:
    review, problem = opened.review, opened.table.problem
    copies = [note for note in problem.notes if isinstance(note, DataWarning)]
    for caution in dict.fromkeys([*copies, *words.review_cautions(review, under_way)]):
        st.warning(escape(caution))
    for note in dict.fromkeys(note for note in review.notes if not isinstance(note, DataWarning)):
        st.info(escape(note))


def _offer_steps(opened: OpenReview, waiting: list[Question], blind: bool) -> None:
    """Second opinions belong to no round, so they neither end with one nor hold up the next."""
    table, under_way = opened.table, any(q.purpose != SECOND for q in waiting)

    def truth(history: History) -> Iterable[Event]:
        for key, answer in table.true_answers(table.waiting()).items():
            again = key in history.by_reviewer.get(TRUTH, ())
            yield history.new_verdict(key, f"{TRUTH}, again" if again else TRUTH, answer)

    with st.container(horizontal=True):
        if under_way:
            opened.change_button(
                "End this round",
                "end-round",
                end_of_round,
                type="tertiary",
                icon=":material/stop:",
                help="The rows that are left come first in the next round.",
            )
        if waiting and table.problem.y is not None:
            opened.change_button(
                "Let the truth answer",
                "truth-answers",
                truth,
                type="tertiary",
                icon=":material/fast_forward:",
                help="Your column of true classes gives the remaining verdicts.",
            )
    if not (under_way or blind):
        _offer_round(opened)


def _offer_round(opened: OpenReview) -> None:
    visit, table, begun = opened.visit, opened.table, opened.stored.begun
    above = st.container()  # the box for the number keeps its place, whatever is said here
    if not begun:
        above.markdown(
            "Labels alone cannot tell how many positives are hidden, or who is being missed. "
            "The true class of a few random rows can."
        )
        above.caption(where_saved(opened))

    asked = question_of(opened) if is_auditing(opened) else AuditQuestion()
    if asked.by:
        above.markdown(f"**The checks are aimed** at the groups of {escape(listed(asked.by))}.")
    unweighted = replace(table, problem=without_weights(table.problem, asked))
    order = partial(unweighted.next_round, _MOST_ROWS, asked.by)
    design = opened.review, asked.by, asked.weights
    cells = table.problem.features.size
    try:
        with above:
            drawn = visit.worked_out("order", design, order, "Designing the sample", cells)
    except InputError as error:
        st.info(escape(error))
        return
    if drawn.top_up:
        above.markdown(
            f"**The table has new rows.** A top-up of {counted(drawn.top_up, 'check')} covers "
            "them, and comes first."
        )
    most = len(drawn.rows)
    usual = min(_FIRST_AUDIT_ROUND if is_auditing(opened) else _FIRST_ROUND, most)
    size = visit.widget(f"rows-to-check-{usual}-{drawn.top_up}")

    def wanted() -> int:  # as typed by now, which the last run may not have seen
        if not 1 <= (n := st.session_state[size["key"]]) <= most:
            raise InputError(f"“Rows to check” is {n:,}. Type a number from 1 to {most:,}.")
        return n

    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = drawn.top_up or usual
        # A box with limits would silently put its last value in place of one beyond them.
        n = st.number_input("Rows to check", value=first, step=10, width=160, **size)
        kind = "secondary" if begun and not drawn.top_up else "primary"
        opened.change_button(
            "Draw them at random", "draw", lambda _: drawn.first(wanted()).events, type=kind
        )
        if top := _top_of_ranking(opened):
            opened.change_button(
                "Take the top of the ranking",
                "take-top",
                lambda _: questions_on(table.rows, top[: wanted()]),
                type="tertiary",
                help="That finds more positives and teaches the model, but measures nothing.",
            )
    if not drawn.top_up and 1 <= n <= most:
        forecast = words.forecast_table(drawn, n)
        st.markdown(f"**{forecast.title}**")
        st.html(table_html(forecast))


def _top_of_ranking(opened: OpenReview) -> list[int]:
    """The rows that nobody has answered, as the last comparison of these labels ranked them."""
    result, problem, rows = opened.visit.result, opened.table.problem, opened.table.rows
    if not (result and result.scored and result.problem.table is problem.table):
        return []
    if not np.array_equal(result.s, problem.marked):
        return []
    ranked = result.ranked_rows()
    fresh = ~np.isin(rows.keys[ranked], list(opened.table.history.answered))
    return ranked[fresh & rows.unlabeled[ranked]][:_MOST_ROWS].tolist()
