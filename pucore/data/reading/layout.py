"""Finds the table among a file's rows: titles above it, its header, and totals below it."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa

from pucore.data.reading.marks import MISSING_AMONG_NUMBERS
from pucore.data.reading.options import Reading, Row, check_size
from pucore.errors import InputError
from pucore.interrupt import checkpoint
from pucore.wording import counted, quoted

_SAMPLE_ROWS = 200
_LONGEST_FOOTER = 10
_BLOCK_CELLS = 200_000
# Loosely a number or a date: enough to tell a value from a column's name.
_VALUE = re.compile(r"[-+−(]?[$€£¥]?\s?[-−]?[.,]?\d[\d\s.,'’:/T+-]*(e[-+]?\d+)?\s?[%$€£)z]?", re.I)
_TOTAL = re.compile(r"((grand |sub)?totale?s?|sum|summe|gesamt|average|mean)( \(?\w+\)?)?:?", re.I)
_UNIT = re.compile(r"[-–—=:+]+|%|\[\D*\]|\(\D*\)")  # or a rule drawn under the names
_REMARK = re.compile(r"```|#|\x1a|\(\d+ rows?\b|(source|notes?|generated|exported)\b", re.I)


@dataclass(frozen=True)
class Grid:
    """A table's column names and cells as typed, and where in the file it lay."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    header: bool
    skip_rows: int
    skip_footer: int
    notes: list[str]


def find_table(all_rows: Iterator[Row], reading: Reading) -> Grid:
    """Gather the rows into columns. A row of the wrong length is refused, naming its line."""
    rows = (row for row in all_rows if row[1] and (row[1][0].strip() or "".join(row[1]).strip()))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise InputError("The file is empty: it has no rows. Check the export that made it.")
    check_size(columns=max(len(cells) for _, cells in sample))
    lengths = Counter(len(cells) for _, cells in sample)
    width = max(lengths, key=lambda length: lengths[length] * (1 if length > 1 else 0.4))
    top, body = _find_top(sample, width, reading)
    header = sample[top][1] if body > top else None
    if header is not None and len(sample) == 2:
        width = len(header) if header[-1].strip() else width
    notes = []
    if top:
        notes.append(f"Skipped {counted(top, 'row')} above the table, from {_gist(sample[0])}.")
    if header is None:
        notes.append("The first row is data, so the columns are named column_1, column_2, …")
    else:
        notes.append(f"Took the column names from line {sample[top][0]}.")
        notes += [
            f"Skipped {_gist(row)}: it describes the columns." for row in sample[top + 1 : body]
        ]
    names = _names(sample[top] if header else None, width, notes)
    columns, footer = _gather(chain(sample[body:], rows), width, header, reading, notes)
    named = [bool(header and cell.strip()) for cell in _fitted(header or [], width)]
    kept = [j for j in range(width) if named[j] or not _is_margin(columns, named, j)]
    if len(kept) < width:
        notes.append(f"Dropped {counted(width - len(kept), 'column')} with no name and no values.")
    names, columns = [names[j] for j in kept], [columns[j] for j in kept]
    return Grid(names, columns, header is not None, sample[top][0] - 1, footer, notes)


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _gist(row: Row) -> str:
    return f"line {row[0]:,} ({quoted(', '.join(_filled(row[1])))})"


class _Body:
    """What the columns hold further down, by which to judge a row near the top."""

    def __init__(self, rows: list[Row], width: int) -> None:
        full = [cells for _, cells in rows if len(cells) == width]
        columns = islice(zip(*full, strict=True), 300)
        self.width = width
        self.seen = [Counter(cell.strip().casefold() for cell in column) for column in columns]
        self.values = [sum(n for c, n in seen.items() if _VALUE.fullmatch(c)) for seen in self.seen]
        self.words = [
            sum(n for cell, n in seen.items() if cell not in MISSING_AMONG_NUMBERS) - values
            for seen, values in zip(self.seen, self.values, strict=True)
        ]

    def judge(self, cells: list[str]) -> tuple[float, int]:
        """Rough log-odds that a row is names and not data, and how many cells look like data."""
        odds, whole, alike = 0.0, [], 0
        row = [cell.strip().casefold() for cell in _fitted(cells, self.width)]
        for cell, seen, values, words in zip(row, self.seen, self.values, self.words, strict=False):
            if not cell or cell in ("-", "--"):
                continue
            if _VALUE.fullmatch(cell) and cell.isdecimal() and len(cell) < 10:
                whole.append(int(cell))
            elif _VALUE.fullmatch(cell) or cell in seen or cell in ("?", "na", "n/a"):
                odds, alike = odds - 2, alike + 1
            elif values > words:
                odds += math.log((values + words + 1) / (words + 0.5))
            else:  # by Good and Turing, a new word is as likely as the words seen once
                once = sum(count == 1 for count in seen.values())
                odds += math.log((seen.total() + 1) / (once + 1)) / (1 if len(seen) < 4 else 2)
        # Names may be numbers too: years, or the 0, 1, 2 that pandas writes.
        counting = len(whole) > 2 and all(b - a == 1 for a, b in pairwise(whole))
        if whole:
            odds += 2 * len(whole) - 7 if counting else -3
        return odds, alike + len(whole)


def _find_top(sample: list[Row], width: int, reading: Reading) -> tuple[int, int]:
    """The positions of the table's first row and of its first row of data."""

    def judge(at: int) -> tuple[float, int]:
        return _Body(sample[at + 1 :], width).judge(sample[at][1])

    def is_title(cells: list[str]) -> bool:
        few = width / 2 if len(cells) < width - 1 else min(2, width / 2)
        return len(_filled(cells)) <= few or cells[0].startswith("#") and len(cells) != width

    def is_wordy(at: int) -> bool:
        """Whether a row has only words, where the rows below have values."""
        if at >= len(sample) - 1:
            return False
        body = _Body(sample[at + 1 :], width)
        above = zip(sample[at][1], body.values, body.words, strict=False)
        misfit = any(cell.strip() and values > 4 * words for cell, values, words in above)
        odds, alike = body.judge(sample[at][1])
        return misfit and alike == 0 and odds > 2

    top = 0
    if reading.skip_rows is None:
        top = next((at for at, row in enumerate(sample) if not is_title(row[1])), 0)
        # With no names below it, a sparse row of full length is part of the table.
        if top and judge(top)[0] < 0:
            while top and len(sample[top - 1][1]) == width:
                if sample[top - 1][1][0].strip() and len(_filled(sample[top - 1][1])) == 1:
                    break
                top -= 1
        if reading.header is not False:
            for at in range(top + 1, min(top + _LONGEST_FOOTER, len(sample))):
                distinct = [len(set(_filled(sample[row][1]))) for row in (top, at)]
                uneven = len(sample[top][1]) != width == len(sample[at][1])
                if (distinct[1] > distinct[0] or uneven or width == 2) and is_wordy(at):
                    top = at
    if not (judge(top)[0] >= 0 if reading.header is None else reading.header):
        return top, top
    body = top + 1
    while reading.header is None and body < min(top + 3, len(sample) - 1):
        if not (is_wordy(body) or all(map(_UNIT.fullmatch, _filled(sample[body][1])))):
            break
        body += 1
    return top, body


def _fitted(header: list[str], width: int) -> list[str]:
    """Line a header up with the data: R leaves out the name of its column of row names."""
    return (["", *header] if len(header) == width - 1 else [*header, *[""] * width])[:width]


def _names(header: Row | None, width: int, notes: list[str]) -> list[str]:
    """One distinct, trimmed name for each column."""
    if header is None:
        return [f"column_{j + 1}" for j in range(width)]
    line, cells = header
    if len(cells) < width - 1 or _filled(cells[width:]):
        raise InputError(
            f"The header on line {line:,} names {counted(len(cells), 'column')}, but the rows "
            f"below it have {counted(width, 'cell')}. Mend the header, or set the separator."
        )
    typed = [unicodedata.normalize("NFC", cell).strip() for cell in _fitted(cells, width)]
    names: dict[str, None] = {}
    taken = set(typed)
    for j, name in enumerate(typed):
        fresh = name
        if not name or name in names:
            fresh = unused_name(name or f"column_{j + 1}", taken)
            taken.add(fresh)
        if name and fresh != name:
            notes.append(f"The name {quoted(name)} repeats; column {j + 1} is now {quoted(fresh)}.")
        names[fresh] = None
    return list(names)


def unused_name(name: str, taken: set[str]) -> str:
    """``name``, or the first of name_2, name_3, … that is free."""
    options = chain([name], (f"{name}_{number}" for number in range(2, len(taken) + 3)))
    return next(option for option in options if option not in taken)


def _is_margin(columns: list[pa.ChunkedArray], named: list[bool], j: int) -> bool:
    """Whether an unnamed column is empty. Without a header only the last one may go."""
    if not any(named) and j < len(columns) - 1:
        return False
    return all(not _filled(chunk.unique().to_pylist()) for chunk in columns[j].chunks)


def _gather(
    rows: Iterator[Row], width: int, header: list[str] | None, reading: Reading, notes: list[str]
) -> tuple[list[pa.ChunkedArray], int]:
    """Move the rows into Arrow columns a block at a time, holding back a possible footer."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    size, held = max(1000, _BLOCK_CELLS // width), max(reading.skip_footer or 0, _LONGEST_FOOTER)
    count = repeats = footer = 0
    waiting = list(islice(rows, size + held))
    while waiting:
        checkpoint()
        if more := list(islice(rows, size)):
            block, waiting = waiting[:size], waiting[size:] + more
        else:
            footer = _footer(waiting, width) if reading.skip_footer is None else reading.skip_footer
            end = max(0, len(waiting) - footer)
            notes += [f"Skipped {_gist(row)}, below the table." for row in waiting[end:][:3]]
            block, waiting = waiting[:end], []
        data = [row for row in block if row[1] != header or reading.header]
        repeats += len(block) - len(data)
        for line, cells in data:
            if len(cells) != width:
                raise InputError(
                    f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Mend or delete that line; a cell that holds "
                    "the separator needs quotation marks around it."
                )
        check_size(rows=(count := count + len(data)))
        flat = pa.array(list(chain.from_iterable(row[1] for row in data)), pa.large_string())
        for j, column in enumerate(chunks):
            column.append(flat.take(np.arange(j, len(flat), width)))
    if count == 0:
        raise InputError("The file has column names but no rows of data. Check its export.")
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'row')} that repeated the column names.")
    return [pa.chunked_array(column) for column in chunks], footer


def _footer(rows: list[Row], width: int) -> int:
    """How many of the last rows are totals or remarks."""
    end = len(rows)
    while end > max(1, len(rows) - _LONGEST_FOOTER):
        (before, _), (line, cells) = rows[end - 2 : end]
        filled = _filled(cells)
        common = sum(filled[0] in map(str.strip, other) for _, other in rows[-200:]) > 1
        total = _TOTAL.fullmatch(filled[0]) and all(map(_VALUE.fullmatch, filled[1:]))
        apart = line > before + 1 and " " in filled[0] and width > 2
        remark = len(filled) == 1 < width and (apart or _REMARK.match(filled[0]))
        if common or not (total or remark):
            break
        end -= 1
    return len(rows) - end
