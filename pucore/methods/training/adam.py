"""Kingma and Ba's optimiser for NumPy arrays. Networks use torch's, which lines must not load."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array


@dataclass
class Adam:
    """``shared`` keeps one second moment, the gradient's squared length, for all the weights."""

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
