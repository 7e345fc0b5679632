"""The panels of a scene's plausible fits: their boundaries, and their band around η."""

from dataclasses import replace

import numpy as np

from pucore._core.arrays import Array
from pucore.experiments.failures import labeling_axis
from pucore.experiments.fan import Fan
from pucore.experiments.scene import Scene
from pucore.plots import style
from pucore.plots.layers import Heatmap, Layer, LineStyle, Panel, Polylines
from pucore.plots.plane import IDEAL_BOUNDARY, POSTERIOR_SCALE, scene_points

PLAUSIBLE = LineStyle("Plausible fits", style.translucent(style.VIOLET, 0.35), 1.0)
BAND = replace(PLAUSIBLE, fill=style.translucent(style.VIOLET, 0.25), label="")
TRUE_ETA = LineStyle("True η", style.PROPENSITY, 2.5)
_RULE = LineStyle("", style.translucent(style.MUTED, 0.6), 1.0)
_SHARE_SCALE = replace(POSTERIOR_SCALE, opacities=(0.3, 0, 0.3))
_FILLED = (0.92, 0.72)  # the band's share of the width and height leaves room for the axes' names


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

    def curve(eta: Array) -> Array:
        corners = np.column_stack([np.linspace(-1, 1, len(eta)), 2 * eta - 1])
        return corners * _FILLED * (plane.half_width, plane.half_height)

    true, low, high = (curve(grid[line, first : last + 1]) for grid in (true, low, high))
    layers = (
        Polylines(_RULE, [curve(np.zeros(2)), curve(np.ones(2))]),
        Polylines(BAND, [np.vstack([low, high[::-1], low[:1]])]),
        Polylines(TRUE_ETA, [true]),
    )
    frame = replace(plane, axes=(plane.axes[axis], "η, from 0 to 1"))
    note = f"95% band along x{'₁₂'[axis]}, from 0 to 1"
    return Panel("eta-band", "Plausible η", frame, layers, note=note)
