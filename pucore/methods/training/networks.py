"""Builds, trains and runs torch modules. Import this only inside a fit, since it loads torch."""

import copy
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.adam import adam

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.errors import InputError
from pucore._core.logistic import linear_score
from pucore._core.tracing import Traced, dense
from pucore.methods.training.scorers import ValidationLoss

_GLOBAL_GENERATOR = threading.RLock()
BLOCK_CELLS = 4_000_000  # the most cells that are made dense at once
_DIVERGED = "Training diverged. Lower learning_rate, or set standardize=True."


def make_mlp(
    columns: int,
    hidden: Sequence[int],
    rng: np.random.Generator,
    activation: Callable[[], nn.Module] = nn.ReLU,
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
    return torch.from_numpy(np.array(dense(values), dtype=np.float32, order="C")).to(device)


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
    """Record the arithmetic of a network that :func:`make_mlp` built, so that it can be saved."""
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


class NetworkTrainer:
    """Trains a network with Adam, from gradients in its scores that NumPy computes.

    ``columns`` and ``offset`` are as in :class:`NetworkScorer`.
    """

    def __init__(
        self,
        network: nn.Module,
        weight_decay: float,
        device: str,
        columns: Array | None = None,
        offset: Array | None = None,
    ) -> None:
        self.device = find_device(device)
        self.network, self.columns, self.offset = network.to(self.device).train(), columns, offset
        self.size = sum(weight.numel() for weight in network.parameters())
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        if not self.weights:
            raise InputError("The module has no weights to train. Unfreeze at least one layer.")
        self._decay = weight_decay
        self._means = [torch.zeros_like(weight) for weight in self.weights]
        self._squares = [torch.zeros_like(weight) for weight in self.weights]
        self._steps = [torch.zeros((), device=self.device) for _ in self.weights]

    def forward(self, rows: Matrix) -> Array:
        """The scores of a batch. The network's ``output`` is kept for the next :meth:`step`."""
        inputs = to_tensor(chosen_columns(rows, self.columns), self.device)
        self.output = self.network(inputs).reshape(-1)
        scores = to_array(self.output)
        return scores if self.offset is None else scores + linear_score(rows, self.offset)

    def step(self, gradient: Array, rate: float) -> None:
        """Descend, given the objective's derivative in each score of the last batch."""
        in_weights = torch.autograd.grad(
            self.output @ to_tensor(gradient, self.device), self.weights, materialize_grads=True
        )
        # torch's Adam class would import torch's compiler, which takes seconds.
        with torch.no_grad():
            adam(
                list(self.weights),
                [part.contiguous() for part in in_weights],
                self._means,
                self._squares,
                [],
                self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )

    def evaluate(self, Z: Matrix) -> Array:
        """The scores of all rows, as the network would predict them now."""
        size = max(1, BLOCK_CELLS // Z.shape[1])
        self.network.eval()
        with torch.no_grad():
            blocks = [self.forward(Z[start : start + size]) for start in range(0, Z.shape[0], size)]
        self.network.train()
        if not np.isfinite(scores := np.concatenate(blocks)).all():
            raise InputError(_DIVERGED)
        return scores

    def snapshot(self) -> NetworkScorer:
        """The model as it is now, on the CPU."""
        offset = None if self.offset is None else self.offset.copy()
        return NetworkScorer(copy.deepcopy(self.network).cpu(), self.columns, offset)


class BestNetwork:
    """Keeps the network with the least validation loss, measured after each tenth of training."""

    def __init__(self, loss: ValidationLoss | None) -> None:
        self._loss, self._tenth, self._lowest = loss, 0, math.inf
        self._best: nn.Module | None = None

    def consider(self, done: float, candidates: Sequence[nn.Module]) -> None:
        if self._loss is None or int(10 * done) == self._tenth:
            return
        self._tenth = int(10 * done)
        for network in candidates:
            if (loss := self._loss(NetworkScorer(network))) <= self._lowest:
                self._lowest, self._best = loss, copy.deepcopy(network)

    def choose(self, candidates: Sequence[nn.Module]) -> NetworkScorer:
        """The best so far, these included; without a validation loss, the first of these."""
        self.consider(1.0, candidates)
        network = candidates[0] if self._best is None else self._best
        if not all(weight.isfinite().all() for weight in network.parameters()):
            raise InputError(_DIVERGED)
        return NetworkScorer(network.cpu().eval())
