"""Algorithm 1 for networks: EM whose M-step is taken with Adam. This loads torch."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from pucore.arrays import Array, Matrix
from pucore.errors import check_count, check_number
from pucore.methods.lbe.base import Stage
from pucore.methods.lbe.training import History, batches, make_learners

if TYPE_CHECKING:
    from pucore.methods.lbe.network import PaperLBENetworkClassifier

_M_STEPS = 10


def train_by_em(
    model: "PaperLBENetworkClassifier", Z: Matrix, s: Array, rng: np.random.Generator
) -> tuple[list[Stage], int, bool]:
    """Return the stages, the number of EM iterations, and whether they converged."""
    max_iter, tol = check_count("max_iter", model.max_iter), check_number("tol", model.tol, 0)
    rate = check_number("learning_rate", model.learning_rate, 0, ends="(]")
    h, eta = make_learners(model, Z, rng, check_number("weight_decay", model.weight_decay, 0))
    history, rows = History(h, eta, max_iter), np.arange(len(s))

    for batch in batches(rows, Z.shape[1], model.batch_size, 2 * max_iter, rng):  # the naive start
        h.step(expit(h.forward(Z[batch])) - s[batch], rate)
    terms = history.record(Z, s)
    for iteration in range(1, max_iter + 1):
        for batch in batches(rows, Z.shape[1], model.batch_size, _M_STEPS, rng):
            x, q = Z[batch], terms.q[batch]
            h.step(expit(h.forward(x)) - q, rate)
            eta.step(q * (expit(eta.forward(x)) - s[batch]), rate)
        before, terms = terms, history.record(Z, s)  # the E-step
        if abs(terms.loss.mean() - before.loss.mean()) < tol:
            return history.stages, iteration, True
    return history.stages, max_iter, False
