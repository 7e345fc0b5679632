"""The propensity-weighted estimator, with η from SAR-EM (Bekker, Robberechts and Davis, 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count, check_number
from pucore._core.folds import subsample
from pucore._core.logistic import fit_logistic, linear_score, shift_to_sum, softplus, with_intercept
from pucore.methods.base import PropensityClassifier, hidden_chance

_EM_ROWS = 10_000
_ETA_FLOOR = 0.01


@dataclass(kw_only=True, repr=False, eq=False)
class PWEClassifier(PropensityClassifier):
    """Fits logistic h and η by EM, then refits h with each labeled row weighted by 1/η.

    Parameters
    ----------
    ridge : the L2 penalty of both models; 1 is scikit-learn's ``C=1``.
    propensity_columns : the columns that η may use, as positions or names; None for all.
    refit : False keeps the h that EM found. None refits unless columns are named: EM's h is then
        identified, and the weights would lose the positives whose η is near 0.
    max_iter, tol : EM ends after this many rounds, or when a round gains less than ``tol`` in
        mean penalised log-likelihood. ``log_likelihood_`` holds that quantity for each round.
    class_prior : P(y=1). The weights are scaled to it, or else h is moved to it.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "confident", random_state=0).s
    >>> model = pucore.PWEClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]]), model.predict_propensity(X).shape
    (array([1, 0]), (200,))
    """

    ridge: float = 1.0
    propensity_columns: Sequence[int | str] | None = None
    refit: bool | None = None
    max_iter: int = 200
    tol: float = 1e-5

    _keeps_sparse = True

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        ridge = check_number("ridge", self.ridge, 0, ends="(]")
        max_iter, tol = check_count("max_iter", self.max_iter), check_number("tol", self.tol, 0)
        rows, row_weights = subsample(s, _EM_ROWS, rng)
        columns = self._eta_columns()
        design = for_eta = with_intercept(Z[rows])
        if columns is not None:  # a column of zeros gets no coefficient
            for_eta = with_intercept(
                Z[rows] @ sparse.diags_array(np.isin(np.arange(Z.shape[1]), columns) * 1.0)
            )
        em = _SarEM(design, for_eta, s[rows], row_weights, ridge)
        coefs = em.start()
        curve = [em.log_likelihood(coefs)]
        self.converged_ = False
        while len(curve) <= max_iter and not self.converged_:
            coefs, value = em.accelerated_round(coefs)
            self.converged_ = bool(value - curve[-1] < tol)
            curve.append(value)
        self.log_likelihood_, self.n_iter_ = np.array(curve), len(curve) - 1
        self._h, self._eta = coefs
        prior = self.class_prior or expit(self._score(Z)).mean()
        if self.refit or (self.refit is None and columns is None):
            eta = expit(self._propensity_score(Z))
            self._h = fit_propensity_weighted(with_intercept(Z), s, eta, prior, ridge)
        elif self.class_prior is not None:
            self._h[-1] += shift_to_sum(self._score(Z), prior * len(s))

    def _score(self, Z: Matrix) -> Array:
        return linear_score(Z, self._h)

    def _propensity_score(self, Z: Matrix) -> Array:
        return linear_score(Z, self._eta)


def fit_propensity_weighted(
    design: Matrix, s: Array, eta: Array, prior: float, ridge: float
) -> Array:
    """Minimise the logistic risk in which a labeled row counts as 1/η positives.

    The counts are scaled to a share ``prior`` of the rows. Unscaled, they miss the positives whose
    η is near 0, or exceed the number of rows, and then the risk has no minimum.
    """
    positives = s / np.maximum(eta, _ETA_FLOOR)
    return fit_logistic(design, positives * prior / positives.mean(), ridge=ridge)


@dataclass(frozen=True)
class _SarEM:
    """SAR-EM on weighted rows. Its state is two rows of coefficients: those of h, and of η."""

    design: Array
    for_eta: Array
    s: Array
    weight: Array
    ridge: float

    def start(self) -> Array:
        q = np.average(self.s, weights=self.weight)
        balanced = self.weight * np.where(self.s, 1 - q, q)
        h = fit_logistic(self.design, self.s, balanced, ridge=self.ridge)
        positive = self.weight * np.where(self.s, 1, expit(self.design @ h))
        return np.array([h, fit_logistic(self.for_eta, self.s, positive, ridge=self.ridge)])

    def step(self, coefs: Array) -> Array:
        """An E-step, and an M-step of one Newton iteration for each model."""
        t = np.maximum(self.s, hidden_chance(*(coefs @ self.design.T)))
        newton_step = partial(fit_logistic, ridge=self.ridge, max_iter=1)
        h = newton_step(self.design, t, self.weight, start=coefs[0])
        return np.array([h, newton_step(self.for_eta, self.s, self.weight * t, start=coefs[1])])

    def accelerated_round(self, coefs: Array) -> tuple[Array, float]:
        """SQUAREM: two steps, an extrapolation and a third step, kept only if that is no worse."""
        first = self.step(coefs)
        second = self.step(first)
        move, bend = first - coefs, second - 2 * first + coefs
        length = np.clip(np.linalg.norm(move) / (np.linalg.norm(bend) + 1e-300), 1, 30)
        leap = self.step(coefs + 2 * length * move + length**2 * bend)
        return max(((at, self.log_likelihood(at)) for at in (second, leap)), key=lambda x: x[1])

    def log_likelihood(self, coefs: Array) -> float:
        """The mean log-likelihood of s, less the penalty."""
        a, b = coefs @ self.design.T
        log_r = np.minimum(-softplus(-a) - softplus(-b), -1e-300)
        each = np.where(self.s, log_r, np.log(-np.expm1(log_r)))
        penalty = 0.5 * self.ridge * np.sum(coefs[:, :-1] ** 2)
        return float((self.weight @ each - penalty) / self.weight.sum())
