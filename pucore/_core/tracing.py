"""Turns a fitted model's arithmetic into plain data, and runs that data.

A model scores a :class:`Traced` stand-in for its rows, which writes down each step. The steps are
named here and nowhere else, so a stored program needs none of the model's classes, and can do
nothing but arithmetic.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import sparse, special

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint

Step = list[Any]  # its name, then arguments: a number, {"step": i} or {"array": name}
_BLOCK_CELLS = 4_000_000


def dense(rows: Matrix) -> Matrix:
    """Sparse, dense or traced rows as dense ones."""
    if isinstance(rows, Traced):
        return rows.then("dense")
    return rows.toarray() if sparse.issparse(rows) else rows


def as_float32(Z: Matrix) -> Matrix:
    """The rows in single precision, in the layout that scikit-learn's trees take unchecked."""
    if not sparse.issparse(Z):
        return np.ascontiguousarray(np.clip(Z, -1e30, 1e30), dtype=np.float32)
    rows = sparse.csr_array(Z, dtype=np.float32)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows


def _recall(rows: Matrix, factors: Array, keys: Array, scores: Array, otherwise: Array) -> Array:
    """The stored score of each row whose 64-bit digest is among the sorted ``keys``."""
    if sparse.issparse(rows):
        sums = np.cumsum(rows.data.view(np.uint32) * factors[rows.indices])
        found = np.diff(np.append(np.uint64(0), sums)[rows.indptr])
    else:
        found = np.einsum("ij,j->i", rows.view(np.uint32), factors)
    place = np.minimum(np.searchsorted(keys, found), len(keys) - 1)
    return np.where(keys[place] == found, scores[place], otherwise)


def _trees(rows: Matrix, roots: Array, children: Array, column: Array, value: Array) -> Array:
    """The mean leaf of some trees. A node's ``value`` is its threshold, and a leaf's its answer."""
    inner = np.flatnonzero(children[:, 0] >= 0)
    if (children[inner] <= inner[:, None]).any():
        raise ValueError("a tree leads back to itself")
    means, size = [], max(1, _BLOCK_CELLS // max(rows.shape[1], len(roots)))
    for start in range(0, rows.shape[0], size):
        checkpoint()
        block = dense(rows[start : start + size])
        node = np.tile(roots, len(block))
        going = np.flatnonzero(children[node, 0] >= 0)
        while len(going):
            at = node[going]
            node[going] = children[at, 1 * (block[going // len(roots), column[at]] > value[at])]
            going = going[children[node[going], 0] >= 0]
        means.append(value[node].reshape(len(block), -1).mean(axis=1))
    return np.concatenate(means)


# Never rename a step or change its meaning, since saved models are made of them.
STEPS: Mapping[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "negative")},
    **{name: getattr(np, name) for name in ("maximum", "minimum", "absolute", "tanh", "logaddexp")},
    **{name: getattr(np, name) for name in ("exp", "expm1", "log", "log1p")},
    **{name: getattr(special, name) for name in ("expit", "logit", "log_expit")},
    "matmul": lambda rows, weights: rows @ weights,
    "columns": lambda rows, chosen: rows[:, chosen],
    "stack": lambda *parts: np.column_stack(parts),
    "dense": dense,
    "single": as_float32,
    "trees": _trees,
    "recall": _recall,  # no longer written, but older forests use it
}


@dataclass
class Program:
    """A list of recorded steps, of which step 0 is the input. Duplicates are stored once."""

    steps: list[Step] = field(default_factory=lambda: [["rows"]])
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(self, name: str, *arguments: Any) -> "Traced":
        step = [name, *map(self._argument, arguments)]
        if step not in self.steps:
            self.steps.append(step)
        return Traced(self, self.steps.index(step))

    def _argument(self, given: Any) -> Any:
        if isinstance(given, Traced):
            return {"step": given.step}
        if np.ndim(given) == 0:
            return float(given)
        array = np.ascontiguousarray(given)
        name = hashlib.sha256(f"{array.shape}{array.dtype}".encode() + array.tobytes()).hexdigest()
        self.arrays[name[:16]] = array
        return {"array": name[:16]}

    def run(self, Z: Matrix, wanted: Sequence[int]) -> list[Array]:
        results = [Z]

        def value(argument: Any) -> Any:
            if not isinstance(argument, dict):
                return float(argument)
            if "step" in argument:
                return results[argument["step"]]
            return self.arrays[argument["array"]]

        for name, *arguments in self.steps[1:]:
            results.append(STEPS[name](*map(value, arguments)))
        return [results[step] for step in wanted]


@dataclass(frozen=True, eq=False)
class Traced(NDArrayOperatorsMixin):
    """Stands for the result of a step. An operation that cannot be recorded raises a TypeError."""

    program: Program
    step: int = 0

    def then(self, name: str, *arguments: Any) -> "Traced":
        return self.program.add(name, self, *arguments)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc.__name__ not in STEPS:
            return NotImplemented
        return self.program.add(ufunc.__name__, *inputs)

    def __array_function__(self, function: Any, _: Any, inputs: Any, options: Any) -> Any:
        if function is np.clip and not options:
            return self.then("maximum", inputs[1]).then("minimum", inputs[2])
        if function is np.column_stack:
            return self.program.add("stack", *inputs[0])
        return NotImplemented

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise TypeError("traced rows hold no numbers")

    def __getitem__(self, index: tuple[slice, Array | int]) -> "Traced":
        if isinstance(index[1], int):
            return self.then("columns", np.array([index[1]])) @ np.ones(1)
        return self.then("columns", index[1])
