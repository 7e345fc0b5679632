"""Variational PU learning (Chen, Liu, Wang, Zhao and Wu, 2020)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore._core.folds import validation_mask
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.descent import mean_weights, with_mixtures
from pucore.methods.training.risk import marginal_weights
from pucore.methods.training.scorers import Scorer

_TINY = 1e-12


@dataclass(kw_only=True, repr=False, eq=False)
class VPUClassifier(TrainedClassifier):
    """Learns φ ∝ P(y=1|x) with no class prior, and divides it by its largest value in training.

    Parameters
    ----------
    regularization : the weight of the mixup term, which asks log φ to follow mixtures of rows.
    mixup : both parameters of the Beta distribution from which each step draws its mixture.
    validate : hold out a fifth of the rows, and keep the stage of training with the least
        variational loss on them. With under 50 labels, the last stage is kept.

    The other settings are those of :class:`~pucore.methods.training.classifier.TrainedClassifier`,
    except that torch trains a linear model too.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> pucore.VPUClassifier(random_state=0).fit(X, s).predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    regularization: float = 0.03
    mixup: float = 0.3
    validate: bool = True

    _uses_prior = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        from pucore.methods.training.networks import BestNetwork, seeded_layers

        weight = check_number("regularization", self.regularization, 0)
        mixup = check_number("mixup", self.mixup, 0, ends="(]")
        held = validation_mask(s, rng) if self.validate else None
        train, labels = (Z, s) if held is None else (Z[~held], s[~held])

        def held_out_loss(scorer: Scorer) -> float:
            marginal = marginal_weights(s[held], self.case_control)
            return variational_loss(scorer(Z[held]), s[held] / s[held].sum(), marginal)[0]

        schedule = self._schedule(len(labels), self.module)
        marginal = marginal_weights(labels, self.case_control)
        best, curve = BestNetwork(None if held is None else held_out_loss), []
        with seeded_layers(rng, needed=self.module is not None):
            trainer = self._trainer(train, schedule, rng, self.module)
            for done, rate, batch in schedule.steps(labels, rng):
                best.consider(done, [trainer.network])
                labeled, pool = mean_weights(labels, batch), mean_weights(marginal, batch)
                partners = rng.choice(np.flatnonzero(labeled), len(pool))
                own = rng.beta(mixup, mixup)
                scores = trainer.forward(with_mixtures(train[batch.rows], partners, own))
                loss, gradient = vpu_objective(scores, labeled, pool, own, weight)
                curve.append(loss)
                trainer.step(gradient, rate)
        self._scorer = best.choose([trainer.network])
        self._largest = float(expit(self._scorer(Z).max())) + _TINY
        self.n_iter_, self.risk_curve_ = schedule.epochs, np.array(curve)
        if self.case_control and np.isnan(self.class_prior_):
            self.class_prior_ = float(expit(self._score(Z[s == 0])).mean())

    def _score(self, Z: Matrix) -> Array:
        h = expit(self._scorer(Z)) / self._largest
        return np.log(h + _TINY) - np.log(np.maximum(1 - h, _TINY))


def variational_loss(g: Array, labeled: Array, pool: Array) -> tuple[float, Array]:
    """log E φ over the ``pool`` − E log φ over the ``labeled``, and its gradient; φ = σ(g)."""
    log_phi = log_expit(g)
    log_mean = logsumexp(log_phi, b=pool)
    share = pool * np.exp(np.minimum(log_phi - log_mean, 50))
    return float(log_mean - labeled @ log_phi), (share - labeled) * expit(-g)


def vpu_objective(
    scores: Array, labeled: Array, pool: Array, own: float, weight: float
) -> tuple[float, Array]:
    """The loss and its gradient in the scores of the rows, and then of their mixtures.

    A mixture's target mixes φ of its row with 1, since the partner is labeled. As in the authors'
    code, the gradient flows through that target too.
    """
    g, mixed = np.split(scores, 2)
    loss, gradient = variational_loss(g, labeled, pool)
    target = np.maximum(own * expit(g) + 1 - own, _TINY)
    miss = np.log(target) - log_expit(mixed)
    pull = 2 * weight * pool * miss
    gradient = gradient + pull * own * expit(g) * expit(-g) / target
    return loss + weight * float(pool @ miss**2), np.append(gradient, -pull * expit(-mixed))
