"""The peer libraries' models, each as one call from training rows to 0/1 predictions.

They need the ``peers`` extra. Both libraries leave scaling to the caller, so both get
standardised columns.
"""

import numpy as np
from pu_toolbox.estimators.bias_aware.lbe import LBEClassifier
from pulearn import NNPUClassifier
from pulearn.priors import ScarEMPriorEstimator

from pucore._core.arrays import Array
from pucore._core.scaling import Scaler


def pulearn_nnpu(X: Array, s: Array, X_test: Array, class_prior: float | None = None) -> Array:
    """pulearn's linear nnPU at its defaults, with pulearn's own estimate if no prior is given."""
    scaler = Scaler.fit(X)
    Z = scaler(X)
    if class_prior is None:
        class_prior = ScarEMPriorEstimator().estimate(Z, s).pi
    model = NNPUClassifier(prior=class_prior, random_state=0).fit(Z, s)
    return (model.predict(scaler(X_test)) == 1).astype(np.int64)


def pu_toolbox_lbe(X: Array, s: Array, X_test: Array) -> Array:
    """pu-toolbox's linear LBE at its defaults."""
    scaler = Scaler.fit(X)
    model = LBEClassifier().fit(scaler(X), s)
    return (model.predict(scaler(X_test)) == 1).astype(np.int64)
