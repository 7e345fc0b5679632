"""LBE-LF with our defaults."""

from collections.abc import Sequence

import numpy as np

from pucore.arrays import Array, Matrix, Seed
from pucore.logistic import fit_logistic, with_intercept
from pucore.methods.lbe.base import BY_COLUMNS, BaseLBE, LinearFactor, Orientation, Stage
from pucore.methods.lbe.objective import Objective


class LBEClassifier(BaseLBE):
    """LBE with logistic h and η, from several starts, with h the factor that follows a gap."""

    def __init__(
        self,
        *,
        propensity_columns: Sequence[int | str] | None = None,
        max_iter: int = 100,
        class_prior: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.propensity_columns = propensity_columns
        self.max_iter = max_iter
        self.class_prior = class_prior
        self.random_state = random_state

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        design, columns = with_intercept(Z), self._eta_columns()
        free = np.ones((2, design.shape[1]))
        if columns is not None:
            free[1, :-1] = np.isin(np.arange(Z.shape[1]), columns)
        objective = Objective(design, s, np.full(free.shape, 0.1), free)
        naive = fit_logistic(design, s)
        splits = rng.normal(size=(3, len(naive))) / np.sqrt(len(naive))
        starts = [np.array([naive + split, naive - split]) * free for split in splits]
        best = min((objective.minimize(t, self.max_iter) for t in starts), key=lambda f: f.value)

        def gap(coef: Array) -> float:
            score = design @ coef
            return np.abs(score).mean() / (score.std() + 1e-9) * (0.1 < np.mean(score > 0) < 0.9)

        swap = columns is None and gap(best.theta[1]) > gap(best.theta[0])
        stages = [
            Stage(LinearFactor(theta[int(swap)]), LinearFactor(theta[1 - swap]), likelihood)
            for theta, likelihood in best.path
        ]
        self._keep(stages, len(stages), best.converged)
        by_gap = Orientation("gap", "h is the factor whose boundary runs through a gap.", False)
        self.orientation_ = by_gap if columns is None else BY_COLUMNS
