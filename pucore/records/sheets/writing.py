"""The review sheet: asks as lines for a spreadsheet, and what each line says when it comes back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore._core.wording import folded, quoted, unused_name
from pucore.records.sheets.design_cell import (
    CARRIED,
    SETTLE,
    DesignCell,
    is_design_cell,
    read_design_cell,
)
from pucore.records.table_rows import Rows
from pucore.review.history import CHOSEN, SECOND, Ask, Entry, History
from pucore.review.view import BLANK, NO, UNSURE, YES
from pucore.tables.export import to_csv
from pucore.tables.pictures import is_technical
from pucore.tables.reading import read_cells
from pucore.tables.reading.source import Source
from pucore.tables.roles import holds_scores

DESIGN = "design (do not delete)"
_TAKEN = ("row", "verdict", "design", DESIGN)  # a user's column of such a name gives way
_EXTRAS = ("reviewer", "note", "answered at", "opinions")  # these give way to a user's columns
_ANSWER_COLUMN = re.compile(r"verdict|opinion(?!s)")
_WORDS = {
    YES: "yes y 1 true t positive pos include included relevant ja j wahr oui vrai sí si sim "
    "verdadero",
    NO: "no n 0 false f negative neg exclude excluded irrelevant nein falsch non faux não falso",
    UNSURE: "unsure u ? maybe unknown unclear skip na n/a nan",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}


def _names_in_sheet(columns: Iterable[str]) -> dict[str, str]:
    """The sheet's name for each of the table's columns."""
    names = list(columns)
    return {n: unused_name(n, {*names, *_TAKEN}) if folded(n) in _TAKEN else n for n in names}


def _extra_name(name: str, columns: Iterable[str]) -> str:
    return unused_name(name, set(map(folded, columns)))


def sheet_to_fill(
    history: History,
    rows: Rows,
    asks: Sequence[Ask],
    reviewer: str = "",
    answers: Mapping[int, str] | None = None,
) -> bytes:
    """A line for each ask, blank unless ``answers`` has its key.

    Only a drawn row that needs no checking shows the verdict that it has already.
    """
    lines = []
    for ask in compress(asks, rows.positions(ask.key for ask in asks) >= 0):
        if ask.draw and history.answer(ask.key) not in (BLANK, UNSURE):
            lines += _answered_lines(history, ask)
        else:
            answer = (answers or {}).get(ask.key, BLANK)
            lines.append((ask, ask.purpose, Entry(ask.key, reviewer, answer, time="")))
    return _written(history, rows, lines)


def sheet_of_all(history: History, rows: Rows) -> bytes:
    """The whole review: each reviewer's answers, the settlements, and the rows that wait."""
    lines, written = [], set()
    for ask in sorted(history.asks.values(), key=lambda ask: not ask.draw):
        if ask.draw or ask.frame or (ask.key not in written and ask.purpose != SECOND):
            blank = [(ask, ask.purpose, Entry(ask.key, "", BLANK, time=""))] * ask.open
            lines += _answered_lines(history, ask) or blank
            written.add(ask.key)
    return _written(history, rows, lines)


def sheet_to_settle(history: History, rows: Rows, disputed: list[int], reviewer: str = "") -> bytes:
    """The disputed rows, each with what was said of it. An answer on this sheet settles it."""
    keys = rows.keys[disputed].tolist()
    lines = [(Ask(key, "", CHOSEN), SETTLE, Entry(key, reviewer, BLANK, time="")) for key in keys]
    said = ["; ".join(map(opinion_text, history.opinions(key))) for key in keys]
    return _written(history, rows, lines, opinions=said)


def opinion_text(entry: Entry) -> str:
    said = f"{entry.reviewer} says {entry.answer}"
    return f"{said} ({entry.note})" if entry.note else said


def _answered_lines(history: History, ask: Ask) -> list[tuple[Ask, str, Entry]]:
    asked = not ask.draw or history.answered_for(ask)
    lines = [  # only the first opinion is marked as the draw's, so sorting cannot make it a second
        (ask, CARRIED if not asked or (later and ask.draw) else ask.purpose, entry)
        for later, entry in enumerate(history.opinions(ask.key))
    ]
    if settled := history.settlement(ask.key):
        lines.append((replace(ask, draw="", frame=""), SETTLE, settled))
    return lines


def _written(
    history: History, rows: Rows, lines: list[tuple[Ask, str, Entry]], **more: list[str]
) -> bytes:
    """A row that has left the table keeps its line, with no number and no cells."""
    positions = rows.positions(ask.key for ask, _, _ in lines)
    here, entries = positions >= 0, [entry for _, _, entry in lines]
    sheet = rows.shown.reindex(positions).reset_index(drop=True)
    sheet = sheet.rename(columns=_names_in_sheet(rows.cells.columns))
    sheet.insert(0, "row", pd.Series(rows.numbers[positions], dtype="Int64").where(here))
    digests = np.where(here, rows.digests[positions], [entry.key for entry in entries]).tolist()
    designs = (
        DesignCell(
            *(purpose, digest, history.draws.get(ask.draw), ask.place, ask.stratum),
            frame=history.draws.get(ask.frame),
            pool=ask.pool,
        )
        for (ask, purpose, _), digest in zip(lines, digests, strict=True)
    )
    extras = {"note": [e.note for e in entries], "reviewer": [e.reviewer for e in entries]}
    if any(entry.time for entry in entries):
        extras["answered at"] = [entry.time for entry in entries]
    added = {_extra_name(name, rows.cells.columns): cells for name, cells in more.items()}
    added["verdict"] = [entry.answer for entry in entries]
    added |= {_extra_name(name, rows.cells.columns): cells for name, cells in extras.items()}
    for name, cells in (added | {DESIGN: list(map(str, designs))}).items():
        sheet[name] = pd.array(cells, dtype=TEXT)
    return to_csv(sheet[sorted(sheet.columns, key=is_technical)])  # vectors go after the verdict


@dataclass(frozen=True, eq=False)
class Lines:
    """A sheet that has come back.

    Attributes
    ----------
    cells : its copy of the table's columns, under the table's names.
    n_columns : how many columns it has, besides its own and the label.
    scored : whether it is a file of pucore's scores, which repeats the verdicts of that time.
    numbers : each line's number in the column "row", or 0. With no such column, they count from 1.
    designs : each line's design cell, or None for a row that someone chose.
    answers : the words in each column of verdicts.
    unread : its other columns that hold only such words, and are not the table's. Empty if scored.
    reviewers, notes, times : blank where the sheet has none.
    """

    cells: pd.DataFrame
    n_columns: int
    scored: bool
    numbered: bool
    numbers: np.ndarray
    designs: list[DesignCell | None]
    answers: dict[str, list[str]]
    unread: list[str]
    reviewers: list[str]
    notes: list[str]
    times: list[str]


def read_lines(source: Source, rows: Rows) -> Lines:
    sheet, names = read_cells(source), _names_in_sheet(rows.cells.columns)
    scored = any(map(holds_scores, sheet.columns))
    sheet = sheet.drop(columns=list(set(rows.hidden) - set(_TAKEN)), errors="ignore")
    if DESIGN in sheet:  # the table may have gained a column that is named like the sheet's own
        gained = [n for n in names if folded(n) in _EXTRAS and f"{folded(n)}_2" not in sheet]
        names = {ours: name for ours, name in names.items() if ours not in gained}
    spelled = {folded(name): name for name in reversed(sheet.columns)}
    theirs = {spelled[folded(n)]: ours for ours, n in names.items() if folded(n) in spelled}
    theirs |= {name: ours for ours, name in names.items() if name in sheet}
    own = {folded(name): name for name in reversed(sheet.columns) if name not in theirs}

    def column(name: str | None) -> list[str]:
        return [""] * len(sheet) if name is None else sheet[name].str.strip().tolist()

    designs = [read_design_cell(c) if c else None for c in column(_design_column(sheet, own))]
    numbers = np.arange(1, len(sheet) + 1)
    if "row" in own:
        numbers = np.array(list(map(_number, column(own["row"]))), dtype=np.int64)
    answers = dict(_answer_columns(sheet, [n for n in sheet.columns if n not in theirs], numbers))
    if not answers or not ("row" in own or theirs or any(designs)):
        raise InputError(
            f"It has no column “{'row' if answers else 'verdict'}”. A sheet needs “verdict”, and "
            "the rows' ids, their cells, or their numbers in “row”. Use one that pucore wrote, or "
            "add them."
        )
    extras = (column(own.get(_extra_name(name, names))) for name in _EXTRAS[:3])
    cells = sheet[list(theirs)].rename(columns=theirs)
    others = [n for n in sheet.columns if n not in answers and folded(n) not in _TAKEN + _EXTRAS]
    n_columns = len(others) - (rows.label in cells)
    added = [] if scored else [name for name in others if name not in theirs]
    words = {name: set(map(folded, sheet[name])) - {""} for name in added}
    unread = [name for name, said in words.items() if said and said <= _ANSWERS.keys()]
    return Lines(cells, n_columns, scored, "row" in own, numbers, designs, answers, unread, *extras)


def _design_column(sheet: pd.DataFrame, own: dict[str, str]) -> str | None:
    """By its name, or else by its cells, should it have been renamed."""
    by_cells = (name for name in own.values() if is_design_cell(sheet[name].iloc[0].strip()))
    return own.get(DESIGN) or own.get("design") or next(by_cells, None)


def _number(cell: str) -> int:
    """Spreadsheets may write 1234 as 1,234 or as 1234.00."""
    digits = re.sub(r"[,.'’\s](?=\d{3})", "", re.sub(r"[.,]0{1,2}$", "", cell))
    if cell and not (digits.isdecimal() and 0 < int(digits[:20]) < 2**62):
        raise InputError(
            f"Its column “row” holds {quoted(cell)}, which is no row's number. Correct or delete "
            "that line."
        )
    return int(digits or 0)


def _answer_columns(
    sheet: pd.DataFrame, names: list[str], numbers: np.ndarray
) -> Iterator[tuple[str, list[str]]]:
    """The column "verdict", and any other that is named like it and holds an answer."""
    for name in filter(lambda name: _ANSWER_COLUMN.search(folded(name)), names):
        words = [re.sub(r"([.,]0+|[.!]|^disputed)$", "", folded(cell)) for cell in sheet[name]]
        if folded(name) != "verdict" and not any(word in _ANSWERS for word in words):
            continue
        if odd := [line for line, word in enumerate(words) if word and word not in _ANSWERS]:
            raise InputError(
                f"The {name} for row {numbers[odd[0]]} is {quoted(sheet[name].iloc[odd[0]])}. "
                "Write yes, no or unsure (y, n, 1, 0, include and exclude work too), or leave it "
                "blank."
            )
        yield name, [_ANSWERS.get(word, BLANK) for word in words]


def is_sheet(cells: pd.DataFrame) -> bool:
    """Whether a table is a review sheet that pucore wrote."""
    return any(is_design_cell(cell.strip()) for cell in cells.iloc[0])


def is_blank_sheet(source: Source, columns: Iterable[str]) -> bool:
    """Whether a file is an untouched sheet of these columns, so that replacing it loses nothing."""
    try:
        sheet = read_cells(source)
    except InputError:
        return False
    names = _names_in_sheet(columns)
    ours = {*_TAKEN, *names.values(), *(_extra_name(n, names) for n in ("reviewer", "opinions"))}
    added = [name for name in sheet.columns if name not in ours or name == "verdict"]
    return is_sheet(sheet) and not any(sheet[name].str.strip().any() for name in added)
