"""Finds islands of rows that belong to one class: the curved counterpart of a gap."""

from itertools import combinations

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit
from sklearn.cluster import HDBSCAN

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint
from pucore._core.trees import LabelForest, varying_columns

FEW_COLUMNS = 3  # with more, a thousand rows say too little about density
_SAMPLE, _FEWEST_ROWS = 1500, 100
_TREES, _NEIGHBOURS, _SLACK = 90, 20, 1.1
_MOST = 0.6
_LABELED, _BARE = 0.08, 0.02  # an island's share of labeled rows


def telling_columns(Z: Matrix, s: Array, rng: np.random.Generator) -> Array | None:
    """The few columns that predict the labels as well as all do, if there are so few.

    Trees propose some, and each set of those is judged by the labels of a row's neighbours.
    """
    if not isinstance(Z, np.ndarray) or len(s) < _FEWEST_ROWS:
        return None
    if len(columns := varying_columns(Z)) < FEW_COLUMNS:
        return columns
    rows = rng.permutation(len(s))[:_SAMPLE]
    Z, s = Z[rows], s[rows]
    if s.min() == s.max():
        return None
    forest = LabelForest.fit(Z, s, rng, _TREES)
    importance = np.mean([tree.feature_importances_ for tree in forest.groves[1]], axis=0)
    proposed = forest.columns[np.argsort(-importance)[: FEW_COLUMNS + 2]]

    def error(chosen: tuple[int, ...]) -> float:
        checkpoint()
        points = Z[:, chosen]
        nearest = KDTree(points).query(points, _NEIGHBOURS + 1)[1]
        others = nearest != np.arange(len(s))[:, None]
        return float(np.mean((np.average(s[nearest], axis=1, weights=others) - s) ** 2))

    pair = min(combinations(proposed.tolist(), 2), key=error)
    triple = min(((*pair, c) for c in proposed.tolist() if c not in pair), key=error, default=pair)
    best = triple if error(triple) < error(pair) / _SLACK else pair
    enough = error(best) < _SLACK * np.mean((expit(forest.out_of_bag) - s) ** 2)
    return np.sort(best) if enough else columns if len(columns) <= FEW_COLUMNS else None


def find_islands(Z: Array, rng: np.random.Generator) -> Array:
    """The number of each row's dense cluster, from 1; 0 is the sea between them."""
    sample = Z if len(Z) <= _SAMPLE else Z[rng.choice(len(Z), _SAMPLE, replace=False)]
    if len(np.unique(sample, axis=0)) < len(sample) / 2:  # a grid of levels has gaps everywhere
        return np.zeros(len(Z), dtype=np.int64)
    clustering = HDBSCAN(min_cluster_size=len(sample) // 20, min_samples=10, copy=True).fit(sample)
    return clustering.labels_[KDTree(sample).query(Z)[1]] + 1


def island_classes(island: Array, s: Array) -> Array:
    """1 for the rows of islands that hold labels, 0 for those of bare ones, else NaN.

    It takes islands of both kinds to say anything. Labels that thin out across an island then
    show a change in η, since the class goes on.
    """
    nothing = np.full(len(s), np.nan)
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


def mostly_bare(island: Array, s: Array) -> bool:
    """Whether most islands, with most of the rows, hold too few labels to count as positive."""
    sizes = np.bincount(island)[1:]
    bare = np.bincount(island, s)[1:] <= _LABELED * sizes
    return bool(bare.sum() > max(np.sum(~bare), 1) and sizes[bare].sum() > _MOST * sizes.sum())
