"""Finds rows again by their cells, in a table that may be sorted, longer, shorter or corrected.

A row is found if exactly one row has all its cells, or else if an id names it. Nothing is matched
for being merely near, so a row that cannot be identified stays unplaced.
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
from pucore.review.likeness import Likeness, likeness
from pucore.review.rows import Rows

ABSENT, AMBIGUOUS = -1, -2
_FEWEST_RENUMBERED = 3


@dataclass(frozen=True, eq=False)
class Matcher:
    """Compares ``lines``, the cells of a sheet or of an earlier table, with today's ``rows``."""

    lines: pd.DataFrame
    rows: Rows

    @cached_property
    def columns(self) -> dict[str, Likeness]:
        """The columns that both have, by today's names."""
        theirs = {folded(str(name)): name for name in self.lines.columns}
        found = {}
        for name, cells in self.rows.identity.items():
            checkpoint()
            if (own := name if name in self.lines else theirs.get(folded(str(name)))) is not None:
                found[str(name)] = likeness(self.lines[own], cells)
        return found

    def agreement(self, positions: Array, names: Iterable[str] | None = None) -> Array:
        """The share of each line's cells that the row at its position has too."""
        same = [self.columns[n].same(positions) for n in (self.columns if names is None else names)]
        return np.mean(same, axis=0) if same else (positions >= 0).astype(float)

    def differing(self, positions: Array) -> list[str]:
        """The columns in which the lines are hardly more like their rows than like any."""
        placed, names = positions >= 0, []
        for name, column in self.columns.items():
            by_chance = np.sum(pd.Series(column.new).value_counts(normalize=True) ** 2)
            if placed.any() and column.same(positions)[placed].mean() < (1 + by_chance) / 2:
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
        """:attr:`by_cells`, and then by the id for the rows in which a cell was corrected."""
        found, name = self.by_cells.copy(), self.rows.id
        missing = found == ABSENT
        if name not in self.columns or len(self.columns) == 1 or not missing.any():
            return found
        others = [other for other in self.columns if other != name]
        by_id = self._lookup([name])
        if 2 * len(self.differing(by_id)) > len(others):
            by_id[:] = ABSENT  # another table, which happens to have the same ids
        if not self.rows.id_given:
            by_id[self.agreement(by_id, others) < 0.5] = ABSENT
            if self._may_be_renumbered(name):
                elsewhere = self._lookup(others)
                moved = missing & (elsewhere != ABSENT)
                renumbered = moved.sum() >= max(_FEWEST_RENUMBERED, missing.sum() / 2)
                by_id = elsewhere if renumbered else np.where(moved, AMBIGUOUS, by_id)
        free = missing & ~np.isin(by_id, found[found >= 0])
        return np.where(free, by_id, found)

    def _may_be_renumbered(self, name: str) -> bool:
        """Whether the ids only count the rows, or are all new, as when each export makes them."""
        numbers = pd.to_numeric(self.rows.cells[name].str.replace(r"\D", "", regex=True), "coerce")
        counts = numbers.max() - numbers.min() + 1 == len(numbers)
        return bool(counts or not self.columns[name].found().any())

    def _lookup(self, names: list[str]) -> Array:
        if not names:
            return np.full(len(self.lines), AMBIGUOUS)
        first = np.unique(self.rows.twins, return_index=True)[1]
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
        hits = np.sum(near < len(first), axis=1)
        found = np.select(
            [hits == 0, hits == 1], [ABSENT, first[near[:, 0] % len(first)]], AMBIGUOUS
        )
        return found[inverse.ravel()]


def spread(found: Array, rows: Rows, earlier: Array, order: Array) -> Array:
    """Give each line a row of its own, where ``found`` names only the first of several twins.

    If nothing has moved, each keeps its ``earlier`` position. Otherwise the lines, sorted by
    ``order``, take the unlabeled twins and then the labeled ones.
    """
    placed, inside = found >= 0, (earlier >= 0) & (earlier < len(rows.keys))
    stayed = placed & inside & (rows.twins[found * placed] == rows.twins[earlier * inside])
    if np.array_equal(stayed, placed):
        return np.where(placed, earlier, found)
    lines = np.flatnonzero(placed)[np.argsort(order[placed], kind="stable")]
    free = np.argsort(rows.labeled, kind="stable")

    def numbered(twins: Array) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([twins, pd.Series(twins).groupby(twins).cumcount()])

    taken = numbered(rows.twins[free]).get_indexer(numbered(rows.twins[found[lines]]))
    positions = found.copy()
    positions[lines] = np.where(taken >= 0, free[taken], ABSENT)
    return positions
