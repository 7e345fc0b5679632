"""Puts counts and users' names into sentences, and finds the column that a name means."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count
from typing import Self

from pucore._core.errors import InputError

_LONGEST_QUOTE = 60
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Note(str):
    """Words about a user's table, joined from ``parts``, of which some may be :func:`private`.

    ``shared`` says the same without those. An f-string or ``+`` forgets which parts are private, so
    extend a note by making it a part of another.
    """

    shared: str

    def __new__(cls, *parts: str) -> Self:
        note = super().__new__(cls, "".join(parts))
        note.shared = "".join(map(shared, parts))
        return note


class DataWarning(Note):
    """A note that may mean a wrong result, and so is shown among the warnings too."""


def private(text: str, instead: str = "") -> Note:
    """Text that holds someone's cells or name, and what a shared report says ``instead``."""
    note = Note(text)
    note.shared = instead
    return note


def shared(text: str) -> str:
    """The text without its private parts."""
    return text.shared if isinstance(text, Note) else text


def counted(number: int, noun: str) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rough(count: float) -> str:
    """Two significant digits, which is all that an estimated count deserves."""
    return f"{float(f'{count:.2g}'):,.0f}"


def from_to(ends: Iterable[str]) -> str:
    """A range as "3 to 5", or as "3" if its ends read the same."""
    return " to ".join(dict.fromkeys(ends))


def printable(text: str) -> str:
    """One line, without the characters that a terminal would obey or that turn text round."""
    return _CONTROLS.sub(" ", text)


def quoted(text: str) -> str:
    """A user's text in quotation marks, on one line and cut if long."""
    cut = text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    return f"“{printable(cut)}”"


def joined(phrases: Sequence[str], most: int = 6) -> str:
    """Phrases as "a, b and c", with those past ``most`` only counted."""
    shown = list(phrases[:most])
    if len(phrases) > most:
        shown.append(f"{len(phrases) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def listed(texts: Sequence[str], most: int = 6) -> str:
    """Users' texts, quoted and joined."""
    return joined([quoted(text) for text in texts[:most]] + list(texts[most:]), most)


def folded(text: str) -> str:
    """The form in which two spellings of one name or label are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_name(name: str, columns: Sequence[str]) -> str:
    """The column called ``name``, or the only one that differs just in case or spacing."""
    if name in columns:
        return name
    alike = [column for column in columns if folded(column) == folded(str(name))]
    if len(alike) == 1:
        return alike[0]
    near = alike or difflib.get_close_matches(str(name), columns, n=1)
    hint = f" Did you mean {quoted(near[0])}?" if near else ""
    if "column_1" in columns and "column_2" in columns:
        hint += " If the first row holds the names, set the header option."
    raise InputError(
        f"There is no column {quoted(str(name))}.{hint} The columns are {listed(columns, 20)}."
    )


def unused_name(name: str, taken: Collection[str]) -> str:
    """``name``, or the first of name_2, name_3, … that is free."""
    options = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(option for option in options if option not in taken)


def row_list(numbers: Collection[int]) -> str:
    """Rows by their numbers in the user's file: "rows 3, 8 and 12"."""
    return f"{'rows' if len(numbers) > 1 else 'row'} {joined(list(map(str, numbers)))}"
