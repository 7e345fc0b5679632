"""The schedule of gradient descent on any objective of the scores, and its linear model."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError, check_count
from pucore._core.logistic import with_intercept
from pucore.methods.training.adam import Adam
from pucore.methods.training.batches import Batch, batches
from pucore.methods.training.scorers import LinearScorer

ScoreGradient: TypeAlias = Callable[[Batch, Array], Array]  # in each of a batch's scores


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
        for step, batch in enumerate(batches(len(strata), count, self.epochs, rng, strata)):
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
    # Sparse columns come uncentred. Their common part would then drag every score one way.
    centre = np.append(np.ravel(Z.mean(axis=0)), 0.0) if sparse.issparse(Z) else 0 * coef

    def uncentred() -> Array:
        return np.append(coef[:-1], coef[-1] - centre @ coef)

    for _, rate, batch in schedule.steps(strata, rng):
        rows = design if batch.scale is None else design[batch.rows]
        gradient = objective(batch, rows @ uncentred()) @ rows
        coef -= adam.step(gradient - gradient[-1] * centre + decay * coef, rate)
    return LinearScorer(uncentred())
