"""The screen on which rows are checked. It shows no score, so that none can sway a verdict."""

from collections.abc import Sequence
from html import escape as escape_html

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.charts import show_chart
from dashboard.styles import use_styles
from dashboard.text import escape
from dashboard.views.your_data import verdicts
from dashboard.views.your_data.sheets import show_spreadsheet
from dashboard.views.your_data.state import Visit
from dashboard.views.your_data.verdicts import Desk
from dashboard.work import sized_job
from pucore._core.errors import InputError
from pucore._core.wording import counted, quoted
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.comparison.result import Comparison
from pucore.experiments.comparison.reviewing import draw, evidence, true_answers
from pucore.plots.review import narrowing
from pucore.reports import review as words
from pucore.reports.html import table_html
from pucore.review.count import count_history
from pucore.review.drawing import ReviewSample
from pucore.review.verdicts import BLANK, NO, UNSURE, YES, Check

_MOST_ROWS = 5000
_FIRST_ROUND = 100
_SHOWN_COLUMNS = 200
_SHORT_CELL = 40
_BUTTONS = {YES: ("Yes", "Y"), NO: ("No", "N"), UNSURE: ("Unsure", "U")}


def show_checking(visit: Visit, problem: Problem) -> None:
    use_styles("checking")
    _show_desk(visit, problem, verdicts.desk_for(problem, visit.name))


@st.fragment
def _show_desk(visit: Visit, problem: Problem, desk: Desk) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Check a sample", width="stretch")
        back = st.button("Back", key="leave-checking", icon=":material/arrow_back:")
        use = st.button(
            "Measure with these verdicts",
            key="use-verdicts",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not desk.review.checked.any(),
        )
    if back or use:
        visit.checking, visit.due = None, use
        st.rerun()
    left, right = st.columns([3, 2], gap="large")
    with right:
        _show_count(desk)
    with left:
        here, outside = st.tabs(["Here, one row at a time", "In a spreadsheet"])
        waiting = [check for check in desk.review.checks if check.answer == BLANK]
        with outside:
            show_spreadsheet(problem, desk, bool(waiting))
        with here:
            if waiting:
                _ask(problem, desk, waiting)
            else:
                _offer_round(visit, problem, desk)
    verdicts.guard()


def _show_count(desk: Desk) -> None:
    review = desk.review
    with st.container(border=True, key="count"):
        history = count_history(review)
        if done := max(history):
            st.subheader(words.count_headline(history[done]))
            st.markdown(words.count_basis(review, history[done]))
        else:
            st.subheader("How many are hidden?")
            st.markdown(
                f"Anything from 0 to {review.unlabeled.sum():,}, as far as the labels can tell. "
                "Each random check narrows that."
            )
        figure = narrowing(history, done + len(review.waiting) or _FIRST_ROUND)
        show_chart(figure, "narrowing", alt="The interval narrows as the checks add up.")
    for caution in words.review_cautions(review):
        st.warning(caution)
    if desk.n_answers:
        verdicts.download(desk, f"Download {counted(desk.n_answers, 'verdict')}", "count")
    st.caption(f"Verdicts outlast any change of setting, file or page. {verdicts.ENDS}")


def _answer(problem: Problem, desk: Desk, answers: dict[int, str]) -> None:
    # The buttons of a row that has left the screen can still fire. They must change nothing.
    waiting = {check.row for check in desk.review.checks if check.answer == BLANK}
    answers = {row: answer for row, answer in answers.items() if row in waiting}
    desk.answered += answers
    desk.keep(problem, desk.review.with_answers(answers))


def _undo_button(problem: Problem, desk: Desk) -> None:
    def undo() -> None:
        if desk.answered:
            desk.keep(problem, desk.review.with_answers({desk.answered.pop(): BLANK}))

    disabled = not desk.answered
    st.button("Undo", key="undo", shortcut="Z", type="tertiary", on_click=undo, disabled=disabled)


def _ask(problem: Problem, desk: Desk, waiting: Sequence[Check]) -> None:
    row, total = waiting[0].row, desk.n_answers + len({check.row for check in waiting})
    advice = "Stop at any time." if waiting[0].design else "It is a top row, and no random sample."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(desk.n_answers / total, f"Check {desk.n_answers + 1:,} of {total:,}. {advice}")
        st.button(
            "End this round",
            key="end-round",
            type="tertiary",
            on_click=lambda: desk.keep(problem, desk.review.ended()),
        )
    st.markdown(
        f"**Is row {row + 1:,} a positive,** like the labeled rows of "
        f"{escape(quoted(problem.settings.label))}?"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # Each row has buttons of its own, so a key pressed twice cannot answer a row unseen.
        for answer, (label, key) in _BUTTONS.items():
            given = (problem, desk, {row: answer})
            st.button(label, key=f"{answer}-{row}", shortcut=key, on_click=_answer, args=given)
        _undo_button(problem, desk)
        if problem.y is not None:
            st.button(
                "Let the truth answer",
                key="truth-answers",
                type="tertiary",
                icon=":material/fast_forward:",
                help="Your column of true classes gives the remaining verdicts.",
                on_click=lambda: _answer(problem, desk, true_answers(problem, waiting)),
            )
    label = problem.table.column(problem.settings.label)
    cells = evidence(problem).iloc[row].drop(label, errors="ignore")
    st.html(_card(cells.iloc[:_SHOWN_COLUMNS]))
    if len(cells) > _SHOWN_COLUMNS:
        st.caption(f"The spreadsheet has all {len(cells):,} columns.")


def _card(cells: pd.Series) -> str:
    entries = (
        f"<div{' class=pu-long' * (len(cell) > _SHORT_CELL)}><dt>{escape_html(str(name))}</dt>"
        f"<dd>{escape_html(cell.strip()) or '–'}</dd></div>"
        for name, cell in cells.items()
    )
    return f'<dl class="pu-row">{"".join(entries)}</dl>'


def _same_labels(result: Comparison, problem: Problem) -> bool:
    return result.problem.table is problem.table and np.array_equal(result.s, problem.marked)


def _offer_round(visit: Visit, problem: Problem, desk: Desk) -> None:
    if desk.review.checks:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**This round is done.** Another one pools with it.", width="stretch")
            _undo_button(problem, desk)
    else:
        st.markdown(
            "Labels alone cannot tell how many positives are hidden, or who is being missed. "
            "The true class of a few random rows can."
        )

    def order() -> ReviewSample | str:
        with st.spinner("Designing the sample"), sized_job(problem.features.size):
            try:
                return draw(desk.informed(problem), _MOST_ROWS)
            except InputError as error:
                return str(error)

    if isinstance(sample := visit.remembered("order", (problem, desk.review), order), str):
        st.info(escape(sample))
        return
    most = len(sample.rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = visit.widget(f"rows-to-check-{most}")
        n = st.number_input(
            "Rows to check", 1, most, min(_FIRST_ROUND, most), 10, width=160, **size
        )

        def begin(checks: Sequence[Check]) -> None:
            desk.keep(problem, desk.review.with_checks(checks))

        st.button(
            "Draw them at random",
            key="draw",
            type="secondary" if desk.review.checks else "primary",
            on_click=begin,
            args=(sample.first(n).checks,),
        )
        if (result := visit.result) and result.scored and _same_labels(result, problem):
            ranked = result.ranked_rows()
            top = ranked[(desk.review.unlabeled & ~desk.review.checked)[ranked]][:n]
            st.button(
                "Take the top of the ranking",
                key="take-top",
                type="tertiary",
                help="That finds more positives and teaches the model, but measures nothing.",
                on_click=begin,
                args=([Check(row) for row in top.tolist()],),
            )
    table = words.forecast_table(sample, n)
    st.markdown(f"**{table.title}**")
    st.html(table_html(table))
