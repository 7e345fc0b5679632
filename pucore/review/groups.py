"""Who is being missed: the share of the positives that is labeled, in each group of a column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore.metrics.estimate import Interval
from pucore.review.count import hidden_count
from pucore.review.verdicts import Review

_MOST_GROUPS = 6
_RANGES = 4


@dataclass(frozen=True)
class GroupShare:
    """A group's labeled rows, the positives that checks found in it, and what follows at 95%.

    ``share`` has the estimate NaN if the group has no known positive at all.
    """

    name: str
    labeled: int
    found: int
    hidden: Interval
    share: Interval


def shares_labeled(review: Review, column: pd.Series) -> list[GroupShare]:
    """Each group's labeled positives over all its positives. The groups ignore the verdicts."""
    shares = []
    for name, rows in _groups(column, review.labeled):
        if rows.any() and (hidden := hidden_count(review, rows)) is not None:
            labeled = int(review.labeled[rows].sum())
            found = int(np.nansum(review.verdicts[rows & review.unlabeled]))
            totals = labeled + np.array([hidden.estimate, hidden.high, hidden.low])
            share = np.divide(labeled, totals, out=np.array([np.nan, 0, 1]), where=totals > 0)
            shares.append(GroupShare(name, labeled, found, hidden, Interval(*share.tolist())))
    return shares


def _groups(column: pd.Series, labeled: Array) -> Iterator[tuple[str, Array]]:
    """The commonest categories, or ranges with about as many labeled rows each; then blanks."""
    filled = column.notna().to_numpy()
    if column.dtype.kind not in "ifM":
        common = column.value_counts().index[:_MOST_GROUPS]
        yield from ((str(value), (column == value).to_numpy()) for value in common)
        yield "(other)", filled & ~column.isin(common).to_numpy()
    elif column.nunique() <= _MOST_GROUPS:
        values = column.dropna().drop_duplicates().sort_values()
        yield from ((_shown(value), (column == value).to_numpy()) for value in values)
    else:
        known = column[filled & labeled] if (filled & labeled).any() else column[filled]
        cuts = known.quantile(np.arange(1, _RANGES) / _RANGES, interpolation="lower")
        rank = np.searchsorted(cuts.drop_duplicates().to_numpy(), column.to_numpy())
        for rows in (filled & (rank == place) for place in np.unique(rank[filled])):
            ends = dict.fromkeys(map(_shown, (column[rows].min(), column[rows].max())))
            yield " to ".join(ends), rows
    yield "(blank)", ~filled


def _shown(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:,.10g}"
