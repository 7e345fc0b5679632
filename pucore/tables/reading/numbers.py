"""Reads numbers as people write them: either decimal mark, thousands, currency and percent."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import Array
from pucore._core.wording import DataWarning, counted

LIMIT = r"^(?:[<>]=?|[≤≥])\s*|\b\+$"
_CURRENCY = r"(?:(?:US|[RAC])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_NO_DATA = re.compile(r"-?9{2,}[89]?(\.(9+|25))?|-?7{3,}|-?8{3,}|-32768|-3\.40\d*e\+38")
_FAR, _MANY = 3, 12  # a code lies this many ranges from the other values, if there are this many
_REWRITES = (
    (rf"{LIMIT}|^'\B", ""),  # exports put an apostrophe before a sign, so that it is no formula
    ("[−–]", "-"),
    (r"^\((.+)\)$", r"-\1"),
    (rf"^([-+]?)\s*{_CURRENCY}\s*|\s*(?:{_CURRENCY}|%)$", r"\1"),
    (r"^\((.+)\)$|^([\d.,' ]+)-$", r"-\1\2"),
)


def matches(texts: pa.Array, pattern: str) -> Array:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def rewritten(texts: pa.Array, rules: Iterable[tuple[str, str]]) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def as_floats(array: pa.Array) -> Array:
    values = array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def parse_numbers(texts: pa.Array) -> tuple[Array, Array]:
    """Each text's value with a decimal point and with a decimal comma; NaN if it has none."""
    if matches(texts, rf"^[-+]?(?:\d+\.?\d*|\.\d+){_EXPONENT}$").all():  # usual, and far quicker
        point, grouped = as_floats(texts), matches(texts, r"^[-+]?[1-9]\d?\d?\.\d\d\d$")
        comma = np.round(1000 * np.where(grouped, point, np.nan))
        return point, np.where(matches(texts, r"\."), comma, point)
    texts = rewritten(texts, [(r"\p{No}", "^")])  # normalizing would turn 10² into 102
    texts = rewritten(pc.utf8_normalize(texts, "NFKC"), _REWRITES)
    return _read(texts, ".", ","), _read(texts, ",", ".")


def _read(texts: pa.Array, mark: str, group: str) -> Array:
    # Groups have three digits, or in India two before the last three.
    whole = rf"\d+|[1-9]\d?\d?(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    valid = matches(texts, rf"^[-+]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}$")
    return as_floats(rewritten(pc.if_else(valid, texts, None), ((f"[{group} '’]", ""), (",", "."))))


def blank_no_data_codes(
    values: Array, given: Iterable[str | float], guess: bool, notes: list[str]
) -> tuple[Array, tuple[float, ...]]:
    """Blank the ``given`` codes for no data, and warn of likely others, such as −9999.

    With ``guess``, a likely code is blanked too if it is negative. A positive one, such as 999, may
    well be an amount.
    """
    codes = pd.to_numeric(pd.Series(list(given)), errors="coerce").dropna().astype(float).tolist()
    if (blank := np.isin(values, codes)).any():
        notes.append(f"{values[blank][0]:.12g} and its like are read as missing.")
    kept = values[~blank & ~np.isnan(values)]
    ends = (kept.min(), kept.max()) if len(kept) else ()
    suspect = any(_NO_DATA.fullmatch(f"{end:.12g}") for end in ends)  # sorting is slow
    distinct, times = np.unique(kept if suspect else [], return_counts=True)
    outer = sorted({*range(len(distinct))[:3], *range(len(distinct))[-3:]})
    coded = [i for i in outer if _NO_DATA.fullmatch(f"{distinct[i]:.12g}")]
    for i in coded if len(rest := np.delete(distinct, coded)) > 1 else ():
        value, count, many = float(distinct[i]), int(times[i]), len(rest) >= _MANY
        gap = max(rest[0] - value, value - rest[-1]) / (rest[-1] - rest[0])
        negative = value < 0 and (gap > _FAR or (rest[0] >= 0 and count > 1))
        far = f"{value:.12g}, in {counted(count, 'cell')}, lies far outside the rest"
        if guess and negative and (many or count > 2) and (count > 1 or rest[0] >= 0):
            codes.append(value)
            notes.append(
                DataWarning(f"{far}, and is read as missing. To keep it, set the missing values.")
            )
        elif negative or (count > 1 and gap > 1):
            notes.append(
                DataWarning(f"{far}. If that means no data, add it to the missing values.")
            )
    blank = np.isin(values, codes)
    return np.where(blank, np.nan, values) if blank.any() else values, tuple(codes)
