"""What LBE-LF minimises, how its assumptions become penalties, and the minimisation itself."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import hessian_type, minimize_lbfgs, softplus, suits_newton
from pucore.methods.lbe.likelihood import RowTerms, row_terms

_BLOCK = 8192  # rows summed at once into the Hessian, which keeps them in the processor's cache
_LONGEST_STEP = 8.0
_SPREAD = 5.0  # the ridge expects log-odds with about this standard deviation
MIN_ROWS_PER_COLUMN = 4  # with fewer rows for each column, h could memorise the labels
_UNIFORM_RIDGE = 300.0  # on the slopes of an η that is taken to be nearly constant
_GUESS_WEIGHT = 3.0  # a guessed label rate may well be off by a factor of two
_PRIOR_WEIGHT = 20.0  # for each row: a given prior costs about 10·(mean h − α)²
_ANCHOR_ROWS = 500  # an anchor weighs as much as this many rows, so more data can overrule it


@dataclass(frozen=True)
class Solution:
    """Where a minimisation ended. Each of ``path`` is a θ and its mean log-likelihood."""

    value: float
    path: list[tuple[Array, float]]
    converged: bool

    @property
    def theta(self) -> Array:
        return self.path[-1][0]

    @property
    def log_likelihood(self) -> float:
        return self.path[-1][1]


@dataclass(frozen=True)
class Objective:
    """What LBE-LF minimises over θ = (h's coefficients, η's coefficients):

        −log-likelihood of the labels and the ``verdicts``
        + ½·Σ ridge·θ²
        + ½·prior_weight·(log mean h − log prior)²
        + anchor_weight·(the cross-entropy of h against the chances ``anchor``)

    ``ridge`` and ``free`` have θ's shape; coefficients that are not free stay at their start.
    """

    design: Matrix
    s: Array
    ridge: Array
    free: Array
    anchor: Array | None = None
    anchor_weight: float = 0.0
    prior: float = 0.5
    prior_weight: float = 0.0
    verdicts: Array | None = None

    def _prior_error(self, h: Array) -> float:
        return float(np.log(h.sum() / (len(h) * self.prior))) if self.prior_weight else 0.0

    def evaluate(self, theta: Array) -> tuple[float, RowTerms]:
        a = self.design @ theta[0]
        terms = row_terms(a, self.design @ theta[1], self.s, self.verdicts)
        value = terms.loss.sum() + 0.5 * np.sum(self.ridge * theta**2)
        if self.anchor is not None:
            value += self.anchor_weight * (softplus(a).sum() - self.anchor @ a)
        value += 0.5 * self.prior_weight * self._prior_error(terms.h) ** 2
        return float(value), terms

    def gradient(self, theta: Array, terms: RowTerms) -> Array:
        h = terms.h
        in_a = h - terms.q
        if self.anchor is not None:
            in_a += self.anchor_weight * (h - self.anchor)
        if error := self._prior_error(h):
            in_a += self.prior_weight * error / h.sum() * h * (1 - h)
        gradient = np.array([in_a @ self.design, (terms.eta - terms.q_mirror) @ self.design])
        return (gradient + self.ridge * theta) * self.free

    def hessian(self, terms: RowTerms) -> Array:
        _, h, eta, q, q_mirror = terms
        spread = h * (1 - h)
        in_a = spread - q * (1 - q)
        if self.anchor is not None:
            in_a += self.anchor_weight * spread
        size = self.design.shape[1]
        hessian = np.diag(self.ridge.ravel())
        if error := self._prior_error(h):
            pull = spread @ self.design / h.sum()
            in_a += self.prior_weight * error / h.sum() * spread * (1 - 2 * h)
            hessian[:size, :size] += self.prior_weight * (1 - error) * np.outer(pull, pull)
        in_b, across = eta * (1 - eta) - q_mirror * (1 - q_mirror), q * q_mirror - self.s
        kind = hessian_type(self.design)
        in_a, in_b, across = (weights.astype(kind) for weights in (in_a, in_b, across))
        for start in range(0, len(h), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block = self.design[rows].astype(kind, copy=False)
            hessian[:size, :size] += (block.T * in_a[rows]) @ block
            hessian[size:, size:] += (block.T * in_b[rows]) @ block
            hessian[size:, :size] += (block.T * across[rows]) @ block
        hessian[:size, size:] = hessian[size:, :size]
        return hessian

    def minimize(self, start: Array, max_iter: int = 100, tol: float = 1e-6) -> Solution:
        """Descend from ``start`` until a step promises less than ``tol`` for each row."""
        if not suits_newton(self.design):
            return self._minimize_wide(start, 5 * max_iter, tol)
        theta = start
        value, terms = self.evaluate(theta)
        path = [(theta, -terms.loss.mean())]
        for _ in range(max_iter):
            checkpoint()
            gradient = self.gradient(theta, terms)
            step = self._newton_step(gradient, terms)
            if np.sum(gradient * step) < tol * len(self.s):
                return Solution(value, path, True)
            for _ in range(30):
                del terms  # frees memory, which matters on a table with many rows
                lower, terms = self.evaluate(theta - step)
                if lower < value:
                    break
                step /= 3
            else:
                break
            theta, value = theta - step, lower
            path.append((theta, -terms.loss.mean()))
        return Solution(value, path, False)

    def _newton_step(self, gradient: Array, terms: RowTerms) -> Array:
        active = np.flatnonzero(self.free)
        hessian, free_gradient = self.hessian(terms)[active][:, active], gradient.ravel()[active]
        try:  # not SciPy's routines, whose threads would compete with NumPy's
            np.linalg.cholesky(hessian)
            direction = np.linalg.solve(hessian, free_gradient)
        except np.linalg.LinAlgError:  # near a saddle: go downhill along every axis
            curvature, axes = np.linalg.eigh(hessian)
            direction = axes @ (free_gradient @ axes / (np.abs(curvature) + 1e-4 * len(self.s)))
        step = np.zeros(gradient.size)
        step[active] = direction / max(1.0, float(np.linalg.norm(direction)) / _LONGEST_STEP)
        return step.reshape(gradient.shape)

    def _minimize_wide(self, start: Array, max_iter: int, tol: float) -> Solution:
        """L-BFGS, for sparse or wide tables. The path keeps a few of its improving steps."""
        path: list[tuple[Array, float]] = []
        calls, best = 0, np.inf

        def objective(flat: Array) -> tuple[float, Array]:
            nonlocal calls, best
            theta = flat.reshape(start.shape)
            value, terms = self.evaluate(theta)
            if value < best and calls >= 1.5 ** len(path) - 1:
                path.append((theta.copy(), -terms.loss.mean()))
            calls, best = calls + 1, min(best, value)
            return value / len(self.s), self.gradient(theta, terms).ravel() / len(self.s)

        result = minimize_lbfgs(objective, start.ravel(), max_iter, tol)
        theta = result.x.reshape(start.shape)
        value, terms = self.evaluate(theta)
        return Solution(value, [*path, (theta, -terms.loss.mean())], bool(result.success))


@dataclass(frozen=True)
class Assumptions:
    """The arguments of :class:`LBEClassifier`, checked. ``eta_columns`` holds positions."""

    class_prior: float | None = None
    eta_columns: Array | None = None
    typical_label_rate: float | None = None
    assume_gap: bool = True
    assume_uniform: bool = True
    max_iter: int = 100

    def objective(
        self,
        design: Matrix,
        s: Array,
        verdicts: Array | None = None,
        uniform: bool = False,
        anchor: Array | None = None,
    ) -> Objective:
        """``uniform`` holds η nearly constant, and ``anchor`` holds h near those coefficients."""
        cells = design.data if sparse.issparse(design) else design.ravel("K")
        squares = cells @ cells
        ridge = np.full((2, design.shape[1]), max(squares / len(s) - 1, 1) / _SPREAD**2)
        ridge *= max(1, MIN_ROWS_PER_COLUMN * design.shape[1] / len(s))
        if uniform:
            ridge[1] = _UNIFORM_RIDGE
        ridge[:, -1] = 1 / _SPREAD**2
        free = np.ones_like(ridge)
        if self.eta_columns is not None:
            free[1, :-1] = np.isin(np.arange(design.shape[1] - 1), self.eta_columns)
        objective = Objective(design, s, ridge, free, verdicts=verdicts)
        if anchor is not None:
            weight = _ANCHOR_ROWS / max(len(s), 2 * _ANCHOR_ROWS)
            objective = replace(objective, anchor=expit(design @ anchor), anchor_weight=weight)
        if (prior := self.class_prior) is not None:
            return replace(objective, prior=prior, prior_weight=_PRIOR_WEIGHT * len(s) * prior**2)
        if self.typical_label_rate is not None and verdicts is None:
            guess = min(s.mean() / self.typical_label_rate, (1 + s.mean()) / 2)
            return replace(objective, prior=guess, prior_weight=_GUESS_WEIGHT)
        return objective
