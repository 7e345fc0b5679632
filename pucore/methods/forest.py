"""Trees that learn who gets a label: the default ranking for a real table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import group_codes
from pucore._core.logistic import shift_to_sum, softplus
from pucore._core.trees import LabelForest
from pucore.methods.base import PUClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class ForestClassifier(PUClassifier):
    """Ranks rows by g = P(s=1|x), from a blend of trees and a logistic regression.

    The odds that an unlabeled row is positive are taken to be a multiple of the odds of g, as
    under uniform labeling. Trees memorise the labels of their training rows, so rank those rows by
    ``hidden_chances_``, and keep the ``predict`` functions for new ones.

    Parameters
    ----------
    n_estimators : the number of trees; by default 180, or 60 above 30,000 rows.
    class_prior : P(y=1). It sets that multiple, which is otherwise Elkan and Noto's guess.

    Attributes
    ----------
    hidden_chances_ : P(y=1 | x, s=0) for each training row, by the members that did not see it.
    held_out_scores_ : the decision function of each training row, by the same members.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.ForestClassifier(random_state=0).fit(X, s)
    >>> y[s == 0][model.hidden_chances_[s == 0].argsort()[-5:]]  # the five likeliest
    array([1, 1, 1, 1, 1])
    """

    n_estimators: int | None = None

    _keeps_sparse = True

    def fit(self, X: Matrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to the labels s. The rows of each of ``groups`` are held out together."""
        return self._fit_with(X, y, groups=groups)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, groups: ArrayLike | None = None
    ) -> None:
        self._forest = LabelForest.fit(Z, s, rng, self.n_estimators, group_codes(groups, len(s)))
        log_odds = self._forest.out_of_bag
        if np.isnan(self.class_prior_):
            self.class_prior_ = elkan_noto_prior(log_odds, s)
        self._shift = shift_to_sum(log_odds[s == 0], self.class_prior_ * len(s) - s.sum())
        self.hidden_chances_ = expit(log_odds + self._shift)
        self.held_out_scores_ = self._posterior_log_odds(log_odds)

    def _score(self, Z: Matrix) -> Array:
        return self._posterior_log_odds(self._forest.log_odds(Z))

    def _posterior_log_odds(self, label_log_odds: Array) -> Array:
        """The log-odds of h = g + (1 − g)·P(y=1 | x, s=0), from those of g."""
        return np.logaddexp(label_log_odds, label_log_odds + self._shift + softplus(label_log_odds))

    def predict_hidden(self, X: Matrix) -> Array:
        """P(y=1 | x, s=0): the chance that an unlabeled row is a hidden positive."""
        rows = self._scaled(X)
        return expit(self._forest.log_odds(rows) + self._shift)


def elkan_noto_prior(log_odds: Array, s: Array) -> float:
    """Estimate P(y=1) from held-out log-odds of g, taking g's mean on the labeled rows for η."""
    return float(min(s.mean() / expit(log_odds[s == 1]).mean(), 1 - (1 - s.mean()) / 10))
