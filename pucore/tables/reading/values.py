"""Decides what each column holds, and turns its cells into numbers, dates or tidy text.

A column is reduced to its distinct texts first, so that each is parsed once.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import counted, listed, quoted
from pucore.tables.reading.dates import parse_dates
from pucore.tables.reading.marks import MISSING, MISSING_AMONG_NUMBERS
from pucore.tables.reading.numbers import Numbers, matches, parse_numbers
from pucore.tables.reading.options import DECIMALS, ReadingOptions

_MOSTLY = 0.9  # the share of its filled cells that makes a column one of numbers, or of dates
_PROBE = 300  # so many texts show whether a column is worth parsing whole
_FEW_LEVELS = 12


@dataclass(frozen=True)
class Habits:
    """The decimal mark and the order of dates that a file's unambiguous cells show."""

    decimal: str | None = None
    day_first: bool | None = None


def tidy(cells: pa.Array | pa.ChunkedArray) -> Any:
    """Trim texts, and give accents and no-break spaces one spelling."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFC"), r"\p{Zs}", " ")
        cells = pc.replace_substring_regex(cells, "[\u200b\ufeff]", "")
    return pc.utf8_trim_whitespace(cells)


class _Column:
    def __init__(self, name: str, cells: pa.ChunkedArray, reading: ReadingOptions) -> None:
        encoded = tidy(cells).combine_chunks().dictionary_encode()
        self.name, self.reading = name, reading
        self.texts, self.codes = encoded.dictionary, encoded.indices.to_numpy()
        self.counts = np.bincount(self.codes)
        self.blank = self._among(MISSING_AMONG_NUMBERS)
        self.notes: list[str] = []
        if reading.kinds.get(name, "number") == "number":
            self._drop_unit()
        self.kind = reading.kinds.get(name) or self._guess_kind()

    @cached_property
    def numbers(self) -> Numbers:
        return parse_numbers(pc.if_else(self.blank, "0", self.texts))

    @cached_property
    def dates(self) -> tuple[Array, Array]:
        return parse_dates(self.texts)

    def _among(self, usual: frozenset[str]) -> Array:
        given = self.reading.missing
        marks = usual if given is None else {"", *(mark.strip().lower() for mark in given)}
        found = pc.is_in(pc.utf8_lower(self.texts), pa.array(sorted(marks), self.texts.type))
        return found.to_numpy(zero_copy_only=False)

    def _share(self, which: Array) -> float:
        return self.counts[which & ~self.blank].sum() / self.counts[~self.blank].sum()

    def _example(self, which: Array) -> str:
        first = int(np.argmax(which))
        return f"{quoted(self.texts[first].as_py())} in row {np.argmax(self.codes == first) + 1:,}"

    def _note(self, text: str) -> None:
        self.notes.append(text)

    def _drop_unit(self) -> None:
        """Take a unit such as "kg" off the numbers, if every one of them has the same."""
        filled = self.texts.filter(~self.blank)
        first = filled[0].as_py() if len(filled) else ""
        found = re.fullmatch(r"[-+]?[\d.,]+( [^\d\s%]{1,10})", first)
        if not found or (len(filled) <= _FEW_LEVELS and self.name not in self.reading.kinds):
            return
        measures = matches(filled, r"^[-+]?[\d.,]+ \S+$").all()
        if measures and pc.all(pc.ends_with(filled, found[1])).as_py():
            self.texts = pc.replace_substring(self.texts, found[1], "")
            self._note(f"dropped the unit {quoted(found[1].strip())}.")

    def _guess_kind(self) -> str:
        filled = self.texts.filter(~self.blank)
        probe = filled[:: len(filled) // _PROBE + 1]
        if not matches(probe, r"\d").any():
            return "text"
        if len(probe) == len(filled) or parse_numbers(probe).readable.mean() > 0.2:
            readable = self.numbers.readable
            if matches(filled, r"^\d+$").all() and matches(filled, r"^(0\d{2,}|\d{17,})$").any():
                self._note(
                    "kept as text, since its digits are codes (leading zeros, or very long)."
                )
                return "text"
            # A scale like 0, 1, 2, 3+ is a set of categories, not numbers with a fault.
            scale = len(filled) <= _FEW_LEVELS and self.counts[~readable].sum() > 2
            if self._share(readable) >= _MOSTLY and not scale:
                return "number"
            if self._share(readable) >= 0.5:
                self._note(f"read as text, since it has words like {self._example(~readable)}.")
        dated = np.isnat(np.fmin(*parse_dates(probe))).mean() < 0.8
        return (
            "date" if dated and self._share(~np.isnat(np.fmin(*self.dates))) >= _MOSTLY else "text"
        )

    def decimal_shown(self) -> str | None:
        """The decimal mark that most of this column's unambiguous numbers need."""
        if self.kind != "number":
            return None
        point, comma = (self.counts[self.numbers.needing(mark)].sum() for mark in ".,")
        return None if point == comma else "." if point > comma else ","

    def order_shown(self) -> bool | None:
        """Whether this column's dates can only be day first (True) or month first (False)."""
        if self.kind != "date":
            return None
        day, month = (~np.isnat(dates) for dates in self.dates)
        only_day, only_month = (day & ~month).any(), (month & ~day).any()
        return None if only_day == only_month else bool(only_day)

    def _note_blanks(self, blank: Array, unreadable: Array | None = None) -> None:
        if marks := [mark for mark in self.texts.filter(blank).to_pylist() if mark]:
            self._note(f"{listed(marks)} read as missing.")
        if unreadable is not None and (unreadable := unreadable & ~blank).any():
            cells = counted(self.counts[unreadable].sum(), "cell")
            self._note(f"{cells} not a {self.kind}, like {self._example(unreadable)}, left blank.")

    def as_numbers(self, habits: Habits, separator: str | None) -> Array:
        numbers, given = self.numbers, self.reading.decimal
        mark = DECIMALS.get(given or "", given) or self.decimal_shown()
        if mark is None and numbers.ambiguous.any():
            mark = habits.decimal or self._usual_mark(separator)
            first = numbers.under(mark)[numbers.ambiguous][0]
            self._note(f"took {self._example(numbers.ambiguous)} to mean {first:g}.")
        if numbers.needing(".").any() and numbers.needing(",").any():
            odd = numbers.needing("," if mark == "." else ".")
            self._note(f"mixes decimal points and commas; see {self._example(odd)}.")
        values = np.where(self.blank, np.nan, numbers.under(mark or "."))
        if (percent := numbers.percent & ~np.isnan(values)).any():
            if (np.abs(values[~percent]) > 1).any():
                self._note("only some cells have a percent sign, so 12% is read as 12.")
            else:
                values[percent] /= 100
                self._note("percentages are read as fractions, so 12% is 0.12.")
        if numbers.currencies:
            caution = " Its amounts are not converted." if len(numbers.currencies) > 1 else ""
            self._note(f"dropped the currency sign {listed(numbers.currencies)}.{caution}")
        self._note_blanks(self.blank, np.isnan(values))
        whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
        return (values.astype(np.int64) if whole else values)[self.codes]

    def _usual_mark(self, separator: str | None) -> str:
        """The mark that goes with the separator, when nothing in the file shows it."""
        has_comma = matches(self.texts.filter(self.numbers.ambiguous), ",").any()
        if separator == "," or has_comma == (separator == ";"):
            return "," if separator == ";" else "."
        raise InputError(
            f"In column {quoted(self.name)}, {self._example(self.numbers.ambiguous)} is ambiguous: "
            "its mark may be a decimal mark or a thousands separator. Set the decimal mark to "
            "point or comma."
        )

    def as_dates(self, habits: Habits) -> Array | None:
        """The moments, or None if nothing shows whether the day or the month comes first."""
        day, month = self.dates
        moments = np.fmin(day, month)
        if (ambiguous := ~np.isnat(day) & ~np.isnat(month) & (day != month)).any():
            dotted = matches(self.texts.filter(ambiguous), r"^\d+\.").all() or None
            clues = (self.reading.day_first, self.order_shown(), habits.day_first, dotted)
            day_first = next((clue for clue in clues if clue is not None), None)
            if day_first is None:
                self._note(
                    f"kept as text, since {self._example(ambiguous)} is ambiguous: the day or the "
                    "month may come first. Set the order of dates."
                )
                return None
            moments = day if day_first else month
            self._note(f"read as dates, {'day' if day_first else 'month'} first.")
        else:
            self._note("read as dates.")
        self._note_blanks(self.blank, np.isnat(moments))
        return np.where(self.blank, np.datetime64("NaT"), moments)[self.codes]

    def as_text(self) -> Any:
        texts, blank = self.texts, self._among(MISSING)
        others = texts.filter(~blank)
        if self.reading.missing is None and len(others) > 1 and matches(others, "^[A-Z]{2}$").any():
            codes = matches(others, "^[A-Z]{2,5}$").all() and not matches(others, "^YES$").any()
            if codes and (namibia := matches(texts, "^NA$")).any():
                blank = blank & ~namibia
                self._note("“NA” is kept as a value, since the others are codes like it.")
        self._note_blanks(blank)
        if self.name not in self.reading.kinds and len(texts) <= max(
            _FEW_LEVELS, len(self.codes) / 4
        ):
            keys = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), ".")
            group = pc.if_else(blank, "?", keys).dictionary_encode().indices.to_numpy()
            commonest = pd.Series(self.counts).groupby(group).transform("idxmax").to_numpy()
            if (respelled := (commonest != np.arange(len(texts))) & ~blank).any():
                usual = quoted(texts[commonest[np.argmax(respelled)]].as_py())
                self._note(f"merged spellings, such as {self._example(respelled)} with {usual}.")
                texts = texts.take(commonest)
            if matches(keys.filter(~blank), "^(true|false)$").all():
                texts = pc.utf8_capitalize(keys)
        return pd.array(pc.if_else(blank, None, texts).take(self.codes), dtype="str")


def convert_columns(
    cells: Mapping[str, pa.ChunkedArray],
    reading: ReadingOptions,
    separator: str | None,
    known: Habits,
) -> tuple[pd.DataFrame, Habits, list[str]]:
    """The typed frame, the file's habits and the notes. ``known`` fills in what it lacks."""
    columns = []
    for name, column_cells in cells.items():
        checkpoint()
        columns.append(_Column(name, column_cells, reading))
    marks = {column.decimal_shown() for column in columns} - {None}
    orders = {column.order_shown() for column in columns} - {None}
    given = DECIMALS.get(reading.decimal or "", reading.decimal)
    habits = Habits(
        given or (marks.copy().pop() if len(marks) == 1 else known.decimal),
        orders.pop() if len(orders) == 1 else known.day_first,
    )
    notes = []
    if commas := [column.name for column in columns if column.decimal_shown() == ","]:
        notes.append(f"Read decimal commas in {listed(commas)}.")
    converted = {}
    names_by_note: dict[str, list[str]] = {}
    while columns:  # each column's working arrays are freed as it is finished
        checkpoint()
        column, values = columns.pop(0), None
        if column.kind == "number":
            values = column.as_numbers(habits, separator)
        elif column.kind == "date":
            values = column.as_dates(habits)
        converted[column.name] = column.as_text() if values is None else values
        for note in column.notes:
            names_by_note.setdefault(note, []).append(column.name)
    notes += [f"{listed(names)}: {note}" for note, names in names_by_note.items()]
    return pd.DataFrame(converted, copy=False), habits, notes
