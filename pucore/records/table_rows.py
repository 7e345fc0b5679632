"""A table's rows as a review knows them: each has a key that does not depend on its position."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT, Array
from pucore._core.wording import folded, quoted
from pucore.preparation.problem import Problem
from pucore.review.keys import KeyedRows
from pucore.tables.matching.row_matcher import RowCells
from pucore.tables.reading.dates import seconds
from pucore.tables.references import are_references
from pucore.tables.roles import chosen_roles, is_score_name

_KEY_BITS = 48  # a browser holds such a number exactly
_DIGEST_SIZE = 36**4


@dataclass(frozen=True, eq=False, kw_only=True)
class TableRows(KeyedRows, RowCells):
    """One version of a table. A row's key is its digest at the time when the review first saw it.

    Attributes
    ----------
    numbers : each row's number in the user's file.
    digests : each row's digest of its own cells, which a sheet carries.
    hidden : the columns that are not among the ``cells``: the truth, and an earlier run's scores.
    """

    numbers: Array
    digests: Array
    hidden: tuple[str, ...]

    @classmethod
    def of(cls, problem: Problem, earlier_id: str | None) -> "TableRows":
        table, label = problem.table, problem.table.column(problem.settings.label)
        columns, review = table.cells.columns, problem.review
        shown = [c for c in columns if c not in problem.answer_columns and not is_score_name(c)]
        roles = chosen_roles(table, problem.settings.roles)
        ignored = tuple(n for n in shown if roles.get(n) == "ignore" and n != label)
        given = table.column(problem.settings.id) if problem.settings.id else earlier_id
        named = [given, *(column.name for column in problem.columns if column.role == "id")]
        named += ["title"] if are_references(table.frame) else []  # another export may fill blanks
        ids = (n for n in named if n in shown and n not in ignored)
        name = next((n for n in ids if table.cells[n].str.strip().is_unique), None)
        digests = _row_digests(table.frame[[c for c in shown if c != label]], review.labeled)
        return cls(
            review.labeled,
            review.unlabeled,
            digests,
            cells=table.cells[shown],
            label=label,
            id=name,
            id_given=name is not None and name == given,
            ignored=ignored,
            numbers=table.numbers,
            digests=digests,
            hidden=tuple(column for column in columns if column not in shown),
        )

    @cached_property
    def shown(self) -> pd.DataFrame:
        """The cells that may go to reviewers, and into a review file."""
        return self.cells.drop(columns=list(self.ignored))

    @cached_property
    def version_digest(self) -> str:
        """Changes with any cell that a reviewer sees, and with the order of the rows."""
        hashes = pd.util.hash_pandas_object(self.shown, index=False).to_numpy()
        return hashlib.sha256(hashes.tobytes() + repr(list(self.shown)).encode()).hexdigest()

    def numbered(self, numbers: Array) -> Array:
        """The positions of these rows' numbers, or −1. Past the last row, the count goes on."""
        positions = pd.Index(self.numbers).get_indexer(pd.Index(numbers))
        beyond = numbers - self.numbers[-1]
        return np.where(beyond > 0, len(self.numbers) - 1 + beyond, positions)

    def title(self, row: int) -> str:
        if row < 0:
            return ""
        return row_title(self.numbers[row], self.cells[self.id].iloc[row] if self.id else None)

    @cached_property
    def _digest_terms(self) -> Array:
        """The terms of the table's digest. With an id, correcting a cell leaves them alone."""
        if self.id is None:
            return self.digests % _DIGEST_SIZE
        return (_hashes(self.cells[self.id]) % np.uint64(_DIGEST_SIZE)).astype(np.int64)

    def digest(self, rows: Array | slice = slice(None)) -> int:
        """A digest of some rows, in whatever order they come."""
        return int(self._digest_terms[rows].sum() % _DIGEST_SIZE)

    def find_earlier(self, length: int, digest: int | None) -> Array | None:
        """They may be the first or the last rows, in the table's order or in that of its ids."""
        if length > len(self.keys):
            return None
        orders = [np.arange(len(self.keys))]
        if self.id is not None and self.digest(slice(length)) != digest:
            ids = self.cells[self.id]
            orders.append(np.lexsort((ids.to_numpy(dtype=str), ids.str.len().to_numpy())))
        ends = (end for order in orders for end in (order[:length], order[-length:]))
        return next((rows for rows in ends if self.digest(rows) == digest), None)


def unmatched_advice(rows: TableRows) -> str:
    """What to do when a review's rows are not found in a table."""
    way = "" if rows.id_given else "name the id column, or "
    return f"Use that table. If it is this one, {way}set the columns that changed to be ignored."


def row_title(number: int | None, name: str | None) -> str:
    """Such as "row 12 (“P0417”)"."""
    parts = [] if number is None else [f"row {number:,}"]
    parts += [f"({quoted(name)})" if parts else quoted(name)] if name else []
    return " ".join(parts)


def _row_digests(values: pd.DataFrame, labeled: Array) -> Array:
    """A different number for each row, from its values as read.

    Equal rows are numbered apart, the unlabeled ones first.
    """
    total = np.zeros(len(values), dtype=np.uint64)
    for name, column in values.items():
        salt = pd.util.hash_array(np.array([folded(str(name))], dtype=object))
        total += pd.util.hash_array(_hashes(column) ^ salt)
    order = np.argsort(labeled, kind="stable")
    return distinct_keys(_shortened(total)[order])[np.argsort(order)]


def distinct_keys(keys: Array, taken: Array | None = None) -> Array:
    """Change each key that repeats an earlier one, or is ``taken``, into a number of its own."""
    skip = 0 if taken is None else len(taken)
    keys = keys.copy() if taken is None else np.concatenate([taken, keys])
    while (copy := pd.Series(keys).groupby(keys).cumcount().to_numpy()).any():
        keys[copy > 0] = _shortened(pd.util.hash_array((keys + copy)[copy > 0]))
    return keys[skip:]


def _hashes(column: pd.Series) -> Array:
    """The same for 7, 7.0 and "007", and for one moment at any resolution."""
    if column.dtype.kind == "M":
        column = seconds(column)
    elif column.dtype.kind not in "iuf":
        column = column.astype(TEXT).fillna("")
        if not column.str.fullmatch(r"[0-9]{1,15}").all():
            return pd.util.hash_pandas_object(column, index=False).to_numpy()
    if column.dtype.kind == "i" and column.abs().max() > 2**53:
        return pd.util.hash_array(column.to_numpy())
    numbers = column.astype(float).to_numpy() + 0.0
    return pd.util.hash_array(np.where(np.isnan(numbers), np.nan, numbers))


def _shortened(hashes: Array) -> Array:
    return (hashes >> np.uint64(64 - _KEY_BITS)).astype(np.int64)
