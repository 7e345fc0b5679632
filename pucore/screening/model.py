"""Ranks the unchecked rows for screening, and learns from each verdict as it comes."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.metrics import euclidean_distances
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeRegressor

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.folds import held_out_masks, subsample
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import (
    fit_logistic_near,
    linear_score,
    shift_to_sum,
    softplus,
    with_intercept,
)
from pucore._core.scaling import Scaler
from pucore._core.tracing import as_float32
from pucore._core.trees import LabelForest
from pucore.methods.lbe.reviewed import CLIP_LIMIT, FOREST_WEIGHT, JointLikelihood

_MOST_LABELED, _MOST_CHECKED = 1000, 3000  # rows that one refit learns from
_PRESUMED, _PRESUMED_WORTH = 300, 50  # so many unchecked rows count as so many negatives in all
_FOLDS, _TREES = 3, 10
_TREES_SHARE = 0.5  # of the columns' score, once there are negatives to learn from
_SVM_C, _POSITIVES_WEIGH = 0.16, 3.0
_MARGIN_SCALE = 5.0  # roughly turns an SVM's margin into log-odds
# The centres and the precisions of two priors: of a slope and a shift, and of the weights of the
# columns, the words and a constant.
_CALIBRATION = np.array([1.0, 0.0]), np.array([12.0, 0.1])
_BLEND = np.array([0.5, 1.0, 0.0]), np.array([2.0, 2.0, 0.01])
_LEAST_SPREAD = 2.5  # the standard deviation of the log-odds in a fairly good ranking
_USUAL = 0.95  # the share of labeled rows whose distance to another one counts as usual


class ScreeningModel:
    """Learns from numeric ``columns``, from sparse ``words`` with rows of length 1, or from both.

    The columns are scored by the model of ``lbe-review`` and by extremely randomised trees, and
    the words by a linear SVM. The forest of the labels is grown once; what is refitted is small.
    """

    def __init__(self, columns: Array | None, words: Matrix | None, s: Array, seed: int) -> None:
        self._s, self._seed, self._words, self._columns = s, seed, words, None
        if columns is not None:
            Z = as_float32(Scaler.fit(columns)(columns))
            forest = LabelForest.fit(Z, s, np.random.default_rng(seed))
            self._columns = as_float32(np.clip(Z[:, forest.columns], -CLIP_LIMIT, CLIP_LIMIT))
            self._of_label = forest.out_of_bag
            self._theta = np.zeros((2, len(forest.columns) + 2))
            self._theta[0, 0] = 1

    def chances(self, verdicts: Array) -> Array:
        """Each unlabeled row's chance of being positive. ``verdicts`` is 1, 0 or NaN by row."""
        checked, labeled = ~np.isnan(verdicts), self._s == 1
        rng = np.random.default_rng([self._seed, checked.sum()])
        known, left = np.flatnonzero(checked & ~labeled), np.flatnonzero(~checked & ~labeled)
        some, stand_in_for = subsample(verdicts[known], _MOST_CHECKED, rng)
        known, presumed = known[some], rng.permutation(left)[:_PRESUMED]
        rows = np.r_[known, rng.permutation(np.flatnonzero(labeled))[:_MOST_LABELED], presumed]
        target, weights = (labeled | (verdicts == 1))[rows].astype(float), np.ones(len(rows))
        weights[len(rows) - len(presumed) :] = min(1, _PRESUMED_WORTH / max(len(presumed), 1))
        if not len(left) or target.all():
            return np.zeros(len(verdicts))

        folds, scores = held_out_masks(target, _FOLDS, rng), []

        def fit(learn: Callable[..., Array], X: Matrix, kept: Array | slice = slice(None)) -> Array:
            return learn(X, rows[kept], target[kept], weights[kept], rng)

        def scored(learn: Callable[..., Array], X: Matrix, whole: bool) -> tuple[Array, Array]:
            """Every row's score, by the ``whole`` fit or the folds' mean; and held-out scores."""
            fits = [fit(learn, X, ~held) for held in folds]
            score = fit(learn, X) if whole or not fits else np.mean(fits, axis=0)
            held_out = score.copy()
            for held, part in zip(folds, fits, strict=True):
                held_out[rows[held]] = part[rows[held]]
            return score if whole else held_out, held_out

        if self._columns is not None:
            noes = np.sum(verdicts == 0)
            share = _TREES_SHARE * noes / (noes + FOREST_WEIGHT)
            by_trees = logit(scored(_trees, self._columns, False))
            scores.append(share * by_trees + (1 - share) * self._lbe(known, verdicts, rng))
        if self._words is not None:
            scores.append(np.array(scored(_svm, self._words, True)))
        both = scores[0] if len(scores) == 1 else _blended(scores, rows, target, weights)
        score = np.where(checked, both[1], both[0])

        # Until the verdicts say otherwise, assume that the ranking is fairly good, and that as many
        # positives are hidden as are labeled.
        score *= max(1, _LEAST_SPREAD / (score[~labeled].std() or 1))
        score = score + shift_to_sum(score[~labeled], min(labeled.sum(), (~labeled).sum() / 2))
        design = with_intercept(score[known, None])
        slope, shift = fit_logistic_near(design, verdicts[known], *_CALIBRATION, stand_in_for)
        return expit(max(slope, 0.1) * score + shift)

    def _lbe(self, known: Array, verdicts: Array, rng: np.random.Generator) -> Array:
        """The log-odds of being hidden; with few verdicts, nearer the forest's."""
        columns, g = self._columns, self._of_label
        assert columns is not None
        if not len(known):
            return g

        def design(rows: Array) -> Array:
            return np.column_stack([g[rows], columns[rows], np.ones(len(rows))])

        joint = JointLikelihood.of(design, self._s, len(known), rng)
        self._theta = joint.fit(design(known), verdicts[known], self._theta)
        a, b = (coef[0] * g + linear_score(columns, coef[1:].astype("f4")) for coef in self._theta)
        trust = len(known) / (len(known) + FOREST_WEIGHT)
        return trust * (a - softplus(b)) + (1 - trust) * g

    def unlike_labeled(self, rows: Array) -> tuple[Array, tuple[int, int]]:
        """Which rows are unusually far from every labeled row, and the odds of that by chance.

        The usual distance is that from one labeled row to its nearest labeled neighbour.
        """
        labeled = np.random.default_rng(self._seed).permutation(np.flatnonzero(self._s))
        if len(labeled) < 2 or not len(rows):
            return np.zeros(len(rows), dtype=bool), (1, 1)
        labeled = labeled[:_MOST_LABELED]
        both = np.append(labeled, rows)
        distances = np.zeros((len(both), len(labeled)))
        for inputs in (self._columns, self._words):
            if inputs is not None:  # both kinds of input get about the same spread
                size = 1 if sparse.issparse(inputs) else inputs.shape[1]
                distances += euclidean_distances(inputs[both], inputs[labeled], squared=True) / size
        np.fill_diagonal(distances, np.inf)
        own, theirs = np.split(distances.min(axis=1), [len(labeled)])
        farther = int((1 - _USUAL) * len(own))
        return theirs > np.sort(own)[-1 - farther], (1 + farther, len(own) - farther)


def _trees(X: Array, rows: Array, target: Array, weights: Array, rng: np.random.Generator) -> Array:
    """The trees' mean on every row, kept away from 0 and 1."""
    total, sample = np.zeros(len(X)), X[rows]
    for _ in range(_TREES):
        checkpoint()
        tree = ExtraTreeRegressor(max_features="sqrt", random_state=draw_seed(rng))
        total += tree.fit(sample, target, weights, check_input=False).predict(X, check_input=False)
    return 0.02 + 0.96 * total / _TREES


def _svm(X: Matrix, rows: Array, target: Array, weights: Array, rng: np.random.Generator) -> Array:
    checkpoint()
    balanced = np.where(target, _POSITIVES_WEIGH * (weights @ (1 - target)) / target.sum(), weights)
    model = LinearSVC(C=_SVM_C, tol=1e-2, dual=True, random_state=draw_seed(rng))
    model.fit(X[rows], target, balanced * weights.sum() / balanced.sum())
    return _MARGIN_SCALE * (X @ model.coef_[0] + model.intercept_[0])


def _blended(scores: list[Array], rows: Array, target: Array, weights: Array) -> Array:
    """The columns' score and the words', each weighted by how well it does on held-out rows."""
    both = np.stack(scores, axis=-1)
    coef = fit_logistic_near(with_intercept(both[1, rows]), target, *_BLEND, weights)
    return both @ np.maximum(coef[:2], 0.01)
