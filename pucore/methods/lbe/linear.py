"""LBE-LF with our defaults: search for the factors, say which is h, then fit on all rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix, Seed
from pucore._core.errors import InputError, check_count
from pucore._core.logistic import with_intercept
from pucore.methods.lbe.base import BaseLBE, Stage, verdicts_of
from pucore.methods.lbe.doubts import UNSETTLED, doubts_about
from pucore.methods.lbe.gap import find_gap, level_spacing
from pucore.methods.lbe.informed import plan_by_review
from pucore.methods.lbe.orientation import orient
from pucore.methods.lbe.plan import make_plan
from pucore.methods.lbe.search import (
    SEARCH_TOL,
    Recipe,
    make_objective,
    search,
    search_rows,
)
from pucore.methods.training.scorers import LinearScorer
from pucore.review.verdicts import Review


class LBEClassifier(BaseLBE):
    """LBE with logistic h and η, made safe from poor optima and from swapping the two.

    It maximises the paper's likelihood by Newton's method from several starts, lets η vary only
    if the labels call for it, and holds h to a gap in the data where there is one.

    Parameters
    ----------
    propensity_columns : the columns that can affect labeling, as positions or names. None means
        all, and [] a constant η.
    max_iter : the most Newton steps from each start.
    class_prior : P(y=1), if known. It tells h from η, and holds the mean of h.
    random_state : picks the rows that a large table is searched on.

    Attributes
    ----------
    coef_, intercept_ : the log-odds of h, in the units of X.
    propensity_coef_, propensity_intercept_ : the same for η.
    """

    _recipe: ClassVar[Recipe] = Recipe()

    def __init__(
        self,
        *,
        propensity_columns: Sequence[int | str] | None = None,
        max_iter: int = 100,
        class_prior: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.propensity_columns = propensity_columns
        self.max_iter = max_iter
        self.class_prior = class_prior
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike, review: Review | None = None) -> Self:
        """Fit to the labels s. A ``review`` of these rows outranks every rule of orientation."""
        return self._fit_with(X, y, review=review)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, review: Review | None = None
    ) -> None:
        max_iter, recipe = check_count("max_iter", self.max_iter), self._recipe
        self._verdicts = verdicts = verdicts_of(review, s)
        design, rows = with_intercept(Z), search_rows(s, Z.shape[1], rng)
        if verdicts is not None:
            rows = np.union1d(np.arange(len(s))[rows], np.flatnonzero(~np.isnan(verdicts)))
        sample = make_objective(design[rows], s[rows], self._eta_columns())
        factors = search(sample, recipe, max_iter)
        reading, self.orientation_ = orient(factors, self.class_prior, recipe, max_iter)

        plan, start = make_plan(factors, reading, self.class_prior, recipe)
        first = plan.objective(sample.design, sample.s).minimize(start, max_iter, SEARCH_TOL)
        path = reading.path + first.path[1:-1]
        if verdicts is None:
            self.warnings_ += doubts_about(factors, self.orientation_, plan)
        else:
            plan, first, self.orientation_ = plan_by_review(
                sample, first.theta, verdicts[rows], self.class_prior, max_iter
            )
            path = first.path[:-1]
            self.warnings_ += [UNSETTLED] * self.orientation_.ambiguous
        if recipe.relax_ridge:
            plan = plan.relaxed(first.theta)
        final = plan.objective(design, s, verdicts).minimize(first.theta, max_iter)

        path += final.path
        stages = [Stage(LinearScorer(h), LinearScorer(eta), value) for (h, eta), value in path]
        self._keep(stages, len(stages) - 1, final.converged)
        # Resamples go without the extra shrinkage, which would hide doubt from the intervals.
        self._plan = replace(plan, ridge=np.minimum(plan.ridge, sample.ridge), cautious=False)

    @property
    def standardized_coef_(self) -> Array:
        """The coefficients of h and of η on the scaled columns, intercepts last."""
        last = self._stages[-1]
        assert isinstance(last.h, LinearScorer) and isinstance(last.eta, LinearScorer)
        return np.array([last.h.coef, last.eta.coef])

    def refits(
        self, X: Matrix, s: Array, resamples: Iterable[Array]
    ) -> Iterator[tuple[Array, float]]:
        """``standardized_coef_`` and the prior from each resample, given as positions of rows."""
        Z = self._scaled(X)
        if Z.shape[0] != len(s):
            raise InputError("s must be the labels that the model was fitted to, one for each row.")
        return (self._refit(Z[rows], s[rows], rows) for rows in resamples)

    def _refit(self, Z: Matrix, s: Array, rows: Array) -> tuple[Array, float]:
        """θ and mean h on other scaled rows, with the orientation held and the gap found anew."""
        design, plan = with_intercept(Z), self._plan
        if plan.anchor is not None and not plan.at_cliff:
            gap = find_gap(design, s, plan.anchor, level_spacing(design))
            plan = replace(plan, anchor=gap.coef if gap else plan.anchor)
        objective = plan.objective(
            design, s, None if self._verdicts is None else self._verdicts[rows]
        )
        theta = objective.minimize(self.standardized_coef_, 30, SEARCH_TOL).theta
        return theta, float(expit(design @ theta[0]).mean())

    def _unscaled(self, factor: int) -> tuple[Array, float]:
        theta, centre = self.standardized_coef_[factor], self._scaler.centre
        slopes = theta[:-1] / self._scaler.scale
        return slopes, float(theta[-1] - (0 if centre is None else slopes @ centre))

    @property
    def coef_(self) -> Array:
        return self._unscaled(0)[0]

    @property
    def intercept_(self) -> float:
        return self._unscaled(0)[1]

    @property
    def propensity_coef_(self) -> Array:
        return self._unscaled(1)[0]

    @property
    def propensity_intercept_(self) -> float:
        return self._unscaled(1)[1]
