"""Fits one method to one sample, and reads its scores, under either kind of sampling."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np

from pucore.arrays import Array
from pucore.errors import InputError
from pucore.evaluation.comparison.problem import Sample
from pucore.evaluation.comparison.settings import ORACLE, Settings
from pucore.methods.base import FitWarning
from pucore.methods.registry import METHODS, make_method

_POOLED = FitWarning(
    "case-control",
    "It has no case-control form, so the two samples were pooled. Trust its ranking more than "
    "its probabilities.",
)


@dataclass(frozen=True, eq=False)
class Scores:
    """P(y=1|x) for each row; P(y=1|x, s=0) and η too from a method that estimates η."""

    p_positive: Array
    p_hidden: Array | None = None
    propensity: Array | None = None

    @property
    def chance(self) -> Array:
        """What unlabeled rows are ranked by."""
        return self.p_positive if self.p_hidden is None else self.p_hidden

    def columns(self) -> dict[str, Array]:
        return {name: values for name, values in vars(self).items() if values is not None}


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted estimator. ``pooled`` is the labeled share if case-control samples were pooled.

    Pooled, they look like one sample whose unlabeled part is the population. So the population's
    prior is the positive share of that part, and its P(y=1|x) is the pooled P(y=1|x, s=0).
    """

    model: Any
    pooled: float | None = None

    @property
    def class_prior(self) -> float:
        labeled = self.pooled or 0.0
        return max(0.0, (float(self.model.class_prior_) - labeled) / (1 - labeled))

    @property
    def warnings(self) -> list[FitWarning]:
        return [*self.model.warnings_, *([] if self.pooled is None else [_POOLED])]

    def scores(self, X: Array) -> Scores:
        scores = Scores(self.model.predict_proba(X)[:, 1].copy())
        if hasattr(self.model, "predict_propensity"):
            hidden, eta = self.model.predict_hidden(X), self.model.predict_propensity(X)
            scores = Scores(scores.p_positive if self.pooled is None else hidden, hidden, eta)
        if not all(np.isfinite(values).all() for values in scores.columns().values()):
            raise InputError("Its scores are not finite. Look for extreme values in the columns.")
        return scores


def fit_method(name: str, sample: Sample, settings: Settings) -> Fit:
    method, prior, pooled = METHODS[name], settings.class_prior, None
    options: dict[str, Any] = {}
    if settings.case_control and method.takes_case_control:
        options["case_control"] = True
    elif settings.case_control:
        pooled = float(sample.s.mean())
        prior = None if prior is None else pooled + (1 - pooled) * prior
    if sample.propensity_columns and "propensity_columns" in signature(method.estimator).parameters:
        options["propensity_columns"] = sample.propensity_columns
    known = {"negatives": sample.negatives} if method.takes_negatives else {}
    model = make_method(name, class_prior=prior, random_state=settings.seed, **options)
    return Fit(model.fit(sample.X, sample.s, **known), pooled)


def fit_oracle(X: Array, y: Array) -> Fit:
    """The supervised ceiling: logistic regression on the rows whose class is known."""
    known = y >= 0
    return Fit(make_method("naive").fit(X if known.all() else X[known], y[known]))


def method_title(name: str) -> str:
    return "Oracle (supervised)" if name == ORACLE else METHODS[name].title


def describe_failure(error: Exception) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
