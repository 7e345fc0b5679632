"""What LBE-LF knows or assumes beyond the labels, and the objective that follows from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from pucore._core.arrays import Array, Matrix
from pucore.methods.lbe.objective import Objective

_SPREAD = 5.0  # the ridge expects log-odds with about this standard deviation
ROWS_A_COLUMN = 4  # with fewer, as with words, h could learn each label by heart
_EVEN_RIDGE = 300.0  # on the slopes of an η that is taken to be nearly constant
_GUESS_WEIGHT = 3.0  # a guessed label rate may well be off by a factor of two
_PRIOR_WEIGHT = 20.0  # for each row: a given prior costs about 10·(mean h − α)²
_ANCHOR_ROWS = 500  # an anchor weighs as much as this many rows, so that more labels overrule it


@dataclass(frozen=True)
class Assumptions:
    """The arguments of :class:`LBEClassifier`, checked. ``eta_columns`` holds positions."""

    class_prior: float | None = None
    eta_columns: Array | None = None
    typical_label_rate: float | None = None
    assume_gap: bool = True
    assume_uniform: bool = True

    def without_prior(self) -> Self:
        return replace(self, class_prior=None)

    def objective(
        self,
        design: Matrix,
        s: Array,
        verdicts: Array | None = None,
        *,
        even: bool = False,
        anchor: Array | None = None,
    ) -> Objective:
        """``even`` holds η nearly constant, and ``anchor`` holds h near those coefficients."""
        cells = design.data if sparse.issparse(design) else design.ravel("K")
        squares = cells @ cells
        ridge = np.full((2, design.shape[1]), max(squares / len(s) - 1, 1) / _SPREAD**2)
        ridge *= max(1, ROWS_A_COLUMN * design.shape[1] / len(s))
        if even:
            ridge[1] = _EVEN_RIDGE
        ridge[:, -1] = 1 / _SPREAD**2
        free = np.ones_like(ridge)
        if self.eta_columns is not None:
            free[1, :-1] = np.isin(np.arange(design.shape[1] - 1), self.eta_columns)
        objective = Objective(design, s, ridge, free, verdicts=verdicts)
        if anchor is not None:
            weight = _ANCHOR_ROWS / max(len(s), 2 * _ANCHOR_ROWS)
            objective = replace(objective, anchor=expit(design @ anchor), anchor_weight=weight)
        if (prior := self.class_prior) is not None:
            return replace(objective, prior=prior, prior_weight=_PRIOR_WEIGHT * len(s) * prior**2)
        if self.typical_label_rate is not None and verdicts is None:
            guess = min(s.mean() / self.typical_label_rate, (1 + s.mean()) / 2)
            return replace(objective, prior=guess, prior_weight=_GUESS_WEIGHT)
        return objective
