"""Bagging for positive and unlabeled rows (Mordelet and Vert, 2014)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import clipped_logit
from pucore.methods.base import PUClassifier
from pucore.methods.pusb import top_share_threshold
from pucore.methods.training.scorers import Scorer, fit_classifier


@dataclass(kw_only=True, repr=False, eq=False)
class BaggingPUClassifier(PUClassifier):
    """Averages classifiers that each tell the labeled rows from as many random unlabeled ones.

    Parameters
    ----------
    estimator : any scikit-learn classifier. None is a logistic regression.
    n_estimators : the number of classifiers.
    max_samples : the most labeled rows that one classifier sees.
    case_control : True if the unlabeled rows are a separate sample of the whole population.
    class_prior : if given, this share of the population is called positive. Otherwise a row is
        positive when the mean vote is above ½.

    Attributes
    ----------
    oob_scores_ : each training row's mean vote from the classifiers that never saw it; NaN if all
        of them did, as they usually do a labeled row.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.BaggingPUClassifier(n_estimators=10, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    estimator: Any = None
    n_estimators: int = 100
    max_samples: int = 2000
    case_control: bool = False

    _keeps_sparse = True

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        labeled, unlabeled = np.flatnonzero(s == 1), np.flatnonzero(s == 0)
        size = min(len(labeled), check_count("max_samples", self.max_samples))
        self._members: list[Scorer] = []
        votes, unseen_votes, unseen_count = np.zeros((3, len(s)))
        for _ in range(check_count("n_estimators", self.n_estimators)):
            bag = np.append(rng.choice(labeled, size, replace=False), rng.choice(unlabeled, size))
            last = getattr(self._members[-1], "coef", None) if self._members else None
            fit = fit_classifier(self.estimator, Z[bag], s[bag], rng, calibrated=False, start=last)
            self._members.append(fit)
            vote = expit(fit(Z))
            unseen = np.bincount(bag, minlength=len(s)) == 0
            votes += vote
            unseen_votes += unseen * vote
            unseen_count += unseen
        self.oob_scores_ = unseen_votes / np.where(unseen_count, unseen_count, np.nan)
        mean_vote = np.where(unseen_count, self.oob_scores_, votes / len(self._members))
        population = clipped_logit(mean_vote[unlabeled] if self.case_control else mean_vote, 1e-15)
        self._threshold = 0.0
        if np.isnan(self.class_prior_):
            self.class_prior_ = float(np.mean(population > 0))
        else:
            self._threshold = top_share_threshold(population, self.class_prior_)

    def _score(self, Z: Matrix) -> Array:
        votes: Any = 0.0
        for member in self._members:
            checkpoint()
            votes = votes + expit(member(Z))
        return clipped_logit(votes / len(self._members), 1e-15) - self._threshold
