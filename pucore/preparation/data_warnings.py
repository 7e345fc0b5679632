"""What a user should know of their columns and rows before they trust a comparison."""

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.scaling import outlier_limits
from pucore._core.wording import DataWarning, Note, counted, listed, private, quoted, row_list
from pucore.tables.encoding import MAX_LEVELS
from pucore.tables.reading import Table
from pucore.tables.roles import Column


def role_notes(columns: list[Column]) -> list[str]:
    groups: dict[tuple[bool, str], list[str]] = {}
    for column in columns:
        if column.leak or not column.used:
            groups.setdefault((column.used, column.reason), []).append(column.name)
    return [
        f"Possible leak: {'each of ' * (len(names) > 1)}{listed(names)} is in use, but {reason}."
        if used
        else f"Set aside {listed(names, 12)}: {reason}."
        for (used, reason), names in groups.items()
    ]


def column_notes(table: Table, features: pd.DataFrame) -> list[str]:
    """What is done with blanks, free text, rare categories and outliers."""
    notes: list[str] = []
    if gaps := list(features.columns[features.isna().any()]):
        notes.append(f"Blanks in {listed(gaps)} are filled with the median of each training fold.")
    if texts := list(features.select_dtypes(exclude=["number", "category"]).columns):
        notes.append(f"The words of {listed(texts)} are used, weighted by TF-IDF.")
    categories = features.select_dtypes("category").columns
    if many := [name for name in categories if len(features[name].cat.categories) > MAX_LEVELS]:
        notes.append(f"In {listed(many)}, values beyond the {MAX_LEVELS} commonest are pooled.")
    for name, values in features.select_dtypes("number").items():
        if ends := outlier_limits(values.dropna().to_numpy()):
            far = np.flatnonzero(values.notna() & ~values.between(*ends))
            first = f"{quoted(table.cells[name].iloc[far[0]])} in row {table.numbers[far[0]]:,}"
            notes.append(
                Note(
                    f"{quoted(str(name))} has {counted(len(far), 'cell')} far from all the others",
                    private(f", such as {first}"),
                    ". Models see the nearest ordinary value instead; if that is a code for "
                    "missing, say so in the reading options.",
                )
            )
    return notes


def second_file_notes(foreign: list[str]) -> list[str]:
    notes = [
        "So that models do not learn which file a row came from, they see the added positives "
        "with the table's rounding, categories and words, and with blanks as often as it has them."
    ]
    if foreign:
        notes.append(
            DataWarning(
                f"Most added positives are blank in {listed(foreign)}, or have values there that "
                "the table lacks, so those were not used. Write them as the table does."
            )
        )
    return notes


def copy_notes(
    features: pd.DataFrame, labeled: Array, unlabeled: Array, numbers: Array
) -> list[str]:
    """Warns of copies of labeled rows, which any ranking or count takes for hidden positives."""
    rows = pd.util.hash_pandas_object(features, index=False).to_numpy()
    copies = np.flatnonzero(unlabeled & np.isin(rows, rows[labeled]))
    if not len(copies) or repeats_by_chance(features):
        return []
    return [
        DataWarning(
            f"{counted(len(copies), 'unlabeled row')} cannot be told from a labeled row in any "
            "column in use",
            private(f": {row_list(numbers[copies])}"),
            ". If those are copies, they will pass for hidden positives. Delete them, or label "
            "them.",
        )
    ]


def repeats_by_chance(features: pd.DataFrame) -> bool:
    """Whether the columns have so few values that rows are equal by chance."""
    if not features.select_dtypes(exclude=["number", "category"]).empty:  # free text
        return False
    return bool(np.log(features.nunique()).sum() < np.log(100 * len(features)))
