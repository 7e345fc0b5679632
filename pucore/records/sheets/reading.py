"""Reads a sheet that has come back: its copy of the table's cells, its design and its answers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import folded, quoted
from pucore.records.old_formats import FORMAT_1_CELL, format_1_design
from pucore.records.sheets.design_cell import DESIGN_CELL, DesignCell, read_design_cell
from pucore.records.sheets.writing import DESIGN, EXTRAS, RESERVED, extra_name, names_in_sheet
from pucore.records.table_rows import TableRows
from pucore.review.history import BLANK, NO, UNSURE, YES
from pucore.tables.reading import read_cells
from pucore.tables.reading.source import Source
from pucore.tables.roles import is_score_name

_ANSWER_COLUMN = re.compile(r"verdict|opinion(?!s)")
_WORDS = {
    YES: "yes y 1 true t positive pos include included relevant ja j wahr oui vrai sí si sim "
    "verdadero",
    NO: "no n 0 false f negative neg exclude excluded irrelevant nein falsch non faux não falso",
    UNSURE: "unsure u ? maybe unknown unclear skip na n/a nan",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}


@dataclass(frozen=True, eq=False)
class ReturnedSheet:
    """A sheet that has come back.

    Attributes
    ----------
    cells : its copy of the table's columns, under the table's names.
    n_columns : how many columns it has, besides its own and the label.
    scored : whether it is a file of pucore's scores, which repeats the verdicts of that time.
    numbers : each line's number in the column "row", or 0. With no such column, they count from 1.
    design_texts, designs : each line's design cell as typed, and as read if it has one.
    answers : the words in each column of verdicts.
    unread : its other columns that hold only such words, and are not the table's. Empty if scored.
    reviewers, notes, times : blank where the sheet has none.
    """

    cells: pd.DataFrame
    n_columns: int
    scored: bool
    numbered: bool
    numbers: Array
    design_texts: list[str]
    designs: list[DesignCell | None]
    answers: dict[str, list[str]]
    unread: list[str]
    reviewers: list[str]
    notes: list[str]
    times: list[str]


def read_sheet_lines(source: Source, rows: TableRows) -> ReturnedSheet:
    sheet, names = read_cells(source), names_in_sheet(rows.cells.columns)
    scored = any(map(is_score_name, sheet.columns))
    sheet = sheet.drop(columns=list(set(rows.hidden) - set(RESERVED)), errors="ignore")
    if DESIGN in sheet:  # the table may have gained a column that is named like the sheet's own
        gained = [n for n in names if folded(n) in EXTRAS and f"{folded(n)}_2" not in sheet]
        names = {ours: name for ours, name in names.items() if ours not in gained}
    spelled = {folded(name): name for name in reversed(sheet.columns)}
    theirs = {spelled[folded(n)]: ours for ours, n in names.items() if folded(n) in spelled}
    theirs |= {name: ours for ours, name in names.items() if name in sheet}
    own = {folded(name): name for name in reversed(sheet.columns) if name not in theirs}

    def column(name: str | None) -> list[str]:
        return [""] * len(sheet) if name is None else sheet[name].str.strip().tolist()

    # If the design column has been renamed, its cells show which one it is.
    renamed = (name for name in own.values() if is_design_cell(sheet[name].iloc[0]))
    texts = column(own.get(DESIGN) or own.get("design") or next(renamed, None))
    designs = [format_1_design(text) or read_design_cell(text) if text else None for text in texts]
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
    extras = (column(own.get(extra_name(name, names))) for name in EXTRAS[:3])
    cells = sheet[list(theirs)].rename(columns=theirs)
    others = [n for n in sheet.columns if n not in answers and folded(n) not in RESERVED + EXTRAS]
    n_columns = len(others) - (rows.label in cells)
    added = [] if scored else [name for name in others if name not in theirs]
    words = {name: set(map(folded, sheet[name])) - {""} for name in added}
    unread = [name for name, said in words.items() if said and said <= _ANSWERS.keys()]
    return ReturnedSheet(
        cells, n_columns, scored, "row" in own, numbers, texts, designs, answers, unread, *extras
    )


def is_design_cell(cell: str) -> bool:
    text = cell.strip()
    return bool(FORMAT_1_CELL.fullmatch(text) or DESIGN_CELL.fullmatch(text.lower()))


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
    sheet: pd.DataFrame, names: list[str], numbers: Array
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
    return any(map(is_design_cell, cells.iloc[0]))


def is_blank_sheet(source: Source, columns: Iterable[str]) -> bool:
    """Whether a file is an untouched sheet of these columns, so that replacing it loses nothing."""
    try:
        sheet = read_cells(source)
    except InputError:
        return False
    names = names_in_sheet(columns)
    ours = {*RESERVED, *names.values(), *(extra_name(n, names) for n in ("reviewer", "opinions"))}
    added = [name for name in sheet.columns if name not in ours or name == "verdict"]
    return is_sheet(sheet) and not any(sheet[name].str.strip().any() for name in added)
