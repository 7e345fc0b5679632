"""Tree induction for c estimation (Bekker and Davis, 2018).

The labeled share of any subset of rows is a lower bound on the label frequency c. A tree looks
for subsets in which that share is high, and other rows measure it. The bound is
cautious, so on a few thousand rows the prior comes out too high.
"""

import heapq
from itertools import count

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import held_out_masks, subsample
from pucore._core.interrupt import checkpoint

_ROWS, _CELLS = 100_000, 2_000_000
_SPLITS = 500
_FEWEST_ROWS = 10


def tice(Z: Matrix, s: Array, rng: np.random.Generator) -> float:
    """The share of positives among the unlabeled rows."""
    rows, _ = subsample(s, max(200, min(_ROWS, _CELLS // Z.shape[1])), rng)
    Z, s = Z[rows].toarray() if sparse.issparse(Z) else Z[rows], s[rows]
    span = np.ptp(Z, axis=0)
    quarters = np.minimum(4 * (Z - Z.min(axis=0)) / np.where(span > 0, span, 1), 3).astype(np.int8)
    folds = held_out_masks(s, 5, rng) or [np.zeros(len(s), dtype=bool)]
    c = 0.5
    for _ in range(2):
        c = float(np.mean([_best_bound(quarters, s, growing, c) for growing in folds]))
    return float(s.sum() * (1 - c) / (c * (len(s) - s.sum())))


def _best_bound(quarters: Array, s: Array, growing: Array, c: float) -> float:
    """Grow a tree on the ``growing`` rows; return the best bound that the others give in it."""
    delta = max(0.025, 1 / (1 + 0.004 * np.sum(~growing)))

    def bound(rows: Array) -> float:
        if len(rows) < _FEWEST_ROWS:
            return 0.0
        return s[rows].mean() - np.sqrt(c * (1 - c) * (1 - delta) / (delta * len(rows)))

    best = s[~growing].mean()
    order = count()  # breaks ties in the heap
    root = (np.flatnonzero(growing), np.flatnonzero(~growing), np.arange(quarters.shape[1]))
    heap = [(0.0, next(order), root)]
    for _ in range(_SPLITS):
        if not heap:
            break
        checkpoint()
        grow, estimate, unused = heapq.heappop(heap)[2]
        column = unused[_best_column(quarters[np.ix_(grow, unused)], s[grow])]
        for quarter in range(4):
            child = [rows[quarters[rows, column] == quarter] for rows in (grow, estimate)]
            best = max(best, bound(child[1]))
            mixed = 0 < s[child[0]].sum() < len(child[0])
            if mixed and len(child[0]) > _FEWEST_ROWS and len(unused) > 1:
                node = (child[0], child[1], unused[unused != column])
                heapq.heappush(heap, (-bound(child[0]), next(order), node))
    return float(best)


def _best_column(quarters: Array, s: Array) -> int:
    """The column whose best quarter has the highest labeled share, shrunk toward 0."""
    members = [quarters == quarter for quarter in range(4)]
    shares = [inside[s == 1].sum(axis=0) / (inside.sum(axis=0) + 5) for inside in members]
    return int(np.max(shares, axis=0).argmax())
