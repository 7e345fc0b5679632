"""How a file is to be read, and how large it may be."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from pucore._core.errors import InputError, check_choice, check_count

MAX_MEGABYTES = 250
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
SAMPLE_ROWS = 200  # the rows at the top, from which the layout is guessed
MAX_STORED_CELLS = 50_000_000  # of a sheet or a binary table, whose size in bytes says little
TOO_LARGE = "The table is too large to hold in memory once unpacked. Keep fewer rows or columns."

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
SEPARATORS |= {"space": " ", "spaces": "  "}
QUOTES = ("double", "single", "backslash", "none")
DECIMALS = {"point": ".", "comma": ","}
KINDS = ("number", "date", "text")

Row: TypeAlias = tuple[int, list[str]]  # the line that a row starts on, and its cells


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """The choices made in reading a file. What is None is guessed.

    Attributes
    ----------
    encoding : a codec's name, such as "utf-8" or "cp1251".
    separator : one character, or a key of ``SEPARATORS``.
    quote : how a cell holds the separator: within "double" or "single" quotation marks, within
        double ones with a "backslash" before any inside, or "none".
    sheet : the name of a workbook's sheet.
    skip_rows : how many lines lie above the table.
    header : whether the table's first row names the columns.
    row_names : where the header is one name short, whether the first column lacks it or the last.
    ragged : whether rows may leave out empty cells at their end, or have some to spare.
    skip_footer : how many rows at the end, such as totals, are not data.
    decimal : the decimal mark, "point" or "comma" (or the character).
    day_first : whether 01/02/2024 is the first of February.
    missing : the words or numbers that stand for a missing value, in place of the usual ones.
    kinds : "number", "date" or "text" by column name. Text given here keeps its letter case.
    """

    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    row_names: bool | None = None
    ragged: bool | None = None
    skip_footer: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise InputError(
                    f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16, cp1252 or cp1251."
                ) from None
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            check_choice("separator", self.separator, SEPARATORS)
        if self.quote is not None:
            check_choice("quoting", self.quote, QUOTES)
        if self.decimal not in (None, *DECIMALS.values()):
            check_choice("decimal mark", self.decimal, DECIMALS)
        for name in ("skip_rows", "skip_footer"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), 0)
        for name in ("header", "row_names", "ragged", "day_first"):
            if getattr(self, name) not in (None, True, False):
                raise InputError(f"{name} must be True, False or None.")
        if self.missing is not None:
            if isinstance(self.missing, str) or not isinstance(self.missing, Iterable):
                raise InputError(f"missing must be a list, such as [{self.missing!r}].")
            object.__setattr__(self, "missing", tuple(map(str, self.missing)))
        for kind in self.kinds.values():
            check_choice("kind of column", kind, KINDS)


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse more bytes, rows or columns than the limits, or more cells if both are given."""
    for count, limit, what in (
        (size / 2**20, MAX_MEGABYTES, "MB of data"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_STORED_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has more than {limit:,} {what}, which is the limit. Keep fewer rows or "
                "columns."
            )
