"""The supervised ceiling: the one model that sees the true classes."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array, Matrix, Seed
from pucore._core.errors import InputError
from pucore.data.strategies import fitted_log_odds
from pucore.experiments.sample import Sample
from pucore.methods.base import PUClassifier
from pucore.methods.naive import NaiveClassifier

ORACLE = "oracle"


@dataclass(kw_only=True, repr=False, eq=False)
class _CurveClassifier(PUClassifier):
    """The classifier behind the labeling strategies, which can bend in the plane."""

    standardize: bool = False
    class_prior: float | None = None
    random_state: Seed = None

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        self._log_odds = fitted_log_odds(Z, s)

    def _score(self, Z: Matrix) -> Array:
        return self._log_odds(Z)


def fit_oracle(sample: Sample) -> PUClassifier:
    """A logistic regression, or on a curved shape a curve, on the rows whose class is known."""
    if sample.y is None:
        raise InputError("oracle needs the true classes. Name their column, or leave it out.")
    known = sample.y >= 0
    X, y = (sample.X, sample.y) if known.all() else (sample.X[known], sample.y[known])
    estimator = _CurveClassifier if sample.curved else NaiveClassifier
    return estimator(class_prior=float(y.mean())).fit(X, y)
