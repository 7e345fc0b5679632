"""Tells which cells of two copies of a column are the same, after a spreadsheet has saved one.

It may have changed letter case, dropped leading zeros, rounded numbers, cut the seconds off times,
garbled accented letters, or written decimals and dates in another country's way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import TEXT, Array
from pucore.tables.reading.cells import MISSING
from pucore.tables.reading.dates import parse_dates, serial_dates

_DIGITS = 13  # spreadsheets keep 15, and formats differ in the last
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
_DAY, _MINUTE = 86_400, 60


@dataclass(frozen=True, eq=False)
class CellCodes:
    """A number for each cell of the ``old`` and the ``new`` column.

    Two cells are the same if their numbers differ by 1 at most. Unless the column was ``rounded``,
    those numbers are equal.
    """

    old: Array
    new: Array
    rounded: bool = False

    @cached_property
    def by_chance(self) -> float:
        """How often two rows of the new column have the same cell."""
        return float(np.sum(pd.Series(self.new).value_counts(normalize=True) ** 2))

    def same(self, rows: Array) -> Array:
        """Whether each old cell is the same as the new cell in its row; False for row −1."""
        return (np.abs(self.old - self.new[rows]) <= 1) & (rows >= 0)

    def found(self) -> Array:
        """Whether each old cell occurs anywhere in the new column."""
        ordered = np.append(np.unique(self.new), np.inf)
        return ordered[np.searchsorted(ordered, self.old - 1)] <= self.old + 1


def cell_codes(old: pd.Series, new: pd.Series) -> CellCodes:
    """Compare as typed; or as text, numbers or dates, if more of the old cells are found so."""
    (old_codes, old_texts), (new_codes, new_texts) = (pd.factorize(c) for c in (old, new))
    distinct = pd.Series(old_texts, dtype=TEXT), pd.Series(new_texts, dtype=TEXT)
    best = _coded(distinct)
    one_holds_the_other = best.found().sum() == min(map(len, distinct))
    if not one_holds_the_other or np.ptp([texts.str.len().mean() for texts in distinct]) > 0.5:
        best = max(_readings(*distinct), key=lambda reading: reading.found().sum())
    return CellCodes(best.old[old_codes], best.new[new_codes], best.rounded)


def _readings(old: pd.Series, new: pd.Series) -> Iterator[CellCodes]:
    """Each way of comparing the cells. Of two that match as many cells, the earlier is used.

    Rounded numbers come first, since exact comparison would match some of them to the wrong cell.
    """
    texts = _plain(old), _plain(new)
    pairs = list(product(_numbers(texts[0]), _numbers(texts[1])))
    for values in pairs:
        if margin := _rounding(*values):
            yield _coded(texts, values, margin)
    yield _coded((old, new))
    yield _coded(texts)
    masked = [cells.str.replace(r"[^ -~]", "?", regex=True) for cells in texts]
    if all(a.nunique() == b.nunique() for a, b in zip(masked, texts, strict=True)):
        yield _coded(masked)
    yield from (_coded(texts, values) for values in pairs)
    # Columns that hold only numbers are no dates.
    if any(not np.isnan(np.concatenate(values)).any() for values in pairs):
        return
    for values in product(_moments(texts[0]), _moments(texts[1])):
        for unit in (_DAY, _MINUTE, 1):
            if unit == 1 or any(not np.nansum(seconds % unit) for seconds in values):
                yield _coded(texts, (values[0] // unit, values[1] // unit))
                break


def _plain(cells: pd.Series) -> pd.Series:
    cells = pd.Series(pc.utf8_normalize(pa.array(cells), "NFKC"), dtype=TEXT)
    text = cells.str.replace(r"\s+", " ", regex=True).str.strip().str.lstrip("'").str.lower()
    text = text.mask(text == "true", "1").mask(text == "false", "0")
    return text.mask(text.isin(MISSING), "")


def _numbers(texts: pd.Series) -> Iterator[Array]:
    """The values with a decimal point, and with a decimal comma; NaN for what is no number."""
    bare = texts.str.replace(r"[ '’$€£¥%]", "", regex=True)
    spellings = [bare.str.replace(",", "")]
    if bare.str.contains(",", regex=False).any():
        spellings.append(bare.str.replace(".", "", regex=False).str.replace(",", "."))
    for spelling in spellings:
        fits = spelling.str.fullmatch(_NUMBER) & ~spelling.str.fullmatch(r"[-+]?\d{16,}")
        if fits.any():
            values = spelling.where(fits, "nan").astype(float).to_numpy()
            values = np.where(np.isfinite(values), values, np.nan)
            values = values / np.where(texts.str.endswith("%"), 100, 1)
            scale = 10.0 ** np.clip(_DIGITS - _magnitude(values), 0, 300)
            yield np.where(values % 1 == 0, values, np.round(values * scale) / scale)


def _moments(texts: pd.Series) -> Iterator[Array]:
    """The seconds since 1970 with the day first, the month first, and as a spreadsheet's number."""
    cells = pa.chunked_array(pa.array(texts)).combine_chunks().cast(pa.string())
    for moments in (*parse_dates(cells), serial_dates(cells)):
        if not np.isnat(moments).all():
            yield (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _magnitude(values: Array) -> Array:
    """The number of digits before the decimal mark."""
    return np.floor(np.log10(np.where(np.abs(values) > 0, np.abs(values), 1))) + 1


def _rounding(*columns: Array) -> float:
    """How far a value may have moved, if one column has plainly fewer digits; otherwise 0."""
    counts = []
    for values in (column[~np.isnan(column)] for column in columns):
        whole = [np.isclose(values.round(d), values, 1e-14, 0) for d in range(_DIGITS)]
        decimals = _DIGITS - np.sum(whole, axis=0)
        counts.append(np.array([decimals, decimals + _magnitude(values)]))
    for coarse, fine in (counts, counts[::-1]):
        decimals, digits = coarse.max(axis=1)
        if (coarse.max(axis=1) < np.median(fine, axis=1)).any() and fine[0].any():
            return 0.500001 * 10.0 ** max(-decimals, (coarse[1] - coarse[0]).max() - digits)
    return 0.0


def _coded(
    texts: Sequence[pd.Series], values: Sequence[Array] = (), margin: float = 0.0
) -> CellCodes:
    """Cells are compared by their ``values`` where they have one, and otherwise as text."""
    codes = -3.0 * (1 + pd.factorize(pd.concat(texts))[0])
    if values:
        both = np.concatenate(values)
        places = (both - np.nanmin(both)) / margin if margin else 3.0 * pd.factorize(both)[0]
        codes = np.where(np.isnan(both), codes, places)
    return CellCodes(codes[: len(texts[0])], codes[len(texts[0]) :], bool(margin))
