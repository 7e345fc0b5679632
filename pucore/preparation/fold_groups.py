"""Which rows belong together, and so must stay in one fold."""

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


def fold_groups(
    table: Table, column: str | None, features: pd.DataFrame, marked: Array, folds: int
) -> tuple[Array | None, list[str]]:
    """A number for each row, the same for rows that share a value of ``column``; and a note on it.

    With no column, equal rows are grouped, if there are many and chance does not explain them.
    """
    if column:
        typed = table.cells[column].str.strip()  # read as numbers, 007 and 7 would be one id
        named = typed.mask(typed.str.casefold().isin(MISSING))
        codes, by = group_codes(named.to_numpy(), len(named)), quoted(column)
        assert codes is not None
    else:
        rows = pd.util.hash_pandas_object(features, index=False)
        if rows.duplicated().mean() < _MANY_COPIES or repeats_by_chance(features):
            return None, []
        codes, by = pd.factorize(rows)[0], "values in every column in use"
    rule = f"Rows with the same {by} stay in one fold"
    fewest = min(len(np.unique(codes[kind])) for kind in (marked, ~marked))
    if fewest < folds:
        raise InputError(
            f"{rule}, and the labeled or the unlabeled rows make only {counted(fewest, 'group')}, "
            f"too few for {folds} folds. Use fewer folds, or name a finer column as the group "
            "column."
        )
    return codes, [f"{rule}. They make {counted(len(np.unique(codes)), 'group')}."]
