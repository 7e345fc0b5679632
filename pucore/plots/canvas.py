"""Turns panels into the JSON data that the dashboard's ``assets/canvas.js`` paints on a page."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore.experiments.plane_grid import Plane
from pucore.plots.layers import Heatmap, Layer, Panel, Points, Style, new_axes, shared_legend
from pucore.plots.style import INK

_STEPS = 4000  # from the middle of a picture to its right edge; canvas.js has the same number


def canvas_data(panels: Sequence[Panel]) -> dict[str, Any]:
    """The ``panels``, and the ``legend`` that they share."""
    legend = [_look(style) for style in shared_legend(panels)]
    return {"panels": list(map(_panel, panels, new_axes(panels))), "legend": legend}


def _look(style: Style) -> dict[str, Any]:
    """Ink takes the colour of the page's text, whatever the theme."""
    return {name: "currentColor" if value == INK else value for name, value in vars(style).items()}


def _panel(panel: Panel, new: bool) -> dict[str, Any]:
    copied = ("key", "title", "value", "note", "warnings", "pending")
    return {name: getattr(panel, name) for name in copied} | {
        "halfWidth": panel.plane.half_width,
        "axes": panel.plane.axes,
        "ticks": panel.plane.ticks,
        "ticked": new and panel.plane.units != Plane.units,
        "layers": [_layer(layer, panel.plane) for layer in panel.layers],
    }


def _layer(layer: Layer, plane: Plane) -> dict[str, Any]:
    if isinstance(layer, Heatmap):
        return {"image": layer.png()}
    if isinstance(layer, Points):
        return vars(layer.style) | {"points": _packed(layer.xy, plane)}
    return _look(layer.style) | {"pieces": [_packed(piece, plane) for piece in layer.pieces]}


def _packed(xy: Array, plane: Plane) -> str:
    """Coordinates as 16-bit integers in base64, which is far quicker to write than numbers."""
    steps = np.clip(xy * (_STEPS / plane.half_width), -32_000, 32_000).round()
    return base64.b64encode(steps.astype("<i2").tobytes()).decode()
