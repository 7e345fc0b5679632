"""Reads numbers as people write them: either decimal mark, thousands, currency and percent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array

_CURRENCY = r"(?:(?:US|[RAC])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?(?:\d+\.?\d*|\.\d+){_EXPONENT}$"
LIMIT = r"^(?:[<>]=?|[≤≥])\s*|\b\+$"
_NO_DATA = re.compile(r"-?9{2,}[89]?(\.(9+|25))?|-?7{4,}|-?8{4,}|-32768|-3\.40\d*e\+38")
_FAR, _MANY = 3, 12  # times the range of the other values, and enough of them to show a range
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


def far_values(values: Array, counts: Array) -> Iterator[tuple[float, bool]]:
    """The values that stand apart from all others, and whether each is surely a code for no data.

    Nines are a code if negative; or if rare, or above many values, unless those end in 9 too.
    """
    distinct, at = np.unique(values[known := ~np.isnan(values)], return_inverse=True)
    times = np.bincount(at, counts[known], len(distinct))
    outer = {*range(len(distinct))[:3], *range(len(distinct))[-3:]}
    coded = {i for i in outer if _NO_DATA.fullmatch(f"{distinct[i]:.12g}")}
    suspects = sorted(coded or (i for i in outer if times[i] > 4))
    rest = np.delete(distinct, suspects)
    for i in suspects if len(rest) > 1 else ():
        value, span, many = float(distinct[i]), rest[-1] - rest[0], len(rest) >= _MANY
        gap = max(rest[0] - value, value - rest[-1])
        far, lone_sign = gap > _FAR * span, value < 0 <= rest[0] and times[i] > 1
        if coded and value < 0 and (far or lone_sign):
            yield value, many or times[i] > 2
        elif times[i] > 1 and (gap > span if coded else many and far):
            prices = np.mean([f"{other:g}".endswith("9") for other in rest[-_MANY:]]) > 0.5
            yield value, i in coded and far and not prices and (many or 20 * times[i] < times.sum())
