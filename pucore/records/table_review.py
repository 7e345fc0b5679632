"""The review of a user's table. The page, the commands and the library all work through this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from pucore._core.errors import InputError, check_count
from pucore._core.wording import folded, listed, quoted, unused_name
from pucore.preparation.problem import Problem, prepare
from pucore.preparation.row_groups import aim_at, row_groups
from pucore.preparation.samples import table_sample
from pucore.preparation.settings import ComparisonSettings
from pucore.records.change_notes import change_notes
from pucore.records.review_file import ReviewFile, TableVersion, is_review_file
from pucore.records.sheets.importing import ImportResult, import_sheet
from pucore.records.table_changes import TrackedTable, rekeyed, track_rows
from pucore.records.table_rows import TableRows
from pucore.review.history import CHOSEN, NO, UNSURE, YES, Draw, Event, History, Question
from pucore.review.sampling import ReviewSample, next_round
from pucore.review.strata import random_order
from pucore.review.view import Review, check_review
from pucore.tables.export import to_csv
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.options import ReadingOptions
from pucore.tables.reading.source import Source, load_bytes

VerdictSources: TypeAlias = Source | pd.DataFrame | Review | Sequence[Any] | None


@dataclass(eq=False)
class TableReview:
    """A review's ``record``, opened on the table and the question of a ``problem``.

    ``notes`` say what has changed in the table and how sheets were read, and ``sources`` name the
    files that it took in. ``moved`` says that some rows have had more than one number.
    """

    problem: Problem
    record: ReviewFile
    tracked: TrackedTable
    notes: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    moved: bool = False

    @classmethod
    def of(cls, problem: Problem, record: ReviewFile | None = None) -> Self:
        """With no ``record`` it is a new review, in memory. Nothing is written to the record."""
        if problem.settings.simulate:
            raise InputError(
                "A simulation knows every row's class, so there is nothing to check. Leave out the "
                "review, or do not simulate."
            )
        record = record or ReviewFile()
        asked = record.settings().get("question", {})
        _check_same_label_column(problem, asked)
        tracked = track_rows(record, TableRows.of(problem, asked.get("id")))
        return cls(problem, record, tracked, tracked.notes, moved="moved" in tracked.changes)

    @property
    def rows(self) -> TableRows:
        return self.tracked.rows

    @property
    def blind_rows(self) -> TableRows:
        """The rows as reviewers see them. An audited score is left out, as it would sway them."""
        rows, score = self.rows, self.record.settings().get("audit", {}).get("score")
        return replace(rows, ignored=(*rows.ignored, score)) if score in rows.shown else rows

    @property
    def history(self) -> History:
        return self.record.history()

    def review(self) -> Review:
        with self.record.lock:
            history = self.history
            review = Review.of(history, self.rows, self.record.settings().get("recall"))
            return replace(review, notes=(*self.notes, *change_notes(history, self.rows, review)))

    def waiting(self) -> list[Question]:
        """The questions that have no answer yet, and whose rows are in this table and unlabeled."""
        with self.record.lock:
            questions = self.history.waiting()
        positions = self.rows.positions(question.key for question in questions)
        return list(compress(questions, (positions >= 0) & self.rows.unlabeled[positions]))

    def new_columns(self) -> list[str]:
        """The columns that storing this table would add to the review."""
        rows = self.rows
        older = [*self.tracked.columns, rows.label, *rows.hidden]  # of a file that lists none
        known = set(map(folded, self.record.settings().get("columns", older)))
        return [name for name in self._stored_columns() if folded(name) not in known]

    def is_same_table(self) -> bool:
        """Whether it is the table that the review has, apart from columns that are now ignored."""
        ours = set(map(folded, self.problem.table.cells.columns))
        lost = set(map(folded, self.tracked.columns)) - ours
        in_part = self.record.latest("length(file)") is None  # a browser keeps only the drawn rows
        unproven = in_part and self.tracked.digest != self.rows.version_digest
        return not (self.tracked.changes or lost or unproven or self.new_columns())

    def _stored_columns(self) -> list[str]:
        return list(self.problem.table.cells.columns.drop(list(self.rows.ignored)))

    def keep_table(self, name: str, file: bytes) -> None:
        """Store the table without its ignored columns, how it is read, and the question."""
        table, record, columns = self.problem.table, self.record, self._stored_columns()
        reading, settings = table.given, self.problem.settings
        if self.rows.ignored or table.labeled_by or len(table.sheets) > 1:
            file, reading = _file_of(table, columns)

        def stored(column: str | None) -> str | None:
            return column if column and table.column(column) in columns else None

        question = vars(settings) | {
            "methods": list(map(str, settings.methods)),
            "id": self.rows.id if self.rows.id_given else None,
            "group": stored(settings.group),
            "roles": {n: role for n, role in settings.roles.items() if role != "ignore"},
        }
        with record.transaction():
            earlier = tuple(map(record.latest, ("digest", "labeled", "file")))
            if earlier != (self.rows.version_digest, self.rows.labeled.tobytes(), file):
                record.keep_version(TableVersion.of(self.rows, name), file)
            kept = {"question": question, "reading": vars(reading), "columns": columns}
            record.keep_settings(kept)

    def take(self, source: Source | pd.DataFrame | Review, name: str) -> ImportResult:
        """Add a sheet, another review file, or a review of the rows by position."""
        with self.record.lock:
            imported = self._imported(source, name)
            self.moved |= bool(imported.moved)
            if imported.by_number and self.moved:
                raise InputError(
                    f"{quoted(name)} names its rows by number alone, and the table's rows have "
                    "moved, so those could be any rows. Add the id column or the other columns."
                )
            self.record.add(imported.events)
        self.notes += imported.notes
        self.sources += [] if isinstance(source, Review) else [name]
        return imported

    def take_all(self, sources: Iterable[Any]) -> None:
        """Review files go first, since they know the rows of their sheets best."""
        numbered, by_number = list(enumerate(sources, start=1)), []
        for number, source in sorted(numbered, key=lambda pair: not _is_review_path(pair[1])):
            name = fspath(source) if isinstance(source, str | PathLike) else f"sheet-{number}.csv"
            name = f"review {number}" if isinstance(source, Review) else name
            if self.take(source, name).by_number:
                by_number.append((source, name))
        if by_number and self.moved:  # a later sheet showed that rows moved, so this raises
            self.take(*by_number[0])

    def _imported(self, source: Source | pd.DataFrame | Review, name: str) -> ImportResult:
        if isinstance(source, ReviewSample):
            raise InputError("The sample has no verdicts yet. Pass sample.answered(verdicts).")
        if isinstance(source, Review):
            return self._by_position(source, name)
        if isinstance(source, str | PathLike) and _is_review_path(source):
            return self._merged(ReviewFile(Path(source)))
        content = to_csv(source) if isinstance(source, pd.DataFrame) else load_bytes(source)
        if is_review_file(content):
            return self._merged(ReviewFile(content=content))
        return import_sheet(self.history, self.rows, content, name)

    def _by_position(self, given: Review, name: str) -> ImportResult:
        ours = self.problem.review
        check_review(given, ours.labeled)
        if not np.array_equal(given.labeled | given.unlabeled, ours.labeled | ours.unlabeled):
            raise InputError("The review was drawn with other known negatives. Mark the same ones.")
        history, events = self.history, list[Event]()
        theirs = History(rekeyed(given.events, given.rows, self.rows))
        events += theirs.draws.values()
        for q in theirs.questions.values():
            rival = q.frame and history.has_screening  # two screenings cannot share one bound
            events.append(Question(q.key, q.title, CHOSEN) if rival else q)
        for key in theirs.verdicts:
            known = {verdict.answer: verdict for verdict in history.opinions(key)}
            for verdict in filter(None, [*theirs.opinions(key), theirs.settlement(key)]):
                # An answer that is there already is no second opinion, so it keeps its reviewer.
                if earlier := known.get(verdict.answer):
                    verdict = replace(verdict, reviewer=earlier.reviewer, signed=earlier.signed)
                named = verdict.reviewer != ""
                events.append(verdict if named else replace(verdict, reviewer=name, signed=False))
        return ImportResult(self._new_events(events, given.target), [])

    def _merged(self, record: ReviewFile) -> ImportResult:
        theirs = TableReview.of(self.problem, record)
        events = rekeyed(theirs.history.events, theirs.rows, self.rows)
        news = self._new_events(events, record.settings().get("recall"))
        return ImportResult(news, theirs.notes, theirs.moved)

    def _new_events(self, events: Iterable[Event], recall: float | None) -> list[Event]:
        """Leaves out the questions that this review has, and takes the target if it has none."""
        if recall and "recall" not in self.record.settings():
            self.record.keep_settings({"recall": recall})
        known = self.history.questions
        return [e for e in events if not (isinstance(e, Question) and e.slot in known)]

    def next_round(self, n: int, by: Sequence[str] = ()) -> ReviewSample:
        """The next ``n`` random rows. They are asked once their events are added to the record.

        With the columns ``by``, each of their groups gets as many rows. That takes an order of its
        own, so a review that has had one finds the right order again for every round.
        """
        problem, seed = self.problem, self.problem.settings.seed
        aim = aim_at(row_groups(problem, by))
        if by:
            self.record.keep_settings({"aimed": True})

        def order(history: History) -> Draw:
            X = table_sample(problem)[0].X
            return random_order(X, self.rows, seed, problem.groups, history, aim)

        n, aimed = check_count("The number of rows", n), "aimed" in self.record.settings()
        return next_round(self.review(), n, seed, order, reorder=aimed)

    def true_answers(self, questions: Iterable[Question]) -> dict[int, str]:
        """What the truth column says of each question's row, by key. A blank is unsure."""
        assert self.problem.y is not None
        rows = self.rows.located([question.key for question in questions])
        words = {1: YES, 0: NO, -1: UNSURE}
        return {key: words[int(self.problem.y[row])] for key, row in rows if row >= 0}


def with_verdicts(table: Table, settings: ComparisonSettings, sources: VerdictSources) -> Problem:
    """The prepared table with the verdicts of some sheets, files or reviews. None is changed."""
    problem = prepare(table, settings, reviewing=sources is not None)
    several = isinstance(sources, list | tuple)
    given: Any = sources if several else [] if sources is None else [sources]
    if not given:
        return problem
    opened = TableReview.of(problem)
    opened.take_all(given)
    problem = replace(problem, review=opened.review(), sheets=tuple(opened.sources))
    if problem.sheets and not problem.reviewed:
        raise InputError(
            f"The review {listed(problem.sheets)} has no yes or no on an unlabeled row. Fill in "
            "its column “verdict” and save it, or leave it out."
        )
    return problem


def _file_of(table: Table, columns: list[str]) -> tuple[bytes, ReadingOptions]:
    """A file that holds only these columns, and the options that read them as they are read now."""
    read = table.reading
    given: dict[str, Any] = {"decimal": read.decimal, "day_first": read.day_first}
    given["missing"] = table.given.missing
    if table.has_thumbnails:
        pictures = {unused_name("thumbnail", columns): table.thumbnails(range(len(table.frame)))}
        file = table.frame[columns].assign(**pictures).to_parquet(index=False)
    else:
        # An empty row stands for each one that was skipped, so that the rows keep their numbers.
        cells = table.cells[columns].set_axis(pd.Index(table.numbers))
        cells = cells.reindex(range(1, table.numbers[-1] + 1))
        file = cells.to_csv(index=False, lineterminator="\r\n").encode()
        given |= {"encoding": "utf-8", "separator": "comma", "quote": "double"}
        given |= {"header": True, "skip_rows": 0, "skip_footer": 0}
    guessed = read_table(file, **given).reading.kinds
    kinds = {name: read.kinds[name] for name in columns if guessed[name] != read.kinds[name]}
    return file, ReadingOptions(**given, kinds=kinds)


def _is_review_path(source: object) -> bool:
    if not (isinstance(source, str | PathLike) and Path(source).is_file()):
        return False
    with Path(source).open("rb") as file:
        return is_review_file(file.read(16))


def _check_same_label_column(problem: Problem, asked: Mapping[str, Any]) -> None:
    def values(texts: Iterable[str]) -> set[str]:
        return {folded(text).removesuffix(".0") for text in texts}

    settings = problem.settings
    if asked and not (
        folded(asked["label"]) == folded(settings.label)
        and values(asked["positive"]) & values(settings.positive)
    ):
        raise InputError(
            f"The review asks which rows are like those with {listed(asked['positive'])} in "
            f"{quoted(asked['label'])}. Choose that label column and value, or begin a new review."
        )
