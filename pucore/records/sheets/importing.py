"""Turns a sheet that has come back into events, which add to a history and overwrite nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from pucore._core.errors import InputError
from pucore._core.wording import Doubt, Note, counted, listed, private, quoted
from pucore.records.current_state import review_of
from pucore.records.sheets.reviewers import sheet_entries
from pucore.records.sheets.row_matching import Placement, place
from pucore.records.sheets.writing import Lines, read_lines
from pucore.records.table_changes import check_same_labels
from pucore.records.table_rows import Rows, row_title
from pucore.review.history import CHOSEN, FIND, RANDOM, SECOND, Ask, Draw, Event, History
from pucore.review.view import BLANK, NO, YES, row_list
from pucore.tables.reading.source import Source

_MOST_OVERRULED = 0.2


@dataclass(frozen=True)
class Taken:
    """What a sheet or a review file adds. ``moved`` and ``by_number`` are as in a placement."""

    events: list[Event]
    notes: list[str]
    moved: int = 0
    by_number: bool = False


def take_sheet(history: History, rows: Rows, source: Source, name: str) -> Taken:
    """The events that a sheet adds to ``history``.

    A line that no design drew is a row that someone chose, so any file will do for those that has
    the column "verdict", and the rows' ids, cells or numbers.
    """
    try:
        lines = read_lines(source, rows)
        placed = place(lines, history, rows)
        kept = _about_unlabeled_rows(lines, placed, rows)
        asked: list[Event] = [*_draws(lines, placed, rows, history)]
        asked += _asks(lines, placed, rows, kept, history)
        entries, notes = sheet_entries(lines, placed, kept, history, rows, str(PurePath(name)))
        if any(isinstance(event, Draw) for event in asked):  # a known draw was checked earlier
            check_same_labels(History([*asked, *entries]), rows)
        review = review_of(History([*history.events, *asked, *entries]), rows)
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
        notes.append(Doubt(sheet, " has answers such as yes and no in ", columns, way))
    if placed.moved:
        moved = f"Its verdicts followed {counted(placed.moved, 'row')} to a new number."
        notes.append(Note(sheet, f" was written before the table's rows moved. {moved}"))
    if placed.by_number:
        order = "the table is taken to be in the order that it had then"
        notes.append(Note(sheet, f" names its rows by number alone, so {order}."))
    return Taken([*asked, *entries], notes, placed.moved, placed.by_number)


def _about_unlabeled_rows(lines: Lines, placed: Placement, rows: Rows) -> list[int]:
    """The lines that count. Refuses a sheet that plainly answers another question."""
    at, drawn = placed.positions, np.array([cell is not None for cell in lines.designs])
    known = {YES: rows.labeled[at], NO: ~rows.labeled[at] & ~rows.unlabeled[at]}
    for answer, other, kind in ((NO, YES, "labeled positive"), (YES, NO, "known to be negative")):
        said = np.any(np.array(list(lines.answers.values())) == answer, axis=0) & (at >= 0)
        wrong = said & known[other]
        if (wrong & ~drawn).any() or wrong.sum() > max(2, _MOST_OVERRULED * said.sum()):
            raise InputError(
                f"It says {answer} for {row_list(np.unique(rows.numbers[at[wrong]]))}, which the "
                f"table has as {kind}. Correct the verdict or the table, or use the label column "
                "and the positive value that it was drawn with."
            )
    answered = np.any(np.array(list(lines.answers.values())) != BLANK, axis=0)
    return np.flatnonzero(drawn | (answered & ((at < 0) | rows.unlabeled[at]))).tolist()


def _draws(lines: Lines, placed: Placement, rows: Rows, history: History) -> Iterator[Draw]:
    """Where no row has moved, the table of that time is the top of today's."""
    draws = History(filter(None, (cell.draw or cell.frame for cell in lines.designs if cell))).draws
    here = placed.positions[placed.positions >= 0]
    could_be_drawn = np.cumsum(rows.unlabeled | np.isin(np.arange(len(rows.keys)), here))
    for draw in draws.values():
        length = draw.table_rows
        if length is None and could_be_drawn[-1] >= draw.total:
            length = int(np.searchsorted(could_be_drawn, draw.total, side="right"))
        if length is not None and length <= len(rows.keys) and lines.numbered and not placed.moved:
            draw = replace(draw, table_rows=length, table_digest=rows.digest(slice(length)))
        if (known := history.draws.get(draw.name)) is None or sum(known.sizes) < known.total:
            yield draw


def _asks(
    lines: Lines, placed: Placement, rows: Rows, kept: list[int], history: History
) -> list[Ask]:
    """The asks that are new to the history, in the order in which they were drawn."""
    asks = {}
    for line in kept:
        cell, row, key = lines.designs[line], placed.positions[line], placed.keys[line]
        name = lines.cells[rows.id].iloc[line] if rows.id in lines.cells else None
        number = lines.numbers[line] if lines.numbered and lines.numbers[line] else None
        title = rows.title(row) if row >= 0 else row_title(number, name)
        ask = Ask(key, title if row >= 0 or number or name else f"line {line + 2}", CHOSEN)
        if cell and cell.draw:
            ask = Ask(key, ask.title, RANDOM, cell.draw.name, cell.place, cell.stratum)
        elif cell and cell.frame:
            ask = Ask(key, ask.title, FIND, "", cell.place, cell.stratum)
            ask = replace(ask, frame=cell.frame.name, pool=cell.pool)
        elif cell and cell.purpose == SECOND:
            ask = replace(ask, purpose=SECOND)
        elif history.asks_of(key):
            continue
        if ask.slot not in history.asks or history.asks[ask.slot].key != key:
            asks[ask.slot] = ask
    return sorted(asks.values(), key=lambda ask: (not ask.draw, ask.place))
