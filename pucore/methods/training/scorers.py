"""Scorers, which are fitted models as functions of scaled rows: ours, or a user's classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import clipped_logit, fit_logistic, linear_score, with_intercept

Scorer: TypeAlias = Callable[[Matrix], Array]
ValidationLoss: TypeAlias = Callable[[Scorer], float]  # a model's loss on held-out rows


@dataclass(frozen=True)
class LinearScorer:
    """A fitted linear model, intercept last."""

    coef: Array

    def __call__(self, Z: Matrix) -> Array:
        return linear_score(Z, self.coef)


def score_columns(scorer: Scorer, columns: Array, Z: Matrix) -> Array:
    """Apply a scorer that was fitted to only some of the columns."""
    return scorer(Z[:, columns])


def _classifier_score(model: Any, Z: Matrix) -> Array:
    """A fitted classifier's log-odds, or its margin if it has no probabilities."""
    if hasattr(model, "predict_proba"):
        return clipped_logit(model.predict_proba(Z)[:, 1], 1e-9)
    if hasattr(model, "decision_function"):
        return model.decision_function(Z)
    return 2.0 * model.predict(Z) - 1


def seeded_clone(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy in which every seed that was left open comes from ``rng``."""
    model = clone(estimator)
    unset = [
        name
        for name, value in model.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return model.set_params(**{name: draw_seed(rng) for name in unset})


def fit_classifier(
    estimator: Any, Z: Matrix, s: Array, rng: np.random.Generator, calibrated: bool, **linear: Any
) -> Scorer:
    """Fit a copy of ``estimator``; ``calibrated`` insists that it gives probabilities."""
    if estimator is None:  # the default is a logistic regression, with the settings ``linear``
        return LinearScorer(fit_logistic(with_intercept(Z), s, **linear))
    if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
        raise InputError(f"estimator must be a scikit-learn classifier or None; got {estimator!r}.")
    if calibrated and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} gives no probabilities. Wrap it in CalibratedClassifierCV."
        )
    checkpoint()
    try:
        return partial(_classifier_score, seeded_clone(estimator, rng).fit(Z, s))
    except ValueError as error:
        raise InputError(
            f"{type(estimator).__name__} failed: {error} It gets standardised rows as an array, "
            "with no names. Put your own transformers before this method in a pipeline, and a "
            "MinMaxScaler(clip=True) before an estimator that needs values of at least 0."
        ) from error
