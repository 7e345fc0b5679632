"""PU learning with a selection bias (Kato, Teshima and Honda, 2019)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore._core.logistic import fit_logistic, with_intercept
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.risk import Risk, marginal_weights
from pucore.methods.training.scorers import LinearScorer
from pucore.methods.training.selection import cross_validated

_PENALTIES = (1.0, 0.1, 0.01, 0.001)


@dataclass(kw_only=True, repr=False, eq=False)
class PUSBClassifier(TrainedClassifier):
    """Ranks rows by the logistic uPU risk, and calls the top share α of the population positive.

    The threshold comes from the training rows, so a prediction does not depend on the rows that
    are passed with it. The linear model is solved exactly, with ``weight_decay_`` chosen by
    cross-validation unless ``weight_decay`` is given; a network, or ``loss="sigmoid"``, is trained
    by nnPU's rule. The other settings are those of
    :class:`~pucore.methods.training.classifier.TrainedClassifier`.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "confident", random_state=0).s
    >>> model = pucore.PUSBClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    hidden: Sequence[int] = ()
    loss: str = "logistic"

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        positive, marginal = self._weights(Z, s, rng)
        if self.loss == "logistic" and self._is_linear(self.module):
            self._solve(Z, s, rng)
            self._threshold = 0.0
        else:
            self._minimize(Z, s, Risk(positive, marginal, self.loss, beta=0.0), rng)
            self._threshold = top_share_threshold(self._scorer(Z)[marginal > 0], self.class_prior_)

    def _solve(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        penalties: Sequence[float] = _PENALTIES
        if self.weight_decay is not None:
            penalties = [check_number("weight_decay", self.weight_decay, 0, ends="(]")]
        path, prior = partial(self._path, penalties=penalties), self.class_prior_
        self.weight_decay_ = cross_validated(penalties, path, Z, s, prior, self.case_control, rng)
        self._scorer = LinearScorer(next(self._path(Z, s, [self.weight_decay_])))
        self.n_iter_ = 1

    def _path(self, Z: Matrix, s: Array, penalties: Sequence[float]) -> Iterator[Array]:
        """Minimise E_M log(1 + e^g) − α·E_L g + ½·penalty·‖w‖², and move the threshold to 0."""
        design, marginal = with_intercept(Z), marginal_weights(s, self.case_control)
        pull = design.T @ (self.class_prior_ * s / s.sum())
        coef = np.zeros(design.shape[1])
        for penalty in penalties:
            coef = fit_logistic(design, 0 * s, marginal, ridge=penalty, start=coef, pull=pull)
            threshold = top_share_threshold((design @ coef)[marginal > 0], self.class_prior_)
            yield np.append(coef[:-1], coef[-1] - threshold)

    def _score(self, Z: Matrix) -> Array:
        return self._scorer(Z) - self._threshold


def top_share_threshold(scores: Array, share: float) -> float:
    """A threshold that this share of the scores exceeds, halfway between two of them."""
    below = int(np.clip(round(len(scores) * (1 - share)), 1, max(len(scores) - 1, 1)))
    return float(np.sort(scores)[below - 1 : below + 1].mean())
