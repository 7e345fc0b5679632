"""Loss decomposition and centroid estimation (Gong, Shi, Liu, Zhang, Yang and Tao, 2021).

The hinge loss of an unlabeled row is at most φ(g)/2 + (1 − y·g)/2, with φ(g) = [1 − g]₊ + [1 + g]₊
and y = ±1. The unknown classes therefore matter only through the centroid μ = E_U[y·x].
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError, check_choice, check_count, check_number
from pucore._core.logistic import linear_score, minimize_convex, with_intercept
from pucore.methods.base import PUClassifier
from pucore.methods.training.selection import cross_validated

_RIDGES = {"corrected": (2**-2, 2**-4, 2**-6, 2**-8), "published": (16, 4, 1, 2**-2, 2**-4)}
_RADII = {"corrected": (0.5,), "published": (0.1, 0.5, 0.9)}
_SMOOTHING = 0.1  # [z]₊ is rounded over about this width, so that Newton's method applies


@dataclass(kw_only=True, repr=False, eq=False)
class LDCEClassifier(PUClassifier):
    """A linear hinge-loss classifier that estimates the centroid of the unlabeled rows.

    Parameters
    ----------
    form : "published" divides a median of means of −x by 1 − 2απ, which does not remove its bias
        and changes sign at απ = ½. "corrected" uses the unbiased 2α_U·E_L x − E_U x.
    ridge, beta : the weight of ‖w‖², and the squared radius of the ellipsoid in which the
        centroid may move. Each None is chosen by cross-validation, as ``ridge_`` and ``beta_``.
    max_iter : the most alternations between the centroid and the weights.
    case_control : True if the unlabeled rows are a separate sample of the whole population.
    class_prior : P(y=1). If None, it is estimated by BBE.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.LDCEClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    form: str = "corrected"
    ridge: float | None = None
    beta: float | None = None
    max_iter: int = 50
    case_control: bool = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        check_choice("form", self.form, _RIDGES)
        if self.case_control and self.form == "published":
            raise InputError("The published LDCE needs a single sample. Use form='corrected'.")
        max_iter = check_count("max_iter", self.max_iter)
        ridges: Sequence[float] = _RIDGES[self.form]
        radii: Sequence[float] = _RADII[self.form]
        if self.ridge is not None:
            ridges = [check_number("ridge", self.ridge, 0, ends="(]")]
        if self.beta is not None:
            radii = [check_number("beta", self.beta, 0)]
        grid = list(product(ridges, radii))
        prior = self._needed_prior(Z, s, rng)

        def path(rows: Matrix, labels: Array) -> Iterator[Array]:
            problem = self._problem(rows, labels, rng)
            coef = problem.centre
            for ridge, beta in grid:  # one alternation from the last solution is enough to compare
                yield (coef := problem.alternate(coef, ridge, beta))

        self.ridge_, self.beta_ = cross_validated(grid, path, Z, s, prior, self.case_control, rng)
        problem = self._problem(Z, s, rng)
        self._coef: Array = np.zeros(Z.shape[1] + 1)
        self.n_iter_, self.converged_ = 0, False
        while self.n_iter_ < max_iter and not self.converged_:
            last, self._coef = self._coef, problem.alternate(self._coef, self.ridge_, self.beta_)
            self.converged_ = bool(np.allclose(self._coef, last, rtol=1e-3, atol=1e-3))
            self.n_iter_ += 1

    def _problem(self, Z: Matrix, s: Array, rng: np.random.Generator) -> "CentroidProblem":
        design = with_intercept(Z)
        unlabeled, q = design[s == 0], 0.0 if self.case_control else s.mean()
        hidden = max(self.class_prior_ - q, 0.0)
        root = (unlabeled - unlabeled.mean(axis=0)) / len(unlabeled)  # of the centroid's covariance
        if self.form == "corrected":
            centre = corrected_centroid(design, s, hidden / (1 - q))
            shape, divisor = aslinearoperator(root.T) @ aslinearoperator(root), 1.0
        else:
            centre = median_of_means(-unlabeled, rng)
            shape = np.linalg.inv(root.T @ root + 1e-4 * np.eye(design.shape[1]))
            shape[-1, -1] = 0.0  # the constant column has no variance, and would swamp the rest
            divisor = np.copysign(max(abs(1 - 2 * hidden), 1e-3), 1 - 2 * hidden)
        # Labeled rows get the hinge loss, except under case-control; unlabeled rows get φ/2.
        both_sides = (1 - s) * (1 - q) / (2 * len(unlabeled))
        margins = np.array([both_sides + s * q / s.sum(), both_sides])
        return CentroidProblem(design, len(s) * margins, centre, shape, (1 - q) / (2 * divisor))

    def _score(self, Z: Matrix) -> Array:
        # The margins at ±1 become probabilities of 5% and 95%; a hinge gives no calibrated ones.
        return 3 * linear_score(Z, self._coef)


@dataclass(frozen=True)
class CentroidProblem:
    """mean(margins₀·[1 − g]₊ + margins₁·[1 + g]₊) − gain·w·μ + ridge·‖w‖², over w and μ.

    μ stays in the ellipsoid (μ − centre)ᵀ·shape⁻¹·(μ − centre) ≤ β.
    """

    design: Array
    margins: Array
    centre: Array
    shape: Matrix
    gain: float

    def centroid(self, coef: Array, beta: float) -> Array:
        """The point of the ellipsoid that is farthest along the weights."""
        direction = self.shape @ coef
        length = coef @ direction
        return self.centre + direction * np.sqrt(beta / length) if length > 1e-300 else self.centre

    def alternate(self, coef: Array, ridge: float, beta: float) -> Array:
        """Move the centroid, and then find the best weights for it."""
        rows = len(self.design)
        pull = rows * self.gain * self.centroid(coef, beta)
        penalty = np.full(len(coef), 2.0 * rows * ridge)
        return minimize_convex(self.design, self._hinges, penalty, coef, pull=pull)

    def _hinges(self, g: Array) -> tuple[float, Array, Array]:
        z = np.array([1 - g, 1 + g])
        square = z * z + _SMOOTHING**2
        root = np.sqrt(square)
        derivative = self.margins * (0.5 + 0.5 * z / root)
        curvature = self.margins / (root * square)
        value = np.vdot(derivative, root)
        return (
            float(value),
            derivative[1] - derivative[0],
            (curvature[0] + curvature[1]) * _SMOOTHING**2 / 2,
        )


def corrected_centroid(design: Array, s: Array, share: float) -> Array:
    """E_U[y·x] under uniform labeling, when this ``share`` of the unlabeled rows is positive."""
    return (2 * share * s / s.sum() - (1 - s) / (len(s) - s.sum())) @ design


def median_of_means(rows: Array, rng: np.random.Generator, groups: int = 10) -> Array:
    """Of the means of random groups, the one whose median distance to the others is least."""
    parts = np.array_split(rng.permutation(rows), min(groups, len(rows)))
    means = np.array([part.mean(axis=0) for part in parts])
    distance = np.linalg.norm(means[:, None] - means, axis=2)
    return means[np.median(distance, axis=1).argmin()]
