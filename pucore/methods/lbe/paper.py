"""LBE-LF exactly as published: Algorithm 1, EM whose M-step is taken with Adam."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import check_count, check_number
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import fit_logistic, with_intercept
from pucore.methods.lbe.base import BaseLBE, Stage, recording_stride
from pucore.methods.lbe.likelihood import row_terms
from pucore.methods.training.descent import Adam
from pucore.methods.training.scorers import LinearScorer


@dataclass(kw_only=True, repr=False, eq=False)
class PaperLBEClassifier(BaseLBE):
    """LBE with logistic h and η, by the paper's Algorithm 1 with nothing added.

    h starts as the naive classifier and η's parameters at zero. The paper does not say how long
    an M-step is; one step at Adam's default size of 0.001 would barely leave the start.

    Parameters
    ----------
    propensity_columns : the columns that η may use; None for all, and [] for a constant η.
    max_iter : the most EM iterations.
    m_steps, learning_rate : the number and size of the Adam steps in one M-step.
    tol : EM stops when an iteration changes the mean log-likelihood by less.
    class_prior : only reported back; the algorithm has no use for it.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "confident", random_state=0).s
    >>> model = pucore.PaperLBEClassifier(random_state=0).fit(X, s)
    >>> model.predict([[3, 0], [-3, 0]]), model.predict_propensity(X).shape
    (array([1, 0]), (200,))
    """

    propensity_columns: Sequence[int | str] | None = None
    max_iter: int = 100
    m_steps: int = 20
    learning_rate: float = 0.01
    tol: float = 1e-4

    _uses_prior = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        max_iter = check_count("max_iter", self.max_iter)
        m_steps = check_count("m_steps", self.m_steps)
        tol = check_number("tol", self.tol, 0)
        adam, rate = Adam(), check_number("learning_rate", self.learning_rate, 0, ends="(]")
        design, columns = with_intercept(Z), self._eta_columns()
        theta = np.stack([fit_logistic(design, s), np.zeros(design.shape[1])])
        free = np.ones_like(theta)
        if columns is not None:
            free[1, :-1] = np.isin(np.arange(Z.shape[1]), columns)
        stages, stride, before = [], recording_stride(theta.size, max_iter), -np.inf
        for iteration in range(max_iter + 1):
            terms = row_terms(design @ theta[0], design @ theta[1], s)  # the E-step
            stage = Stage(LinearScorer(theta[0]), LinearScorer(theta[1]), -terms.loss.mean())
            converged = abs(stage.log_likelihood - before) < tol
            if converged or iteration == max_iter:
                break
            if iteration % stride == 0:
                stages.append(stage)
            checkpoint()
            for _ in range(m_steps):
                theta = theta - adam.step(free * m_step_gradient(design, theta, s, terms.q), rate)
            before = stage.log_likelihood
        self._keep([*stages, stage], iteration, bool(converged))
        self.orientation_ = self._orientation_by_start()


def m_step_gradient(design: Matrix, theta: Array, s: Array, q: Array) -> Array:
    """The gradient of the M-step's loss: h is fitted to q, and η to s with weights q."""
    h, eta = expit(design @ theta[0]), expit(design @ theta[1])
    return np.stack([(h - q) @ design, (q * (eta - s)) @ design]) / len(s)
