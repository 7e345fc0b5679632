"""The columns in which two sets of weighted rows differ by more than chance explains."""

import numpy as np
from scipy.special import ndtri

from pucore._core.arrays import Array
from pucore._core.interrupt import checkpoint
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL


def effective_size(weights: Array, groups: Array | None = None) -> float:
    """How many independent rows these are worth, if the rows of a group were all the same."""
    totals = weights if groups is None else np.bincount(groups, weights)
    return float(totals.sum() ** 2 / np.sum(totals**2))


def significant_differences(
    X: Array, first: Array, second: Array, groups: Array | None = None
) -> dict[int, Interval]:
    """The columns whose rank-biserial correlation is clearly not 0, the clearest first.

    ``first`` and ``second`` are each row's weight in the two sets. The correlation is 2·AUC − 1: it
    is 1 if the first set always has the higher value, and for a column of yes and no it is the
    difference between the two shares. The intervals hold for all columns at once (Bonferroni). A
    rare value makes the statistic skewed, so they are widened for that (Cornish and Fisher).
    """
    first, second = first / first.sum(), second / second.sum()
    sizes = np.array([effective_size(side, groups) for side in (first, second)])
    pooled = (sizes[0] * first + sizes[1] * second) / sizes.sum()
    spread = np.sqrt(np.sum(1 / sizes))
    imbalance = abs(sizes[0] ** -2 - sizes[1] ** -2) / spread**3
    z, found = -ndtri(LEVEL / 2 / X.shape[1]), []
    for j, values in enumerate(X.T):
        checkpoint()
        value = np.unique(values, return_inverse=True)[1]
        shares = np.bincount(value, pooled)
        ranks = np.cumsum(shares) - shares / 2 - 0.5
        if (sd := np.sqrt(shares @ ranks**2)) < 1e-9:
            continue
        skew = imbalance * abs(shares @ ranks**3) / sd**3
        gap = 2 * (first - second) @ ranks[value]
        margin = 2 * sd * spread * (z + skew * (z**2 - 1) / 6)
        if abs(gap) > margin:
            ends = np.clip([gap, gap - margin, gap + margin], -1, 1).tolist()
            found.append((abs(gap) / margin, j, Interval(*ends)))
    return {j: interval for _, j, interval in sorted(found, key=lambda column: -column[0])}
