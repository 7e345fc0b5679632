"""The fan of a scene: its plausible fits, reduced to what the pictures of them need."""

from dataclasses import dataclass

import numpy as np
from contourpy import contour_generator
from scipy.special import entr, expit

from pucore._core.arrays import Array
from pucore.data.shapes import PAPER_SEPARATION, SHAPES
from pucore.experiments.scene import SHOWN_ROWS, Scene, SceneFit, SceneSettings
from pucore.methods.base import hidden_chance
from pucore.methods.lbe.fit_warnings import WARNING_MESSAGES
from pucore.methods.lbe.plausible.fits import plausible_fits
from pucore.methods.lookup import find_method
from pucore.metrics.estimate import Interval

SURE = 0.95  # a point is sure if this share of the fits agree on its class
_LINES = 40
_LEAST_CLEARNESS, _FEWEST_POINTS = 0.6, 300  # with less, a curved shape can pass for a cloud


@dataclass(frozen=True, eq=False)
class Fan:
    """What the labels of a scene leave open.

    Attributes
    ----------
    boundaries : for each of some of the fits, the pieces of its boundary.
    positive : on the plane's grid, the share of the fits that call a place positive.
    eta_band : two such grids, between which 95% of the fits' η lie.
    sure : the share of the scene's points that are sure.
    most_telling : the shown row whose check would tell most, or None if none is left to check.
    """

    boundaries: tuple[list[Array], ...]
    positive: Array
    eta_band: tuple[Array, Array]
    sure: float
    hidden_count: Interval
    most_telling: int | None
    assumes_gap: bool


def has_fan(settings: SceneSettings) -> bool:
    """Whether the fits can be trusted here. Of curved sources, only clear built-in shapes are."""
    if not settings.source.curved:
        return True
    clear = settings.separation >= _LEAST_CLEARNESS * PAPER_SEPARATION * settings.variance**0.5
    return settings.shape in SHAPES and clear and settings.n >= _FEWEST_POINTS


def leaves_open(fit: SceneFit) -> bool:
    """Whether an LBE fit warns that the labels cannot decide."""
    undecided = (*WARNING_MESSAGES, "bare-clusters", "eta-near-one")
    return any(warning.code in undecided for warning in fit.warnings)


def _information(chance: Array) -> Array:
    """The mutual information of a verdict and the fit, from each fit's chance of a yes."""
    both = np.array([chance, 1 - chance])
    return (entr(both.mean(axis=1)) - entr(both).mean(axis=1)).sum(axis=0)


def scene_fan(scene: Scene, assume_gap: bool = False) -> Fan:
    """The fits that the labels allow, given all that the scene tells ``lbe-lf``."""
    told, plane = scene.knowledge.arguments_for(find_method("lbe-lf"), scene.s), scene.plane
    options = {"assume_gap": assume_gap, **told.settings, **told.fit_arguments}
    fits = plausible_fits(scene.X, scene.s, random_state=scene.seed, **options)
    a, b = fits.log_odds(scene.X)
    called = (a > 0).mean(axis=0)
    left = np.flatnonzero(((scene.s == 0) & ~scene.checked & ~scene.known_negatives)[:SHOWN_ROWS])
    information = _information(hidden_chance(a[:, left], b[:, left]))
    a, b = fits.log_odds(plane.points)
    drawn = a[np.linspace(0, len(a) - 1, _LINES).astype(int)]
    lines = (contour_generator(plane.x1, plane.x2, plane.grid(each)).lines(0) for each in drawn)
    tail = round(0.025 * len(b))
    low, high = expit(np.sort(b.T.astype(np.float32, order="C"))[:, [tail, -1 - tail]].T)
    return Fan(
        tuple([np.asarray(piece) for piece in pieces] for pieces in lines),
        plane.grid((a > 0).mean(axis=0)),
        (plane.grid(low), plane.grid(high)),
        float(np.mean(np.maximum(called, 1 - called) >= SURE)),
        fits.hidden_count,
        int(left[information.argmax()]) if len(left) else None,
        assume_gap,
    )


def share_siding_with(scene: Scene, fan: Fan, one: SceneFit, other: SceneFit) -> float:
    """Among the points on which two fits differ, the share of the fan that sides with ``one``."""
    assert one.score is not None and other.score is not None
    weights = scene.plane.presence(scene.X) * ((one.score > 0) != (other.score > 0)) + 1e-12
    return float(np.average(np.where(one.score > 0, fan.positive, 1 - fan.positive), None, weights))
