"""Decides which of two factors is h. The likelihood cannot, so each rule looks elsewhere."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore.methods.lbe.base import BY_COLUMNS, BY_START, Orientation
from pucore.methods.lbe.gap import Gap, find_gap, level_spacing
from pucore.methods.lbe.search import SEARCH_TOL, TIE, Factors, Recipe, correlation

EXPLANATIONS = {
    "prior": "h is the factor that agrees with the class prior that you gave.",
    "gap": "h is the factor whose boundary runs through a gap in the data.",
    "constant": "The labels show no sign that η varies, so h is the factor that does.",
    "simpler": "One factor follows a single column, or mostly categories, and was taken for η.",
    "fewer-positives": "No gap in the data tells the factors apart, so h is the cautious one, "
    "which calls fewer rows positive.",
}
_FEW_LABELS = 0.25  # of the rows above a gap
_PRIOR_TOLERANCE = 0.1  # a gap that puts the positive share further from a given prior is ignored


@dataclass(frozen=True)
class Reading:
    """One way to name the factors: θ with h first, its way there, and the gap that h follows."""

    path: list[tuple[Array, float]]
    value: float
    gap: Gap | None = None

    @property
    def theta(self) -> Array:
        return self.path[-1][0]

    @property
    def depth(self) -> float:
        return self.gap.depth if self.gap else 0.0


def prior_weight(class_prior: float, rows: int) -> float:
    """The weight that holds mean h to a given prior: about 10·rows·(mean h − α)²."""
    return 20 * rows * class_prior**2


def orient(
    factors: Factors, class_prior: float | None, recipe: Recipe, max_iter: int
) -> tuple[Reading, Orientation]:
    """Apply the rules in order of trust: what the user knows, a gap, simplicity, caution."""
    spacing = level_spacing(factors.objective.design)
    readings = _readings(factors, spacing, class_prior, recipe, max_iter)
    restricted = not factors.objective.free.all()
    if len(readings) == 1:
        if restricted:
            return readings[0], BY_COLUMNS
        if not recipe.orient:
            return readings[0], BY_START
        if factors.varies:
            return readings[0], _by("prior")
        return readings[0], _by("gap" if readings[0].gap else "constant")

    # A prior that a gap confirms outweighs a small lead in likelihood.
    better, worse = sorted(readings, key=lambda reading: reading.value)
    if worse.value - better.value > TIE:
        if class_prior is None:
            return better, BY_COLUMNS
        return (worse if worse.gap and not better.gap else better), _by("prior")

    design = factors.objective.design
    scores = [design @ reading.theta[0] for reading in readings]
    alignment = correlation(design, *factors.best.theta)
    shallow, deep = sorted(readings, key=lambda reading: reading.depth)
    if deep.gap and not shallow.gap:
        rate = factors.objective.s.mean() / expit(design @ deep.gap.coef).mean()
        return deep, _by(
            "gap", ambiguous=abs(alignment) < 0.7 and (rate < _FEW_LABELS or deep.depth < 0.25)
        )
    if class_prior is not None:
        return better, _by("prior", ambiguous=True)
    if abs(alignment) < 0.85 and (simple := _simpler(readings, spacing)) is not None:
        return readings[1 - simple], _by("simpler", ambiguous=True)
    if deep.gap:
        return deep, _by("gap", ambiguous=deep.depth - shallow.depth < 0.1)

    shares = [expit(score).mean() for score in scores]
    # Opposed factors mark out a band of labels. Its mirror is far-fetched if it would call
    # most rows positive, and many more than this reading does.
    clear = alignment < -0.7 and max(shares) > max(0.65, min(shares) + 0.18)
    return readings[int(np.argmin(shares))], _by("fewer-positives", ambiguous=not clear)


def _by(rule: str, ambiguous: bool = False) -> Orientation:
    return Orientation(rule, EXPLANATIONS[rule], bool(ambiguous))


def _simpler(readings: list[Reading], spacing: Array) -> int | None:
    """Which reading's h is plainly the simpler: it follows one column, or mostly categories."""
    squares = np.array([reading.theta[0, :-1] ** 2 for reading in readings])
    shares = squares / (squares.sum(axis=1, keepdims=True) + 1e-12)
    in_categories = shares @ (spacing[:-1] > 0)
    if in_categories.max() > 0.55 and in_categories.min() < 0.2:
        return int(in_categories.argmax())
    in_one = shares.max(axis=1)
    if shares.shape[1] > 2 and in_one.max() > max(0.7, in_one.min() + 0.2):
        return int(in_one.argmax())
    return None


def _readings(
    factors: Factors, spacing: Array, class_prior: float | None, recipe: Recipe, max_iter: int
) -> list[Reading]:
    """The best fit and its mirror image, each refitted under whatever the user knows."""
    objective, best = factors.objective, factors.best
    design, s = objective.design, objective.s
    informed = class_prior is not None or not objective.free.all()
    if class_prior is not None:
        weight = prior_weight(class_prior, len(s))
        objective = replace(objective, prior=class_prior, prior_weight=weight)

    def believable(gap: Gap, h: Array) -> bool:
        share = expit(design @ gap.coef).mean()
        if class_prior is not None:
            return abs(share - class_prior) < _PRIOR_TOLERANCE
        # A gap far beyond the labels' own h, with few labels above it, parts something else.
        return share < 1.5 * expit(design @ h).mean() or s.mean() > _FEW_LABELS * share

    def gap_of(directions: list[Array]) -> Gap | None:
        found = (find_gap(design, s, coef, spacing) for coef in directions if recipe.gap_rule)
        gaps = [gap for gap in found if gap and believable(gap, directions[0])]
        return max(gaps, key=lambda gap: gap.depth, default=None)

    def read(mirror: bool) -> Reading:
        path = [(theta[::-1] if mirror else theta, likelihood) for theta, likelihood in best.path]
        value = 0.0
        if informed and factors.varies:
            refit = objective.minimize(path[-1][0] * objective.free, max_iter, SEARCH_TOL)
            path, value = path[:-1] + refit.path, refit.value
        directions = [path[-1][0][0]]
        if not factors.varies or correlation(design, *path[-1][0]) > 0.5:
            directions.append(factors.naive)  # their common direction, with less noise
        return Reading(path, value, gap_of(directions))

    readings = [read(mirror=False)]
    if factors.varies and recipe.orient:
        readings.append(read(mirror=True))
        if informed and correlation(design, *(r.theta[0] for r in readings)) > 0.99:
            return [min(readings, key=lambda reading: reading.value)]  # they end up as one
    return readings
