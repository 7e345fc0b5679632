"""Learning classifiers from only positive and unlabeled data (Elkan and Noto, 2008)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, log_expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore._core.folds import held_out_masks
from pucore._core.logistic import MAX_CHANCE, capped_log_odds, fit_logistic, with_intercept
from pucore.methods.base import PUClassifier
from pucore.methods.training.scorers import LinearScorer, Scorer, fit_classifier


@dataclass(kw_only=True, repr=False, eq=False)
class ElkanNotoClassifier(PUClassifier):
    """Fits r(x) = P(s=1|x) and divides it by c, the mean of r over held-out labeled rows.

    Parameters
    ----------
    estimator : any scikit-learn classifier with calibrated probabilities. None is a logistic
        regression whose L2 penalty is ``ridge``.
    weighted : go on to the paper's second method, a logistic regression that counts each
        unlabeled row as positive by its chance of being a hidden positive. None does so unless
        there is an ``estimator``.
    case_control : True if the unlabeled rows are a separate sample of the whole population. c
        then says nothing, and the odds of r are scaled by the prior instead.
    class_prior : P(y=1), which sets c. Under ``case_control``, None is estimated by BBE.

    Attributes
    ----------
    label_frequency_ : c = P(s=1|y=1); NaN under ``case_control``.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.ElkanNotoClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    estimator: Any = None
    ridge: float = 1.0
    weighted: bool | None = None
    case_control: bool = False

    _keeps_sparse = True

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        check_number("ridge", self.ridge, 0, ends="(]")
        self._refitted: Scorer | None = None
        self._label_model = self._fit_label_model(Z, s, rng)
        if self.case_control:
            self.label_frequency_ = np.nan
            self._factor = self._needed_prior(Z, s, rng) * (len(s) - s.sum()) / s.sum()
        else:
            if np.isnan(self.class_prior_):
                self.label_frequency_ = self._label_frequency(Z, s, rng)
                self.class_prior_ = float(min(s.mean() / self.label_frequency_, MAX_CHANCE))
            else:
                self.label_frequency_ = float(min(s.mean() / self.class_prior_, 1))
            self._factor = 1 / self.label_frequency_
        if self.weighted or (self.weighted is None and self.estimator is None):
            self._refitted = self._refit(Z, s)

    def _fit_label_model(self, Z: Matrix, s: Array, rng: np.random.Generator) -> Scorer:
        """A model of the log-odds of r."""
        return fit_classifier(self.estimator, Z, s, rng, calibrated=True, ridge=self.ridge)

    def _label_frequency(self, Z: Matrix, s: Array, rng: np.random.Generator) -> float:
        """Estimate c by cross-validation, which uses every labeled row and so needs only a few."""
        scores = [
            self._fit_label_model(Z[~held], s[~held], rng)(Z[held & (s == 1)])
            for held in held_out_masks(s, 3, rng)
        ]
        held_out = np.concatenate(scores) if scores else self._label_model(Z[s == 1])
        return float(max(expit(held_out).mean(), s.mean()))  # c is at least the labeled share

    def _refit(self, Z: Matrix, s: Array) -> Scorer:
        if self.case_control:
            target, weight = expit(self._score(Z)), 1.0 - s
        else:
            odds = np.exp(np.minimum(self._label_model(Z), 50))
            target, weight = np.clip((self._factor - 1) * odds, s, 1), None
        return LinearScorer(fit_logistic(with_intercept(Z), target, weight, ridge=self.ridge))

    def _score(self, Z: Matrix) -> Array:
        if self._refitted is not None:
            return self._refitted(Z)
        log_odds = self._label_model(Z)
        log_h = np.log(self._factor) + (log_odds if self.case_control else log_expit(log_odds))
        return capped_log_odds(log_h)
