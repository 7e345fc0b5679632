"""Turns brush strokes into a shape, so that a painting has fresh points and an ideal rule."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore.data.shapes import Shape, is_curved, make_shape

# The class that a stroke paints, 1 or 0, and the places that the brush passed through.
Stroke: TypeAlias = tuple[int, tuple[tuple[float, float], ...]]

BRUSH = 0.3  # the standard deviation of the points around a stroke, at variance 1


def has_both_classes(strokes: Sequence[Stroke]) -> bool:
    return {painted for painted, _ in strokes} == {0, 1}


@lru_cache(maxsize=16)
def painted_shape(strokes: tuple[Stroke, ...]) -> Shape:
    """Each class is spread evenly over its paint. Painting a place twice adds nothing."""
    if not has_both_classes(strokes):
        raise InputError("A painting needs a stroke of each class. Paint the missing one.")
    negative, positive = (
        _skeleton(np.vstack([_along(path) for painted, path in strokes if painted == wanted]))
        for wanted in (0, 1)
    )
    shape = Shape("Painted", positive, negative, BRUSH)
    return replace(shape, curved=is_curved(*make_shape(shape, random_state=0)))


def _along(path: Sequence[Sequence[float]]) -> Array:
    """Closely spaced points along a path."""
    corners = np.asarray(path, dtype=float)
    way = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
    steps = np.linspace(0, way[-1], 1 + int(4 * way[-1] / BRUSH))
    return np.column_stack([np.interp(steps, way, axis) for axis in corners.T])


def _skeleton(points: Array) -> Array:
    """The mean of the points in each square of the brush's size."""
    square = np.unique(np.floor(points / BRUSH), axis=0, return_inverse=True)[1].ravel()
    return np.column_stack([np.bincount(square, axis) / np.bincount(square) for axis in points.T])
