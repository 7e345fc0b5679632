"""``plausible_fits``: many fits of h and η, and the range of hidden positives that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from pucore._core.arrays import Array, Matrix, Seed
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore.methods.base import PropensityClassifier, hidden_chance
from pucore.methods.lbe.plausible import posterior
from pucore.methods.lbe.plausible.features import bump_centres, features, spread_rows
from pucore.methods.lbe.plausible.sampler import sample_posterior
from pucore.metrics.estimate import Interval
from pucore.review.count import possible_counts
from pucore.review.view import Review

MOST_COLUMNS = 10
_MOST_ROWS = 1000  # more labels than this would only magnify the errors of the model's form
_GAP_WEIGHT = 50  # so that a cut between two clusters outweighs one through a cloud
_LABELED_KEPT, _UNLABELED_KEPT, _VERDICTS_KEPT = 100, 200, 150


def _weighted_rows(Z: Array, s: Array, verdicts: Array) -> tuple[Array, Array]:
    """A few rows that stand in for all, and the weights of their losses."""
    power = posterior.LABEL_POWER * min(1, _MOST_ROWS / len(s))
    trust = _VERDICTS_KEPT / max(_VERDICTS_KEPT, np.isfinite(verdicts).sum())
    rows, weights = [], []
    for among, most, weight in (
        (s == 1, _LABELED_KEPT, power * np.array(posterior.LABELED)),
        (s == 0, _UNLABELED_KEPT, power * np.array(posterior.UNLABELED)),
        (verdicts == 1, _VERDICTS_KEPT, trust * np.array(posterior.YES)),
        (verdicts == 0, _VERDICTS_KEPT, trust * np.array(posterior.NO)),
    ):
        if among.any():
            rows.append(kept := spread_rows(Z[among], most))
            weights += [weight * among.sum() / len(kept)] * len(kept)
    return np.vstack(rows), np.array(weights, dtype=np.float32).T.copy()


def _gap_shares(log_odds: Array) -> Array:
    """Favour the fits whose two sides explain most of the variance of their own log-odds."""
    side = (log_odds > 0) - (log_odds > 0).mean(axis=1, keepdims=True)
    both = (side * log_odds).mean(axis=1) ** 2
    return softmax(_GAP_WEIGHT * both / (side.var(axis=1) * log_odds.var(axis=1) + 1e-12))


@dataclass(kw_only=True, repr=False, eq=False)
class _Sampled(PropensityClassifier):
    """The fits as an estimator, so that its input is checked and scaled as any method's is."""

    propensity_columns: Sequence[int | str] | None = None
    assume_gap: bool = False

    def fit(self, X: Matrix, y: ArrayLike, review: Review | None = None) -> Self:
        return self._fit_with(X, y, review=review)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, review: Review | None = None
    ) -> None:
        if Z.shape[1] > MOST_COLUMNS:
            raise InputError(
                f"Plausible fits take at most {MOST_COLUMNS} columns; got {Z.shape[1]:,}. Keep the "
                "most telling ones, or their first principal components."
            )
        self._seen = np.ones((2, Z.shape[1]))
        if (columns := self._eta_columns()) is not None:
            self._seen[1] = np.isin(np.arange(Z.shape[1]), columns)
        some = rng.permutation(len(s))[:_MOST_ROWS]
        self.centres_ = bump_centres(Z[some], s[some])
        review = review or Review(s == 1, s == 0)
        rows, weights = _weighted_rows(Z, s, review.verdicts)
        design = self._design(rows).astype(np.float32)
        prior = None if self.class_prior is None else self.class_prior_
        self._theta = sample_posterior(posterior.Evidence(design, weights, prior), rng)
        if self.assume_gap:
            shares = _gap_shares(self._theta[0] @ self._design(Z[some])[0])
            self._theta = self._theta[:, rng.choice(len(shares), len(shares), p=shares)]
        self.count_ = self._count(Z[(s == 0) & ~review.checked], review, rng)

    def _count(self, unchecked: Array, review: Review, rng: np.random.Generator) -> Interval:
        """Each fit draws a class for each unchecked row, and adds what the checks found."""
        counts = np.full(self._theta.shape[1], review.n_found)
        for start in range(0, len(unchecked), _MOST_ROWS):
            checkpoint()
            chance = hidden_chance(*self._theta @ self._design(unchecked[start:][:_MOST_ROWS]))
            counts += (rng.random(chance.shape) < chance).sum(axis=1)
        ends = np.quantile(counts, [0.5, 0.025, 0.975], method="nearest")
        return Interval(*np.clip(ends, *possible_counts(review)).tolist())

    def _check_fit(self, Z: Matrix, s: Array) -> None:
        """There is no single fit to warn of."""

    def _design(self, Z: Array) -> Array:
        return np.array([features(Z * seen, self.centres_ * seen) for seen in self._seen])

    def log_odds(self, X: Matrix) -> Array:
        """The log-odds, indexed by factor (h, η), fit and row."""
        return self._theta @ self._design(self._scaled(X))


@dataclass(frozen=True, eq=False)
class PlausibleFits:
    """Fits that explain the labels and verdicts about equally well.

    Attributes
    ----------
    hidden_count : the positives among the unlabeled rows, checked or not, with a 95% range.
    curved : whether the fits' boundaries may curve.
    log_odds : gives the log-odds of h and of η for any rows, as two arrays.
    """

    hidden_count: Interval
    curved: bool
    log_odds: Callable[[Matrix], Array] = field(repr=False)

    def h(self, X: Matrix) -> Array:
        """P(y=1|x), with a row for each fit and a column for each row of ``X``."""
        return expit(self.log_odds(X)[0])

    def eta(self, X: Matrix) -> Array:
        """The chance that a positive gets labeled, arranged as ``h`` is."""
        return expit(self.log_odds(X)[1])


def plausible_fits(
    X: Matrix,
    s: ArrayLike,
    review: Review | None = None,
    random_state: Seed = 0,
    *,
    class_prior: float | None = None,
    propensity_columns: Sequence[int | str] | None = None,
    assume_gap: bool = False,
) -> PlausibleFits:
    """Draw many fits of h and η that the labels allow, for a table of at most ten columns.

    Where the fits disagree, the labels cannot decide. The verdicts of a ``review`` narrow them, as
    do ``class_prior`` and ``propensity_columns``, which mean what they do to ``LBEClassifier``.
    ``assume_gap`` prefers the fits whose boundary runs between clusters, which may be no classes.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "sideways", random_state=0).s
    >>> count = pucore.plausible_fits(X, s).hidden_count
    >>> bool(count.low <= (y - s).sum() <= count.high)
    True
    """
    told: dict[str, Any] = {"class_prior": class_prior, "propensity_columns": propensity_columns}
    model = _Sampled(assume_gap=assume_gap, random_state=random_state, **told).fit(X, s, review)
    return PlausibleFits(model.count_, len(model.centres_) > 0, model.log_odds)
