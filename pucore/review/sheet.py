"""The review sheet: rows to check in a spreadsheet, each with the design that drew it.

A ``design`` cell is one word, so that a spreadsheet leaves it alone and it shows no score:

    pucore1_TABLE_NAME_SEED_SIZES_ROW_PLACE_STRATUM_CARRIED

1 is the format, TABLE a digest of the labels, and SIZES the strata's sizes joined by "x". Every
cell holds the whole design, so the lines may be sorted, or pasted into another sheet.
"""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore._core.wording import counted, folded, listed, quoted, unused_name
from pucore.review.verdicts import BLANK, NO, UNSURE, YES, Check, Design, Review, row_list
from pucore.tables.export import to_csv
from pucore.tables.reading import read_cells
from pucore.tables.reading.marks import MISSING
from pucore.tables.reading.source import Source

FORMAT = 1
_OWN = ("row", "verdict", "design")
_DESIGN = re.compile(r"pucore1_(\w{8})_(\w{8})_(\d+)_(\d+(?:x\d+)*)_(\d+)_(\d+)_(\d+)_([01])", re.A)
_WORDS = {
    YES: "yes y 1 true t positive pos ja j wahr oui vrai sí si sim verdadero",
    NO: "no n 0 false f negative neg nein falsch non faux não falso",
    UNSURE: "unsure u ? maybe unknown unclear skip na n/a nan",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}


def table_digest(review: Review) -> str:
    """Changes with the number of rows and with which are labeled, and with nothing else."""
    return hashlib.sha256(review.labeled.astype(np.uint8).tobytes()).hexdigest()[:8]


def write_sheet(review: Review, cells: pd.DataFrame, checks: Sequence[Check]) -> bytes:
    """A CSV file with a line for each check: its row's number and ``cells``, and its verdict."""
    digest, rows = table_digest(review), np.array([c.row for c in checks], dtype=np.int64)
    sheet = cells.iloc[rows].rename(columns=_names_in_sheet(cells.columns))
    sheet.insert(0, "row", rows + 1)
    sheet["verdict"] = pd.array([check.answer for check in checks], dtype=TEXT)
    sheet["design"] = pd.array([_design_cell(digest, check) for check in checks], dtype=TEXT)
    return to_csv(sheet)


def _names_in_sheet(columns: Iterable[str]) -> dict[str, str]:
    """A user's column gives way if it is named like one of the sheet's own."""
    names = list(columns)
    return {n: unused_name(n, {*names, *_OWN}) if folded(n) in _OWN else n for n in names}


def _design_cell(digest: str, check: Check) -> str:
    if (design := check.design) is None:
        return ""
    parts = design.name, design.seed, "x".join(map(str, design.sizes)), check.row + 1
    place = check.place, check.stratum, int(check.carried)
    return "_".join(map(str, (f"pucore{FORMAT}", digest, *parts, *place)))


def read_sheet(review: Review, cells: pd.DataFrame, source: Source, name: str) -> Review:
    """Pool a sheet's verdicts with ``review``. ``cells`` are the table's, as typed.

    A line that no design drew is a row that someone chose, so any file with the columns ``row``
    and ``verdict`` will do for those.
    """
    try:
        pooled = review.with_checks(_checks(review, cells, read_cells(source)))
        if pooled.n_skipped > pooled.n_random and all(c.answer == YES for c in pooled.random):
            raise InputError(
                "It says only yes, and most of the drawn rows in between are blank or deleted. "
                "Keep every line, and write no for each row that you found negative."
            )
        return pooled
    except InputError as error:
        raise InputError(f"Cannot use the review {quoted(name)}. {error}") from error


def is_blank_sheet(source: Source, columns: Iterable[str]) -> bool:
    """Whether a file is an untouched sheet of these columns, so that replacing it loses nothing."""
    try:
        sheet = read_cells(source)
    except InputError:
        return False
    names = list(columns)
    ours = set(_OWN) <= set(sheet.columns) <= {*_OWN, *names, *_names_in_sheet(names).values()}
    return ours and not sheet["verdict"].str.strip().any()


def _checks(review: Review, cells: pd.DataFrame, sheet: pd.DataFrame) -> list[Check]:
    if len(sheet) == len(cells) and "row" not in map(folded, sheet.columns):  # the whole table
        sheet = sheet.assign(row=np.arange(1, len(cells) + 1).astype(str))
    own = {folded(name): name for name in reversed(sheet.columns)}
    if absent := [name for name in _OWN[:2] if name not in own]:
        raise InputError(
            f"It has no column {listed(absent)}. A sheet needs “row”, counted from 1, and "
            "“verdict”. Use one that pucore wrote, or add them."
        )
    drawn = {}
    for cell in filter(None, sheet[own["design"]].str.strip() if "design" in own else ()):
        check = _drawn(review, cell)
        drawn[check.design, check.row] = check
    rows = np.array([_row(cell, len(cells)) for cell in sheet[own["row"]]], dtype=np.int64)
    _check_cells(cells.iloc[rows], sheet)
    answers = zip(rows.tolist(), sheet[own["verdict"]], strict=True)
    given = [Check(row, _answer(cell, row)) for row, cell in answers]
    known = {YES: review.labeled, NO: ~review.labeled & ~review.unlabeled}
    for answer, other, kind in ((NO, YES, "labeled positive"), (YES, NO, "known to be negative")):
        if wrong := [c.row for c in given if c.answer == answer and known[other][c.row]]:
            raise InputError(
                f"It says {answer} for {row_list(wrong)}, which the table has as {kind}. "
                "Correct the verdict or the table."
            )
    settled = replace(review, checks=()).with_checks(c for c in given if review.unlabeled[c.row])
    answer_of, sampled = {c.row: c.answer for c in settled.checks}, {row for _, row in drawn}
    return [
        *(replace(check, answer=answer_of.get(check.row, BLANK)) for check in drawn.values()),
        *(check for check in settled.checks if check.answer and check.row not in sampled),
    ]


def _drawn(review: Review, cell: str) -> Check:
    if (version := re.match(r"pucore(\d+)_", cell)) and version[1] != str(FORMAT):
        raise InputError(
            f"It has format {version[1]}, and this pucore reads format {FORMAT}. Upgrade pucore."
        )
    damaged = (
        f"Its design cell {quoted(cell)} is damaged. Copy that from the sheet as it was drawn."
    )
    if not (parts := _DESIGN.fullmatch(cell)):
        raise InputError(damaged)
    digest, name, seed, sizes, row, place, stratum, carried = parts.groups()
    design = Design(name, int(seed), tuple(map(int, sizes.split("x"))))
    if digest != table_digest(review):
        raise InputError(
            "It was drawn from another table, or from this one with other rows or labels. Use the "
            "file, the label column and the positive value that it was drawn with."
        )
    if sum(design.sizes) != review.unlabeled.sum():
        raise InputError(
            f"It was drawn from {counted(sum(design.sizes), 'unlabeled row')}, and now there are "
            f"{review.unlabeled.sum():,}. Mark the same known negatives as then."
        )
    position = int(row) - 1
    if not 0 <= position < len(review.unlabeled) or not review.unlabeled[position]:
        raise InputError(damaged)
    if int(stratum) >= len(design.sizes) or not all(design.sizes):
        raise InputError(damaged)
    return Check(position, BLANK, design, int(place), int(stratum), carried == "1")


def _row(cell: str, rows: int) -> int:
    """Spreadsheets may write 1234 as 1,234 or as 1234.00."""
    digits = re.sub(r"[,.'’\s](?=\d{3})", "", re.sub(r"[.,]0{1,2}$", "", cell.strip()))
    if not (digits.isdecimal() and 1 <= int(digits[:20]) <= rows):
        raise InputError(
            f"Its column “row” holds {quoted(cell)}, but the table's rows are 1 to {rows:,}. "
            "Correct or delete that line, or use the table that the sheet was drawn from."
        )
    return int(digits) - 1


def _answer(cell: str, row: int) -> str:
    word = re.sub(r"([.,]0+|[.!])$", "", folded(cell))
    if word and word not in _ANSWERS:
        raise InputError(
            f"The verdict for {row_list([row])} is {quoted(cell)}. Write yes, no or unsure (y, n, "
            "1 and 0 work too), or leave it blank."
        )
    return _ANSWERS.get(word, BLANK)


def _check_cells(cells: pd.DataFrame, sheet: pd.DataFrame) -> None:
    """Refuse a sheet whose lines show other rows than their numbers name.

    A spreadsheet rewrites dates and rounds numbers, so cells are compared loosely, and only a
    mismatch in most of the columns that tell the rows apart counts.
    """
    matches = {}
    for ours, theirs in _names_in_sheet(cells.columns).items():
        if theirs in sheet and cells[ours].nunique() > 1:
            by_chance = np.sum(cells[ours].value_counts(normalize=True) ** 2)
            same = np.mean(list(map(_same_cell, cells[ours], sheet[theirs])))
            matches[ours] = same > (1 + by_chance) / 2
    if 2 * sum(matches.values()) < len(matches):
        raise InputError(
            "Its cells are not those of the rows that it names, in "
            f"{listed([name for name, same in matches.items() if not same], 3)}. It is from "
            "another table, or some columns were sorted without the rest. Use the table that it "
            "was drawn from, or undo the sorting."
        )


def _same_cell(typed: str, found: str) -> bool:
    """Equal as text; or as numbers, to the digits that are left; or as dates in another order."""
    typed, found = (folded(cell).lstrip("'").replace(",", ".") for cell in (typed, found))
    try:
        digits = len(found.partition(".")[2])
        return typed == found or math.isclose(
            float(typed), float(found), rel_tol=1e-5, abs_tol=10.0**-digits / 2 + 1e-12
        )
    except ValueError:
        parts = [
            {int(part[-2:]) for part in re.findall(r"[0-9]+", c)} - {0} for c in (typed, found)
        ]
        return parts[0] == parts[1] != set() or {typed, found} <= {"", *MISSING}
