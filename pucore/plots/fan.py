"""The panels of a scene's plausible fits: their boundaries, and their band around η."""

from dataclasses import replace

import numpy as np

from pucore._core.arrays import Array
from pucore.data.units import Units
from pucore.experiments.failures import labeling_axis
from pucore.experiments.fan import Fan
from pucore.experiments.scene import Scene
from pucore.plots import style
from pucore.plots.layers import Heatmap, Layer, LineStyle, Panel, Polylines
from pucore.plots.plane import IDEAL_BOUNDARY, POSTERIOR_SCALE, scene_points

PLAUSIBLE = LineStyle("Plausible fits", style.translucent(style.VIOLET, 0.35), 1.0)
BAND = replace(PLAUSIBLE, fill=style.translucent(style.VIOLET, 0.25), label="")
TRUE_ETA = LineStyle("True η", style.PROPENSITY, 2.5)
_SHARE_SCALE = replace(POSTERIOR_SCALE, opacities=(0.3, 0, 0.3))


def fan_panel(scene: Scene, fan: Fan, points: str = "both") -> Panel:
    """Some of the boundaries, over the share of fits that call each place positive."""
    ideal = replace(IDEAL_BOUNDARY, label="Supervised") if scene.settings.real else IDEAL_BOUNDARY
    layers: tuple[Layer, ...] = (
        Heatmap(_SHARE_SCALE, fan.positive),
        *(Polylines(PLAUSIBLE, pieces) for pieces in fan.boundaries),  # so that overlaps darken
        *scene_points(scene, points),
        Polylines.at_zero(ideal, scene.plane, scene.ideal),
    )
    count, truth = fan.hidden_count, np.sum(scene.y - scene.s)
    note = f"{count.low:,}–{count.high:,} hidden; truly {truth:,}"
    return Panel("fan", "Plausible fits", scene.plane, layers, f"{fan.sure:.0%} sure", note)


def eta_band_panel(scene: Scene, fan: Fan) -> Panel:
    """The fits' η and the true one, along the grid's line that meets the most positives."""
    plane, axis = scene.plane, int(labeling_axis(scene) == "x2")
    grids = np.array([scene.presence, scene.eta, *fan.eta_band])
    presence, true, low, high = grids.mT if axis else grids
    line = presence.sum(axis=1).argmax()
    first, last = np.flatnonzero(presence[line] >= presence[line].max() / 4)[[0, -1]]

    # The panel keeps the plane's size. Its axes get the units of that line and of η.
    along = (plane.x1, plane.x2)[axis][first : last + 1]
    ends = plane.units[axis].centre + plane.units[axis].scale * along[[0, -1]]
    stretch = (np.ptp(ends) or 1) / (2 * plane.half_width)
    across = replace(plane.units[axis], centre=float(ends.mean()), scale=float(stretch))
    up = Units(0.42, 0.82 / plane.half_height)

    def curve(eta: Array) -> Array:
        return np.column_stack([np.linspace(-1, 1, len(eta)) * plane.half_width, up.places(eta)])

    true, low, high = (curve(grid[line, first : last + 1]) for grid in (true, low, high))
    layers = Polylines(BAND, [np.vstack([low, high[::-1], low[:1]])]), Polylines(TRUE_ETA, [true])
    frame = replace(plane, axes=(plane.axes[axis], "η"), units=(across, up))
    return Panel("eta-band", "Plausible η", frame, layers, note="95% band, if η has one slope")
