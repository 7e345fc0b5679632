"""Turns one sheet of an .xlsx workbook into rows of text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from pucore._core.errors import InputError, check_choice
from pucore.tables.reading import options
from pucore.tables.reading.options import Row, check_size

MAX_SHEET_CELLS = 50_000_000
_XML_OVERHEAD = 5  # a sheet's XML is about this many times the size of the same table as CSV
_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d+)"[^>/]*>')
_DAMAGED = "The workbook is damaged or cut short. Save it again, as .xlsx or CSV."


def is_archive(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def split_sheet(data: bytes, sheet: str | None, skip: int) -> tuple[Iterator[Row], str, list[str]]:
    """The rows of a sheet after the first ``skip``, its name, and the names of all sheets.

    The default is the visible sheet with the most cells, which passes over a cover sheet.
    """
    try:
        _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if sheet is None:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = map(book.get_sheet_by_name, shown or names)
            found = max(sheets, key=lambda s: s.height * s.width, default=None)
        else:
            found = book.get_sheet_by_name(check_choice("sheet", sheet, names))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(_DAMAGED) from error
    if found is None:
        raise InputError(_DAMAGED)
    rows = enumerate(found.iter_rows() if found.height else (), start=1)
    texts = ((line, [_as_text(cell) for cell in row]) for line, row in rows if line > skip)
    return texts, found.name, names


def _check_extent(data: bytes) -> None:
    """Measure the sheets first: the parser allots memory to every cell up to the farthest one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "This is a zip archive, not an .xlsx workbook. Unpack it, or save the table as "
                "CSV, TSV or .xlsx."
            )
        check_size(size=sum(part.file_size for part in archive.infolist()) // _XML_OVERHEAD)
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            rows = columns = 0
            with archive.open(name) as part:
                tail = b""
                while block := part.read(2**20):
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters, numbers = zip(*cells, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        columns = max(columns, *map(_column_number, set(letters)))
                    tail = block[-200:]
            if columns > options.MAX_COLUMNS or rows * columns > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet reaches to row {rows:,} and column {columns:,}; the limits are "
                    f"{options.MAX_COLUMNS:,} columns and {MAX_SHEET_CELLS:,} cells. Delete any "
                    "stray cells, or save the table as CSV."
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
