"""Cross-validation folds and subsamples, each with both labeled and unlabeled rows."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pucore._core.arrays import Array
from pucore._core.errors import InputError


def held_out_masks(
    s: Array, folds: int, rng: np.random.Generator, groups: Array | None = None
) -> list[Array]:
    """Mark the held-out rows of each fold, stratified by ``s``.

    There are fewer folds if a kind of row is scarce, and none if it has a single row. Rows
    with the same number in ``groups`` share a fold, and the groups are stratified by whether they
    hold a label.
    """
    if groups is None:
        group, labeled = np.arange(len(s)), s
        folds = min(folds, int(s.sum()), int(len(s) - s.sum()))
        if folds < 2:
            return []
    else:
        group = np.unique(groups, return_inverse=True)[1]
        labeled = np.bincount(group, s) > 0
    shuffled, fold = rng.permutation(len(labeled)), np.empty(len(labeled), dtype=np.int64)
    fold[shuffled[np.argsort(labeled[shuffled], kind="stable")]] = np.arange(len(fold)) % folds
    return [fold[group] == index for index in range(min(folds, len(fold)))]


def validation_mask(s: Array, rng: np.random.Generator) -> Array | None:
    """Hold out a fifth of each kind of row, or nothing if that would be too few to judge by."""
    return held_out_masks(s, 5, rng)[0] if min(s.sum(), len(s) - s.sum()) >= 50 else None


def subsample(s: Array, limit: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Pick at most ``limit`` rows, favouring the scarcer label. Also return each row's weight."""
    if len(s) <= limit:
        return np.arange(len(s)), np.ones(len(s))
    scarce, common = sorted((np.flatnonzero(s == 1), np.flatnonzero(s == 0)), key=len)
    few = min(len(scarce), limit // 2)
    picks = [rng.choice(scarce, few, replace=False), rng.choice(common, limit - few, replace=False)]
    row_weights = np.repeat([len(scarce) / few, len(common) / (limit - few)], [few, limit - few])
    return np.concatenate(picks), row_weights


def group_codes(groups: ArrayLike | None, rows: int) -> Array | None:
    """A number for each row's group. A row whose group is missing forms a group of its own."""
    if groups is None:
        return None
    if np.shape(groups) != (rows,):
        raise InputError(f"groups must name a group for each of the {rows:,} rows.")
    codes = pd.factorize(pd.Series(groups))[0]
    codes = np.where(codes < 0, codes.max() + 1 + np.arange(rows), codes)
    if codes.min() == codes.max():
        raise InputError("All rows are in one group, so none can be held out. Leave groups out.")
    return codes
