"""What VPU and Dist-PU share: each step also scores mixtures of its batch's rows."""

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix
from pucore.methods.training.batches import Batch


def with_mixtures(rows: Matrix, partners: Array, own: float) -> Matrix:
    """The rows, and then a mixture of each with its partner, of which it is the share ``own``."""
    both = [rows, own * rows + (1 - own) * rows[partners]]
    return sparse.vstack(both, format="csr") if sparse.issparse(rows) else np.vstack(both)


def mean_weights(weights: Array, batch: Batch) -> Array:
    """The weights that make a mean over the batch stand for the weighted mean over all rows."""
    part = weights[batch.rows] * (1 if batch.scale is None else batch.scale)
    return part / part.sum()
