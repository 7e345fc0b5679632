"""A method fitted to all of a table's rows, ready to score other files."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError
from pucore._core.wording import folded, listed
from pucore.experiments.trial import Scores, describe_failure
from pucore.preparation.problem import Problem
from pucore.tables.encoding import Encoder, TrainingValues, model_columns
from pucore.tables.export import with_columns
from pucore.tables.pictures import check_same_model, vector_model
from pucore.tables.reading import Layout, Table, read_like, with_column_names
from pucore.tables.reading.source import Source
from pucore.tables.roles import Column

SCORE, CHANCES = "score", ("p_positive", "p_hidden", "propensity")


def output_columns(scores: Scores, outputs: Collection[str]) -> dict[str, Array]:
    """Those of the ``outputs`` that a method has."""
    every = {**scores.columns(), SCORE: scores.chance}
    return {name: values for name, values in every.items() if name in outputs}


@dataclass(frozen=True)
class ModelInputs:
    """The ``columns`` that a model needs, how its file was laid out, and which held its answers.

    ``embedded_by`` names the model that made its vectors, if they were made from pictures.
    """

    columns: tuple[Column, ...]
    layout: Layout
    label: str
    answers: tuple[str, ...]
    embedded_by: str | None = None

    @classmethod
    def of(cls, problem: Problem) -> "ModelInputs":
        used = tuple(Column(c.name, c.role) for c in problem.columns if c.used)
        label = problem.table.column(problem.settings.label)
        answers, model = tuple(sorted(problem.answer_columns)), vector_model(problem.table.frame)
        layout, names = problem.table.layout, {column.name for column in used}
        formats = {name: how for name, how in layout.column_formats.items() if name in names}
        return cls(used, replace(layout, column_formats=formats), label, answers, model)

    def matched(self, source: Table | Source | pd.DataFrame, **reading: Any) -> Table:
        """Read a file to score, and refuse one that lacks a column.

        One with no header has the first file's columns in their order, the answers perhaps left
        out.
        """
        layout = self.layout
        table = source if isinstance(source, Table) else read_like(source, layout, **reading)
        check_same_model(self.embedded_by, table.frame)
        width, first = table.frame.shape[1], list(layout.kinds)
        if not table.reading.header and (layout.header or width != len(first)):
            left_out = ((), (self.label,), self.answers, (self.label, *self.answers))
            forms = ([name for name in first if name not in gone] for gone in left_out)
            if (names := next((form for form in forms if len(form) == width), None)) is None:
                raise InputError(
                    f"The file to score has no header and {width:,} columns, where the first had "
                    f"{len(first):,}. Give it the same columns; only the labels may be left out."
                )
            table = with_column_names(table, names, layout)
        names, present = [c.name for c in self.columns], set(map(folded, table.frame.columns))
        if absent := [name for name in names if folded(name) not in present]:
            raise InputError(
                f"The file to score lacks {listed(absent)}, which the model needs. Give it the "
                "columns of the first file; only the labels may be left out."
            )
        if changed := [n for n in names if table.reading.kinds[table.column(n)] != layout.kinds[n]]:
            raise InputError(
                f"In the file to score, {listed(changed)} holds another kind of value than in the "
                "first file. Write it the same way, or read the file with like= the first table."
            )
        return table


@dataclass(frozen=True, eq=False)
class TableModel:
    """Scores tables like the one that it was fitted to.

    ``basis`` says what its scores rest on: "review", "given" or "assumption". ``shift`` is added to
    the log-odds of being hidden, to meet a given prior. ``outputs`` names the columns that it adds.
    """

    method: str
    basis: str
    inputs: ModelInputs = field(repr=False)
    encoder: Encoder = field(repr=False)
    seen: TrainingValues = field(repr=False)
    score_rows: Callable[[Matrix], Scores] = field(repr=False)
    shift: float | None = field(repr=False)
    outputs: tuple[str, ...] = (SCORE,)

    def scores(self, X: Matrix) -> Scores:
        try:
            scores = self.score_rows(X)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The file could not be scored. {describe_failure(error)}") from error
        return scores if self.shift is None else scores.shifted(self.shift)

    def predict(
        self, source: Table | Source | pd.DataFrame, **reading: Any
    ) -> tuple[pd.DataFrame, list[str]]:
        """The rows of a file or a DataFrame as typed, with scores; and notes on what was new."""
        table = self.inputs.matched(source, **reading)
        frame, notes = self.seen.aligned(model_columns(table, self.inputs.columns))
        scores = self.scores(self.encoder(frame))
        added = output_columns(scores, self.outputs)
        return with_columns(table.cells, added, table.index), [*table.notes, *notes]
