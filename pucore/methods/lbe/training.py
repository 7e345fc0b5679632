"""Trains the two networks of LBE-MLP."""

import copy
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from pucore.arrays import Array, Matrix
from pucore.interrupt import checkpoint
from pucore.methods import networks
from pucore.methods.lbe.base import Stage
from pucore.methods.lbe.likelihood import row_terms


class NetworkFactor:
    def __init__(self, network: nn.Module, mask: Array | None) -> None:
        self.network, self.mask = copy.deepcopy(network), mask

    def __call__(self, Z: Matrix) -> Array:
        return networks.predict_scores(self.network, Z if self.mask is None else Z * self.mask)


def fit_by_em(
    settings: Any, Z: Matrix, s: Array, columns: Array | None, rng: np.random.Generator
) -> tuple[list[Stage], int, bool]:
    h, eta = (networks.make_mlp(Z.shape[1], settings.hidden, rng) for _ in range(2))
    for parameter in eta[-1].parameters():
        nn.init.zeros_(parameter)
    mask = None if columns is None else np.isin(np.arange(Z.shape[1]), columns)
    x, labels = networks.to_tensor(Z), networks.to_tensor(s)
    x_eta = x if mask is None else x * networks.to_tensor(mask)
    adam = torch.optim.Adam(
        [*h.parameters(), *eta.parameters()],
        lr=settings.learning_rate,
        weight_decay=settings.weight_decay,
    )
    q, stages = labels, []
    for iteration in range(settings.max_iter + 10):
        checkpoint()
        for _ in range(settings.m_steps):
            adam.zero_grad()
            loss = cross_entropy(h(x)[:, 0], q)
            if iteration >= 10:
                loss = loss + cross_entropy(eta(x_eta)[:, 0], labels, q)
            loss.backward()
            adam.step()
        if iteration >= 9:
            with torch.no_grad():
                terms = row_terms(*(t[:, 0].double().numpy() for t in (h(x), eta(x_eta))), s)
            q = networks.to_tensor(terms.q)
            stages.append(
                Stage(NetworkFactor(h, None), NetworkFactor(eta, mask), -terms.loss.mean())
            )
            if len(stages) > 1 and abs(np.diff([t.log_likelihood for t in stages[-2:]])) < 1e-4:
                return stages, len(stages) - 1, True
    return stages, settings.max_iter, False
