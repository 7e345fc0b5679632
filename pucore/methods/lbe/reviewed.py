"""LBE for real tables: trees model the labels, and a review corrects for their bias."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit, logit

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import group_codes, subsample
from pucore._core.logistic import (
    fit_logistic,
    fit_logistic_near,
    linear_score,
    minimize_lbfgs,
    shift_to_sum,
    softplus,
    with_intercept,
)
from pucore._core.tracing import dense
from pucore._core.trees import LabelForest
from pucore.methods.base import PropensityClassifier
from pucore.methods.forest import elkan_noto_prior
from pucore.methods.lbe.likelihood import row_terms
from pucore.review.bias import measure_bias
from pucore.review.count import hidden_count, positives_checked
from pucore.review.view import Review

CLIP_LIMIT = 5.0  # the linear parts clip each column at this many standard deviations
_LABEL_ROWS = 5000
_LABELS_WEIGHT = 100  # the labels weigh at most as much as this many verdicts, or as all verdicts
_H_RIDGE, _ETA_RIDGE = 0.25, 0.5  # for each column, so that together they move the log-odds alike
_INTERCEPT_PRECISION = 0.05
_CALIBRATION = np.array([1.0, 0.0]), np.array([4.0, 0.3])  # slope and shift: centre and precision
FOREST_WEIGHT = 20  # with this many verdicts, the joint fit and the forest weigh the same
_FOLDS = 5
_SPARSE_COLUMNS = 50
_FEW_FOUND = 5


@dataclass(kw_only=True, repr=False, eq=False)
class ReviewedLBEClassifier(PropensityClassifier):
    """LBE whose h builds on a forest of the labels, fitted and calibrated to a review's verdicts.

    With no review it only rescales the forest, as if labeling were uniform, and warns.

    Parameters
    ----------
    n_estimators : the number of trees; by default 180, or 60 above 30,000 rows.
    class_prior : P(y=1). It sets the level of the chances unless a random review does.

    Attributes
    ----------
    hidden_chances_ : P(y=1 | x, s=0) for each training row, from trees that did not see its
        label. Rank those rows by it, and keep the ``predict`` functions for new ones.
    held_out_scores_ : the decision function of each training row, from the same trees.
    hidden_count_ : the positives among the unlabeled rows, with ``estimate``, ``low`` and ``high``
        at 95%. It rests on the random verdicts alone, and is None without any.
    bias_ : the test for labeling bias, with ``biased``, ``p_value`` and ``message``; or None.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> sample = pucore.draw_review(X, s, 160, random_state=0)  # all the unlabeled rows
    >>> model = pucore.ReviewedLBEClassifier().fit(X, s, review=sample.answered(y[sample.rows]))
    >>> round(model.hidden_count_.estimate)
    60
    """

    n_estimators: int | None = None

    _keeps_sparse = True

    def fit(
        self, X: Matrix, y: ArrayLike, review: Review | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Fit to the labels s, and to a ``review``. Each of ``groups`` is held out whole."""
        return self._fit_with(X, y, review=review, groups=groups)

    def _fit(
        self,
        Z: Matrix,
        s: Array,
        rng: np.random.Generator,
        review: Review | None = None,
        groups: ArrayLike | None = None,
    ) -> None:
        review = Review(s == 1, s == 0) if review is None else review
        together = group_codes(groups, len(s))
        self._forest = LabelForest.fit(Z, s, rng, self.n_estimators, together)
        g, self._columns = self._forest.out_of_bag, self._forest.columns
        if sparse.issparse(Z):  # verdicts are too few to fit every word, so keep the commonest
            filled = np.asarray((Z[:, self._columns] != 0).sum(axis=0)).ravel()
            self._columns = self._columns[np.argsort(-filled, kind="stable")[:_SPARSE_COLUMNS]]
        design = np.ascontiguousarray(with_intercept(self._inputs(Z, g)))
        self.hidden_count_ = hidden_count(review)
        self.bias_ = measure_bias(Z, g, review, rng, together) if review.random else None
        self._theta, self._calibration = np.zeros((2, design.shape[1])), _CALIBRATION[0].copy()
        self._theta[0, 0], checks = 1, review.checked.sum()
        self._joint_share = checks / (checks + FOREST_WEIGHT)
        if review.checked.any():
            self._fit_verdicts(design, s, review, rng)

        left = review.unlabeled & ~review.checked
        log_odds = self._hidden_log_odds(design[:, :-1])
        shift = shift_to_sum(log_odds[left], self._left_to_find(s, review, expit(log_odds[left])))
        self._calibration[1] += shift
        self.hidden_chances_ = expit(log_odds + shift)
        positive = np.where(left, self.hidden_chances_, s + np.nan_to_num(review.verdicts))
        if review.random or np.isnan(self.class_prior_):
            missed = positives_checked(review) - review.n_found
            self.class_prior_ = float(positive.mean() + missed / len(s))
        self._eta = np.zeros(design.shape[1] - 1)
        self._eta[-1] = logit(min(s.sum() / positive.sum(), 1 - 1e-9))
        if review.checked.any():
            ridge = _H_RIDGE * len(self._columns)
            self._eta = fit_logistic(design[:, 1:], s, positive, ridge=ridge)
        self.held_out_scores_ = log_odds + shift + softplus(self._propensity_score(Z))
        self._warn_of_small_review(review)

    def _fit_verdicts(
        self, design: Array, s: Array, review: Review, rng: np.random.Generator
    ) -> None:
        """Fit h and η, then learn from held-out verdicts how far to believe their chances."""
        checked = rng.permutation(np.flatnonzero(review.checked))
        rows, verdicts = design[checked], review.verdicts[checked]
        joint = JointLikelihood.of(design.__getitem__, s, len(checked), rng)
        self._theta = joint.fit(rows, verdicts, self._theta)
        held_out, fold = np.empty(len(checked)), np.arange(len(checked)) % _FOLDS
        for held in (fold == number for number in np.unique(fold)):
            theta = joint.fit(rows[~held], verdicts[~held], self._theta)
            held_out[held] = self._blended(rows[held, :-1], theta)
        design = with_intercept(held_out[:, None])
        self._calibration = fit_logistic_near(design, verdicts, *_CALIBRATION)
        # Keep the slope positive, so that a few verdicts cannot reverse the ranking.
        self._calibration[0] = max(self._calibration[0], 0.1)

    def _left_to_find(self, s: Array, review: Review, chances: Array) -> float:
        """What the chances of the unchecked rows should sum to."""
        if (count := self.hidden_count_) is not None:
            # Expect some positives even if the sample had none. Verdicts on rows that were not
            # drawn at random count only through the model's chances.
            checked = positives_checked(review)
            measured = max(count.estimate - checked, (count.high - checked) / 10)
            share = review.n_random / (review.n_random + review.n_chosen)
            return share * measured + (1 - share) * chances.sum()
        found = np.nansum(review.verdicts)
        left = self.class_prior_ * len(s) - s.sum() - found
        if self.class_prior is not None and (left > 0 or not found):
            return left
        if review.checked.any():
            return chances.sum()
        return elkan_noto_prior(self._forest.out_of_bag, s) * len(s) - s.sum()

    def _warn_of_small_review(self, review: Review) -> None:
        if not review.random:
            self._warn(
                "no-review",
                "No random sample has been checked, so its chances and its count are guesses. "
                "Use it only to rank, or give it a review.",
            )
        elif np.nansum(review.verdicts) < _FEW_FOUND:
            self._warn(
                "few-found",
                f"The review found fewer than {_FEW_FOUND} hidden positives, so the chances and η "
                "are rough. More checks would help.",
            )

    def _clipped(self, Z: Matrix) -> Array:
        return np.clip(dense(Z[:, self._columns]), -CLIP_LIMIT, CLIP_LIMIT)

    def _inputs(self, Z: Matrix, g: Array) -> Array:
        """The forest's log-odds ``g``, and the columns."""
        return np.column_stack([g, self._clipped(Z)])

    def _hidden_log_odds(self, inputs: Array) -> Array:
        return self._calibration[0] * self._blended(inputs, self._theta) + self._calibration[1]

    def _blended(self, inputs: Array, theta: Array) -> Array:
        """The joint fit's log-odds of being hidden; with few verdicts, nearer the forest's."""
        a, b = (linear_score(inputs, coef) for coef in theta)
        return self._joint_share * (a - softplus(b)) + (1 - self._joint_share) * inputs[:, 0]

    def _score(self, Z: Matrix) -> Array:
        hidden = self._hidden_log_odds(self._inputs(Z, self._forest.log_odds(Z)))
        return hidden + softplus(self._propensity_score(Z))

    def _propensity_score(self, Z: Matrix) -> Array:
        return linear_score(self._clipped(Z), self._eta)


@dataclass(frozen=True)
class JointLikelihood:
    """LBE's likelihood of weighted labels, times that of each verdict given its missing label.

    The labels are weighted down: h and η are never quite logistic, and thousands of slightly
    misfitted labels would outvote the verdicts. The first column is the forest's log-odds, which
    h is expected to follow with a slope of 1 and η may not use.
    """

    design: Array
    s: Array
    weights: Array

    @classmethod
    def of(
        cls, design: Callable[[Array], Array], s: Array, verdicts: int, rng: np.random.Generator
    ) -> Self:
        """Sample the labels and weight them for this many ``verdicts``. ``design`` selects rows."""
        sampled, row_weights = subsample(s, _LABEL_ROWS, rng)
        worth = max(_LABELS_WEIGHT, verdicts) / min(s.sum(), len(s) - s.sum())
        return cls(design(sampled), s[sampled], row_weights * min(worth, 1))

    def loss(self, flat: Array, rows: Array, verdicts: Array) -> tuple[float, Array]:
        """The negative log-posterior of θ, and its gradient."""
        theta = flat.reshape(2, -1)
        terms = row_terms(self.design @ theta[0], self.design @ theta[1], self.s)
        in_scores = np.array([terms.h - terms.q, terms.eta - terms.q_mirror])
        gradient = (self.weights * in_scores) @ self.design
        a, b = theta @ rows.T
        hidden = a - softplus(b)
        residual = expit(hidden) - verdicts
        gradient += np.array([residual, -residual * expit(b)]) @ rows

        precision = np.outer([_H_RIDGE, _ETA_RIDGE], np.full(theta.shape[1], theta.shape[1] - 2))
        precision[:, 0], precision[:, -1] = 1, _INTERCEPT_PRECISION
        away = theta.copy()
        away[0, 0] -= 1
        value = self.weights @ terms.loss + np.sum(softplus(hidden) - verdicts * hidden)
        gradient += precision * away
        gradient[1, 0] = 0
        return float(value + np.sum(precision * away**2) / 2), gradient.ravel()

    def fit(self, rows: Array, verdicts: Array, start: Array) -> Array:
        """The coefficients of h and of η."""
        loss = partial(self.loss, rows=rows, verdicts=verdicts)
        return minimize_lbfgs(loss, start.ravel(), tol=1e-8).x.reshape(start.shape)
