"""The figures by which a reader can compare a linear LBE fit with its mirror."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore.methods.lbe.likelihood import log_likelihood

_NEAR = 0.5  # a point this close to the boundary, in the units of X, counts as on it


@dataclass(frozen=True)
class LBEFitSummary:
    """What a fit implies about the classes and the labeling.

    Its mirror has the same ``log_likelihood``. They differ in the ``share_positive`` that they
    imply, in the share of the points that lie ``near_boundary``, and in ``eta_columns``: each
    column's share of the squared slope of η's log-odds.
    """

    log_likelihood: float
    share_positive: float
    near_boundary: float
    eta_columns: tuple[float, ...]


def summarize_lbe_fit(model: Any, X: Array, s: Array) -> LBEFitSummary:
    """Summarise a fitted model from the rows and their labels, without any true class."""
    other = model.mirrored()
    score = model.decision_function(X)
    eta_slope = _slope(other, X.shape[1]) ** 2
    return LBEFitSummary(
        log_likelihood(score, other.decision_function(X), s),
        float(model.predict_proba(X)[:, 1].mean()),
        float(np.mean(np.abs(score) < _NEAR * np.linalg.norm(_slope(model, X.shape[1])))),
        tuple((eta_slope / (eta_slope.sum() or 1)).tolist()),
    )


def _slope(model: Any, columns: int) -> Array:
    scores = model.decision_function(np.eye(columns + 1, columns))  # the last row is the origin
    return scores[:-1] - scores[-1]
