"""One of Self-PU's two networks. Import this only inside a fit: it loads torch."""

import copy
from contextlib import nullcontext
from typing import Self

import numpy as np
import torch
from scipy.special import expit
from torch.nn.attention import SDPBackend, sdpa_kernel

from pucore._core.arrays import Array, Matrix
from pucore.methods.training.descent import Batch
from pucore.methods.training.networks import NetworkTrainer, predict_scores, to_array, to_tensor
from pucore.methods.training.risk import Risk


def entropy_gradient(g: Array) -> Array:
    """The derivative in g of the entropy of σ(g)."""
    p = expit(g)
    return -g * p * (1 - p)


class Student:
    """A network under nnPU's ``risk``, the rows that it trusts, and its moving-average teacher."""

    def __init__(self, trainer: NetworkTrainer, risk: Risk) -> None:
        self.trainer, self.risk = trainer, risk
        self.teacher = copy.deepcopy(trainer.network).eval().requires_grad_(False)
        self._averaged = 0
        self._trusted = np.zeros(len(risk.positive), dtype=bool)
        self._positives_left = 1.0  # the part of the prior that lies outside the trusted rows

    def trust_surest(self, Z: Matrix, s: Array, share: float) -> None:
        """Trust this share of the unlabeled rows at each end of the ranking."""
        unlabeled = np.flatnonzero(s == 0)
        prior, row_mass = self.risk.positive.sum(), self.risk.marginal.max()
        # The prior says how many hidden positives and negatives there are to be trusted.
        scarcer = max(min(prior - self.risk.marginal @ s, 1 - prior), 0) / row_mass
        count = int(min(share * len(unlabeled), 0.8 * scarcer))
        ranked = unlabeled[np.argsort(predict_scores(self.trainer.network, Z)[unlabeled])]
        self._trusted[:] = False
        self._trusted[ranked[:count]] = self._trusted[ranked[len(ranked) - count :]] = True
        self._positives_left = 1 - count * row_mass / prior

    def loss_gradient(self, rows: Matrix, batch: Batch, probe: Matrix | None) -> Array:
        """Score a batch and return its loss's gradient. ``probe`` rows turn self-calibration on."""
        # Calibration differentiates twice, which the fused kernels of attention cannot.
        with nullcontext() if probe is None else sdpa_kernel(SDPBackend.MATH):
            g = self.trainer.forward(rows)
        self.p = expit(g)
        positive, negative = self.risk.weights(batch)
        marginal, trusted = positive + negative, self._trusted[batch.rows]
        on_entropy = trusted.astype(float)
        if probe is not None:
            on_entropy += self._calibrate(g, probe, (positive == 0) & ~trusted)
        positive = self._positives_left * positive
        gradient = self.risk.gradient(g, positive, (1 - on_entropy) * marginal - positive)
        return gradient + on_entropy * marginal * entropy_gradient(g)

    def _calibrate(self, g: Array, probe: Matrix, free: Array) -> Array:
        """The part of each ``free`` row's weight that moves from its nnPU loss to its entropy.

        A virtual step on one loss lowers the probe's entropy in proportion to the agreement of
        their gradients, which one directional derivative of the scores gives for all the rows.
        """
        network, weights = self.trainer.network, self.trainer.weights
        network.eval()
        probed = network(to_tensor(probe, self.trainer.device)).reshape(-1)
        network.train()
        gradient = to_tensor(entropy_gradient(to_array(probed)) / len(probed), self.trainer.device)
        direction = torch.autograd.grad(probed @ gradient, weights, materialize_grads=True)
        handle = torch.zeros_like(self.trainer.output, requires_grad=True)
        in_weights = torch.autograd.grad(
            self.trainer.output @ handle, weights, create_graph=True, materialize_grads=True
        )
        along = torch.stack([(a * b).sum() for a, b in zip(in_weights, direction, strict=True)])
        agreement = to_array(torch.autograd.grad(along.sum(), handle)[0])
        on_risk = np.maximum(agreement * self.p * (1 - self.p), 0) + 1e-7
        on_entropy = np.maximum(agreement * entropy_gradient(g), 0)
        moved = free * on_entropy / (on_risk + on_entropy)
        return np.where(np.cumsum(moved) <= len(g) / 16, moved, 0)

    def distill(self, rows: Matrix, partner: Self, teacher_weight: float) -> Array:
        """Update the teacher; return the gradient of the squared gaps to it and to the partner."""
        self._averaged += 1
        with torch.no_grad():
            own = self.trainer.network.state_dict()
            for name, mean in self.teacher.state_dict().items():
                if mean.is_floating_point():
                    mean.lerp_(own[name], max(1 / self._averaged, 0.001))
            taught = to_array(self.teacher(to_tensor(rows, self.trainer.device)).reshape(-1))
        gap = teacher_weight * (self.p - expit(taught))
        if np.mean((self.p - partner.p) ** 2) < 0.1 * self.risk.curve[-1]:
            gap += self.p - partner.p
        return 2 * gap * self.p * (1 - self.p) / len(gap)
