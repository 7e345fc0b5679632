"""Whose a sheet's answers are, and how they stand to those that a history has already."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from uuid import uuid4

import pandas as pd

from pucore._core.wording import Doubt, Note, counted, joined, private, quoted, unused_name
from pucore.records.sheets.design_cell import CARRIED, SETTLE
from pucore.records.sheets.row_matching import Placement
from pucore.records.sheets.writing import Lines
from pucore.records.table_rows import Rows
from pucore.review.history import SECOND, Entry, History, now
from pucore.review.view import BLANK, COPY, NO, UNSURE, YES

_UNSIGNED = "the sheet "  # begins the name of a reviewer who gave none
_NOTES = {  # each follows the sheet's name, and has the rows between its two parts
    "corrected": (Note, " corrects its reviewer's verdict on ", "."),
    "blank": (
        Note,
        " is blank for ",
        ". The earlier verdicts there are kept, since a blank takes nothing back.",
    ),
    "outdated": (
        Doubt,
        " has a verdict on ",
        " that its reviewer has since changed or taken back. The later one is kept.",
    ),
    "contested": (Doubt, " settles ", " otherwise than someone else did, so that is open."),
    "copy": (
        Doubt,
        " differs on ",
        " from an earlier sheet of that name. Neither is signed, so both answers are kept until "
        "someone settles it.",
    ),
}


def sheet_entries(
    lines: Lines, placed: Placement, kept: list[int], history: History, rows: Rows, name: str
) -> tuple[list[Entry], list[str]]:
    """The answers that are news, and what was done with those that differ from earlier ones."""
    given = list(_given(lines, placed, kept, history, name))
    entries, keys = [], defaultdict(set)
    for entry in given:
        kind = _kind(entry, history)
        keys["copy" if kind == "new" and COPY in entry.reviewer else kind].add(entry.key)
        entries += [entry] * (kind in ("new", "corrected", "contested"))
        entries += [replace(entry, answer=BLANK, token=uuid4().hex)] * (kind == "contested")
    entries += _signed_over(lines, given, history) if entries else []
    firsts = (
        n for n in kept if not (cell := lines.designs[n]) or cell.purpose not in (SECOND, SETTLE)
    )
    blank = {placed.keys[line] for line in firsts} - {entry.key for entry in given}
    keys["blank"] = {key for key in blank if history.answer(key) and not lines.scored}
    notes, sheet = list[str](), private(quoted(name), "A sheet")
    for kind, (note, before, after) in _NOTES.items():
        if titles := [rows.title(row) for row in sorted(rows.positions(keys[kind])) if row >= 0]:
            named = private(joined(titles), counted(len(titles), "row"))
            notes.append(note(sheet, before, named, after))
    return entries, notes


def _given(
    lines: Lines, placed: Placement, kept: list[int], history: History, name: str
) -> Iterator[Entry]:
    """Each answer once, under its reviewer. Further columns of verdicts are other people's."""
    given: dict[tuple[int, str, bool], Entry] = {}
    times = pd.to_datetime(pd.Series(lines.times), errors="coerce", utc=True, format="ISO8601")
    for further, (column, answers) in enumerate(lines.answers.items()):
        given_by = zip(placed.keys, answers, lines.reviewers, strict=True)
        said = {key: answer for key, answer, who in given_by if answer and (further or not who)}
        unsigned = _unsigned(lines, said, history, f"{name}, {column}" if further else name)
        for line in kept:
            cell, key, answer = lines.designs[line], placed.keys[line], answers[line]
            if answer == BLANK or (lines.scored and answer == history.answer(key)):
                continue
            signed, note = ("", "") if further else (lines.reviewers[line], lines.notes[line])
            reviewer, settles = history.spelling_of(signed), bool(cell and cell.purpose == SETTLE)
            if not reviewer:
                earlier = history.by_reviewer.get(unsigned, {}).get(key)
                reverses = earlier and {earlier.answer, answer} == {YES, NO}
                reviewer = unsigned + COPY if reverses else unsigned
            if cell and cell.purpose == SECOND and _gave_first_opinion(reviewer, key, history):
                reviewer += ", again"
            while (twin := given.get((key, reviewer, settles))) and twin.answer != answer:
                reviewer += ", another line"
            asked = cell.draw.name if cell and cell.draw and cell.purpose != CARRIED else ""
            time = now() if pd.isna(times[line]) else times[line].isoformat()
            if not (twin and twin.draw):
                given[key, reviewer, settles] = Entry(
                    key, reviewer, answer, note, asked, settles, time
                )
    return iter(given.values())


def _gave_first_opinion(reviewer: str, key: int, history: History) -> bool:
    """Nobody did, if the history has only the row's second question."""
    asked = any(ask.purpose != SECOND for ask in history.asks_of(key))
    opinions = history.opinions(key)
    return asked and bool(opinions) and opinions[0].reviewer == reviewer


def _kind(entry: Entry, history: History) -> str:
    """Whether it is "new", "corrected", "outdated", "contested" or "known"."""
    own = [e for e in history.entries.get(entry.key, ()) if e.reviewer == entry.reviewer]
    if not (earlier := [other for other in own if other.settles == entry.settles]):
        ruling = history.settlement(entry.key)
        return "contested" if entry.settles and ruling and ruling.answer != entry.answer else "new"
    if earlier[-1].answer != entry.answer:
        return "outdated" if any(e.answer == entry.answer for e in earlier) else "corrected"
    has_draw = entry.draw in ("", *(other.draw for other in history.entries[entry.key]))
    return "known" if has_draw and entry.note in ("", *(e.note for e in earlier)) else "new"


def _holds_all(entries: Mapping[int, Entry], said: Mapping[int, str]) -> bool:
    return all(key in entries and entries[key].answer == answer for key, answer in said.items())


def _signed_over(lines: Lines, given: list[Entry], history: History) -> Iterator[Entry]:
    """Withdraws an unsigned sheet that comes again signed, since it is no second opinion."""
    names, own = {entry.reviewer for entry in given}, {entry.key: entry for entry in given}
    if len(names) != 1 or names.pop().startswith(_UNSIGNED) or _asks_again(lines):
        return
    for reviewer, theirs in history.by_reviewer.items():
        said = {key: entry.answer for key, entry in theirs.items()}
        if reviewer.startswith(_UNSIGNED) and _holds_all(own, said):
            yield from (Entry(key, reviewer, BLANK) for key in said)


def _asks_again(lines: Lines) -> bool:
    return any(cell and cell.purpose == SECOND for cell in lines.designs)


def _unsigned(lines: Lines, said: dict[int, str], history: History, name: str) -> str:
    """The reviewer of the lines that name nobody, whose answers are ``said`` by key.

    Each unsigned sheet is another person's, unless it has an earlier one's name, repeats that with
    no yes or no changed, or holds nothing but one person's answers. A second opinion is never the
    first reviewer's.
    """
    again = _asks_again(lines)
    for reviewer, theirs in history.by_reviewer.items():
        both = said.keys() & theirs.keys()
        same = bool(both) and all(theirs[key].answer in (said[key], UNSURE) for key in both)
        first = again and any(history.opinions(key)[0].reviewer == reviewer for key in both)
        repeats = reviewer == _UNSIGNED + name or same
        unsigned = reviewer.startswith(_UNSIGNED) and COPY not in reviewer
        if not first and (repeats if unsigned else _holds_all(theirs, said)):
            return reviewer
    return unused_name(_UNSIGNED + name, history.by_reviewer)
