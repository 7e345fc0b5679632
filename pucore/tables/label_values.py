"""The values of a label column, with every spelling of one value counted together."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import folded, joined, listed, quoted
from pucore.tables.reading import Table
from pucore.tables.reading.cells import MISSING
from pucore.tables.reading.conversion import GENOTYPE
from pucore.tables.roles import TRUTH_NAMES

BLANK = "(blank)"
_AFFIRMATIVE = ("1", "yes", "y", "true", "positive", "pos", "p", "t", "x", "ja", "oui")
_FOLDERS = re.compile(r"(?i)(folder|directory|\bdir|path)$")
_LONGEST_LIST = 10_000


@dataclass(frozen=True, eq=False)
class LabelValues:
    """A column's distinct ``values`` as first typed, commonest first, and each row's ``codes``.

    ``numbers`` are the rows' numbers in the file.
    """

    column: str
    values: list[str]
    counts: Array
    codes: Array
    numbers: Array

    @classmethod
    def of(cls, table: Table, column: str) -> Self:
        column = table.column(column)
        typed, read = table.cells[column], table.frame[column]
        spelling = pd.factorize(typed)[0]
        seen = np.unique(spelling, return_index=True)[1]
        missing = {_key(mark) for mark in table.reading.missing or ()}
        pairs = zip(typed.iloc[seen].tolist(), read.iloc[seen].tolist(), strict=True)
        keys = pd.Series([_level(text, value, missing) for text, value in pairs], dtype=object)
        levels, uniques = pd.factorize(keys, use_na_sentinel=False)
        codes = levels[spelling]
        _, first, counts = np.unique(codes, return_index=True, return_counts=True)
        values = np.where(pd.isna(uniques), BLANK, typed.iloc[first].str.strip().to_numpy())
        order = np.argsort(-counts, kind="stable")
        return cls(
            column, values[order].tolist(), counts[order], np.argsort(order)[codes], table.numbers
        )

    @cached_property
    def _labels_by_value(self) -> list[list[str]]:
        """The labels that each value holds: those that it lists, or a folder and its parents."""
        labels_of = _folders if _FOLDERS.search(self.column) else _listed_labels
        held = list(map(labels_of, self.values))
        plain = [v for v, labels in zip(self.values, held, strict=True) if labels[-1] == v]
        spellings = {_key(value): value for value in reversed(plain)}
        distinct = set(plain)
        return [
            [n if n in distinct else spellings.setdefault(_key(n), n) for n in labels]
            for labels in held
        ]

    @cached_property
    def choices(self) -> dict[str, int]:
        """Each label that can be chosen, with how many rows hold it, commonest first."""
        counts = Counter[str]()
        for labels, count in zip(self._labels_by_value, self.counts.tolist(), strict=True):
            counts.update(dict.fromkeys(labels, count))
        return dict(counts.most_common())

    def find(self, wanted: str) -> str | None:
        """A label or a whole cell as typed, or the only one that differs just in spelling."""
        wanted = wanted.strip() or BLANK
        if wanted in self.choices or wanted in self.values:
            return wanted
        alike = {value for value in (*self.choices, *self.values) if _key(value) == _key(wanted)}
        return alike.pop() if len(alike) == 1 else None

    def rows_with(self, wanted: Sequence[str]) -> Array:
        """Mark the rows that hold any of the values, each of which must occur."""
        found = [self.find(value) for value in wanted]
        if None in found:
            absent = [value for value, at in zip(wanted, found, strict=True) if at is None]
            raise InputError(
                f"No rows are labeled {listed(absent)} in column {quoted(self.column)}. "
                f"It holds {self.summary()}. Choose one of those values, or another column."
            )
        pairs = zip(self.values, self._labels_by_value, strict=True)
        return np.array([not {value, *held}.isdisjoint(found) for value, held in pairs])[self.codes]

    @property
    def blank(self) -> Array:
        return self.codes == (self.values.index(BLANK) if BLANK in self.values else -1)

    def summary(self, rows: Array | None = None) -> str:
        """The values among the marked rows, each with its count."""
        counts = self.counts if rows is None else np.bincount(self.codes[rows])
        present = np.flatnonzero(counts)
        names = ["blank" if v == BLANK else quoted(v) for v in (self.values[at] for at in present)]
        return joined([f"{name} ({counts[at]:,})" for name, at in zip(names, present, strict=True)])

    def affirmative(self) -> str | None:
        """The column's word for yes, if it has one."""
        return next(filter(None, map(self.find, _AFFIRMATIVE)), None)

    def likely_positive(self) -> str:
        """A word for yes if there is one, else the rarest value."""
        filled = [value for value in self.choices if value != BLANK] or [BLANK]
        return self.affirmative() or filled[-1]


def _folders(path: str) -> list[str]:
    """Each folder that a path lies in, and then the path itself."""
    return [*(path[: slash.start()] for slash in re.finditer(r"(?<=.)[/\\]", path)), path]


def _listed_labels(cell: str) -> list[str]:
    """The items of a JSON or Python list, or of Label Studio's choices; else the cell itself."""
    if not (cell.startswith(("[", "{")) and len(cell) < _LONGEST_LIST):
        return [cell]
    # NumPy, as in a list that pandas has saved, puts no commas between the items.
    spelled = re.sub(r"""(?<=['"])\s+(?=['"])""", ",", cell)
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = parse(spelled)
            items = items.get("choices") if isinstance(items, dict) else items
            plain = (str, int, float)
            if isinstance(items, list | set) and all(isinstance(item, plain) for item in items):
                return sorted({str(item).strip() or BLANK for item in items}) or [BLANK]
    return [cell]


def _level(typed: str, value: object, missing: set[str | float]) -> object:
    """A key that all spellings of one label share, given the reader's ``value``; None if blank."""
    if isinstance(value, str):
        return value if GENOTYPE.fullmatch(value) else re.sub(r"^([01])\.0+$", r"\1", value.lower())
    if re.fullmatch(r"\s*\d+\.\d*[1-9]0+\s*", typed) and not pd.isna(value):
        return typed.strip()  # 250.10 is not 250.1
    # A word or a 99 that was blanked among numbers may be the very mark that is wanted.
    if pd.isna(value) and re.search(r"\w", typed) and folded(typed) not in MISSING:
        return None if _key(typed) in missing else _key(typed)
    return None if pd.isna(value) else value


def _key(value: str) -> str | float:
    text = folded(value)
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text.rstrip(".") or text


def likely_label(table: Table) -> str | None:
    """The column most likely to hold labels, if any: one named so, or the last with two values."""
    names = list(table.frame.columns)
    names = [name for name in names if folded(name) not in set(TRUTH_NAMES) - {"y"}] or names
    head = table.frame.head(20_000)
    few = [name for name in names if head[name].nunique(dropna=False) <= 3]
    usual = ("s", "label", "labeled", "labelled", "y", "class", "target", "outcome", "diagnosis")
    two_valued = [name for name in few if head[name].nunique() <= 2]
    named = [
        n for word in usual for n in (two_valued if word == "class" else few) if folded(n) == word
    ]
    # A column with one value counts only if it is last, where it may be labels not yet filled in.
    two_valued = [n for n in two_valued if head[n].nunique(dropna=False) > 1 or n == names[-1]]
    at_edge = [name for name in (names[-1], names[0]) if name in two_valued]
    at_edge.sort(key=lambda name: bool(head[name].isna().any()) and head[name].nunique() > 1)
    return next(iter(named or at_edge or two_valued[::-1]), None)


def likely_truth(table: Table, labels: LabelValues) -> str | None:
    """A column named like true classes, with two values, of which labeled rows have just one."""
    marked = labels.rows_with([labels.likely_positive()])
    frame = table.frame.drop(columns=labels.column)
    named = (name for name in frame.columns if folded(name) in TRUTH_NAMES)
    return next(
        (n for n in named if (frame[n].nunique(), frame[n][marked].nunique()) == (2, 1)), None
    )
