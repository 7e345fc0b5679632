"""The posterior of the coefficients θ, which are indexed by factor (h, η), fit and feature."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array

LABEL_POWER = 0.3  # labels count for less than verdicts, since η is never exactly logistic
_DEGREES, _SCALE = 3, 3.0  # of each factor's Student prior
_PRIOR_SLACK = 0.02  # how far the mean of h may lie from a given class prior
_LARGEST = 30.0  # log-odds are clipped here, which keeps single precision finite

# A row's loss weighs log(1 + eᵃ), log(1 + eᵇ), a, b and log(1 + eᵃ + eᵇ), in the log-odds a of h
# and b of η. A verdict's loss is conditional on its row being unlabeled.
LABELED, UNLABELED = (1, 1, -1, -1, 0), (1, 1, 0, 0, -1)
YES, NO = (0, 0, -1, 0, 1), (0, -1, 0, 0, 1)


def draw_prior(fits: int, features: int, rng: np.random.Generator) -> Array:
    spread = _SCALE * np.sqrt(_DEGREES / rng.chisquare(_DEGREES, (2, fits, 1)))
    return spread * rng.standard_normal((2, fits, features))


def prior_loss(theta: Array) -> tuple[Array, Array]:
    """The negative log-density of the prior for each fit, and its gradient."""
    size = _DEGREES * _SCALE**2 + (theta**2).sum(axis=2, keepdims=True)
    power = _DEGREES + theta.shape[2]
    return power / 2 * np.log(size).sum(axis=(0, 2)), power * theta / size


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows as ``features`` gives them, with five ``weights`` each, in single precision."""

    design: Array
    weights: Array
    class_prior: float | None = None

    def _odds(self, theta: Array) -> tuple[Array, Array]:
        log_odds = np.clip(theta.astype(np.float32) @ self.design, -_LARGEST, _LARGEST)
        return log_odds, np.exp(log_odds)

    def _excess(self, h: Array) -> tuple[Array, Array]:
        """How many slacks the mean of h lies above the class prior, and each row's part in it."""
        part = self.weights[0] / self.weights[0].sum() / _PRIOR_SLACK
        return (h - self.class_prior) @ part, part

    def loss(self, theta: Array) -> Array:
        """The negative log-likelihood of each fit."""
        log_odds, odds = self._odds(theta)
        terms = (*np.log(1 + odds), *log_odds, np.log(1 + odds[0] + odds[1]))
        loss = sum(term @ weight for term, weight in zip(terms, self.weights, strict=True))
        if self.class_prior is not None:
            loss += self._excess(odds[0] / (1 + odds[0]))[0] ** 2 / 2
        return np.asarray(loss, dtype=float)

    def gradient(self, theta: Array) -> Array:
        odds, weights = self._odds(theta)[1], self.weights[:, None]
        total = 1 + odds
        slope = odds * (weights[:2] / total + weights[4] / (total[0] + odds[1])) + weights[2:4]
        if self.class_prior is not None:
            h = odds[0] / total[0]
            slope[0] += np.outer(*self._excess(h)) * h / total[0]
        return slope @ self.design.mT
