"""LBE-MLP, as published and with our defaults. torch is loaded only when one is fitted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count, check_number
from pucore.methods.lbe.base import BaseLBE
from pucore.review.view import Review

if TYPE_CHECKING:
    from pucore.methods.lbe.network_training import NetworkPair

_M_STEPS = 10


@dataclass(kw_only=True, repr=False, eq=False)
class BaseNetworkLBE(BaseLBE):
    """The settings that both network forms have.

    Parameters
    ----------
    hidden : the widths of the tanh layers of h and of η.
    h_module, eta_module : torch modules to use instead, each giving one log-odds for each flat
        row. They are copied, and the last linear layer of η's copy starts at zero.
    propensity_columns : the columns that η may use; None for all, and [] for a constant η.
    max_iter : the most iterations. Each is at least one pass over the rows and ten Adam steps.
    batch_size : by default, all rows of a small table and about a thousand of a large one.
    device : where torch trains, such as "cuda". The fitted model lives on the CPU.
    standardize : False passes the columns on as they came, which suits images.
    """

    hidden: Sequence[int] = (16,)
    h_module: Any = None
    eta_module: Any = None
    propensity_columns: Sequence[int | str] | None = None
    max_iter: int = 24
    batch_size: int | None = None
    device: str = "cpu"
    standardize: bool = True

    @contextmanager
    def _networks(self, rng: np.random.Generator) -> Iterator["NetworkPair"]:
        """Check the settings, and make a user's modules repeatable while they are trained."""
        from pucore.methods.lbe.network_training import NetworkPair
        from pucore.methods.training.networks import seeded_layers

        check_count("max_iter", self.max_iter)
        modules, columns = (self.h_module, self.eta_module), self._eta_columns()
        with seeded_layers(rng, needed=any(module is not None for module in modules)):
            yield NetworkPair(self.hidden, *modules, columns, self.batch_size, self.device)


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
        from pucore.methods.lbe.network_training import StageLog

        tol = check_number("tol", self.tol, 0)
        rate = check_number("learning_rate", self.learning_rate, 0, ends="(]")
        with self._networks(rng) as pair:
            h, eta = pair.trainers(Z, rng, check_number("weight_decay", self.weight_decay, 0))
            history, rows = StageLog(h, eta, self.max_iter), np.arange(len(s))
            for batch in pair.iteration(rows, Z.shape[1], 2 * self.max_iter, rng):  # naive start
                h.step((expit(h.forward(Z[batch])) - s[batch]) / len(batch), rate)
            terms, converged = history.record(Z, s), False
            while history.iteration < self.max_iter and not converged:
                for batch in pair.iteration(rows, Z.shape[1], _M_STEPS, rng):
                    x, q = Z[batch], terms.q[batch]
                    h.step((expit(h.forward(x)) - q) / len(batch), rate)
                    eta.step(q * (expit(eta.forward(x)) - s[batch]) / len(batch), rate)
                before, terms = terms, history.record(Z, s)  # the E-step
                converged = bool(abs(terms.loss.mean() - before.loss.mean()) < tol)
        self._keep(history.stages, history.iteration, converged)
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

    weight_decay: float | None = None
    learning_rate: float | None = None

    def fit(self, X: Matrix, y: ArrayLike, review: Review | None = None) -> Self:
        """Fit to the labels s. A ``review`` of these rows decides which factor is h."""
        return self._fit_with(X, y, review=review)

    def _fit(
        self, Z: Matrix, s: Array, rng: np.random.Generator, review: Review | None = None
    ) -> None:
        from pucore.methods.lbe.network_training import Candidates, train_best

        settings = self.max_iter, self.weight_decay, self.learning_rate, self.class_prior
        with self._networks(rng) as pair:
            candidates = Candidates(pair, Z, s, rng, *settings, review)
            run, self.orientation_, fit_warnings = train_best(candidates)
        self._keep(run.stages, run.n_iter, run.converged)
        self.warnings_ += fit_warnings
        self._tried, self.began_at_line_ = run.tried, run.from_line
