"""What second opinions say about the verdicts that nobody checked again.

The random sample is the first phase of a two-phase sample, and its second opinions are the second.
"""

import math

import numpy as np
from scipy.special import betaincinv, gammaincinv

from pucore._core.arrays import Array
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.history import NO
from pucore.review.view import Review

_FEWEST_NOES = 5  # with fewer checked again, one find would stand for too many
# The odds that a reviewer misses a positive have an exponential prior with this rate. It puts 95%
# on missing 1% to 48%; the annotators of ConvAbuse (Cercas Curry et al.) missed 1% to 54%.
_PRIOR_RATE = 4
# No verdict shows what both reviewers miss, so the upper end rests on two assumptions. The second
# may be only this fraction as likely to notice a positive that the first missed as any other.
_LEAST_NOTICED = 1 / 3
# And however many noes hold, the odds that both miss a positive may be the prior's mean for one.
_BOTH_MISS = 1 / _PRIOR_RATE
_TAILS = np.array([LEVEL / 2, 1 - LEVEL / 2])


def first_answers(review: Review) -> dict[int, str]:
    """The first reviewer's answer on each row of the random sample that two people checked."""
    rows = {check.row for check in review.sampled}.intersection(review.checked_twice)
    return {row: review.checked_twice[row][0].answer for row in rows}


def allows_for_misses(review: Review) -> bool:
    """Whether enough random noes have had a second opinion for the count to be adjusted."""
    return list(first_answers(review).values()).count(NO) >= _FEWEST_NOES


def true_per_found(review: Review, weights: Array) -> Interval:
    """How many positives the sample holds for each yes, in a review with no open dispute.

    A positive among the noes that were checked again is divided by its chance of coming to light:
    that of being asked about, times that of being noticed. The latter is the share of the true
    first yeses that the second reviewer accepted. A yes that nobody checked again counts for the
    share of the others that held. ``weights`` are those of the design.
    """
    firsts, rows = first_answers(review), np.flatnonzero(weights)
    positive, twice = review.verdicts[rows] == 1, np.isin(rows, list(firsts))
    first_no = np.array([firsts.get(row) == NO for row in rows.tolist()]) | ~(twice | positive)
    if not positive.any():
        return Interval(1.0, 1.0, 1.0)
    yeses, asked = rows[twice & ~first_no], twice[first_no].mean()
    held = yeses[review.verdicts[yeses] == 1]
    accepted = sum(all(o.answer != NO for o in review.opinions[row]) for row in held.tolist())
    chance = asked * (accepted + 1) / (len(held) + 1)

    size = positive * weights[rows] / weights[rows][positive].mean()
    late, lone = size[first_no].sum(), size[~twice & review.unlabeled[rows]].sum()
    holding = betaincinv(len(held) + 1, len(yeses) - len(held) + 0.5, _TAILS)
    seen, *ends = size.sum() - lone * (1 - np.append((len(held) + 1) / (len(yeses) + 1), holding))
    chances = chance * np.array([1, _LEAST_NOTICED])
    odds = gammaincinv(late + 1, _TAILS) / (_PRIOR_RATE + (seen - late) * chances)
    low, high = ends * (1 + odds) / (1 + odds * chances) / size.sum()
    estimate = min((seen - late + late / chance) / size.sum(), high)
    return Interval(float(estimate), float(min(low, estimate)), float(high))


def scaled_rate(rate: Interval, factor: Interval) -> Interval:
    """Their product, whose relative errors add as independent ones do.

    What both reviewers miss is no random error, so it multiplies the rate's upper end in full.
    """

    def end(of_rate: float, of_factor: float, sign: int) -> float:
        if not (rate.estimate and of_rate):
            return of_rate * of_factor
        error = math.hypot(math.log(of_rate / rate.estimate), math.log(of_factor / factor.estimate))
        return rate.estimate * factor.estimate * math.exp(sign * error)

    high = max(end(rate.high, factor.high, 1), rate.high * (1 + _BOTH_MISS))
    return Interval(rate.estimate * factor.estimate, end(rate.low, factor.low, -1), high)
