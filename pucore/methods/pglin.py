"""The probabilistic-gap estimator (Gerych et al., 2022), with a logistic model of the labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit

from pucore._core.arrays import Array, Matrix
from pucore._core.logistic import capped_log_odds, linear_score
from pucore.methods.base import PropensityClassifier
from pucore.methods.naive import NaiveClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class PGlinClassifier(NaiveClassifier, PropensityClassifier):
    """Splits r = P(s=1|x) as if η = k·h and h reached 1: k = max r, η = √(k·r) and h = √(r/k).

    r is a logistic regression whose L2 penalty is ``ridge``. ``class_prior`` is not used.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "confident", random_state=0).s
    >>> model = pucore.PGlinClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        super()._fit(Z, s, rng)
        self._log_k = float(log_expit(linear_score(Z, self._coef).max()))

    def _score(self, Z: Matrix) -> Array:
        return capped_log_odds((log_expit(linear_score(Z, self._coef)) - self._log_k) / 2)

    def _propensity_score(self, Z: Matrix) -> Array:
        return capped_log_odds((log_expit(linear_score(Z, self._coef)) + self._log_k) / 2)
