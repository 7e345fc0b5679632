"""Turns one sheet of an Excel or OpenDocument workbook into rows of text."""

import datetime
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pucore._core.errors import InputError, check_choice
from pucore._core.wording import listed, quoted
from pucore.tables.reading.options import MAX_COLUMNS, MAX_STORED_CELLS, Row, check_size

_XML_OVERHEAD = 5  # a sheet's XML is about this many times the size of the same table as CSV
_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d+)"[^>/]*>')
_EMPTIEST, _SMALL_SHEET = 0.02, 2_000_000  # a large sheet with a smaller share filled has a stray
_THREE_DECIMALS = re.compile(r"-?\d{1,3}\.\d{3}")
_DAMAGED = "The workbook is damaged, cut short or locked by a password. Save it again, or as CSV."


@dataclass
class Sheet:
    """Rows of text, the sheet's name, and all the sheets' names.

    As the rows are read, ``exact`` gathers the number cells whose text could be misread.
    """

    name: str
    names: list[str]
    notes: list[str]
    rows: Iterator[Row] = field(init=False)
    exact: set[str] = field(default_factory=set)


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def split_sheet(data: bytes, name: str | None, skip: int) -> Sheet:
    """A sheet after its first ``skip`` rows: by default the visible one with the most cells."""
    try:
        if data.startswith(b"PK"):
            _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if name is None:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = map(book.get_sheet_by_name, shown or names)
            found = max(sheets, key=lambda s: s.height * s.width, default=None)
        else:
            found = book.get_sheet_by_name(check_choice("sheet", name, names))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(_DAMAGED) from error
    if found is None:
        raise InputError(_DAMAGED)
    others = [other for other in names if other != found.name]
    note = f"Read the sheet {quoted(found.name)}{f', not {listed(others)}' if others else ''}."
    sheet = Sheet(found.name, names, [note])
    sheet.rows = islice(_rows(found, sheet), skip, None)
    return sheet


def _rows(found: CalamineSheet, sheet: Sheet) -> Iterator[Row]:
    """A value that is merged down a column holds for each of its rows; a merged name does not."""
    left, merged = (found.start or (0, 0))[1], defaultdict(list)
    for (top, column), (bottom, _) in found.merged_cell_ranges or ():
        if bottom > top > (found.start or (0, 0))[0]:
            merged[top].append((column - left, bottom))
    if merged:
        sheet.notes.append("Cells that are merged down a column give their value to each row.")
    running: list[tuple[int, int, str]] = []
    for index, row in enumerate(found.iter_rows() if found.height else ()):
        cells = list(map(_as_text, row))
        numbers = (text for text, cell in zip(cells, row, strict=True) if isinstance(cell, float))
        sheet.exact.update(filter(_THREE_DECIMALS.fullmatch, numbers))
        running = [entry for entry in running if index <= entry[1]]
        running += [(j, end, cells[j]) for j, end in merged.get(index, ()) if 0 <= j < len(cells)]
        for j, _, text in running if any(cells) else ():
            cells[j] = text
        yield index + 1, cells


def _check_extent(data: bytes) -> None:
    """Measure the sheets first: the parser allots memory to every cell up to the farthest one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(size=sum(part.file_size for part in archive.infolist()) // _XML_OVERHEAD)
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            rows = columns = count = 0
            with archive.open(name) as part:
                tail = b""
                while block := part.read(2**20):
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters, numbers = zip(*cells, strict=True)
                        rows, count = max(rows, *map(int, set(numbers))), count + len(cells)
                        columns = max(columns, *map(_column_number, set(letters)))
                    tail = block[-200:]
            most = min(MAX_STORED_CELLS, max(_SMALL_SHEET, count / _EMPTIEST))
            if columns > MAX_COLUMNS or rows * columns > most:
                raise InputError(
                    f"A sheet reaches to row {rows:,} and column {columns:,}, with about {count:,} "
                    "cells filled, which is too much to read. Delete any stray cells, or save the "
                    "table as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(cell: object) -> str:
    """A cell as a spreadsheet would save it, with dates in ISO form."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
