"""How many positives to expect among the next rows of a ranking."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.count import hidden_count, positives_checked
from pucore.review.view import Review

_PRECISION = [4.0, 0.3]  # of a calibration's slope and shift, before any verdict
_LOCAL_PRECISION = 1.0  # of its misfit in each stretch of the ranking, in log-odds


@dataclass(frozen=True, eq=False)
class ExpectedFinds:
    """At place k − 1: the positives expected among the first k rows, and a 95% band."""

    expected: Array
    low: Array
    high: Array

    def among(self, k: int) -> Interval:
        return Interval(*(float(ends[k - 1]) for ends in (self.expected, self.low, self.high)))


def expected_finds(review: Review, chances: Array) -> ExpectedFinds | None:
    """Sum the chances of the unchecked rows, the highest first; None if none is left.

    The band allows for luck, and for how loosely the verdicts fix the chances: by the delta
    method, for a slope and a shift of their log-odds, and for a misfit that is piecewise linear
    in the logarithm of the rank. Only verdicts near a rank narrow that misfit, so the many checks
    far down the ranking say little about its top. The band also holds the sums that the ends of
    the count's interval would give.
    """
    ranked = -np.sort(-chances[review.unlabeled & ~review.checked])
    if not len(ranked):
        return None

    ranks, knots = np.arange(1, len(ranked) + 1), np.arange(np.log(len(ranked)) + 1)
    precision = np.diag(np.append(_PRECISION, np.full(len(knots), _LOCAL_PRECISION)))

    def parts(q: Array, rank: Array) -> tuple[Array, Array]:
        line = logit(np.clip(q, 1e-9, 1 - 1e-9)), np.ones(len(q))
        misfit = np.maximum(1 - np.abs(np.log(rank)[:, None] - knots), 0)
        return np.column_stack([*line, misfit]), q * (1 - q)

    checked = chances[review.checked]
    above = [np.searchsorted(-ranked, -checked, side) for side in ("left", "right")]
    design, spread = parts(checked, 1 + np.mean(above, axis=0))
    covariance = np.linalg.inv((design.T * spread) @ design + precision)
    design, spread = parts(ranked, ranks)
    gradient = np.cumsum(design * spread[:, None], axis=0)
    variance = np.cumsum(spread) + np.sum(gradient @ covariance * gradient, axis=1)
    expected, margin = np.cumsum(ranked), ndtri(1 - LEVEL / 2) * np.sqrt(variance)
    ends, log_odds = [expected - margin, expected + margin], design[:, 0]
    if (count := hidden_count(review)) is not None:
        for left in np.array([count.low, count.high]) - positives_checked(review):
            ends.append(np.cumsum(expit(log_odds + shift_to_sum(log_odds, left))))
    bounded = np.clip(ends, 0, ranks)
    return ExpectedFinds(expected, np.floor(bounded.min(axis=0)), np.ceil(bounded.max(axis=0)))
