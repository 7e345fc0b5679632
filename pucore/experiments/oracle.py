"""The oracle, or supervised ceiling: the one model that is trained on the true classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError
from pucore._core.logistic import fit_logistic, with_intercept
from pucore._core.trees import LabelForest
from pucore.data.strategies import fitted_log_odds
from pucore.experiments.sample import Sample
from pucore.methods.base import PUClassifier, quiet_fits
from pucore.methods.naive import NaiveClassifier
from pucore.methods.training.scorers import LinearScorer, Scorer

ORACLE = "oracle"


@dataclass(kw_only=True, repr=False, eq=False)
class _CurveClassifier(PUClassifier):
    """The classifier behind the labeling strategies, which can bend in the plane."""

    standardize: bool = False

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        self._log_odds = fitted_log_odds(Z, s)

    def _score(self, Z: Matrix) -> Array:
        return self._log_odds(Z)


@dataclass(kw_only=True, repr=False, eq=False)
class _LineOrTrees(PUClassifier):
    """A logistic regression, or trees if they get more held-out rows right."""

    groups: Array | None = None

    _keeps_sparse = True

    def _fit(self, Z: Matrix, s: Array, rng: np.random.Generator) -> None:
        forest = LabelForest.fit(Z, s, rng, groups=self.groups)
        trees, line = (np.mean((f > 0) == s) for f in (forest.out_of_bag, forest.linear_out_of_bag))
        self._log_odds: Scorer = forest.log_odds
        if line >= trees:
            self._log_odds = LinearScorer(fit_logistic(with_intercept(Z), s))

    def _score(self, Z: Matrix) -> Array:
        return self._log_odds(Z)


_CEILINGS: dict[str, Any] = {
    "line": NaiveClassifier,
    "curve": _CurveClassifier,
    "line or trees": _LineOrTrees,
}


@quiet_fits()
def fit_oracle(sample: Sample) -> PUClassifier:
    """Fit the model that ``sample.ceiling`` names to the rows whose class is known."""
    if sample.y is None:
        raise InputError("oracle needs the true classes. Name their column, or leave it out.")
    known = sample.y >= 0
    X, y = (sample.X, sample.y) if known.all() else (sample.X[known], sample.y[known])
    groups = sample.knowledge.groups
    told = {} if groups is None else {"groups": groups[known]}
    model = _CEILINGS[sample.ceiling](random_state=sample.seed, **told).fit(X, y)
    model.class_prior_ = float(y.mean())
    return model
