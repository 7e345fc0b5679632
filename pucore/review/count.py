"""How many of the unlabeled rows are positive: the stratified estimate and its interval."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, expit

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.drawing import ReviewSample
from pucore.review.verdicts import YES, Review

_LARGEST_SIZE = 1e8  # older versions of SciPy find no quantile far beyond it


@dataclass(frozen=True, eq=False)
class Strata:
    """For each stratum: its ``share`` of the rows, its ``size``, and its sample's counts."""

    share: Array
    size: Array
    checked: Array
    found: Array

    def rate(self) -> Interval:
        """The share of all rows that is positive, with Jeffreys' interval at the effective size.

        The variance counts half a positive and half a negative more, spread over the strata, or a
        stratum in which all verdicts agree would pass for certain. A stratum with no verdict may
        hold anything, and for the estimate is taken to be like its neighbours.
        """
        seen = np.flatnonzero(self.checked)
        unseen = 1 - (reached := self.share[seen].sum())
        share, n, found = self.share[seen] / reached, self.checked[seen], self.found[seen]
        smooth = (found + 0.5 / len(n)) / (n + 1 / len(n))
        left = np.maximum(1 - n / self.size[seen], 1e-9)
        variance = np.sum(share**2 * left * smooth * (1 - smooth) / np.maximum(n - 1, 0.5))
        size, rate = (share @ smooth) * (1 - share @ smooth) / variance, share @ (found / n)
        size = min(size, _LARGEST_SIZE)
        ends = betaincinv(rate * size + 0.5, (1 - rate) * size + 0.5, [LEVEL / 2, 1 - LEVEL / 2])
        estimate = self.share @ np.interp(np.arange(len(self.share)), seen, found / n)
        low, high = reached * min(ends[0], rate), reached * max(ends[1], rate) + unseen
        return Interval(float(estimate), float(low), float(high))


def strata_of(review: Review, within: Array | None = None) -> tuple[Strata, Array]:
    """The strata of the random verdicts, and the stratum of each of ``review.random``.

    Each design covers all the unlabeled rows, so several are averaged by their verdicts' number.
    Only the positives ``within`` the marked rows count as found.
    """
    checks = review.random
    designs = Counter(check.design for check in checks if check.design)
    sizes = [np.array(design.sizes) for design in designs]
    first = dict(zip(designs, np.cumsum([0, *map(len, sizes)]).tolist(), strict=False))
    index = np.array([first[check.design] + check.stratum for check in checks if check.design])
    found = [check.answer == YES and (within is None or within[check.row]) for check in checks]
    parts = zip(sizes, designs.values(), strict=True)
    share = np.concatenate([size / size.sum() * n / len(checks) for size, n in parts])
    counts = (np.bincount(index, weights, len(share)) for weights in (None, found))
    return Strata(share, np.concatenate(sizes), *counts), index


def design_weights(review: Review) -> Array:
    """The number of unlabeled rows that each row stands for: 0 outside the random sample."""
    if not review.random:
        return np.zeros(len(review.labeled))
    strata, index = strata_of(review)
    rows = [check.row for check in review.random]
    weights = np.bincount(rows, strata.share[index] / strata.checked[index], len(review.labeled))
    return weights * review.unlabeled.sum() / weights.sum()


def hidden_count(review: Review, within: Array | None = None) -> Interval | None:
    """The positives among the unlabeled rows, checked or not, at 95%; None with no random verdict.

    Chosen rows are no sample, but what they show is known, so they bound the count. ``within``
    marks a group of rows to count in.
    """
    if not review.random:
        return None
    rows = review.unlabeled if within is None else review.unlabeled & within
    least = np.sum(review.verdicts[rows] == 1)
    most = rows.sum() - np.sum(review.verdicts[rows] == 0)
    count = _as_count(strata_of(review, within)[0].rate(), review.unlabeled.sum())
    return Interval(*np.clip([count.estimate, count.low, count.high], least, most).tolist())


def count_history(review: Review, points: int = 40) -> dict[int, Interval]:
    """The count after none, all and up to ``points`` other numbers of the random verdicts."""
    checks, rows = review.random, int(review.unlabeled.sum())
    sizes = np.unique(np.linspace(0, len(checks), points + 1).round()).astype(int)
    plain = [replace(check, carried=False) for check in checks]
    history = {0: Interval(math.nan, 0, rows)} | {
        int(n): _as_count(strata_of(replace(review, checks=tuple(plain[:n])))[0].rate(), rows)
        for n in sizes[1:-1]
    }
    return history | ({len(checks): count} if (count := hidden_count(review)) else {})


def _as_count(rate: Interval, rows: int) -> Interval:
    low, high = math.floor(rate.low * rows + 1e-9), math.ceil(rate.high * rows - 1e-9)
    return Interval(float(rate.estimate * rows), float(low), float(high))


def forecast(sample: ReviewSample, checks: int, hidden: float) -> Interval:
    """The interval to expect from this many ``checks`` in all, if ``hidden`` rows are positive.

    It assumes that those resemble the labeled rows. Where they do not, it will be wider.
    """
    sizes = np.array(sample.design.sizes)
    log_odds = np.log(sample.resemblance + 1e-3 * sample.resemblance.max() + 1e-12)
    chance = expit(log_odds + shift_to_sum(np.repeat(log_odds, sizes), hidden))
    turns = np.arange(sizes.max() + 1)
    drawn = np.minimum(sizes, turns[:, None]).sum(axis=1)
    checked = np.minimum(sizes, np.interp(checks, drawn, turns))
    return _as_count(
        Strata(sizes / sizes.sum(), sizes, checked, chance * checked).rate(), sizes.sum()
    )
