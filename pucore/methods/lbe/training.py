"""The pair of networks behind LBE-MLP, and the batches that they train on. This loads torch."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn

from pucore.arrays import Array, Matrix
from pucore.errors import InputError, check_count
from pucore.interrupt import checkpoint
from pucore.methods import networks
from pucore.methods.lbe.base import LinearFactor, Stage, recording_stride
from pucore.methods.lbe.likelihood import RowTerms, row_terms

if TYPE_CHECKING:
    from pucore.methods.lbe.network import BaseNetworkLBE

_WHOLE_BATCH, _LARGE_BATCH, _BATCH_CELLS = 2048, 1024, 4_000_000


@dataclass(frozen=True)
class NetworkFactor:
    """A linear ``offset`` plus a network of ``columns``: of all if None, and of none if empty.

    The stages of a fit share one ``skeleton``, which is never changed, and differ in ``weights``.
    """

    offset: LinearFactor
    skeleton: nn.Module
    weights: dict[str, torch.Tensor]
    columns: Array | None

    def __call__(self, Z: Matrix) -> Array:
        network = copy.deepcopy(self.skeleton)
        network.load_state_dict(self.weights)
        return self.offset(Z) + networks.predict_scores(network, _inputs(Z, self.columns))


def _inputs(Z: Matrix, columns: Array | None) -> Matrix:
    if columns is None:
        return Z
    return Z[:, columns] if len(columns) else np.zeros((Z.shape[0], 1))


class Learner:
    """One factor in training."""

    def __init__(
        self, network: nn.Module, columns: Array | None, offset: Array, decay: float, device: str
    ) -> None:
        self._skeleton = copy.deepcopy(network)
        self.trainee = networks.Trainee(network, decay, networks.find_device(device))
        self.columns, self.offset = columns, offset
        self.size = sum(weight.numel() for weight in network.parameters())

    def spread_first_layer(self) -> None:
        """Start with bends all over the data: nearly linear units find no slope on XOR."""
        with torch.no_grad():
            for weight in self.trainee.weights[:2]:
                weight.mul_(2.5)

    def forward(self, rows: Matrix) -> Array:
        """The log-odds of a batch, remembered for the next :meth:`step`."""
        self._scores = self.trainee.forward(_inputs(rows, self.columns))
        return networks.to_array(self._scores) + LinearFactor(self.offset)(rows)

    def step(self, slope: Array, rate: float) -> None:
        """Descend, given each row's derivative of the loss in its log-odds."""
        self.trainee.step(self._scores, slope / len(slope), rate)

    def evaluate(self, Z: Matrix) -> Array:
        """The log-odds of all rows, as the network would predict them now."""
        size = max(1, _BATCH_CELLS // Z.shape[1])
        self.trainee.network.eval()
        with torch.no_grad():
            blocks = [self.forward(Z[start : start + size]) for start in range(0, Z.shape[0], size)]
        self.trainee.network.train()
        if not np.isfinite(scores := np.concatenate(blocks)).all():
            raise InputError("Training diverged. Lower learning_rate, or set standardize=True.")
        return scores

    def snapshot(self) -> NetworkFactor:
        state = self.trainee.network.state_dict()
        weights = {name: value.to("cpu", copy=True) for name, value in state.items()}
        return NetworkFactor(
            LinearFactor(self.offset.copy()), self._skeleton, weights, self.columns
        )


def make_learners(
    model: "BaseNetworkLBE",
    Z: Matrix,
    rng: np.random.Generator,
    decay: float,
    offsets: Array | None = None,
) -> tuple[Learner, Learner]:
    """h and η at their start. η adds nothing to its offset at first, nor does h if it has one."""
    if not np.iterable(model.hidden):
        raise InputError(f"hidden must list the layers' widths, as (10,); got {model.hidden!r}.")
    hidden = [check_count("Each width in hidden", width) for width in model.hidden]

    def learner(name: str, columns: Array | None, offset: Array, silent: bool) -> Learner:
        sample = _inputs(Z[:2], columns)
        module = getattr(model, name)
        if module is None or (columns is not None and not len(columns)):
            network: nn.Module = networks.make_mlp(sample.shape[1], hidden, rng)
        else:
            network = networks.copy_module(module, sample, name)
        layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
        if silent and layers:  # the output layer only: an all-zero network has no gradient
            for weight in layers[-1].parameters():
                nn.init.zeros_(weight)
        return Learner(network, columns, offset, decay, model.device)

    h_offset, eta_offset = np.zeros((2, Z.shape[1] + 1)) if offsets is None else offsets.copy()
    return (
        learner("h_module", None, h_offset, silent=offsets is not None),
        learner("eta_module", model._eta_columns(), eta_offset, silent=True),
    )


def batches(
    rows: Array, columns: int, batch_size: int | None, steps: int, rng: np.random.Generator
) -> Iterator[Array]:
    """The batches of one iteration: whole passes over ``rows``, and at least ``steps`` batches."""
    if batch_size is None:
        batch_size = len(rows) if len(rows) <= _WHOLE_BATCH else _LARGE_BATCH
        batch_size = min(batch_size, max(32, _BATCH_CELLS // columns))
    count = max(1, len(rows) // check_count("batch_size", batch_size, 2))
    for _ in range(-(-steps // count)):
        for batch in np.array_split(rng.permutation(rows), count) if count > 1 else [rows]:
            checkpoint()
            yield batch


class History:
    """The stages of a fit. Large networks keep only every few, and always the latest."""

    def __init__(self, h: Learner, eta: Learner, iterations: int) -> None:
        self.h, self.eta = h, eta
        self.stride = recording_stride(h.size + eta.size, iterations)
        self.stages: list[Stage] = []
        self.iteration = -1

    def record(self, Z: Matrix, s: Array) -> RowTerms:
        """Add the networks as they are now, and return what they make of each row."""
        terms = row_terms(self.h.evaluate(Z), self.eta.evaluate(Z), s)
        if self.stages and self.iteration % self.stride:
            self.stages.pop()
        self.stages.append(Stage(self.h.snapshot(), self.eta.snapshot(), -terms.loss.mean()))
        self.iteration += 1
        return terms
