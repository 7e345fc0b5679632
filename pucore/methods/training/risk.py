"""The risk that uPU and its descendants minimise, written as two weights on each row.

With g the score and ℓ the loss, R⁺ = Σ positive·ℓ(g) and R⁻ = Σ (marginal − positive)·ℓ(−g).
``marginal`` spreads a mass of 1 over a sample of p(x), and ``positive`` spreads the prior over
the labeled rows. The methods differ only in how they choose these weights.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore._core.errors import check_choice, check_number
from pucore._core.logistic import softplus
from pucore.methods.training.descent import Batch

LOSSES = ("sigmoid", "logistic")


def marginal_weights(s: Array, case_control: bool) -> Array:
    """Equal weights on the rows that sample p(x): all, or under case-control the unlabeled."""
    return (1 - s) / (len(s) - s.sum()) if case_control else np.full(len(s), 1 / len(s))


def subset_weights(weights: Array, rows: Array) -> Array:
    """The weights of some rows, scaled up to the total of all."""
    return weights[rows] * weights.sum() / weights[rows].sum()


def zero_one_risk(called: Array, positive: Array, marginal: Array) -> float:
    """The error rate of hard predictions, estimated without negatives and kept above 0."""
    return float(positive @ ~called + max((marginal - positive) @ called, 0.0))


@dataclass
class Risk:
    """R⁺ + R⁻ as an objective for gradient descent. ``curve`` records its value at each step.

    While R⁻ is below −``beta`` it applies nnPU's rule and descends on −``gamma``·R⁻ alone.
    ``renormalize`` keeps the total of ``positive`` the same in every mini-batch.
    """

    positive: Array
    marginal: Array
    loss: str = "sigmoid"
    beta: float = np.inf
    gamma: float = 1.0
    renormalize: bool = False
    curve: list[float] = field(default_factory=list, init=False)
    corrections: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        check_choice("loss", self.loss, LOSSES)
        check_number("gamma", self.gamma, 0, 1, ends="(]")
        if self.beta != np.inf:
            check_number("beta", self.beta, 0)
        self._negative = self.marginal - self.positive
        self._prior = self.positive.sum()

    def __call__(self, batch: Batch, g: Array) -> Array:
        """The direction of ascent for the scores ``g`` of one batch."""
        return self.gradient(g, *self.weights(batch))

    def weights(self, batch: Batch) -> tuple[Array, Array]:
        """The weights of ℓ(g) and of ℓ(−g) that make a batch stand for all the rows."""
        if batch.scale is None:
            return self.positive, self._negative
        positive = self.positive[batch.rows] * batch.scale
        if self.renormalize:
            positive *= self._prior / positive.sum()
        return positive, self.marginal[batch.rows] * batch.scale - positive

    def gradient(self, g: Array, positive: Array, negative: Array) -> Array:
        """The direction of ascent, given the weights of ℓ(g) and of ℓ(−g)."""
        p = expit(g)
        if self.loss == "sigmoid":
            as_positive, as_negative = 1 - p, p
            fall = rise = p * as_positive
        else:
            as_negative = softplus(g)
            as_positive, fall, rise = as_negative - g, 1 - p, p
        negative_risk = negative @ as_negative
        self.curve.append(float(positive @ as_positive + max(negative_risk, -self.beta)))
        if negative_risk < -self.beta:
            self.corrections += 1
            return -self.gamma * negative * rise
        return negative * rise - positive * fall
