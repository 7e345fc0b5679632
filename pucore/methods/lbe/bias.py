"""Tests whether the labeling is biased, from the labels alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from pucore._core.arrays import Matrix, Seed, check_rows, make_rng
from pucore._core.logistic import with_intercept
from pucore._core.scaling import Scaler
from pucore.methods.base import as_pu_data, column_positions
from pucore.methods.lbe.gap import CLEAR_GAP, find_gap
from pucore.methods.lbe.objective import MIN_ROWS_PER_COLUMN, Assumptions
from pucore.methods.lbe.search import Factors, find_factors, search_rows
from pucore.metrics.significance import LEVEL, BiasCheck, p_text

_DISPERSION = 2.0
_VALLEY = 1.5  # the clearness of a gap that is plain to see
_EDGE_PURITY = 0.6  # under the null, at least this share of the rows beside a gap is positive
CANNOT_TELL = (
    "The labels alone cannot tell whether the labeling is biased: a strong bias can leave no trace "
    "in them. Checking a sample of rows would show it."
)


def check_labeling_bias(
    X: Matrix,
    s: ArrayLike,
    *,
    propensity_columns: Sequence[int | str] | None = None,
    random_state: Seed = None,
) -> BiasCheck:
    """Test whether the chance of a label differs between positives. It cannot rule bias out.

    It assumes one sample. Only a bias that no shape of the classes explains as well is reported;
    naming the ``propensity_columns``, which alone can affect labeling, gives it more power. A
    large table is tested on a sample of its rows.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "sideways", random_state=0).s
    >>> print(pucore.check_labeling_bias(X, s, random_state=0).biased)
    True
    """
    names = list(getattr(X, "columns", []))
    X, labels = as_pu_data(*check_rows(X, s))
    columns = column_positions(propensity_columns, X.shape[1], names)
    rows = search_rows(labels, X.shape[1], make_rng(random_state))
    design = with_intercept(Scaler.fit(X[rows])(X[rows]))
    factors = find_factors(Assumptions(eta_columns=columns), design, labels[rows], None)
    p_value = 1.0 if _cuts_between_clusters(factors) else factors.p_value(_DISPERSION)
    # With about as many columns as rows, h memorises the labels, which would invalidate this test.
    if columns is None and MIN_ROWS_PER_COLUMN * design.shape[1] < design.shape[0]:
        p_value = min(p_value, _edge_p_value(factors))
    if p_value >= LEVEL:
        return BiasCheck(p_value, False, CANNOT_TELL)
    message = (
        f"The labeling looks biased ({p_text(p_value)}): some kinds of positive get a label more "
        "often than others. A class that is shaped like a band or a corner would look the same."
    )
    return BiasCheck(p_value, True, message)


def _cuts_between_clusters(factors: Factors) -> bool:
    """Whether each factor only cuts off an unlabeled cluster, which may be a kind of negative."""
    if not factors.free:
        return False
    design, s, theta = factors.objective.design, factors.objective.s, factors.free[0].theta
    for own, other in (theta, theta[::-1]):
        rows = (design @ other > 0) | (s == 1)
        if find_gap(design[rows], s[rows], own).smoothed_clearness < CLEAR_GAP:
            return False
    return True


def _edge_p_value(factors: Factors) -> float:
    """Test whether the positives nearest a gap are labeled less often than the other positives."""
    design, s = factors.objective.design, factors.objective.s
    gap = find_gap(design, s, factors.uniform.theta[0])
    log_odds = design @ gap.coef
    labels = s[np.argsort(log_odds)][np.sort(log_odds) > 1]
    nearest = len(labels) // 10
    if gap.smoothed_clearness < _VALLEY or nearest == 0:
        return 1.0
    return float(bdtr(labels[:nearest].sum(), nearest, _EDGE_PURITY * labels[nearest:].mean()))
