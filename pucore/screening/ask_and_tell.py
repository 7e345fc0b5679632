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
from pucore.preparation.known_positives import labeled
from pucore.preparation.problem import prepare
from pucore.review.view import BLANK, NO, UNSURE, YES, Check, Review, Turn
from pucore.screening.driver import DEFAULT_RECALL, ScreeningProgress, Search, check_recall
from pucore.tables.encoding import model_columns
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.typed import is_frame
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
        self._search = Search.of(inputs, labels, draw_seed(make_rng(random_state)))
        self._start = Review(labels == 1, labels == 0)
        self._checks: dict[int, Check] = {}
        self._turns: dict[int, Turn] = {}

    @cached_property
    def review(self) -> Review:
        """The verdicts so far, for ``pucore.compare`` or ``lbe-review``."""
        checks, turns = tuple(self._checks.values()), tuple(self._turns.values())
        return replace(self._start, checks=checks, turns=turns, target=self.recall)

    @property
    def found(self) -> int:
        """The number of hidden positives found."""
        return self.review.n_found

    @property
    def remaining(self) -> Interval:
        """How many are left: an ``estimate``, and 95% bounds ``low`` and ``high`` for any look."""
        return self._progress().left

    @property
    def done(self) -> bool:
        """Whether the recall is reached, with 95% confidence, or every row has had an answer."""
        answered = sum(check.answer != BLANK for check in self._checks.values())
        if answered == self._start.unlabeled.sum():
            return True
        return self.recall is not None and self._progress().reached

    def ask(self, n: int = 20) -> Array:
        """The positions of the next ``n`` rows to check. Those still unanswered come first."""
        rows = [row for row, turn in self._turns.items() if turn.answer == BLANK]
        if (more := check_count("n", n) - len(rows)) > 0:
            self._search.learn(review := self.review)
            pool, target = int(review.unasked.sum()), check_recall(self.recall)
            ahead = self._search.progress(review, target).plan if target else None
            for row, at_random in self._search.next_rows(review, more, ahead).items():
                self._turns[row] = Turn(row, BLANK, at_random, pool, len(self._checks))
                self._answer(row, BLANK)
                rows.append(row)
                pool -= 1
        return np.array(rows[:n], dtype=np.int64)

    def tell(self, rows: ArrayLike, verdicts: ArrayLike) -> None:
        """Give 1, 0 or NaN (unsure) for each row. A later verdict on a row replaces the earlier."""
        rows, said = np.ravel(rows), pd.Series(np.ravel(verdicts), dtype=object)
        if len(rows) != len(said) or not (said.isin([0, 1]) | said.isna()).all():
            raise InputError(f"Give a verdict of 1, 0 or NaN for each of the {len(rows):,} rows.")
        unlabeled = np.flatnonzero(self._start.unlabeled)
        if rows.dtype == bool or not np.isin(rows, unlabeled).all():
            raise InputError("Give the positions in X of unlabeled rows, as ask returns them.")
        for row, verdict in zip(rows.astype(int).tolist(), said, strict=True):
            self._answer(row, UNSURE if pd.isna(verdict) else YES if verdict else NO)

    def _answer(self, row: int, answer: str) -> None:
        self._checks[row] = Check(row, answer)
        if row in self._turns:
            self._turns[row] = self._turns[row]._replace(answer=answer)
        vars(self).pop("review", None)

    def _progress(self) -> ScreeningProgress:
        self._search.learn(self.review)
        return replace(self._search.progress(self.review, None), target=self.recall)


def _joined(X: Any, positives: Any) -> tuple[pd.DataFrame, Array]:
    table = X if isinstance(X, Table) else read_table(X)
    problem = prepare(*labeled(table, positives, {}), reviewing=True)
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
