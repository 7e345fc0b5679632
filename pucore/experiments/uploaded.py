"""Places a user's table in the plane, so that a scene can be made of its rows."""

from collections.abc import Sequence

import numpy as np

from pucore._core.errors import InputError, check_choice
from pucore._core.wording import counted, folded, quoted
from pucore.data.real_points import TablePoints
from pucore.tables.encoding import model_columns
from pucore.tables.label_values import BLANK, LabelValues, likely_label
from pucore.tables.principal_components import principal_components
from pucore.tables.reading import Table
from pucore.tables.roles import TRUTH_NAMES, Column, assign_roles

FEWEST_OF_A_CLASS = 15
_MOST_ROWS = 15_000  # a scene trains on 5,000 rows at most, and holds out as many


def likely_classes(table: Table) -> str:
    """Guess the column of classes: by its name, else as the likeliest label, else the last."""
    names = list(table.frame.columns)
    named = (n for n in names if folded(n) in TRUTH_NAMES and table.frame[n].nunique() == 2)
    return next(named, None) or likely_label(table) or names[-1]


def likely_positives(levels: LabelValues) -> list[str]:
    """A word for yes, or else the rarest value, unless another is nearly as rare."""
    counts = sorted(count for value, count in levels.choices.items() if value != BLANK)
    unclear = len(counts) > 1 and counts[0] > 0.8 * counts[1] and not levels.affirmative()
    return [] if unclear else [levels.likely_positive()]


def axis_columns(table: Table, label: str) -> list[str]:
    """The columns of numbers or dates that vary, which can be axes."""
    numbers = table.frame.select_dtypes(["number", "datetime"]).head(_MOST_ROWS)
    return [name for name in numbers.columns if name != label and numbers[name].nunique() > 1]


def usual_axes(table: Table, label: str, positive: Sequence[str]) -> tuple[str, str] | None:
    """The default axes, if the table has exactly two columns that could serve."""
    levels = LabelValues.of(table, label)
    used = [column.name for column in _used_columns(table, levels, positive)]
    possible = axis_columns(table, levels.column)
    names = used if len(used) >= 2 else possible
    return (names[0], names[1]) if len(names) == 2 and set(names) <= set(possible) else None


def _used_columns(table: Table, levels: LabelValues, positive: Sequence[str]) -> list[Column]:
    names = [name for name in table.frame.columns if name != levels.column]
    classes = levels.column, levels.rows_with(positive).astype(np.int64)
    return [column for column in assign_roles(table, names, classes, {}) if column.used]


def table_points(
    table: Table, label: str, positive: Sequence[str], columns: Sequence[str] | None = None
) -> TablePoints:
    """The rows over two ``columns``, or over the first two principal components of all.

    ``label`` is the column of classes, and ``positive`` holds its values that count as positive.
    """
    levels = LabelValues.of(table, label)
    y, rows = levels.rows_with(positive), np.flatnonzero(~levels.blank)
    # A column that marks only the positives has its negatives blank.
    rows = np.arange(len(y)) if y[rows].all() else rows
    left_out = {"with no class": len(y) - len(rows), "to be quick": max(len(rows) - _MOST_ROWS, 0)}
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS])
    _check_classes(y[rows], levels.column)
    if columns is None:
        if not (used := _used_columns(table, levels, positive)):
            raise InputError("No column is left to draw. The table needs two besides its classes.")
        axes = principal_components(model_columns(table, used).iloc[rows])
        values, names = np.column_stack([a.values for a in axes]), [a.title for a in axes]
    else:
        names = [check_choice("axis", name, axis_columns(table, levels.column)) for name in columns]
        if len(set(names)) != 2:
            raise InputError("The two axes need two different columns. Choose another for one.")
        frame = model_columns(table, [Column(name, "number") for name in names])
        values = frame.iloc[rows].to_numpy(float)
        whole = np.isfinite(values).all(axis=1)
        left_out["with a blank on an axis"] = int(np.sum(~whole))
        values, rows = values[whole], rows[whole]
        _check_classes(y[rows], levels.column)
    about = f"{counted(len(rows), 'row')}, of which {y[rows].sum():,} are positive."
    about += "".join(f" {n:,} left out {why}." for why, n in left_out.items() if n)
    given = {"label": levels.column, "positive": list(positive), "columns": columns}
    dated = tuple(columns is not None and table.frame[name].dtype.kind == "M" for name in names)
    return TablePoints(values, y[rows].astype(np.int64), (names[0], names[1]), about, given, dated)


def _check_classes(y: np.ndarray, column: str) -> None:
    if min(positives := int(y.sum()), len(y) - positives) < FEWEST_OF_A_CLASS:
        raise InputError(
            f"{quoted(column)} gives {positives:,} positive and {len(y) - positives:,} negative "
            f"rows, and a scene needs {FEWEST_OF_A_CLASS} of each. Choose another column or "
            "value, or add rows."
        )
