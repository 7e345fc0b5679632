"""A fitted model as a plain function from scaled rows to scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from pucore._core.arrays import Array, Matrix
from pucore._core.logistic import linear_score

Scorer: TypeAlias = Callable[[Matrix], Array]
ValidationLoss: TypeAlias = Callable[[Scorer], float]  # a model's loss on held-out rows


@dataclass(frozen=True)
class LinearScorer:
    """A fitted linear model, intercept last."""

    coef: Array

    def __call__(self, Z: Matrix) -> Array:
        return linear_score(Z, self.coef)


@dataclass(frozen=True)
class ColumnScorer:
    """A scorer that was fitted to some of the columns."""

    scorer: Scorer
    columns: Array

    def __call__(self, Z: Matrix) -> Array:
        return self.scorer(Z[:, self.columns])
