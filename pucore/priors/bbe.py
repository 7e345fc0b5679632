"""Best bin estimation (Garg et al., 2021): read the prior off the purest top bin of a scorer."""

import numpy as np
from sklearn.metrics import euclidean_distances

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import held_out_masks, subsample
from pucore._core.logistic import fit_logistic, with_intercept

_DELTA, _GAMMA = 0.1, 0.01
_ROWS = 20_000
_BUMPS = 40
# A line has probably missed the shape of the positives if it finds no bin purer than this, or if
# its scores are within three standard errors of being uncorrelated with s.
_LINE_FAILS_ABOVE = 0.6


def bbe(Z: Matrix, s: Array, rng: np.random.Generator) -> float:
    """The share of positives among the unlabeled rows, from scores on held-out rows."""
    rows, _ = subsample(s, _ROWS, rng)
    Z, s = Z[rows], s[rows]
    masks = held_out_masks(s, 3, rng)
    score = _held_out_scores(Z, s, masks, ridge=len(s) / 10)
    found = best_bin(score, s)
    blind = (s - s.mean()) @ score <= 3 * np.sqrt(len(s)) * s.std() * score.std()
    if blind or found[1] > _LINE_FAILS_ABOVE:
        found = min(
            found, best_bin(_held_out_scores(_radial_features(Z, rng), s, masks, ridge=1.0), s)
        )
    return found[1]


def best_bin(score: Array, s: Array) -> tuple[float, float]:
    """The least upper confidence bound on Q_U/Q_L over all thresholds, and that ratio there."""
    labeled, unlabeled = np.sort(score[s == 1]), np.sort(score[s == 0])
    # Between two labeled scores only Q_U changes, so the best threshold is a labeled score.
    top_labeled = 1 - np.searchsorted(labeled, labeled) / len(labeled)
    top_unlabeled = 1 - np.searchsorted(unlabeled, labeled) / len(unlabeled)
    slack = np.sqrt(np.log(4 / _DELTA) / 2) * (len(labeled) ** -0.5 + len(unlabeled) ** -0.5)
    bound = (top_unlabeled + (1 + _GAMMA) * slack) / top_labeled
    best = bound.argmin()
    return float(bound[best]), float(min(top_unlabeled[best] / top_labeled[best], 1.0))


def _held_out_scores(features: Matrix, s: Array, masks: list[Array], ridge: float) -> Array:
    design = with_intercept(features)
    coef = fit_logistic(design, s, ridge=ridge)
    score = design @ coef  # a lone labeled row cannot be held out, and keeps this score
    for held in masks:
        refit = fit_logistic(design, s, 1.0 - held, ridge=ridge, start=coef)
        score[held] = (design @ refit)[held]
    return score


def _radial_features(Z: Matrix, rng: np.random.Generator) -> Array:
    """Gaussian radial basis functions, centred on some of the rows."""
    distance = euclidean_distances(Z, Z[rng.permutation(Z.shape[0])[:_BUMPS]], squared=True)
    return np.exp(-4 * distance / max(distance.mean(), 1e-12))
