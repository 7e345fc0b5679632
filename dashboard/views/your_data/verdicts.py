"""Keeps a visitor's verdicts for as long as their session lasts, whatever else they change."""

import hashlib
import json
from base64 import b64encode
from dataclasses import dataclass, field, replace
from uuid import uuid4

import streamlit as st

from dashboard.state import guard_tab
from dashboard.styles import read_asset
from dashboard.text import escape
from pucore._core.wording import counted
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.comparison.reviewing import sheet_of
from pucore.reports.commands import sheet_name
from pucore.review.verdicts import BLANK, Review

_KEY = "desks"
ENDS = "Closing this tab ends them. After a reload, or two minutes offline, you get them as a file."
_MOST_RESCUED = 1_500_000  # bytes: a browser gives a tab about 5 MB


@dataclass(eq=False)
class Desk:
    """The review of one table under one set of labels.

    ``sheet`` holds it as a file, so that it outlives the table. ``answered`` lists the rows that
    were given a verdict here, for Undo.
    """

    key: str
    name: str
    review: Review
    sheet: bytes = field(default=b"", repr=False)
    saved: bytes = field(default=b"", repr=False)
    answered: list[int] = field(default_factory=list)

    @property
    def n_answers(self) -> int:
        return len({check.row for check in self.review.checks if check.answer != BLANK})

    def keep(self, problem: Problem, review: Review) -> None:
        self.review, self.sheet = review, sheet_of(problem, review.checks)
        _desks()[self.key] = self

    def informed(self, problem: Problem) -> Problem:
        return replace(problem, review=self.review)


def _desks() -> dict[str, Desk]:
    return st.session_state.setdefault(_KEY, {})


def desk_for(problem: Problem, file_name: str) -> Desk:
    """The desk of this table and these labels; a new one is stored once it keeps something."""
    review = problem.review
    marks = review.labeled.tobytes() + review.unlabeled.tobytes()
    key = hashlib.sha256(problem.table.digest.encode() + marks).hexdigest()[:16]
    return _desks().get(key) or Desk(key, file_name, replace(review, checks=()))


def download(desk: Desk, label: str, place: str) -> None:
    def note_saved() -> None:
        desk.saved = desk.sheet

    st.download_button(
        label,
        lambda: desk.sheet,
        sheet_name(desk.name),
        "text/csv",
        key=f"sheet-{place}-{desk.key}",
        on_click=note_saved,
        icon=":material/download:",
    )


def guard() -> None:
    """Have the browser ask before it leaves, while a verdict has not been downloaded.

    It also gets a copy of each sheet, since a laptop that sleeps loses its session with no warning.
    """
    sheets = [
        (sheet_name(d.name), counted(d.n_answers, "verdict"), b64encode(d.sheet).decode())
        for d in _desks().values()
        if d.n_answers and len(d.sheet) < _MOST_RESCUED
    ]
    visit = st.session_state.setdefault("rescue", uuid4().hex)
    given = json.dumps([visit, sheets]).replace("<", r"\u003c")
    script = f"<script>{read_asset('rescue.js')}(...{given})</script>"
    st.html(f'<div class="pu-rescue"></div>{script}', unsafe_allow_javascript=True)
    guard_tab("verdicts", any(d.n_answers and d.sheet != d.saved for d in _desks().values()))


def show_others(current: Desk | None) -> None:
    """Offer the verdicts that do not apply to the file and the labels now chosen."""
    for desk in _desks().values():
        if desk is not current and desk.n_answers:
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                st.markdown(
                    f"**Your verdicts on {escape(desk.name)} are kept** ({desk.n_answers:,}), and "
                    f"apply again with that file and its labels. {ENDS}",
                    width="stretch",
                )
                download(desk, "Download them", "kept")
