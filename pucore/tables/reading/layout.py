"""Finds the table among a file's rows: titles above it, its header, and totals below it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import counted, quoted, unused_name
from pucore.tables.reading.header import VALUE, filled, find_top, fitted
from pucore.tables.reading.options import ReadingOptions, Row, check_size

_SAMPLE_ROWS = 200
_LONGEST_FOOTER = 10
_BLOCK_CELLS = 200_000
_TOTAL = re.compile(r"((grand |sub)?totale?s?|sum|summe|gesamt|average|mean)( \(?\w+\)?)?:?", re.I)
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


def find_table(all_rows: Iterator[Row], reading: ReadingOptions) -> Grid:
    """Gather the rows into columns. A row of the wrong length is refused, naming its line."""
    rows = (row for row in all_rows if row[1] and (row[1][0].strip() or "".join(row[1]).strip()))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise InputError("The file is empty: it has no rows. Check the export that made it.")
    check_size(columns=max(len(cells) for _, cells in sample))
    lengths = Counter(len(cells) for _, cells in sample)
    width = max(lengths, key=lambda length: lengths[length] * (1 if length > 1 else 0.4))
    top, body = find_top(sample, width, reading)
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
        if len(header) == width - 1:
            _check_row_names(sample[top], sample[body:])
            notes.append("The header is one name short, so the first column holds row names.")
    names = _names(sample[top] if header else None, width, notes)
    columns, footer = _gather(chain(sample[body:], rows), width, header, reading, notes)
    named = [bool(header and cell.strip()) for cell in fitted(header or [], width)]
    kept = [j for j in range(width) if named[j] or not _is_margin(columns, named, j)]
    if len(kept) < width:
        notes.append(f"Dropped {counted(width - len(kept), 'column')} with no name and no values.")
    names, columns = [names[j] for j in kept], [columns[j] for j in kept]
    return Grid(names, columns, header is not None, sample[top][0] - 1, footer, notes)


def _gist(row: Row) -> str:
    return f"line {row[0]:,} ({quoted(', '.join(filled(row[1])))})"


def _check_row_names(header: Row, rows: list[Row]) -> None:
    """R leaves out the name above its row names; any other header that is short is a fault."""
    first = [cells[0].strip() for _, cells in rows]
    if len(set(first)) < len(first) or any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in first):
        raise _uneven_header(header, len(header[1]) + 1)


def _uneven_header(header: Row, width: int) -> InputError:
    return InputError(
        f"The header on line {header[0]:,} names {counted(len(header[1]), 'column')}, but the rows "
        f"below it have {counted(width, 'cell')}. Mend the header, or set the separator."
    )


def _names(header: Row | None, width: int, notes: list[str]) -> list[str]:
    """One distinct, trimmed name for each column."""
    if header is None:
        return [f"column_{j + 1}" for j in range(width)]
    cells = header[1]
    if len(cells) < width - 1 or filled(cells[width:]):
        raise _uneven_header(header, width)
    typed = [unicodedata.normalize("NFC", cell).strip() for cell in fitted(cells, width)]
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


def _is_margin(columns: list[pa.ChunkedArray], named: list[bool], j: int) -> bool:
    """Whether an unnamed column is empty. Without a header only the last one may go."""
    if not any(named) and j < len(columns) - 1:
        return False
    return all(not filled(chunk.unique().to_pylist()) for chunk in columns[j].chunks)


def _gather(
    rows: Iterator[Row],
    width: int,
    header: list[str] | None,
    reading: ReadingOptions,
    notes: list[str],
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
        words = filled(cells)
        common = sum(words[0] in map(str.strip, other) for _, other in rows[-200:]) > 1
        total = _TOTAL.fullmatch(words[0]) and all(map(VALUE.fullmatch, words[1:]))
        apart = line > before + 1 and " " in words[0] and width > 2
        remark = len(words) == 1 < width and (apart or _REMARK.match(words[0]))
        if common or not (total or remark):
            break
        end -= 1
    return len(rows) - end
