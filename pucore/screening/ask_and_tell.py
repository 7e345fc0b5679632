"""Screening from Python: ask for rows, tell their verdicts, and stop at a guaranteed recall."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from pucore._core.arrays import Array, Seed, draw_seed, make_rng
from pucore._core.errors import InputError, check_count
from pucore.methods.base import as_pu_data
from pucore.metrics.estimate import Interval
from pucore.preparation.known_positives import apply_labels
from pucore.preparation.problem import prepare
from pucore.review.history import NO, UNSURE, YES, Event, History, Verdict
from pucore.review.keys import KeyedRows
from pucore.review.questions import questions_on
from pucore.review.view import Review
from pucore.screening.driver import DEFAULT_RECALL, Screener, ScreeningProgress, check_recall
from pucore.tables.encoding import model_columns
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.typed_formats import is_frame
from pucore.tables.roles import assign_roles


class Screening:
    """Finds the hidden positives with few checks, and says when enough of them are found.

    Parameters
    ----------
    X : an array, a sparse matrix, a list of texts, or a DataFrame, which may hold text too.
    s : 1 for each known positive, and 0 for the other rows. One known positive is enough.
    positives : in place of ``s``, the known positives as a table, or as ids or DOIs. ``X`` is then
        any table that ``compare`` takes. Those that it lacks are added after its rows.
    recall : the share of all positives, the known ones included, that must be found. With None,
        no random rows are asked, so nothing is guaranteed until every row is checked.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(400, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> screening = pucore.Screening(X, s, recall=0.9, random_state=0)
    >>> while not screening.done:
    ...     rows = screening.ask(20)
    ...     screening.tell(rows, y[rows])
    >>> bool(s.sum() + screening.found >= 0.9 * y.sum())
    True
    """

    def __init__(
        self,
        X: Any,
        s: ArrayLike | None = None,
        recall: float | None = DEFAULT_RECALL,
        random_state: Seed = None,
        *,
        positives: Any = None,
    ) -> None:
        self.recall = check_recall(recall)
        if (s is None) == (positives is None):
            raise InputError("Give the known positives in one way: as labels s, or as positives.")
        inputs, labels = _joined(X, positives) if s is None else _checked(X, s)
        self._screener = Screener.of(inputs, labels, draw_seed(make_rng(random_state)))
        self._rows = KeyedRows(labels == 1, labels == 0, np.arange(len(labels)))
        self._history = History()

    @cached_property
    def review(self) -> Review:
        """The verdicts so far, for ``pucore.compare`` or ``lbe-review``."""
        return Review.of(self._history, self._rows, self.recall)

    @property
    def found(self) -> int:
        """The number of hidden positives found."""
        return len(self._history.keys_with(YES))

    @property
    def remaining(self) -> Interval:
        """How many are left: an ``estimate``, and 95% bounds ``low`` and ``high`` for any look."""
        return self._progress().left

    @property
    def done(self) -> bool:
        """Whether the recall is reached, with 95% confidence, or every row has had an answer."""
        if len(self._history.answered) == self._rows.unlabeled.sum():
            return True
        return self.recall is not None and self._progress().reached

    def ask(self, n: int = 20) -> Array:
        """The positions of the next ``n`` rows to check. Those still unanswered come first."""
        history, screener = self._history, self._screener
        if (more := check_count("n", n) - len(history.waiting())) > 0:
            screener.learn(review := self.review)
            plan = screener.progress(review, self.recall).plan if self.recall else None
            self._add(screener.next_questions(history, self._rows, review, more, plan))
        return np.array([question.key for question in history.waiting()[:n]], dtype=np.int64)

    def tell(self, rows: ArrayLike, verdicts: ArrayLike) -> None:
        """Give 1, 0 or NaN (unsure) for each row. A later verdict on a row replaces the earlier."""
        rows, said = np.ravel(rows), pd.Series(np.ravel(verdicts), dtype=object)
        if len(rows) != len(said) or not (said.isin([0, 1]) | said.isna()).all():
            raise InputError(f"Give a verdict of 1, 0 or NaN for each of the {len(rows):,} rows.")
        unlabeled = np.flatnonzero(self._rows.unlabeled)
        if rows.dtype == bool or not np.isin(rows, unlabeled).all():
            raise InputError("Give the positions in X of unlabeled rows, as ask returns them.")
        positions = rows.astype(int).tolist()
        unasked = (row for row in positions if not self._history.questions_about(row))
        answers = (UNSURE if pd.isna(verdict) else YES if verdict else NO for verdict in said)
        given = (Verdict(row, "", answer) for row, answer in zip(positions, answers, strict=True))
        self._add([*questions_on(self._rows, unasked), *given])

    def _add(self, events: list[Event]) -> None:
        self._history.add(events)
        vars(self).pop("review", None)

    def _progress(self) -> ScreeningProgress:
        self._screener.learn(self.review)
        return replace(self._screener.progress(self.review, None), target=self.recall)


def _joined(X: Any, positives: Any) -> tuple[pd.DataFrame, Array]:
    table = X if isinstance(X, Table) else read_table(X)
    problem = prepare(*apply_labels(table, positives, {}), reviewing=True)
    return problem.features, 1 * problem.marked


def _checked(X: Any, s: ArrayLike) -> tuple[Any, Array]:
    """A validated matrix, or a table's columns for a model; and the labels as 1 and 0."""
    roles = {}
    if isinstance(X, pd.Series | list | tuple | np.ndarray) and np.ndim(X[:1]) == 1:
        X = pd.DataFrame({"x": list(X)})
        roles = {} if pd.api.types.is_numeric_dtype(X["x"]) else {"x": "text"}
    table = read_table(X) if is_frame(X) else None
    try:
        X = np.zeros((len(table.frame), 1)) if table else X
        X = check_array(X, accept_sparse="csr", dtype=np.float64)
    except ValueError as error:
        raise InputError(f"{error} For blanks, categories or text, pass a DataFrame.") from error
    if np.shape(s) != X.shape[:1]:
        raise InputError(f"s must hold one label for each of the {X.shape[0]:,} rows of X.")
    X, labels = as_pu_data(X, np.asarray(s))
    if table is None:
        return X, labels
    columns = assign_roles(table, list(table.frame.columns), ("s", labels), roles)
    if not (used := [column for column in columns if column.used]):
        raise InputError("X has no column to learn from, only ids or constants. Add one.")
    return model_columns(table, used), labels
