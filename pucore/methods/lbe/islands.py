"""Finds islands of rows that belong to one class: the curved counterpart of a gap."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import HDBSCAN

from pucore._core.arrays import Array, Matrix

FEW_COLUMNS = 3  # with more, a thousand rows say too little about density
_SAMPLE = 1500
_LABELED, _BARE = 0.08, 0.02  # an island's share of labeled rows


def island_classes(Z: Matrix, s: Array, rng: np.random.Generator) -> Array:
    """1 for the rows of dense clusters that hold labels, 0 for those of bare ones, else NaN.

    It takes clusters of both kinds to say anything. Labels that thin out across an island then
    show a change in η, since the class goes on.
    """
    nothing = np.full(len(s), np.nan)
    if Z.shape[1] > FEW_COLUMNS or len(s) < 100 or not isinstance(Z, np.ndarray):
        return nothing
    sample = Z if len(s) <= _SAMPLE else Z[rng.choice(len(s), _SAMPLE, replace=False)]
    if len(np.unique(sample, axis=0)) < len(sample) / 2:  # a grid of levels has gaps everywhere
        return nothing
    clustering = HDBSCAN(min_cluster_size=len(sample) // 20, min_samples=10, copy=True).fit(sample)
    island = clustering.labels_[KDTree(sample).query(Z)[1]] + 1  # 0 is the sea between them
    sizes = np.bincount(island)
    rate = np.bincount(island, s) / np.maximum(sizes, 1)
    rate[0] = np.nan
    labeled, bare = rate[island] > _LABELED, rate[island] < _BARE
    if bare.mean() < 0.2 or s[labeled].sum() < 0.5 * s.sum():
        return nothing
    return np.select([labeled | (s == 1), bare], [1.0, 0.0], np.nan)


def without_contradicted(islands: Array, verdicts: Array) -> Array:
    """Forget the labeled islands, or the bare ones, if a fifth of their verdicts disagree."""
    for kind in (0, 1):
        found = verdicts[(islands == kind) & ~np.isnan(verdicts)]
        if np.sum(found != kind) > len(found) / 5:
            islands = np.where(islands == kind, np.nan, islands)
    return islands
