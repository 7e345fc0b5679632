"""The pair of networks behind LBE-MLP, their batches and their history. This loads torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import nn

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count
from pucore.methods.lbe.base import Stage, recording_stride
from pucore.methods.lbe.likelihood import RowTerms, row_terms
from pucore.methods.training.batches import batches
from pucore.methods.training.descent import check_widths
from pucore.methods.training.networks import BLOCK_CELLS, chosen_columns, copy_module, make_mlp
from pucore.methods.training.trainer import NetworkTrainer

_WHOLE_BATCH, _LARGE_BATCH = 2048, 1024


@dataclass(frozen=True)
class NetworkPair:
    """How to build h and η, and the batches to train them on: an estimator's settings."""

    hidden: Sequence[int]
    h_module: Any
    eta_module: Any
    eta_columns: Array | None
    batch_size: int | None
    device: str

    def trainers(
        self, Z: Matrix, rng: np.random.Generator, decay: float, offsets: Array | None = None
    ) -> tuple[NetworkTrainer, NetworkTrainer]:
        """h and η at their start. η adds nothing to its offset yet, nor does h if it has one."""
        hidden = check_widths(self.hidden)

        def trainer(name: str, columns: Array | None, offset: Array, zero: bool) -> NetworkTrainer:
            sample, module = chosen_columns(Z[:2], columns), getattr(self, name)
            if module is None or (columns is not None and not len(columns)):
                network: nn.Module = make_mlp(sample.shape[1], hidden, rng)
            else:
                network = copy_module(module, sample, name)
            layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
            if zero and layers:  # the output layer only: an all-zero network has no gradient
                for weight in layers[-1].parameters():
                    nn.init.zeros_(weight)
            return NetworkTrainer(network, decay, self.device, columns, offset)

        h_offset, eta_offset = np.zeros((2, Z.shape[1] + 1)) if offsets is None else offsets.copy()
        return (
            trainer("h_module", None, h_offset, zero=offsets is not None),
            trainer("eta_module", self.eta_columns, eta_offset, zero=True),
        )

    def iteration(
        self, rows: Array, columns: int, steps: int, rng: np.random.Generator
    ) -> Iterator[Array]:
        """The batches of one iteration: whole passes over ``rows``, and at least ``steps``."""
        size = self.batch_size
        if size is None:
            size = len(rows) if len(rows) <= _WHOLE_BATCH else _LARGE_BATCH
            size = min(size, max(32, BLOCK_CELLS // columns))
        count = max(1, len(rows) // check_count("batch_size", size, 2))
        return (rows[batch.rows] for batch in batches(len(rows), count, -(-steps // count), rng))


class StageLog:
    """The stages of a fit. Large networks keep only every few, and always the latest."""

    def __init__(self, h: NetworkTrainer, eta: NetworkTrainer, iterations: int) -> None:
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
