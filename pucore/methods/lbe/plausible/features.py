"""What h and η are linear in: the columns, and radial bumps too if the boundary may curve."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import softmax

from pucore._core.arrays import Array
from pucore._core.logistic import with_intercept

_BUMPS, _CLOUDS, _EM_STEPS = 16, 8, 20
_CHANCE_GAIN = 1.5  # more log-likelihood than a mixture's spare parameter gains by chance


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


def bump_centres(Z: Array, s: Array) -> Array:
    """No centres if the rows look like two normal clouds of one shape, which a line parts best."""
    directions = [*np.eye(Z.shape[1]), (s - s.mean()) @ Z]
    two = max(_mixture_fit(Z, Z @ direction > 0) for direction in directions)
    many = _mixture_fit(Z, cdist(Z, spread_rows(Z, _CLOUDS)).argmin(axis=1))
    curved = many - two > _CHANCE_GAIN * (_CLOUDS - 2) * (Z.shape[1] + 1)
    return spread_rows(Z, _BUMPS) if curved else Z[:0]


def features(Z: Array, centres: Array, seen: Array) -> Array:
    """The features of h and of η, indexed by factor, feature and row. ``seen`` masks columns."""
    designs = []
    for mask in seen:
        columns = Z * mask
        if len(centres):
            bumps = softmax(-cdist(columns, centres * mask, "sqeuclidean") / WIDTH, axis=1)
            columns = np.hstack([LIN * columns, AMP * np.sqrt(bumps)])
        designs.append(with_intercept(columns).T)
    return np.array(designs)
WIDTH,LIN,AMP=0.25,0.5,2.0
