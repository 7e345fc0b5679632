"""LBE-LF's plan when there are verdicts. They outrank every rule that tells h from η."""

from dataclasses import replace

import numpy as np

from pucore._core.arrays import Array
from pucore._core.logistic import fit_logistic
from pucore.methods.lbe.base import BY_REVIEW, Orientation
from pucore.methods.lbe.gap import find_gap, level_spacing
from pucore.methods.lbe.likelihood import verdict_loss
from pucore.methods.lbe.objective import Objective, Solution
from pucore.methods.lbe.plan import Plan
from pucore.methods.lbe.search import SEARCH_TOL, TIE


def plan_by_review(
    blind: Objective, theta: Array, verdicts: Array, class_prior: float | None, max_iter: int
) -> tuple[Plan, Solution, Orientation]:
    """Fit labels and verdicts together, from the ``blind`` fit, its mirror, and the verdicts alone.

    A gap in the data still holds h, unless the verdicts speak against it.
    """
    design, s = blind.design, blind.s
    plan = Plan(blind.ridge, blind.free, class_prior)
    checked = ~np.isnan(verdicts)
    weights = s + checked * (len(s) - s.sum()) / checked.sum()
    y = s + np.nan_to_num(verdicts)
    h = fit_logistic(design, y, weights, ridge=weights.max())
    supervised = np.array([h, np.zeros_like(h)])

    def descend(plan: Plan, start: Array) -> Solution:
        return plan.objective(design, s, verdicts).minimize(start * plan.free, max_iter, SEARCH_TOL)

    def misfit(fit: Solution) -> float:
        return verdict_loss(design @ fit.theta[0], design @ fit.theta[1], verdicts)

    fits = sorted(
        (descend(plan, t) for t in (supervised, theta, theta[::-1])), key=lambda f: f.value
    )
    best, calls = fits[0], design @ fits[0].theta[0] > 0
    rivals = [fit for fit in fits[1:] if fit.value - best.value < TIE]
    ambiguous = any(np.mean((design @ fit.theta[0] > 0) != calls) > 0.15 for fit in rivals)
    if gap := find_gap(design, s, best.theta[0], level_spacing(design)):
        held = replace(plan, anchor=gap.coef)
        if misfit(fit := descend(held, best.theta)) < misfit(best) + 1:
            plan, best = held, fit
    return plan, best, replace(BY_REVIEW, ambiguous=ambiguous)
