"""Reads a table from a file as people save it, and notes each guess that it makes.

Begin with :func:`read_table`. ``source`` unpacks and decodes the bytes. The reader of the format
(``delimited``, ``workbook``, ``json_lines``, ``references`` or ``typed_formats``) makes a ``Grid``
of raw cells, for which ``layout`` finds the ``header`` and the ``data_rows``. Last,
``column_kinds`` and ``conversion`` turn each column into numbers, dates or text. The latter also
settles its decimal mark, and whether its dates have the day first.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, cast

import pandas as pd

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError, check_choice
from pucore._core.wording import find_name, folded, listed, quoted
from pucore.tables.pictures import is_embedding_column
from pucore.tables.reading import workbook
from pucore.tables.reading.conversion import Notation, convert_columns
from pucore.tables.reading.delimited import split_text
from pucore.tables.reading.json_lines import json_lines_grid
from pucore.tables.reading.layout import Grid, find_table
from pucore.tables.reading.options import SEPARATORS, TOO_LARGE, ReadingOptions
from pucore.tables.reading.references import combine_files, reference_grid
from pucore.tables.reading.source import Source, decoded, load_bytes
from pucore.tables.reading.typed_formats import (
    as_text,
    frame_grid,
    is_frame,
    spread_vectors,
    stored_grid,
)

_KINDS = {"i": "number", "f": "number", "M": "date"}


@dataclass(frozen=True)
class Layout:
    """All that reading a later file needs of an earlier one: its columns' kinds and notations."""

    kinds: Mapping[str, str]
    column_formats: Mapping[str, Notation]
    header: bool
    encoding: str | None
    missing: tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Table:
    """A file's table, twice: as values to learn from, and as the text that was typed.

    Attributes
    ----------
    frame : numbers as numbers, dates as dates, trimmed text, and missing values as such.
    notes : each guess made, in words.
    given : the overrides that were passed.
    reading : the choices in force, whether given or guessed.
    sheets : the names of a workbook's sheets.
    column_formats : how each column is written.
    index : a pandas DataFrame's own index, if it has no name; ``frame`` and ``cells`` count from 0.
    labeled_by : the name of a second file, if that gave the table its labels.
    """

    frame: pd.DataFrame = field(repr=False)
    notes: list[str]
    given: ReadingOptions = field(repr=False)
    reading: ReadingOptions = field(repr=False)
    sheets: list[str] = field(repr=False)
    column_formats: Mapping[str, Notation] = field(repr=False)
    _grid: Grid = field(repr=False)
    _file_digest: str | None = field(repr=False)
    index: pd.Index | None = field(default=None, repr=False)
    labeled_by: str = field(default="", repr=False)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The same rows and columns, with every cell as the text that the file held."""
        return _cells(self._grid)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file's unpacked bytes, or of a DataFrame's cells."""
        if self._file_digest:
            return self._file_digest
        return hashlib.sha256(pd.util.hash_pandas_object(self.cells).to_numpy().data).hexdigest()

    @property
    def numbers(self) -> Array:
        """Each row's number in the file, from 1 below the header. Skipped rows count too."""
        return self._grid.numbers

    @property
    def layout(self) -> Layout:
        reading = self.reading
        legacy = None if (reading.encoding or "utf").startswith("utf") else reading.encoding
        return Layout(
            reading.kinds, self.column_formats, bool(reading.header), legacy, reading.missing
        )

    @property
    def has_thumbnails(self) -> bool:
        return self._grid.thumbnails is not None

    def describes_picture(self, column: str) -> bool:
        """Whether a column is a position of a picture's vector, or names the model that made it.

        Such a column means nothing to a reader, who is shown the picture instead.
        """
        return self.has_thumbnails and is_embedding_column(column)

    def thumbnails(self, rows: Iterable[int]) -> list[bytes]:
        """The picture of each of these rows, as a file's bytes; empty where there is none."""
        held = self._grid.thumbnails
        return [b"" if held is None else held[int(row)].as_py() or b"" for row in rows]

    def column(self, name: str) -> str:
        """The name of the column that ``name`` means, ignoring letter case and stray spaces."""
        return name if name in self.frame else find_name(name, list(self.frame.columns))


def read_table(
    path_or_bytes: Source | pd.DataFrame | Sequence[Source],
    *,
    like: Table | None = None,
    **overrides: Any,
) -> Table:
    r"""Read a table from a path, bytes, an open binary file, or a pandas or polars DataFrame.

    A file may be delimited text, JSON Lines, a workbook, Parquet, Arrow, Stata or SAS, and may be
    compressed. It may also hold references, and a list of several such files is read as one.
    The keywords are the fields of :class:`ReadingOptions`, and each overrides one guess. With
    ``like``, columns are read as their namesakes in that table were, as a file to be scored needs.

    Examples
    --------
    >>> table = pucore.read_table(b"Patients\n\nname;dose\nAnn;1,5\nBob;n/a\n")
    >>> table.frame["dose"].tolist(), table.cells["dose"].tolist()
    ([1.5, nan], ['1,5', 'n/a'])
    """
    if isinstance(path_or_bytes, list | tuple):
        path_or_bytes = combine_files(path_or_bytes, overrides.get("encoding"))
    return read_like(cast(Source, path_or_bytes), like.layout if like else None, **overrides)


def read_like(source: Source | pd.DataFrame, like: Layout | None, **overrides: Any) -> Table:
    """Like :func:`read_table`, given only the earlier table's layout, which saved models keep."""
    for name in overrides:
        check_choice("reading option", name, [option.name for option in fields(ReadingOptions)])
    given = ReadingOptions(**overrides)
    if not is_frame(source):
        try:
            digest = hashlib.sha256(data := load_bytes(cast(Source, source))).hexdigest()
            return _converted(_grid(data, given, like), given, like, digest)
        except MemoryError:
            raise InputError(TOO_LARGE) from None
    table = _converted(frame_grid(source, "Took the table as it came."), given, like, None)
    unnamed = isinstance(source, pd.DataFrame) and not any(source.index.names)
    return replace(table, index=cast(pd.DataFrame, source).index) if unnamed else table


def with_column_names(table: Table, names: list[str], like: Layout) -> Table:
    """Give names to the columns of a table that had no header, and convert them again."""
    columns = dict(zip(names, table._grid.columns.values(), strict=True))
    note = f"It has no header, so its columns are taken to be {listed(names, 12)}."
    grid = replace(
        table._grid, columns=columns, notes=[note], options=table._grid.options | {"header": True}
    )
    return _converted(grid, table.given, like, table.digest)


def read_cells(path_or_bytes: Source) -> pd.DataFrame:
    """A file's cells as typed, under its header, with no guess at what they mean."""
    return _cells(
        _grid(load_bytes(path_or_bytes), ReadingOptions(header=True, skip_footer=0), None)
    )


def _grid(data: bytes, given: ReadingOptions, like: Layout | None) -> Grid:
    if grid := stored_grid(data):
        return grid
    expected = set(map(folded, like.kinds)) if like else set()
    if data.startswith(workbook.SIGNATURES):
        return workbook.read_sheet(data, given, expected)
    text, encoding, notes = decoded(data, given.encoding, like.encoding if like else None)
    if grid := reference_grid(text) or json_lines_grid(text):
        return replace(grid, notes=grid.notes + notes)
    rows, separator, quote = split_text(text, given, notes)
    word = next((word for word, mark in SEPARATORS.items() if mark == separator), None)
    options: dict[str, Any] = {"separator": word if len(separator) > 1 else separator}
    options |= {"encoding": encoding, "quote": quote, "sheet": None}
    if like and not like.header and given.header is None and b"column_" not in text[:20]:
        given = replace(given, header=False)  # a few rows may be too few to guess from
    grid = find_table(rows, replace(given, **options), expected, text[:65_536])
    title = encoding.removesuffix("-sig").upper().replace("CP125", "Windows-125")
    between = "runs of spaces" if word == "spaces" else f"a {word or quoted(separator)}"
    notes = [f"Read as {title} text, with {between} between cells.", *notes, *grid.notes]
    return replace(grid, notes=notes, options=grid.options | options)


def _converted(grid: Grid, given: ReadingOptions, like: Layout | None, digest: str | None) -> Table:
    spread_vectors(grid, {*given.kinds, *(like.kinds if like else ())})
    wanted, names, known = replace(given, **grid.options), list(grid.columns), {}
    kinds = {name: "text" for name in grid.codes if name in names}
    if like and (wanted.header or len(names) == len(like.kinds)):
        earlier = {folded(name): name for name in like.kinds}
        same = {name: earlier[folded(name)] for name in names if folded(name) in earlier}
        kinds |= {name: like.kinds[old] for name, old in same.items()}
        known = {name: like.column_formats.get(old, Notation()) for name, old in same.items()}
        wanted = replace(wanted, missing=like.missing if given.missing is None else given.missing)
    kinds |= {find_name(name, names): kind for name, kind in given.kinds.items()}
    frame, column_formats, notes = convert_columns(grid, replace(wanted, kinds=kinds), known)
    said = {
        o: {getattr(h, o) for h in column_formats.values()} - {None}
        for o in ("decimal", "day_first")
    }
    agreed = {option: found.pop() for option, found in said.items() if len(found) == 1}
    kinds = {name: _KINDS.get(frame[name].dtype.kind, "text") for name in names}
    reading = replace(wanted, kinds=kinds, **agreed)
    return Table(
        frame, grid.notes + notes, given, reading, grid.sheets, column_formats, grid, digest
    )


def _cells(grid: Grid) -> pd.DataFrame:
    texts = {name: pd.array(as_text(array), dtype=TEXT) for name, array in grid.columns.items()}
    return pd.DataFrame(texts, copy=False)
