"""Mini-batches, for every method that trains by gradient descent."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pucore._core.arrays import Array
from pucore._core.interrupt import checkpoint

_FEWEST_IN_BATCH = 16  # a scarce kind of row is repeated until every batch has this many


class Batch(NamedTuple):
    """Some rows and, if they were drawn by strata, how many rows of the data each stands for."""

    rows: Array | slice
    scale: Array | None


def batches(
    rows: int, count: int, epochs: int, rng: np.random.Generator, strata: Array | None = None
) -> Iterator[Batch]:
    """Shuffle the rows into ``count`` batches each epoch; each holds rows of every stratum."""
    for _ in range(epochs):
        if count == 1:
            epoch = [Batch(slice(None), None)]
        elif strata is None:
            epoch = [Batch(part, None) for part in np.array_split(rng.permutation(rows), count)]
        else:
            epoch = _stratified(strata, count, rng)
        for batch in epoch:
            checkpoint()
            yield batch


def _stratified(strata: Array, count: int, rng: np.random.Generator) -> list[Batch]:
    blocks, scales = [], []
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        each = max(math.ceil(len(rows) / count), min(len(rows), _FEWEST_IN_BATCH))
        blocks.append(np.resize(rows, (count, each)))
        scales.append(np.full(each, len(rows) / each))
    scale = np.concatenate(scales)
    return [Batch(rows, scale) for rows in np.hstack(blocks)]
