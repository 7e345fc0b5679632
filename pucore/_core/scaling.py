"""Puts columns on a common scale."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix

_SPARSE_RANGE = 3.0  # about where standardised columns end
_SUSPECT = 5.0  # a column with a cell this many standard deviations out is checked for outliers
_OUTLIER_SHARE, _OUTLIER_RANGES = 0.01, 10.0


def outlier_limits(values: Array, ranges: float = _OUTLIER_RANGES) -> tuple[float, float] | None:
    """Where to clip, if a few cells lie ``ranges`` times the range of the others away from them."""
    few = max(1, int(_OUTLIER_SHARE * len(values)))
    if len(values) < 20:
        return None
    low, high = np.partition(values, [few, -few - 1])[[few, -few - 1]].tolist()
    far = ranges * (high - low)
    kept = values[(values >= low - far) & (values <= high + far)]
    return (float(kept.min()), float(kept.max())) if far and len(kept) < len(values) else None


@dataclass(frozen=True)
class Scaler:
    """Maps x to (x − centre) / scale. Without a centre, sparse rows stay sparse.

    Each column that had extreme outliers is first clipped to its ``limits``.
    """

    centre: Array | None
    scale: Array
    limits: dict[int, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def fit(cls, X: Matrix) -> Self:
        """Standardise dense columns; only bring sparse ones within a range that they share.

        A rare word's count, standardised, would outweigh everything else in its row.
        """
        if sparse.issparse(X):
            return cls(None, np.maximum(abs(X).max(axis=0).toarray().ravel(), 1) / _SPARSE_RANGE)
        with np.errstate(over="ignore", invalid="ignore"):
            centre, spread = X.mean(axis=0), X.std(axis=0)
        for column in np.flatnonzero(~np.isfinite(spread) | (spread < 1e-150)):
            unit = np.abs(X[:, column]).max() or 1.0  # the squares overflowed or underflowed
            values = X[:, column] / unit
            centre[column], spread[column] = values.mean() * unit, values.std() * unit
        varies = spread > 1e-13 * np.abs(centre)  # below this, the spread is rounding error
        limits: dict[int, tuple[float, float]] = {}
        with np.errstate(over="ignore"):
            reach = np.maximum(X.max(axis=0) - centre, centre - X.min(axis=0))
        for column in np.flatnonzero(varies & (reach / _SUSPECT > spread)):
            if ends := outlier_limits(X[:, column]):
                clipped = cls.fit(np.clip(X[:, [column]], *ends))
                limits[int(column)], spread[column] = ends, clipped.scale[0]
                centre[column] = 0 if clipped.centre is None else clipped.centre[0]
        return cls(centre, np.where(varies, spread, np.maximum(np.abs(centre), 1.0)), limits)

    def __call__(self, X: Matrix) -> Matrix:
        if self.centre is None:
            return X @ sparse.diags_array(1 / self.scale) if sparse.issparse(X) else X / self.scale
        Z = (X.toarray() if sparse.issparse(X) else X) - self.centre
        for column, (low, high) in self.limits.items():
            middle = self.centre[column]
            Z[:, column] = np.clip(Z[:, column], low - middle, high - middle)
        Z /= self.scale
        return Z
