"""Learning from positive, unlabeled and biased negative rows (Hsieh, Niu and Sugiyama, 2019)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix, as_binary
from pucore._core.errors import InputError, check_number
from pucore._core.folds import validation_mask
from pucore.methods.pue import InverseWeightedClassifier
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.risk import Risk, marginal_weights, subset_weights
from pucore.methods.training.scorers import Scorer


@dataclass(kw_only=True, repr=False, eq=False)
class PUbNClassifier(TrainedClassifier):
    """Estimates v(x), the share of p(x) that the labels represent, and takes the rest as negative.

    Parameters
    ----------
    rho : the share of the population that the labeled negatives represent. None is their share
        of the rows.
    tau : how much of the remaining negative mass is read off the unlabeled rows with the lowest v.
        The rest comes from reweighted labeled rows.
    loss : "logistic" or "sigmoid".

    The other settings are those of :class:`~pucore.methods.training.classifier.TrainedClassifier`.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.PUbNClassifier(class_prior=0.5, random_state=0)
    >>> model.fit(X, s, negatives=pucore.label_negatives(X, y, random_state=0)).predict([[3, 0]])
    array([1])
    """

    rho: float | None = None
    tau: float = 0.7
    loss: str = "logistic"

    def fit(self, X: Matrix, y: ArrayLike, negatives: ArrayLike | None = None) -> Self:
        """Fit to the labels s. ``negatives`` is True for each row known to be negative."""
        return self._fit_with(X, y, negatives=negatives)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, negatives: ArrayLike | None = None
    ) -> None:
        b = _checked_negatives(negatives, s)
        tau = check_number("tau", self.tau, 0, 1)
        if self.case_control:  # the labeled negatives are not part of the population's sample
            prior = self._needed_prior(Z[b == 0], s[b == 0], rng)
        else:
            prior = self._needed_prior(Z, s, rng)
        rho = b.mean() if self.rho is None else check_number("rho", self.rho, 0, 1, ends="[)")
        rho = float(min(rho, 1 - prior)) if b.any() else 0.0
        positive, negative = self._label_weights(Z, s, b, rng)
        positive, negative = prior * positive, rho * negative
        marginal, strata = marginal_weights(s + b, self.case_control), s + 2 * b
        v = expit(self._fit_v(Z, strata, positive + negative, marginal, rng)(Z))
        threshold = np.quantile(v[marginal > 0], tau * max(1 - prior - rho, 0))
        negative = negative_weights(v, threshold, positive, negative, marginal)
        self._minimize(Z, strata, Risk(positive, positive + negative, self.loss), rng)

    def _label_weights(
        self, Z: Matrix, s: Array, b: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """The weights that average over the labeled positives, and over the labeled negatives."""
        return s / s.sum(), b / max(b.sum(), 1)

    def _fit_v(
        self, Z: Matrix, strata: Array, labeled: Array, marginal: Array, rng: np.random.Generator
    ) -> Scorer:
        """Fit the log-odds of v by nnPU, with every labeled row in the place of a positive."""
        held = None if self._is_linear(self.module) else validation_mask(strata > 0, rng)
        if held is None:
            return self._train(Z, strata, Risk(labeled, marginal, "logistic", 0), rng, self.module)
        unseen = Z[held]

        def squared_error(scorer: Scorer) -> float:
            v = expit(scorer(unseen))
            return float(
                subset_weights(marginal, held) @ v**2 - 2 * subset_weights(labeled, held) @ v
            )

        risk = Risk(subset_weights(labeled, ~held), subset_weights(marginal, ~held), "logistic", 0)
        return self._train(Z[~held], strata[~held], risk, rng, self.module, squared_error)


@dataclass(kw_only=True, repr=False, eq=False)
class PUbNeClassifier(InverseWeightedClassifier, PUbNClassifier):
    """PUbN whose means over labeled rows are weighted by normalised inverse propensities.

    The negatives get a propensity model of their own. It takes the settings of
    :class:`PUbNClassifier` and of :class:`~pucore.methods.pue.InverseWeightedClassifier`.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.PUbNeClassifier(class_prior=0.5, random_state=0)
    >>> model.fit(X, s, negatives=pucore.label_negatives(X, y, random_state=0)).predict([[3, 0]])
    array([1])
    """

    def _label_weights(
        self, Z: Matrix, s: Array, b: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        positive, negative = self._inverse_propensities(Z, s, rng), b
        if b.any():
            model = self._fit_propensity(Z, b, rng, class_prior=None)
            negative = self._inverted(expit(model(Z[b == 1])), b)
        return positive / positive.sum(), negative / max(negative.sum(), 1)


def negative_weights(
    v: Array, threshold: float, positive: Array, negative: Array, marginal: Array
) -> Array:
    """Each row's weight as a negative. Given the exact v, they make up the whole negative class."""
    unrepresented = np.where(v > threshold, (positive + negative) / np.maximum(v, 1e-3), marginal)
    return negative + (1 - v) * unrepresented


def _checked_negatives(negatives: ArrayLike | None, s: Array) -> Array:
    if negatives is None:
        return np.zeros_like(s)
    b = as_binary(negatives, "a labeled negative")
    if b.shape != s.shape:
        raise InputError(f"negatives must hold True or False for each of the {len(s)} rows.")
    if (both := np.sum(b & s)) > 0:
        raise InputError(f"{both} rows are labeled both positive and negative. Keep one label.")
    if np.all(b | s):
        raise InputError("Every row has a label, so use a supervised classifier.")
    return b
