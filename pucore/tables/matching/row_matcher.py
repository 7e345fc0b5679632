"""Finds rows again by their cells, in a table that may be sorted, longer, shorter or corrected.

A row is found if exactly one row has all its cells, or else if an id names it, as a DOI or a title
names a paper. Nothing is matched for being merely near, so a row that cannot be identified stays
unplaced.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from pucore._core.arrays import Array
from pucore._core.interrupt import checkpoint
from pucore._core.wording import folded
from pucore.tables.matching.cell_equality import CellCodes, cell_codes
from pucore.tables.references import number_references

ABSENT, AMBIGUOUS = -1, -2
_FEWEST_RENUMBERED = 3
_NEARLY_ALL = 0.8


@dataclass(frozen=True, eq=False, kw_only=True)
class RowCells:
    """A table's ``cells`` as typed. A row is recognised by all of them but its ``label``.

    Attributes
    ----------
    id, id_given : a column that names the rows, and whether the user said so.
    ignored : columns that the user has set aside. They may change freely, and nobody is shown them.
    """

    cells: pd.DataFrame
    label: str = ""
    id: str | None = None
    id_given: bool = False
    ignored: tuple[str, ...] = ()

    @cached_property
    def duplicates(self) -> Array:
        """A number for each row, the same for rows whose cells are all the same."""
        cells = self.cells.drop(columns=self.label, errors="ignore")
        return pd.factorize(pd.util.hash_pandas_object(cells, index=False))[0]

    @cached_property
    def has_duplicate(self) -> Array:
        return np.bincount(self.duplicates)[self.duplicates] > 1

    def still_in_place(self, found: Array, earlier: Array) -> Array:
        """Marks the lines whose row, or a duplicate of it, is still at its ``earlier`` position."""
        return (found >= 0) & (earlier >= 0) & (self.duplicates[found] == self.duplicates[earlier])


@dataclass(frozen=True, eq=False)
class RowMatcher:
    """Compares ``lines``, the cells of a sheet or of an earlier table, with today's ``rows``."""

    lines: pd.DataFrame
    rows: RowCells

    @cached_property
    def shared(self) -> dict[str, str]:
        """The lines' name for each of today's columns that they have."""
        theirs = {folded(str(name)): name for name in self.lines.columns}
        ours = self.rows.cells.columns.drop(self.rows.label, errors="ignore")
        names = ((n, n if n in self.lines else theirs.get(folded(n))) for n in ours)
        return {name: own for name, own in names if own is not None}

    @cached_property
    def columns(self) -> dict[str, CellCodes]:
        """The shared columns, but for those with one value throughout, such as an export's date."""
        found = {}
        for name, own in self.shared.items():
            checkpoint()
            old, new = self.lines[own], self.rows.cells[name]
            constant = (old == old.iloc[0]).all() and (new == new.iloc[0]).all()
            if not constant and name not in self.rows.ignored:
                found[name] = cell_codes(old, new)
        return found

    def shares_too_few(self, columns: int) -> bool:
        """Whether a table of so many columns has too few of them here to be this table."""
        enough = 2 if self.rows.id_given else columns // 2 + 1
        return len(self.shared) < min(enough, columns)

    def without_false_duplicates(self, found: Array, columns: int) -> Array:
        """Calls equal rows ambiguous if any of the lines' ``columns`` is no longer in the table."""
        repeated = (found >= 0) & self.rows.has_duplicate[found]
        return np.where(repeated & (len(self.shared) < columns), AMBIGUOUS, found)

    def agreement(self, positions: Array, names: Iterable[str] | None = None) -> Array:
        """The share of each line's cells that the row at its position has too."""
        same = [self.columns[n].same(positions) for n in (self.columns if names is None else names)]
        return np.mean(same, axis=0) if same else (positions >= 0).astype(float)

    def differing(self, positions: Array) -> list[str]:
        """The columns in which the lines agree with their rows little more often than by chance."""
        placed, names = positions >= 0, []
        for name, column in self.columns.items():
            if placed.any() and column.same(positions)[placed].mean() < (1 + column.by_chance) / 2:
                names.append(name)
        return names

    def unknown_columns(self) -> list[str]:
        """The columns in which most of the lines' values occur nowhere in the table."""
        return [name for name, column in self.columns.items() if column.found().mean() < 0.5]

    @cached_property
    def by_cells(self) -> Array:
        """For each line, the first row that has all its cells; or ABSENT, or AMBIGUOUS.

        Rows that are the same in every cell are not ambiguous, since any of them will do.
        """
        return self._lookup(list(self.columns))

    def identified(self) -> Array:
        """As :attr:`by_cells`, but a row with a corrected cell is found by its id, DOI or title."""
        found = self._with_ids()
        if not (found == ABSENT).any():
            return found
        lines = pd.DataFrame({name: self.lines[own] for name, own in self.shared.items()})
        works = number_references(self.rows.cells, lines)
        if works is None:
            return found
        ours, theirs = pd.Series(works[: -len(lines)]), works[-len(lines) :]
        sole = ours[~ours.duplicated(keep=False) & ~ours.index.isin(found)]
        paper = np.append(sole.index, ABSENT)[pd.Index(sole).get_indexer(pd.Index(theirs))]
        return np.where(found == ABSENT, paper, found)

    def _with_ids(self) -> Array:
        found, name = self.by_cells.copy(), self.rows.id
        missing = found == ABSENT
        if name not in self.columns or len(self.columns) == 1 or not missing.any():
            return found
        others = [other for other in self.columns if other != name]
        by_id = self._lookup([name])
        if 2 * len(self.differing(by_id)) > len(others):
            by_id[:] = ABSENT  # the same ids name other rows here
        if not self.rows.id_given:
            by_id = self._by_guessed_id(name, others, by_id, missing)
        free = missing & ~np.isin(by_id, found[found >= 0])
        return np.where(free, by_id, found)

    def _by_guessed_id(self, name: str, others: list[str], by_id: Array, missing: Array) -> Array:
        """Keep a match only if the other cells agree. A rarer value counts for more."""
        same = np.array([self.columns[other].same(by_id) for other in others])
        tells = np.array([1 - self.columns[other].by_chance for other in others]) + 1e-9
        borne_out = tells @ same / tells.sum()
        if (by_id != ABSENT).any() and not self._counts_rows(name):
            return np.where(borne_out >= 0.5, by_id, ABSENT)
        elsewhere = self._lookup(others)
        moved = missing & (elsewhere != ABSENT)
        if moved.sum() >= max(_FEWEST_RENUMBERED, missing.sum() / 2):
            return elsewhere
        one_cell = (np.sum(~same, axis=0) == 1) & (borne_out >= 0.5)
        return np.where((one_cell | (borne_out >= _NEARLY_ALL)) & ~moved, by_id, ABSENT)

    def _counts_rows(self, name: str) -> bool:
        """Whether the ids only count the rows. If so, or if none holds, an export may make them."""
        numbers = pd.to_numeric(self.rows.cells[name].str.replace(r"\D", "", regex=True), "coerce")
        return bool(numbers.max() - numbers.min() + 1 == len(numbers))

    def _lookup(self, names: list[str]) -> Array:
        if not names:
            return np.full(len(self.lines), AMBIGUOUS)
        first = np.unique(self.rows.duplicates, return_index=True)[1]
        points: list[Array] = [np.zeros(len(self.lines) + len(first))]
        for column in map(self.columns.__getitem__, names):
            both = np.append(column.old, column.new[first])
            if column.rounded:
                points.append(both)
            else:
                codes, kinds = pd.factorize(both)
                points[0] = 3.0 * pd.factorize(points[0] * len(kinds) + codes)[0]
        old, new = np.split(np.column_stack(points), [len(self.lines)])
        distinct, inverse = np.unique(old, axis=0, return_inverse=True)
        near = KDTree(new).query(distinct, 2, p=np.inf, distance_upper_bound=1.001)[1]
        nearest, next_nearest = np.append(first, ABSENT)[near.T]
        found = np.where(next_nearest == ABSENT, nearest, AMBIGUOUS)
        return found[inverse.ravel()]


def pair_duplicates(found: Array, lines: Array, free: Array, rows: RowCells) -> Array:
    """Give ``lines`` in turn one of the ``free`` rows each, among the duplicates of the row found.

    Returns a position for each of them, or ABSENT where the duplicates have run out.
    """

    def numbered(duplicates: Array) -> pd.MultiIndex:
        copy = pd.Series(duplicates).groupby(duplicates).cumcount()
        return pd.MultiIndex.from_arrays([duplicates, copy])

    taken = numbered(rows.duplicates[free]).get_indexer(numbered(rows.duplicates[found[lines]]))
    return np.append(free, ABSENT)[taken]
