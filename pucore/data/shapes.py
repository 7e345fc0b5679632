"""Two-dimensional data sets whose ideal classifier is known exactly.

Each class is Gaussian noise around points picked evenly from a skeleton: one point for a blob,
many along an arc for a moon. P(y=1|x) is then a ratio of Gaussian mixtures.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logsumexp

from pucore._core.arrays import Array, Seed, make_rng
from pucore._core.errors import check_choice, check_count, check_number
from pucore._core.logistic import fit_logistic, with_intercept

PAPER_SEPARATION = 5.4  # the centres of the paper's Gaussians lie at ±2.7


@dataclass(frozen=True)
class Shape:
    """The skeletons of the two classes, and the noise's standard deviation at variance 1.

    No straight line separates the classes of a ``curved`` shape.
    """

    title: str
    positive: Array
    negative: Array
    noise: float
    curved: bool = True


def _arc(radius: float, turns: float, points: int) -> Array:
    angle = 2 * np.pi * turns * (np.arange(points) + 0.5) / points
    return radius * np.column_stack([np.cos(angle), np.sin(angle)])


_CENTRE = np.array([[2.7, 0.0]])
_SITES = np.array([[x1, x2] for x1 in (0.4, 1.2, 2.0, 2.8) for x2 in (-2.4, 2.4)])
_MOON = _arc(3.0, 0.5, 24) - np.array([1.5, 0.75])
_CORNERS = np.array([[2.2, 2.2], [-2.2, -2.2]])

SHAPES: Mapping[str, Shape] = {
    "gaussians": Shape("Two Gaussians", _CENTRE, -_CENTRE, 1.0, curved=False),
    "moons": Shape("Moons", -_MOON, _MOON, 0.4),
    "circles": Shape("Circles", _arc(1.6, 1, 20), _arc(3.8, 1, 44), 0.4),
    "xor": Shape("XOR", _CORNERS, _CORNERS * np.array([1, -1]), 0.8),
    "sites": Shape("Two mixed sites", _SITES, -_SITES, 0.55, curved=False),
}


def is_curved(X: Array, y: Array) -> bool:
    """Whether a vote of each point's neighbours gets clearly more classes right than a line."""
    design = with_intercept(X)
    line = np.mean((design @ fit_logistic(design, y) > 0) == y)
    neighbours = KDTree(X).query(X, min(8, len(X)))[1][:, 1:]
    return bool(np.mean((y[neighbours].mean(axis=1) > 0.5) == y) > line + 0.03)


def _layout(
    shape: str | Shape, variance: float, separation: float, class_prior: float
) -> tuple[Array, Array, float]:
    """Check the settings; return the two skeletons and the noise's standard deviation."""
    found = shape if isinstance(shape, Shape) else SHAPES[check_choice("shape", shape, SHAPES)]
    check_number("class_prior", class_prior, 0, 1, ends="()")
    stretch = check_number("separation", separation, 0) / PAPER_SEPARATION
    noise = found.noise * np.sqrt(check_number("variance", variance, 0, ends="(]"))
    return stretch * found.positive, stretch * found.negative, noise


def make_shape(
    shape: str | Shape,
    n: int = 1000,
    variance: float = 1.0,
    *,
    separation: float = PAPER_SEPARATION,
    class_prior: float = 0.5,
    random_state: Seed = None,
) -> tuple[Array, Array]:
    """Draw ``n`` shuffled rows of a shape, and their classes.

    The shapes are "gaussians", "moons", "circles", "xor" and "sites": two clusters that each hold
    both classes.

    ``variance`` multiplies the variance of the shape's noise. ``separation`` is the distance
    between the Gaussians' centres, and stretches the other shapes in proportion. A share
    ``class_prior`` of the rows is positive, to the nearest row.

    Examples
    --------
    >>> X, y = pucore.make_shape("moons", 200, class_prior=0.3, random_state=0)
    >>> print(X.shape, y.sum())
    (200, 2) 60
    """
    positive, negative, noise = _layout(shape, variance, separation, class_prior)
    n = check_count("n", n, 2)
    rng = make_rng(random_state)
    y = rng.permutation(np.arange(n) < np.clip(round(class_prior * n), 1, n - 1))
    centres = np.where(y[:, None], rng.choice(positive, n), rng.choice(negative, n))
    return centres + rng.normal(0, noise, (n, 2)), y.astype(np.int64)


def make_gaussians(
    n: int = 1000,
    variance: float = 1.0,
    *,
    separation: float = PAPER_SEPARATION,
    class_prior: float = 0.5,
    random_state: Seed = None,
) -> tuple[Array, Array]:
    """Draw the LBE paper's data: positives around (2.7, 0) and negatives around (−2.7, 0).

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> print(X.shape, y.sum())
    (200, 2) 100
    """
    options = {"separation": separation, "class_prior": class_prior}
    return make_shape("gaussians", n, variance, random_state=random_state, **options)


def true_log_odds(
    shape: str | Shape,
    X: Array,
    variance: float = 1.0,
    *,
    separation: float = PAPER_SEPARATION,
    class_prior: float = 0.5,
) -> Array:
    """The exact log-odds of y=1 at each point. The Bayes rule calls positive what is above 0."""
    positive, negative, noise = _layout(shape, variance, separation, class_prior)

    def log_density(centres: Array) -> Array:
        # The ‖x‖² term is the same for both classes and cancels.
        exponent = (X @ centres.T - 0.5 * (centres**2).sum(axis=1)) / noise**2
        return logsumexp(exponent, axis=1) - np.log(len(centres))

    return log_density(positive) - log_density(negative) + np.log(class_prior / (1 - class_prior))
