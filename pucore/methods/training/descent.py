"""Gradient descent in NumPy: mini-batches, mixup, Adam, and the training of a linear model."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError, check_count
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import with_intercept
from pucore.methods.training.scorers import LinearScorer

_FEWEST_IN_BATCH = 16  # a scarce kind of row is repeated until every batch has this many


class Batch(NamedTuple):
    """Some rows and, if they were drawn by strata, how many rows of the data each stands for."""

    rows: Array | slice
    scale: Array | None


# Maps a batch and its scores to the objective's derivative in each score.
ScoreGradient: TypeAlias = Callable[[Batch, Array], Array]


def stratified_batches(strata: Array, count: int, rng: np.random.Generator) -> list[Batch]:
    """Shuffle the rows into ``count`` batches, each of which holds rows of every stratum."""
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


def with_mixtures(rows: Matrix, partners: Array, share: float) -> Matrix:
    """The rows, followed by a mixture for each: ``share`` of the row, the rest of its partner."""
    both = [rows, share * rows + (1 - share) * rows[partners]]
    return sparse.vstack(both, format="csr") if sparse.issparse(rows) else np.vstack(both)


def mean_weights(weights: Array, batch: Batch) -> Array:
    """The weights that make a mean over the batch stand for the weighted mean over all rows."""
    part = weights[batch.rows] * (1 if batch.scale is None else batch.scale)
    return part / part.sum()


@dataclass
class Adam:
    """Kingma and Ba's optimiser, in NumPy so that linear models need not load torch.

    ``shared`` keeps one second moment, the gradient's squared length, for all the weights.
    """

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    shared: bool = False

    def __post_init__(self) -> None:
        self._mean: Array | float = 0.0
        self._square: Array | float = 0.0
        self._steps = 0

    def step(self, gradient: Array, rate: float) -> Array:
        """The amount to subtract from the weights."""
        self._steps += 1
        square = np.vdot(gradient, gradient) if self.shared else gradient**2
        self._mean += (1 - self.beta1) * (gradient - self._mean)
        self._square += (1 - self.beta2) * (square - self._square)
        size = np.sqrt(self._square / (1 - self.beta2**self._steps)) + self.epsilon
        return rate / (1 - self.beta1**self._steps) / size * self._mean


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
        epochs = (stratified_batches(strata, count, rng) for _ in range(self.epochs))
        for step, batch in enumerate(chain.from_iterable(epochs)):
            checkpoint()
            done = step / (self.epochs * count)
            yield done, self.learning_rate * (1 + math.cos(math.pi * done)) / 2, batch


def check_widths(hidden: Any) -> list[int]:
    """The widths of a network's hidden layers; none for a linear model."""
    if isinstance(hidden, str) or not np.iterable(hidden):
        raise InputError(f"hidden must list the layers' widths, such as (32, 32); got {hidden!r}.")
    return [check_count("Each width in hidden", width) for width in hidden]


def descend_linear(
    Z: Matrix, strata: Array, objective: ScoreGradient, schedule: Schedule, rng: np.random.Generator
) -> LinearScorer:
    """Train a linear model from zero. Weight decay spares the intercept."""
    design = with_intercept(Z)
    coef = np.zeros(design.shape[1])
    decay = np.append(np.full(Z.shape[1], schedule.weight_decay), 0.0)
    # The columns share one scale already, so they share one second moment: a separate one for
    # each would move the weights of noise as fast as those of signal.
    adam = Adam(0.8, 0.95, 1e-12, shared=True)
    # Sparse columns are not centred, so centre them here, or each step would shift all the scores.
    centre = np.append(np.ravel(Z.mean(axis=0)), 0.0) if sparse.issparse(Z) else 0 * coef

    def uncentred() -> Array:
        return np.append(coef[:-1], coef[-1] - centre @ coef)

    for _, rate, batch in schedule.steps(strata, rng):
        rows = design if batch.scale is None else design[batch.rows]
        gradient = objective(batch, rows @ uncentred()) @ rows
        coef -= adam.step(gradient - gradient[-1] * centre + decay * coef, rate)
    return LinearScorer(uncentred())
