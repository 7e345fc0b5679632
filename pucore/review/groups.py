"""Who is being missed: the share of the positives that is labeled, in each group of rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from pucore._core.arrays import Array
from pucore.metrics.estimate import Interval
from pucore.review.count import hidden_count
from pucore.review.view import Review

FEWEST_FINDS = 5  # fewer give a range, and no figure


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


def shares_labeled(review: Review, groups: Iterable[tuple[str, Array]]) -> list[GroupShare]:
    """Each group's labeled positives over all its positives. A group is a name and a mask."""
    shares, drawn = [], [check.row for check in review.random]
    for name, rows in groups:
        if rows.any() and (hidden := hidden_count(review, rows)) is not None:
            labeled = int(review.labeled[rows].sum())
            finds = rows & review.unlabeled & (review.verdicts == 1)
            if finds[drawn].sum() < FEWEST_FINDS and hidden.low < hidden.high:
                hidden = replace(hidden, estimate=np.nan)
            totals = labeled + np.array([hidden.estimate, hidden.high, hidden.low])
            share = np.divide(labeled, totals, out=np.array([np.nan, 0, 1]), where=totals > 0)
            found = int(finds.sum())
            shares.append(GroupShare(name, labeled, found, hidden, Interval(*share.tolist())))
    return shares
