"""PUe (Wang, Chen, Guo and Wang, 2023): labeled rows weighted by their inverse propensities."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError, check_choice, check_number
from pucore._core.folds import validation_mask
from pucore._core.logistic import clipped_logit, fit_logistic, softplus, with_intercept
from pucore.methods.base import PropensityClassifier
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.descent import Batch, ScoreGradient
from pucore.methods.training.risk import Risk
from pucore.methods.training.scorers import LinearScorer, Scorer, seeded_clone

_SOURCES = ("network", "logistic", "lbe")


@dataclass(kw_only=True, repr=False, eq=False)
class InverseWeightedClassifier(TrainedClassifier, PropensityClassifier):
    """A trained classifier that first estimates each labeled row's propensity e.

    The paper's e is P(s=1|x) = h·η, which equals η on positives only if the classes do not overlap.

    Parameters
    ----------
    propensity : "network" as in the paper, "logistic" (its LRe), "lbe" for LBE-LF's η, or an
        unfitted estimator that has ``predict_propensity``.
    propensity_module : the network for e. By default it is built like the classifier.
    propensity_penalty : the weight of |Σe − number of labels| over a batch, in that network's loss.
        The paper's 15 outweighs the rest of the loss, and leaves e nearly constant for many epochs.
    validate : keep that network from the stage of training that best predicts held-out labels.
    propensity_floor : no e counts as less than this multiple of the labeled rows' mean e.
        Without it, the positives that look like negatives take most of the weight.

    Attributes
    ----------
    weights_ : the weight ω of each labeled row; they sum to 1.
    effective_sample_size_ : 1/Σω², the number of equally weighted labels that these are worth.
    """

    propensity: Any = "network"
    propensity_module: Any = None
    propensity_penalty: float = 0.001
    validate: bool = True
    propensity_floor: float = 0.2

    def _inverse_propensities(
        self, Z: Matrix, s: Array, rng: np.random.Generator, given: ArrayLike | None = None
    ) -> Array:
        """1/e on the labeled rows and 0 on the rest. Also records the effective sample size."""
        self._eta = None if given is not None else self._fit_propensity(Z, s, rng, self.class_prior)
        labeled = expit(self._eta(Z[s == 1])) if self._eta else _checked_propensities(given, s)
        inverse = self._inverted(labeled, s)
        self.weights_ = inverse[s == 1] / inverse.sum()
        self.effective_sample_size_ = float(1 / np.sum(self.weights_**2))
        if self.effective_sample_size_ < 0.1 * s.sum():
            self._warn(
                "few-effective-labels",
                f"A few rows carry most of the weight: the {s.sum():,} labels are worth only "
                f"{self.effective_sample_size_:.0f}. Raise propensity_floor, or distrust the fit.",
            )
        return inverse

    def _inverted(self, propensities: Array, s: Array) -> Array:
        floor = check_number("propensity_floor", self.propensity_floor, 0, 1)
        inverse = np.zeros(len(s))
        inverse[s == 1] = 1 / np.maximum(propensities, max(floor * propensities.mean(), 1e-12))
        return inverse

    def _fit_propensity(
        self, Z: Matrix, s: Array, rng: np.random.Generator, class_prior: float | None
    ) -> Scorer:
        """A model of the log-odds of e. ``class_prior`` helps LBE to tell h from η."""
        if not hasattr(self.propensity, "predict_propensity"):
            check_choice("propensity", self.propensity, _SOURCES)
        model: Scorer
        if self.propensity == "network":
            model = self._fit_propensity_network(Z, s, rng)
        elif self.propensity == "logistic":
            model = LinearScorer(fit_logistic(with_intercept(Z), s))
        elif self.case_control:
            raise InputError(
                "Estimating η needs labeled and unlabeled rows from one sample. With "
                "case_control, set propensity to 'network' or 'logistic'."
            )
        else:
            lbe = LBEClassifier(class_prior=class_prior)
            estimator = seeded_clone(lbe if self.propensity == "lbe" else self.propensity, rng)
            model = partial(_eta_log_odds, estimator.fit(Z, s))
        return partial(_case_control_log_odds, model) if self.case_control else model

    def _fit_propensity_network(self, Z: Matrix, s: Array, rng: np.random.Generator) -> Scorer:
        penalty = check_number("propensity_penalty", self.propensity_penalty, 0)
        module = self.module if self.propensity_module is None else self.propensity_module
        held = validation_mask(s, rng) if self.validate and not self._is_linear(module) else None
        if held is None:
            return self._train(Z, s, propensity_objective(s, penalty), rng, module)
        unseen, sign = Z[held], 1 - 2 * s[held]

        def log_loss(scorer: Scorer) -> float:
            return float(softplus(sign * scorer(unseen)).mean())

        objective = propensity_objective(s[~held], penalty)
        return self._train(Z[~held], s[~held], objective, rng, module, log_loss)

    def _propensity_score(self, Z: Matrix) -> Array:
        if self._eta is None:
            raise InputError(
                "This fit was given its propensities, so it has no model of them. Fit without "
                "`propensities` to estimate one."
            )
        return self._eta(Z)


@dataclass(kw_only=True, repr=False, eq=False)
class UPUeClassifier(InverseWeightedClassifier):
    """uPU in which the mean over the labeled rows is weighted by ω ∝ 1/e.

    ``normalize=False`` replaces α·ω by 1/(n·e), which trusts the scale of e and not the prior. The
    other settings are those of :class:`InverseWeightedClassifier` and of uPU.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.UPUeClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    normalize: bool = True
    loss: str = "sigmoid"

    def fit(self, X: Matrix, y: ArrayLike, propensities: ArrayLike | None = None) -> Self:
        """Fit to the labels s. ``propensities``, one for each row, replace the estimated ones."""
        return self._fit_with(X, y, propensities=propensities)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, propensities: ArrayLike | None = None
    ) -> None:
        _, marginal = self._weights(Z, s, rng)
        inverse = self._inverse_propensities(Z, s, rng, propensities)
        scale = self.class_prior_ / inverse.sum() if self.normalize else marginal.max()
        beta, gamma = getattr(self, "beta", np.inf), getattr(self, "gamma", 1.0)  # only in nnPUe
        risk = Risk(scale * inverse, marginal, self.loss, beta, gamma, self.normalize)
        self._minimize(Z, s, risk, rng)


@dataclass(kw_only=True, repr=False, eq=False)
class NNPUeClassifier(UPUeClassifier):
    """:class:`UPUeClassifier` with nnPU's correction, whose settings are ``beta`` and ``gamma``.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.NNPUeClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    beta: float = 0.0
    gamma: float = 1.0


def propensity_objective(s: Array, penalty: float) -> ScoreGradient:
    """The gradient of: mean cross-entropy of s + ``penalty``·|Σe − Σs|, summed over the batch."""

    def gradient(batch: Batch, g: Array) -> Array:
        share = (np.ones(len(g)) if batch.scale is None else batch.scale) / len(s)
        e = expit(g)
        residual = share * (e - s[batch.rows])
        return residual + penalty * len(g) * np.sign(residual.sum()) * share * e * (1 - e)

    return gradient


def _eta_log_odds(estimator: Any, Z: Matrix) -> Array:
    return clipped_logit(estimator.predict_propensity(Z), 1e-12)


def _case_control_log_odds(label_model: Scorer, Z: Matrix) -> Array:
    """Under case-control sampling, the propensity is the odds of s and not its probability."""
    return logit(np.exp(np.clip(label_model(Z), -30, -1e-9)))


def _checked_propensities(given: Any, s: Array) -> Array:
    wanted = f"propensities must hold a number for each of the {len(s)} rows"
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}.") from error
    if values.shape != s.shape or not np.all((values[s == 1] > 0) & (values[s == 1] <= 1)):
        raise InputError(f"{wanted}, above 0 and at most 1 wherever the row is labeled.")
    return values[s == 1]
