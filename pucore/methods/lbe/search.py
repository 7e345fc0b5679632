"""Finds the two linear factors that explain the labels, without yet saying which one is h."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lobpcg
from scipy.special import chdtrc, expit
from sklearn.neighbors import NearestNeighbors

from pucore._core.arrays import Array, Matrix
from pucore._core.logistic import NEWTON_COLUMNS, fit_logistic
from pucore.methods.lbe.objective import Assumptions, Objective, Solution
from pucore.metrics.significance import LEVEL

SEARCH_TOL = 1e-5
_DISPERSION = 3.0  # allows for tables that are not quite logistic; about as strict as the BIC
_SEARCH_ROWS, _SEARCH_CELLS, _SEARCH_LABELS = 5000, 150_000, 400
_AUTOCORRELATION_ROWS, _NEIGHBOURS = 2000, 10


@dataclass(frozen=True)
class Factors:
    """The candidate fits to the labels, before it is known which factor is h.

    ``uniform`` holds η nearly constant. ``free`` holds the best unconstrained fit and its mirror,
    the better one first; it is empty if η may use no column.
    """

    assumed: Assumptions
    objective: Objective
    uniform: Solution
    free: list[Solution]

    def value(self, fit: Solution) -> float:
        """The objective of any fit, without the penalties for a gap or for a varying η."""
        return self.objective.evaluate(fit.theta)[0]

    def eta_varies(self, *, flexible: bool) -> bool:
        """Whether the labels show clearly enough that η is not constant."""
        return self.p_value(_DISPERSION, flexible=flexible) < LEVEL

    def p_value(self, dispersion: float, *, flexible: bool = True) -> float:
        """Test a constant η against a free one, by a deviance that is divided by ``dispersion``.

        A free η also improves the fit when the class boundary is curved. ``flexible`` allows for
        that, by discounting the gain when the residuals show a pattern that both factors miss.
        """
        if not self.free:
            return 1.0
        design, best = self.objective.design, self.free[0]
        slopes = self.objective.free[1, :-1].sum()
        deviance = 2 * max(self.value(self.uniform) - best.value, 0) / dispersion
        if flexible and chdtrc(slopes, deviance) < LEVEL:
            chance = expit(design @ best.theta.T).prod(axis=1)
            deviance /= 1 + max(0, residual_autocorrelation(design, self.objective.s, chance))
        return float(chdtrc(slopes, deviance))


def search_size(s: Array, columns: int) -> int:
    """How many rows to search on: all of a small table, or a sample with enough labels."""
    for_labels = round(_SEARCH_LABELS / min(s.mean(), 1 - s.mean()))
    size = max(_SEARCH_ROWS, _SEARCH_CELLS // max(columns, 5), for_labels)
    return len(s) if size > 0.7 * len(s) else size


def search_rows(s: Array, columns: int, rng: np.random.Generator) -> Array | slice:
    size = search_size(s, columns)
    return slice(None) if size == len(s) else np.sort(rng.choice(len(s), size, replace=False))


def find_factors(assumed: Assumptions, design: Matrix, s: Array, verdicts: Array | None) -> Factors:
    """Fit with a constant η, then with a free η from several starts, then fit the best's mirror."""
    blind = replace(assumed, class_prior=None)  # a prior is applied later, when h has been chosen
    objective = blind.objective(design, s, verdicts)

    def descend(start: Array) -> Solution:
        return objective.minimize(start * objective.free, assumed.max_iter, SEARCH_TOL)

    unit = np.append(np.zeros(design.shape[1] - 1), 1)
    naive = fit_logistic(design, s)
    start = np.array([naive + unit, unit])
    constant_eta = blind.objective(design, s, verdicts, uniform=True)
    uniform = constant_eta.minimize(start, assumed.max_iter, SEARCH_TOL)
    if not objective.free[1, :-1].any():
        return Factors(assumed, objective, uniform, [])
    split = _split_direction(design, expit(design @ naive) - s)
    starts = [uniform.theta, start[0] + np.array([split, -split])]
    if verdicts is not None:
        starts.append(np.array([_fit_to_verdicts(design, s, verdicts), unit]))
    best = min(map(descend, starts), key=lambda fit: fit.value)
    mirror = descend(best.theta[::-1])
    mirrored_path = [(theta[::-1], likelihood) for theta, likelihood in best.path[:-1]]
    mirror = Solution(mirror.value, mirrored_path + mirror.path, mirror.converged)
    return Factors(assumed, objective, uniform, sorted([best, mirror], key=lambda fit: fit.value))


def _fit_to_verdicts(design: Matrix, s: Array, verdicts: Array) -> Array:
    """A supervised fit, in which the checked rows stand for all the unlabeled ones."""
    checked = ~np.isnan(verdicts)
    weights = s + checked * (len(s) - s.sum()) / checked.sum()
    return fit_logistic(design, s + np.nan_to_num(verdicts), weights, ridge=weights.max())


def _split_direction(design: Matrix, residual: Array) -> Array:
    """The direction u in which one logistic factor w gains most by splitting into w + u and w − u.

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


def residual_autocorrelation(design: Matrix, s: Array, chance: Array) -> float:
    """Moran's test: by how many standard errors the residuals of neighbouring rows agree.

    They agree if two logistic factors miss a curved class boundary, and also if rows repeat.
    """
    rows = slice(None, None, -(-len(s) // _AUTOCORRELATION_ROWS))
    errors = (s - chance)[rows]
    nearest = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(errors) - 1)).fit(design[rows])
    products = errors[:, None] * errors[nearest.kneighbors(return_distance=False)]
    # Most pairs are each other's neighbours, and so count twice.
    return float(products.sum() / np.sqrt(2 * np.sum(products**2) + 1e-300))
