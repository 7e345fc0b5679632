"""The description of a picture of the plane: a :class:`Panel`, and the layers that it stacks.

A description holds only arrays, colours and words, so it is cheap to build.
"""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from contourpy import contour_generator
from PIL import Image

from pucore._core.arrays import Array
from pucore.experiments.plane_grid import Plane

_HEATMAP_SHADES = 87


@dataclass(frozen=True)
class Marker:
    """How a kind of point looks. ``symbol`` is Plotly's name for its shape."""

    label: str
    symbol: str
    color: str


@dataclass(frozen=True)
class LineStyle:
    """How a kind of line looks. ``fill`` is the colour inside it, if it is an outline."""

    label: str
    color: str
    width: float
    dashed: bool = False
    fill: str | None = None


@dataclass(frozen=True)
class ColorScale:
    """Colours for the values from 0 to 1. The ``colors`` and ``opacities`` are evenly spaced."""

    label: str
    colors: tuple[str, ...]
    opacities: tuple[float, ...] = (1.0,)

    def shades(self, count: int) -> Array:
        """Evenly spaced colours, as rows of red, green, blue and opacity from 0 to 255."""
        channels = np.array([list(bytes.fromhex(color[1:])) for color in self.colors]).T
        stops, steps = [*channels, 255 * np.array(self.opacities)], np.linspace(0, 1, count)
        mixed = [np.interp(steps, np.linspace(0, 1, len(values)), values) for values in stops]
        return np.column_stack(mixed).round().astype(np.uint8)


Style = Marker | LineStyle | ColorScale


@dataclass(frozen=True, eq=False)
class Points:
    """One marker at each row of ``xy``."""

    style: Marker
    xy: Array


@dataclass(frozen=True, eq=False)
class Polylines:
    """Any number of separate lines. Each piece is an array with a row for each corner."""

    style: LineStyle
    pieces: Sequence[Array]

    @classmethod
    def at_zero(cls, style: LineStyle, plane: Plane, score: Array) -> "Polylines":
        """The contour along which a score on the plane's grid is 0."""
        finite = np.nan_to_num(score, posinf=1e9, neginf=-1e9)
        pieces = contour_generator(plane.x1, plane.x2, finite).lines(0)
        return cls(style, [np.asarray(piece) for piece in pieces])


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Values from 0 to 1 on the plane's grid. A grid of ``opacity`` replaces the scale's own."""

    style: ColorScale
    values: Array
    opacity: Array | None = None

    def png(self) -> str:
        """A data URI with one pixel for each cell, which is much quicker to draw than a contour."""
        image = Image.fromarray(_pixels(self.values, _HEATMAP_SHADES - 1))
        image.putpalette(self.style.shades(_HEATMAP_SHADES).tobytes(), "RGBA")
        if self.opacity is not None:
            image = image.convert("RGBA")
            image.putalpha(Image.fromarray(_pixels(self.opacity, 255)))
        image.save(file := io.BytesIO(), "PNG", compress_level=1)
        return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _pixels(grid: Array, highest: int) -> Array:
    """The mean of each cell's four corners, from 0 to ``highest``, with the top row first."""
    means = np.nan_to_num(grid[1:, 1:] + grid[1:, :-1] + grid[:-1, 1:] + grid[:-1, :-1]) / 4
    return (highest * means[::-1].clip(0, 1)).round().astype(np.uint8)


Layer = Heatmap | Points | Polylines


@dataclass(frozen=True)
class Panel:
    """A picture of the plane, with a headline ``value`` beside its title and a ``note`` below it.

    The last of the ``layers`` is on top. The legend lists each layer whose style has a label, and
    ``extra_legend``. A ``pending`` panel stands in for a fit that is still running.
    """

    key: str
    title: str
    plane: Plane
    layers: tuple[Layer, ...] = ()
    value: str = ""
    note: str = ""
    extra_legend: tuple[Style, ...] = ()
    warnings: tuple[str, ...] = ()
    pending: bool = False


def new_axes(panels: Sequence[Panel]) -> list[bool]:
    """Which panels have other axes than the panel before them."""
    return [not at or panel.plane != panels[at - 1].plane for at, panel in enumerate(panels)]


def shared_legend(panels: Iterable[Panel]) -> list[Style]:
    """The styles that the panels use, with each panel's markers first and its top layer first.

    Of styles that look alike, the shortest label is kept: "Positive" covers "Labeled positive".
    """
    by_look: dict[Style, Style] = {}
    for panel in panels:
        layers = sorted(panel.layers, key=lambda layer: isinstance(layer, Points))
        for style in (*(layer.style for layer in reversed(layers)), *panel.extra_legend):
            look = replace(style, label="")
            if style.label and (look not in by_look or len(style.label) < len(by_look[look].label)):
                by_look[look] = style
    return list(by_look.values())
