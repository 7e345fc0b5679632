"""The result of a comparison, and what can be taken from it: a ranking, scores, predictions."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.display import Displayed
from pucore._core.errors import InputError, check_choice
from pucore._core.files import write_file
from pucore._core.wording import unused_name
from pucore.comparison.advice import Advice
from pucore.comparison.contrasts import Contrasts
from pucore.comparison.cross_validation import REVIEWED, Outcome, count_from_prior
from pucore.comparison.diagnosis import Diagnosis, PriorCurves
from pucore.comparison.model import CHANCES, SCORE, ModelInputs, TableModel, output_columns
from pucore.comparison.reasons import reasons
from pucore.comparison.review_results import ReviewResults
from pucore.comparison.saved_model import model_bytes
from pucore.experiments.oracle import ORACLE
from pucore.experiments.trial import Fit, Scores, run_trial
from pucore.preparation.problem import Problem
from pucore.preparation.samples import table_sample
from pucore.review.history import BLANK, DISPUTED, NO, YES
from pucore.tables.encoding import TrainingValues
from pucore.tables.export import with_columns
from pucore.tables.reading import Table
from pucore.tables.reading.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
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
    contrasts: Contrasts
    measured: ReviewResults | None = None
    _refits: dict[str, tuple[TableModel, Fit]] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        """Every guess made in reading the file and in preparing its columns."""
        problem, review = self.problem, self.problem.review
        verdicts = [f"Verdicts: {review.summary()}.", *review.notes] if problem.reviewed else []
        return [*problem.table.notes, *problem.notes, *verdicts]

    @property
    def unlabeled(self) -> Array:
        return (self.s == 0) & ~self.negatives

    @property
    def basis(self) -> str:
        """What the count and the chances rest on: "review", "given" or "assumption"."""
        if self.measured and self.measured.count:
            return "review"
        return "assumption" if self.problem.class_prior is None else "given"

    def ranking_basis(self, method: str | None = None) -> Literal["measured", "given", "assumed"]:
        """What a method's scores rest on. They are chances only if that is not "assumed"."""
        if self.basis == "review" and self.outcome(method).name == REVIEWED:
            return "measured"
        return "assumed" if self.problem.class_prior is None else "given"

    def outputs(self, method: str | None = None) -> tuple[str, ...]:
        """The columns of scores. Chances need something to back them, or a ``method`` by name."""
        return (SCORE, *CHANCES) if method or self.ranking_basis() != "assumed" else (SCORE,)

    @property
    def unknown(self) -> Array:
        """Marks the rows to rank: the unlabeled ones that have no verdict."""
        return self.unlabeled & ~self.problem.review.checked

    @property
    def known_classes(self) -> Array:
        """1 or 0 where the true class, a label or a verdict says so, and −1 elsewhere."""
        y, known = self.problem.y, np.nan_to_num(self.problem.review.verdicts, nan=-1)
        known = np.select([self.s == 1, self.negatives], [1, 0], known)
        return known if y is None else np.where(y < 0, known, y)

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

    def ranking(
        self, method: str | None = None, top: int | None = None, *, why: bool = False
    ) -> pd.DataFrame:
        """The unlabeled rows as typed, ids first, after their rank, row number and scores.

        ``why`` adds their :meth:`reasons`.
        """
        rows, cells = self.ranked_rows(method)[:top], self.problem.table.cells
        ids = [column.name for column in self.problem.columns if column.role == "id"]
        ranked = cells.iloc[rows][ids + [name for name in cells.columns if name not in ids]]
        numbers = self.problem.table.numbers[rows]
        leading: dict[str, Any] = {"rank": np.arange(1, len(rows) + 1), "row": numbers}
        scores = output_columns(self.scores(method), self.outputs(method))
        leading |= {name: scores[name][rows] for name in (SCORE, *scores)}
        if why:
            leading["why"] = self.reasons(rows, method)
        for place, (name, values) in enumerate(leading.items()):
            ranked.insert(place, unused_name(name, set(cells.columns)), values)
        return ranked.reset_index(drop=True)

    def scored_rows(self, method: str | None = None, *, why: bool = False) -> pd.DataFrame:
        """Every row in its order and as typed, with its out-of-fold scores; ``why`` as above."""
        drawn = {"labeled": self.s} if self.problem.settings.simulate else {}
        added = {**drawn, **output_columns(self.scores(method), self.outputs(method))}
        if self.problem.reviewed:
            verdicts = self.problem.review.verdicts
            disputed = np.isin(np.arange(len(verdicts)), self.problem.review.disputed)
            kinds = [verdicts == 1, verdicts == 0, disputed]
            added["verdict"] = np.select(kinds, [YES, NO, DISPUTED], BLANK)
        if why:
            added["why"] = np.full(len(self.s), "", dtype=object)
            added["why"][self.unknown] = self.reasons(np.flatnonzero(self.unknown), method)
        added[SCORE] = added.pop(SCORE)  # it is always the last column
        return with_columns(self.problem.table.cells, added, self.problem.table.index)

    def reasons(self, rows: Array, method: str | None = None) -> list[str]:
        """For each of these rows, the two or three columns that raise its score most."""
        return reasons(self.model(method), self.problem, rows)

    def model(self, method: str | None = None) -> TableModel:
        """A method refitted on every row."""
        return replace(self._refitted(self.outcome(method).name)[0], outputs=self.outputs(method))

    def predict(
        self, table: Table | Source | pd.DataFrame, method: str | None = None
    ) -> tuple[pd.DataFrame, list[str]]:
        """Score another file's rows with :meth:`model`; the notes name what was new in it."""
        table = ModelInputs.of(self.problem).matched(table)  # refuse a faulty file before the fit
        return self.model(method).predict(table)

    def model_bytes(self, method: str | None = None) -> bytes:
        return model_bytes(self.model(method), self._refitted(self.outcome(method).name)[1])

    def save(self, path: str | Path, method: str | None = None) -> None:
        """Store :meth:`model`, for ``pucore predict`` and ``pucore.load_model``."""
        write_file(Path(path), self.model_bytes(method))

    def _refitted(self, name: str) -> tuple[TableModel, Fit]:
        if name == ORACLE:
            raise InputError("The oracle is only a ceiling. Choose a PU method to score a file.")
        if name not in self._refits:
            problem, shift = self.problem, None
            sample, encoder = table_sample(problem)
            if (fit := run_trial(name, sample)).error:
                raise InputError(f"{fit.title} could not be fitted to all the rows. {fit.error}")
            if (hidden := count_from_prior(problem, name, self.s)) is not None:
                shift = fit.training_scores(sample.X).shift_to(hidden, self.unlabeled)
            own = self.basis if name == REVIEWED else "assumption"
            basis = own if shift is None else "given"
            inputs = ModelInputs.of(problem)
            seen = TrainingValues.of(problem.features)
            model = TableModel(str(name), basis, inputs, encoder, seen, fit.predict, shift)
            self._refits[name] = model, fit
        return self._refits[name]
