"""Writes a user's rows back as typed, with scores beside them."""

import codecs
import io
from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pucore._core.arrays import TEXT, Array
from pucore._core.wording import unused_name

_FORMULA = r"^[\t\r]|^[\s\pZ]*[-+=@＝＋－＠]"
_HARMLESS = r"^ *(?:[-+] ?\p{Sc}?[\d.,'’\pZ]*(?:[eE][-+]?\d+)? ?[%\p{Sc}]?|-+) *$"


def escape_formulas(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Put an apostrophe before text that a spreadsheet would run. Signed numbers stay."""
    live = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(live).as_py():
        return texts
    live = pc.and_not(live, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(live, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def with_columns(
    cells: pd.DataFrame, added: Mapping[str, Array], index: pd.Index | None = None
) -> pd.DataFrame:
    """``cells`` followed by the added columns, each of which is renamed if its name is taken."""
    cells = cells if index is None else cells.set_axis(index)
    fresh = {unused_name(name, set(cells.columns)): values for name, values in added.items()}
    return pd.concat([cells, pd.DataFrame(fresh).set_axis(cells.index)], axis=1)


def to_csv(frame: pd.DataFrame) -> bytes:
    """Comma-separated UTF-8 with every text quoted, and none that can run as a formula."""
    columns = [
        pa.array(values) if values.dtype.kind in "biufM" else escape_formulas(_texts(values))
        for _, values in frame.items()
    ]
    names = escape_formulas(pa.array(list(map(str, frame.columns)), pa.string())).to_pylist()
    written = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns, names=names), written)
    return with_bom(written.getvalue())


def _texts(values: pd.Series) -> pa.Array:
    return pa.array(values.astype(TEXT).mask(values.isna()), pa.large_string(), from_pandas=True)


def with_bom(utf8: bytes) -> bytes:
    """Add a byte-order mark if there is anything beyond ASCII, which Excel would garble."""
    return utf8 if utf8.isascii() else codecs.BOM_UTF8 + utf8
