"""Finds the two linear factors that explain the labels, without yet saying which one is h."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lobpcg
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.logistic import NEWTON_COLUMNS, fit_logistic
from pucore.methods.lbe.objective import Objective, Solution

TYPICAL_SPREAD = 4.0  # the ridge expects log-odds with about this standard deviation
SEARCH_TOL = 1e-5
TIE = 3.0  # fits whose objectives differ by less than this many nats are equally good
_SEARCH_ROWS, _SEARCH_CELLS, _SEARCH_LABELS = 5000, 150_000, 400


@dataclass(frozen=True)
class Recipe:
    """Our departures from the paper. The ablation benchmark turns them off one at a time."""

    split_start: bool = True
    simpler_eta: bool = True
    orient: bool = True
    gap_rule: bool = True
    gap_anchor: bool = True
    cliff: bool = True
    caution: bool = True
    relax_ridge: bool = True


@dataclass(frozen=True)
class Factors:
    """The outcome of the search.

    ``best`` is the simplest fit that the labels support; ``varies`` says whether its η varies.
    ``constant``, ``one_column`` and ``restarts`` are the fits whose η is constant, follows one
    column, or is free.
    """

    objective: Objective
    naive: Array
    constant: Solution
    one_column: list[Solution]
    restarts: list[Solution]
    best: Solution
    varies: bool

    def gain(self, fit: Solution) -> float:
        """The log-likelihood that ``fit`` has over a constant η."""
        return len(self.objective.s) * (fit.log_likelihood - self.constant.log_likelihood)


def search_size(s: Array, columns: int) -> int:
    """How many rows to search on: all of a small table, or a sample with enough labels."""
    for_labels = round(_SEARCH_LABELS / min(s.mean(), 1 - s.mean()))
    size = max(_SEARCH_ROWS, _SEARCH_CELLS // max(columns, 5), for_labels)
    return len(s) if size > 0.7 * len(s) else size


def search_rows(s: Array, columns: int, rng: np.random.Generator) -> Array | slice:
    size = search_size(s, columns)
    return slice(None) if size == len(s) else np.sort(rng.choice(len(s), size, replace=False))


def make_objective(design: Matrix, s: Array, eta_columns: Array | None) -> Objective:
    """The likelihood with a ridge that grows with the length of a row, so with the columns."""
    squares = design.multiply(design).sum() if sparse.issparse(design) else np.sum(design**2)
    ridge = np.full((2, design.shape[1]), max(squares / len(s) - 1, 1) / TYPICAL_SPREAD**2)
    ridge[:, -1] = 0.01, 0.1
    free = np.ones_like(ridge)
    if eta_columns is not None:
        free[1, :-1] = np.isin(np.arange(design.shape[1] - 1), eta_columns)
    return Objective(design, s, ridge, free)


def search(objective: Objective, recipe: Recipe, max_iter: int) -> Factors:
    """Fit a constant η, a free η and an η of one column, and keep the simplest that will do."""
    design, free = objective.design, objective.free
    unit = np.zeros(design.shape[1])
    unit[-1] = 1

    def descend(start: Array, eta_free: Array) -> Solution:
        mask = np.array([free[0], eta_free])
        return replace(objective, free=mask).minimize(start * mask, max_iter, SEARCH_TOL)

    naive = fit_logistic(design, objective.s, ridge=max(objective.ridge[0, 0], 1.0))
    constant = descend(np.array([naive + unit, unit]), unit)
    factors = Factors(objective, naive, constant, [], [constant], constant, varies=False)
    if not (slopes := free[1].sum() - 1):
        return factors

    starts = [constant.theta]
    if recipe.split_start:
        split = _split_direction(design, expit(design @ naive) - objective.s)
        starts.append(naive + unit + np.array([split, -split]))
        if not free.all():  # otherwise this start is the mirror image of the last
            starts.append(starts[-1][::-1])
    restarts = [descend(start, free[1]) for start in starts]
    best = min(restarts, key=lambda fit: fit.value)
    if not recipe.simpler_eta:
        return replace(factors, restarts=restarts, best=best, varies=True)

    one_column = []
    if slopes > 2:
        for column in sorted(set(np.abs(best.theta[:, :-1] * free[1, :-1]).argmax(axis=1))):
            start, eta_free = constant.theta.copy(), unit.copy()
            start[:, column] = 0.3 * start[0, column], 2 * np.sign(naive[column])
            eta_free[column] = free[1, column]
            one_column.append(descend(start, eta_free))

    # Each varying η must pay for its parameters, a little more than Akaike's rule asks.
    costs = [(constant, 0.0), (best, 1.2 * slopes + 2)]
    costs += [(fit, np.log(slopes) + 3) for fit in one_column]
    best, _ = max(costs, key=lambda pair: factors.gain(pair[0]) - pair[1])
    return Factors(objective, naive, constant, one_column, restarts, best, best is not constant)


def correlation(design: Matrix, first: Array, second: Array) -> float:
    """The correlation of two factors' log-odds over the rows."""
    (aa, ab), (_, bb) = np.cov(design @ first, design @ second)
    return float(ab / np.sqrt(aa * bb + 1e-12))


def _split_direction(design: Matrix, residual: Array) -> Array:
    """The direction u in which one logistic factor w most wants to split into w + u and w − u.

    To second order the split gains Σ residual·(u·x)², so u is that matrix's top eigenvector.
    """
    size = design.shape[1]
    if size <= NEWTON_COLUMNS:
        dense = design.toarray() if sparse.issparse(design) else design
        direction = np.linalg.eigh((dense.T * residual) @ dense)[1][:, -1]
    else:
        curvature = LinearOperator(
            (size, size), lambda u: (residual * (design @ u.ravel())) @ design, dtype=float
        )
        guess = (np.abs(residual) @ design)[:, None]
        # A start needs no precision: a loose tolerance ends the iteration without a warning.
        tol = 0.05 * np.abs(residual).sum()
        direction = lobpcg(curvature, guess, tol=tol, maxiter=200)[1][:, 0]
    direction *= np.sign(direction[np.abs(direction).argmax()])
    return 2 * direction / max(np.sqrt(np.mean((design @ direction) ** 2)), 0.5)
