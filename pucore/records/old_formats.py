"""Reads what earlier versions of pucore wrote, so that no other file has to know of it."""

import hashlib
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore.records.sheets.design_cell import CARRIED, SORTED_APART, DesignCell
from pucore.records.table_rows import TableRows
from pucore.review.history import RANDOM, Draw
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.source import decoded, load_bytes

FORMAT_1_CELL = re.compile(
    r"pucore1_(\w{8})_(\w{8})_(\d+)_(\d+(?:x\d+)*)_([1-9]\d*)_(\d+)_(\d+)_([01])", re.A | re.I
)
# Review files once stored no encoding, and the reader then guessed among these.
_ENCODINGS = ["cp1252", *(f"cp125{n}" for n in range(8)), "cp874", "koi8-r", "mac-roman"]
_ENCODINGS += ["cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"]


def format_1_design(text: str) -> DesignCell | None:
    if not (parts := FORMAT_1_CELL.fullmatch(text.lower())):
        return None
    _, name, seed, joined, _, place, stratum, carried = parts.groups()
    sizes = tuple(map(int, joined.split("x")))
    if int(stratum) >= len(sizes) or not all(sizes):
        return None
    draw, purpose = Draw(name, sum(sizes), sizes, int(seed)), CARRIED if carried == "1" else RANDOM
    return DesignCell(purpose, None, draw, int(place), int(stratum))


def numbers_are_usable(designs: list[str], numbers: Array | None, rows: TableRows) -> bool:
    """False for a sheet of format 1 that names other labels than this table's.

    Its design cells also repeat their rows' ``numbers``, and it is refused if the two differ.
    """
    cells = {n: cell for n, text in enumerate(designs) if (cell := FORMAT_1_CELL.fullmatch(text))}
    if numbers is not None and any(int(cell[5]) != numbers[n] for n, cell in cells.items()):
        raise InputError(SORTED_APART)
    labels = hashlib.sha256(rows.labeled.astype(np.uint8).tobytes()).hexdigest()[:8]
    return all(cell[1].lower() == labels for cell in cells.values())


def numbered_positions(numbers: Array, designs: list[str], found: Array, rows: TableRows) -> Array:
    """The position that each number in a sheet's column "row" stands for, or −1.

    Row numbers once left out the rows that the reader skips. That holds for every sheet of format
    1. For a later one it shows in the positions at which its rows were ``found``.
    """

    def agreeing(positions: Array) -> int:
        return rows.still_in_place(found, np.where(positions < len(rows.keys), positions, -1)).sum()

    if any(map(FORMAT_1_CELL.fullmatch, designs)):
        return numbers - 1
    return max(rows.numbered(numbers), numbers - 1, key=agreeing)


def reviewer_without_suffix(name: str) -> str:
    """An edited copy of an unsigned sheet was once stored under a reviewer's name of its own."""
    return name.removesuffix(", another copy")


def stored_table(content: bytes, settings: dict[str, Any], cells: pd.DataFrame) -> Table:
    """The table in a review file, read as it was when the review saw these ``cells``."""
    reading = settings["reading"]
    if not reading.get("encoding"):
        question = settings["question"]
        seen = "".join([question["label"], *question["positive"], cells.head(1000).to_csv()])
        reading = reading | {"encoding": _encoding(load_bytes(content), seen)}
    try:
        return read_table(content, **reading)
    except InputError:  # rows with too few cells were once accepted more readily
        return read_table(content, **reading | {"ragged": True})


def _encoding(data: bytes, seen: str) -> str | None:
    """The encoding that gives the letters which were ``seen``; None if the usual one does."""
    with suppress(InputError):
        if decoded(data, None, None)[1].startswith("utf"):
            return None
    letters = {letter for letter in seen if not letter.isascii()}
    for encoding in _ENCODINGS:
        with suppress(UnicodeError):
            if letters <= set(data.decode(encoding)):
                return None if encoding == "cp1252" else encoding
    return None
