"""Turns a sheet that has come back into events, which add to a history and overwrite nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from pucore._core.errors import InputError
from pucore._core.wording import DataWarning, Note, counted, listed, private, quoted, row_list
from pucore.records.sheets.reading import ReturnedSheet, read_sheet_lines
from pucore.records.sheets.reviewers import sheet_verdicts
from pucore.records.sheets.row_matching import MatchedLines, match_lines
from pucore.records.table_changes import check_same_labels
from pucore.records.table_rows import TableRows, row_title
from pucore.review.history import BLANK, CHOSEN, NO, YES, Draw, Event, History, Question
from pucore.review.view import Review
from pucore.tables.reading.source import Source

_MOST_OVERRULED = 0.2


@dataclass(frozen=True)
class ImportResult:
    """What a sheet or a file adds. ``moved`` and ``by_number`` are those of its matched lines."""

    events: list[Event]
    notes: list[str]
    moved: int = 0
    by_number: bool = False


def import_sheet(history: History, rows: TableRows, source: Source, name: str) -> ImportResult:
    """The events that a sheet adds to ``history``.

    A line that no design drew is a row that someone chose, so any file will do for those that has
    the column "verdict", and the rows' ids, cells or numbers.
    """
    try:
        lines = read_sheet_lines(source, rows)
        matched = match_lines(lines, history, rows)
        kept = _about_unlabeled_rows(lines, matched, rows)
        draws = list(_draws(lines, matched, rows, history))
        questions = _questions(lines, matched, rows, kept, history)
        keys = {line: matched.keys[line] for line in kept}
        verdicts, notes = sheet_verdicts(lines, keys, history, rows, str(PurePath(name)))
        events: list[Event] = [*draws, *questions, *verdicts]
        if draws:  # a known draw was checked earlier
            check_same_labels(History(events), rows)
        review = Review.of(History(history.events + events), rows)
        if review.n_skipped > review.n_random and all(c.answer == YES for c in review.random):
            raise InputError(
                "It says only yes, and most of the drawn rows in between are blank or deleted. "
                "Keep every line, and write no for each row that you found negative."
            )
    except InputError as error:
        raise InputError(f"Cannot use the review {quoted(name)}. {error}") from error
    sheet = private(quoted(name), "A sheet")
    if lines.unread:
        columns = private(listed(lines.unread), "a column")  # it may be named after a reviewer
        way = ", which is not read. If those are a reviewer's, put “verdict” into its name."
        notes.append(DataWarning(sheet, " has answers such as yes and no in ", columns, way))
    if matched.moved:
        moved = f"Its verdicts followed {counted(matched.moved, 'row')} to a new number."
        notes.append(Note(sheet, f" was written before the table's rows moved. {moved}"))
    if matched.by_number:
        order = "the table is taken to be in the order that it had then"
        notes.append(Note(sheet, f" names its rows by number alone, so {order}."))
    return ImportResult(events, notes, matched.moved, matched.by_number)


def _about_unlabeled_rows(
    lines: ReturnedSheet, matched: MatchedLines, rows: TableRows
) -> list[int]:
    """The lines that count. Refuses a sheet that plainly answers another question."""
    at, drawn = matched.positions, np.array([cell is not None for cell in lines.designs])
    answers = np.array(list(lines.answers.values()))
    known = {YES: rows.labeled[at], NO: ~rows.labeled[at] & ~rows.unlabeled[at]}
    for answer, other, kind in ((NO, YES, "labeled positive"), (YES, NO, "known to be negative")):
        said = np.any(answers == answer, axis=0) & (at >= 0)
        wrong = said & known[other]
        if (wrong & ~drawn).any() or wrong.sum() > max(2, _MOST_OVERRULED * said.sum()):
            raise InputError(
                f"It says {answer} for {row_list(np.unique(rows.numbers[at[wrong]]))}, which the "
                f"table has as {kind}. Correct the verdict or the table, or use the label column "
                "and the positive value that it was drawn with."
            )
    answered = np.any(answers != BLANK, axis=0)
    return np.flatnonzero(drawn | (answered & ((at < 0) | rows.unlabeled[at]))).tolist()


def _draws(
    lines: ReturnedSheet, matched: MatchedLines, rows: TableRows, history: History
) -> Iterator[Draw]:
    """The sheet's draws. If no row has moved, they were made on the first rows of this table."""
    draws = History(filter(None, (cell.draw or cell.frame for cell in lines.designs if cell))).draws
    here = matched.positions[matched.positions >= 0]
    could_be_drawn = np.cumsum(rows.unlabeled | np.isin(np.arange(len(rows.keys)), here))
    for draw in draws.values():
        length = draw.table_rows
        if length is None and could_be_drawn[-1] >= draw.total:
            length = int(np.searchsorted(could_be_drawn, draw.total, side="right"))
        if length is not None and length <= len(rows.keys) and lines.numbered and not matched.moved:
            draw = replace(draw, table_rows=length, table_digest=rows.digest(slice(length)))
        if (known := history.draws.get(draw.name)) is None or sum(known.sizes) < known.total:
            yield draw


def _questions(
    lines: ReturnedSheet, matched: MatchedLines, rows: TableRows, kept: list[int], history: History
) -> list[Question]:
    """The questions that are new to the history, in the order in which they were drawn."""
    questions = {}
    for line in kept:
        cell, row, key = lines.designs[line], matched.positions[line], matched.keys[line]
        name = lines.cells[rows.id].iloc[line] if rows.id in lines.cells else None
        number = lines.numbers[line] if lines.numbered and lines.numbers[line] else None
        title = rows.title(row) or row_title(number, name) or f"line {line + 2}"
        question = cell.question(key, title) if cell else Question(key, title, CHOSEN)
        if question.purpose == CHOSEN and history.questions_about(key):
            continue
        if question.slot not in history.questions or history.questions[question.slot].key != key:
            questions[question.slot] = question
    return sorted(questions.values(), key=lambda question: (not question.draw, question.place))
