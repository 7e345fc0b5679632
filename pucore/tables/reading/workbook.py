"""Reads one sheet of an Excel or OpenDocument workbook."""

import datetime
import io
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pucore._core.errors import InputError, check_choice
from pucore._core.wording import Note, listed, private, quoted
from pucore.tables.reading import options
from pucore.tables.reading.layout import Grid, find_table
from pucore.tables.reading.options import MAX_STORED_CELLS, ReadingOptions, Row, check_size

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_XML_OVERHEAD = 5  # a sheet's XML is about this many times the size of the same table as CSV
_CELL_BYTES = 20  # the least XML that a cell with a value takes
_EMPTIEST, _SMALL_SHEET = 0.02, 2_000_000  # a larger and emptier sheet has a stray cell


def read_sheet(data: bytes, given: ReadingOptions, expected: Collection[str]) -> Grid:
    """The table on the sheet that is named, or else on the visible one with the most cells."""
    try:
        _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = [check_choice("sheet", given.sheet, names)] if given.sheet else shown or names
        sheet = max(map(book.get_sheet_by_name, wanted or [""]), key=lambda s: s.height * s.width)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        fault = "The workbook is damaged, cut short or locked by a password."
        raise InputError(f"{fault} Save it again, or as CSV.") from error
    others, exact = listed([name for name in names if name != sheet.name]), set[str]()
    which = f"the sheet {quoted(sheet.name)}{others and f', not {others}'}"
    notes = [
        Note("Read ", private(which, f"sheet {names.index(sheet.name) + 1} of {len(names)}"), ".")
    ]
    rows = islice(_rows(sheet, exact), given.skip_rows, None)
    try:
        grid = find_table(rows, replace(given, separator=None), expected)
    except InputError as error:
        way = others and f" Or choose another sheet than {quoted(sheet.name)}: {others}."
        raise InputError(f"{error}{way}") from error
    settled = grid.options | {"encoding": None, "separator": None, "sheet": sheet.name}
    return replace(grid, notes=notes + grid.notes, options=settled, sheets=names, exact=exact)


def _rows(sheet: CalamineSheet, exact: set[str]) -> Iterator[Row]:
    """A value that is merged down a column holds for each of its rows; a merged name does not."""
    rows, repeated = sheet.to_python(skip_empty_area=False), 0
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if top > (sheet.start or (0, 0))[0] else ():
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]
                check_size(size=(repeated := repeated + len(str(row[column]))))
    for line, row in enumerate(rows, 1):
        exact.update(str(cell) for cell in row if type(cell) is float and str(cell)[-4:-3] == ".")
        yield line, list(map(_as_text, row[(sheet.start or (0, 0))[1] :]))


def _check_extent(data: bytes) -> None:
    """Measure the sheets first: the parser allots memory to every cell up to the farthest one."""
    if not data.startswith(b"PK"):
        _measure_in_subprocess(data, len(data))
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(size=(size := sum(part.file_size for part in archive.infolist())) // _XML_OVERHEAD)
    for part in (archive.open(name) for name in archive.namelist() if "worksheets/" in name):
        rows, columns, count, tail = 0, 0, 0, b""
        while block := part.read(2**20):
            block, tail = tail + block, block[-200:]
            if cells := re.findall(rb'\br="([A-Z]{1,3})(\d+)"[^>/]*>', block):
                letters, numbers = map(set, zip(*cells, strict=True))
                last = max(letters, key=lambda name: (len(name), name))[::-1]
                columns = max(columns, sum((c - ord("@")) * 26**k for k, c in enumerate(last)))
                rows, count = max(rows, *map(int, numbers)), count + len(cells)
        if rows * columns > min(MAX_STORED_CELLS, max(_SMALL_SHEET, count / _EMPTIEST)):
            raise InputError(
                f"A sheet reaches to row {rows:,} and column {columns:,}, with about {count:,} "
                "cells filled, which is too much to read. Delete stray cells, or save it as CSV."
            )
    # At worst, every cell of an .xlsx refers to its longest text. Other formats have no such bound.
    names, longest = archive.namelist(), _CELL_BYTES
    if "xl/sharedStrings.xml" in names and size < options.MAX_MEGABYTES * 2**20:
        longest = max(longest, *map(len, archive.read("xl/sharedStrings.xml").split(b"si>")))
    elif "xl/workbook.xml" not in names or any("sharedstr" in name.lower() for name in names):
        longest = options.MAX_MEGABYTES * 2**20
    if size / _CELL_BYTES * longest > options.MAX_MEGABYTES * 2**20:
        _measure_in_subprocess(data, size)


def _measure_in_subprocess(data: bytes, size: int) -> None:
    """Measure a workbook of this unpacked ``size`` in a process that may run out of memory."""
    script = Path(__file__).with_name("measure_workbook.py")
    command = [sys.executable, "-P", str(script), str(2**30 + 3 * size)]
    if (tried := subprocess.run(command, input=data, capture_output=True, check=False)).returncode:
        raise InputError(options.TOO_LARGE)
    for text, rows, columns in (map(int, line.split()) for line in tried.stdout.splitlines()):
        check_size(size=text, rows=rows, columns=min(columns, options.MAX_COLUMNS))


def _as_text(cell: object) -> str:
    """A cell as a spreadsheet would save it, with dates in ISO form."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
