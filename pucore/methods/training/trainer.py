"""Trains a network from gradients that NumPy computes. Import this only inside a fit."""

import copy
import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.optim.adam import adam

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError
from pucore._core.logistic import linear_score
from pucore.methods.training.networks import (
    BLOCK_CELLS,
    NetworkScorer,
    chosen_columns,
    find_device,
    to_array,
    to_tensor,
)
from pucore.methods.training.scorers import ValidationLoss

_DIVERGED = "Training diverged. Lower learning_rate, or set standardize=True."


class NetworkTrainer:
    """A network in training, with Adam's state. ``columns`` and ``offset`` are its scorer's."""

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
        # The function, not the class: building that imports torch's compiler, which takes seconds.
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
    """Keeps the network with the least validation loss, looking after each tenth of training."""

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
