"""A table's rows as a review knows them: each has a key that does not depend on its position."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT, Array
from pucore._core.wording import folded, quoted
from pucore.tables.reading.dates import seconds

_KEY_BITS = 48  # a browser holds such a number exactly
_DIGEST_SIZE = 36**4


@dataclass(frozen=True, eq=False)
class Rows:
    """One version of a table.

    Attributes
    ----------
    cells : the table as typed. A row is recognised by all of it but the ``label``.
    numbers : each row's number in the user's file.
    labeled, unlabeled : a row that is neither is a known negative.
    digests : each row's digest of its own cells, which a sheet carries.
    keys : each row's name in a history. It is the row's digest when the review first saw it.
    id, id_given : a column that names the rows, and whether the user said so.
    ignored : columns that the user has set aside. They may change freely, and nobody is shown them.
    hidden : the table's other columns, such as the truth.
    """

    cells: pd.DataFrame
    numbers: Array
    label: str
    labeled: Array
    unlabeled: Array
    digests: Array
    keys: Array
    id: str | None = None
    id_given: bool = False
    ignored: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()

    @cached_property
    def identity(self) -> pd.DataFrame:
        return self.cells.drop(columns=self.label, errors="ignore")

    @cached_property
    def shown(self) -> pd.DataFrame:
        """The cells that may go to reviewers, and into a review file."""
        return self.cells.drop(columns=list(self.ignored))

    @cached_property
    def twins(self) -> Array:
        """A number for each row, the same for rows whose cells are all the same."""
        return pd.factorize(pd.util.hash_pandas_object(self.identity, index=False))[0]

    @cached_property
    def has_twin(self) -> Array:
        return np.bincount(self.twins)[self.twins] > 1

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.keys)

    def positions(self, keys: Iterable[int] | Array) -> Array:
        """Where these rows are, or −1."""
        wanted = keys if isinstance(keys, np.ndarray) else np.fromiter(keys, np.int64)
        return self.index.get_indexer(pd.Index(wanted))

    def located(self, keys: Collection[int]) -> Iterable[tuple[int, int]]:
        """Each key with its row's position, or −1."""
        return zip(keys, self.positions(keys).tolist(), strict=True)

    def numbered(self, numbers: Array) -> Array:
        """The positions of these rows' numbers, or −1. Past the last row, the count goes on."""
        positions = pd.Index(self.numbers).get_indexer(pd.Index(numbers))
        beyond = numbers - self.numbers[-1]
        return np.where(beyond > 0, len(self.numbers) - 1 + beyond, positions)

    def title(self, row: int) -> str:
        return row_title(self.numbers[row], self.cells[self.id].iloc[row] if self.id else None)

    @cached_property
    def marks(self) -> Array:
        """The terms of the table's digest. With an id, correcting a cell leaves them alone."""
        if self.id is None:
            return self.digests % _DIGEST_SIZE
        return (_hashes(self.cells[self.id]) % np.uint64(_DIGEST_SIZE)).astype(np.int64)

    def digest(self, rows: Array | slice = slice(None)) -> int:
        """A digest of some rows, in whatever order they come."""
        return int(self.marks[rows].sum() % _DIGEST_SIZE)


def remedy(rows: Rows) -> str:
    """What to do when a review's rows are not found in a table."""
    way = "" if rows.id_given else "name the id column, or "
    return f"Use that table. If it is this one, {way}set the columns that changed to be ignored."


def row_title(number: int | None, name: str | None) -> str:
    """Such as "row 12 (“P0417”)"."""
    parts = [] if number is None else [f"row {number:,}"]
    parts += [f"({quoted(name)})" if parts else quoted(name)] if name else []
    return " ".join(parts) or "a row"


def row_digests(values: pd.DataFrame, labeled: Array) -> Array:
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
