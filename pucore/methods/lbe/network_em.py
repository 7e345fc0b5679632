"""Algorithm 1 for networks: EM whose M-step is taken with Adam. This loads torch."""

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore.methods.lbe.base import Stage
from pucore.methods.lbe.network_pair import NetworkPair, StageLog

_M_STEPS = 10


def train_by_em(
    pair: NetworkPair,
    Z: Matrix,
    s: Array,
    rng: np.random.Generator,
    *,
    max_iter: int,
    tol: float,
    rate: float,
    decay: float,
) -> tuple[list[Stage], int, bool]:
    """Return the stages, the number of EM iterations, and whether they converged."""
    h, eta = pair.trainers(Z, rng, decay)
    history, rows = StageLog(h, eta, max_iter), np.arange(len(s))

    for batch in pair.iteration(rows, Z.shape[1], 2 * max_iter, rng):  # the naive start
        h.step((expit(h.forward(Z[batch])) - s[batch]) / len(batch), rate)
    terms = history.record(Z, s)
    for iteration in range(1, max_iter + 1):
        for batch in pair.iteration(rows, Z.shape[1], _M_STEPS, rng):
            x, q = Z[batch], terms.q[batch]
            h.step((expit(h.forward(x)) - q) / len(batch), rate)
            eta.step(q * (expit(eta.forward(x)) - s[batch]) / len(batch), rate)
        before, terms = terms, history.record(Z, s)  # the E-step
        if abs(terms.loss.mean() - before.loss.mean()) < tol:
            return history.stages, iteration, True
    return history.stages, max_iter, False
