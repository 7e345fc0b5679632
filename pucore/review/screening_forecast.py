"""How many more checks a target recall will need, and when those should be random ones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, logsumexp

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.review.history import NO
from pucore.review.stopping import ENOUGH, FEWER, RandomRows
from pucore.review.view import Review

_GRID = 60
# A forecast has fractions of a positive, which would ruin a bet with a factor near zero.
_LEAST_FACTOR = 0.05


@dataclass(frozen=True)
class ScreeningPlan:
    """The cheapest way to a target: so many of the ``likeliest`` rows, and then ``random`` ones."""

    likeliest: int
    random: int

    @property
    def checks(self) -> int:
        return self.likeliest + self.random


def cheapest_plan(review: Review, chances: Array, left: float, recall: float) -> ScreeningPlan:
    """What to expect if ``left`` positives remain, spread as the unchecked rows' ``chances`` say.

    Checking the likeliest rows lowers the number left, but proves nothing. Random rows prove the
    target, and do so sooner the fewer positives are left.
    """
    if not (rows := len(chances)):
        return ScreeningPlan(0, 0)
    log_odds = logit(np.clip(-np.sort(-chances), 1e-9, 1 - 1e-9))
    finds = np.append(0, np.cumsum(expit(log_odds + shift_to_sum(log_odds, left))))
    first = np.unique(np.append(0, np.geomspace(1, rows, _GRID).round())).astype(int)
    # The checks that follow the first ones are a share of the rest.
    share = np.linspace(0, 1, _GRID, endpoint=False)[:, None]
    late = (finds[-1] - finds[first]) * share
    known = review.labeled.sum() + review.n_found + finds[first] + late
    too_many = finds[first] + late + np.floor(known * (1 / recall - 1) + 1e-9) + 1
    expected = late - (too_many - finds[-1]) * np.log1p(-share)
    factors = np.maximum(FEWER, _LEAST_FACTOR)
    wealth = expected[..., None] * (1 - FEWER) + late[..., None] * np.log(factors)
    # The bound must allow for a waiting row being positive. A forecast takes it as no evidence.
    asked = (r if r.answer else r._replace(answer=NO, at_random=False) for r in review.screened)
    if len((drawn := RandomRows.of(replace(review, screened=tuple(asked)))).pool):
        counts = np.linspace(too_many.min(), too_many.max(), 12)
        so_far = np.array([drawn.wealth(review.n_found + count)[-1] for count in counts])
        wealth += np.stack([np.interp(too_many, counts, bet) for bet in so_far.T], axis=-1)
    proven = logsumexp(wealth, axis=-1, b=1 / len(FEWER)) >= ENOUGH
    random = (rows - first) * np.where(proven, share, 1).min(axis=0)
    best = np.argmin(first + random)
    return ScreeningPlan(int(first[best]), int(np.ceil(random[best])))
