"""Decides which factor is h, and whether a gap holds it. The labels alone cannot say."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.methods.lbe.assumptions import Assumptions
from pucore.methods.lbe.base import Orientation
from pucore.methods.lbe.gap import CLEAR, find_gap
from pucore.methods.lbe.likelihood import verdict_loss
from pucore.methods.lbe.objective import Solution
from pucore.methods.lbe.search import SEARCH_TOL, Factors

_TIE = 3.0  # fits whose objectives differ by less than this many nats are equally good
_GAP_WORTH = 40.0  # nats: labels that speak more strongly than this overrule a gap
_SAME = 0.1  # the share of rows on which two readings may differ and still be one


@dataclass(frozen=True)
class Reading:
    """One way to name the factors: a fit with h first, and what holds it.

    ``even`` says that η is held nearly constant. h is held near the coefficients ``anchor``, which
    are those of a gap if ``in_gap``. ``clearness`` is that of the gap along h, used or not.
    ``moved`` is the share of the rows that a given prior took across h's boundary.
    """

    fit: Solution
    even: bool
    anchor: Array | None = None
    in_gap: bool = False
    clearness: float = 0.0
    moved: float = 0.0


def orient(factors: Factors, assumed: Assumptions, max_iter: int) -> tuple[Reading, Orientation]:
    """Hold each reading to its gap and to a given prior. Choose by knowledge, a gap, or caution."""
    verdicts = factors.objective.verdicts
    readings = _readings(factors, assumed, max_iter)
    values = [fit.value for fit in factors.free]
    if assumed.class_prior is not None:
        readings = [_at_prior(reading, factors, assumed, max_iter) for reading in readings]
        values = [factors.value(reading.fit) for reading in readings]
    told = {"review": verdicts, "columns": assumed.eta_columns, "prior": assumed.class_prior}
    known = next((rule for rule, given in told.items() if given is not None), None)
    if len(readings) == 1:
        return readings[0], Orientation.by(known or ("gap" if readings[0].in_gap else "constant"))

    best, other = readings if values[0] <= values[1] else readings[::-1]
    h = np.array([expit(factors.objective.design @ r.fit.theta[0]) for r in (best, other)])
    differ = bool(np.mean((h[0] > 0.5) != (h[1] > 0.5)) > _SAME)
    clearer = other.clearness - best.clearness
    needed = _GAP_WORTH if clearer > CLEAR and known != "review" else _TIE
    if known and (np.ptp(values) > needed or not differ):
        return best, Orientation.by(known)
    if abs(clearer) > CLEAR:
        return other if clearer > 0 else best, Orientation.by("gap")
    if known:
        return best, Orientation.by(known, ambiguous=True)
    cautious = best if h[0].mean() <= h[1].mean() else other
    return cautious, Orientation.by("fewer-positives", ambiguous=differ)


def _readings(factors: Factors, assumed: Assumptions, max_iter: int) -> list[Reading]:
    """The two free fits if labels or verdicts call for them, else the even one.

    A gap lowers the bar.
    """

    def read(fit: Solution, even: bool) -> Reading:
        reading = Reading(fit, even)
        return _in_gap(reading, factors, assumed, max_iter) if assumed.assume_gap else reading

    doubted = assumed.assume_uniform and assumed.eta_columns is None
    if factors.free and _verdicts_prefer(factors, factors.free[0], factors.even) > _TIE:
        doubted = False
    if factors.free and (not doubted or factors.varies(flexible=False)):
        readings = [read(fit, even=False) for fit in factors.free]
        backed = any(reading.in_gap for reading in readings)
        if not doubted or backed or factors.varies(flexible=True):
            return readings
    return [read(factors.even, even=True)]


def _held(
    fit: Solution, anchor: Array, factors: Factors, assumed: Assumptions, max_iter: int
) -> Solution:
    rows = factors.objective
    objective = assumed.objective(rows.design, rows.s, rows.verdicts, anchor=anchor)
    found = objective.minimize(np.array([anchor, fit.theta[1]]), max_iter, SEARCH_TOL)
    return Solution(found.value, fit.path + found.path[1:], found.converged)


def _in_gap(reading: Reading, factors: Factors, assumed: Assumptions, max_iter: int) -> Reading:
    gap = find_gap(factors.objective.design, factors.objective.s, reading.fit.theta[0])
    if gap.clearness > CLEAR:
        held = _held(reading.fit, gap.coef, factors, assumed.without_prior(), max_iter)
        if _allowed(factors, reading.fit, held):
            return Reading(held, False, gap.coef, True, gap.own_clearness)
    return replace(reading, clearness=gap.own_clearness)


def _at_prior(reading: Reading, factors: Factors, assumed: Assumptions, max_iter: int) -> Reading:
    """Move h's boundary until its mean is the prior, and hold its direction.

    Where the prior asks for many more positives, η comes to explain the labels alone, and nothing
    else would keep h from turning anywhere.
    """
    assert assumed.class_prior is not None
    design, anchor = factors.objective.design, reading.fit.theta[0].copy()
    anchor[-1] += shift_to_sum(design @ anchor, assumed.class_prior * design.shape[0])
    held = _held(reading.fit, anchor, factors, assumed, max_iter)
    moved = float(np.mean((design @ anchor > 0) != (design @ reading.fit.theta[0] > 0)))
    return Reading(held, False, anchor, clearness=reading.clearness, moved=moved)


def _allowed(factors: Factors, free: Solution, held: Solution) -> bool:
    """Whether the labels, and above all the verdicts, put up with a gap."""
    tolerated = factors.value(held) <= factors.value(free) + _GAP_WORTH
    return tolerated and _verdicts_prefer(factors, free, held) < 1


def _verdicts_prefer(factors: Factors, fit: Solution, other: Solution) -> float:
    """By how many nats they prefer ``fit``; 0 if there are none."""
    if (verdicts := factors.objective.verdicts) is None:
        return 0.0
    scores = (each.theta @ factors.objective.design.T for each in (fit, other))
    own, others = (verdict_loss(a, b, verdicts) for a, b in scores)
    return others - own
