"""A script that prints how much text the workbook on its input holds, and each sheet's extent.

The parser copies a repeated text into every cell, and ends its process when memory runs out. So it
is tried here first, with only as many bytes of memory as the argument gives.
"""

import io
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook

if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # not every system has such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
    with suppress(CalamineError):  # the caller meets the damage too, and names it
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        for sheet in map(book.get_sheet_by_name, book.sheet_names):
            rows = sheet.iter_rows() if sheet.height else ()
            size = sum(len(cell) for row in rows for cell in row if isinstance(cell, str))
            print(size, *(last + 1 for last in sheet.end or (0, 0)))
