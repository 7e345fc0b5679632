"""Decides whether a column of text holds numbers, dates or words, by its own cells alone."""

import re
from collections.abc import Collection
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array
from pucore._core.wording import DataWarning, Note, counted, listed, private, quoted
from pucore.tables.reading.cells import MISSING_AMONG_NUMBERS
from pucore.tables.reading.dates import CLOCK, as_seconds, parse_dates, serial_dates
from pucore.tables.reading.layout import Grid
from pucore.tables.reading.numbers import LIMIT, matches, parse_numbers, rewritten
from pucore.tables.reading.options import ReadingOptions
from pucore.tables.reading.typed_formats import as_text

FEW_LEVELS = 12
_MOSTLY = 0.9  # the share of its filled cells that makes a column one of numbers, or of dates
_SEASONS = "|".join(f"^{year}-{year % 100 + 1:02}$" for year in range(2000, 2012))  # or months
_PROBE = 300  # this many texts are tried first, to see whether the whole column is worth parsing


class ColumnCells:
    """A column's distinct ``texts``, their ``counts``, each row's ``codes``, and its ``kind``."""

    def __init__(self, name: str, grid: Grid, given: ReadingOptions) -> None:
        texts = as_text(grid.columns[name]).combine_chunks()
        if not pc.all(pc.string_is_ascii(texts)).as_py():
            # Older versions of pyarrow's utf8_normalize never compose.
            texts = pa.array([normalize("NFC", cell) for cell in texts.to_pylist()], texts.type)
            texts = rewritten(texts, ((r"\p{Zs}", " "), ("[\u200b\ufeff]", "")))
        texts = pc.utf8_trim_whitespace(texts)
        if given.kinds.get(name) == "number":
            texts = rewritten(texts, (("(?i)^(true|yes)$", "1"), ("(?i)^(false|no)$", "0")))
        encoded = texts.dictionary_encode()
        self.name, self.texts, self.codes = name, encoded.dictionary, encoded.indices.to_numpy()
        self.counts, self.notes, self._grid = np.bincount(self.codes), list[str](), grid
        self.blank = self.among({*MISSING_AMONG_NUMBERS, *(given.missing or ())})
        self._filled = self.texts.filter(~self.blank)
        self.kind = given.kinds.get(name) or self._guess_kind()

    @cached_property
    def numbers(self) -> tuple[Array, Array]:
        """The values with a decimal point and with a decimal comma. Times count as seconds."""
        texts = pc.if_else(self.blank, "0", self.texts)
        unit = re.fullmatch(r"[-+]?[\d.,]+( [^\d\s]{1,10})", "".join(self._filled[:1].to_pylist()))
        if unit and len(self._filled) > FEW_LEVELS:
            texts = rewritten(texts, [(rf"\Q{unit[1]}\E$", "")])
        point, comma = (np.fmin(values, as_seconds(texts)) for values in parse_numbers(texts))
        return point, np.where(self.among(self._grid.exact), point, comma)

    @cached_property
    def dates(self) -> list[Array]:
        """Day first and month first. Among dates, a day number is a date that lost its format."""
        return [np.fmin(dates, serial_dates(self.texts)) for dates in parse_dates(self.texts)]

    def among(self, marks: Collection[str]) -> Array:
        wanted = pa.array(sorted({"", *(m.strip().lower() for m in marks)}), self.texts.type)
        return pc.is_in(pc.utf8_lower(self.texts), wanted).to_numpy(zero_copy_only=False)

    def example(self, which: Array, instead: str = "") -> Note:
        """The first of the marked texts, and its row. A shared report says ``instead``."""
        first = int(np.argmax(which))
        row = self._grid.numbers[np.argmax(self.codes == first)]
        return private(f"{quoted(self.texts[first].as_py())} in row {row:,}", instead)

    def note_blanks(self, blank: Array, unread: Array | bool = False) -> None:
        if marks := [mark for mark in self.texts.filter(blank).to_pylist() if mark]:
            self.notes.append(f"{listed(marks)} read as missing.")
        if count := self.counts[lost := unread & ~blank].sum():
            what = f"left {counted(count, 'cell')} blank, since "
            note = Note(what, self.example(lost, "such text"), f" is not a {self.kind}.")
            self.notes.append(DataWarning(note) if count > len(self.codes) / 10 else note)

    def _share(self, which: Array) -> float:
        return self.counts[which & ~self.blank].sum() / self.counts[~self.blank].sum()

    def _guess_kind(self) -> str:
        probe = self._filled[:: len(self._filled) // _PROBE + 1]
        if not matches(probe, r"\d").any():
            return "text"
        # 1.2.10 is taken for a version unless some day is in the twenties. 20220205 could be a
        # number, so such dates need every cell to be one.
        dated, compact = ~np.isnat(np.fmin(*parse_dates(probe))), matches(probe, r"^\d+$").all()
        versions = matches(probe, r"^(\d\.\d+|\d+\.\d)\.\d\d$").any()
        maybe = dated.mean() > 0.05 and (not versions or matches(probe, r"^2\d\.").any())
        needed = 1 if compact else _MOSTLY
        if maybe and self._share(read := ~np.isnat(np.fmin(*self.dates))) >= needed:
            seasons = matches(self.texts.filter(read), _SEASONS).all()
            return "text" if seasons else self._text_if_digits_lost("date", ~read)
        if matches(probe, r"^\D{0,4}\d").mean() < 0.2:
            return "text"
        words, few = np.isnan(np.fmin(*self.numbers)), len(self._filled) <= FEW_LEVELS
        if (share := self._share(~words)) < 0.5:
            return "text"
        # A scale like 0, 1, 2, 3+ is a set of categories. A few words like "refused" are blanks.
        scale = few and (self.counts[words].sum() > 2 or matches(probe, LIMIT).any())
        blanks = 4 * words.sum() <= FEW_LEVELS < np.sum(~words) - 3
        if not (reason := self._why_codes(few)) and (blanks or (share >= _MOSTLY and not scale)):
            return self._text_if_digits_lost("number", words)
        example = self.example(words | matches(self.texts, LIMIT), "words or limits")
        reason = reason or Note("it has cells like ", example)
        self.notes.append(
            Note("kept as text, since ", reason, ". To use it as numbers, set its kind.")
        )
        return "text"

    def _text_if_digits_lost(self, kind: str, unread: Array) -> str:
        """Return ``kind``, or "text" if that would blank an ``unread`` cell that has digits."""
        lost = unread & ~self.blank
        if not lost.any() or not (lost := lost & matches(self.texts, r"\pN")).any():
            return kind
        way = f" is not a {kind}. Mend such cells, or set its kind to {kind} to leave them blank."
        self.notes.append(DataWarning("kept as text, since ", self.example(lost, "a cell"), way))
        return "text"

    def _why_codes(self, few: bool) -> str:
        """Why the column holds codes, which reading as numbers would change or merge; or ""."""
        texts = self._filled.filter(matches(self._filled, r"\d"))
        if matches(texts, r"^-?(\d{17,}|9\d{15})$").any() and matches(texts, r"^-?\d+$").all():
            return "it looks like codes, with more digits than a number can keep"
        if matches(texts, r"^[A-Z]{0,2}\d+(\.\d+|E\d+)?$").all():
            lettered = self._share(matches(self.texts, r"^[A-Z]+\d|^\d+E\d+$")) * len(self.codes)
            padded = matches(texts, r"^(0\d\d|\d{17,}$)").any()
            if padded or lettered > max(1, len(self.codes) / 100):
                return "it looks like codes, with letters, leading zeros or very many digits"
        ratios = matches(texts, CLOCK).any() and (few or matches(texts, "^1:").all())
        if ratios and not matches(texts, r"(?i):\d\d:|m$|^0\d").any():
            return "a cell such as 1:10 may be a ratio as well as a time"
        decimals = texts.filter(matches(texts, r"^\d+\.\d*[1-9]0*$"))
        if len(pc.unique(pc.utf8_rtrim(decimals, "0"))) < len(decimals):
            if few or matches(texts, r"^\w\d\d(\.\d\d?)?$").all():  # the shape of a diagnosis
                return "it looks like codes, such as 1.1 beside 1.10"
            self.notes.append(
                DataWarning("1.1 and 1.10 are one number. If not, set its kind to text.")
            )
        if len(texts) <= _PROBE and matches(texts, r"^\d\d?(, ?\d\d?)*$").all():
            ticks = [list(map(int, text.split(","))) for text in texts.to_pylist()]
            alone, lists = {t[0] for t in ticks if len(t) == 1}, [t for t in ticks if len(t) > 1]
            known = all(t == sorted(set(t)) and (len(t) > 2 or alone >= set(t)) for t in lists)
            if known and any(t[1:] != [5] for t in lists):  # 1,5 and 2,5 are halves
                return "it looks like lists of ticked choices"
        return ""
