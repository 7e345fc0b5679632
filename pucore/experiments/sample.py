"""The rows of a trial, and the simulation that makes labels from true classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pucore._core.arrays import Array, Seed
from pucore.data.labeling import Labeling, label_negatives, label_positives
from pucore.data.strategies import PointFunction
from pucore.experiments.knowledge import Knowledge
from pucore.review.sampling import draw_review


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    """Rows to learn from and rows to test on. A method sees only the first four fields.

    Attributes
    ----------
    X, s, knowledge, seed : the training rows, their labels, what else is known, and the seed.
    y : their true classes, for the oracle; −1 where unknown.
    labeling : the truth behind ``s``, if the labels were simulated.
    ceiling : the oracle's model: a "line" or a "curve" for a shape, else "line or trees".
    X_test, y_test, eta_test : the test rows, with their classes (or −1) and true η if known.
    best_rule : the log-odds of the best classifier at any point, if that is known.
    """

    X: Array
    s: Array
    knowledge: Knowledge = field(default_factory=Knowledge)
    seed: Seed = None
    y: Array | None = None
    labeling: Labeling | None = None
    ceiling: str = "line or trees"
    X_test: Array | None = None
    y_test: Array | None = None
    eta_test: Array | None = None
    best_rule: PointFunction | None = None

    @cached_property
    def ideal_accuracy(self) -> float:
        """The best rule's accuracy on the test rows, which no method can expect to beat."""
        assert self.best_rule is not None and self.X_test is not None
        return float(np.mean((self.best_rule(self.X_test) > 0) == self.y_test))

    def among(self, rows: Array) -> "Sample":
        """Some of the training rows, with only what a method may see of them."""
        known = self.knowledge
        negatives, groups = (v if v is None else v[rows] for v in (known.negatives, known.groups))
        review = known.review and known.review.among(rows)
        known = replace(known, negatives=negatives, groups=groups, review=review)
        return Sample(X=self.X[rows], s=self.s[rows], knowledge=known, seed=self.seed)

    def as_case_control(self) -> "Sample":
        """The labeled rows as a sample of their own, and then every row as an unlabeled one."""
        rows = np.append(np.flatnonzero(self.s == 1), np.arange(len(self.s)))
        copy, negatives = np.arange(len(rows)) < self.s.sum(), self.knowledge.negatives
        known = replace(self.knowledge, case_control=True)
        known = known if negatives is None else replace(known, negatives=negatives[rows])
        # A copy has no class, so that the oracle counts each row once.
        y = None if self.y is None else np.where(copy, -1, self.y[rows])
        s = copy.astype(np.int64)
        return replace(self, X=self.X[rows], s=s, y=y, labeling=None, knowledge=known)

    def reviewed(self, n: int) -> Self:
        """The sample with a review of ``n`` random rows, answered from the true classes."""
        if not n or self.y is None:
            return self
        drawn = draw_review(self.X, self.s, n, self.seed, negatives=self.knowledge.negatives)
        review = drawn.answered(self.y[drawn.rows])
        return replace(self, knowledge=replace(self.knowledge, review=review))


@dataclass(frozen=True)
class Simulation:
    """How true classes become labels. ``negatives`` is the share of negatives that is known.

    ``column`` is the one that ``sideways`` and the known negatives follow. ``options`` go to
    :func:`~pucore.label_positives`.
    """

    strategy: str
    kappa: float
    pi: float
    negatives: float = 0.0
    column: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def sample(self, X: Array, y: Array, seed: Seed, **known: Any) -> Sample:
        """Label the rows. ``known`` holds the other fields of their :class:`Knowledge`."""
        labeling = label_positives(
            X, y, self.strategy, self.kappa, self.pi, seed, column=self.column, **self.options
        )
        if self.negatives:
            known["negatives"] = label_negatives(
                X, y, self.negatives, self.kappa, seed, column=self.column
            )
        knowledge = Knowledge(**known)
        return Sample(X=X, s=labeling.s, knowledge=knowledge, seed=seed, y=y, labeling=labeling)
