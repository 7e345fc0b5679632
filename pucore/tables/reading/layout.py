"""Finds the table among a file's rows: titles above it, its header, and totals below it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import Doubt, counted, quoted, unused_name
from pucore.tables.reading.header import VALUE, filled, find_top, fitted, is_wordy
from pucore.tables.reading.options import ReadingOptions, Row, check_size
from pucore.tables.reading.ragged import Evener, row_names_note, uneven_header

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


def find_table(
    all_rows: Iterator[Row], reading: ReadingOptions, expected: Collection[str], start: bytes = b""
) -> Grid:
    """Gather the rows into columns. ``expected`` holds folded names that the header may have."""
    rows = (row for row in all_rows if row[1] and (row[1][0].strip() or "".join(row[1]).strip()))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise InputError("The file is empty: it has no rows. Check the export that made it.")
    check_size(columns=max(len(cells) for _, cells in sample))
    lengths = Counter(len(cells) for _, cells in sample)
    width = max(lengths, key=lambda length: lengths[length] * (1 if length > 1 else 0.4))
    top, body = find_top(sample, width, reading, expected)
    header, notes = sample[top] if body > top else None, []
    if top:
        note = f"Skipped {counted(top, 'row')} above the table, from {_gist(sample[0])}."
        tops = enumerate(sample[: max(top - 3, 0)][:_LONGEST_FOOTER])
        other = [c for at, (_, c) in tops if filled(c[1:]) and is_wordy(sample[:top], at, len(c))]
        if other and set(filled(other[0])) & set(filled(sample[top][1])):
            raise _second_table(sample[top])
        notes.append(Doubt(f"{note} If they are the table, skip those below.") if other else note)
    if header is None:
        notes.append("The first row is data, so the columns are named column_1, column_2, …")
        typed = [""] * (max(lengths) if reading.ragged else width)
    else:
        notes.append(f"Took the column names from line {header[0]}.")
        typed = _lined_up(header, sample[body:], width, reading, start, notes)
        for row in sample[top + 1 : body]:
            notes.append(f"Skipped {_gist(row)}: it describes the columns.")
            pairs = zip(typed, fitted(row[1], len(typed)), strict=True)
            typed = [name.strip() or below for name, below in pairs]
    names, named = distinct_names(typed, notes), [bool(cell.strip()) for cell in typed]
    columns, footer = _gather(chain(sample[body:], rows), len(names), header, reading, notes)
    kept = [j for j in range(len(names)) if named[j] or not _is_margin(columns, named, j)]
    if dropped := len(names) - len(kept):
        notes.append(f"Dropped {counted(dropped, 'column')} with no name and no values.")
    names, columns = [names[j] for j in kept], [columns[j] for j in kept]
    return Grid(names, columns, header is not None, sample[top][0] - 1, footer, notes)


def _lined_up(
    header: Row, rows: list[Row], width: int, given: ReadingOptions, start: bytes, notes: list[str]
) -> list[str]:
    """A name, perhaps empty, for each column. ``width`` is the commonest length of a row."""
    names = list(header[1])
    if all(len(cells) == len(names) for _, cells in rows):
        return names
    while len(names) > 1 and not names[-1].strip() and not _reach(rows, len(names) - 1):
        names.pop()
    if len(names) >= width or not _reach(rows, len(names)):
        return names
    if len(names) < width - 1:
        raise uneven_header(header, width)
    if given.row_names is None:
        notes.append(row_names_note(header, [row for row in rows if len(row[1]) == width], start))
    return [*names, ""] if given.row_names is False else ["", *names]


def _reach(rows: list[Row], column: int) -> bool:
    """Whether any row has a value in that column or beyond."""
    return any(filled(cells[column:]) for _, cells in rows)


def _gist(row: Row) -> str:
    return f"line {row[0]:,} ({quoted(', '.join(filled(row[1])))})"


def _second_table(row: Row) -> InputError:
    return InputError(
        f"A second table begins on {_gist(row)}. Keep one table in the file, or set the rows to "
        "skip above or below it."
    )


def distinct_names(cells: list[str], notes: list[str]) -> list[str]:
    """One distinct, trimmed name for each column."""
    typed = [unicodedata.normalize("NFC", cell).strip() for cell in cells]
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
    rows: Iterator[Row], width: int, header: Row | None, reading: ReadingOptions, notes: list[str]
) -> tuple[list[pa.ChunkedArray], int]:
    """Move the rows into Arrow columns a block at a time, holding back a possible footer."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    size, held = max(1000, _BLOCK_CELLS // width), max(reading.skip_footer or 0, _LONGEST_FOOTER)
    count = repeats = footer = 0
    # Between spaces an empty cell leaves no trace, so it may be missing anywhere.
    even = Evener(width, False if reading.separator in (" ", "spaces") else reading.ragged)
    waiting = list(islice(rows, size + held))
    while waiting:
        checkpoint()
        if more := list(islice(rows, size)):
            block, waiting = waiting[:size], waiting[size:] + more
        else:
            footer = _footer(waiting, width) if reading.skip_footer is None else reading.skip_footer
            end = max(0, len(waiting) - footer)
            notes += [
                f"Skipped {_gist(row)}, below the table." for row in waiting[end:][:_LONGEST_FOOTER]
            ]
            block, waiting = waiting[:end], []
        data = block if header is None or reading.header else _without_repeats(block, header[1])
        repeats += len(block) - len(data)
        check_size(rows=(count := count + len(data)))
        flat = pa.array(list(chain.from_iterable(even(data))), pa.large_string())
        for j, column in enumerate(chunks):
            column.append(flat.take(np.arange(j, len(flat), width)))
    if count == 0:
        raise InputError("The file has column names but no rows of data. Check its export.")
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'row')} that began the table again.")
    notes += even.notes(header)
    return [pa.chunked_array(column) for column in chunks], footer


def _without_repeats(rows: list[Row], names: list[str]) -> list[Row]:
    """Drop the names where they come again, with any title apart above them; refuse other names."""
    dropped, named, width = set(), set(names), len(names)
    for at, (line, cells) in enumerate(rows):
        if cells == names:
            titled = at > 1 and len(filled(rows[at - 1][1])) == 1 < width
            dropped |= {at, at - (titled and rows[at - 1][0] > rows[at - 2][0] + 1)}
        elif cells[0] in named and len(named) > 2 and set(cells) == named:
            raise _second_table(rows[at])
        elif 2 < at < len(rows) - 1 and rows[at - 2][0] + 2 < line == rows[at + 1][0] - 1:
            above, words = rows[max(at - 20, 0) : at], set(filled(cells))
            apart = not re.search("[\r\n]", "".join(above[-1][1] + above[-2][1]))
            if apart and len(words) > max(1, width / 2) and is_wordy([rows[at], *above], 0, width):
                raise _second_table(rows[at])
    return [row for at, row in enumerate(rows) if at not in dropped] if dropped else rows


def _footer(rows: list[Row], width: int) -> int:
    """How many of the last rows are totals or remarks."""
    end, spaced = len(rows), any(cell.startswith(" ") for cell in rows[0][1])
    for at in range(end - 1, max(0, len(rows) - _LONGEST_FOOTER), -1):
        words = filled(cells := rows[at][1])
        sentence = cells[1:] and not spaced and all(re.match(r" \S", c) for c in cells[1:])
        short = len(cells) < width and not any(map(VALUE.fullmatch, words))
        if not re.search(r"\S \S|://|©", cells[0] if sentence else "".join(words) * short):
            break
        if rows[at][0] > rows[at - 1][0] + 1:  # lines of prose, after an empty one
            end = at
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
