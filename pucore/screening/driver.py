"""One screening's model, and what it makes of a review: the next rows, and the progress so far."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import betabinom
from sklearn.preprocessing import normalize

from pucore._core.arrays import TEXT, Array, Matrix
from pucore._core.errors import check_number
from pucore._core.tracing import single
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.screening_forecast import Plan, plan
from pucore.review.stopping import is_supported, recall_at_least, remaining
from pucore.review.view import YES, Review
from pucore.screening.model import Finder
from pucore.tables.encoding import Encoder
from pucore.tables.words import stems_and_pairs

DEFAULT_RECALL = 0.95
_MOST_FINDS = 2000  # that are compared with the labeled rows
_REFIT_AFTER = 0.01  # the share by which the verdicts must have changed


def check_recall(recall: float | None) -> float | None:
    return None if recall is None else check_number("The target recall", recall, 0, 1, ends="(]")


@dataclass(frozen=True)
class ScreeningProgress:
    """Where a screening stands: the positives ``found`` by so many ``checks``, and those ``left``.

    The estimate of those starts as the model's guess, and is shown only once random rows have
    ``supported`` it. ``recall`` is the one that is guaranteed, and ``plan`` what the ``target``
    should still take. A find still counts once the table labels it. ``random`` counts the checks on
    which the guarantee rests. ``unlike`` holds the finds that are unlike every labeled row, the
    latest first, and ``bias_shows`` if they are too many for chance.
    """

    checks: int
    random: int
    found: int
    left: Interval
    supported: bool
    recall: float
    target: float | None
    plan: Plan | None
    unlike: tuple[int, ...] = ()
    bias_shows: bool = False

    @property
    def likely_left(self) -> float | None:
        return self.left.estimate if self.supported else None

    @property
    def reached(self) -> bool:
        return self.target is not None and self.recall >= self.target - 1e-12


@dataclass(eq=False)
class Search:
    """``chances`` are the model's as of its last fit, so asking need not wait for the next one."""

    finder: Finder
    seed: int
    chances: Array = field(default_factory=lambda: np.empty(0), repr=False)
    _learned: Array | None = field(default=None, repr=False)

    @classmethod
    def of(cls, X: Matrix | pd.DataFrame, s: Array, seed: int) -> Self:
        """``X`` is a table's model columns or a matrix. A sparse one is taken to count words."""
        if not isinstance(X, pd.DataFrame):
            columns, words = (None, normalize(single(X))) if sparse.issparse(X) else (X, None)
            return cls(Finder(columns, words, s, seed), seed)
        plain = X.drop(
            columns=(texts := [name for name, cells in X.items() if cells.dtype == TEXT])
        )
        columns = Encoder.fit(plain)(plain) if plain.shape[1] else None
        return cls(Finder(columns, stems_and_pairs(X[texts]) if texts else None, s, seed), seed)

    def learn(self, review: Review) -> None:
        """Refit, unless hardly any verdict has changed since the last fit."""
        marks = np.nan_to_num(known := _known(review), nan=-1)
        changed = np.inf if self._learned is None else np.sum(marks != self._learned)
        if changed > _REFIT_AFTER * review.checked.sum():
            self.chances, self._learned = self.finder.chances(known), marks

    def progress(self, review: Review, target: float | None) -> ScreeningProgress:
        chances = self.chances[review.unlabeled & ~review.checked]
        left = remaining(review, chances.sum())
        ahead = None if target is None else plan(review, chances, left.estimate, target)
        counts = int(review.checked.sum()), review.n_random_turns, int(np.sum(review.verdicts == 1))
        supported, recall = is_supported(review, left), recall_at_least(review, left)
        return ScreeningProgress(*counts, left, supported, recall, target, ahead)

    def described(self, review: Review) -> ScreeningProgress:
        """The progress towards the review's own target, with the finds that stand out."""
        found = [turn.row for turn in review.turns[::-1] if turn.answer == YES and turn.row >= 0]
        found = [row for row in found if review.unlabeled[row]][:_MOST_FINDS]
        unlike, chance = self.finder.unlike_labeled(np.array(found, dtype=np.int64))
        # The usual distance is itself uncertain, so the number by chance is beta-binomial.
        rows = tuple(compress(found, unlike))
        shows = bool(rows) and betabinom.sf(len(rows) - 1, len(found), *chance) < LEVEL
        return replace(self.progress(review, review.target), unlike=rows, bias_shows=bool(shows))

    def next_rows(self, review: Review, n: int, ahead: Plan | None) -> dict[int, bool]:
        """Up to ``n`` rows that nobody was asked about, each with whether it is a random one."""
        pool = np.flatnonzero(review.unasked)
        n = min(n, len(pool))
        likeliest = n if ahead is None or not ahead.random else min(n, ahead.likeliest)
        ranked = pool[np.argsort(-self.chances[pool], kind="stable")]
        rng = np.random.default_rng([self.seed, len(pool), len(review.turns)])
        drawn = rng.choice(np.sort(ranked[likeliest:]), n - likeliest, replace=False)
        rows = np.append(ranked[:likeliest], drawn).tolist()
        return {row: at >= likeliest for at, row in enumerate(rows)}


def _known(review: Review) -> Array:
    """The verdicts, with the table's known negatives as noes."""
    return np.where(review.labeled | review.unlabeled, review.verdicts, 0)
