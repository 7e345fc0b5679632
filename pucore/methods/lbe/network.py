"""LBE-MLP, as published and with our defaults. torch is loaded only when one is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_number
from pucore.methods.lbe.base import BaseNetworkLBE
from pucore.review.view import Review


@dataclass(kw_only=True, repr=False, eq=False)
class PaperLBENetworkClassifier(BaseNetworkLBE):
    """LBE with a network for each of h and η, by the paper's Algorithm 1 with nothing added.

    The paper picks ``weight_decay`` from 0.1 to 0.0001 by accuracy on true classes, which a
    method may not see, so it is a plain setting here. EM stops when an iteration changes the
    mean log-likelihood by less than ``tol``. See :class:`BaseNetworkLBE` for the other settings.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "confident", random_state=0).s
    >>> model = pucore.PaperLBENetworkClassifier(max_iter=20, random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]]), model.predict_propensity(X).shape
    (array([1, 0]), (200,))
    """

    hidden: Sequence[int] = (10,)
    weight_decay: float = 1e-3
    learning_rate: float = 0.01
    max_iter: int = 100
    tol: float = 1e-4

    _uses_prior = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        from pucore.methods.lbe.network_training import NetworkPair
        from pucore.methods.training.networks import seeded_layers

        tol = check_number("tol", self.tol, 0)
        rate = check_number("learning_rate", self.learning_rate, 0, ends="(]")
        with seeded_layers(rng, needed=self.has_own_modules):
            pair = NetworkPair(self, Z, self._eta_columns(), rng, self.weight_decay)
            h, eta, rows = pair.h, pair.eta, np.arange(len(s))
            for batch in pair.iteration(rows, steps=2 * self.max_iter):  # the naive start
                h.step((expit(h.forward(Z[batch])) - s[batch]) / len(batch), rate)
            terms, converged = pair.record(s), False
            while pair.n_iter < self.max_iter and not converged:
                for batch in pair.iteration(rows):
                    x, q = Z[batch], terms.q[batch]
                    h.step((expit(h.forward(x)) - q) / len(batch), rate)
                    eta.step(q * (expit(eta.forward(x)) - s[batch]) / len(batch), rate)
                before, terms = terms, pair.record(s)  # the E-step
                converged = bool(abs(terms.loss.mean() - before.loss.mean()) < tol)
        self._keep(pair.stages, pair.n_iter, converged)
        self.orientation_ = self._orientation_by_start()


@dataclass(kw_only=True, repr=False, eq=False)
class LBENetworkClassifier(BaseNetworkLBE):
    """LBE with a network for each of h and η, which stay linear unless the labels need curves.

    It trains two candidates and compares them on held-out labels: networks that correct the
    ``lbe-lf`` fit, and networks from scratch, which must do clearly better to be kept. With your
    own modules it trains those from scratch.

    ``weight_decay`` and ``learning_rate`` follow by default from the number of rows and weights.
    See :class:`BaseNetworkLBE` for the other settings. ``began_at_line_`` says which was kept.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "sideways", random_state=0).s
    >>> model = pucore.LBENetworkClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]]), model.predict_propensity(X).shape
    (array([1, 0]), (200,))
    """

    def fit(self, X: Matrix, y: ArrayLike, review: Review | None = None) -> Self:
        """Fit to the labels s. A ``review`` of these rows decides which factor is h."""
        return self._fit_with(X, y, review=review)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, review: Review | None = None
    ) -> None:
        from pucore.methods.lbe.network_training import Candidates
        from pucore.methods.training.networks import seeded_layers

        with seeded_layers(rng, needed=self.has_own_modules):
            candidates = Candidates(self, Z, s, self._eta_columns(), rng, review)
            run, self.orientation_, fit_warnings = candidates.train_best()
        self._keep(run.stages, run.n_iter, run.converged)
        self.warnings_ += fit_warnings
        self._tried, self.began_at_line_ = run.tried, run.from_line
