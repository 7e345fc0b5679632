"""Reads a table from a file as people save it, and says what it guessed."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from pucore._core.errors import check_choice
from pucore._core.wording import find_name, listed, quoted
from pucore.tables.reading.delimited import split_text
from pucore.tables.reading.layout import Grid, find_table
from pucore.tables.reading.options import SEPARATORS, ReadingOptions, Row
from pucore.tables.reading.source import Source, load_bytes, to_utf8
from pucore.tables.reading.values import Habits, convert_columns
from pucore.tables.reading.workbook import is_archive, split_sheet

_ENCODING_TITLES = {"utf-8-sig": "UTF-8", "cp1252": "Windows-1252"}


@dataclass(frozen=True, eq=False)
class Table:
    """A file's table, twice: as values to learn from, and as the text that was typed.

    Attributes
    ----------
    frame : numbers as numbers, dates as dates, trimmed text, and missing values as such.
    cells : the same rows and columns, every cell the text that the file held.
    notes : each guess made, in words.
    given : the overrides that were passed.
    reading : the choices in force, whether given or guessed.
    sheets : the names of a workbook's sheets.
    digest : the SHA-256 of the file's unpacked bytes.
    """

    frame: pd.DataFrame = field(repr=False)
    cells: pd.DataFrame = field(repr=False)
    notes: list[str]
    given: ReadingOptions = field(repr=False)
    reading: ReadingOptions = field(repr=False)
    sheets: list[str] = field(repr=False)
    digest: str = field(repr=False)

    def column(self, name: str) -> str:
        """The name of the column that ``name`` means, forgiving letter case and stray spaces."""
        return name if name in self.frame else find_name(name, list(self.frame.columns))


def read_table(path_or_bytes: Source, *, like: Table | None = None, **overrides: Any) -> Table:
    """Read CSV, TSV or .xlsx, gzipped or not, from a path, bytes or an open binary file.

    The keywords are the fields of :class:`ReadingOptions`, and each overrides one guess. With
    ``like``, columns are read as their namesakes in that table were, as a file to be scored needs.
    """
    for name in overrides:
        check_choice("reading option", name, [option.name for option in fields(ReadingOptions)])
    given = ReadingOptions(**overrides)
    if like and given.header is None:  # a few rows to score may be too few to guess from
        given = replace(given, header=like.reading.header and like.given.header)
    data = load_bytes(path_or_bytes)
    rows, found, sheets, notes = _split(data, given, like)
    grid, separator = find_table(rows, given), found.get("separator")
    columns = dict(zip(grid.names, grid.columns, strict=True))
    kinds = {find_name(name, grid.names): kind for name, kind in given.kinds.items()}
    wanted, known = replace(given, kinds=kinds), Habits()
    if like:
        earlier = {name.casefold(): kind for name, kind in like.reading.kinds.items()}
        same = {name: earlier[name.casefold()] for name in columns if name.casefold() in earlier}
        missing = like.given.missing if given.missing is None else given.missing
        wanted = replace(given, kinds=same | kinds, missing=missing)
        known = Habits(like.reading.decimal, like.reading.day_first)
    frame, habits, remarks = convert_columns(columns, wanted, separator, known)
    reading = replace(
        wanted,
        **found,
        skip_rows=grid.skip_rows,
        header=grid.header,
        skip_footer=grid.skip_footer,
        decimal=habits.decimal,
        day_first=habits.day_first if given.day_first is None else given.day_first,
        kinds={name: _kind(frame[name]) for name in columns},
    )
    digest = hashlib.sha256(data).hexdigest()
    return Table(frame, _cells(grid), notes + grid.notes + remarks, given, reading, sheets, digest)


def read_cells(path_or_bytes: Source) -> pd.DataFrame:
    """A file's cells as typed, under its header, with no guess at what they mean."""
    given = ReadingOptions(header=True, skip_footer=0)
    return _cells(find_table(_split(load_bytes(path_or_bytes), given, None)[0], given))


def _split(
    data: bytes, given: ReadingOptions, like: Table | None
) -> tuple[Iterator[Row], dict[str, Any], list[str], list[str]]:
    """The file's rows, the options that were found, a workbook's sheets, and notes."""
    if is_archive(data):
        rows, sheet, sheets = split_sheet(data, given.sheet, given.skip_rows or 0)
        others = [name for name in sheets if name != sheet]
        note = f"Read the sheet {quoted(sheet)}{f', not {listed(others)}' if others else ''}."
        return rows, {"encoding": None, "separator": None, "sheet": sheet}, sheets, [note]
    text, encoding = to_utf8(data, given.encoding, like.given.encoding if like else None)
    rows, separator = split_text(text, given.separator, given.skip_rows or 0)
    word = next((word for word, mark in SEPARATORS.items() if mark == separator), None)
    title = _ENCODING_TITLES.get(encoding, encoding.upper())
    note = f"Read as {title} text, with a {word or quoted(separator)} between cells."
    return rows, {"encoding": encoding, "separator": separator, "sheet": None}, [], [note]


def _cells(grid: Grid) -> pd.DataFrame:
    columns = zip(grid.names, grid.columns, strict=True)
    return pd.DataFrame({name: pd.array(c, dtype="str") for name, c in columns}, copy=False)


def _kind(values: pd.Series) -> str:
    if is_datetime64_any_dtype(values):
        return "date"
    return "number" if is_numeric_dtype(values) else "text"
