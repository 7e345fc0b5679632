"""Judges the first rows of a file: which are titles, which names the columns, which are data."""

import re
from collections.abc import Collection
from itertools import pairwise

from pucore._core.wording import folded
from pucore.tables.reading.cells import filled, is_value, padded_to
from pucore.tables.reading.options import ReadingOptions, Row

# A unit, a rule drawn under the names, or a type or role as Orange writes them.
_DESCRIPTION = re.compile(r"[-–—=:+%$€£¥]+|\[\D*\]|\(\D*\)|class|meta|continuous|discrete|[cd]")
_JUDGED_COLUMNS = 150  # at each end of a wide table
_LONGEST_PREAMBLE = 10


def count_names_and_data(row: list[str], others: list[Row], width: int) -> tuple[int, int]:
    """Count a row's cells that look like names (words above values), and those like data."""
    columns = list(zip(*(c for _, c in others if len(c) == width and c != row), strict=True))
    shifted = len(row) == width - 1 and bool(columns) and all(columns[-1])  # R's row names
    pairs = list(zip(padded_to(["", *row] if shifted else row, width), columns, strict=False))
    del pairs[_JUDGED_COLUMNS:-_JUDGED_COLUMNS]
    words = data = 0
    for cell, column in ((folded(cell), column[-60:]) for cell, column in pairs if cell.strip()):
        kinds = list(map(is_value, column))
        # A word that recurs further down its column, like ND, is data. So is S1 above S2.
        word = is_value(cell) is False and cell not in map(folded, column[2:])
        if word and kinds.count(True) >= max(kinds.count(False), 1):
            words += 1
        elif is_value(cell) or digit_pattern(cell) in map(digit_pattern, column):
            data += 1
    return words, data


def digit_pattern(cell: str) -> str:
    """A cell with each run of digits replaced by 0, so that S1 and S23 are alike."""
    return re.sub(r"\d+", "0", folded(cell))


def _is_header(row: list[str], below: list[Row], width: int) -> bool:
    """Names may be numbers too: wavelengths, years, or the 0, 1, 2, 3 that pandas writes."""
    words, data = count_names_and_data(row, below, width)
    numbers = [float(cell) for cell in row if re.fullmatch(r"\d+\.?\d*", cell)]
    steps = {b - a for a, b in pairwise(numbers)}
    scale = len(numbers) > 3 and (steps == {1} or (words > 0 and min(steps) > 0))
    here, there = (
        sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in cells)
        for cells in (row, below[0][1] if below else row)
    )
    return data == 0 or words > data or scale or here == data > there + 1


def _first_row(sample: list[Row], width: int) -> int:
    """Skip titles, export details and group names, and find the fullest row of words."""

    def is_title(cells: list[str]) -> bool:
        few = len(filled(cells)) <= (width / 2 if len(cells) < width - 1 else min(2, width / 2))
        data = len(cells) == width and all(map(is_value, filled(cells)))
        return (few and not data) or (cells[0].startswith("#") and len(cells) != width)

    top = next((at for at, (_, cells) in enumerate(sample) if not is_title(cells)), 0)
    merits, data_rows = {}, 0
    for at, ((line, cells), (after, _)) in enumerate(
        pairwise(sample[top:][:_LONGEST_PREAMBLE]), top
    ):
        words, data = count_names_and_data(cells, sample[at + 1 :], width)
        if (data_rows := data_rows + (data > 0 and len(cells) == width)) > 3:
            break
        if (words and not data and not is_title(cells)) or at == top:
            # A sentence may have as many commas as the table: its spaces or a gap give it away.
            prose = all(c.startswith(" ") for c in cells[1:]) or cells[0].endswith(":")
            merits[at] = min(len(set(filled(cells))), width), not prose, after == line + 1
    top = max(merits, key=merits.__getitem__, default=top)
    if not _is_header(sample[top][1], sample[top + 1 :], width):
        # With no names below it, a sparse row of full length is part of the table.
        while top and len(above := sample[top - 1][1]) == width and filled(above[1:]):
            top -= 1
    return top


def _describes_columns(row: list[str], below: list[Row], width: int) -> bool:
    """Whether a row holds units, roles or more names. One word among numbers may be a fault."""
    words, data = count_names_and_data(row, below, width)
    no_key = not row[0].strip() and all(cells[0].strip() for _, cells in below)
    cells = filled(row)
    if any(is_value(cell.lstrip("<>=≤≥")) for cell in cells):
        return False
    wordy = words >= min(2, len(cells)) or all(map(_DESCRIPTION.fullmatch, cells))
    return (wordy and not data) or (no_key and words > 0)


def find_top(
    sample: list[Row], width: int, given: ReadingOptions, expected: Collection[str]
) -> tuple[int, int]:
    """The positions of the table's first row and of its first row of data.

    A row with most of the ``expected`` names is the header, however few rows follow it.
    """
    named = [
        at
        for at, (_, cells) in enumerate(sample[: 1 + _LONGEST_PREAMBLE])
        if 2 * len(set(map(folded, cells)).intersection(expected)) > len(filled(cells))
    ]
    top = 0 if given.skip_rows is not None else named[0] if named else _first_row(sample, width)
    if given.header is not None:
        return top, top + given.header
    if top not in named and not _is_header(sample[top][1], sample[top + 1 :], width):
        return top, top
    more = range(top + 1, min(top + 3, len(sample) - 1))
    data = (at for at in more if not _describes_columns(sample[at][1], sample[at + 1 :], width))
    return top, next(data, max(more.stop, top + 1))
