"""Looks along one direction for a gap: a sparse region between the labeled rows and the others.

The labels show only where h·η falls to 0. If the rows themselves thin out there, that is probably
the class boundary. If they do not, it could just as well be where the labeling stops.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import entr

from pucore._core.arrays import Array, Matrix

CLEAR_GAP = 0.5  # the least clearness that counts as a gap
_CLIP = 3.0  # in standard deviations, so that outliers do not pass for a cluster
_MOST_LABELS_BELOW = 0.2
_MOST_EXPLAINED = 0.99
_NORMAL = -np.log(2 * np.sqrt(1 - 2 / np.pi))  # the criterion of a normal curve cut in half


@dataclass(frozen=True)
class Gap:
    """The best cut of the rows in two. ``coef`` gives the log-odds of lying above it.

    ``clearness`` is 0 for a normal curve, 1 for a flat one, and more where there is a valley.
    ``smoothed_clearness`` discounts a gap that is only the step of one discrete column.
    """

    coef: Array
    clearness: float
    smoothed_clearness: float


def find_gap(design: Matrix, s: Array, coef: Array) -> Gap:
    """Cut the scores in two by Otsu's method, and measure how well two Gaussians fit the parts."""
    score = design @ coef
    centre, spread = score.mean(), score.std()
    if spread < 1e-6:
        return Gap(coef, 0.0, 0.0)
    order = np.argsort(score, kind="stable")
    t = np.clip((score[order] - centre) / spread, -_CLIP, _CLIP)
    below = np.arange(1, len(t)) / len(t)
    distance = -np.cumsum(t - t.mean())[:-1] / len(t) / (below * (1 - below))
    between = distance**2 * below * (1 - below)
    labels_below = np.cumsum(s[order])[:-1] / s.sum()
    cut = int(np.argmax(between * (labels_below <= _MOST_LABELS_BELOW)))
    deep = np.searchsorted(t, (t[: cut + 1].mean() + t[cut]) / 2)
    if labels_below[min(deep, cut)] > _MOST_LABELS_BELOW / 2:  # the lower cluster has positives too
        return Gap(coef, 0.0, 0.0)

    def within(variance: float) -> float:
        return 1 - min(between[cut] / variance, _MOST_EXPLAINED)

    def clearness(variance: float) -> float:
        """The log-likelihood that a row gains from the cut (Kittler and Illingworth), rescaled."""
        gain = -np.log(within(variance)) / 2 - entr(below[cut]) - entr(1 - below[cut])
        return float(max(1 - gain / _NORMAL, 0))

    slope = distance[cut] / (t.var() * within(t.var()))
    gap = coef * slope / spread
    gap[-1] -= slope * (centre / spread + t[cut : cut + 2].mean())
    # A discrete column is treated as a rounded continuous one, by Sheppard's term step²/12.
    step = np.max(np.abs(coef) * _widest_steps(design)) / spread
    return Gap(gap, clearness(t.var()), clearness(t.var() + step**2 / 12))


def _widest_steps(design: Matrix) -> Array:
    """For each column, the widest step between values that many rows hold."""
    if sparse.issparse(design):
        return np.zeros(design.shape[1])
    ordered = np.sort(design, axis=0)
    return np.diff(ordered[len(ordered) // 20 : -(len(ordered) // 20) or None], axis=0).max(axis=0)
