"""Reads numbers as people write them: either decimal mark, thousands, currency and percent."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array

_CURRENCY = r"(?:(?:US|[RAC])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?(?:\d+\.?\d*|\.\d+){_EXPONENT}$"
LIMIT = r"^(?:[<>]=?|[≤≥])\s*"
_NO_DATA = re.compile(r"-?9{2,}[89]?(\.(9+|25))?|-?8{4,}|-32768|-3\.40\d*e\+38")
_FAR = 3  # times the range of the other values
_REWRITES = (
    (LIMIT, ""),
    ("[−–]", "-"),
    (r"^\((.+)\)$", r"-\1"),
    (rf"^([-+]?)\s*{_CURRENCY}\s*|\s*(?:{_CURRENCY}|%)$", r"\1"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([\d.,' ]+)-$", r"-\1"),
)


@dataclass(frozen=True)
class Numbers:
    """Each text's value under a decimal point and under a decimal comma; NaN if it has none.

    Percent signs are not applied yet. ``currencies`` holds the signs that were dropped.
    """

    point: Array
    comma: Array
    percent: Array
    currencies: list[str]

    @property
    def readable(self) -> Array:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> Array:
        """The texts, such as 1,234, that have two values."""
        return ~np.isnan(self.point) & ~np.isnan(self.comma) & (self.point != self.comma)

    def needing(self, mark: str) -> Array:
        """The texts that are numbers under this decimal mark alone."""
        return self.readable & np.isnan(self.comma if mark == "." else self.point)

    def under(self, mark: str) -> Array:
        """The values, with ``mark`` deciding only those that are ambiguous."""
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)


def matches(texts: pa.Array, pattern: str) -> Array:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def parse_numbers(texts: pa.Array) -> Numbers:
    """Read trimmed texts both ways."""
    percent = np.zeros(len(texts), dtype=bool)
    currencies: list[str] = []
    if matches(texts, _PLAIN).all():  # the usual case, and many times quicker
        point = _finite(pc.cast(texts, pa.float64()).to_numpy())
        comma = np.where(matches(texts, r"\."), np.nan, point)
        grouped = matches(texts, r"^[-+]?[1-9]\d?\d?\.\d\d\d$")
        comma[grouped] = np.round(1000 * point[grouped])
        return Numbers(point, comma, percent, currencies)
    if not matches(texts, r"^[-+]?[\d.,]+$").all():
        texts = pc.utf8_normalize(texts, "NFKC")
        percent = matches(texts, r"%\)?$")
        signs = pc.extract_regex(texts, f"(?P<sign>{_CURRENCY})").drop_null().field("sign")
        currencies = sorted(signs.unique().to_pylist())
        for pattern, replacement in _REWRITES:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return Numbers(_read(texts, ".", ","), _read(texts, ",", "."), percent, currencies)


def _read(texts: pa.Array, mark: str, group: str) -> Array:
    # Groups have three digits, or in India two before the last three.
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    if mark == ",":
        whole = whole.rpartition("|")[0]
    valid = matches(texts, rf"^[-+]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}$")
    digits = texts.filter(valid)
    for old, new in ((group, ""), (" ", ""), ("'", ""), ("’", ""), (",", ".")):
        digits = pc.replace_substring(digits, old, new)
    values = np.full(len(texts), np.nan)
    values[valid] = pc.cast(digits, pa.float64()).to_numpy()
    return _finite(values)


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def far_values(values: Array, counts: Array) -> list[tuple[float, bool]]:
    """The repeated values far outside all others, and whether each is a usual code for no data."""
    distinct, at = np.unique(values[known := ~np.isnan(values)], return_inverse=True)
    times = np.bincount(at, counts[known], len(distinct))
    outer = {*range(len(distinct))[:2], *range(len(distinct))[-2:]}
    coded = {i for i in outer if _NO_DATA.fullmatch(f"{distinct[i]:.12g}")}
    suspects = sorted(i for i in coded or outer if times[i] > (1 if coded else 4))
    rest = np.delete(distinct, suspects)
    if len(rest) < (4 if coded else 12):
        return []
    reach = _FAR * (rest[-1] - rest[0])
    far = (i for i in suspects if not rest[0] - reach <= distinct[i] <= rest[-1] + reach)
    return [(float(distinct[i]), bool(coded)) for i in far]
