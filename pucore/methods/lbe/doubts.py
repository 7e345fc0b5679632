"""The reasons to distrust a linear LBE fit that show during its search."""

import numpy as np
from scipy.special import entr

from pucore.arrays import Array
from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import Orientation
from pucore.methods.lbe.search import TIE, Factors

DOUBTS = {
    "mirror-ambiguous": "The mirrored reading, with h and η swapped, fits about as well. Give the "
    "class prior, or name the columns that can affect labeling, to settle it.",
    "restarts-disagree": "Restarts that fit the labels about equally well disagree on many rows. "
    "More labels, or the class prior, would help.",
    "weak-signal": "The columns say little about which rows are labeled, so h and η are mostly "
    "noise. More labels, or more telling columns, would help.",
}


def doubts_about(factors: Factors, orientation: Orientation, theta: Array) -> list[FitWarning]:
    """Warnings for the final coefficients ``theta``, given how the search went."""
    found = {
        "mirror-ambiguous": orientation.ambiguous,
        "restarts-disagree": _disagreement(factors) > 0.15,
        "weak-signal": _signal(factors) < 1,
    }
    return [FitWarning(code, message) for code, message in DOUBTS.items() if found[code]]


def _disagreement(factors: Factors) -> float:
    """The most rows on which a near-tied restart differs from the best, mirror images aside."""
    if not factors.varies:
        return 0.0
    design = factors.objective.design
    best, *others = sorted(factors.restarts, key=lambda fit: fit.value)
    sides = design @ best.theta.T > 0
    tied = [design @ fit.theta.T > 0 for fit in others if fit.value - best.value < TIE]
    shares = [
        min((sides != way).mean(axis=0).max() for way in (other, other[:, ::-1])) for other in tied
    ]
    return float(max(shares, default=0.0))


def _signal(factors: Factors) -> float:
    """The log-likelihood gained over ignoring the columns, against what chance could gain."""
    s, columns = factors.objective.s, factors.objective.design.shape[1] - 1
    gained = len(s) * (factors.best.log_likelihood + entr(s.mean()) + entr(1 - s.mean()))
    return float(gained / (1.5 * np.minimum(columns, s.sum() / 2) + 3))
