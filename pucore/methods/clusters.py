"""A baseline that clusters the rows, and uses the labels only to pick the positive cluster."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans, vq

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import linear_score
from pucore.methods.base import PUClassifier


@dataclass(kw_only=True, repr=False, eq=False)
class ClusterClassifier(PUClassifier):
    """Splits the rows by 2-means, and calls the cluster with the larger share of labels positive.

    The score is the log-odds of two round Gaussians of equal weight at the centres. ``n_init``
    starts are tried. ``class_prior`` is not used.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> model = pucore.ClusterClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]])
    array([1, 0])
    """

    n_init: int = 5

    _uses_prior = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        starts = check_count("n_init", self.n_init)
        if not np.ptp(Z, axis=0).any():
            self._coef = np.append(np.zeros(Z.shape[1]), -1)
            return
        fits = []
        for _ in range(starts):
            checkpoint()
            far = np.sum((Z - (first := rng.choice(Z))) ** 2, axis=1)  # as in k-means++
            start = np.array([first, rng.choice(Z, p=far / far.sum())])
            centres = kmeans(Z, start)[0]  # four times as fast as scikit-learn's on small data
            fits.append((centres, *vq(Z, centres)))
        centres, cluster, _ = min(fits, key=lambda fit: fit[2] @ fit[2])
        rates = np.bincount(cluster, s) / np.bincount(cluster)
        negative, positive = centres[np.argsort(rates)]
        distance = np.linalg.norm(positive - negative)
        along = (Z - centres[cluster]) @ (positive - negative) / distance
        slopes = (positive - negative) / max(along.var(), distance**2 / 1000)
        self._coef = np.append(slopes, -slopes @ (positive + negative) / 2)

    def _score(self, Z: Matrix) -> Array:
        return linear_score(Z, self._coef)
