"""The reasons to distrust a linear LBE fit."""

import numpy as np
from scipy.special import entr, expit

from pucore.methods.base import FitWarning
from pucore.methods.lbe.base import Orientation
from pucore.methods.lbe.orientation import Reading
from pucore.methods.lbe.search import Factors

_ENOUGH_VERDICTS = 20  # fewer can turn a fit either way by luck
_WAY_OUT = "Checking enough rows, or giving the class prior, would settle it."
DOUBTS = {
    "mirror-ambiguous": "The mirrored reading, with h and η swapped, fits about as well. Checking "
    "enough rows would settle it, and naming the columns that can affect labeling may.",
    "label-cliff": "The labels stop abruptly where the rows do not, as when only the clearest "
    f"cases are labeled. How many positives lie beyond is a guess. {_WAY_OUT}",
    "no-gap": "No clear gap in the data marks where the classes part, so how many rows it calls "
    f"positive rests on its assumptions alone. {_WAY_OUT}",
    "doubtful-gap": "It takes a gap in the data for the edge of the positives, which makes most "
    "rows positive, or favours rows unlike the labeled ones. The gap may part two kinds of "
    f"negative instead. {_WAY_OUT}",
    "prior-far": "The prior asks for far more or fewer positives than the labels suggest, and "
    "which rows those are is an extrapolation. Checking enough rows would settle it.",
    "weak-signal": "The labels are too few, or too hard to predict, to pin down h and η. "
    "More labels, or fewer and more telling columns, would help.",
}
_CLIFF_RATE = 0.85
_FAR = 0.2
_MOST = 0.6  # the share of the rows beyond which a gap claims suspiciously many
_VALLEY, _LOW_RATE = 1.0, 0.25  # to claim three hidden positives for each label takes a true valley
_FAINT = 0.1  # a gap is no guide if h itself expects to misplace this share of the rows


def doubts_about(factors: Factors, reading: Reading, orientation: Orientation) -> list[FitWarning]:
    design, s = factors.objective.design, factors.objective.s
    verdicts = factors.objective.verdicts
    checks = 0 if verdicts is None else np.isfinite(verdicts).sum()
    reviewed = orientation.rule == "review" and checks >= min(_ENOUGH_VERDICTS, np.sum(s == 0))
    named = orientation.rule == "columns" and factors.varies(flexible=False)
    h = expit(design @ reading.fit.theta[0])
    in_gap = reading.in_gap or orientation.rule == "gap"
    bold = reading.clearness < _VALLEY and s.mean() < _LOW_RATE * h.mean()
    plain_gap = in_gap and np.minimum(h, 1 - h).mean() < _FAINT and not bold
    at_prior = reading.anchor is not None and not reading.in_gap
    unchecked_gap = plain_gap and not (reviewed or named or at_prior)
    loose = not (reviewed or named or at_prior or plain_gap)
    cliff = s.mean() > _CLIFF_RATE * h.mean()
    learned = len(s) * (reading.fit.log_likelihood + entr(s.mean()) + entr(1 - s.mean()))
    by_chance = np.minimum(design.shape[1], s.sum() / 2) + np.log(len(s))
    found = {
        "mirror-ambiguous": orientation.ambiguous,
        "label-cliff": loose and cliff,
        "no-gap": loose and not cliff and not orientation.ambiguous,
        "doubtful-gap": unchecked_gap and (h.mean() > _MOST or np.corrcoef(h, s)[0, 1] < 0),
        "prior-far": at_prior and (reading.moved > _FAR or bold) and not reviewed,
        "weak-signal": learned < by_chance and not reviewed,
    }
    return [FitWarning(code, message) for code, message in DOUBTS.items() if found[code]]
