"""Scores a method against the random verdicts, each weighted by the rows that it stands for."""

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import _safe_indexing  # public and documented, despite its name

from pucore._core.arrays import Array, as_binary
from pucore._core.errors import InputError, check_choice
from pucore.metrics.estimate import Estimate
from pucore.metrics.supervised import ranking_metrics
from pucore.review.count import design_weights, strata_of
from pucore.review.view import Review

REVIEW_SCORES: Mapping[str, str] = MappingProxyType(
    {"review_ap": "AP", "review_auc": "AUC", "review_brier": "Brier"}
)
_RESAMPLES = 200


def review_scores(review: Review, chance: Array, seed: int) -> dict[str, Estimate]:
    """AP, AUC and the mean squared error of held-out chances, among the unlabeled rows.

    Each ``sd`` is a standard error, from Rao and Wu's bootstrap within the strata. There are no
    scores until the random checks have found both a positive and a negative.
    """
    rows = np.array([check.row for check in review.random], dtype=np.int64)
    y, chance = review.verdicts[rows], chance[rows]
    if not 0 < y.sum() < len(y):
        return {}
    index, rng = strata_of(review)[1], np.random.default_rng(seed)
    weights = np.tile(design_weights(review)[rows] / np.bincount(rows)[rows], (1 + _RESAMPLES, 1))
    for members in (np.flatnonzero(index == stratum) for stratum in np.unique(index)):
        if (n := len(members)) > 1:
            draws = rng.multinomial(n - 1, np.full(n, 1 / n), _RESAMPLES)
            weights[1:, members] *= draws * n / (n - 1)
    errors = (chance - y) ** 2
    runs = [(*ranking_metrics(y, chance, w), np.average(errors, weights=w)) for w in weights]
    return {
        name: Estimate(float(values[0]), Estimate.of(values[1:]).sd)
        for name, values in zip(REVIEW_SCORES, np.transpose(runs), strict=True)
    }


def review_scorer(X: Any, review: Review, metric: str = "accuracy") -> Callable[..., float]:
    """A ``scoring`` for ``GridSearchCV`` or ``cross_val_score`` that estimates the true ``metric``.

    It judges a fold by its rows of known class: each labeled row stands for itself, and each
    random verdict for the unlabeled rows that it was drawn from. It finds those rows by their
    cells, so ``X`` is what the search will be given, in the order of the ``review``. ``metric`` is
    the name of a scikit-learn scorer. Verdicts that the model was fitted to are left out.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> sample = pucore.draw_review(X, s, 160, random_state=0)  # all the unlabeled rows
    >>> score = pucore.review_scorer(X, sample.answered(y[sample.rows]))
    >>> model = pucore.NaiveClassifier().fit(X, s)
    >>> print(abs(score(model, X, s) - (model.predict(X) == y).mean()) < 1e-9)
    True
    """
    check_choice("metric", metric, get_scorer_names())
    if not (isinstance(review, Review) and review.random):
        raise InputError("Give a review with random verdicts: draw_review(X, s).answered(...).")
    return partial(_on_checked_rows, metric, review, _row_keys(X, review.labeled))


def _on_checked_rows(metric: str, review: Review, keys: Array, model: Any, X: Any, s: Any) -> float:
    """Rows that are equal in every cell cannot be told apart, so they share their weights."""
    fold = _row_keys(X, as_binary(s, "a labeled positive") == 1)
    if not np.isin(fold, keys).all():
        raise InputError("These rows or labels are not those that review_scorer was given.")
    last = getattr(model, "best_estimator_", model)
    while hasattr(last, "steps"):
        last = last[-1]
    seen, by_design = getattr(last, "verdicts_seen_", ()), design_weights(review)
    by_design[[check.row for check in review.random if check.slot in seen]] = 0
    if not by_design.any():
        raise InputError("The model was fitted to every verdict. Score it by cross-validation.")
    in_fold, in_table = (pd.Series(k).value_counts().reindex(keys).fillna(0) for k in (fold, keys))
    share = (in_fold / in_table).to_numpy()
    # The verdicts that a model was fitted without are those of its held-out rows.
    weights = np.where(review.unlabeled, by_design * (share > 0 if seen else share), share)
    rows, position = np.flatnonzero(weights), dict(zip(fold, range(len(fold)), strict=True))
    truth = model.classes_[(review.labeled | (review.verdicts == 1))[rows].astype(np.intp)]
    known = _safe_indexing(X, [position[key] for key in keys[rows]])
    return get_scorer(metric)(model, known, truth, sample_weight=weights[rows])


def _row_keys(X: Any, labeled: Array) -> Array:
    """A hash of each row's cells and of its label."""
    if sparse.issparse(X):
        lists = X.tolil()
        X = [repr(row) for row in zip(lists.rows, lists.data, strict=True)]
    if len(X) != len(labeled):
        raise InputError(f"X has {len(X):,} rows, and the labels or the review {len(labeled):,}.")
    return pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy() ^ labeled
