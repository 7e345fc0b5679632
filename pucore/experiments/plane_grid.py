"""The part of the plane that pictures show, and the grid on which they are computed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter

from pucore._core.arrays import Array
from pucore.data.units import Units


@dataclass(frozen=True)
class Plane:
    """The 4:3 window around the origin, a grid over it, and its two axes' names and units."""

    half_width: float
    columns: int = 64
    axes: tuple[str, str] = ("x₁", "x₂")
    units: tuple[Units, Units] = (Units(), Units())

    @property
    def half_height(self) -> float:
        return 0.75 * self.half_width

    @cached_property
    def x1(self) -> Array:
        return np.linspace(-self.half_width, self.half_width, self.columns + 1)

    @cached_property
    def x2(self) -> Array:
        return np.linspace(-self.half_height, self.half_height, self.columns * 3 // 4 + 1)

    @cached_property
    def points(self) -> Array:
        return np.column_stack([axis.ravel() for axis in np.meshgrid(self.x1, self.x2)])

    @cached_property
    def ticks(self) -> list[list[tuple[float, str]]]:
        """For each axis, the places and labels of its ticks."""
        return [self.units[0].ticks(self.half_width), self.units[1].ticks(self.half_height)]

    def grid(self, values: Array) -> Array:
        """Arrange one value for each of ``points`` in rows of rising x₂."""
        return values.reshape(len(self.x2), len(self.x1))

    def presence(self, points: Array, weights: Array | None = None) -> Array:
        """A grid that runs from 0 where none of the points live to 1 among them."""
        edges = [np.r_[-np.inf, (x[1:] + x[:-1]) / 2, np.inf] for x in (self.x2, self.x1)]
        blur = 2.0 * max(1, 1000 / len(points)) ** (1 / 6)  # fewer points need more smoothing
        density = gaussian_filter(np.histogramdd(points[:, ::-1], edges, weights=weights)[0], blur)
        return np.clip(density / (0.2 * density.max() or 1), 0, 1)
