"""The review of a user's table. The page, the commands and the library all work through this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_count
from pucore._core.wording import folded, listed, quoted, unused_name
from pucore.preparation.problem import Problem
from pucore.preparation.samples import table_sample
from pucore.records.current_state import events_of, review_of
from pucore.records.review_file import Record, is_review_file
from pucore.records.sheets.importing import Taken, take_sheet
from pucore.records.table_changes import Followed, follow, rekeyed, table_digest, version_of
from pucore.records.table_rows import Rows, row_digests
from pucore.review.history import Ask, History
from pucore.review.rounds import NextRows, next_round
from pucore.review.sampling import ReviewSample, random_order
from pucore.review.view import NO, UNSURE, YES, Design, Review, check_review
from pucore.tables.export import to_csv
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.options import ReadingOptions
from pucore.tables.reading.source import Source, load_bytes
from pucore.tables.references import are_references
from pucore.tables.roles import chosen_roles, holds_scores

Verdicts: TypeAlias = Source | pd.DataFrame | Review | Sequence[Any] | None


@dataclass(eq=False)
class TableReview:
    """A review's ``record``, opened on the table and the question of a ``problem``.

    ``notes`` say what has changed in the table and how sheets were read, and ``sources`` name the
    files that it took in. ``moved`` says that some rows have had more than one number.
    """

    problem: Problem
    record: Record
    followed: Followed
    notes: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    moved: bool = False

    @classmethod
    def of(cls, problem: Problem, record: Record | None = None) -> Self:
        """With no ``record`` it is a new review, in memory. Nothing is written to the record."""
        if problem.settings.simulate:
            raise InputError(
                "A simulation knows every row's class, so there is nothing to check. Leave out the "
                "review, or do not simulate."
            )
        record = record or Record()
        asked = record.settings().get("question", {})
        _check_question(problem, asked)
        followed = follow(record, _rows_of(problem, asked.get("id")))
        return cls(problem, record, followed, followed.notes, moved="moved" in followed.changes)

    @property
    def rows(self) -> Rows:
        return self.followed.rows

    @property
    def history(self) -> History:
        return self.record.history()

    def review(self) -> Review:
        with self.record.lock:
            review = review_of(self.history, self.rows, self.notes)
            return replace(review, target=self.record.settings().get("recall"))

    def waiting(self) -> list[Ask]:
        """The asks that have no answer yet, and whose rows are in this table and unlabeled."""
        with self.record.lock:
            asks = self.history.waiting()
        positions = self.rows.positions(ask.key for ask in asks)
        return list(compress(asks, (positions >= 0) & self.rows.unlabeled[positions]))

    def informed(self) -> Problem:
        """The problem with the verdicts so far."""
        return replace(self.problem, review=self.review(), sheets=tuple(self.sources))

    def new_columns(self) -> list[str]:
        """The columns that storing this table would add to the review."""
        rows = self.rows
        older = [*self.followed.columns, rows.label, *rows.hidden]  # of a file that lists none
        known = set(map(folded, self.record.settings().get("columns", older)))
        return [name for name in self._stored_columns() if folded(name) not in known]

    def is_same_table(self) -> bool:
        """Whether it is the table that the review has, apart from columns that are now ignored."""
        ours = set(map(folded, self.problem.table.cells.columns))
        lost = set(map(folded, self.followed.columns)) - ours
        in_part = self.record.latest("length(file)") is None  # a browser keeps only the drawn rows
        unproven = in_part and self.followed.digest != table_digest(self.rows)
        return not (self.followed.changes or lost or unproven or self.new_columns())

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
            if earlier != (table_digest(self.rows), self.rows.labeled.tobytes(), file):
                record.keep_version(version_of(self.rows, name), file)
            kept = {"question": question, "reading": vars(reading), "columns": columns}
            record.keep_settings(kept)

    def take(self, source: Source | pd.DataFrame | Review, name: str) -> Taken:
        """Add a sheet, another review file, or a review of the rows by position."""
        with self.record.lock:
            taken = self._taken(source, name)
            self.moved |= bool(taken.moved)
            if taken.by_number and self.moved:
                raise InputError(
                    f"{quoted(name)} names its rows by number alone, and the table's rows have "
                    "moved, so those could be any rows. Add the id column or the other columns."
                )
            self.record.add(taken.events)
        self.notes += taken.notes
        self.sources += [] if isinstance(source, Review) else [name]
        return taken

    def take_all(self, sources: Iterable[Any]) -> None:
        """Review files go first, since they know the rows of their sheets best."""
        numbered, by_number = list(enumerate(sources, start=1)), []
        for number, source in sorted(numbered, key=lambda pair: not _is_review_path(pair[1])):
            name = fspath(source) if isinstance(source, str | PathLike) else f"sheet-{number}.csv"
            name = f"review {number}" if isinstance(source, Review) else name
            by_number += [(source, name)] * self.take(source, name).by_number
        if by_number and self.moved:  # a later sheet has shown that, so this refuses
            self.take(*by_number[0])

    def _taken(self, source: Source | pd.DataFrame | Review, name: str) -> Taken:
        if isinstance(source, ReviewSample):
            raise InputError("The sample has no verdicts yet. Pass sample.answered(verdicts).")
        if isinstance(source, Review):
            return self._by_position(source, name)
        if isinstance(source, str | PathLike) and _is_review_path(source):
            return self._merged(Record(Path(source)))
        content = to_csv(source) if isinstance(source, pd.DataFrame) else load_bytes(source)
        if is_review_file(content):
            return self._merged(Record(content=content))
        return take_sheet(self.history, self.rows, content, name)

    def _by_position(self, given: Review, name: str) -> Taken:
        ours = self.problem.review
        check_review(given, ours.labeled)
        if not np.array_equal(given.labeled | given.unlabeled, ours.labeled | ours.unlabeled):
            raise InputError("The review was drawn with other known negatives. Mark the same ones.")
        self._take_target(given.target)
        return Taken(list(events_of(given, self.rows, self.history, name)), [])

    def _merged(self, record: Record) -> Taken:
        theirs, known = TableReview.of(self.problem, record), self.history.asks
        events = rekeyed(theirs.history, theirs.rows, self.rows)
        news = [e for e in events if not (isinstance(e, Ask) and e.slot in known)]
        self._take_target(record.settings().get("recall"))
        return Taken(news, theirs.notes, theirs.moved)

    def _take_target(self, recall: float | None) -> None:
        if recall and "recall" not in self.record.settings():
            self.record.keep_settings({"recall": recall})

    def next_round(self, n: int) -> NextRows:
        """The next ``n`` random rows. They are asked once their events are added to the record."""
        review, seed = self.review(), self.problem.settings.seed
        with self.record.lock:
            history = History(self.history.events)  # colleagues need not wait for the trees

        def order() -> tuple[Design, Array, Array, Array]:
            return random_order(table_sample(self.problem)[0].X, review, seed, self.problem.groups)

        n = check_count("The number of rows", n)
        return next_round(history, self.rows, review, n, seed, order)

    def true_answers(self, asks: Iterable[Ask]) -> dict[int, str]:
        """What the truth column says of each ask's row, by key; where it is blank, "unsure"."""
        assert self.problem.y is not None
        rows, words = self.rows.located([ask.key for ask in asks]), {1: YES, 0: NO, -1: UNSURE}
        return {key: words[int(self.problem.y[row])] for key, row in rows if row >= 0}


def with_verdicts(problem: Problem, verdicts: Verdicts) -> Problem:
    """The problem with the verdicts of some sheets, review files or reviews. None is changed."""
    several = isinstance(verdicts, list | tuple)
    given: Any = verdicts if several else [] if verdicts is None else [verdicts]
    if not given:
        return problem
    opened = TableReview.of(problem)
    opened.take_all(given)
    return opened.informed()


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


def _rows_of(problem: Problem, earlier_id: str | None) -> Rows:
    """A reviewer sees every column but the ignored, the truth, and an earlier run's scores."""
    table, label = problem.table, problem.table.column(problem.settings.label)
    columns = table.cells.columns
    shown = [c for c in columns if c not in problem.answer_columns and not holds_scores(c)]
    given = table.column(problem.settings.id) if problem.settings.id else earlier_id
    named = [given, *(column.name for column in problem.columns if column.role == "id")]
    named += ["title"] if are_references(table.frame) else []  # another export may fill blanks
    roles = chosen_roles(table, problem.settings.roles)
    ignored = tuple(n for n in shown if roles.get(n) == "ignore" and n != label)
    ids = (n for n in named if n in shown and n not in ignored)
    ids = (n for n in ids if table.cells[n].str.strip().is_unique)
    name, marks = next(ids, None), (problem.review.labeled, problem.review.unlabeled)
    digests = row_digests(table.frame[[c for c in shown if c != label]], marks[0])
    trusted = name is not None and name == given
    hidden = tuple(column for column in columns if column not in shown)
    cells = table.cells[shown]
    return Rows(
        cells, table.numbers, label, *marks, digests, digests, name, trusted, ignored, hidden
    )


def _check_question(problem: Problem, asked: Mapping[str, Any]) -> None:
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
