"""The groups of rows that a user asks about, such as each sex or each range of ages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError
from pucore._core.wording import private, quoted
from pucore.preparation.problem import Problem
from pucore.tables.privacy import shareable_values
from pucore.tables.value_groups import BLANKS, OTHERS, has_ranges, value_groups


class RowGroup(NamedTuple):
    """``value`` is as typed. If it could name someone, it is private, and shared as a number."""

    column: str
    value: str
    rows: Array


def group_columns(problem: Problem) -> list[str]:
    """The columns that can group the rows."""
    names = (c.name for c in problem.columns if c.role not in ("text", "id"))
    return [name for name in names if not problem.table.describes_picture(name)]


def other_column(problem: Problem, name: str) -> str:
    """The column that ``name`` means, unless that holds the labels or the truth."""
    column = problem.table.column(name)
    if column not in {known.name for known in problem.columns}:
        raise InputError(f"{quoted(column)} holds the labels or the truth. Choose another column.")
    return column


def row_groups(problem: Problem, names: Sequence[str]) -> list[RowGroup]:
    groups = []
    for column in dict.fromkeys(other_column(problem, name) for name in names):
        values, cells = problem.table.frame[column], problem.table.cells[column]
        if any(known.name == column and known.role == "category" for known in problem.columns):
            values = values.astype(TEXT).str.removesuffix(".0")  # codes, which have no order
        named = None if has_ranges(values) else shareable_values(values, problem.groups)
        found = [
            (v, rows)
            for v, rows in value_groups(values, problem.marked, named or None)
            if rows.any()
        ]
        for number, (value, rows) in enumerate(found, start=1):
            if named is not None and value not in (OTHERS, BLANKS):
                value = cells.iloc[int(rows.argmax())].strip()
                value = value if named else private(value, f"group {number}")
            groups.append(RowGroup(column, value, rows))
    return groups


def aim_at(groups: Sequence[RowGroup]) -> Array | None:
    """A number for each row, the same for rows that are in the same groups.

    Nobody asks about the rows with a blank, so they share the checks of the commonest kind.
    """
    if not groups:
        return None
    kinds = np.unique(np.packbits([g.rows for g in groups], axis=0), axis=1, return_inverse=True)[1]
    blank = np.any([group.rows for group in groups if group.value == BLANKS], axis=0)
    return np.where(blank, np.bincount(kinds).argmax(), kinds)
