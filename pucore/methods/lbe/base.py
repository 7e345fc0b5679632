"""What the LBE estimators with two learned factors share, such as their history and mirror."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore.methods.base import PropensityClassifier, hidden_chance
from pucore.methods.training.scorers import Scorer
from pucore.review.view import Review

_HISTORY_NUMBERS = 10_000_000  # a larger model records only every few iterations


@dataclass(frozen=True)
class Stage:
    """The log-odds of h and of η at one iteration of a fit."""

    h: Scorer
    eta: Scorer
    log_likelihood: float


@dataclass(frozen=True)
class Orientation:
    """Which ``rule`` decided that h is h and not η, and whether the mirror is about as good."""

    rule: str
    explanation: str
    ambiguous: bool = False

    @classmethod
    def by(cls, rule: str, ambiguous: bool = False) -> Self:
        return cls(rule, EXPLANATIONS[rule], ambiguous)


EXPLANATIONS = {
    "review": "h is the factor that agrees with the verdicts of the review.",
    "columns": "η is the factor that was limited to the columns that you named.",
    "prior": "h is the factor that agrees with the class prior that you gave.",
    "gap": "It assumes that the classes part at a gap in the data: h is the factor whose boundary "
    "runs through one.",
    "constant": "It assumes that labeling is nearly uniform, as the labels do not deny it.",
    "fewer-positives": "No gap in the data tells the factors apart, so it assumes that h is the "
    "one that calls fewer rows positive.",
    "start": "h is the factor that began as the naive classifier. The labels fit the mirrored "
    "reading equally well, and nothing here checks which is right.",
    "mirrored": "This is the mirrored reading: h and η have traded places.",
}


def verdicts_of(review: Review | None) -> Array | None:
    """Each row's verdict, or NaN if it was not checked; None if no row was."""
    return None if review is None or not review.checked.any() else review.verdicts


def recording_stride(parameters: int, iterations: int) -> int:
    """How many iterations apart a model of this size may be recorded."""
    return 1 + parameters * iterations // _HISTORY_NUMBERS


class BaseLBE(PropensityClassifier):
    """Labeling bias estimation: learns h and η together from P(s=1|x) = h(x)·η(x).

    Gong, Wang, Liu, Han, You, Yang and Tao, "Instance-Dependent Positive and Unlabeled Learning
    With Labeling Bias Estimation". The likelihood needs labeled and unlabeled rows from one
    sample, so there is no case-control form.

    Attributes
    ----------
    log_likelihood_ : the mean log-likelihood of s at each recorded iteration.
    n_iter_ : the number of iterations of the fit that was kept.
    orientation_ : the :class:`Orientation`.
    """

    orientation_: Orientation
    _keeps_sparse = True
    _is_mirror = False
    _tried: Sequence[Stage] = ()

    def staged_predict(self, X: Matrix) -> Iterator[tuple[Array, Array, Array]]:
        """Yield h, η and P(y=1 | x, s=0) at each recorded iteration, to replay the fit."""
        Z = self._scaled(X)
        for stage in self._stages:
            a, b = stage.h(Z), stage.eta(Z)
            yield expit(a), expit(b), hidden_chance(a, b)

    def with_discarded_stages(self) -> Self:
        """A copy whose history also has the iterations that were tried and then discarded."""
        other = copy.copy(self)
        if self._tried and not self._is_mirror:
            other._stages = list(self._tried)
            other.log_likelihood_ = np.array([stage.log_likelihood for stage in self._tried])
        return other

    def mirrored(self) -> Self:
        """A copy in which h and η have traded places. It fits the labels exactly as well."""
        other = copy.copy(self)
        other._stages = [Stage(stage.eta, stage.h, stage.log_likelihood) for stage in self._stages]
        other.class_prior_, other._mirror_prior = self._mirror_prior, self.class_prior_
        other.orientation_ = Orientation.by("mirrored", ambiguous=True)
        other._is_mirror = not self._is_mirror
        other.warnings_ = []
        return other

    def _keep(self, stages: list[Stage], n_iter: int, converged: bool) -> None:
        """Store a fit's history, whose last stage is the model."""
        self._stages = stages
        self.log_likelihood_ = np.array([stage.log_likelihood for stage in stages])
        self.n_iter_, self.converged_ = n_iter, converged

    def _orientation_by_start(self) -> Orientation:
        if self._eta_columns() is None:
            return Orientation.by("start", ambiguous=True)
        return Orientation.by("columns")

    def _score(self, Z: Matrix) -> Array:
        return self._stages[-1].h(Z)

    def _propensity_score(self, Z: Matrix) -> Array:
        return self._stages[-1].eta(Z)

    def _check_fit(self, Z: Matrix, s: Array) -> None:
        super()._check_fit(Z, s)
        h, eta = expit(self._score(Z)), expit(self._propensity_score(Z))
        self._mirror_prior = float(eta.mean())
        if h @ eta > 0.93 * h.sum():
            self._warn(
                "eta-near-one",
                "η is near 1 for all positives, so the fit finds almost no hidden ones. Either "
                "there are none, or only the clearest cases were labeled and the rest are missed. "
                "Giving the class prior would settle it.",
            )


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
    weight_decay: float | None = None
    learning_rate: float | None = None

    @property
    def has_own_modules(self) -> bool:
        return self.h_module is not None or self.eta_module is not None
