"""The review of a user's table: drawing its rows, and its sheets in and out."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pucore._core.errors import InputError
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.comparison.samples import table_sample
from pucore.review.drawing import ReviewSample, draw_review
from pucore.review.sheet import read_sheet, write_sheet
from pucore.review.verdicts import BLANK, NO, UNSURE, YES, Check, Review, check_review
from pucore.tables.export import to_csv
from pucore.tables.reading.source import Source
from pucore.tables.roles import holds_scores

Verdicts: TypeAlias = Source | pd.DataFrame | Review | Sequence[Any] | None


def with_verdicts(problem: Problem, verdicts: Verdicts) -> Problem:
    """Pool sheets, or reviews of the table's rows, with those that the problem has."""
    several = isinstance(verdicts, list | tuple)
    given: Any = verdicts if several else [] if verdicts is None else [verdicts]
    if given:
        _refuse_simulation(problem)
    review, names = problem.review, list(problem.sheets)
    for number, source in enumerate(given, start=1):
        if isinstance(source, Review):
            review = review.with_checks(_of_this_table(source, review).checks)
            continue
        if isinstance(source, ReviewSample):
            raise InputError("The sample has no verdicts yet. Pass sample.answered(verdicts).")
        name = fspath(source) if isinstance(source, str | PathLike) else f"sheet-{number}.csv"
        sheet = to_csv(source) if isinstance(source, pd.DataFrame) else source
        review = read_sheet(review, problem.table.cells, sheet, name)
        names.append(name)
    return replace(problem, review=review, sheets=tuple(names))


def _of_this_table(given: Review, ours: Review) -> Review:
    if not np.array_equal(check_review(given, ours.labeled).unlabeled, ours.unlabeled):
        raise InputError("The review was drawn with other known negatives. Mark the same ones.")
    return given


def _refuse_simulation(problem: Problem) -> None:
    if problem.settings.simulate:
        raise InputError(
            "A simulation knows every row's class, so there is nothing to check. Leave out the "
            "review, or do not simulate."
        )


def draw(problem: Problem, n: int) -> ReviewSample:
    """The next ``n`` random rows, going on from the problem's review."""
    _refuse_simulation(problem)
    sample, _ = table_sample(problem)
    seed, earlier = problem.settings.seed, problem.review
    return draw_review(sample.X, sample.s, n, seed, earlier=earlier, groups=problem.groups)


def evidence(problem: Problem) -> pd.DataFrame:
    """The cells that a reviewer sees: all but the truth, and scores from an earlier run."""
    cells = problem.table.cells
    return cells[[c for c in cells if c not in problem.answer_columns and not holds_scores(str(c))]]


def sheet_of(problem: Problem, checks: Sequence[Check]) -> bytes:
    return write_sheet(problem.review, evidence(problem), checks)


def true_answers(problem: Problem, checks: Sequence[Check]) -> dict[int, str]:
    """What the truth column says of each open check; where it is blank, "unsure"."""
    assert problem.y is not None
    words = {1: YES, 0: NO, -1: UNSURE}
    return {c.row: words[int(problem.y[c.row])] for c in checks if c.answer == BLANK}
