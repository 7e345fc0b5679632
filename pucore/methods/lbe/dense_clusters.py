"""Finds dense clusters whose class the labels reveal. LBE-MLP uses them to find curved classes."""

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
_MOST_ROWS = 0.6
_LABELED, _UNLABELED = 0.08, 0.02  # the shares of labeled rows that give a cluster its class


def informative_columns(Z: Matrix, s: Array, rng: np.random.Generator) -> Array | None:
    """Up to three columns that predict the labels as well as all columns do; None if none do.

    Trees propose the most important columns. Each subset of those is judged by how well a row's
    nearest neighbours in it predict the row's label.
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
    importance = np.mean([tree.feature_importances_ for tree in forest.tree_sets[1]], axis=0)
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
    if enough:
        return np.sort(best)
    return columns if len(columns) <= FEW_COLUMNS else None


def find_clusters(Z: Array, rng: np.random.Generator) -> Array:
    """The number of each row's dense cluster, from 1; 0 for a row that is in none."""
    sample = Z if len(Z) <= _SAMPLE else Z[rng.choice(len(Z), _SAMPLE, replace=False)]
    if len(np.unique(sample, axis=0)) < len(sample) / 2:  # discrete columns have gaps everywhere
        return np.zeros(len(Z), dtype=np.int64)
    clustering = HDBSCAN(min_cluster_size=len(sample) // 20, min_samples=10, copy=True).fit(sample)
    return clustering.labels_[KDTree(sample).query(Z)[1]] + 1


def cluster_classes(cluster: Array, s: Array, verdicts: Array | None) -> Array:
    """1 for the rows of clusters that have labels, 0 for those of clusters with none, else NaN.

    All are NaN unless there are clusters of both kinds. Since a cluster has one class, labels that
    thin out across it show a change in η and not in h.
    """
    sizes = np.bincount(cluster)
    rate = np.bincount(cluster, s) / np.maximum(sizes, 1)
    rate[0] = np.nan
    labeled, unlabeled = rate[cluster] > _LABELED, rate[cluster] < _UNLABELED
    if unlabeled.mean() < 0.2 or s[labeled].sum() < 0.5 * s.sum():
        return np.full(len(s), np.nan)
    classes = np.select([labeled | (s == 1), unlabeled], [1.0, 0.0], np.nan)
    if verdicts is not None:
        for kind in (0, 1):  # a class is dropped if over a fifth of its verdicts disagree
            found = verdicts[(classes == kind) & ~np.isnan(verdicts)]
            if np.sum(found != kind) > len(found) / 5:
                classes[classes == kind] = np.nan
    return classes


def mostly_unlabeled(cluster: Array, s: Array) -> bool:
    """Whether most clusters, with most of the rows, hold too few labels to count as positive."""
    sizes = np.bincount(cluster)[1:]
    unlabeled = np.bincount(cluster, s)[1:] <= _LABELED * sizes
    most_rows = sizes[unlabeled].sum() > _MOST_ROWS * sizes.sum()
    return bool(most_rows and unlabeled.sum() > max(np.sum(~unlabeled), 1))
