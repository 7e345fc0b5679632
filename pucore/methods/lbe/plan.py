"""What the final fit of LBE-LF adds to the likelihood, given what the search found."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore.methods.lbe.gap import beyond_cliff
from pucore.methods.lbe.objective import Objective
from pucore.methods.lbe.orientation import Reading, prior_weight
from pucore.methods.lbe.search import TYPICAL_SPREAD, Factors, Recipe

_ANCHOR_WEIGHT = 0.5  # a row's side of the gap counts for half as much as its label
_FLAT_ETA_RIDGE = 8.0  # how much harder η is shrunk when the labels show no sign that it varies
# With nothing to hold h, a fit that hides more than 40% of the positives is pulled back. The
# weight fades once the labels are many, so that a decisive likelihood overrules it.
_CAUTIOUS_LABEL_RATE, _CAUTION, _MANY_LABELS = 0.6, 30.0, 500


@dataclass(frozen=True)
class Plan:
    """The final objective, apart from its rows.

    ``anchor`` holds the log-odds of a gap or, if ``at_cliff``, of a line beyond the labels.
    """

    ridge: Array
    free: Array
    class_prior: float | None
    anchor: Array | None = None
    at_cliff: bool = False
    cautious: bool = False

    def objective(self, design: Matrix, s: Array, verdicts: Array | None = None) -> Objective:
        objective = Objective(design, s, self.ridge, self.free, verdicts=verdicts)
        if self.anchor is not None:
            anchor = expit(design @ self.anchor)
            objective = replace(objective, anchor=anchor, anchor_weight=_ANCHOR_WEIGHT)
        if self.class_prior is not None:
            weight = prior_weight(self.class_prior, len(s))
            return replace(objective, prior=self.class_prior, prior_weight=weight)
        if self.cautious:
            cap = s.mean() / _CAUTIOUS_LABEL_RATE
            weight = _CAUTION * min(1, _MANY_LABELS / s.sum())
            return replace(objective, prior=cap, prior_weight=weight, prior_is_cap=True)
        return objective

    def relaxed(self, theta: Array) -> Self:
        """Ease the ridge on a factor that has proved steeper than it expected."""
        steepness = np.sum(theta[:, :-1] ** 2, axis=1, keepdims=True) / TYPICAL_SPREAD**2
        ridge = self.ridge.copy()
        ridge[:, :-1] *= np.minimum(1, 2 / (1 + steepness))
        return replace(self, ridge=ridge)


def make_plan(
    factors: Factors, reading: Reading, class_prior: float | None, recipe: Recipe
) -> tuple[Plan, Array]:
    """The plan for the chosen reading, and the coefficients to start from."""
    sample, (h, eta) = factors.objective, reading.theta
    plan = Plan(sample.ridge.copy(), sample.free, class_prior)
    if reading.gap and recipe.gap_anchor:
        return replace(plan, anchor=reading.gap.coef), np.array([reading.gap.coef, eta])
    if class_prior is not None:
        return plan, reading.theta
    if not factors.varies:
        # A cliff is a kind of bias, which a user who asks for a constant η has ruled out.
        if recipe.cliff and sample.free[1, :-1].any():
            anchor = beyond_cliff(sample.design, sample.s, h, expit(eta[-1]))
            if anchor is not None:
                return replace(plan, anchor=anchor, at_cliff=True), np.array([anchor, eta])
        plan.ridge[1, :-1] *= _FLAT_ETA_RIDGE
    return replace(plan, cautious=recipe.caution), reading.theta
