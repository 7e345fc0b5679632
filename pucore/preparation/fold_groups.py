"""Which rows belong together, and so must stay in one fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.folds import group_codes
from pucore._core.wording import counted, quoted
from pucore.preparation.data_warnings import repeats_by_chance
from pucore.tables.reading import Table
from pucore.tables.reading.cells import MISSING

_MANY_COPIES = 0.05


@dataclass(frozen=True, eq=False)
class Grouping:
    """A number for each row, the same for rows that share what ``by`` describes."""

    codes: Array
    by: str

    @property
    def note(self) -> str:
        groups = counted(len(np.unique(self.codes)), "group")
        return f"Rows with the same {self.by} stay in one fold. They make {groups}."

    def check_folds(self, marked: Array, folds: int) -> None:
        fewest = min(len(np.unique(self.codes[rows])) for rows in (marked, ~marked))
        if fewest < folds:
            raise InputError(
                f"Rows with the same {self.by} stay in one fold, and the labeled or the unlabeled "
                f"rows make only {counted(fewest, 'group')}, too few for {folds} folds. Use fewer "
                "folds, or name a finer column as the group column."
            )


def by_column(table: Table, name: str) -> Grouping:
    typed = table.cells[name].str.strip()  # read as numbers, 007 and 7 would be one id
    named = typed.mask(typed.str.casefold().isin(MISSING))
    codes = group_codes(named.to_numpy(), len(named))
    assert codes is not None
    return Grouping(codes, quoted(name))


def by_copies(features: pd.DataFrame) -> Grouping | None:
    """Equal rows, if there are many and chance does not explain them."""
    rows = pd.util.hash_pandas_object(features, index=False)
    if rows.duplicated().mean() < _MANY_COPIES or repeats_by_chance(features):
        return None
    return Grouping(pd.factorize(rows)[0], "values in every column in use")
