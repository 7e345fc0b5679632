"""Fits a user's scikit-learn classifier inside a PU method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, clone, is_classifier

from pucore._core.arrays import Array, Matrix, draw_seed
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint


@dataclass(frozen=True)
class WrappedScorer:
    """A fitted classifier's log-odds, or its margin if it has no probabilities."""

    model: Any

    def __call__(self, Z: Matrix) -> Array:
        if hasattr(self.model, "predict_proba"):
            return logit(np.clip(self.model.predict_proba(Z)[:, 1], 1e-9, 1 - 1e-9))
        if hasattr(self.model, "decision_function"):
            return self.model.decision_function(Z)
        return 2.0 * self.model.predict(Z) - 1


def seeded_clone(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy in which every seed that was left open comes from ``rng``."""
    model = clone(estimator)
    unset = [
        name
        for name, value in model.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return model.set_params(**{name: draw_seed(rng) for name in unset})


def fit_wrapped(
    estimator: Any, Z: Matrix, s: Array, rng: np.random.Generator, *, calibrated: bool = False
) -> WrappedScorer:
    """Fit a copy of ``estimator``; ``calibrated`` insists that it gives probabilities."""
    if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
        raise InputError(f"estimator must be a scikit-learn classifier or None; got {estimator!r}.")
    if calibrated and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} gives no probabilities. Wrap it in CalibratedClassifierCV."
        )
    checkpoint()
    try:
        return WrappedScorer(seeded_clone(estimator, rng).fit(Z, s))
    except ValueError as error:
        raise InputError(
            f"{type(estimator).__name__} failed: {error} It gets standardised rows as an array, "
            "with no names. Put your own transformers before this method in a pipeline, and a "
            "MinMaxScaler(clip=True) before an estimator that needs values of at least 0."
        ) from error
