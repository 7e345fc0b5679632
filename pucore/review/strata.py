"""Puts the unlabeled rows in a stratified random order, which favours the likelier positives."""

import hashlib
import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix, Seed, draw_seed, make_rng
from pucore._core.folds import group_codes
from pucore._core.scaling import Scaler
from pucore._core.trees import LabelForest
from pucore.review.history import Draw, History
from pucore.review.keys import KeyedRows

STRATA, _MOST_STRATA = 10, 20


def random_order(
    X: Matrix,
    rows: KeyedRows,
    random_state: Seed,
    groups: ArrayLike | None,
    history: History,
    aim: Array | None = None,
) -> Draw:
    """If the ``history`` has a seed it is used again, so an unchanged table gets its old order."""
    seeds = [draw.seed for draw in history.draws.values() if draw.seed is not None]
    seed = seeds[-1] if seeds else draw_seed(make_rng(random_state))
    rng, frame = np.random.default_rng(seed), np.flatnonzero(rows.unlabeled)
    labels = rows.labeled.astype(np.int64)
    together = group_codes(groups, len(labels))
    g = expit(LabelForest.fit(Scaler.fit(X)(X), labels, rng, groups=together).out_of_bag[frame])
    order, strata = stratified_order(g, None if aim is None else aim[frame], rng)
    return replace(
        draw_of(rows, rows.keys[frame[order]], strata[order]),
        name=_name(frame[order], strata[order]),
        seed=seed,
        resemblance=tuple((np.bincount(strata, g) / np.bincount(strata)).tolist()),
    )


def draw_of(rows: KeyedRows, keys: Array, strata: Array) -> Draw:
    """The draw that has these ``keys`` in this order."""
    sizes, table = tuple(np.bincount(strata).tolist()), (len(rows.keys), rows.digest())
    return Draw(_name(keys, strata), len(keys), sizes, None, "", *table, keys, strata)


def _name(rows: Array, strata: Array) -> str:
    return hashlib.sha256(np.array([rows, strata], dtype="<i8").tobytes()).hexdigest()[:8]


def stratified_order(g: Array, aim: Array | None, rng: np.random.Generator) -> tuple[Array, Array]:
    """A random order of the rows, and each row's stratum. ``g`` is a row's chance of a label.

    The rows, sorted by g, are cut into strata of equal total weight ½ + √(g / mean g). The root is
    Neyman's allocation for rare positives in proportion to g. The half ensures checks of rows
    unlike the labeled ones, where bias hides positives. To ``aim`` the checks, give each row's
    group: all groups then have the same total weight, and so get as many checks.
    """
    group = np.zeros(len(g), int) if aim is None else np.unique(aim, return_inverse=True)[1]
    order, sizes = np.lexsort((rng.random(len(g)), g, group)), np.bincount(group)
    weight = 0.5 + np.sqrt(g / np.maximum(np.bincount(group, g) / sizes, 1e-12)[group])
    weight = (weight / np.bincount(group, weight)[group])[order]
    count = min(len(sizes) * math.ceil(STRATA / len(sizes)), _MOST_STRATA)
    strata = np.empty(len(g), dtype=np.int64)
    strata[order] = count * (np.cumsum(weight) - weight / 2) / weight.sum()
    strata = np.unique(strata, return_inverse=True)[1]
    return _one_from_each_in_turn(strata, rng if aim is None else rng.spawn(1)[0]), strata


def _one_from_each_in_turn(strata: Array, rng: np.random.Generator) -> Array:
    """Take a random row from each stratum in rounds, shuffled so that order reveals no stratum."""
    turn = np.empty(len(strata))
    for stratum in np.unique(strata):
        turn[strata == stratum] = rng.permutation(np.sum(strata == stratum))
    return np.argsort(turn + rng.random(len(turn)), kind="stable")
