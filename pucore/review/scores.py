"""Scores a method against the random verdicts, each weighted by the rows that it stands for."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from pucore._core.arrays import Array
from pucore.metrics.estimate import Estimate
from pucore.metrics.supervised import ranking_metrics
from pucore.review.count import design_weights, strata_of
from pucore.review.verdicts import Review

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
    runs = np.array(
        [
            (*ranking_metrics(y, chance, w), np.average((chance - y) ** 2, weights=w))
            for w in weights
        ]
    )
    return {
        name: Estimate(float(values[0]), Estimate.of(values[1:]).sd)
        for name, values in zip(REVIEW_SCORES, runs.T, strict=True)
    }
