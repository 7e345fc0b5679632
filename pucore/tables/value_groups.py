"""Splits a table's rows into a few named groups, by the values of one column."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.wording import from_to

OTHERS, BLANKS = "(other)", "(blank)"
MOST_GROUPS, _MOST_CATEGORIES, _RANGES = 6, 10, 4


def has_ranges(column: pd.Series) -> bool:
    """Whether a column is grouped by ranges, and not by its values."""
    return column.dtype.kind in "ifM" and column.nunique() > MOST_GROUPS


def value_groups(
    column: pd.Series, labeled: Array, named: Collection[object] | None = None
) -> Iterator[tuple[str, Array]]:
    """The commonest values, or ranges with about as many labeled rows each; then the blanks.

    If only some values may be ``named``, the others are pooled.
    """
    filled = column.notna().to_numpy()
    if has_ranges(column):
        yield from _ranges(column, column[filled & labeled] if (filled & labeled).any() else column)
    else:
        values = [v for v in column.value_counts().index if named is None or v in named]
        values = sorted(values) if column.dtype.kind in "ifM" else values[:_MOST_CATEGORIES]
        yield from ((_shown(value), (column == value).to_numpy()) for value in values)
        yield OTHERS, filled & ~column.isin(values).to_numpy()
    yield BLANKS, ~filled


def _ranges(column: pd.Series, known: pd.Series) -> Iterator[tuple[str, Array]]:
    """The cuts are rounded and the outer ranges are open, so that they show nobody's own value."""
    cuts = known.quantile(np.arange(1, _RANGES) / _RANGES, interpolation="lower")
    if column.dtype.kind == "M":
        cuts = cuts.dt.ceil("D")
    else:
        spread = cuts.max() - cuts.min() or column.std()
        cuts = cuts.round(1 - int(np.floor(np.log10(spread))))
    cuts = cuts.drop_duplicates()
    place = np.searchsorted(cuts.to_numpy(), column.to_numpy())
    whole = column.dtype.kind != "M" and not (column.dropna() % 1).any()
    for number, (low, high) in enumerate(pairwise([None, *cuts, None])):
        yield _range_name(low, high, whole), column.notna().to_numpy() & (place == number)


def _range_name(low: Any, high: Any, whole: bool) -> str:
    """The name of the values above ``low``, up to and with ``high``."""
    if low is None or high is None:
        return f"up to {_shown(high)}" if low is None else f"over {_shown(low)}"
    if whole:
        return from_to(map(_shown, (low + 1, high)))
    return f"over {_shown(low)}, up to {_shown(high)}"


def _shown(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:,.10g}" if isinstance(value, Real) else str(value)
