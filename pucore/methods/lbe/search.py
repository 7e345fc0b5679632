"""Finds the two linear factors that explain the labels, without yet saying which one is h."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lobpcg
from scipy.special import chdtrc, expit

from pucore._core.arrays import Array, Matrix
from pucore._core.logistic import NEWTON_COLUMNS, fit_logistic
from pucore.methods.lbe.assumptions import Assumptions
from pucore.methods.lbe.misfit import misfit
from pucore.methods.lbe.objective import Objective, Solution
from pucore.metrics.significance import LEVEL

SEARCH_TOL = 1e-5
_DISPERSION = 3.0  # no real table is quite logistic; this asks about as much as Schwarz's criterion
_SEARCH_ROWS, _SEARCH_CELLS, _SEARCH_LABELS = 5000, 150_000, 400


@dataclass(frozen=True)
class Factors:
    """The fit whose η is nearly ``even``, and the best ``free`` fit with its mirror, best first."""

    objective: Objective
    even: Solution
    free: list[Solution]

    def value(self, fit: Solution) -> float:
        """The objective at any fit, with neither a gap nor an even η asked of it."""
        return self.objective.evaluate(fit.theta)[0]

    def varies(self, *, flexible: bool) -> bool:
        """Whether the labels pin down a free η well enough to use it."""
        return self.p_value(_DISPERSION, flexible=flexible) < LEVEL

    def p_value(self, dispersion: float, *, flexible: bool = True) -> float:
        """Of an even η against a free one, by a deviance that is divided by ``dispersion``.

        A free η is also spent on a curved class boundary. Against a ``flexible`` h, its gain
        counts for less the more it leaves unexplained.
        """
        if not self.free:
            return 1.0
        design, best, slopes = (
            self.objective.design,
            self.free[0],
            self.objective.free[1, :-1].sum(),
        )
        deviance = 2 * max(self.value(self.even) - best.value, 0) / dispersion
        if flexible and chdtrc(slopes, deviance) < LEVEL:
            chance = expit(design @ best.theta.T).prod(axis=1)
            deviance /= 1 + max(0, misfit(design, self.objective.s, chance))
        return float(chdtrc(slopes, deviance))


def search_size(s: Array, columns: int) -> int:
    """How many rows to search on: all of a small table, or a sample with enough labels."""
    for_labels = round(_SEARCH_LABELS / min(s.mean(), 1 - s.mean()))
    size = max(_SEARCH_ROWS, _SEARCH_CELLS // max(columns, 5), for_labels)
    return len(s) if size > 0.7 * len(s) else size


def search_rows(s: Array, columns: int, rng: np.random.Generator) -> Array | slice:
    size = search_size(s, columns)
    return slice(None) if size == len(s) else np.sort(rng.choice(len(s), size, replace=False))


def search(
    assumed: Assumptions, design: Matrix, s: Array, verdicts: Array | None, max_iter: int
) -> Factors:
    objective = assumed.objective(design, s, verdicts)

    def descend(start: Array) -> Solution:
        return objective.minimize(start * objective.free, max_iter, SEARCH_TOL)

    unit = np.append(np.zeros(design.shape[1] - 1), 1)
    naive = fit_logistic(design, s)
    start = np.array([naive + unit, unit])
    even = assumed.objective(design, s, verdicts, even=True).minimize(start, max_iter, SEARCH_TOL)
    if not objective.free[1, :-1].any():
        return Factors(objective, even, [])
    split = _split_direction(design, expit(design @ naive) - s)
    starts = [even.theta, start[0] + np.array([split, -split])]
    if verdicts is not None:
        starts.append(np.array([_by_verdicts(design, s, verdicts), unit]))
    best = min(map(descend, starts), key=lambda fit: fit.value)
    mirror = descend(best.theta[::-1])
    way_there = [(theta[::-1], likelihood) for theta, likelihood in best.path[:-1]]
    mirror = Solution(mirror.value, way_there + mirror.path, mirror.converged)
    return Factors(objective, even, sorted([best, mirror], key=lambda fit: fit.value))


def _by_verdicts(design: Matrix, s: Array, verdicts: Array) -> Array:
    """A supervised fit, in which the checked rows stand for all the unlabeled ones."""
    checked = ~np.isnan(verdicts)
    weights = s + checked * (len(s) - s.sum()) / checked.sum()
    return fit_logistic(design, s + np.nan_to_num(verdicts), weights, ridge=weights.max())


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
