"""Puts columns on a common scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix


@dataclass(frozen=True)
class Scaler:
    """Maps x to (x − centre) / scale. Without a centre, sparse rows stay sparse."""

    centre: Array | None
    scale: Array

    @classmethod
    def fit(cls, X: Matrix) -> Self:
        """Standardise dense columns; divide sparse ones by their largest magnitude."""
        if sparse.issparse(X):
            largest = abs(X).max(axis=0).toarray().ravel()
            return cls(None, np.where(largest > 0, largest, 1.0))
        with np.errstate(over="ignore", invalid="ignore"):
            centre, spread = X.mean(axis=0), X.std(axis=0)
        for column in np.flatnonzero(~np.isfinite(spread) | (spread < 1e-150)):
            unit = np.abs(X[:, column]).max() or 1.0  # the squares overflowed or underflowed
            values = X[:, column] / unit
            centre[column], spread[column] = values.mean() * unit, values.std() * unit
        varies = spread > 1e-13 * np.abs(centre)  # below this, the spread is rounding error
        return cls(centre, np.where(varies, spread, np.maximum(np.abs(centre), 1.0)))

    def __call__(self, X: Matrix) -> Matrix:
        if self.centre is None:
            return X @ sparse.diags_array(1 / self.scale) if sparse.issparse(X) else X / self.scale
        Z = (X.toarray() if sparse.issparse(X) else X) - self.centre
        Z /= self.scale
        return Z
