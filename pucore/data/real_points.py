"""Real rows with known classes, shown as points in the plane. Two such tables are built in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.scaling import Scaler
from pucore.data.shapes import is_curved

HALF_WIDTH = 6.0  # of the window that pictures show; its height is three quarters of its width
HELD_OUT = 1 / 3
_FILLED = 0.92 * HALF_WIDTH * np.array([1, 0.75])
_OUTLIERS = 0.002  # the share at each end of an axis that may fall outside the window
_MOST_HELD_OUT = 5000


def window_scaler(values: Array) -> Scaler:
    """Moves and stretches two columns so that their rows fill the window."""
    low, high = np.nanquantile(values, [_OUTLIERS, 1 - _OUTLIERS], axis=0, method="nearest")
    return Scaler((low + high) / 2, np.where(high > low, (high - low) / 2, 1) / _FILLED)


@dataclass(frozen=True, eq=False)
class TablePoints:
    """A table's rows on two named ``axes``, and their classes ``y``.

    ``about`` says what the classes are, and whose data it is. ``arguments`` are those with which
    ``table_points`` placed a user's table. ``ceilings`` keeps the last supervised fit to the rows.
    """

    values: Array = field(repr=False)
    y: Array = field(repr=False)
    axes: tuple[str, str]
    about: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    ceilings: dict[Any, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def X(self) -> Array:
        return window_scaler(self.values)(self.values)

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
