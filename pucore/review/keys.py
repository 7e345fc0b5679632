"""The rows of a review. Each has a key, which stays the same when the row moves in its table."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pucore._core.arrays import Array


@dataclass(frozen=True, eq=False)
class KeyedRows:
    """A row that is neither ``labeled`` nor ``unlabeled`` is a known negative.

    An array's rows have their positions as ``keys``. A table's rows also have titles and digests.
    """

    labeled: Array
    unlabeled: Array
    keys: Array

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.keys)

    def positions(self, keys: Iterable[int] | Array) -> Array:
        """The position of each key's row, or −1."""
        wanted = keys if isinstance(keys, np.ndarray) else np.fromiter(keys, np.int64)
        return self.index.get_indexer(pd.Index(wanted))

    def located(self, keys: Collection[int]) -> Iterable[tuple[int, int]]:
        """Each key with its row's position, or −1."""
        return zip(keys, self.positions(keys).tolist(), strict=True)

    def title(self, row: int) -> str:
        """What to call the row at this position in a message. Row −1 has no title."""
        return ""

    def digest(self) -> int | None:
        """A number by which these rows can be found again in a longer table."""
        return None

    def find_earlier(self, length: int, digest: int | None) -> Array | None:
        """The positions of the rows of an earlier table, if they are all still there."""
        return None
