"""The naive classifier with a threshold from mutual information (Teisseyre et al., 2025)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from pucore._core.arrays import Array, Matrix
from pucore._core.logistic import linear_score
from pucore.methods.naive import NaiveClassifier

_NEIGHBOURS, _THRESHOLDS = 3, 100


@dataclass(kw_only=True, repr=False, eq=False)
class NTCClassifier(NaiveClassifier):
    """NTC-τMI: moves the naive log-odds z by the t that makes 1[z > t] tell most about z.

    That is judged on the unlabeled rows. ``threshold_`` is t, and ``class_prior`` is not used.
    """

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        super()._fit(Z, s, rng)
        self.threshold_ = best_threshold(np.sort(linear_score(Z, self._coef)[s == 0]))
        self._coef[-1] -= self.threshold_


def best_threshold(z: Array) -> float:
    """Of evenly spaced thresholds on sorted scores, among those that could beat an even split."""
    n, k = len(z), _NEIGHBOURS
    below = np.arange(k + 1, n - k)
    if not len(below):
        return float(np.median(z))
    at_worst = 2 * k * (digamma(n) - digamma(k)) / n
    able = below[_balance(below, n) >= _balance(n // 2, n) - at_worst]
    thresholds = np.linspace(z[able[0] - 1], z[able[-1] - 1], _THRESHOLDS)
    splits = np.clip(np.searchsorted(z, thresholds, side="right"), able[0], able[-1])
    return float(thresholds[np.argmax([information(z, split) for split in splits.tolist()])])


def information(z: Array, below: int) -> float:
    """The nearest-neighbour estimate (Ross, 2014) of what a split of sorted scores tells of them.

    Only the k rows on each side of the split can have a row of the other side among their nearest.
    """
    n, k, excess = len(z), _NEIGHBOURS, 0.0
    for side in (z[:below][::-1], z[below:]):
        beside, near = side[:k], side[: 2 * k]
        radius = np.sort(np.abs(beside[:, None] - near), axis=1)[:, k] * (1 + 1e-9)
        within = np.searchsorted(z, beside + radius, "right") - np.searchsorted(z, beside - radius)
        excess += np.sum(digamma(np.maximum(within - 1, k)) - digamma(k))
    return float(digamma(n) + _balance(below, n) - excess / n)


def _balance(below: Array | int, n: int) -> Array:
    return -(below * digamma(below) + (n - below) * digamma(n - below)) / n
