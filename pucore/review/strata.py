"""Puts the unlabeled rows in a stratified random order, which favours the likelier positives."""

import hashlib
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

STRATA = 10


def random_order(
    X: Matrix, rows: KeyedRows, random_state: Seed, groups: ArrayLike | None, history: History
) -> Draw:
    """If the ``history`` has a seed it is used again, so an unchanged table gets its old order."""
    seeds = [draw.seed for draw in history.draws.values() if draw.seed is not None]
    seed = seeds[-1] if seeds else draw_seed(make_rng(random_state))
    rng, frame = np.random.default_rng(seed), np.flatnonzero(rows.unlabeled)
    labels = rows.labeled.astype(np.int64)
    together = group_codes(groups, len(labels))
    g = expit(LabelForest.fit(Scaler.fit(X)(X), labels, rng, groups=together).out_of_bag[frame])
    strata = _strata(g, rng)
    order = _one_from_each_in_turn(strata, rng)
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


def _strata(g: Array, rng: np.random.Generator) -> Array:
    """Cut the rows, sorted by g, into strata of equal total weight ½ + √(g / mean g).

    g is a row's chance of a label. The root is Neyman's allocation for rare positives in proportion
    to g. The half ensures checks of rows unlike the labeled ones, where bias hides positives.
    """
    order = np.lexsort((rng.random(len(g)), g))
    weight = 0.5 + np.sqrt(g[order] / max(g.mean(), 1e-12))
    strata = np.empty(len(g), dtype=np.int64)
    strata[order] = STRATA * (np.cumsum(weight) - weight / 2) / weight.sum()
    return np.unique(strata, return_inverse=True)[1]


def _one_from_each_in_turn(strata: Array, rng: np.random.Generator) -> Array:
    """Take a random row from each stratum in rounds, shuffled so that order reveals no stratum."""
    turn = np.empty(len(strata))
    for stratum in np.unique(strata):
        turn[strata == stratum] = rng.permutation(np.sum(strata == stratum))
    return np.argsort(turn + rng.random(len(turn)), kind="stable")
