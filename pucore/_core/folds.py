"""Splits and subsamples that keep labeled rows on every side."""

import numpy as np

from pucore._core.arrays import Array


def held_out_masks(s: Array, folds: int, rng: np.random.Generator) -> list[Array]:
    """Mark the held-out rows of each fold, stratified by ``s``.

    There are fewer folds if a kind of row is scarce, and none if it has a single row.
    """
    folds = min(folds, int(s.sum()), int(len(s) - s.sum()))
    if folds < 2:
        return []
    shuffled = rng.permutation(len(s))
    fold = np.empty(len(s), dtype=np.int64)
    fold[shuffled[np.argsort(s[shuffled], kind="stable")]] = np.arange(len(s)) % folds
    return [fold == index for index in range(folds)]


def validation_mask(s: Array, rng: np.random.Generator) -> Array | None:
    """Hold out a fifth of each kind of row, or nothing if that would be too few to judge by."""
    return held_out_masks(s, 5, rng)[0] if min(s.sum(), len(s) - s.sum()) >= 50 else None


def subsample(s: Array, limit: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Pick at most ``limit`` rows, sparing the scarcer kind; say how many rows each stands for."""
    if len(s) <= limit:
        return np.arange(len(s)), np.ones(len(s))
    scarce, common = sorted((np.flatnonzero(s == 1), np.flatnonzero(s == 0)), key=len)
    few = min(len(scarce), limit // 2)
    picks = [rng.choice(scarce, few, replace=False), rng.choice(common, limit - few, replace=False)]
    stands_for = np.repeat([len(scarce) / few, len(common) / (limit - few)], [few, limit - few])
    return np.concatenate(picks), stands_for
