"""Unbiased PU learning (du Plessis, Niu and Sugiyama, 2014 and 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore.methods.training.classifier import TrainedClassifier
from pucore.methods.training.risk import Risk


@dataclass(kw_only=True, repr=False, eq=False)
class UPUClassifier(TrainedClassifier):
    """Minimises α·E_L ℓ(g) + E_M ℓ(−g) − α·E_L ℓ(−g), whose mean is the supervised risk.

    ``loss`` is "sigmoid", whose scores are not calibrated, or "logistic". The other settings are
    those of :class:`~pucore.methods.training.classifier.TrainedClassifier`.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.UPUClassifier(class_prior=0.5, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    hidden: Sequence[int] = ()
    loss: str = "sigmoid"

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        self._minimize(Z, s, Risk(*self._weights(Z, s, rng), self.loss), rng)
