"""How many positives a screening has left, by a bound that holds however often one looks.

Suppose that T positives were hidden. A row drawn at random from the unchecked ones is then positive
with a known chance p, whichever rows were checked before it, and why. For each T we bet that the
odds of p are really lower, by several factors at once. If T is right the bets are fair, so their
mean wealth ever reaches 20 with a chance of 5% at most (Ville's inequality; see Waudby-Smith and
Ramdas, 2020). Such a T is ruled out. Betting on higher odds gives the lower bound.
"""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from pucore._core.arrays import Array
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.history import NO, YES
from pucore.review.view import Review

ENOUGH = float(np.log(1 / LEVEL))
FEWER = np.array([1e-9, 0.25, 0.5, 0.8])  # the factors on the odds
_MORE = np.array([1.25, 2, 4, 10])
_GUESS_ERROR = 0.8  # the standard deviation allowed for in the logarithm of a model's guess
_SUPPORT = 0.8  # the probability that an estimate must have of being that near


@dataclass(frozen=True, eq=False)
class RandomRows:
    """A screening's random rows, in order. Each was drawn from a ``pool`` of so many rows.

    Of the hidden positives, between ``fewest`` and ``most`` were outside that pool. A row with no
    clear verdict may be either class, and so is neither ``yes`` nor ``no``.
    """

    pool: Array
    fewest: Array
    most: Array
    yes: Array
    no: Array

    @classmethod
    def of(cls, review: Review) -> Self:
        columns = zip(*review.screened, strict=True) if review.screened else [()] * 7
        rows, answers, at_random, pool, place, added, removed = map(np.array, columns)
        rows, yes, no = rows.astype(np.int64), np.isin(answers, YES), np.isin(answers, NO)
        here = (rows >= 0) & review.unlabeled[rows]

        def earlier(which: Array) -> Array:
            return np.cumsum(which) - which

        def from_then_on(which: Array) -> Array:
            return np.sum(which) - earlier(which)

        # Rows checked outside the screening had left the pool too, but it is not known which first.
        others = place - np.arange(len(rows))
        apart = review.answered_apart
        said, unlabeled = review.verdicts[apart], review.unlabeled[apart]
        untraced = max(0, others.max(initial=0) - len(apart))
        most = np.minimum(others, np.sum(unlabeled & (said != 0)) + untraced)
        fewest = np.maximum(others - np.sum(~unlabeled | (said != 1)) - untraced, 0)
        # A positive that was later labeled or removed was in the pool, but is no longer hidden.
        most = most + earlier(here & ~no) + added - from_then_on(~here & yes)
        fewest = fewest + earlier(here & yes) - np.maximum(removed, from_then_on(~here & ~no))
        return cls(*(part[at_random.astype(bool)] for part in (pool, fewest, most, yes, no)))

    def wealth(self, hidden: float, factors: Array = FEWER) -> Array:
        """The logarithm of each bet's wealth after each row, with each unknown against it."""
        outside, yes = (self.most, ~self.no) if factors[0] < 1 else (self.fewest, self.yes)
        chance = np.clip((hidden - outside) / self.pool, 0, 1)[:, None]
        return np.cumsum(np.log(factors ** yes[:, None] / (1 + (factors - 1) * chance)), axis=0)

    def rule_out(self, hidden: float, factors: Array) -> bool:
        mean = np.exp(np.minimum(self.wealth(hidden, factors), 2 * ENOUGH)).mean(axis=1)
        return bool(np.any(mean >= np.exp(ENOUGH)))


def remaining(review: Review, guess: float) -> Interval:
    """The positives not yet found. Each end holds with 95% confidence, at every look.

    The estimate starts from a model's ``guess``, which the random rows then correct. The ends do
    not use the guess.
    """
    drawn, found = RandomRows.of(review), review.n_found
    possible = range(int(np.sum(review.unlabeled & ~review.checked)) + 1)
    high = max(bisect_left(possible, True, key=lambda n: drawn.rule_out(found + n, FEWER)) - 1, 0)
    low = bisect_left(possible[:high], True, key=lambda n: not drawn.rule_out(found + n, _MORE))
    counts, belief = _likelihood(review, low, high)
    belief += -0.5 * (np.log((counts + 0.5) / (guess + 0.5)) / _GUESS_ERROR) ** 2
    belief -= np.log(counts + 0.5)
    median = np.searchsorted(np.cumsum(softmax(belief)), 0.5)
    return Interval(float(counts[median]), float(low), float(high))


def is_supported(review: Review, left: Interval) -> bool:
    """Whether the random rows alone put the number left within a factor of two of its estimate."""
    counts, belief = _likelihood(review, left.low, left.high)
    near = np.abs(np.log2((counts + 0.5) / (left.estimate + 0.5))) <= 1
    return bool(softmax(belief - np.log(counts + 0.5) / 2) @ near >= _SUPPORT)  # Jeffreys' prior


def _likelihood(review: Review, low: float, high: float) -> tuple[Array, Array]:
    """A grid of numbers left, and the logarithm of each one's likelihood times its cell's width."""
    drawn = RandomRows.of(review)
    counts = np.unique(np.geomspace(low + 1, high + 1, 200).round()) - 1
    outside = (drawn.fewest + drawn.most) / 2
    chance = np.clip((review.n_found + counts[:, None] - outside) / drawn.pool, 1e-9, 1 - 1e-9)
    likelihood = np.log(chance) @ drawn.yes + np.log1p(-chance) @ drawn.no
    return counts, likelihood + np.log(np.diff(counts, append=high + 1))


def recall_at_least(review: Review, left: Interval) -> float:
    """The share of all positives, labeled ones included, that is known if ``left.high`` remain."""
    known = review.labeled.sum() + review.n_found
    return float(known / (known + left.high))
