"""Tables whose columns have types already: DataFrames, Parquet, Arrow, Stata and SAS files."""

import io
import re
import warnings
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError
from pucore._core.wording import quoted
from pucore.tables.pictures import holds_thumbnails
from pucore.tables.reading.cells import MISSING
from pucore.tables.reading.layout import Grid, distinct_names
from pucore.tables.reading.numbers import as_floats, matches
from pucore.tables.reading.options import SAMPLE_ROWS, check_size

_TYPES = ("timestamp", "date", "boolean", "integer", "floating", "decimal", "duration")
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_VECTOR, _NO_VECTOR = r"^\[\s*-?\d.*[,\s]", pa.array([*MISSING, "none", "[]"])


def _parquet(data: bytes) -> pa.Table:
    """Measure repeated texts before expanding them, since they could fill the memory."""
    from pyarrow.parquet import ParquetFile

    about = (file := ParquetFile(pa.py_buffer(data))).metadata
    check_size(rows=about.num_rows, columns=about.num_columns)
    texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    packed = ParquetFile(pa.py_buffer(data), read_dictionary=texts)
    _check_texts(packed.iter_batches(4096, columns=texts))
    return file.read()


def _arrow(data: bytes) -> pa.Table:
    from pyarrow.dataset import IpcFileFormat

    file = IpcFileFormat().make_fragment(pa.py_buffer(data))
    check_size(rows=file.count_rows(), columns=len(file.physical_schema))
    reader = pa.ipc.open_file(data)
    batches = _check_texts(map(reader.get_batch, range(reader.num_record_batches)))
    return pa.Table.from_batches(batches, reader.schema)


def _check_texts(batches: Iterable[pa.RecordBatch]) -> list[pa.RecordBatch]:
    kept, size = [], 0
    for batch in batches:
        check_size(size=(size := size + sum(map(_text_size, batch.columns))))
        kept.append(batch)
    return kept


def _text_size(array: pa.Array) -> int:
    """The bytes of an array's texts, counting every repetition."""
    if pa.types.is_nested(array.type):
        parts = array.flatten() if pa.types.is_struct(array.type) else [array.values]
        return sum(map(_text_size, parts))
    if not re.search("string|binary", str(array.type)):
        return 0
    if array.type in (pa.string_view(), pa.binary_view()):  # a view begins with its text's length
        return int(np.frombuffer(array.buffers()[1], np.int32)[: 4 * len(array) : 4].sum())
    repeats = pa.types.is_dictionary(array.type)
    sizes = pc.binary_length((array.dictionary if repeats else array).cast(pa.large_binary()))
    return pc.sum(sizes.take(array.indices) if repeats else sizes).as_py() or 0


def _stata(data: bytes) -> pd.DataFrame:
    """A column takes its value labels if most of its values have one, and they all differ."""
    reader: Any = pd.read_stata(io.BytesIO(data), iterator=True)
    reader.variable_labels()  # reads the header
    check_size(rows=reader._nobs, columns=reader._nvar)
    insert_long_texts = reader._insert_strls

    def measured(frame: pd.DataFrame) -> pd.DataFrame:
        keys = frame.loc[:, [kind == "Q" for kind in reader._typlist]].to_numpy(object).flat
        check_size(size=sum(len(reader.GSO.get(str(key), "")) for key in keys))
        return insert_long_texts(frame)

    reader._insert_strls = measured
    frame, labels, size = reader.read(convert_categoricals=False), reader.value_labels(), 0
    for name, key in zip(frame.columns, reader._lbllist, strict=True):  # nothing public links them
        values = frame[name].dropna().unique() if key in labels else ()
        named = {value: labels[key].get(value) for value in values}
        words = {value: word or str(value).removesuffix(".0") for value, word in named.items()}
        if 2 * sum(map(bool, named.values())) >= len(named) == len(set(words.values())) > 0:
            frame[name] = frame[name].astype("category").cat.rename_categories(words)
            check_size(size=(size := size + _text_size(pa.array(frame[name]))))
    return frame


def _sas_transport(data: bytes) -> pd.DataFrame:
    """pandas takes blanks in a short last row for padding, and reads a zero as 16⁻⁶⁵."""
    reader: Any = pd.read_sas(io.BytesIO(data), format="xport", encoding="latin-1", iterator=True)
    reader.nobs = -((reader.record_start - len(data.rstrip(b" "))) // reader.record_length)
    return reader.read().replace(16.0**-65, 0.0)


def _sas(data: bytes) -> pd.DataFrame:
    reader: Any = pd.read_sas(io.BytesIO(data), format="sas7bdat", encoding="infer", iterator=True)
    check_size(rows=reader.row_count, columns=reader.column_count)
    return reader.read()


_FORMATS: dict[bytes, tuple[str, Callable[[bytes], Any]]] = {
    rb"PAR1\x15": ("a Parquet", _parquet),
    rb"ARROW1\x00": ("an Arrow", _arrow),
    rb"<stata_dta>|[f-s][\x01\x02]\x01[\x00-\x01]": ("a Stata", _stata),
    rb"HEADER RECORD\*+LIB": ("a SAS transport", _sas_transport),
    rb"\x00{12}\xc2\xea\x81\x60": ("a SAS", _sas),
}


def is_frame(source: object) -> bool:
    """A DataFrame of pandas, or of any library that speaks Arrow, such as polars."""
    return isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__")


def stored_grid(data: bytes) -> Grid | None:
    """The table in a binary file, if it has one of these formats."""
    pa.array(pd.PeriodIndex([], freq="D"))  # pandas teaches Arrow its own types on first use
    for pattern, (kind, read) in _FORMATS.items():
        try:
            if re.match(pattern, data):
                with warnings.catch_warnings(action="ignore"):
                    return frame_grid(read(data), f"Read as {kind} file.")
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each library has its own ways to fail
            fault = f"This is {kind} file that is damaged, or of a version that cannot be read."
            raise InputError(f"{fault} Save the table as CSV.") from error
    return None


def frame_grid(source: Any, note: str) -> Grid:
    """A frame's columns as Arrow arrays. An index that has a name, or holds words, is one too."""
    try:
        frame = source.copy() if isinstance(source, pd.DataFrame) else _frame(pa.table(source))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"Pass a whole table; got a {type(source).__name__}.") from error
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        twice = any(name in frame.columns for name in frame.index.names)
        frame = frame.reset_index(drop=twice, allow_duplicates=True)
    if frame.empty:
        raise InputError("The table has no rows of data, or no columns. Check what made it.")
    check_size(rows=len(frame))
    check_size(columns=frame.shape[1])
    parts, notes = (name if isinstance(name, tuple) else (name,) for name in frame.columns), [note]
    names = distinct_names([" ".join(map(str, name)) for name in parts], notes)
    columns, thumbnails = {}, None
    for j, name in enumerate(names):
        columns[name] = _array(frame.iloc[:, j])
        if thumbnails is None and len(names) > 1 and holds_thumbnails(columns[name]):
            thumbnails = columns.pop(name)
            notes.append(f"{quoted(name)} holds pictures, which are shown but not learned from.")
        else:
            columns[name] = _without_bytes(name, columns[name], notes)
    options = {"separator": ",", "header": True, "skip_rows": 0, "skip_footer": 0}
    pairs = zip(names, frame.items(), strict=True)
    codes = [n for n, (_, values) in pairs if n in columns and _holds_codes(values, columns[n])]
    numbers = np.arange(1, len(frame) + 1)
    return Grid(columns, notes, options, numbers, codes=codes, thumbnails=thumbnails)


def _holds_codes(values: pd.Series, array: pa.ChunkedArray) -> bool:
    """Whether a column is stored as categories, or as strings of digits.

    A mark such as "?" makes pandas leave amounts as strings too, but those differ in length.
    """
    mixed = values.dtype == object and pd.api.types.infer_dtype(values) != "string"
    if mixed or array.type not in _STRINGS:
        return pa.types.is_dictionary(array.type)
    digits = matches(texts := as_text(array), r"^\d+$")
    if not digits.any() or matches(others := texts.filter(~digits), r"\d").any():
        return False
    lengths = pc.unique(pc.binary_length(texts.filter(digits))).to_pylist()
    return bool(matches(others, "(?i)^(|n/?a|null)$").all() or min(lengths) == max(lengths) > 3)


def _frame(table: pa.Table) -> pd.DataFrame:
    for j, column in enumerate(table.schema):
        if "arrow.uuid" in str(column.type):  # older versions of pyarrow would give their bytes
            texts = [value and str(value) for value in table[j].to_pylist()]
            table = table.set_column(j, column.name, pa.array(texts, pa.string()))
    return table.to_pandas(types_mapper=_dtype)


def _dtype(kind: pa.DataType) -> pd.ArrowDtype | None:
    """An extension type, such as a period, has its own way to become pandas values."""
    return None if isinstance(kind, pa.BaseExtensionType) else pd.ArrowDtype(kind)


def _array(values: pd.Series) -> pa.ChunkedArray:
    try:
        array = pa.chunked_array(pa.array(values, from_pandas=True))
    except (pa.ArrowException, TypeError, ValueError, OverflowError):  # mixed or foreign objects
        return _as_strings(values)
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    mixed = (kind, values.dtype) == (pa.date32(), object) and len({*map(type, values.dropna())}) > 1
    if mixed or isinstance(kind, pa.BaseExtensionType):  # Arrow would cut times among dates off
        return _as_strings(values)
    return array


def _without_bytes(name: str, array: pa.ChunkedArray, notes: list[str]) -> pa.ChunkedArray:
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    try:
        return array.cast(pa.large_string()) if "binary" in str(kind).split("<")[0] else array
    except pa.ArrowInvalid:
        notes.append(f"{quoted(name)} holds binary data, and is left blank.")
        return pa.chunked_array(pa.nulls(len(array), pa.large_string()))


def _as_strings(values: pd.Series) -> pa.ChunkedArray:
    texts = values.astype(str).astype(TEXT).mask(values.isna().to_numpy(bool))
    return pa.chunked_array(pa.array(texts, from_pandas=True)).cast(pa.large_string())


def stored_values(array: pa.ChunkedArray, kind: str | None) -> Array | None:
    """A typed column's values, with time spans as seconds; None for text or another ``kind``."""
    is_ = {name for name in _TYPES if getattr(pa.types, f"is_{name}")(array.type)}
    if is_ & {"timestamp", "date"} and kind in (None, "date"):
        moments = array.cast(pa.timestamp("us"), safe=False).to_numpy()
        endless = np.abs(moments.astype("M8[Y]").astype(np.int64)) > 10_000  # a database's infinity
        return np.where(endless, np.datetime64("NaT", "us"), moments)
    if "boolean" in is_ and kind in (None, "text") and not array.null_count:
        return array.to_numpy()
    if kind not in (None, "number") or not is_ & {"integer", "floating", "decimal", "duration"}:
        return None
    if "duration" in is_:
        return array.to_numpy() / np.timedelta64(1, "s")
    if "integer" in is_ and not array.null_count and pc.max(array).as_py() < 2**63:
        return array.to_numpy().astype(np.int64)
    values = as_floats(array)  # longer whole numbers stay text, which keeps every digit
    return values if kind or "floating" in is_ or not (np.abs(values) >= 2**53).any() else None


def as_text(array: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells of any column as text, with every digit of a whole number."""
    if pa.types.is_dictionary(array.type):
        kind = pa.large_string() if array.type.value_type in _STRINGS else array.type.value_type
        return as_text(array.cast(pa.dictionary(pa.int64(), kind)).cast(kind))
    if pa.types.is_floating(array.type):
        wide = array.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), 2.0**63))
        digits = pc.if_else(whole, wide, 0.0).cast(pa.int64()).cast(pa.large_string())
        array = pc.if_else(whole, digits, array.cast(pa.large_string()))
    elif pa.types.is_temporal(array.type) or pa.types.is_boolean(array.type):
        array = _as_strings(array.to_pandas(date_as_object=False))
    elif pa.types.is_nested(array.type):
        array = _as_strings(pd.Series(array.to_pylist(), dtype=object))
    return array.cast(pa.large_string()).fill_null("")


def spread_vectors(grid: Grid, whole: Collection[str]) -> None:
    """Replace each column of equally long lists of numbers by a column for each position.

    The columns named in ``whole`` are left as they are.
    """
    columns: dict[str, pa.ChunkedArray] = {}
    whole = {*whole, *(name.rpartition("[")[0] for name in grid.columns)}  # such names are taken
    for name, lists in grid.columns.items():
        parts = {name: lists}
        if lists.type == pa.large_string() and matches(lists[:SAMPLE_ROWS], _VECTOR).any():
            lists = pc.if_else(pc.is_in(pc.utf8_lower(lists), _NO_VECTOR), None, lists)
            lists = pc.split_pattern_regex(pc.utf8_trim(lists, "[] \n"), r"[,\s]+")
        with suppress(pa.ArrowException):  # raised for anything but lists of numbers
            lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
            size, valid = int(lengths.max()), lengths > 0
            codes = "string" in str(lists.type) and lists is grid.columns[name]  # stored as texts
            if size and (lengths[valid] == size).all() and name not in whole and not codes:
                check_size(rows=len(lists), columns=size)
                flat = pc.list_flatten(lists)
                flat = flat if pa.types.is_floating(flat.type) else flat.cast(pa.float64())
                starts = pa.array(size * (np.cumsum(valid) - 1), mask=~valid)
                parts = {f"{name}[{k}]": flat.take(pc.add(starts, k)) for k in range(size)}
                grid.notes.append(f"{quoted(name)} holds vectors, and is now {size:,} columns.")
        columns |= parts
    grid.columns = columns
