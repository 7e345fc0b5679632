"""Rows whose length is not the table's: which are evened out, and which are refused."""

import re
from dataclasses import dataclass, field

from pucore._core.errors import InputError
from pucore._core.wording import Doubt, counted
from pucore.tables.reading.header import VALUE, filled, is_value
from pucore.tables.reading.options import Row

_KEPT = 200
_HABIT = 3  # so many short rows are a way of writing, and fewer a fault
_KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|number|key|name|code|index|row|record|case|sample|subject|patient"
    r"|person|participant|respondent|customer|user|item|gene))\W*$|[a-z]I[Dd]$"
)


def row_names_note(header: Row, rows: list[Row], start: bytes) -> str:
    """R leaves out the name above its row names. Any other short header is refused.

    ``start`` is how the file begins, which shows its quoting.
    """
    first, last = ([cells[end].strip() for _, cells in rows] for end in (0, -1))
    note = (
        "The header is one name short, so the first column is taken for row names, as R writes "
        "them. If the last has no name instead, turn off the option for row names."
    )
    if len(set(first)) == len(first) and not any(re.fullmatch(r"-?\d*[.,]\d+", c) for c in first):
        if re.match(rb'".*\n"\d+"(.*")?[,;\t ]-?\d', start):  # only R quotes just the first number
            return note
        numbers = all(VALUE.fullmatch(cell) for _, cells in rows for cell in cells[1:])
        counts = first == [str(number) for number in range(1, len(first) + 1)]
        words = (numbers or b"\t" in start) and not any(map(VALUE.fullmatch, first))
        remarks = not all(last) or any(re.search(r"[^\W\d] ", cell) for cell in last)
        like_r = start.startswith(b'"') or ((counts or words) and not remarks)
        if like_r and not _KEY_NAME.search(header[1][0]):
            return Doubt(note)
    remedy = "Mend the header, or set the option for row names to say which column has no name."
    raise uneven_header(header, len(header[1]) + 1, remedy)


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
            ends_blank, whole = self.ends_blank, self.full + self.long
            if self.short and (ends_blank or not _is_habit(self.short, whole)):
                raise self._refusal(self.short[0])
            if self.long and ends_blank and not _is_habit(self.long, self.full):
                raise self._refusal(self.long[0])
        line = min(self.short + self.long)[0]
        return [
            f"Evened out the empty cells at the end of {counted(self.uneven, 'row')}, first on "
            f"line {line:,}."
        ]

    def _refusal(self, row: Row) -> InputError:
        beyond = filled(row[1][self.width :])
        even = " If only empty cells differ, allow ragged rows." * (not beyond)
        return InputError(
            f"Line {row[0]:,} has {counted(len(row[1]), 'cell')}, but the table has "
            f"{counted(self.width, 'column')}. Mend or delete that line; a cell that holds the "
            f"separator needs quotation marks around it, or another quoting.{even}"
        )


def _is_habit(uneven: list[Row], others: list[Row]) -> bool:
    """Whether there are several such rows, with values and words where the others have them."""
    kinds, usual = (
        {pair for _, cells in rows for pair in enumerate(map(is_value, cells))}
        for rows in (uneven, others)
    )
    return len(uneven) >= _HABIT and all(kind is None for _, kind in kinds - usual)
