"""Decides whether a column holds numbers, dates or text, by its own cells alone.

A column is reduced to its distinct texts first, so that each is parsed once.
"""

import re
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array
from pucore._core.wording import Doubt, quoted
from pucore.tables.reading.dates import as_seconds, parse_dates, serial_dates
from pucore.tables.reading.marks import MISSING_AMONG_NUMBERS
from pucore.tables.reading.numbers import LIMIT, Numbers, matches, parse_numbers

FEW_LEVELS = 12
_MOSTLY = 0.9  # the share of its filled cells that makes a column one of numbers, or of dates
_PROBE = 300  # so many texts show whether a column is worth parsing whole
_FEW_WORDS = 3
_AS_NUMBERS = "To use it as numbers, set its kind."


def tidy(cells: pa.Array | pa.ChunkedArray) -> Any:
    """Trim texts, and give accents and no-break spaces one spelling."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        # Older versions of pyarrow's utf8_normalize never compose.
        composed = pa.array([normalize("NFC", cell) for cell in cells.to_pylist()], cells.type)
        cells = pa.chunked_array(composed) if isinstance(cells, pa.ChunkedArray) else composed
        cells = pc.replace_substring_regex(cells, r"\p{Zs}", " ")
        cells = pc.replace_substring_regex(cells, "[\u200b\ufeff]", "")
    return pc.utf8_trim_whitespace(cells)


class Cells:
    """A column's distinct ``texts``, their ``counts``, each row's ``codes``, and its ``kind``."""

    def __init__(
        self, name: str, cells: pa.ChunkedArray, kind: str | None, missing: tuple[str, ...] | None
    ) -> None:
        encoded = tidy(cells).combine_chunks().dictionary_encode()
        self.name, self.given_kind, self.missing = name, kind, missing
        self.texts, self.codes = encoded.dictionary, encoded.indices.to_numpy()
        self.counts = np.bincount(self.codes)
        self.blank = self.among({*MISSING_AMONG_NUMBERS, *(missing or ())})
        self.notes: list[str] = []
        if kind in (None, "number") and self._drop_unit():
            kind = "number"
        self.kind = kind or self._guess_kind()

    @cached_property
    def numbers(self) -> Numbers:
        return parse_numbers(pc.if_else(self.blank, "0", self.texts))

    @cached_property
    def dates(self) -> tuple[Array, Array]:
        """Day first and month first. Among dates, a day number is a date that lost its format."""
        serial = serial_dates(self.texts)
        day, month = (np.where(np.isnat(d), serial, d) for d in parse_dates(self.texts))
        return day, month

    def among(self, marks: set[str] | frozenset[str]) -> Array:
        wanted = pa.array(sorted({"", *(m.strip().lower() for m in marks)}), self.texts.type)
        return pc.is_in(pc.utf8_lower(self.texts), wanted).to_numpy(zero_copy_only=False)

    def example(self, which: Array) -> str:
        first = int(np.argmax(which))
        return f"{quoted(self.texts[first].as_py())} in row {np.argmax(self.codes == first) + 1:,}"

    def _share(self, which: Array) -> float:
        return self.counts[which & ~self.blank].sum() / self.counts[~self.blank].sum()

    def _drop_unit(self) -> bool:
        """Take a unit such as "kg" off the numbers, if all have the same; make times seconds."""
        filled = self.texts.filter(~self.blank)
        if matches(filled[: _FEW_WORDS * 3], r"^(\d+ days?,? )?\d+:\d\d").any():
            timed = ~np.isnan(seconds := as_seconds(self.texts))
            if timed.any() and (self.given_kind or self._share(timed) >= _MOSTLY):
                first = f"{quoted(self.texts.filter(timed)[0].as_py())} is {seconds[timed][0]:g}"
                self.notes.append(f"times are read as seconds, so {first}.")
                self.texts = pc.if_else(timed, pa.array(seconds).cast(self.texts.type), self.texts)
                return True
        found = len(filled) and re.fullmatch(r"[-+]?[\d.,]+( [^\d\s%]{1,10})", filled[0].as_py())
        if found and (len(filled) > FEW_LEVELS or self.given_kind):
            measures = matches(filled, r"^[-+]?[\d.,]+ \S+$").all()
            if measures and pc.all(pc.ends_with(filled, found[1])).as_py():
                self.texts = pc.replace_substring(self.texts, found[1], "")
                self.notes.append(f"dropped the unit {quoted(found[1].strip())}.")
        return False

    def _guess_kind(self) -> str:
        filled = self.texts.filter(~self.blank)
        probe = filled[:: len(filled) // _PROBE + 1]
        if not matches(probe, r"\d").any():
            return "text"
        if self._holds_dates(probe):
            return "date"
        if len(probe) < len(filled) and parse_numbers(probe).readable.mean() <= 0.2:
            return "text"
        readable, few = self.numbers.readable, len(filled) <= FEW_LEVELS
        if (share := self._share(readable)) < 0.5:
            return "text"
        if codes := self._codes(filled, few):
            self.notes.append(f"kept as text, since it looks like {codes}. {_AS_NUMBERS}")
            return "text"
        # A scale like 0, 1, 2, 3+ is a set of categories, not numbers with a fault.
        scale = few and (self.counts[~readable].sum() > 2 or matches(filled, LIMIT).any())
        stand_ins = np.sum(~readable) <= _FEW_WORDS and np.sum(readable) > FEW_LEVELS + _FEW_WORDS
        amounts = matches(self.texts.filter(~readable), r"\d").any()  # such as "over 89"
        if (stand_ins and not amounts) or (share >= _MOSTLY and not scale):
            return "number"
        if not readable.all():
            words = self.example(~readable)
            self.notes.append(f"read as text, since it has words like {words}. {_AS_NUMBERS}")
        return "text"

    def _holds_dates(self, probe: pa.Array) -> bool:
        if not matches(probe, r"\d[-/.: ]\w+[-/.: ,]|\d\d\d\d-\d\d|[A-Za-z]{3}|^\d{8}$").any():
            return False
        dated = ~np.isnat(np.fmin(*parse_dates(probe)))
        if matches(probe, r"^\d+$").all():  # 20220205, unless any one is no date
            return bool(dated.all()) and self._share(~np.isnat(self.dates[0])) == 1
        versions = matches(probe, r"^(\d\.\d+|\d+\.\d)\.\d\d$")
        if versions.any() and not (len(probe) > FEW_LEVELS and matches(probe, r"^2\d\.").any()):
            return False
        return dated.mean() > 0.05 and self._share(~np.isnat(np.fmin(*self.dates))) >= _MOSTLY

    def _codes(self, filled: pa.Array, few: bool) -> str:
        """What the digits are, if reading them as amounts would change or merge them."""
        plain = matches(filled, r"^[A-Z]{0,2}\d+(\.\d+|E\d+)?$").all()
        if plain and matches(filled, r"^(0\d\d|\d{17,}$)").any():
            return "codes (leading zeros, or very long)"
        lettered = self.counts[matches(self.texts, r"^[A-Z]{1,2}\d[\d.]*$")].sum()
        powers = plain and matches(filled, r"^\d+E\d+$").mean() > 0.2
        if lettered > max(1, len(self.codes) / 100) or powers:
            return "codes with letters"
        decimals = filled.filter(matches(filled, r"^\d+\.\d*[1-9]0*$"))
        if len(pc.unique(pc.utf8_rtrim(decimals, "0"))) < len(decimals):
            if few or matches(filled, r"^\w\d\d(\.\d\d?)?$").all():  # the shape of a diagnosis
                return "codes, such as 1.1 beside 1.10"
            merged = "values such as 1.1 and 1.10 are read as one number."
            self.notes.append(Doubt(f"{merged} If they are codes, set its kind to text."))
        if len(filled) <= _PROBE and matches(filled, r"^\d\d?(, ?\d\d?)*$").all():
            ticks = [list(map(int, text.split(","))) for text in filled.to_pylist()]
            alone, lists = {t[0] for t in ticks if len(t) == 1}, [t for t in ticks if len(t) > 1]
            rising = len(lists) > 1 and all(t == sorted(t) for t in lists)
            parts, halves = {p for t in lists for p in t}, all(t[1:] == [5] for t in lists)
            once = all(len(set(t)) == len(t) for t in lists)
            if once and not halves and (rising or (few and 0 not in parts)):
                known = max(map(len, lists)) > 2 or len(parts - alone) < len(parts) / 4
                return "lists of ticked choices" * known
        return ""
