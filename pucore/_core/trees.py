"""Bagged trees that predict which rows have a label, with a held-out score for each training row.

scikit-learn's forests cannot be stopped midway, and do not keep the rare class when they subsample
a large table, so its trees are bagged here.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.errors import check_count
from pucore._core.folds import held_out_masks, subsample
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import (
    fit_logistic,
    fit_logistic_near,
    linear_score,
    shift_to_sum,
    with_intercept,
)
from pucore._core.tracing import Traced, as_float32

_TREES, _MANY_ROWS = 180, 30_000
_ROWS_PER_CLASS = 3000  # the most labeled rows, and the most unlabeled rows, that one tree sees
_BLEND_ROWS = 20_000
# The prior mean and precision of the blend: random trees, greedy trees, linear model, intercept.
_BLEND = np.array([0.6, 0.4, 0, 0]), np.array([10, 10, 10, 0.01])


@dataclass(frozen=True, eq=False)
class LabelForest:
    """Estimates g(x) = P(s=1|x) by a blend that is fitted to held-out scores.

    Extremely randomised trees follow fine shapes, greedy trees with larger leaves suit noisy
    labels, and a logistic regression suits few labels or many columns.

    Attributes
    ----------
    out_of_bag : the log-odds of g on each training row, by members that did not see it.
    linear_out_of_bag : the same by the logistic regression alone.
    """

    tree_sets: list[list[Any]]
    line: Array
    weights: Array
    columns: Array
    labeled_share: float
    out_of_bag: Array
    linear_out_of_bag: Array

    @classmethod
    def fit(
        cls,
        Z: Matrix,
        s: Array,
        rng: np.random.Generator,
        n_trees: int | None = None,
        groups: Array | None = None,
    ) -> Self:
        """``Z`` is on a scale that suits float32. Each of ``groups`` is held out whole."""
        if n_trees is None:  # in a large table, nearly all trees leave a given row out
            n_trees = _TREES // 3 if len(s) > _MANY_ROWS else _TREES
        columns, n_trees = varying_columns(Z), check_count("n_estimators", n_trees)
        rows, share, greedy = as_float32(Z[:, columns]), float(s.mean()), max(1, n_trees // 3)
        random_trees, by_random = _grow(
            ExtraTreeRegressor, 1, max(1, n_trees - greedy), rows, s, groups, rng
        )
        greedy_trees, by_greedy = _grow(DecisionTreeRegressor, 3, greedy, rows, s, groups, rng)
        line, by_line = _fit_line(with_intercept(rows), s, groups, rng)
        members = with_intercept(_member_log_odds(share, by_random, by_greedy, by_line))
        some, row_weights = subsample(s, _BLEND_ROWS, rng)
        weights = fit_logistic_near(members[some], s[some], *_BLEND, row_weights)
        weights[:-1] = np.maximum(weights[:-1], 1e-3)
        weights[-1] = shift_to_sum(members[:, :-1] @ weights[:-1], s.sum())
        blend = members @ weights
        return cls([random_trees, greedy_trees], line, weights, columns, share, blend, by_line)

    def log_odds(self, Z: Matrix) -> Any:
        """The log-odds of g. Use ``out_of_bag`` for training rows, whose labels the trees saw."""
        if isinstance(Z, Traced):
            rows: Matrix = Z[:, self.columns].then("single")
            by_trees = [rows.then("trees", *_as_arrays(trees)) for trees in self.tree_sets]
        else:
            rows = as_float32(Z[:, self.columns])
            by_trees = [_mean_of(trees, rows) for trees in self.tree_sets]
        members = _member_log_odds(self.labeled_share, *by_trees, linear_score(rows, self.line))
        return linear_score(members, self.weights)


def _grow(
    kind: type,
    leaves: int,
    n_trees: int,
    rows: Matrix,
    s: Array,
    groups: Array | None,
    rng: np.random.Generator,
) -> tuple[list[Any], Array]:
    """Fit each tree to half of the rows of each label. Also return the out-of-bag mean."""
    kinds = [np.flatnonzero(s == label) for label in (0, 1)]
    sizes = [int(np.clip(len(members) // 2, 1, _ROWS_PER_CLASS)) for members in kinds]
    leaf = leaves * int(np.clip(round(0.4 * sum(sizes) / sizes[1]), 2, 12))  # rare labels need more
    trees, (total, count) = [], np.zeros((2, len(s)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(n_trees):
            checkpoint()
            pools = kinds
            if groups is not None:
                half = held_out_masks(s, 2, rng, groups)[rng.integers(2)]
                pools = [members[half[members]] for members in kinds]
            draws = zip(pools, sizes, strict=True)
            bag = np.concatenate([rng.choice(p, min(n, len(p)), replace=False) for p, n in draws])
            row_weights = (np.bincount(s) / np.maximum(np.bincount(s[bag], minlength=2), 1))[s[bag]]
            tree = kind(min_samples_leaf=leaf, max_features="sqrt", random_state=draw_seed(rng))
            trees.append(tree.fit(rows[bag], s[bag], row_weights))
            unseen = np.ones(len(s))
            unseen[bag if groups is None else half] = 0
            total += unseen * tree.predict(rows, check_input=False)
            count += unseen
    return trees, np.where(count > 0, total / np.maximum(count, 1), s.mean())


def _mean_of(trees: list[Any], rows: Matrix) -> Array:
    total = np.zeros(rows.shape[0])
    for tree in trees:
        checkpoint()
        total += tree.predict(rows, check_input=False)
    return total / len(trees)


def _fit_line(
    design: Matrix, s: Array, groups: Array | None, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A logistic regression, and each row's log-odds from a fit without it."""
    some, row_weights = subsample(s, _BLEND_ROWS, rng)
    sample, labels = design[some], s[some]
    line = fit_logistic(sample, labels, row_weights)
    scores = design @ line
    for held in held_out_masks(labels, 5, rng, None if groups is None else groups[some]):
        rows = some[held] if groups is None else np.isin(groups, groups[some[held]])
        scores[rows] = design[rows] @ fit_logistic(sample, labels, row_weights * ~held, start=line)
    return line, scores


def _member_log_odds(share: float, *scores: Array) -> Array:
    """The log-odds by each member of the blend, kept finite where its chance is 0 or 1."""
    *by_trees, by_line = scores
    margin = 0.05 * min(share, 1 - share)
    chances = np.column_stack([*by_trees, expit(by_line)])
    return logit((chances + margin) / (1 + 2 * margin))


def _as_arrays(trees: list[Any]) -> tuple[Array, ...]:
    """Trees as the arrays that the step "trees" takes."""
    parts = [tree.tree_ for tree in trees]
    roots = np.cumsum([0, *(part.node_count for part in parts[:-1])])
    children = np.concatenate([np.column_stack([p.children_left, p.children_right]) for p in parts])
    leaf = children[:, 0] < 0
    children += ~leaf[:, None] * np.repeat(roots, [part.node_count for part in parts])[:, None]
    column, threshold, answer = (
        np.concatenate([getattr(part, name).ravel() for part in parts])
        for name in ("feature", "threshold", "value")
    )
    value = np.where(leaf, answer, threshold)
    return roots, children.astype(np.int32), column.astype(np.int32), value


def varying_columns(Z: Matrix) -> Array:
    """The positions of the scaled columns that are not constant; the first if all are."""
    spread = Z.max(axis=0) - Z.min(axis=0)
    varies = (spread.toarray().ravel() if sparse.issparse(spread) else spread) > 1e-9
    return np.flatnonzero(varies) if varies.any() else np.array([0])
