"""The warnings of a linear LBE fit, and the conditions under which each is given."""

import numpy as np
from scipy.special import entr, expit

from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import Orientation
from pucore.methods.lbe.orientation import FactorAssignment
from pucore.methods.lbe.search import Factors

_ENOUGH_VERDICTS = 20  # fewer could pick the wrong factor for h by chance
_REMEDY = "Checking enough rows, or giving the class prior, would settle it."
WARNING_MESSAGES = {
    "mirror-ambiguous": "The mirrored reading, with h and η swapped, fits about as well. Checking "
    "enough rows would settle it, and naming the columns that can affect labeling may.",
    "label-cliff": "The labels stop abruptly where the rows do not, as when only the clearest "
    f"cases are labeled. How many positives lie beyond is a guess. {_REMEDY}",
    "no-gap": "No clear gap in the data marks where the classes part, so how many rows it calls "
    f"positive rests on its assumptions alone. {_REMEDY}",
    "doubtful-gap": "It takes a gap in the data for the edge of the positives, which makes most "
    "rows positive, or favours rows unlike the labeled ones. The gap may part two kinds of "
    f"negative instead. {_REMEDY}",
    "prior-far": "The prior asks for far more or fewer positives than the labels suggest, and "
    "which rows those are is an extrapolation. Checking enough rows would settle it.",
    "weak-signal": "The labels are too few, or too hard to predict, to pin down h and η. "
    "More labels, or fewer and more telling columns, would help.",
}
_CLIFF_RATE = 0.85  # above this label rate, the labels seem to stop abruptly
_MANY_MOVED = 0.2  # a prior that moves this share of the rows is far from what the labels imply
_MOST_ROWS = 0.6  # a gap that makes a larger share of the rows positive is suspect
_VALLEY, _LOW_RATE = 1.0, 0.25  # a label rate below this needs a gap of at least this clearness
_FAINT = 0.1  # a gap is no guide if h itself expects to misplace this share of the rows


def linear_fit_warnings(
    factors: Factors, chosen: FactorAssignment, orientation: Orientation
) -> list[FitWarning]:
    design, s = factors.objective.design, factors.objective.s
    verdicts = factors.objective.verdicts
    checks = 0 if verdicts is None else np.isfinite(verdicts).sum()
    reviewed = orientation.rule == "review" and checks >= min(_ENOUGH_VERDICTS, np.sum(s == 0))
    named = orientation.rule == "columns" and factors.eta_varies(flexible=False)
    h = expit(design @ chosen.fit.theta[0])
    in_gap = chosen.in_gap or orientation.rule == "gap"
    unsupported = chosen.clearness < _VALLEY and s.mean() < _LOW_RATE * h.mean()
    plain_gap = in_gap and np.minimum(h, 1 - h).mean() < _FAINT and not unsupported
    at_prior = chosen.anchor is not None and not chosen.in_gap
    unchecked_gap = plain_gap and not (reviewed or named or at_prior)
    unconstrained = not (reviewed or named or at_prior or plain_gap)
    cliff = s.mean() > _CLIFF_RATE * h.mean()
    learned = len(s) * (chosen.fit.log_likelihood + entr(s.mean()) + entr(1 - s.mean()))
    by_chance = np.minimum(design.shape[1], s.sum() / 2) + np.log(len(s))
    found = {
        "mirror-ambiguous": orientation.ambiguous,
        "label-cliff": unconstrained and cliff,
        "no-gap": unconstrained and not cliff and not orientation.ambiguous,
        "doubtful-gap": unchecked_gap and (h.mean() > _MOST_ROWS or np.corrcoef(h, s)[0, 1] < 0),
        "prior-far": at_prior and (chosen.moved > _MANY_MOVED or unsupported) and not reviewed,
        "weak-signal": learned < by_chance and not reviewed,
    }
    return [FitWarning(code, message) for code, message in WARNING_MESSAGES.items() if found[code]]
