"""LBE-LF with our defaults: search for the factors, say which is h, then fit on all rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError, check_count, check_number
from pucore._core.logistic import with_intercept
from pucore.methods.lbe.base import BaseLBE, Stage, verdicts_of
from pucore.methods.lbe.fit_warnings import linear_fit_warnings
from pucore.methods.lbe.gap import find_gap
from pucore.methods.lbe.objective import Assumptions
from pucore.methods.lbe.orientation import orient
from pucore.methods.lbe.search import SEARCH_TOL, find_factors, search_rows
from pucore.methods.training.scorers import LinearScorer
from pucore.review.view import Review


@dataclass(kw_only=True, repr=False, eq=False)
class LBEClassifier(BaseLBE):
    """LBE with logistic h and η, plus three assumptions, since labels cannot determine both.

    Each assumption can be switched off, and enough labels or a review overrule it.
    ``orientation_`` says how the fit told h from η. The paper's Algorithm 1 is
    :class:`PaperLBEClassifier`.

    Parameters
    ----------
    propensity_columns : the columns that can affect labeling, as positions or names. None means
        all, and [] a constant η.
    assume_uniform : keep η nearly constant unless the labels clearly call for more.
    assume_gap : put the boundary in a sparse region, if there is one near where labels end.
    typical_label_rate : a weak guess at the share of positives that is labeled, or None.
    max_iter : the most Newton steps from each start.
    class_prior : P(y=1), if known. It tells h from η, and constrains the mean of h.
    random_state : picks the sample of a large table on which the starts are compared.

    Attributes
    ----------
    coef_, intercept_ : the log-odds of h, in the units of X.
    propensity_coef_, propensity_intercept_ : the same for η.
    standardized_coef_ : the coefficients of h and of η on the scaled columns, intercepts last.
    uniform_ : whether η was held nearly constant, so that its slopes mean nothing.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "sideways", random_state=0).s
    >>> model = pucore.LBEClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]]), model.predict_propensity(X).shape
    (array([1, 0]), (200,))
    """

    propensity_columns: Sequence[int | str] | None = None
    assume_uniform: bool = True
    assume_gap: bool = True
    typical_label_rate: float | None = 0.5
    max_iter: int = 100

    def fit(self, X: Matrix, y: ArrayLike, review: Review | None = None) -> Self:
        """Fit to the labels s. A ``review`` of these rows decides which factor is h."""
        return self._fit_with(X, y, review=review)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, review: Review | None = None
    ) -> None:
        max_iter, rate = check_count("max_iter", self.max_iter), self.typical_label_rate
        self._assumed = assumed = Assumptions(
            self.class_prior,
            self._eta_columns(),
            None if rate is None else check_number("typical_label_rate", rate, 0, 1, ends="(]"),
            self.assume_gap,
            self.assume_uniform,
            max_iter,
        )
        self._verdicts = verdicts = verdicts_of(review)
        design, rows = with_intercept(Z), search_rows(s, Z.shape[1], rng)
        if verdicts is not None:
            rows = np.union1d(np.arange(len(s))[rows], np.flatnonzero(~np.isnan(verdicts)))
        checked = None if verdicts is None else verdicts[rows]
        factors = find_factors(assumed, design[rows], s[rows], checked)
        chosen, self.orientation_ = orient(factors)
        self._assignment = chosen
        self.warnings_ += linear_fit_warnings(factors, chosen, self.orientation_)

        objective = assumed.objective(design, s, verdicts, chosen.uniform, chosen.anchor)
        final = objective.minimize(chosen.fit.theta, max_iter)
        path = chosen.fit.path[:-1] + final.path
        stages = [Stage(LinearScorer(h), LinearScorer(eta), value) for (h, eta), value in path]
        self._keep(stages, len(stages) - 1, final.converged)
        self.uniform_ = chosen.uniform
        self.standardized_coef_ = final.theta.copy()
        self.coef_, self.intercept_ = self._unscaled(final.theta[0])
        self.propensity_coef_, self.propensity_intercept_ = self._unscaled(final.theta[1])

    def _unscaled(self, coef: Array) -> tuple[Array, float]:
        slopes, centre = coef[:-1] / self.scaler_.scale, self.scaler_.centre
        return slopes, float(coef[-1] - (0 if centre is None else slopes @ centre))

    def mirrored(self) -> Self:
        other = super().mirrored()
        other.standardized_coef_ = self.standardized_coef_[::-1]
        other.coef_, other.intercept_ = self.propensity_coef_, self.propensity_intercept_
        other.propensity_coef_, other.propensity_intercept_ = self.coef_, self.intercept_
        return other

    def refits(
        self, X: Matrix, s: Array, resamples: Iterable[Array]
    ) -> Iterator[tuple[Array, float]]:
        """Refit to each list of rows, keeping which factor is h. Yield its θ and its prior."""
        Z = self._scaled(X)
        if Z.shape[0] != len(s):
            raise InputError("s must be the labels that the model was fitted to, one for each row.")
        order = -1 if self._is_mirror else 1  # the objective takes the factors in the fitted order
        for rows in resamples:
            design, labels, anchor = with_intercept(Z[rows]), s[rows], self._assignment.anchor
            if self._assignment.in_gap and anchor is not None:
                anchor = find_gap(design, labels, anchor).coef
            verdicts = None if self._verdicts is None else self._verdicts[rows]
            objective = self._assumed.objective(design, labels, verdicts, self.uniform_, anchor)
            start = self.standardized_coef_[::order]
            theta = objective.minimize(start, 30, SEARCH_TOL).theta[::order]
            yield theta, float(expit(design @ theta[0]).mean())
