"""Dist-PU (Zhao, Xu, Jiang, Wen and Huang, 2022): predictions are held to the prior."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore._core.logistic import softplus
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.descent import mean_weights, with_mixtures
from pucore.methods.training.risk import marginal_weights

# The authors' values: the limit on scores, the weights of three entropies, and the Beta's shape.
_LIMIT = 10.0
_WARM_ENTROPY, _ENTROPY, _MIXED_ENTROPY = 0.002, 0.004, 0.04
_BETA = 6.0


@dataclass(kw_only=True, repr=False, eq=False)
class DistPUClassifier(TrainedClassifier):
    """Asks for a mean prediction of 1 on the labeled rows, and of the prior on all rows.

    A warm-up of ``max_iter`` epochs adds a little entropy, so that predictions become sure. As many
    more follow at a tenth of the step size, in which mixtures of rows must get the mixture of their
    latest predictions. ``mixup_weight`` is the weight of that term. The other settings are those of
    :class:`~pucore.methods.training.classifier.TrainedClassifier`, except that torch trains a
    linear model too.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.DistPUClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    mixup_weight: float = 5.0

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        from pucore.methods.training.networks import BestNetwork, NetworkTrainer, seeded_layers

        check_number("mixup_weight", self.mixup_weight, 0)
        prior, marginal = self._needed_prior(Z, s, rng), marginal_weights(s, self.case_control)
        schedule, curve = self._schedule(len(s), self.module), []
        with seeded_layers(rng, needed=self.module is not None):
            trainer = self._trainer(Z, schedule, rng, self.module)
            for _, rate, batch in schedule.steps(s, rng):  # the warm-up
                weights = mean_weights(s, batch), mean_weights(marginal, batch)
                scores = trainer.forward(Z[batch.rows])
                loss, gradient = distribution_loss(scores, *weights, prior, _WARM_ENTROPY)
                curve.append(loss)
                trainer.step(gradient, rate)

            trainer = NetworkTrainer(trainer.network, schedule.weight_decay / 5, self.device)
            latest = expit(trainer.evaluate(Z))
            for done, rate, batch in schedule.steps(s, rng):  # the stage with mixup
                targets = np.maximum(latest[batch.rows], s[batch.rows])
                partners, share = rng.permutation(len(targets)), rng.beta(_BETA, _BETA)
                scores = trainer.forward(with_mixtures(Z[batch.rows], partners, share))
                g, mixed = np.split(scores, 2)
                weights = mean_weights(s, batch), mean_weights(marginal, batch)
                entropy = _ENTROPY * (1 - math.cos(done * math.pi / 2))
                loss, gradient = distribution_loss(g, *weights, prior, entropy)
                wanted = share * targets + (1 - share) * targets[partners]
                mixup_loss, in_mixed = mixture_loss(mixed, wanted, self.mixup_weight)
                curve.append(loss + mixup_loss)
                trainer.step(
                    np.append(gradient, in_mixed), 0.07 * schedule.learning_rate + 0.03 * rate
                )
                latest[batch.rows] = expit(g)
        self._scorer = BestNetwork(None).choose([trainer.network])
        self.n_iter_, self.risk_curve_ = 2 * schedule.epochs, np.array(curve)


def _clipped(scores: Array) -> tuple[Array, Array, Array]:
    """The clipped scores, their chances, and the derivative of each chance in its score."""
    g = np.clip(scores, -_LIMIT, _LIMIT)
    p = expit(g)
    return g, p, p * (1 - p) * (g == scores)


def distribution_loss(
    scores: Array, labeled: Array, pool: Array, prior: float, entropy: float
) -> tuple[float, Array]:
    """|E p − 1| on the labeled + |E p − α| / 2α + ``entropy``·E H(p) on the pool; its gradient."""
    g, p, slope = _clipped(scores)
    excess = (pool @ p - prior) / (2 * prior)
    loss = 1 - labeled @ p + abs(excess) + entropy * pool @ (softplus(g) - p * g)
    return float(loss), (pool * (np.sign(excess) / (2 * prior) - entropy * g) - labeled) * slope


def mixture_loss(scores: Array, wanted: Array, weight: float) -> tuple[float, Array]:
    """``weight`` × the mixtures' cross-entropy, plus a little of their entropy; its gradient."""
    g, p, slope = _clipped(scores)
    loss = weight * (softplus(g) - wanted * g) + _MIXED_ENTROPY * (softplus(g) - p * g)
    gradient = weight * (p - wanted) * (g == scores) - _MIXED_ENTROPY * g * slope
    return float(loss.mean()), gradient / len(g)
