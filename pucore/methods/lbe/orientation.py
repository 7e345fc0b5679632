"""Decides which of the two fitted factors is h, since the labels alone cannot tell."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.methods.lbe.base import Orientation
from pucore.methods.lbe.gap import CLEAR_GAP, find_gap
from pucore.methods.lbe.likelihood import verdict_loss
from pucore.methods.lbe.objective import Assumptions, Solution
from pucore.methods.lbe.search import SEARCH_TOL, Factors

_TIE = 3.0  # fits whose objectives differ by less than this many nats are equally good
_OVERRULES_GAP = 40.0  # a gap is ignored if it costs the labels more than this many nats
_SAME = 0.1  # two assignments count as one if they classify at most this share of rows differently


@dataclass(frozen=True)
class FactorAssignment:
    """One choice of which factor is h: a ``fit`` with h first, and the constraints on it.

    ``uniform`` says that η is held nearly constant. h is held near the coefficients ``anchor``,
    which are those of a gap if ``in_gap``. ``clearness`` measures the gap along h, whether or not
    it is used. ``moved`` is the share of the rows that a given prior moved across h's boundary.
    """

    fit: Solution
    uniform: bool
    anchor: Array | None = None
    in_gap: bool = False
    clearness: float = 0.0
    moved: float = 0.0


def orient(factors: Factors) -> tuple[FactorAssignment, Orientation]:
    """Refit each candidate to its gap and to any given prior, and choose one.

    The user's knowledge decides first, then the clearer gap, and last the smaller positive class.
    """
    assumed, verdicts = factors.assumed, factors.objective.verdicts
    options = _candidates(factors)
    values = [fit.value for fit in factors.free]
    if assumed.class_prior is not None:
        options = [_anchor_at_prior(option, factors, assumed.class_prior) for option in options]
        values = [factors.value(option.fit) for option in options]
    told = {"review": verdicts, "columns": assumed.eta_columns, "prior": assumed.class_prior}
    known = next((rule for rule, given in told.items() if given is not None), None)
    if len(options) == 1:
        return options[0], Orientation.by(known or ("gap" if options[0].in_gap else "constant"))

    best, other = options if values[0] <= values[1] else options[::-1]
    h = np.array([expit(factors.objective.design @ r.fit.theta[0]) for r in (best, other)])
    differ = bool(np.mean((h[0] > 0.5) != (h[1] > 0.5)) > _SAME)
    clearer = other.clearness - best.clearness
    needed = _OVERRULES_GAP if clearer > CLEAR_GAP and known != "review" else _TIE
    if known and (np.ptp(values) > needed or not differ):
        return best, Orientation.by(known)
    if abs(clearer) > CLEAR_GAP:
        return other if clearer > 0 else best, Orientation.by("gap")
    if known:
        return best, Orientation.by(known, ambiguous=True)
    cautious = best if h[0].mean() <= h[1].mean() else other
    return cautious, Orientation.by("fewer-positives", ambiguous=differ)


def _candidates(factors: Factors) -> list[FactorAssignment]:
    """The two free fits if the labels or the verdicts show that η varies; else the uniform fit.

    Weaker evidence is enough if the boundary of a free fit lies in a gap.
    """
    assumed = factors.assumed
    needs_evidence = assumed.assume_uniform and assumed.eta_columns is None
    if factors.free and _verdicts_prefer(factors, factors.free[0], factors.uniform) > _TIE:
        needs_evidence = False
    if factors.free and (not needs_evidence or factors.eta_varies(flexible=False)):
        options = [
            _anchor_in_gap(FactorAssignment(fit, uniform=False), factors) for fit in factors.free
        ]
        has_gap = any(option.in_gap for option in options)
        if not needs_evidence or has_gap or factors.eta_varies(flexible=True):
            return options
    return [_anchor_in_gap(FactorAssignment(factors.uniform, uniform=True), factors)]


def _refit_near(fit: Solution, anchor: Array, factors: Factors, assumed: Assumptions) -> Solution:
    rows = factors.objective
    objective = assumed.objective(rows.design, rows.s, rows.verdicts, anchor=anchor)
    found = objective.minimize(np.array([anchor, fit.theta[1]]), assumed.max_iter, SEARCH_TOL)
    return Solution(found.value, fit.path + found.path[1:], found.converged)


def _anchor_in_gap(option: FactorAssignment, factors: Factors) -> FactorAssignment:
    """Move h's boundary into a clear gap, unless the labels or the verdicts speak against that."""
    if not factors.assumed.assume_gap:
        return option
    gap = find_gap(factors.objective.design, factors.objective.s, option.fit.theta[0])
    if gap.clearness > CLEAR_GAP:
        held = _refit_near(
            option.fit, gap.coef, factors, replace(factors.assumed, class_prior=None)
        )
        tolerated = factors.value(held) <= factors.value(option.fit) + _OVERRULES_GAP
        if tolerated and _verdicts_prefer(factors, option.fit, held) < 1:
            return FactorAssignment(held, False, gap.coef, True, gap.smoothed_clearness)
    return replace(option, clearness=gap.smoothed_clearness)


def _anchor_at_prior(option: FactorAssignment, factors: Factors, prior: float) -> FactorAssignment:
    """Shift h's boundary until h's mean equals the prior, and hold its direction.

    If the prior asks for many more positives, η alone explains the labels. Without the anchor, h
    could then point in any direction.
    """
    design, anchor = factors.objective.design, option.fit.theta[0].copy()
    anchor[-1] += shift_to_sum(design @ anchor, prior * design.shape[0])
    held = _refit_near(option.fit, anchor, factors, factors.assumed)
    moved = float(np.mean((design @ anchor > 0) != (design @ option.fit.theta[0] > 0)))
    return FactorAssignment(held, False, anchor, clearness=option.clearness, moved=moved)


def _verdicts_prefer(factors: Factors, fit: Solution, other: Solution) -> float:
    """By how many nats the verdicts prefer ``fit`` to ``other``; 0 if there are none."""
    if (verdicts := factors.objective.verdicts) is None:
        return 0.0
    scores = (each.theta @ factors.objective.design.T for each in (fit, other))
    own, others = (verdict_loss(a, b, verdicts) for a, b in scores)
    return others - own
