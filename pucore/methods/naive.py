"""The naive classifier, which takes every unlabeled row for a negative."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore._core.logistic import fit_logistic, linear_score, with_intercept
from pucore.methods.base import PUClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class NaiveClassifier(PUClassifier):
    """Logistic regression on s, with an L2 penalty of strength ``ridge``.

    It estimates P(s=1|x) = h(x)η(x) and reports that as h(x). Given the true classes in place
    of s, it is the supervised model.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, pi=0.2, random_state=0).s
    >>> pucore.NaiveClassifier().fit(X, s).predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    ridge: float = 1.0

    _keeps_sparse = True
    _uses_prior = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        ridge = check_number("ridge", self.ridge, 0, ends="(]")
        self._coef = fit_logistic(with_intercept(Z), s, ridge=ridge)

    def _score(self, Z: Matrix) -> Array:
        return linear_score(Z, self._coef)
