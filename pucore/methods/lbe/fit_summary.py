"""The figures by which a reader can compare a linear LBE fit with its mirror."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array
from pucore.methods.lbe.likelihood import row_terms
from pucore.methods.lbe.linear import LBEClassifier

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


def summarize_lbe_fit(model: LBEClassifier, X: Array, s: Array) -> LBEFitSummary:
    """Summarise a fitted model from the rows and their labels, without any true class."""
    score = model.decision_function(X)
    eta_slope = model.propensity_coef_**2
    return LBEFitSummary(
        -float(row_terms(score, model.mirrored().decision_function(X), s).loss.mean()),
        float(model.predict_proba(X)[:, 1].mean()),
        float(np.mean(np.abs(score) < _NEAR * np.linalg.norm(model.coef_))),
        tuple((eta_slope / (eta_slope.sum() or 1)).tolist()),
    )
