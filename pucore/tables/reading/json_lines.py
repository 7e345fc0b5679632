"""Reads JSON Lines, as annotation tools export it: an object on each line, and a column a key."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore.tables.reading.delimited import text_lines
from pucore.tables.reading.layout import Grid
from pucore.tables.reading.options import check_size
from pucore.tables.reading.typed_formats import frame_grid

_START = re.compile(rb'(\xef\xbb\xbf)?(\s*(#|//|```).*\n){0,20}\s*\{ *"[^"\n]*" *:')
_REMEDY = "Put one object on each line, or save the table as CSV."


def json_lines_grid(text: bytes) -> Grid | None:
    """The table in UTF-8 ``text``, if it is JSON Lines. A row's number is that of its line."""
    if not _START.match(text):
        return None
    check_size(rows=text.count(b"}\n") + text.count(b"}\r"))
    keys, numbers = dict[str, Any](), list[int]()
    for number, record in _records(text):  # nothing is kept until the size is known
        keys |= record
        numbers.append(number)
        check_size(rows=len(numbers), columns=len(keys))
    if len(numbers) == 1 and all(isinstance(cell, dict | list) for cell in keys.values()):
        raise InputError(f"This is one JSON document, not a table. {_REMEDY}")
    columns: dict[str, list[Any]] = {key: [None] * len(numbers) for key in keys}
    for row, (_, record) in enumerate(_records(text)):
        for key, cell in record.items():
            columns[key][row] = _cell(cell)
    frame = pd.DataFrame({_cell(key): _column(cells) for key, cells in columns.items()})
    return replace(frame_grid(frame, "Read as JSON Lines."), numbers=np.array(numbers))


def _records(text: bytes) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text_lines(text, 0), 1):
        checkpoint()
        if (line := line.lstrip("\ufeff").strip()) and not line.startswith(("#", "//", "```")):
            record = None
            with suppress(ValueError, RecursionError):
                record = json.loads(line, strict=False)
            if not isinstance(record, dict):
                raise InputError(f"Line {number:,} is not a whole JSON object. {_REMEDY}")
            yield number, record


def _cell(value: Any) -> Any:
    """A list or an object stays JSON text. Half of an emoji, where a text was cut, becomes "?"."""
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _column(cells: list[Any]) -> pd.Series:
    texts = all(cell is None or isinstance(cell, str) for cell in cells)
    return pd.Series(cells, dtype=TEXT if texts else object)
