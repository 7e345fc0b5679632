"""Finds the review that belongs to the table and the labels now chosen, or starts one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dashboard import reviews
from dashboard.jobs import background_job
from dashboard.markdown_escape import escape
from dashboard.owner import is_owner
from dashboard.reviews import SharedReview
from dashboard.views.your_data.state import Visit
from pucore._core.errors import InputError
from pucore._core.wording import quoted
from pucore.preparation.problem import Problem
from pucore.records.sheets.writing import sheet_of_all
from pucore.records.table_changes import OtherLabelsError
from pucore.records.table_review import TableReview
from pucore.reports.commands import sheet_name
from pucore.review.history import Event, History
from pucore.review.view import Review

_Change = Callable[[History], Iterable[Event]]


@dataclass(eq=False)
class OpenReview:
    """A stored review as one visitor has it open, on the table of their ``visit``.

    ``mismatches`` says why their other reviews do not apply to it, and ``other_question`` does so
    for one that has its rows. The ``similar`` ones may apply, if the visitor says so. ``error`` is
    why the last change was not made.
    """

    visit: Visit
    stored: SharedReview
    table: TableReview
    mismatches: dict[str, str] = field(default_factory=dict)
    similar: list["OpenReview"] = field(default_factory=list)
    other_question: str = ""
    error: str = ""
    _kept_at: int | None = None

    @property
    def review(self) -> Review:
        seen: tuple[object, ...] = self, len(self.table.history.events), len(self.table.notes)
        seen += (self.stored.record.settings().get("recall"),)
        return self.visit.remembered("standing", seen, self.table.review)

    @property
    def audit(self) -> dict[str, Any]:
        """The review keeps the audit's question, and the visit passes it on to a new review."""
        self.visit.audit |= self.stored.record.settings().get("audit", {})
        return self.visit.audit

    def keep_audit(self, **answers: Any) -> None:
        self.visit.audit = audit = self.audit | answers
        if audit != self.stored.record.settings().get("audit", {}):
            with suppress(InputError):  # if the file cannot be written, the next verdict says so
                self.stored.record.keep_settings({"audit": audit})
            self.change(lambda _: [], begins=False)  # so that a browser renews its copy

    def keep_table(self) -> None:
        """Store the table once, unless someone has stored another since it was opened here."""
        record = self.stored.record
        record.history()  # it notices an older copy of the file, which may lack this table too
        if self._kept_at != record.restored:
            if self._kept_at is not None or record.latest("digest") == self.table.tracked.digest:
                self.table.keep_table(self.visit.name, self.visit.data)
            self._kept_at = record.restored
            if self.stored.begun:
                self.stored.save()
        remember_review(self.stored)

    def change(self, events: _Change, begins: bool = True) -> None:
        """Add to the review, or keep the reason why that failed.

        A review that has no file yet gets one only if the change ``begins`` it.
        """
        try:
            with self.stored.record.lock:
                news = list(events(self.table.history))
                if begins or self.stored.begun:
                    self.stored.save()
                self.stored.record.add(news)
            self.error = ""
        except InputError as error:
            self.error = str(error)

    def change_button(self, label: str, key: str, events: _Change, **look: Any) -> None:
        st.button(label, key, on_click=self.change, args=(events,), **look)

    def download(self, label: str, name: str, make: Callable[[], bytes]) -> None:
        def content() -> bytes:
            with self.stored.record.lock:
                return make()

        st.download_button(label, content, name, on_click="ignore", icon=":material/download:")

    def download_verdicts(self, label: str) -> None:
        table, name = self.table, sheet_name(self.visit.name)
        self.download(label, name, lambda: sheet_of_all(table.history, table.rows))


def recent_reviews() -> dict[str, SharedReview]:
    """The reviews that this visitor has had open, the latest last."""
    return st.session_state.setdefault("reviews", {})


def remember_review(stored: SharedReview) -> None:
    recent_reviews().pop(stored.link, None)
    recent_reviews()[stored.link] = stored


def review_for(visit: Visit, problem: Problem) -> OpenReview:
    """Only the very same table goes on with a review unasked."""

    def find() -> OpenReview:
        mismatches, similar, other_question = dict[str, str](), list[OpenReview](), ""
        for stored in _candidates():
            try:
                opened = OpenReview(
                    visit, stored, TableReview.of(problem, stored.record), mismatches
                )
            except InputError as error:
                mismatches[stored.link] = str(error)
                if isinstance(error, OtherLabelsError) and not other_question:
                    other_question = f"{quoted(stored.record.latest('name'))}. {error}"
                continue
            if opened.table.is_same_table():
                return opened
            similar += [] if stored.link in visit.declined else [opened]
        table = TableReview.of(problem)
        return OpenReview(
            visit, reviews.add(table.record), table, mismatches, similar, other_question
        )

    with background_job():
        if visit.remembered("review", problem, find).stored.deleted:
            visit.forget("review")
        opened = visit.remembered("review", problem, find)
    if opened.stored.begun:
        remember_review(opened.stored)
    return opened


def _candidates() -> Iterator[SharedReview]:
    for link in dict.fromkeys([*reversed(recent_reviews()), *reviews.own_files()]):
        with suppress(InputError):  # the list of reviews says what is wrong with it
            if (stored := reviews.find(link)) and stored.begun:
                yield stored


def where_saved(opened: OpenReview) -> str:
    """Where the review is saved, or will be once it begins, as Markdown."""
    record, begun = opened.stored.record, opened.stored.begun
    folder = record.path.parent if record.path else None if begun else reviews.folder_for_new()
    if folder is None:
        return (
            "This server writes nothing to its disk. **This browser keeps your verdicts,** with "
            "the rows that were drawn, and they return when you open the table here again."
        )
    if record.restored:
        return (
            "**An older copy replaced this review's file.** What it lacked has been written again, "
            "so no verdict is lost."
        )
    if not is_owner():
        return (
            f"The review {'is' if begun else 'will be'} saved on this server as you go, **with a "
            "copy of the table.** Bookmark this page: its address is the way back, and whoever has "
            "it can open both."
        )
    if begun:
        return f"Saved as you go, with a copy of the table, in {escape(record.path)}."
    return (
        "Once you begin, the review is saved as you go, **with a copy of the table,** in "
        f"{escape(folder)}."
    )
