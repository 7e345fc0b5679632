"""The likelihood of the labels, P(s=1|x) = h(x)·η(x), in the log-odds a of h and b of η.

A row's negative log-likelihood is log(1 + eᵃ) + log(1 + eᵇ) less a + b if it is labeled, or less
log(1 + eᵃ + eᵇ) if it is not. The symmetry in a and b is why labels cannot tell h from η.
"""

from typing import NamedTuple

import numpy as np

from pucore._core.arrays import Array
from pucore._core.logistic import softplus

_LARGEST = 300.0  # a product of two exponentials of this size still fits a double


class RowTerms(NamedTuple):
    """Each row's negative log-likelihood, whose derivatives are h − q in a and η − q_mirror in b.

    ``q`` is the E-step's P(y=1 | x, s); ``q_mirror`` is the same with h and η swapped.
    """

    loss: Array
    h: Array
    eta: Array
    q: Array
    q_mirror: Array


def row_terms(a: Array, b: Array, s: Array, verdicts: Array | None = None) -> RowTerms:
    """``verdicts`` holds 1 or 0 for the unlabeled rows whose class is known, and NaN elsewhere.

    Such a positive adds log h + log(1 − η) to the log-likelihood, and a negative log(1 − h).
    That breaks the symmetry.
    """
    odds_h = np.exp(np.minimum(np.maximum(a, -_LARGEST), _LARGEST))
    odds_eta = np.exp(np.minimum(np.maximum(b, -_LARGEST), _LARGEST))
    total_h, total_eta = 1 + odds_h, 1 + odds_eta
    unlabeled = total_h + odds_eta
    terms = RowTerms(
        loss=np.log(total_h * total_eta / np.where(s, odds_h * odds_eta, unlabeled)),
        h=odds_h / total_h,
        eta=odds_eta / total_eta,
        q=np.maximum(odds_h / unlabeled, s),
        q_mirror=np.maximum(odds_eta / unlabeled, s),
    )
    if verdicts is not None:
        rows = np.flatnonzero(~np.isnan(verdicts))
        y = verdicts[rows]
        terms.loss[rows] = np.log(total_h[rows] * np.where(y, total_eta[rows] / odds_h[rows], 1))
        terms.q[rows], terms.q_mirror[rows] = y, (1 - y) * terms.eta[rows]
    return terms


def verdict_loss(a: Array, b: Array, verdicts: Array) -> float:
    """The negative log-likelihood of the verdicts alone, given that their rows are unlabeled."""
    rows = ~np.isnan(verdicts)
    hidden = a[rows] - softplus(b[rows])
    return float(np.sum(softplus(hidden) - verdicts[rows] * hidden))
