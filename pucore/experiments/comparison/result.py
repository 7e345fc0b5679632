"""The result of a comparison, and what can be taken from it: a ranking, scores, predictions."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_choice
from pucore._core.wording import folded, listed, unused_name
from pucore.experiments.comparison.advice import Advice
from pucore.experiments.comparison.diagnosis import Diagnosis, PriorCurves
from pucore.experiments.comparison.measured import Measured
from pucore.experiments.comparison.outcomes import REVIEWED, Outcome
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.comparison.samples import table_sample
from pucore.experiments.oracle import ORACLE
from pucore.experiments.trial import Scores, describe_failure, fit_method
from pucore.review.finds import Finds, expected_finds
from pucore.review.verdicts import BLANK, NO, YES
from pucore.tables.encoding import aligned, model_columns
from pucore.tables.export import with_columns
from pucore.tables.reading import Table

Notes: TypeAlias = list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Methods compared on one table.

    ``s`` and ``negatives`` are the table's labels. A simulation draws them once for the ranking
    and the diagnosis, and afresh inside each training fold for the scores. ``eta`` is the true η
    where it is known, and ``measured`` what a review shows. Wherever ``method`` may be left out,
    the advised one is used.
    """

    problem: Problem
    s: Array
    negatives: Array
    eta: Array | None
    outcomes: list[Outcome]
    diagnosis: Diagnosis
    advice: Advice
    prior_curves: PriorCurves | None
    measured: Measured | None = None

    @property
    def notes(self) -> Notes:
        """Every guess made in reading the file and in preparing its columns."""
        verdicts = [f"Verdicts: {self.problem.review.summary()}."] * self.problem.reviewed
        return [*self.problem.table.notes, *self.problem.notes, *verdicts]

    @property
    def unlabeled(self) -> Array:
        return (self.s == 0) & ~self.negatives

    @property
    def basis(self) -> str:
        """What the count and the chances rest on: "review", "given" or "assumption"."""
        if self.measured and self.measured.count:
            return "review"
        return "assumption" if self.problem.class_prior is None else "given"

    def has_chances(self, method: str | None = None) -> bool:
        """Whether a method's scores rest on more than its assumptions, and so are chances."""
        reviewed = self.basis == "review" and self.outcome(method).name == REVIEWED
        return reviewed or self.problem.class_prior is not None

    @property
    def unknown(self) -> Array:
        """Marks the rows to rank: the unlabeled ones that have no verdict."""
        return self.unlabeled & ~self.problem.review.checked

    @property
    def scored(self) -> dict[str, Scores]:
        """The held-out scores of each PU method that ran."""
        return {o.name: self.scores(o.name) for o in self.outcomes if o.scores and o.name != ORACLE}

    def outcome(self, method: str | None = None) -> Outcome:
        by_name = {outcome.name: outcome for outcome in self.outcomes}
        name = method or self.advice.method or self.outcomes[0].name
        return by_name[check_choice("compared method", name, by_name)]

    def scores(self, method: str | None = None) -> Scores:
        outcome = self.outcome(method)
        if outcome.scores is None:
            raise InputError(f"{outcome.title} failed, so it has no scores. {outcome.error}")
        if outcome.name == REVIEWED and self.measured and self.measured.scores:
            return self.measured.scores
        return outcome.scores

    def ranked_rows(self, method: str | None = None) -> Array:
        """The positions of the unlabeled rows with no verdict, the likeliest positive first."""
        rows = np.flatnonzero(self.unknown)
        return rows[np.argsort(-self.scores(method).chance[rows], kind="stable")]

    def ranking(self, method: str | None = None, top: int | None = None) -> pd.DataFrame:
        """The unlabeled rows as typed, ids first, after their rank, row number and chance."""
        rows, cells = self.ranked_rows(method)[:top], self.problem.table.cells
        ids = [column.name for column in self.problem.columns if column.role == "id"]
        ranked = cells.iloc[rows][ids + [name for name in cells.columns if name not in ids]]
        leading = {
            "rank": np.arange(1, len(rows) + 1),
            "row": rows + 1,
            "chance": self.scores(method).chance[rows],
        }
        for place, (name, values) in enumerate(leading.items()):
            ranked.insert(place, unused_name(name, set(cells.columns)), values)
        return ranked.reset_index(drop=True)

    def scored_rows(self, method: str | None = None) -> pd.DataFrame:
        """Every row in its order and as typed, with its out-of-fold scores."""
        drawn = {"labeled": self.s} if self.problem.settings.simulate else {}
        added = {**drawn, **self.scores(method).columns()}
        if self.problem.reviewed:
            verdicts = self.problem.review.verdicts
            added["verdict"] = np.select([verdicts == 1, verdicts == 0], [YES, NO], BLANK)
        return with_columns(self.problem.table.cells, added)

    def expected_finds(self) -> Finds | None:
        """The positives to expect down the ranking, once a random review backs its chances."""
        if not (self.measured and self.measured.count and self.measured.scores):
            return None
        return expected_finds(self.problem.review, self.measured.scores.chance)

    def predict(self, table: Table, method: str | None = None) -> tuple[pd.DataFrame, Notes]:
        """Refit on every row, and score another table's rows; the notes name what was new in it.

        Read that table with ``read_table(file, like=first_table)``.
        """
        problem, name = self.problem, self.outcome(method).name
        if name == ORACLE:
            raise InputError("The oracle is only a ceiling. Choose a PU method to score a file.")
        frame, notes = aligned(features_like(table, problem), problem.features)
        sample, encoder = table_sample(problem)
        try:
            fit = fit_method(name, sample)
            scores = fit.predict(encoder(frame))
            if problem.class_prior is not None and not (name == REVIEWED and problem.reviewed):
                hidden = problem.implied_hidden(self.s, problem.class_prior)
                scores = scores.shifted(fit.predict(sample.X).shift_to(hidden, self.unlabeled))
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The file could not be scored. {describe_failure(error)}") from error
        return with_columns(table.cells, scores.columns()), [*table.notes, *notes]


def features_like(table: Table, problem: Problem) -> pd.DataFrame:
    """A second table's columns in use, refusing one that lacks any."""
    first, names = problem.table, list(problem.features.columns)
    present = {folded(name) for name in table.frame.columns}
    if absent := [name for name in names if folded(name) not in present]:
        raise InputError(
            f"The file to score lacks {listed(absent)}, which the model needs. Give it the "
            "columns of the first file; only the labels may be left out."
        )
    changed = [n for n in names if table.reading.kinds[table.column(n)] != first.reading.kinds[n]]
    if changed:
        raise InputError(
            f"In the file to score, {listed(changed)} holds another kind of value than in the "
            "first file. Write it the same way, or read the file with like= the first table."
        )
    return model_columns(table, [column for column in problem.columns if column.used])
