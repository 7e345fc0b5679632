"""Non-negative PU learning (Kiryo, Niu, du Plessis and Sugiyama, 2017)."""

from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore.methods.training.risk import Risk
from pucore.methods.upu import UPUClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class NNPUClassifier(UPUClassifier):
    """uPU that backs off whenever its estimate of the negatives' risk falls below −``beta``.

    Such a step raises that estimate, at ``gamma`` times the usual gradient. ``loss`` is "sigmoid",
    whose scores are not calibrated, or "logistic". The other settings are those of
    :class:`~pucore.methods.training.classifier.TrainedClassifier`.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.NNPUClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    beta: float = 0.0
    gamma: float = 1.0

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        risk = Risk(*self._weights(Z, s, rng), self.loss, self.beta, self.gamma)
        self._minimize(Z, s, risk, rng)
