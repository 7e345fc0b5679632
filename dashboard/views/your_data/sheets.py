"""A review's way out to a spreadsheet, and back."""

from dataclasses import replace

import streamlit as st

from dashboard.text import escape
from dashboard.views.your_data import verdicts
from dashboard.views.your_data.files import uploader
from dashboard.views.your_data.verdicts import Desk
from dashboard.work import background_job
from pucore._core.errors import InputError
from pucore._core.wording import quoted
from pucore.experiments.comparison.problem import Problem
from pucore.review.sheet import read_sheet
from pucore.review.verdicts import UNSURE, Review, row_list

_OUTCOME = "sheet-outcome"


def show_spreadsheet(problem: Problem, desk: Desk, waiting: bool) -> None:
    if waiting:
        st.markdown(
            "Write **yes**, **no** or **unsure** in the sheet's column “verdict”, from the top. It "
            "may come back sorted, half done, or saved as a workbook."
        )
        verdicts.download(desk, "Download the sheet", "out")
    else:
        st.markdown("Draw rows in the other tab to get a sheet, or bring back an earlier one.")
    key = f"sheet-upload-{desk.key}"
    uploader("A sheet with verdicts", key, on_change=lambda: _take(problem, desk, key))
    st.caption(
        "Rows that you chose yourself can come in any file with the columns “row” and “verdict”, "
        "such as the ranking with a column added."
    )
    if st.session_state[key] is None or _OUTCOME not in st.session_state:
        return
    error, rival = st.session_state[_OUTCOME]
    if not error:
        st.success(f"The sheet is in. Verdicts: {desk.review.summary()}.")
        return
    st.error(escape(error), icon=":material/error:")
    if rival is not None:
        st.button("Let the sheet overrule them", on_click=_overrule, args=(problem, desk, rival))


def _take(problem: Problem, desk: Desk, key: str) -> None:
    if (upload := st.session_state[key]) is None:
        return
    blank = replace(desk.review, checks=())
    try:
        with background_job():
            theirs = read_sheet(blank, problem.table.cells, upload.getvalue(), upload.name)
    except InputError as error:
        st.session_state[_OUTCOME] = str(error), None
        return
    try:
        desk.keep(problem, desk.review.with_checks(theirs.checks))
        unsure = {c.row for c in theirs.checks if c.answer == UNSURE and desk.review.checked[c.row]}
        if unsure:
            raise InputError(f"It says unsure for {row_list(sorted(unsure))}. The rest is in.")
        st.session_state[_OUTCOME] = "", None
    except InputError as error:
        clash = f"{quoted(upload.name)} differs from the verdicts already here. {error}"
        st.session_state[_OUTCOME] = clash, theirs


def _overrule(problem: Problem, desk: Desk, theirs: Review) -> None:
    answers = {check.row: check.answer for check in theirs.checks if check.answer}
    desk.keep(problem, desk.review.with_answers(answers).with_checks(theirs.checks))
    st.session_state[_OUTCOME] = "", None
