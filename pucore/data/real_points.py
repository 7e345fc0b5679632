"""Real rows with known classes, shown as points in the plane. Two such tables are built in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.scaling import outlier_limits
from pucore.data.shapes import is_curved
from pucore.data.units import Units

HALF_WIDTH = 6.0  # of the window that pictures show; its height is three quarters of its width
HELD_OUT = 1 / 3
_FILLED = 0.92 * HALF_WIDTH * np.array([1, 0.75])
_FARTHEST = 3 * HALF_WIDTH  # a wild cell is brought this near, or it would decide every fit
_OUTLIERS = 0.002  # the share at each end of an axis that may fall outside the window
_MOST_HELD_OUT = 5000


def window_units(values: Array, axis: int, dated: bool = False) -> Units:
    """The units in which a column fills the window along an axis, but for its outliers."""
    cloud = np.clip(values, *(outlier_limits(values, ranges=1) or (-np.inf, np.inf)))
    low, high = np.quantile(cloud, [_OUTLIERS, 1 - _OUTLIERS], method="nearest").tolist()
    return Units((low + high) / 2, float(((high - low) / 2 or 1) / _FILLED[axis]), dated)


@dataclass(frozen=True, eq=False)
class TablePoints:
    """A table's rows on two named ``axes``, which may be ``dated``, and their classes ``y``.

    ``about`` says what the classes are, and whose data it is. ``arguments`` are those with which
    ``table_points`` placed a user's table. ``ceilings`` keeps the last supervised fit to the rows.
    """

    values: Array = field(repr=False)
    y: Array = field(repr=False)
    axes: tuple[str, str]
    about: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    dated: tuple[bool, ...] = (False, False)
    ceilings: dict[Any, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def units(self) -> tuple[Units, Units]:
        across, up = map(window_units, self.values.T, (0, 1), self.dated)
        return across, up

    @cached_property
    def X(self) -> Array:
        places = list(map(Units.places, self.units, self.values.T))
        return np.column_stack(places).clip(-_FARTHEST, _FARTHEST)

    @cached_property
    def curved(self) -> bool:
        rows = np.random.default_rng(0).permutation(len(self.y))[:2000]
        return is_curved(self.X[rows], self.y[rows])

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "ceilings": {}}

    def split(self, n: int, seed: int) -> tuple[Array, Array, Array, Array]:
        """At most ``n`` training rows and their classes; then a third of the rows, held out."""
        rng = np.random.default_rng(seed)
        # Each class is spread evenly along the order, so that any part has the table's shares.
        place = np.empty(len(self.y))
        for rows in (self.y == 0, self.y == 1):
            place[rows] = (rng.permutation(rows.sum()) + 0.5) / rows.sum()
        order, held = np.argsort(place), min(round(HELD_OUT * len(place)), _MOST_HELD_OUT)
        test, train = order[:held], rng.permutation(order[held : held + n])
        if self.y[train].min() == self.y[train].max():
            raise InputError(f"One class has no row among {len(train):,}. Use more points.")
        return self.X[train], self.y[train], self.X[test], self.y[test]


@cache
def _cancer() -> TablePoints:
    from sklearn.datasets import load_breast_cancer

    data, axes = load_breast_cancer(), ("worst radius", "worst texture")
    return TablePoints(
        data.data[:, [list(data.feature_names).index(name) for name in axes]],
        1 - data.target,
        axes,
        f"Cell nuclei from {len(data.target)} breast tumours; the malignant ones are positive. "
        "Data by William Wolberg, Nick Street and Olvi Mangasarian, University of Wisconsin.",
    )


DIGITS_CREDIT = "Digits by Ethem Alpaydin and Cenk Kaynak, from the UCI repository."


@cache
def _digits() -> TablePoints:
    from sklearn.datasets import load_digits

    data = load_digits()
    kept = np.isin(data.target, (3, 8))
    ink = data.images[kept] / data.images[kept].sum(axis=(1, 2), keepdims=True)
    up, across = np.mgrid[7:-1:-1, 0:8]

    def mean(values: Array) -> Array:
        return (ink * values).sum(axis=(1, 2), keepdims=True)

    slant = mean((across - mean(across)) * (up - mean(up))) / mean((up - mean(up)) ** 2)
    return TablePoints(
        np.column_stack([ink[:, 2:6, :4].sum(axis=(1, 2)), slant.ravel()]),
        (data.target[kept] == 8).astype(np.int64),
        ("ink at the middle left", "slant"),
        f"{kept.sum()} handwritten eights and threes; the eights are positive. {DIGITS_CREDIT}",
    )


REAL_POINTS: Mapping[str, Callable[[], TablePoints]] = {"cancer": _cancer, "digits": _digits}
