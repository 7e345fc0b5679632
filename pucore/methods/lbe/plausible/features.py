"""What h and η are linear in: the columns, and radial bumps too if the boundary may curve."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import softmax

from pucore._core.arrays import Array
from pucore._core.logistic import fit_logistic, softplus, with_intercept
from pucore.methods.lbe.linear import LBEClassifier

_BUMPS, _CLOUDS, _EM_STEPS = 16, 8, 20
_BUMP_WIDTH = 0.5  # in standard deviations of the columns
_CHANCE_GAIN = 1.25  # chance seldom gains this much log-likelihood for each spare parameter


def spread_rows(Z: Array, most: int) -> Array:
    """At most so many of the rows, spread over space as all of them are."""
    count = min(most, len(Z))
    return Z[KDTree(Z, 2).indices[((np.arange(count) + 0.5) * len(Z) / count).astype(int)]]


def _mixture_fit(Z: Array, cloud: Array) -> float:
    """The log-likelihood that EM reaches from a split, for normal clouds of one covariance."""
    member = 1.0 * (cloud == np.unique(cloud)[:, None])
    for _ in range(_EM_STEPS):
        size = member.sum(axis=1, keepdims=True) + 1e-9
        means = member @ Z / size
        within = (Z.T @ Z - means.T @ (size * means)) / len(Z)
        precision = np.linalg.inv(within + 1e-3 * np.eye(len(within)))
        slopes = means @ precision
        score = slopes @ Z.T + np.log(size) - (slopes * means).sum(axis=1, keepdims=True) / 2
        member = softmax(score, axis=0)
    shared = len(Z) * np.linalg.slogdet(precision)[1] - np.sum(Z @ precision * Z)
    return float(np.logaddexp.reduce(score).sum() + shared / 2)


def _cloud_gain(Z: Array, s: Array) -> float:
    """How much better many clouds explain the rows than two, which a line would part best."""
    two = max(_mixture_fit(Z, Z @ way > 0) for way in (*np.eye(Z.shape[1]), (s - s.mean()) @ Z))
    return _mixture_fit(Z, cdist(Z, spread_rows(Z, _CLOUDS)).argmin(axis=1)) - two


def _label_gain(Z: Array, s: Array, centres: Array) -> float:
    """How much better bumps explain the labels than the product of two logistic factors."""
    if s.min() == s.max():
        return 0.0
    lines = LBEClassifier(assume_gap=False, assume_uniform=False, typical_label_rate=None)
    design = features(Z, centres).T
    loss = softplus((1 - 2 * s) * (design @ fit_logistic(design, s, ridge=0.1))).sum()
    return max(-loss - len(s) * lines.fit(Z, s).log_likelihood_[-1], 0.0)


def bump_centres(Z: Array, s: Array) -> Array:
    """Where the bumps lie. There are none unless the rows or the labels call for a curve."""
    centres, spare = spread_rows(Z, _BUMPS), (_CLOUDS - 2) * (Z.shape[1] + 1)
    curved = _cloud_gain(Z, s) + _label_gain(Z, s, centres) > _CHANCE_GAIN * spare
    return centres if curved else centres[:0]


def features(Z: Array, centres: Array) -> Array:
    """A row for each feature. The bumps, if there are any, outweigh the columns."""
    if len(centres):
        nearness = softmax(-cdist(Z, centres, "sqeuclidean") / _BUMP_WIDTH**2, axis=1)
        Z = np.hstack([Z / 2, 2 * np.sqrt(nearness)])
    return with_intercept(Z).T
