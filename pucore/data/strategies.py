"""What each labeling strategy prefers: a log-weight for any point, at κ = 1."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_count
from pucore._core.logistic import fit_logistic, linear_score, softplus, with_intercept
from pucore._core.scaling import Scaler

PointFunction: TypeAlias = Callable[[Array], Array]  # gives a value for each of any points
Region: TypeAlias = Sequence[Sequence[float]]  # the corners of a polygon


@dataclass(frozen=True)
class Strategy:
    """A way to choose which positives get a label, described for menus and help texts."""

    title: str
    description: str


# In this order, their weights are 1; p(x)^κ; (1 − p(x))^κ; σ(x₂)^κ; 2^(−κ·rank/10), by the rank of
# the group; and 2^(κ/2) inside a region against 1 outside.
STRATEGIES: Mapping[str, Strategy] = {
    "uniform": Strategy("Uniform", "Every positive has the same chance of a label."),
    "confident": Strategy("Confident", "The clearest positives get labeled."),
    "boundary": Strategy("Boundary", "The positives nearest the other class get labeled."),
    "sideways": Strategy("Sideways", "Positives with a high value in one column get labeled."),
    "subgroup": Strategy(
        "Subgroup", "Some groups of positives get labeled far more often than others."
    ),
    "drawn": Strategy("Drawn", "Positives inside the regions that you draw get labeled."),
}


def fitted_log_odds(X: Array, y: Array) -> PointFunction:
    """The log-odds of p(x), from a classifier fitted to the true classes.

    That is a logistic regression, as in the paper. In the plane, where a line may miss the shape
    altogether, a regression on radial bumps takes over if it removes a third of the log-loss.
    """
    scaler = Scaler.fit(X)

    def fit(features: PointFunction, ridge: float) -> tuple[float, PointFunction]:
        design = with_intercept(features(X))
        coef = fit_logistic(design, y, ridge=ridge)
        loss = softplus((1 - 2 * y) * (design @ coef)).mean()
        return loss, lambda points: linear_score(features(points), coef)

    if X.shape[1] != 2:
        return fit(scaler, 1.0)[1]
    line_loss, line = fit(scaler, 0.1)  # about C=1 on the paper's unscaled Gaussians
    if line_loss < 0.1:
        return line
    ticks = np.linspace(-2, 2, 7)
    centres = np.array([(a, b) for a in ticks for b in ticks])
    curve_loss, curve = fit(lambda at: np.exp(-cdist(scaler(at), centres, "sqeuclidean")), 0.1)
    # The last term is Akaike's allowance for what the extra coefficients gain by chance.
    return curve if curve_loss + len(centres) / (4 * len(X)) < line_loss * 2 / 3 else line


def column_value(X: Array, column: int | None) -> PointFunction:
    """The value that ``sideways`` follows: x₂ itself in the plane, else a standardised column."""
    if column is None and X.shape[1] == 2:
        return lambda points: points[:, 1]
    index = min(1, X.shape[1] - 1) if column is None else check_count("column", column, 0)
    if index >= X.shape[1]:
        raise InputError(f"column must be below {X.shape[1]}, the number of columns; got {index}.")
    scaler = Scaler.fit(X[:, [index]])
    return lambda points: scaler(points[:, [index]])[:, 0]


def inside_regions(regions: Sequence[Region]) -> PointFunction:
    """Whether each point lies in any of the polygons, by the even-odd rule."""
    wanted = "Each region must be a list of at least three (x₁, x₂) corners."
    try:
        polygons = [np.asarray_chkfinite(region, dtype=float) for region in regions]
    except (TypeError, ValueError) as error:
        raise InputError(wanted) from error
    if any(p.ndim != 2 or p.shape[1] != 2 or len(p) < 3 for p in polygons):
        raise InputError(wanted)

    def inside(points: Array) -> Array:
        found = np.zeros(len(points), dtype=bool)
        x, y = points[:, [0]], points[:, [1]]
        for polygon in polygons:
            (x0, y0), (x1, y1) = polygon.T, np.roll(polygon, 1, axis=0).T
            left_of_edge = ((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0)) == (y1 > y0)
            found |= (((y0 > y) != (y1 > y)) & left_of_edge).sum(axis=1) % 2 == 1
        return found

    return inside


def nearest_group(positives: Array, groups: Array) -> PointFunction:
    """Assign any point to the group of positives whose centre is nearest."""
    scaler = Scaler.fit(positives)
    Z = scaler(positives)
    centres = np.array([Z[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
    return lambda points: cdist(scaler(points), centres).argmin(axis=1)


def quadrants(positives: Array) -> PointFunction:
    """Four groups of positives: the first two columns, each split at its median."""
    middle = np.median(positives[:, :2], axis=0)
    return lambda points: (points[:, :2] < middle) @ np.array([1, 2])[: len(middle)]
