"""The reasons to distrust a linear LBE fit that show during its search."""

import numpy as np
from scipy.special import entr

from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import Orientation
from pucore.methods.lbe.plan import Plan
from pucore.methods.lbe.search import TIE, Factors

DOUBTS = {
    "mirror-ambiguous": "The mirrored reading, with h and η swapped, fits about as well. Give the "
    "class prior, or name the columns that can affect labeling, to settle it.",
    "restarts-disagree": "Restarts that fit the labels about equally well disagree on many rows. "
    "More labels, or the class prior, would help.",
    "label-cliff": "The labels stop abruptly where the rows do not, as when only the clearest "
    "cases are labeled. How many positives lie beyond is a guess; the class prior would settle it.",
    "weak-signal": "The labels are too few, or too hard to predict, to pin down h and η. "
    "More labels, or fewer and more telling columns, would help.",
}
UNSETTLED = FitWarning(
    "mirror-ambiguous",
    "Another split into h and η fits the labels and the verdicts about as well. More checks would "
    "settle it.",
)


def doubts_about(factors: Factors, orientation: Orientation, plan: Plan) -> list[FitWarning]:
    """Warnings for a fit, given how its search went and whether a gap or a prior holds h."""
    unheld = plan.class_prior is None and (plan.anchor is None or plan.at_cliff)
    found = {
        "mirror-ambiguous": orientation.ambiguous,
        "restarts-disagree": _disagreement(factors) > 0.15 or (unheld and _close_call(factors)),
        "label-cliff": plan.at_cliff,
        "weak-signal": _signal(factors) < 1 or (unheld and _few_labels(factors)),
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


def _close_call(factors: Factors) -> bool:
    """Whether a free η fell just short of being preferred to the constant one."""
    slopes = factors.objective.free[1].sum() - 1
    return not factors.varies and max(map(factors.gain, factors.restarts)) > slopes + 0.5


def _few_labels(factors: Factors) -> bool:
    """Whether η may be constant only because the labels are too few to show otherwise."""
    columns = factors.objective.design.shape[1] - 1
    return not factors.varies and bool(factors.objective.s.sum() < 6 * columns)
