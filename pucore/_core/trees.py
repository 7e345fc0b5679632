"""Extremely randomised trees for the chance of a label, with a held-out score for every row.

scikit-learn's forests cannot be stopped midway, nor spare a rare class when they subsample a
large table, so its trees are bagged here.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.interrupt import checkpoint

TREES = 200
_MOST_OF_A_KIND = 3000  # labeled rows, and unlabeled rows, that one tree sees


@dataclass(frozen=True, eq=False)
class LabelForest:
    """Estimates g(x) = P(s=1|x). ``out_of_bag`` is g on each training row, by trees without it."""

    trees: list[Any]
    columns: Array
    labeled_share: float
    out_of_bag: Array

    @classmethod
    def fit(cls, Z: Matrix, s: Array, rng: np.random.Generator, n_trees: int = TREES) -> Self:
        """Each tree sees half of each kind of row. ``Z`` is on a scale that suits float32."""
        columns = varying_columns(Z)
        rows = _single(Z[:, columns])
        kinds = [np.flatnonzero(s == kind) for kind in (0, 1)]
        sizes = [int(np.clip(len(kind) // 2, 1, _MOST_OF_A_KIND)) for kind in kinds]
        stands_for = np.repeat(np.bincount(s) / sizes, sizes)
        leaf = int(np.clip(round(0.4 * sum(sizes) / sizes[1]), 2, 12))  # rare labels need more rows
        trees, (total, count) = [], np.zeros((2, len(s)))
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(n_trees):
                checkpoint()
                draws = zip(kinds, sizes, strict=True)
                bag = np.concatenate([rng.choice(*draw, replace=False) for draw in draws])
                tree = ExtraTreeRegressor(
                    min_samples_leaf=leaf, max_features="sqrt", random_state=draw_seed(rng)
                )
                trees.append(tree.fit(rows[bag], s[bag], stands_for))
                unseen = np.ones(len(s))
                unseen[bag] = 0
                total += unseen * tree.predict(rows, check_input=False)
                count += unseen
        out_of_bag = np.where(count > 0, total / np.maximum(count, 1), s.mean())
        return cls(trees, columns, float(s.mean()), out_of_bag)

    def predict(self, Z: Matrix) -> Array:
        """g on new rows."""
        rows, total = _single(Z[:, self.columns]), np.zeros(Z.shape[0])
        for tree in self.trees:
            checkpoint()
            total += tree.predict(rows, check_input=False)
        return total / len(self.trees)

    def log_odds(self, g: Array) -> Array:
        """The log-odds of g, kept finite where no tree saw a label, or none saw anything else."""
        margin = 0.05 * min(self.labeled_share, 1 - self.labeled_share)
        return logit((g + margin) / (1 + 2 * margin))


def varying_columns(Z: Matrix) -> Array:
    """The positions of the scaled columns that are not constant; the first if all are."""
    spread = Z.max(axis=0) - Z.min(axis=0)
    varies = (spread.toarray().ravel() if sparse.issparse(spread) else spread) > 1e-9
    return np.flatnonzero(varies) if varies.any() else np.array([0])


def _single(Z: Matrix) -> Matrix:
    """The form that the trees read without a check."""
    if not sparse.issparse(Z):
        return np.ascontiguousarray(np.clip(Z, -1e30, 1e30), dtype=np.float32)
    rows = sparse.csr_array(Z, dtype=np.float32)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows
