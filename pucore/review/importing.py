"""Turns a sheet that has come back into events, which add to a history and overwrite nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from pucore._core.errors import InputError
from pucore._core.wording import Doubt, counted, folded, joined, quoted, unused_name
from pucore.review.design_cell import CARRIED, SETTLE
from pucore.review.history import CHOSEN, RANDOM, SECOND, Ask, Draw, Entry, Event, History, now
from pucore.review.placing import Placement, place
from pucore.review.rows import Rows, row_title
from pucore.review.sheet import Lines, read_lines
from pucore.review.standing import review_of
from pucore.review.verdicts import BLANK, NO, YES, row_list
from pucore.tables.reading.source import Source

_UNSIGNED = "the sheet "  # begins the name of a reviewer who gave none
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
        lines = read_lines(source, rows.cells.columns)
        placed = place(lines, history, rows)
        kept = _about_unlabeled_rows(lines, placed, rows)
        asked: list[Event] = [*_draws(lines, placed, rows, history)]
        asked += _asks(lines, placed, rows, kept, history)
        entries, notes = _entries(lines, placed, kept, history, rows, PurePath(name).name)
        review = review_of(History([*history.events, *asked, *entries]), rows)
        if review.n_skipped > review.n_random and all(c.answer == YES for c in review.random):
            raise InputError(
                "It says only yes, and most of the drawn rows in between are blank or deleted. "
                "Keep every line, and write no for each row that you found negative."
            )
    except InputError as error:
        raise InputError(f"Cannot use the review {quoted(name)}. {error}") from error
    if placed.moved:
        notes.append(
            f"The table's rows have moved since {quoted(name)} was written. Its verdicts followed "
            f"{counted(placed.moved, 'row')} to a new number."
        )
    if placed.by_number:
        notes.append(
            f"{quoted(name)} names its rows by number alone, so the table is taken to be in the "
            "order that it had then."
        )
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
                f"It says {answer} for {row_list(sorted(set(at[wrong].tolist())))}, which the "
                f"table has as {kind}. Correct the verdict or the table, or use the label column "
                "and the positive value that it was drawn with."
            )
    answered = np.any(np.array(list(lines.answers.values())) != BLANK, axis=0)
    return np.flatnonzero(drawn | (answered & ((at < 0) | rows.unlabeled[at]))).tolist()


def _draws(lines: Lines, placed: Placement, rows: Rows, history: History) -> Iterator[Draw]:
    """Where no row has moved, the table of that time is the top of today's."""
    draws = History(cell.draw for cell in lines.designs if cell and cell.draw).draws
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
        number = lines.numbers[line] + 1 if lines.numbered and lines.numbers[line] >= 0 else None
        title = rows.title(row) if row >= 0 else row_title(number, name)
        ask = Ask(key, title if row >= 0 or number or name else f"line {line + 2}", CHOSEN)
        if cell and cell.draw:
            ask = Ask(key, ask.title, RANDOM, cell.draw.name, cell.place, cell.stratum)
        elif cell and cell.purpose == SECOND:
            ask = replace(ask, purpose=SECOND)
        elif history.asks_of(key):
            continue
        if ask.slot not in history.asks or history.asks[ask.slot].key != key:
            asks[ask.slot] = ask
    return sorted(asks.values(), key=lambda ask: (not ask.draw, ask.place))


def _entries(
    lines: Lines, placed: Placement, kept: list[int], history: History, rows: Rows, name: str
) -> tuple[list[Entry], list[str]]:
    """The answers that are news, and what was done with those that differ from earlier ones."""
    given: dict[tuple[int, str, bool], Entry] = {}
    times = pd.to_datetime(pd.Series(lines.times), errors="coerce", utc=True, format="ISO8601")
    blanks = set()
    for number, (column, answers) in enumerate(lines.answers.items()):
        unsigned = _unsigned(lines, placed, answers, history, name + f", {column}" * bool(number))
        for line in kept:
            cell, key = lines.designs[line], placed.keys[line]
            signed = "" if number else lines.reviewers[line]
            reviewer = _as_known(signed, history) or unsigned
            if answers[line] == BLANK:
                blanks |= {line} if history.answer(key) and not number else set()
                continue
            settles = bool(cell and cell.purpose == SETTLE)
            while (twin := given.get((key, reviewer, settles))) and twin.answer != answers[line]:
                reviewer += ", another line"
            asked = cell.draw.name if cell and cell.draw and cell.purpose != CARRIED else ""
            time = now() if pd.isna(times[line]) else times[line].isoformat()
            note = "" if number else lines.notes[line]
            if not (twin and twin.draw):
                entry = Entry(key, reviewer, answers[line], note, asked, settles, time)
                given[key, reviewer, settles] = entry
    sorts = defaultdict(list)
    for entry in given.values():
        sorts[_sort_of(entry, history)].append(entry)
    answered = {key for key, _, _ in given}
    blank_keys = {
        placed.keys[line]
        for line in blanks
        if not ((cell := lines.designs[line]) and cell.purpose in (SECOND, SETTLE))
    }

    def titles(keys: list[int] | set[int]) -> str:
        return joined([rows.title(row) for row in sorted(rows.positions(keys)) if row >= 0])

    notes: list[str] = []
    if corrected := [entry.key for entry in sorts.get("corrected", ())]:
        notes.append(f"{quoted(name)} corrects its reviewer's verdict on {titles(corrected)}.")
    if outdated := [entry.key for entry in sorts.get("outdated", ())]:
        notes.append(
            Doubt(
                f"{quoted(name)} has a verdict on {titles(outdated)} that its reviewer has since "
                "changed or taken back. The later one is kept."
            )
        )
    if blank_keys - answered:
        notes.append(
            f"{quoted(name)} is blank for {titles(blank_keys - answered)}. The earlier verdicts "
            "there are kept, since a blank takes nothing back."
        )
    return [*sorts.get("new", ()), *sorts.get("corrected", ())], notes


def _sort_of(entry: Entry, history: History) -> str | None:
    """Whether it is "new", "corrected" or "outdated"; None if the history has it already."""
    earlier = [
        other
        for other in history.entries.get(entry.key, ())
        if other.settles == entry.settles and (entry.settles or other.reviewer == entry.reviewer)
    ]
    if not earlier:
        return "new"
    if earlier[-1].answer != entry.answer:
        return "outdated" if any(e.answer == entry.answer for e in earlier) else "corrected"
    has_draw = entry.draw in ("", *(other.draw for other in earlier))
    return None if has_draw and entry.note in ("", *(e.note for e in earlier)) else "new"


def _as_known(reviewer: str, history: History) -> str:
    """The history's spelling of a name."""
    return next((n for n in history.by_reviewer if folded(n) == folded(reviewer)), reviewer)


def _unsigned(
    lines: Lines, placed: Placement, answers: list[str], history: History, name: str
) -> str:
    """The reviewer of the lines that name nobody.

    Each unsigned sheet is another person's, so that none can overwrite another. One that repeats
    an earlier sheet with no difference is that sheet again, perhaps with more filled in.
    """
    again = any(cell and cell.purpose == SECOND for cell in lines.designs)
    said = {key: answer for key, answer in zip(placed.keys, answers, strict=True) if answer}
    for reviewer, theirs in history.by_reviewer.items():
        same = Counter(theirs[key].answer == said[key] for key in said.keys() & theirs.keys())
        first = any(history.opinions(key)[0].reviewer == reviewer for key in said if key in theirs)
        repeats = same[True] and not same[False] and not (again and first)
        if reviewer.startswith(_UNSIGNED) and repeats:
            return reviewer
    return unused_name(_UNSIGNED + name, history.by_reviewer)
