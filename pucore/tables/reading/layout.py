"""Finds the table among a file's rows, and names its columns."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import DataWarning, Note, counted, quoted, unused_name
from pucore.tables.reading.cells import filled, is_value, padded_to
from pucore.tables.reading.data_rows import collect_columns, describe_row, second_table_error
from pucore.tables.reading.header import find_top
from pucore.tables.reading.options import SAMPLE_ROWS, ReadingOptions, Row, check_size

# R quotes its header and its row names, even if they are numbers, and no other number.
_FROM_R = re.compile(rb'".*\n"(\d+"(.*")?[,;\t ]-?\d|[^"\n]*"[^"\n]*\n)')


@dataclass
class Grid:
    """A table's columns before conversion, with notes and the reading ``options`` found so far.

    ``numbers`` holds each row's number in the file. ``exact`` holds texts such as 1.025 that came
    from a workbook's number cells, whose point is therefore decimal. ``codes`` names the columns
    that the source stored as categories or as strings of digits.
    """

    columns: dict[str, pa.ChunkedArray]
    notes: list[str]
    options: dict[str, Any]
    numbers: Array
    sheets: list[str] = field(default_factory=list)
    exact: Collection[str] = ()
    codes: Collection[str] = ()
    thumbnails: pa.ChunkedArray | None = None


def find_table(
    all_rows: Iterator[Row], given: ReadingOptions, expected: Collection[str], start: bytes = b""
) -> Grid:
    """``expected`` holds folded names that the header may have, and ``start`` the first bytes."""
    rows = _not_empty(all_rows, places := array("q"))
    if not (sample := list(islice(rows, SAMPLE_ROWS))):
        raise InputError("The file is empty: it has no rows. Check the export that made it.")
    lengths = Counter(len(cells) for _, cells in sample)
    check_size(columns=max(lengths))
    width = max(lengths, key=lambda length: lengths[length] * (1 if length > 1 else 0.4))
    top, first = find_top(sample, width, given, expected)
    header, above, notes = sample[top][1] if first > top else [], sample[:top], list[str]()
    if above:
        note = Note(
            f"Skipped {counted(top, 'row')} above the table, from ", describe_row(sample[0]), "."
        )
        table = sum(len(cells) > 1 and any(map(is_value, cells)) for _, cells in above) > 3
        if table and any(len(set(filled(cells)) & set(header)) > 1 for _, cells in above):
            raise second_table_error(sample[top])
        notes.append(
            DataWarning(note, " If they are the table, skip those below.") if table else note
        )
    if header:
        notes.append(f"Took the column names from line {sample[top][0]}.")
        typed = _column_names(sample[top], sample[first:], width, given, start, notes)
        for row in sample[top + 1 : first]:
            note = Note("Skipped ", describe_row(row), ": it describes the columns.")
            way = " If it is data, say that the first row alone is the header (--header)."
            keyed = all(is_value(cells[0]) is False for _, cells in (row, *sample[first:][:1]))
            notes.append(DataWarning(note, way) if keyed else note)
            typed = [
                a.strip() or b for a, b in zip(typed, padded_to(row[1], len(typed)), strict=True)
            ]
    else:
        notes.append("The first row is data, so the columns are named column_1, column_2, …")
        typed = [""] * (max(lengths) if given.ragged else width)
    body, lines, footer = collect_columns(
        chain(sample[first:], rows), len(typed), header, given, notes
    )
    columns = dict(zip(distinct_names(typed, notes), body, strict=True))
    # Without a header, only the last column can come from a trailing separator.
    for name, cell in list(zip(columns, typed, strict=True))[0 if header else -1 :]:
        if not cell.strip() and not filled(columns[name].unique().to_pylist()):
            notes.append(f"Dropped {quoted(name)}, which has no name and no values.")
            del columns[name]
    place = {"header": bool(header), "skip_rows": sample[top][0] - 1, "skip_footer": footer}
    numbers = np.interp([sample[top][0], *lines], places[::2], places[1::2]).astype(np.int64)
    return Grid(columns, notes, place, numbers[1:] - numbers[0] + (not header))


def _not_empty(rows: Iterator[Row], places: "array[int]") -> Iterator[Row]:
    """Yield the rows that are not empty, and append each one's line and position to ``places``."""
    for place, row in enumerate(rows):
        if row[1] and (row[1][0].strip() or "".join(row[1]).strip()):
            places.extend((row[0], place))
            yield row


def _column_names(
    header: Row, rows: list[Row], width: int, given: ReadingOptions, start: bytes, notes: list[str]
) -> list[str]:
    """A name, perhaps empty, for each column. ``width`` is the commonest length of a row."""
    line, names = header
    reach = max(j + 1 for _, cells in (header, *rows) for j, c in enumerate(cells) if c.strip())
    if len(names) >= min(width, reach):
        return names if all(len(cells) == len(names) for _, cells in rows) else names[:reach]
    # Between tabs, R and its users often leave the quotation marks out.
    keys = {cells[0] for _, cells in rows if not is_value(cells[0]) and cells[-1].strip()}
    bare = given.row_names is None and given.separator == "\t" and len(keys) == len(rows)
    from_r = bare or _FROM_R.match(start)
    row_names = True if given.row_names is None and from_r else given.row_names
    if len(names) < width - 1 or row_names is None:
        raise InputError(
            f"The header on line {line:,} names {counted(len(names), 'column')}, but the rows "
            f"have {counted(width, 'cell')}. Mend the header, or set the separator, or say by "
            "the option for row names (--row-names) whether the first column has no name."
        )
    note = f"The header has no name for the {'first' if row_names else 'last'} column."
    notes.append(DataWarning(f"{note} If it is the last, set the row names.") if bare else note)
    return ["", *names] if row_names else [*names, ""]


def distinct_names(cells: list[str], notes: list[str]) -> list[str]:
    """One distinct, trimmed name for each column."""
    typed = [unicodedata.normalize("NFC", cell).strip() for cell in cells]
    names, taken = dict[str, None](), set(typed)
    for j, name in enumerate(typed):
        usable = name and name not in names
        fresh = name if usable else unused_name(name or f"column_{j + 1}", taken)
        if name and fresh != name:
            notes.append(f"The name {quoted(name)} repeats; column {j + 1} is now {quoted(fresh)}.")
        names[fresh] = None
        taken.add(fresh)
    return list(names)
