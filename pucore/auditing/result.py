"""The result of an audit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from pucore._core.arrays import Array
from pucore._core.display import Displayed
from pucore.auditing.question import AuditQuestion, audited_rows
from pucore.preparation.problem import Problem
from pucore.preparation.row_groups import RowGroup, aim_at, row_groups
from pucore.review.audit.estimates import AuditFigure, Ranges, estimate, figure_of, group_finds
from pucore.review.audit.figures import AuditedRows
from pucore.review.audit.forecast import forecast_widths
from pucore.review.count import hidden_count, too_early

METRICS = ("auc", "average_precision", "precision", "recall")
FORECAST_SIZES = (50, 150, 500, 1500)
_LABEL_RATES, _MOST_HIDDEN = (0.8, 0.5, 0.2), 0.5


@dataclass(frozen=True)
class AuditedGroup:
    """The rows with one ``value`` in a ``column``. A gap is their figure minus that of all others.

    ``found`` counts the random checks' finds. The label rate is the share of the group's positives
    that has a label, and the recall the share that is flagged.
    """

    column: str
    value: str
    rows: int
    labeled: int
    found: int
    hidden: AuditFigure
    label_rate: AuditFigure
    label_rate_gap: AuditFigure
    recall: AuditFigure
    recall_gap: AuditFigure


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Displayed):
    """A score's ``metrics`` and the ``groups``' figures, on the labels and as they really are."""

    problem: Problem
    question: AuditQuestion
    rows: AuditedRows
    row_groups: list[RowGroup]
    notes: list[str]

    @classmethod
    def of(cls, problem: Problem, question: AuditQuestion) -> Self:
        groups = row_groups(problem, question.by)
        rows, notes = audited_rows(problem, question, groups)
        return cls(problem, question, rows, groups, notes)

    @cached_property
    def _true_classes(self) -> Array | None:
        y = self.problem.y
        return None if y is None else np.where(self.problem.marked, 1, np.where(y < 0, np.nan, y))

    @cached_property
    def ranges(self) -> Ranges:
        review, seed = self.problem.review, self.problem.settings.seed
        return estimate(self.rows, review, seed, self._true_classes)

    @cached_property
    def on_labels(self) -> dict[str, Array]:
        return self.rows.figures(self.rows.labeled[None])

    @cached_property
    def truth(self) -> dict[str, float] | None:
        """The metrics by the true classes, if every row has one."""
        if self._true_classes is None or np.isnan(self._true_classes).any():
            return None
        found = self.rows.figures(self._true_classes[None])
        return {name: float(found[name][0]) for name in METRICS if name in found}

    @property
    def basis(self) -> Literal["checks", "truth", "labels"]:
        """With "labels", the figures have no estimate, and their ends are sure bounds."""
        if self.problem.review.random:
            return "checks"
        return "labels" if np.isnan(self.positives.estimate) else "truth"

    @property
    def metrics(self) -> dict[str, AuditFigure]:
        return {name: figure_of(name, self.ranges, self.on_labels) for name in METRICS}

    @property
    def positives(self) -> AuditFigure:
        """Their number, or with weights their total in the population."""
        return figure_of("positives", self.ranges, self.on_labels)

    @cached_property
    def groups(self) -> list[AuditedGroup]:
        names = ("hidden", "label_rate", "label_rate_gap", "group_recall", "group_recall_gap")
        finds = group_finds(self.rows, self.problem.review).tolist()
        return [
            AuditedGroup(
                *(column, value, int(rows.sum()), int(self.rows.labeled[rows].sum()), finds[index]),
                *(figure_of(name, self.ranges, self.on_labels, index) for name in names),
            )
            for index, (column, value, rows) in enumerate(self.row_groups)
        ]

    @cached_property
    def supposed_counts(self) -> list[float]:
        """The numbers of hidden positives to forecast for: measured, given, or a wide spread."""
        problem, review = self.problem, self.problem.review
        if (count := hidden_count(review)) and count.estimate and not too_early(review):
            return [count.estimate]
        if problem.class_prior:
            return [problem.implied_hidden(problem.marked, problem.class_prior)]
        most = _MOST_HIDDEN * review.unlabeled.sum()
        return sorted({min(problem.marked.sum() * (1 / rate - 1), most) for rate in _LABEL_RATES})

    @cached_property
    def forecast(self) -> dict[str, Array]:
        """Each figure's width, by supposed count and then by size, with the checks aimed."""
        unlabeled, aim = self.problem.review.unlabeled, aim_at(self.row_groups)
        widths = [
            forecast_widths(self.rows, unlabeled, hidden, FORECAST_SIZES, aim)
            for hidden in self.supposed_counts
        ]
        return {name: np.array([each[name] for each in widths]) for name in widths[0]}
