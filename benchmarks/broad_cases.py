"""The broad protocol: every kind of labeling, with either class of a table as the positive one."""

import zlib
from collections.abc import Iterator
from itertools import product

import numpy as np

import pucore
from benchmarks.wide_cases import WideCase, wide_cases
from pucore._core.arrays import Array

_ROWS = 3000
_FEWEST_LABELS = 10


def broad_cases(tables: dict[str, tuple[Array, Array]]) -> Iterator[WideCase]:
    """The paper's two strategies at several strengths, and the wide protocol's four labelings."""
    both = tables | {f"{name}, swapped": (X, 1 - y) for name, (X, y) in tables.items()}
    settings = product(both, ("confident", "boundary"), (2, 10), (0.2, 0.4, 0.6, 0.8))
    for name, strategy, kappa, pi in settings:
        seed = zlib.crc32(f"{name} {strategy} {kappa} {pi}".encode()) % 2**31
        rows = np.random.default_rng(seed).permutation(len(both[name][1]))[:_ROWS]
        X, y = (part[rows] for part in both[name])
        labeling = pucore.label_positives(X, y, strategy, kappa, pi, random_state=seed)
        yield WideCase(name, strategy, 1 - pi, seed, X, y, labeling.s, labeling.eta)
    yield from (case for case in wide_cases(both) if case.s.sum() >= _FEWEST_LABELS)
