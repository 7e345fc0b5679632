"""Sequential Monte Carlo: fits drawn from the prior feel the evidence a little more each round."""

import numpy as np
from scipy.special import softmax

from pucore._core.arrays import Array
from pucore._core.interrupt import checkpoint
from pucore.methods.lbe.plausible.posterior import Evidence, draw_prior, prior_loss

_CHAINS, _FIRST_DRAWS, _LEAPS = 100, 2000, 12
_ROUNDS, _KEPT_ROUNDS = 24, 5
_FIRST_HEAT, _ACCEPTED = 0.02, 0.7


def _leap(evidence: Evidence, theta: Array, heat: float, step: Array, speed: Array) -> Array:
    """Hamiltonian motion by the leapfrog rule. It changes ``speed`` in place."""
    for leap in range(_LEAPS):
        theta = theta + step * speed * (1 if leap else 0.5)
        speed -= step * (heat * evidence.gradient(theta) + prior_loss(theta)[1])
    return theta + step * speed / 2


def sample_posterior(evidence: Evidence, rng: np.random.Generator) -> Array:
    """Coefficients, indexed by factor, fit and feature."""
    theta = draw_prior(_FIRST_DRAWS, evidence.design.shape[1], rng)
    loss, heat, stride, kept = evidence.loss(theta), 0.0, 1.0, []

    def accept(proposal: Array, bonus: Array | float) -> float:
        """Take each proposed fit or keep the old one, by Metropolis's rule."""
        proposed = evidence.loss(proposal)
        gain = heat * (loss - proposed) + prior_loss(theta)[0] - prior_loss(proposal)[0] + bonus
        taken = gain > -rng.exponential(size=_CHAINS)
        theta[:, taken], loss[taken] = proposal[:, taken], proposed[taken]
        return float(taken.mean())

    for hotter in (*np.geomspace(_FIRST_HEAT, 1, _ROUNDS), *[1.0] * _KEPT_ROUNDS):
        checkpoint()
        shares = softmax((heat - hotter) * loss).cumsum()
        chosen = np.searchsorted(shares[:-1], (np.arange(_CHAINS) + rng.random()) / _CHAINS)
        theta, loss, heat = theta[:, chosen], loss[chosen], hotter
        speed = rng.standard_normal(theta.shape)
        energy = (speed**2).sum(axis=(0, 2)) / 2
        moved = _leap(evidence, theta, heat, stride * rng.lognormal(0, 0.5, (_CHAINS, 1)), speed)
        stride *= np.exp(accept(moved, energy - (speed**2).sum(axis=(0, 2)) / 2) - _ACCEPTED)
        accept(np.where(rng.random((_CHAINS, 1)) < 0.5, theta, theta[::-1]), 0.0)  # the mirror
        kept.append(theta)
    return np.concatenate(kept[-_KEPT_ROUNDS:], axis=1)
