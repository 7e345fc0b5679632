"""Turns columns of any kind into a matrix, by rules learned from training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import folded, listed, quoted
from pucore.tables.reading import Table
from pucore.tables.roles import Column

MAX_LEVELS = 30
MAX_CELLS = 250_000_000
_FEWEST_ROWS = 5  # a category that is rarer in training is pooled with the other rare ones
_BLANK = ""  # no category is the empty text, which is read as missing


def model_columns(table: Table, columns: Sequence[Column]) -> pd.DataFrame:
    """The columns in use, as floats (dates in days) and categoricals. Nothing is learned here."""
    found: dict[str, pd.Series] = {}
    for column in columns:
        values = table.frame[table.column(column.name)]
        if column.role == "category":
            if values.dtype.kind in "if":  # 3 is one category, whether read as 3 or as 3.0
                values = values.astype(float).astype("str").str.removesuffix(".0")
            found[column.name] = values.astype("str").fillna(_BLANK).astype("category")
        elif values.dtype.kind == "M":
            found[column.name] = (values - pd.Timestamp(0)) / pd.Timedelta(days=1)
        else:
            found[column.name] = values.astype(float)
    return pd.DataFrame(found, copy=False)


@dataclass(frozen=True)
class Term:
    """One column of the matrix: a source column's number, its blanks, or one of its categories.

    ``fill`` replaces a number's blanks. The term "other" marks what is none of ``levels``.
    ``opposite`` is the other category of a column that has just two.
    """

    column: str
    kind: Literal["number", "blank", "level", "other"]
    levels: tuple[str, ...] = ()
    fill: float = 0.0
    opposite: str = ""

    def phrase(self, higher: bool = True) -> str:
        """The rows for which the term is high, or low, in words."""
        name = quoted(self.column)
        if self.kind == "number":
            return f"{name} is {'higher' if higher else 'lower'}"
        if self.kind == "other":
            return f"{name} is {'a rare' if higher else 'a common'} value"
        if self.opposite and not higher:
            return f"{name} is {quoted(self.opposite)}"
        level = quoted(self.levels[0]) if any(self.levels) else "blank"
        return f"{name} is {'' if higher else 'not '}{level}"

    def values(self, column: pd.Series) -> Array:
        if self.kind == "number":
            return column.fillna(self.fill).to_numpy()
        if self.kind == "blank":
            return column.isna().to_numpy()
        among = column.cat.categories.isin(self.levels)[column.cat.codes.to_numpy()]
        return among if self.kind == "level" else ~among


@dataclass(frozen=True)
class Encoder:
    """Fills a number's blanks with its median and marks them; gives categories a column each.

    The commonest category is the reference, which has no column. Rare and unseen categories
    share one column if training had enough of them, and otherwise count as the reference.
    """

    terms: tuple[Term, ...]

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> Self:
        terms: list[Term] = []
        for name, values in frame.items():
            make = _category_terms if values.dtype == "category" else _number_terms
            terms += make(str(name), values)
        if len(frame) * len(terms) > MAX_CELLS:
            raise InputError(
                f"With its categories spread out, the table has {len(frame):,} × {len(terms):,} "
                f"cells, and the limit is {MAX_CELLS:,}. Use fewer rows, or ignore some columns."
            )
        return cls(tuple(terms))

    def __call__(self, frame: pd.DataFrame) -> Array:
        X = np.empty((len(frame), len(self.terms)), order="F")
        for j, term in enumerate(self.terms):
            X[:, j] = term.values(frame[term.column])
        return np.ascontiguousarray(X)


def _number_terms(name: str, values: pd.Series) -> list[Term]:
    filled = values.dropna()
    number = Term(name, "number", fill=float(filled.median()) if len(filled) else 0.0)
    return [number, Term(name, "blank")] if len(values) - len(filled) >= _FEWEST_ROWS else [number]


def _category_terms(name: str, values: pd.Series) -> list[Term]:
    counts = values.value_counts(sort=False)
    ranked = sorted(zip(counts.index, counts, strict=True), key=lambda c: (-c[1], c[0].casefold()))
    fewest = min(_FEWEST_ROWS, max(1, len(values) // 50))
    kept = [ranked[0][0], *(level for level, n in ranked[1:MAX_LEVELS] if n >= fewest)]
    opposite = kept[0] if len(ranked) == 2 else ""
    terms = [Term(name, "level", (level,), opposite=opposite) for level in kept[1:]]
    if not terms or len(values) - counts[kept].sum() >= fewest:
        terms.append(Term(name, "other", tuple(kept)))
    return terms


def aligned(frame: pd.DataFrame, earlier: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Respell a second table's categories as ``earlier`` has them, and note the new ones."""
    frame, notes = frame.copy(deep=False), []
    for name in earlier.select_dtypes("category"):
        known = set(earlier[name].cat.categories)
        spellings = {folded(level).rstrip("."): level for level in sorted(known)}
        respelled = {
            level: level if level in known else spellings.get(folded(level).rstrip("."), level)
            for level in frame[name].cat.categories
        }
        frame[name] = frame[name].astype("str").map(respelled).astype("category")
        if new := sorted({level or "(blank)" for level in set(respelled.values()) - known}):
            notes.append(f"{quoted(str(name))}: the model never saw {listed(new)}.")
    return frame, notes
