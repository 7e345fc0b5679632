"""Tables whose columns have types already: DataFrames, Parquet, Arrow, Stata and SAS files."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore.tables.reading.layout import Grid, distinct_names
from pucore.tables.reading.options import MAX_STORED_CELLS, check_size


def _parquet(file: io.BytesIO) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    stored = ParquetFile(file)
    _check_shape(stored.metadata.num_rows, stored.metadata.num_columns)
    return stored.read().to_pandas()


def _stata(file: io.BytesIO) -> pd.DataFrame:
    try:
        return pd.read_stata(io.BytesIO(file.getvalue()))
    except ValueError:  # value labels that repeat cannot be categories
        return pd.read_stata(file, convert_categoricals=False)


def _transport(file: io.BytesIO) -> pd.DataFrame:
    """pandas reads this format's zero as 16⁻⁶⁵."""
    return pd.read_sas(file, format="xport", encoding="latin-1").replace(16.0**-65, 0.0)


_FORMATS: dict[bytes, tuple[str, Callable[[io.BytesIO], Any]]] = {
    rb"PAR1\x15": ("Parquet", _parquet),
    rb"ARROW1\x00": ("Arrow", pd.read_feather),
    rb"<stata_dta>|[f-s][\x01\x02]\x01[\x00-\x01]": ("Stata", _stata),
    rb"HEADER RECORD\*+LIB": ("SAS transport", _transport),
    rb"\x00{12}\xc2\xea\x81\x60": (
        "SAS",
        lambda file: pd.read_sas(file, format="sas7bdat", encoding="infer"),
    ),
}


def is_frame(source: object) -> bool:
    """A DataFrame of pandas, or of any library that speaks Arrow, such as polars."""
    return isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__")


def stored_frame(data: bytes) -> tuple[pd.DataFrame, str] | None:
    """The table in a binary file and the format's name, if it is one of these formats."""
    for pattern, (kind, read) in _FORMATS.items():
        if re.match(pattern, data):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return read(io.BytesIO(data)), kind
            except InputError:
                raise
            except Exception as error:  # each library has its own ways to fail
                raise InputError(
                    f"This {kind} file is damaged, or of a version that cannot be read. Save the "
                    "table as CSV."
                ) from error
    return None


def frame_grid(source: Any) -> tuple[Grid, dict[str, str]]:
    """Every cell as text, and the kind of each column whose type settles it."""
    frame = source if isinstance(source, pd.DataFrame) else _through_arrow(source)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        levels = [name for name in frame.index.names if name in frame.columns]
        frame = frame.reset_index(drop=bool(levels), allow_duplicates=True)
    if frame.empty:
        raise InputError("The table has no rows of data, or no columns. Check what made it.")
    check_size(rows=len(frame), columns=frame.shape[1])
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    notes: list[str] = []
    names = distinct_names([" ".join(map(str, name)) for name in parts], notes)
    columns = dict(zip(names, (values for _, values in frame.items()), strict=True))
    kinds = {
        name: "text" if values.dtype == "category" else "date" if kind == "M" else "number"
        for name, values in columns.items()
        if (kind := values.dtype.kind) in "iufM" or values.dtype == "category"
    }
    return Grid(names, list(map(_texts, columns.values())), True, 0, 0, notes), kinds


def _through_arrow(source: Any) -> pd.DataFrame:
    try:
        return pa.table(source).to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"Pass a whole table; got a {type(source).__name__}.") from error


def _texts(values: pd.Series) -> pa.ChunkedArray:
    if values.dtype.kind in "iuf" and not isinstance(values.dtype, pd.SparseDtype):
        texts = pa.array(values, from_pandas=True)
    else:
        texts = pa.array(values.astype(TEXT).mask(values.isna()), from_pandas=True)
    return pa.chunked_array(pc.fill_null(pa.chunked_array(texts).cast(pa.large_string()), ""))


def _check_shape(rows: int, columns: int) -> None:
    check_size(rows=rows, columns=columns)
    if rows * columns > MAX_STORED_CELLS:
        raise InputError(
            f"The table has {rows:,} × {columns:,} cells, and the limit is {MAX_STORED_CELLS:,}. "
            "Keep fewer rows or columns."
        )
