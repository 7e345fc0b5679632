"""Reads a table from a file as people save it, and says what it guessed."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, cast

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError, check_choice
from pucore._core.wording import find_name, folded, listed, quoted
from pucore.tables.reading.charset import to_utf8
from pucore.tables.reading.delimited import split_text
from pucore.tables.reading.layout import Grid, find_table
from pucore.tables.reading.options import SEPARATORS, ReadingOptions
from pucore.tables.reading.source import Source, load_bytes
from pucore.tables.reading.typed import frame_grid, is_frame, stored_frame
from pucore.tables.reading.values import Habit, agreed, convert_columns
from pucore.tables.reading.workbook import is_workbook, split_sheet

_ENCODING_TITLES = {"utf-8-sig": "UTF-8", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Layout:
    """All that reading a later file needs of an earlier one: its columns' kinds and habits."""

    kinds: Mapping[str, str]
    habits: Mapping[str, Habit]
    header: bool
    encoding: str | None
    missing: tuple[str, ...] | None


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
    habits : how each column is written.
    index : a pandas DataFrame's own index, if it has no name; ``frame`` and ``cells`` count from 0.
    """

    frame: pd.DataFrame = field(repr=False)
    cells: pd.DataFrame = field(repr=False)
    notes: list[str]
    given: ReadingOptions = field(repr=False)
    reading: ReadingOptions = field(repr=False)
    sheets: list[str] = field(repr=False)
    digest: str = field(repr=False)
    habits: Mapping[str, Habit] = field(repr=False)
    index: pd.Index | None = field(default=None, repr=False)

    @property
    def layout(self) -> Layout:
        reading = self.reading
        legacy = None if (reading.encoding or "utf").startswith("utf") else reading.encoding
        return Layout(reading.kinds, self.habits, bool(reading.header), legacy, reading.missing)

    def column(self, name: str) -> str:
        """The name of the column that ``name`` means, forgiving letter case and stray spaces."""
        return name if name in self.frame else find_name(name, list(self.frame.columns))


@dataclass(frozen=True)
class _Found:
    """A source's cells, and what its format settles: options, sheets, and exact numbers."""

    grid: Grid
    options: dict[str, Any]
    sheets: list[str] = field(default_factory=list)
    exact: Collection[str] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)


def read_table(
    path_or_bytes: Source | pd.DataFrame, *, like: Table | None = None, **overrides: Any
) -> Table:
    """Read a table from a path, bytes, an open binary file, or a pandas or polars DataFrame.

    A file may be delimited text, a workbook, or Parquet, Arrow, Stata or SAS; and it may be packed.
    The keywords are the fields of :class:`ReadingOptions`, and each overrides one guess. With
    ``like``, columns are read as their namesakes in that table were, as a file to be scored needs.
    """
    return read_like(path_or_bytes, like.layout if like else None, **overrides)


def read_like(source: Source | pd.DataFrame, like: Layout | None, **overrides: Any) -> Table:
    for name in overrides:
        check_choice("reading option", name, [option.name for option in fields(ReadingOptions)])
    given = ReadingOptions(**overrides)
    if is_frame(source):
        found = _from_frame(source, "Took the table as it came.")
        data = pd.util.hash_pandas_object(_cells(found.grid)).to_numpy().tobytes()
    else:
        data = load_bytes(cast(Source, source))
        found = _from_bytes(data, given, like)
    table = _converted(found, given, like, hashlib.sha256(data).hexdigest())
    unnamed = isinstance(source, pd.DataFrame) and not any(source.index.names)
    return replace(table, index=cast(pd.DataFrame, source).index) if unnamed else table


def renamed(table: Table, names: list[str], like: Layout) -> Table:
    """A table with no header, read again once it is known which column is which."""
    columns = [pa.chunked_array(pa.array(values)) for _, values in table.cells.items()]
    note = f"It has no header, so its columns are taken to be {listed(names, 12)}."
    options = {"separator": table.reading.separator}
    found = _Found(Grid(names, columns, True, 0, 0, [note]), options, table.sheets)
    return _converted(found, table.given, like, table.digest)


def _converted(found: _Found, given: ReadingOptions, like: Layout | None, digest: str) -> Table:
    grid, wanted = found.grid, replace(given, **found.options)
    columns, kinds = dict(zip(grid.names, grid.columns, strict=True)), dict(found.kinds)
    stored, known = {name for name, kind in kinds.items() if kind == "number"}, {}
    if like and (grid.header or len(columns) == len(like.kinds)):
        earlier = {folded(name): name for name in like.kinds}
        same = {name: earlier[folded(name)] for name in columns if folded(name) in earlier}
        kinds |= {name: like.kinds[old] for name, old in same.items()}
        known = {name: like.habits.get(old, Habit()) for name, old in same.items()}
        wanted = replace(wanted, missing=like.missing if given.missing is None else given.missing)
    kinds |= {find_name(name, grid.names): kind for name, kind in given.kinds.items()}
    frame, habits, remarks = convert_columns(
        columns, replace(wanted, kinds=kinds), known, sorted(found.exact), stored
    )
    shown = {
        name: agreed(getattr(h, name) for h in habits.values()) for name in ("decimal", "day_first")
    }
    place = {name: getattr(grid, name) for name in ("skip_rows", "header", "skip_footer")}
    kinds = {name: _kind(frame[name]) for name in columns}
    reading = replace(wanted, **place, **shown, kinds=kinds)
    notes = grid.notes + remarks
    return Table(frame, _cells(grid), notes, given, reading, found.sheets, digest, habits)


def read_cells(path_or_bytes: Source) -> pd.DataFrame:
    """A file's cells as typed, under its header, with no guess at what they mean."""
    given = ReadingOptions(header=True, skip_footer=0)
    return _cells(_from_bytes(load_bytes(path_or_bytes), given, None).grid)


def _from_frame(frame: Any, note: str) -> _Found:
    grid, kinds = frame_grid(frame)
    return _Found(replace(grid, notes=[note, *grid.notes]), {"separator": ","}, kinds=kinds)


def _from_bytes(data: bytes, given: ReadingOptions, like: Layout | None) -> _Found:
    if stored := stored_frame(data):
        return _from_frame(stored[0], f"Read as a {stored[1]} file.")
    expected = set(map(folded, like.kinds)) if like else set()
    if is_workbook(data):
        sheet = split_sheet(data, given.sheet, given.skip_rows or 0)
        options: dict[str, Any] = {"encoding": None, "separator": None, "sheet": sheet.name}
        try:
            grid = find_table(sheet.rows, replace(given, **options), expected)
        except InputError as error:
            others = [name for name in sheet.names if name != sheet.name]
            way = f" Or choose another sheet than {quoted(sheet.name)}: {listed(others)}."
            raise InputError(f"{error}{way * bool(others)}") from error
        grid = replace(grid, notes=sheet.notes + grid.notes)
        return _Found(grid, options, sheet.names, sheet.exact)
    text, encoding, notes = to_utf8(data, given.encoding, like.encoding if like else None)
    rows, separator, quote = split_text(text, given, notes)
    word = next((word for word, mark in SEPARATORS.items() if mark == separator), None)
    options = {"encoding": encoding, "separator": word if len(separator) > 1 else separator}
    options |= {"quote": quote, "sheet": None}
    if like and not like.header and given.header is None and not _names_first(text, expected):
        given = replace(given, header=False)  # a few rows may be too few to guess from
    grid = find_table(rows, replace(given, **options), expected, text[:65_536])
    title = _ENCODING_TITLES.get(encoding, encoding.upper())
    between = "runs of spaces" if word == "spaces" else f"a {word or quoted(separator)}"
    notes = [f"Read as {title} text, with {between} between cells.", *notes, *grid.notes]
    return _Found(replace(grid, notes=notes), options)


def _names_first(text: bytes, expected: set[str]) -> bool:
    """Whether the file begins with pucore's own names for the columns of one with no header."""
    return "column_1" in expected and b"column_" in text[:20]


def _cells(grid: Grid) -> pd.DataFrame:
    columns = zip(grid.names, grid.columns, strict=True)
    return pd.DataFrame({name: pd.array(c, dtype=TEXT) for name, c in columns}, copy=False)


def _kind(values: pd.Series) -> str:
    if is_datetime64_any_dtype(values):
        return "date"
    return "number" if is_numeric_dtype(values) else "text"
