"""How much a model of the labels misses that a flexible one would see."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from pucore._core.arrays import Array, Matrix

_ROWS, _NEIGHBOURS = 2000, 10


def misfit(design: Matrix, s: Array, chance: Array) -> float:
    """By how many standard errors neighbouring rows err the same way (Moran's test).

    A curved class boundary does that to any two logistic factors, and so do repeated rows.
    """
    rows = slice(None, None, -(-len(s) // _ROWS))
    errors = (s - chance)[rows]
    nearest = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(errors) - 1)).fit(design[rows])
    products = errors[:, None] * errors[nearest.kneighbors(return_distance=False)]
    # Most pairs are each other's neighbours, and so count twice.
    return float(products.sum() / np.sqrt(2 * np.sum(products**2) + 1e-300))
