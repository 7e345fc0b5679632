"""Cheap layers for pictures of the plane.

A browser spends most of its time on Plotly's markers and contours. Here a thousand points are one
SVG image, a field is one small PNG, and a boundary is a line that was traced beforehand.
"""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from contourpy import contour_generator
from PIL import Image
from plotly.colors import sample_colorscale

from pucore._core.arrays import Array
from pucore.experiments.window import Plane
from pucore.plots import style

_WIDTH, _HEIGHT = 1200, 900  # the units of a points image

_SHADES, _WASHES = 9, 87
_STANDS_OUT = 'fill="{0}" stroke="#fff" stroke-width="9" paint-order="stroke"'
# An SVG path that starts at the point, and the attributes that paint it.
_OUTLINES = {
    "circle": ("h0", 'stroke="{0}" stroke-width="19" stroke-linecap="round"'),
    "square": ("h0", 'stroke="{0}" stroke-width="11" stroke-linecap="square"'),
    "diamond-open": ("m0-10l10 10-10 10-10-10z", 'stroke="{0}" stroke-width="4" fill="none"'),
    "triangle-up": ("m0-11l10 18h-20z", 'fill="{0}"'),
    "x-thin": ("m-9-9l18 18m0-18l-18 18", 'stroke="{0}" stroke-width="6"'),
    "star": ("m0-36l10 23 24 2-18 16 5 24-21-12-21 12 5-24-18-16 24-2z", _STANDS_OUT),
    "x": ("m0-10l15-15 10 10-15 15 15 15-10 10-15-15-15 15-10-10 15-15-15-15 10-10z", _STANDS_OUT),
}


@dataclass(frozen=True)
class Marker:
    """A kind of point. ``symbol`` is Plotly's name for its shape."""

    label: str
    symbol: str
    color: str


def points_image(plane: Plane, groups: Iterable[tuple[Marker, Array]]) -> str:
    """An image of the whole window with each group's points, the last group on top."""
    paths = []
    for marker, points in groups:
        step, paint = _OUTLINES[marker.symbol]
        at = (points / [plane.half_width, -plane.half_height] + 1) * [_WIDTH / 2, _HEIGHT / 2]
        path = (f"M%d %d{step}" * len(at)) % tuple(at.round().astype(int).ravel().tolist())
        paths.append(f'<path {paint.format(marker.color)} d="{path}"/>')
    box = f'viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" {box}>'
    return "data:image/svg+xml," + f"{head}{''.join(paths)}</svg>".replace("#", "%23")


def shaded_points_image(
    plane: Plane, points: Array, values: Array, colors: Iterable[str], low_symbol: str = "circle"
) -> str:
    """Each point in the shade of its value from 0 to 1. Those up to ½ have ``low_symbol``."""
    scale = [f"rgb{style.rgb(color)}" for color in colors]
    shade = np.round(values * (_SHADES - 1))
    groups = [
        (Marker("", symbol, color), points[(shade == index) & ((values > 0.5) == high)])
        for index, color in enumerate(sample_colorscale(scale, _SHADES))
        for symbol, high in ((low_symbol, False), ("circle", True))
    ]
    return points_image(plane, groups)


def field_image(values: Array, colors: Iterable[str], opacity: Array) -> str:
    """An image of a grid of values from 0 to 1, with one pixel to a cell."""
    stops = np.array([style.rgb(color) for color in colors])
    ticks, cells = np.linspace(0, 1, len(stops)), _cells(values)
    channels = [np.interp(cells, ticks, stop) for stop in stops.T]
    pixels = np.dstack([*channels, 255 * _cells(opacity)])[::-1].round().astype(np.uint8)
    return _png(Image.fromarray(pixels))


def wash_image(chance: Array, colors: tuple[str, str], opacity: float) -> str:
    """The first colour where a grid of chances is 0, fading out at ½ and into the second at 1."""
    image = Image.fromarray((_cells(chance)[::-1] * (_WASHES - 1)).round().astype(np.uint8))
    image.putpalette(_wash_palette(colors, opacity), "RGBA")
    return _png(image)


@cache
def _wash_palette(colors: tuple[str, str], opacity: float) -> bytes:
    steps = np.linspace(-1, 1, _WASHES).tolist()
    shades = ((*style.rgb(colors[at > 0]), round(255 * opacity * abs(at))) for at in steps)
    return bytes(channel for shade in shades for channel in shade)


def _png(image: Image.Image) -> str:
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _cells(nodes: Array) -> Array:
    return np.nan_to_num(nodes[1:, 1:] + nodes[1:, :-1] + nodes[:-1, 1:] + nodes[:-1, :-1]) / 4


def zero_line(plane: Plane, score: Array) -> tuple[list[float | None], list[float | None]]:
    """Trace where a grid crosses 0: x₁ and x₂, with None between pieces."""
    grid = contour_generator(plane.x1, plane.x2, np.nan_to_num(score, posinf=1e9, neginf=-1e9))
    pieces = (np.asarray(piece).round(3).tolist() for piece in grid.lines(0))
    line = [point for piece in pieces for point in (*piece, (None, None))]
    return [x1 for x1, _ in line], [x2 for _, x2 in line]
