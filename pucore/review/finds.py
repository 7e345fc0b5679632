"""How many positives to expect among the next rows of a ranking."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.count import hidden_count
from pucore.review.verdicts import Review

_PRECISION = np.diag([4.0, 0.3])  # of a calibration's slope and shift, before any verdict


@dataclass(frozen=True, eq=False)
class Finds:
    """At place k − 1: the positives expected among the first k rows, and a 95% band."""

    expected: Array
    low: Array
    high: Array

    def among(self, k: int) -> Interval:
        return Interval(*(float(ends[k - 1]) for ends in (self.expected, self.low, self.high)))


def expected_finds(review: Review, chances: Array) -> Finds | None:
    """Sum the chances of the unchecked rows, the highest first; None if none is left.

    The band allows for luck, and for how loosely the verdicts fix the chances: by the delta
    method, for a slope and a shift of their log-odds. It also holds the sums that the ends of the
    count's interval would give.
    """
    ranked = -np.sort(-chances[review.unlabeled & ~review.checked])
    if not len(ranked):
        return None

    def parts(q: Array) -> tuple[Array, Array]:
        return np.column_stack([logit(np.clip(q, 1e-9, 1 - 1e-9)), np.ones(len(q))]), q * (1 - q)

    design, spread = parts(chances[review.checked])
    covariance = np.linalg.inv((design.T * spread) @ design + _PRECISION)
    design, spread = parts(ranked)
    gradient = np.cumsum(design * spread[:, None], axis=0)
    variance = np.cumsum(spread) + np.sum(gradient @ covariance * gradient, axis=1)
    expected, margin = np.cumsum(ranked), ndtri(1 - LEVEL / 2) * np.sqrt(variance)
    ends, log_odds = [expected - margin, expected + margin], design[:, 0]
    if (count := hidden_count(review)) is not None:
        for left in np.array([count.low, count.high]) - review.n_found:
            ends.append(np.cumsum(expit(log_odds + shift_to_sum(log_odds, left))))
    bounded = np.clip(ends, 0, np.arange(1, len(ranked) + 1))
    return Finds(expected, np.floor(bounded.min(axis=0)), np.ceil(bounded.max(axis=0)))
