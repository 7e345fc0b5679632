"""Building and running torch modules. Import this only inside a fit: it loads torch."""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import nn

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.errors import InputError
from pucore._core.logistic import linear_score
from pucore._core.tracing import Traced

_GLOBAL_GENERATOR = threading.RLock()
BLOCK_CELLS = 4_000_000  # the most cells that are made dense at once


def make_mlp(
    columns: int,
    hidden: Sequence[int],
    rng: np.random.Generator,
    activation: Callable[[], nn.Module] = nn.Tanh,
    *,
    batch_norm: bool = False,
) -> nn.Sequential:
    """A network with one output. Its weights come from ``rng``, not torch's global generator."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([columns, *hidden, 1]):
        if layers:
            layers += [nn.BatchNorm1d(inputs), activation()] if batch_norm else [activation()]
        layer = nn.Linear(inputs, outputs, device="meta")
        bound = inputs**-0.5
        layer.weight = nn.Parameter(to_tensor(rng.uniform(-bound, bound, (outputs, inputs))))
        layer.bias = nn.Parameter(to_tensor(rng.uniform(-bound, bound, outputs)))
        layers.append(layer)
    return nn.Sequential(*layers)


def copy_module(module: object, sample: Matrix, name: str) -> nn.Module:
    """Copy a user's module, which a fit must not change, and check it on a few rows."""
    wanted = f"{name} must be a torch.nn.Module that maps (rows, {sample.shape[1]}) to one score"
    if not isinstance(module, nn.Module):
        raise InputError(f"{wanted} a row; got {type(module).__name__}.")
    network = copy.deepcopy(module).float().cpu()
    try:
        with torch.no_grad():  # this also gives lazy layers their weights
            scores = network.eval()(to_tensor(sample[:2])).reshape(-1)
    except RuntimeError as error:
        raise InputError(f"{wanted} a row, but it failed: {error}") from error
    if len(scores) != sample[:2].shape[0]:
        raise InputError(f"{wanted} a row, but it gave {len(scores)} scores for two rows.")
    for weight in network.parameters():
        weight.data = weight.data.contiguous()  # fused Adam needs the layout of the gradients
    return network.train()


def find_device(name: str) -> torch.device:
    """The device of that name, if this machine has it."""
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError, TypeError) as error:
        raise InputError(f"device {name!r} is not available here. Use 'cpu'.") from error


@contextmanager
def seeded_layers(rng: np.random.Generator, needed: bool = True) -> Iterator[None]:
    """Make layers such as dropout repeatable, and restore torch's global generator afterwards.

    Those layers can only draw from the global generator, so such fits take turns. Our own
    networks have none and pass ``needed=False``.
    """
    if not needed:
        yield
        return
    with _GLOBAL_GENERATOR, torch.random.fork_rng():
        torch.manual_seed(draw_seed(rng))
        yield


def to_tensor(values: Matrix, device: torch.device | None = None) -> torch.Tensor:
    """Single-precision and dense: pass a sparse matrix one batch at a time."""
    dense = values.toarray() if sparse.issparse(values) else values
    return torch.from_numpy(np.array(dense, dtype=np.float32, order="C")).to(device)


def predict_scores(network: nn.Module, Z: Matrix) -> Array:
    """A network's score for each row, computed in blocks.

    Double precision keeps a row's score independent of the rows that are passed with it. A module
    that insists on single precision gets that.
    """
    try:
        return _scores_as(torch.float64, network, Z)
    except RuntimeError:
        return _scores_as(torch.float32, network, Z)


def _scores_as(kind: torch.dtype, network: nn.Module, Z: Matrix) -> Array:
    cast = copy.deepcopy(network).to("cpu", kind).eval()
    rows = max(1, min(8192, BLOCK_CELLS // Z.shape[1]))
    blocks = (Z[start : start + rows] for start in range(0, Z.shape[0], rows))
    with torch.no_grad():
        return to_array(
            torch.cat([cast(to_tensor(block).to(kind)).reshape(-1) for block in blocks])
        )


def to_array(values: torch.Tensor) -> Array:
    return values.detach().cpu().numpy().astype(np.float64)


def chosen_columns(Z: Matrix, columns: Array | None) -> Matrix:
    """A network's input: all columns for None, and a constant if there are none."""
    if columns is None:
        return Z
    return Z[:, columns] if len(columns) else np.zeros((Z.shape[0], 1))


def _traced(network: nn.Module, Z: Traced, columns: Array | None) -> Any:
    """The arithmetic of a network that :func:`make_mlp` built."""
    if columns is not None:
        Z = Z[:, columns] if len(columns) else Z[:, np.zeros(1, dtype=int)] @ np.zeros((1, 1))
    rows: Any = Z.then("single")
    for layer in network if type(network) is nn.Sequential else [network]:
        if type(layer) is nn.Linear:
            rows = rows @ to_array(layer.weight).T + to_array(layer.bias)
        elif type(layer) in (nn.Tanh, nn.ReLU):
            rows = np.tanh(rows) if type(layer) is nn.Tanh else np.maximum(rows, 0)
        else:
            raise TypeError(f"a {type(layer).__name__} layer")
    return rows @ np.ones(1)


@dataclass(frozen=True)
class NetworkScorer:
    """A fitted network of some ``columns``, added to a linear ``offset`` if there is one."""

    network: nn.Module
    columns: Array | None = None
    offset: Array | None = None

    def __call__(self, Z: Matrix) -> Array:
        if isinstance(Z, Traced):
            scores = _traced(self.network, Z, self.columns)
        else:
            scores = predict_scores(self.network, chosen_columns(Z, self.columns))
        return scores if self.offset is None else scores + linear_score(Z, self.offset)
