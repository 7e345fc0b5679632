"""Kernel mean embedding estimation (Ramaswamy, Scott and Tewari, 2016).

λ·U + (1 − λ)·L takes ever more positives out of the unlabeled rows as λ grows. It stops being a
distribution when none are left, and its distance to the nearest one then starts to rise.
"""

import numpy as np
from scipy import optimize
from sklearn.metrics import euclidean_distances

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import subsample
from pucore._core.interrupt import checkpoint

_ROWS = 800


def km2(Z: Matrix, s: Array, rng: np.random.Generator) -> float:
    """The share of positives among the unlabeled rows, which by this method is at most 7/8."""
    rows, _ = subsample(s, _ROWS, rng)
    labeled, unlabeled = s[rows] / s[rows].sum(), (1 - s[rows]) / np.sum(1 - s[rows])
    features = _embedding(Z[rows], unlabeled - labeled)

    def slope(at: float, step: float) -> float:
        near, far = (
            distance_to_simplex(features, mix * unlabeled + (1 - mix) * labeled)
            for mix in (at, at + step)
        )
        return (far - near) / step

    threshold = 0.8 * slope(1, 0.05) + 0.2 * np.linalg.norm(features @ (unlabeled - labeled))
    low, high = 1.0, 8.0
    while high - low > 0.04:
        middle = (low + high) / 2
        low, high = (low, middle) if slope(middle, 0.02) > threshold else (middle, high)
    return 1 - 2 / (low + high)


def distance_to_simplex(features: Array, weights: Array) -> float:
    """The least ‖features·(weights − z)‖ over z ≥ 0 with Σz = 1.

    For columns a of A = features − target, the least ‖Az‖² + (Σz − 1)² over z ≥ 0 is reached at a
    multiple of that z, so one non-negative least-squares problem gives it exactly.
    """
    checkpoint()
    if weights.min() >= 0:
        return 0.0
    offsets = features - (features @ weights)[:, None]
    system = np.vstack([offsets, np.ones(len(weights))])
    z, _ = optimize.nnls(system, np.append(np.zeros(len(offsets)), 1), maxiter=30 * len(weights))
    return float(np.linalg.norm(offsets @ z) / z.sum())


def _embedding(Z: Matrix, contrast: Array) -> Array:
    """A column of features for each row, under the Gaussian kernel that best tells L from U."""
    squared = euclidean_distances(Z, squared=True)
    typical = max(float(np.median(squared)), 1e-12)
    kernels = (np.exp(-squared / (2 * typical * 10.0**power)) for power in range(-2, 3))
    values, vectors = np.linalg.eigh(max(kernels, key=lambda K: contrast @ K @ contrast))
    kept = values > 1e-8 * values[-1]
    return (vectors[:, kept] * np.sqrt(values[kept])).T
