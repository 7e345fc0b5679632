"""Who is being missed: the share of the positives that is labeled, in each group of a column."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore.metrics.estimate import Interval
from pucore.review.count import hidden_count
from pucore.review.view import Review

FEWEST_FINDS = 5  # fewer give a range, and no figure
MOST_GROUPS = 6
_RANGES = 4


@dataclass(frozen=True)
class GroupShare:
    """A group's labeled rows, the positives that checks found in it, and what follows at 95%.

    The estimates of ``hidden`` and ``share`` are NaN if the random checks found too few positives.
    """

    name: str
    labeled: int
    found: int
    hidden: Interval
    share: Interval


def shares_labeled(
    review: Review, column: pd.Series, named: Collection[object] | None = None
) -> list[GroupShare]:
    """Each group's labeled positives over all its positives. The groups ignore the verdicts.

    If only some values may be ``named``, the others are pooled.
    """
    shares, drawn = [], [check.row for check in review.random]
    for name, rows in _groups(column, review.labeled, named):
        if rows.any() and (hidden := hidden_count(review, rows)) is not None:
            labeled = int(review.labeled[rows].sum())
            finds = rows & review.unlabeled & (review.verdicts == 1)
            if finds[drawn].sum() < FEWEST_FINDS and hidden.low < hidden.high:
                hidden = replace(hidden, estimate=np.nan)
            totals = labeled + np.array([hidden.estimate, hidden.high, hidden.low])
            share = np.divide(labeled, totals, out=np.array([np.nan, 0, 1]), where=totals > 0)
            shares.append(
                GroupShare(name, labeled, int(finds.sum()), hidden, Interval(*share.tolist()))
            )
    return shares


def has_ranges(column: pd.Series) -> bool:
    """Whether a column is grouped by ranges, and not by its values."""
    return column.dtype.kind in "ifM" and column.nunique() > MOST_GROUPS


def _groups(
    column: pd.Series, labeled: Array, named: Collection[object] | None
) -> Iterator[tuple[str, Array]]:
    """The commonest values, or ranges with about as many labeled rows each; then the blanks."""
    filled = column.notna().to_numpy()
    if has_ranges(column):
        yield from _ranges(column, column[filled & labeled] if (filled & labeled).any() else column)
    else:
        values = [v for v in column.value_counts().index if named is None or v in named]
        values = sorted(values) if column.dtype.kind in "ifM" else values[:MOST_GROUPS]
        yield from ((_shown(value), (column == value).to_numpy()) for value in values)
        yield "(other)", filled & ~column.isin(values).to_numpy()
    yield "(blank)", ~filled


def _ranges(column: pd.Series, known: pd.Series) -> Iterator[tuple[str, Array]]:
    """The cuts are rounded and the outer ranges are open, so that they show nobody's own value."""
    cuts = known.quantile(np.arange(1, _RANGES) / _RANGES, interpolation="lower")
    if column.dtype.kind == "M":
        cuts = cuts.dt.ceil("D")
    else:
        spread = cuts.max() - cuts.min() or column.std()
        cuts = cuts.round(1 - int(np.floor(np.log10(spread))))
    ends = [None, *cuts.drop_duplicates(), None]
    place = np.searchsorted(cuts.drop_duplicates().to_numpy(), column.to_numpy())
    whole = column.dtype.kind != "M" and not (column.dropna() % 1).any()
    for number, (low, high) in enumerate(pairwise(ends)):
        yield _range_name(low, high, whole), column.notna().to_numpy() & (place == number)


def _range_name(low: Any, high: Any, whole: bool) -> str:
    """The name of the values above ``low``, up to and with ``high``."""
    if low is None or high is None:
        return f"up to {_shown(high)}" if low is None else f"over {_shown(low)}"
    if whole:
        return " to ".join(dict.fromkeys(map(_shown, (low + 1, high))))
    return f"over {_shown(low)}, up to {_shown(high)}"


def _shown(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:,.10g}" if isinstance(value, Real) else str(value)
