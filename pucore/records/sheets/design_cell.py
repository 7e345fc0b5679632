"""The cell by which a sheet's line says which row it is, and why that row was asked about.

It is one word, so that a spreadsheet leaves it alone, and each line stands by itself, so that lines
may be sorted, deleted or pasted into another sheet. docs/formats.md describes it.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from pucore._core.errors import InputError
from pucore._core.wording import quoted
from pucore.review.history import CHOSEN, FIND, RANDOM, SECOND, Draw, Question

FORMAT = 2
CARRIED, SETTLE = "carried", "settle"
_LETTERS = {RANDOM: "r", CARRIED: "k", CHOSEN: "c", SECOND: "s", SETTLE: "d", FIND: "f"}
_PURPOSES = {letter: purpose for purpose, letter in _LETTERS.items()}
DESIGN_CELL = re.compile(
    r"p2([csd])([a-z\d]{1,10})"
    r"|p2([rkf])([a-z\d]{1,10})-([a-z\d]{8})((?:-[a-z\d]{0,5}){6})(?:-([a-z\d]{8}))?\.",
    re.A,
)
_MOST_STRATA = 100
SORTED_APART = (
    "Its design cells are not on the lines of their rows, so some columns were sorted without the "
    "rest. Undo the sorting."
)


@dataclass(frozen=True)
class DesignCell:
    """``digest`` names the row. A screening's line has a ``frame`` and a ``pool``, not a draw."""

    purpose: str
    digest: int | None = None
    draw: Draw | None = None
    place: int = 0
    stratum: int = 0
    frame: Draw | None = None
    pool: int = 0

    def question(self, key: int, title: str) -> Question:
        if self.draw:
            return Question(key, title, RANDOM, self.draw.name, self.place, self.stratum)
        if self.frame:
            asked = Question(key, title, FIND, place=self.place, stratum=self.stratum)
            return replace(asked, frame=self.frame.name, pool=self.pool)
        return Question(key, title, SECOND if self.purpose == SECOND else CHOSEN)

    def __str__(self) -> str:
        text = f"p{FORMAT}{_LETTERS[self.purpose]}{_base_36(self.digest)}"
        if (draw := self.draw or self.frame) is None:
            return text
        size = self.pool or draw.sizes[self.stratum]
        # Adding the digest keeps a reviewer from seeing which of a screening's rows are random.
        stratum = (self.stratum + (self.digest or 0)) % 2 if self.frame else self.stratum
        sizes = draw.table_rows, draw.table_digest, draw.total, size
        numbers = map(_base_36, (*sizes, stratum, self.place))
        return "-".join([text, draw.name, *numbers, *filter(None, [draw.parent])]) + "."


def _base_36(number: int | None) -> str:
    return "" if number is None else np.base_repr(number, 36).lower()


def read_design_cell(text: str) -> DesignCell:
    version = re.match(r"pucore(\d+)_|p(\d+)[a-z]", text := text.strip().lower())
    if version and (number := int(version[1] or version[2])) > FORMAT:
        raise InputError(
            f"It has format {number}, and this pucore reads formats 1 and {FORMAT}. Upgrade pucore."
        )
    if (cell := _parsed(text)) is None:
        raise InputError(
            f"Its design cell {quoted(text)} is damaged. Copy that from the sheet as it was drawn."
        )
    return cell


def _parsed(text: str) -> DesignCell | None:
    if not (parts := DESIGN_CELL.fullmatch(text)):
        return None
    if parts[1]:
        return DesignCell(_PURPOSES[parts[1]], int(parts[2], 36))
    rows, digest, *numbers = (int(part, 36) if part else None for part in parts[6].split("-")[1:])
    total, size, stratum, place = (-1 if number is None else number for number in numbers)
    purpose, key = _PURPOSES[parts[3]], int(parts[4], 36)
    if not (0 < size <= total and 0 <= stratum < _MOST_STRATA and place >= 0):
        return None
    if purpose == FIND:
        frame = Draw(parts[5], total, (total,), None, "", rows, digest, finds=True)
        return DesignCell(FIND, key, None, place, (stratum + key) % 2, frame=frame, pool=size)
    draw = Draw(parts[5], total, (*[0] * stratum, size), None, parts[7] or "", rows, digest)
    return DesignCell(purpose, key, draw, place, stratum) if place < total else None
