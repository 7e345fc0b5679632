"""Adds a column of labels to a table, and rows from another file."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pucore._core.arrays import TEXT, Array
from pucore.tables.reading import Table
from pucore.tables.reading.typed_formats import as_text


def with_labels(table: Table, name: str, marks: Array, source: str, notes: Iterable[str]) -> Table:
    """The table with a last column of ``marks``, which came from the file ``source``."""
    cells = pa.chunked_array([marks.tolist()], pa.large_string())
    labels = pd.Series(marks, dtype=TEXT, name=name).mask(marks == "")
    return replace(
        table,
        frame=pd.concat([table.frame, labels], axis=1),
        notes=[*table.notes, *notes],
        reading=replace(table.reading, kinds={**table.reading.kinds, name: "text"}),
        _grid=replace(table._grid, columns=table._grid.columns | {name: cells}),
        labeled_by=source,
    )


def with_rows(
    table: Table, values: pd.DataFrame, as_typed: pd.DataFrame, thumbnails: list[bytes]
) -> Table:
    """The table with more rows at its end, which continue its row numbers.

    Their cells are those in ``as_typed``, and otherwise the ``values`` in the table's notation.
    """
    grid, values, columns = table._grid, values.reset_index(drop=True), {}
    for name, ours in grid.columns.items():
        cells = pa.nulls(len(values)) if name not in values else pa.array(values[name])
        typed = pd.Series(as_text(pa.chunked_array([cells])), dtype=TEXT)
        if table.reading.kinds[name] == "number" and table.column_formats[name].decimal == ",":
            typed = typed.str.replace(".", ",")
        typed = as_typed.get(name, typed)
        columns[name] = pa.chunked_array([*as_text(ours).chunks, typed.tolist()], pa.large_string())
    pictures = grid.thumbnails
    if pictures is not None:
        pictures = pa.chunked_array([*pictures.chunks, pa.array(thumbnails, pictures.type)])
    numbers = np.append(grid.numbers, grid.numbers[-1] + 1 + np.arange(len(values)))
    ours = table.frame.astype(dict.fromkeys(table.frame.select_dtypes(bool).columns, TEXT))
    return replace(
        table,
        frame=pd.concat([ours, values], ignore_index=True),
        _grid=replace(grid, columns=columns, numbers=numbers, thumbnails=pictures),
        index=None,
    )
