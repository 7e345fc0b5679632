"""What an audit is asked, and the columns of the table that this names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_number
from pucore._core.wording import DataWarning, counted, quoted
from pucore.preparation.problem import Problem
from pucore.preparation.row_groups import RowGroup, other_column
from pucore.review.audit.figures import AuditedRows
from pucore.tables.label_values import LabelValues


@dataclass(frozen=True, kw_only=True)
class AuditQuestion:
    """The columns to audit, and the words in which to report on them.

    Attributes
    ----------
    score : numbers that are higher for positives, or yes/no calls.
    threshold : a row is flagged if its score is at least this.
    by : the columns whose groups are compared.
    weights : a survey's weights.
    cases, known_as : the user's words for the positives and for the labeled ones, such as "people
        with diabetes" and "diagnosed".
    """

    score: str | None = None
    threshold: float | None = None
    by: Sequence[str] = ()
    weights: str | None = None
    cases: str | None = None
    known_as: str | None = None

    def __post_init__(self) -> None:
        by = [self.by] if isinstance(self.by, str) else self.by or ()
        object.__setattr__(self, "by", tuple(by))
        if self.threshold is not None:
            check_number("The threshold", self.threshold, -math.inf)
            if self.score is None:
                raise InputError("A threshold needs a column of scores. Name it with --score.")


def as_in_table(question: AuditQuestion, problem: Problem) -> AuditQuestion:
    """The question with its columns spelled as the table spells them."""
    column = problem.table.column
    score, weights = (name and column(name) for name in (question.score, question.weights))
    return replace(question, score=score, weights=weights, by=list(map(column, question.by)))


def without_weights(problem: Problem, question: AuditQuestion) -> Problem:
    """A survey's weights are no feature of its rows."""
    if question.weights is None or problem.features.shape[1] == 1:
        return problem
    column = other_column(problem, question.weights)
    return replace(problem, features=problem.features.drop(columns=column, errors="ignore"))


def audited_rows(
    problem: Problem, question: AuditQuestion, groups: Sequence[RowGroup]
) -> tuple[AuditedRows, list[str]]:
    """The arrays for the statistics, and notes on how the score was read."""
    n, notes = len(problem.marked), list[str]()
    members = np.array([group.rows for group in groups], dtype=bool).reshape(-1, n).T
    weights = np.ones(n) if question.weights is None else _weights(problem, question.weights)
    if question.weights is not None:
        notes.append(
            "The figures are weighted to the population. Their intervals leave out the survey's "
            "own sampling error, and its strata and clusters."
        )
    score = flagged = None
    if question.score is not None:
        score, flagged = _score(problem, question.score, question.threshold, notes)
    return AuditedRows(problem.marked, weights, members, score, flagged), notes


def _weights(problem: Problem, name: str) -> Array:
    table, column = problem.table, other_column(problem, name)
    if table.frame[column].dtype.kind not in "iuf":
        raise InputError(f"{quoted(column)} is not a column of numbers. Choose other weights.")
    weights = table.frame[column].to_numpy(float)
    if len(faults := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise InputError(
            f"The weight {quoted(column)} is blank or negative in {counted(len(faults), 'row')}, "
            f"first in row {table.numbers[faults[0]]:,}. Give such a row 0 to leave it out."
        )
    if not weights @ problem.marked:
        raise InputError(f"Every labeled row has the weight 0 in {quoted(column)}. Choose another.")
    return weights


def _score(
    problem: Problem, name: str, threshold: float | None, notes: list[str]
) -> tuple[Array, Array | None]:
    """Each row's score, and whether it is flagged. A row with no score ranks last."""
    column = other_column(problem, name)
    if (values := problem.table.frame[column]).dtype.kind in "iuf":
        score = values.to_numpy(float)
        if (blank := np.isnan(score)).any():
            rows = f"{quoted(column)} is blank in {counted(blank.sum(), 'row')}"
            notes.append(DataWarning(f"{rows}. A blank ranks last, and is never flagged."))
        threshold = 1 if threshold is None and np.isin(score[~blank], (0, 1)).all() else threshold
        score = np.where(blank, -np.inf, score)
    else:
        levels = LabelValues.of(problem.table, column)
        yes = levels.affirmative() or levels.find(problem.settings.positive[0])
        if yes is None or len(levels.values) - levels.blank.any() > 2:
            raise InputError(
                f"{quoted(column)} holds neither numbers nor calls such as yes and no. Write its "
                "values as those, or choose another column."
            )
        if threshold is not None:
            raise InputError(f"{quoted(column)} holds calls already. Leave out the threshold.")
        score, threshold = 1.0 * levels.rows_with([yes]), 1
    if score.min() == score.max():
        raise InputError(f"{quoted(column)} is the same in every row. Choose another score.")
    if threshold is not None and threshold > score.max():
        raise InputError(
            f"No row is flagged, since {quoted(column)} is at most {score.max():g}. Lower the "
            "threshold."
        )
    return score, None if threshold is None else score >= threshold
