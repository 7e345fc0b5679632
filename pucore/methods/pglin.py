"""The probabilistic-gap estimator (Gerych et al., 2022), with a logistic model of the labels."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import log_expit

from pucore._core.arrays import Array, Matrix, Seed
from pucore._core.errors import check_number
from pucore._core.logistic import capped_log_odds, fit_logistic, linear_score, with_intercept
from pucore.methods.base import PropensityClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class PGlinClassifier(PropensityClassifier):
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

    ridge: float = 1.0
    class_prior: float | None = None
    random_state: Seed = None

    _keeps_sparse: ClassVar[bool] = True
    _uses_prior: ClassVar[bool] = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        ridge = check_number("ridge", self.ridge, 0, ends="(]")
        self._coef = fit_logistic(with_intercept(Z), s, ridge=ridge)
        self._log_k = float(log_expit(linear_score(Z, self._coef).max()))

    def _score(self, Z: Matrix) -> Array:
        return capped_log_odds((log_expit(linear_score(Z, self._coef)) - self._log_k) / 2)

    def _propensity_score(self, Z: Matrix) -> Array:
        return capped_log_odds((log_expit(linear_score(Z, self._coef)) + self._log_k) / 2)
