"""The naive classifier with a threshold from mutual information (Teisseyre et al., 2025)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from pucore._core.arrays import Array, Matrix
from pucore.methods.naive import NaiveClassifier

_NEIGHBOURS, _THRESHOLDS = 3, 100


@dataclass(kw_only=True, repr=False, eq=False)
class NTCClassifier(NaiveClassifier):
    """NTC-τMI: the naive classifier, with its threshold chosen by mutual information.

    ``threshold_`` is the t that maximises the mutual information between the naive log-odds z and
    1[z > t] on the unlabeled rows. ``class_prior`` is not used.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.NTCClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        super()._fit(Z, s, rng)
        self.threshold_ = best_threshold(np.sort(self._score(Z)[s == 0]))
        self._coef[-1] -= self.threshold_ + 1e-9  # rounding must not decide a row at the threshold


def best_threshold(z: Array) -> float:
    """The best of evenly spaced thresholds on sorted scores, tried only near the median."""
    n, k = len(z), _NEIGHBOURS
    below = np.arange(k + 1, n - k)
    if not len(below):
        return float(np.median(z))
    at_worst = 2 * k * (digamma(n) - digamma(k)) / n
    eligible = below[_split_entropy(below, n) >= _split_entropy(n // 2, n) - at_worst]
    thresholds = np.linspace(z[eligible[0] - 1], z[eligible[-1] - 1], _THRESHOLDS)
    splits = np.clip(np.searchsorted(z, thresholds, side="right"), eligible[0], eligible[-1])
    return float(thresholds[np.argmax([mutual_information(z, split) for split in splits.tolist()])])


def mutual_information(z: Array, below: int) -> float:
    """The mutual information of sorted scores and a split, by nearest neighbours (Ross, 2014).

    Only the k rows on each side of the split can have a row of the other side among their nearest.
    """
    n, k, excess = len(z), _NEIGHBOURS, 0.0
    for side in (z[:below][::-1], z[below:]):
        beside, near = side[:k], side[: 2 * k]
        radius = np.sort(np.abs(beside[:, None] - near), axis=1)[:, k] * (1 + 1e-9)
        within = np.searchsorted(z, beside + radius, "right") - np.searchsorted(z, beside - radius)
        excess += np.sum(digamma(np.maximum(within - 1, k)) - digamma(k))
    return float(digamma(n) + _split_entropy(below, n) - excess / n)


def _split_entropy(below: Array | int, n: int) -> Array:
    return -(below * digamma(below) + (n - below) * digamma(n - below)) / n
