"""Judges the first rows of a file: which are titles, which names the columns, which are data."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, pairwise

from pucore._core.wording import folded
from pucore.tables.reading.marks import MISSING, MISSING_AMONG_NUMBERS
from pucore.tables.reading.options import ReadingOptions, Row

# Loosely a number or a date: enough to tell a value from a column's name.
VALUE = re.compile(r"[-+−(]?[$€£¥]?\s?[-−]?[.,]?\d[\d\s.,'’:/T+-]*(e[-+]?\d+)?\s?[%$€£)z]?", re.I)
_UNIT = re.compile(r"[-–—=:+]+|%|\[\D*\]|\(\D*\)")  # or a rule drawn under the names
_ROLE = re.compile(r"class|meta|ignore|continuous|discrete|string|[cdsmi]")  # as Orange writes
_DECIMAL = re.compile(r"\d+\.?\d*")
_YEAR = re.compile(r"(19|20)\d\d")
_JUDGED_COLUMNS = 150  # at each end of a wide table
_LONGEST_PREAMBLE = 10


@dataclass(frozen=True)
class _Verdict:
    """Rough log-odds that a row is names; its cells that look like data; its words over values."""

    odds: float
    alike: int
    misfits: int


def filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def is_value(cell: str) -> bool | None:
    """True for a number or a date, False for words, and None for a missing value."""
    cell = cell.strip().lower()
    return None if cell in MISSING_AMONG_NUMBERS else bool(VALUE.fullmatch(cell))


def fitted(header: list[str], width: int) -> list[str]:
    return [*header, *[""] * width][:width]


def _judge(sample: list[Row], at: int, width: int) -> _Verdict:
    """Compare a row with the columns below it."""
    row = sample[at][1]
    below = [cells for _, cells in sample[at + 1 :] if len(cells) == width and cells != row]
    columns = list(zip(*below, strict=True))
    shifted = len(row) == width - 1 and bool(columns) and all(columns[-1])  # R's row names
    pairs = list(zip(fitted([""] * shifted + row, width), columns, strict=False))
    del pairs[_JUDGED_COLUMNS:-_JUDGED_COLUMNS]
    odds, whole = 0.0, []
    alike = misfits = years = familiar = 0
    for typed, column in pairs:
        cell, seen = typed.strip().casefold(), Counter(c.strip().casefold() for c in column)
        values = sum(count for text, count in seen.items() if VALUE.fullmatch(text))
        words = sum(n for text, n in seen.items() if text not in MISSING_AMONG_NUMBERS) - values
        if not cell or (cell in MISSING_AMONG_NUMBERS - MISSING and cell not in seen):
            continue
        if cell.isdecimal() and len(cell) < 10:
            whole.append(int(cell))
            familiar += cell in seen
            years += bool(_YEAR.fullmatch(cell)) and not any(map(_YEAR.match, islice(seen, 20)))
        elif VALUE.fullmatch(cell) or (cell in seen and values < words) or cell in MISSING:
            odds, alike = odds - 2, alike + 1
        elif values >= max(words, 1):
            odds, misfits = odds + math.log((values + words + 1) / (words + 0.5)), misfits + 1
        else:  # by Good and Turing, a new word is as likely as the words seen once
            once = sum(count == 1 for count in seen.values())
            odds += math.log((len(column) + 1) / (once + 1)) / (1 if len(seen) < 4 else 2)
    # Names may be numbers too: wavelengths, years, or the 0, 1, 2 that pandas writes.
    scale = [float(cell) for cell in row if _DECIMAL.fullmatch(cell)]
    if misfits and len(scale) > 3 and all(a < b for a, b in pairwise(scale)):
        odds += 2 * alike
    elif len(whole) > 2 and all(b - a == 1 for a, b in pairwise(whole)):
        odds += 2 * len(whole) - 7 + 3 * years
    elif whole:
        odds += 3 if years == len(whole) > 1 else -3 - 2 * min(familiar, 1)
    return _Verdict(odds, alike + len(whole), misfits)


def _is_title(cells: list[str], width: int) -> bool:
    few = width / 2 if len(cells) < width - 1 else min(2, width / 2)
    if len(cells) == width and all(map(VALUE.fullmatch, filled(cells))):
        return False
    return len(filled(cells)) <= few or (cells[0].startswith("#") and len(cells) != width)


def is_wordy(sample: list[Row], at: int, width: int) -> bool:
    """Whether a row has only words, where the rows below have values."""
    verdict = _judge(sample, at, width)
    return verdict.misfits > 0 and verdict.alike == 0 and verdict.odds > 2


def _first_row(sample: list[Row], width: int, header: bool | None) -> int:
    """Pass over titles, export details and a row of group names."""
    top = next((at for at, (_, cells) in enumerate(sample) if not _is_title(cells, width)), 0)
    if top and _judge(sample, top, width).odds < 0:
        # With no names below it, a sparse row of full length is part of the table.
        while top and len(above := sample[top - 1][1]) == width and filled(above[1:]):
            top -= 1
    if header is False:
        return top
    for at in range(top + 1, min(top + _LONGEST_PREAMBLE, len(sample) - 1)):
        (line, cells), first = sample[at], sample[top][1]
        whole = all(len(filled(row)) == width for _, row in sample[top:at][:4])
        if cells == first or (at - top > 3 and whole and is_wordy(sample[:at], top, width)):
            break  # a table has begun
        fuller = len(set(filled(cells))) > len(set(filled(first)))
        # A sentence may have as many commas as the table: a gap or its spaces give it away.
        prose = all(c.startswith(" ") for c in first[1:]) and not cells[-1].startswith(" ")
        apart = sample[at - 1][0] + 1 < line == sample[at + 1][0] - 1
        titled = len(filled(cells)) == width > 1 and (prose or apart or first[0].endswith(":"))
        if (fuller or titled or len(first) != width == len(cells)) and is_wordy(sample, at, width):
            top = at
    return top


def _describes_columns(sample: list[Row], top: int, at: int, width: int) -> bool:
    """Whether a row holds units, roles or the second half of the names.

    One word in one column of numbers may just be a faulty cell, so that takes a further sign.
    """
    row, verdict = fitted(sample[at][1], width), _judge(sample, at, width)
    cells, names = filled(row), fitted(sample[top][1], width)
    if any(map(VALUE.fullmatch, cells)):
        return False
    no_key = not row[0].strip() and all(other[0].strip() for _, other in sample[at + 1 :])
    sub_names = any(
        cell.strip() and not name.strip() for cell, name in zip(row, names, strict=True)
    )
    if no_key and (sub_names or (at > top + 1 and verdict.alike == 0)):
        return True
    roles = any(all(map(_ROLE.fullmatch, filled(other))) for _, other in sample[at : top + 3])
    wordy = verdict.alike == 0 and (roles or verdict.misfits >= min(2, len(cells)))
    return wordy or all(map(_UNIT.fullmatch, cells))


def find_top(
    sample: list[Row], width: int, reading: ReadingOptions, expected: Collection[str]
) -> tuple[int, int]:
    """The positions of the table's first row and of its first row of data.

    A row with most of the ``expected`` names is the header, however few rows follow it.
    """
    named = [
        at
        for at, (_, cells) in enumerate(sample[: 1 + _LONGEST_PREAMBLE])
        if 2 * len({folded(cell) for cell in cells} & set(expected)) > len(filled(cells))
    ]
    top = 0
    if reading.skip_rows is None:
        top = named[0] if named else _first_row(sample, width, reading.header)
    if reading.header is not None:
        return top, top + reading.header
    if top not in named and _judge(sample, top, width).odds < 0:
        return top, top
    body = top + 1
    while body < min(top + 3, len(sample) - 1) and _describes_columns(sample, top, body, width):
        body += 1
    return top, body
