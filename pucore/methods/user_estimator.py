"""Wraps a user's own estimator, so that it has the same interface as our methods."""

from copy import deepcopy
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if

from pucore._core.arrays import Array, Matrix, Seed, draw_seed, make_rng
from pucore._core.errors import InputError
from pucore._core.logistic import clipped_logit
from pucore.methods.base import FitWarning, PUClassifier, hidden_chance
from pucore.priors import estimate_prior

_SCORING = ("predict", "predict_proba", "decision_function")
_TINY = 1e-12
_ROUNDING = 0.01  # the share of rows on which predict and the chances may disagree by accident
_OWN_THRESHOLD = FitWarning(
    "own-threshold",
    "Its predict does not cut its chances at ½, so they were rescaled to agree with it.",
)


def unfitted_instance(estimator: Any, **settings: Any) -> Any:
    """An unfitted instance, of which each fit takes a copy."""
    kind = estimator if isinstance(estimator, type) else type(estimator)
    fits, *scores = (callable(getattr(kind, name, None)) for name in ("fit", *_SCORING))
    if not (fits and any(scores)):
        raise InputError(
            f"{estimator!r} is no method. Give a name, or an estimator with fit and predict or "
            "predict_proba."
        )
    try:
        if estimator is not kind:
            return clone(estimator, safe=False)
        return kind(**{"class_prior": None, **settings} if requires_prior(kind) else settings)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot make a {kind.__name__} ({error}). Give its arguments defaults, or pass them "
            f"as in 'module:{kind.__name__}(depth=3)'."
        ) from error


def requires_prior(kind: type) -> bool:
    """Whether its constructor has a ``class_prior`` with no default."""
    parameter = signature(kind).parameters.get("class_prior")
    return parameter is not None and parameter.default is Parameter.empty


@dataclass(kw_only=True, repr=False, eq=False)
class UserEstimatorWrapper(ClassifierMixin, BaseEstimator):
    """Fits a copy of ``estimator`` to the unscaled rows and to s, and takes its output for h.

    The copy is given the prior, the seed and any other ``knowledge`` that its constructor names.
    """

    estimator: Any
    knowledge: dict[str, Any]
    class_prior: float | None = None
    random_state: Seed = None

    def fit(self, X: Matrix, y: ArrayLike, **extras: Any) -> Self:
        model, rng = clone(self.estimator, safe=False), make_rng(self.random_state)
        prior = self.class_prior
        if prior is None and requires_prior(type(model)) and model.class_prior is None:
            prior = estimate_prior(X, y, random_state=rng)
        seed = self.random_state if isinstance(self.random_state, int) else draw_seed(rng)
        nested = hasattr(model, "get_params")
        held = model.get_params() if nested else vars(model)
        given: dict[str, Any] = {name: seed for name in held if name.endswith("random_state")}
        given |= {"class_prior": prior}
        given = {name: value for name, value in given.items() if held.get(name, 0) is None}
        if nested:
            model.set_params(**given, **self.knowledge)
        else:
            vars(model).update(given, **self.knowledge)
        model.fit(X.copy(), np.array(y), **deepcopy(extras))  # other methods share the originals
        self.model_, self.classes_ = model, np.array([0, 1])
        self.warnings_ = [w for w in getattr(model, "warnings_", ()) if hasattr(w, "code")]
        self._rescaled = False
        if np.mean(self.predict(X) != (self._chance(X) > 0.5)) > _ROUNDING:
            self._rescaled = True
            self.warnings_.append(_OWN_THRESHOLD)
        stated = given.get("class_prior") or getattr(model, "class_prior_", None)
        self.class_prior_ = stated if isinstance(stated, float) else self._chance(X).mean()
        return self

    score = PUClassifier.score

    def _chance(self, X: Matrix) -> Array:
        """The estimator's chances, rescaled if need be to exceed ½ exactly where it predicts 1."""
        own = self._raw_chance(X)
        return np.clip(own, _TINY, 1) / 2 + self.predict(X) / 2 if self._rescaled else own

    def _raw_chance(self, X: Matrix) -> Array:
        if hasattr(self.model_, "predict_proba"):
            return self._call("predict_proba", X)
        if hasattr(self.model_, "decision_function"):
            return expit(self.model_.decision_function(X.copy()))
        return 1.0 * self.predict(X)

    def _call(self, function: str, X: Matrix) -> Array:
        """Call one of its predict functions. If that gives two columns, take the second."""
        values = np.asarray(getattr(self.model_, function)(X.copy()), dtype=float)
        if values.ndim not in (1, 2) or len(values) != X.shape[0]:
            raise InputError(
                f"Its {function} gave the shape {values.shape} for {X.shape[0]:,} rows. Return one "
                "number, or one pair, for each row."
            )
        return np.clip(values.reshape(len(values), -1)[:, -1], 0, 1)

    def predict_proba(self, X: Matrix) -> Array:
        h = self._chance(X)
        return np.column_stack([1 - h, h])

    def decision_function(self, X: Matrix) -> Array:
        return clipped_logit(self._chance(X), _TINY)

    def predict(self, X: Matrix) -> Array:
        if not hasattr(self.model_, "predict"):
            return (self._raw_chance(X) > 0.5).astype(np.int64)
        return (self._call("predict", X) == 1).astype(np.int64)

    @available_if(lambda self: hasattr(self.estimator, "predict_propensity"))
    def predict_propensity(self, X: Matrix) -> Array:
        return self._call("predict_propensity", X)

    @available_if(
        lambda self: any(hasattr(self.estimator, f"predict_{f}") for f in ("hidden", "propensity"))
    )
    def predict_hidden(self, X: Matrix) -> Array:
        if hasattr(self.model_, "predict_hidden"):
            return self._call("predict_hidden", X)
        eta_log_odds = clipped_logit(self.predict_propensity(X), _TINY)
        return hidden_chance(self.decision_function(X), eta_log_odds)
