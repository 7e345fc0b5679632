"""Rows whose length is not the table's: which are evened out, and which are refused."""

import re
from dataclasses import dataclass, field

from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.tables.reading.header import VALUE, filled
from pucore.tables.reading.marks import MISSING_AMONG_NUMBERS
from pucore.tables.reading.options import Row

_KEPT = 200
_HABIT = 3  # so many short rows are a way of writing, and fewer a fault


def has_row_names(header: Row, rows: list[Row], quoted: bool) -> bool:
    """R leaves out the name above its row names. Any other short header is refused."""
    first, last = ([cells[end].strip() for _, cells in rows] for end in (0, -1))
    numbers = all(VALUE.fullmatch(cell) for _, cells in rows for cell in cells[1:])
    counts = first == [str(number) for number in range(1, len(first) + 1)]
    if (
        len(set(first)) == len(first)
        and all(last)
        and not re.search(r"(?i)(^|[\W_])(id|no|nr|key|name)\W*$", header[1][0])
        and not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in first)
        and (quoted or counts or (numbers and not any(map(VALUE.fullmatch, first))))
    ):
        return True
    raise uneven_header(
        header,
        len(header[1]) + 1,
        "Mend the header, or set the option for row names to say which column has no name.",
    )


def uneven_header(
    header: Row, width: int, remedy: str = "Mend the header, or set the separator."
) -> InputError:
    return InputError(
        f"The header on line {header[0]:,} names {counted(len(header[1]), 'column')}, but the rows "
        f"below it have {counted(width, 'cell')}. {remedy}"
    )


@dataclass
class Evener:
    """Gives every row ``width`` cells, and then asks the file whether that moved no value.

    Empty cells at the end may be left out if no row writes one. They may be added if no row ends
    in one, since a value that a stray separator pushed along would then show.
    """

    width: int
    allowed: bool | None
    full: list[Row] = field(default_factory=list)
    short: list[Row] = field(default_factory=list)
    long: list[Row] = field(default_factory=list)
    uneven: int = 0
    ends_blank: bool = False

    def __call__(self, rows: list[Row]) -> list[list[str]]:
        width = self.width
        full = [row for row in rows if len(row[1]) == width]
        self.full += full[: _KEPT - len(self.full)]
        self.ends_blank = self.ends_blank or not all(cells[-1].strip() for _, cells in full)
        if len(full) == len(rows):
            return [cells for _, cells in rows]
        for row in (row for row in rows if len(row[1]) != width):
            if self.allowed is False or filled(row[1][width:]):
                raise self._refusal(row)
            kept = self.short if len(row[1]) < width else self.long
            kept += [row] * (len(kept) < _KEPT)
            self.uneven += 1
        return [(cells + [""] * (width - len(cells)))[:width] for _, cells in rows]

    def notes(self, header: Row | None) -> list[str]:
        if not self.uneven:
            return []
        if not self.allowed:
            if len(self.short) > 1 and not (self.full or self.long) and header:
                raise uneven_header(header, len(self.short[0][1]))
            habit = len(self.short) >= _HABIT and _kinds(self.short) <= _kinds(
                self.full + self.long
            )
            if self.short and (self.ends_blank or not habit):
                raise self._refusal(self.short[0])
            if self.long and self.ends_blank and not _kinds(self.long) <= _kinds(self.full):
                raise self._refusal(self.long[0])
            if self.long and self.ends_blank and len(self.long) < _HABIT:
                raise self._refusal(self.long[0])
        line = min(self.short + self.long)[0]
        return [
            f"Evened out the empty cells at the end of {counted(self.uneven, 'row')}, first on "
            f"line {line:,}."
        ]

    def _refusal(self, row: Row) -> InputError:
        even = (
            ""
            if filled(row[1][self.width :])
            else " If only empty cells differ, allow ragged rows."
        )
        return InputError(
            f"Line {row[0]:,} has {counted(len(row[1]), 'cell')}, but the table has "
            f"{counted(self.width, 'column')}. Mend or delete that line; a cell that holds the "
            f"separator needs quotation marks around it, or another quoting.{even}"
        )


def _kinds(rows: list[Row]) -> set[tuple[int, bool]]:
    """Which columns hold values, and which hold words."""
    cells = ((j, cell.strip().lower()) for _, row in rows for j, cell in enumerate(row))
    return {(j, bool(VALUE.fullmatch(c))) for j, c in cells if c not in MISSING_AMONG_NUMBERS}
