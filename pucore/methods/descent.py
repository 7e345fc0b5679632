"""Adam on any objective of the scores, for a linear model in NumPy or for a torch network."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from pucore.arrays import Array, Matrix
from pucore.interrupt import checkpoint
from pucore.logistic import linear_score, with_intercept

if TYPE_CHECKING:
    from torch import nn

_FEWEST_IN_BATCH = 16  # a scarce kind of row is repeated until every batch has this many


class Batch(NamedTuple):
    """Some rows, and how many rows of the data each stands for; None if these are all of them."""

    rows: Array | slice
    scale: Array | None


Objective: TypeAlias = Callable[[Batch, Array], Array]  # the derivative in each of a batch's scores
Scorer: TypeAlias = Callable[[Matrix], Array]
Judge: TypeAlias = Callable[[Scorer], float]  # a loss on held-out rows


@dataclass(frozen=True)
class Schedule:
    """Epochs of stratified mini-batches, with a step size that falls along a cosine."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float

    def steps(
        self, strata: Array, rng: np.random.Generator
    ) -> Iterator[tuple[float, float, Batch]]:
        """Yield the share of training that is done, the step size and the batch of each step."""
        count = math.ceil(len(strata) / self.batch_size)
        for epoch in range(self.epochs):
            for index, batch in enumerate(stratified_batches(strata, count, rng)):
                checkpoint()
                done = (epoch * count + index) / (self.epochs * count)
                yield done, self.learning_rate * (1 + math.cos(math.pi * done)) / 2, batch


def stratified_batches(strata: Array, count: int, rng: np.random.Generator) -> list[Batch]:
    """Shuffle the rows into ``count`` batches that each hold rows of every stratum."""
    if count == 1:
        return [Batch(slice(None), None)]
    blocks, scales = [], []
    for stratum in np.unique(strata):
        rows = rng.permutation(np.flatnonzero(strata == stratum))
        each = max(math.ceil(len(rows) / count), min(len(rows), _FEWEST_IN_BATCH))
        blocks.append(np.resize(rows, (count, each)))
        scales.append(np.full(each, len(rows) / each))
    scale = np.concatenate(scales)
    return [Batch(rows, scale) for rows in np.hstack(blocks)]


@dataclass(frozen=True)
class LinearScorer:
    """A fitted linear model, intercept last."""

    coef: Array

    def __call__(self, Z: Matrix) -> Array:
        return linear_score(Z, self.coef)


@dataclass(frozen=True)
class NetworkScorer:
    """A fitted network."""

    network: "nn.Module"

    def __call__(self, Z: Matrix) -> Array:
        from pucore.methods.networks import predict_scores

        return predict_scores(self.network, Z)


class BestNetwork:
    """Keeps the network that a judge scores lowest, looking after each tenth of training."""

    def __init__(self, judge: Judge | None) -> None:
        self._judge, self._tenth, self._lowest = judge, 0, math.inf
        self._best: nn.Module | None = None

    def review(self, done: float, candidates: Sequence["nn.Module"]) -> None:
        if self._judge is None or int(10 * done) == self._tenth:
            return
        self._tenth = int(10 * done)
        for network in candidates:
            if (loss := self._judge(NetworkScorer(network))) <= self._lowest:
                self._lowest, self._best = loss, copy.deepcopy(network)

    def choose(self, candidates: Sequence["nn.Module"]) -> NetworkScorer:
        """The best so far, these included; without a judge, the first of these."""
        from pucore.methods.networks import finished

        self.review(1.0, candidates)
        return NetworkScorer(finished(candidates[0] if self._best is None else self._best))


def descend_linear(
    Z: Matrix, strata: Array, objective: Objective, schedule: Schedule, rng: np.random.Generator
) -> LinearScorer:
    """Train a linear model from zero. Weight decay spares the intercept."""
    design = with_intercept(Z)
    coef, mean = np.zeros((2, design.shape[1]))
    square = 0.0
    decay = np.append(np.full(Z.shape[1], schedule.weight_decay), 0.0)
    for step, (_, rate, batch) in enumerate(schedule.steps(strata, rng), 1):
        rows = design if batch.scale is None else design[batch.rows]
        gradient = objective(batch, rows @ coef) @ rows + decay * coef
        mean += 0.2 * (gradient - mean)
        # The columns share one scale already, so they share one second moment: a separate one
        # for each would move the weights of noise as fast as those of signal.
        square += 0.05 * (gradient @ gradient - square)
        size = math.sqrt(square / (1 - 0.95**step)) + 1e-12
        coef -= rate / (1 - 0.8**step) / size * mean
    return LinearScorer(coef)
