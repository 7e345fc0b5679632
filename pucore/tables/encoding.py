"""Turns columns of any kind into a matrix, by rules learned from training rows alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from pucore._core.arrays import TEXT, Array, Matrix
from pucore._core.errors import InputError
from pucore._core.scaling import Scaler
from pucore._core.wording import DataWarning, Note, counted, folded, listed, private, quoted
from pucore.tables.reading import Table
from pucore.tables.reading.dates import seconds
from pucore.tables.roles import Column
from pucore.tables.words import vocabulary, weights

MAX_LEVELS = 30
MAX_CELLS = 250_000_000
_FEWEST_ROWS = 5  # a category that is rarer in training is pooled with the other rare ones
_DIRECTIONS = 30
_BLANK = ""  # stands for a missing category; no real one is empty
_SAME_ANSWERS = ({"true", "yes", "1", "1.0"}, {"false", "no", "0", "0.0"})


def model_columns(table: Table, columns: Sequence[Column]) -> pd.DataFrame:
    """The columns in use, as floats (dates in days), categoricals and text. Nothing is learned."""
    found: dict[str, pd.Series] = {}
    for column in columns:
        values = table.frame[table.column(column.name)]
        if column.role == "text":
            found[column.name] = table.cells[table.column(column.name)]
        elif column.role == "category":
            if values.dtype.kind in "if":  # 3 is one category, whether read as 3 or as 3.0
                values = values.astype(float).astype(TEXT).str.removesuffix(".0")
            found[column.name] = values.astype(TEXT).fillna(_BLANK).astype("category")
        elif values.dtype.kind == "M":
            found[column.name] = seconds(values) / 86_400
        else:
            found[column.name] = values.astype(float)
    return pd.DataFrame(found, copy=False)


@dataclass(frozen=True)
class Term:
    """One column of the matrix: a source column's number, its blanks, a category or a word.

    ``fill`` replaces a number's blanks, and is a word's idf. The term "other" marks what is none of
    ``levels``. ``opposite`` is the other category of a column that has just two.
    """

    column: str
    kind: Literal["number", "blank", "level", "other", "word"]
    levels: tuple[str, ...] = ()
    fill: float = 0.0
    opposite: str = ""

    def phrase(self, higher: bool = True) -> str:
        """The rows for which the term is high, or low, in words."""
        name = quoted(self.column)
        if self.kind == "number":
            return f"{name} is {'higher' if higher else 'lower'}"
        if self.kind == "word":
            return f"{name} {'has' if higher else 'lacks'} the word {quoted(self.levels[0])}"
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

    Words come last, and make the matrix sparse. Methods do not standardise such a matrix, so the
    ``scaler`` does that here for the other columns.
    """

    terms: tuple[Term, ...]
    scaler: Scaler | None = None

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> Self:
        terms: list[Term] = []
        texts = [name for name, values in frame.items() if values.dtype == TEXT]
        for name, values in frame.drop(columns=texts).items():
            make = _category_terms if values.dtype == "category" else _number_terms
            terms += make(str(name), values)
        if len(frame) * len(terms) > MAX_CELLS:
            raise InputError(
                f"With its categories spread out, the table has {len(frame):,} × {len(terms):,} "
                f"cells, and the limit is {MAX_CELLS:,}. Use fewer rows, or ignore some columns."
            )
        found = [
            Term(str(name), "word", (word,), idf)
            for name in texts
            for word, idf in vocabulary(frame[name]).items()
        ]
        if not terms and not found:
            raise InputError(
                f"No word recurs in {listed(list(map(str, texts)))}. Add rows or columns."
            )
        scaler = Scaler.fit(cls(tuple(terms))(frame)) if terms and found else None
        return cls((*terms, *found), scaler)

    @cached_property
    def n_plain(self) -> int:
        """How many terms come before the words."""
        return sum(term.kind != "word" for term in self.terms)

    def __call__(self, frame: pd.DataFrame) -> Matrix:
        X = np.empty((len(frame), self.n_plain), order="F")
        for j, term in enumerate(self.terms[: self.n_plain]):
            X[:, j] = term.values(frame[term.column])
        if self.n_plain == len(self.terms):
            return np.ascontiguousarray(X)
        blocks = [sparse.csr_array(self.scaler(X))] if self.scaler else []
        for name, terms in groupby(self.terms[self.n_plain :], lambda term: term.column):
            blocks.append(weights(frame[name], {t.levels[0]: t.fill for t in terms}))
        return sparse.hstack(blocks, format="csr")

    def dense_view(self, X: Matrix) -> Callable[[Matrix], Array]:
        """A function that makes rows dense, replacing the words by their main components in X."""
        if (n := self.n_plain) == len(self.terms):
            return lambda rows: rows
        directions = randomized_svd(X[:, n:], _DIRECTIONS, random_state=0)[2].T
        return lambda rows: np.column_stack([rows[:, :n].toarray(), rows[:, n:] @ directions])


def _number_terms(name: str, values: pd.Series) -> list[Term]:
    filled = values.dropna()
    number = Term(name, "number", fill=float(filled.median()) if len(filled) else 0.0)
    return [number, Term(name, "blank")] if len(values) - len(filled) >= _FEWEST_ROWS else [number]


def _fewest_rows(values: pd.Series) -> int:
    return min(_FEWEST_ROWS, max(1, len(values) // 50))


def _common_levels(values: pd.Series) -> list[str]:
    """The categories that are common enough to learn from, the commonest first."""
    counts = values.value_counts(sort=False)
    ranked = sorted(zip(counts.index, counts, strict=True), key=lambda c: (-c[1], c[0].casefold()))
    return [level for level, rows in ranked[:MAX_LEVELS] if rows >= _fewest_rows(values)]


def _rough_range(values: pd.Series) -> tuple[float, float]:
    low, high = values.min(), values.max()
    step = 10 ** (np.floor(np.log10(high - low or 1)) - 1)
    return float(np.floor(low / step) * step), float(np.ceil(high / step) * step)


def _category_terms(name: str, values: pd.Series) -> list[Term]:
    kept = _common_levels(values)
    opposite = kept[0] if len(values.cat.categories) == len(kept) == 2 else ""
    terms = [Term(name, "level", (level,), opposite=opposite) for level in kept[1:]]
    if not terms or np.sum(~values.isin(kept)) >= _fewest_rows(values):
        terms.append(Term(name, "other", tuple(kept)))
    return terms


def respelled(values: pd.Series, known: Collection[str]) -> pd.Series:
    """Another table's categories, spelled as the ``known`` ones: "MALE" as "male", 1 as "yes"."""
    spellings = {folded(level).rstrip("."): level for level in known}
    if all(len(same & spellings.keys()) == 1 for same in _SAME_ANSWERS):
        for same in _SAME_ANSWERS:
            spellings |= dict.fromkeys(same, spellings[(same & spellings.keys()).pop()])
    spellings |= {level: level for level in known}
    theirs = values.dropna().unique()
    return values.map(
        {v: spellings.get(v) or spellings.get(folded(v).rstrip("."), v) for v in theirs}
    ).astype(TEXT)


@dataclass(frozen=True)
class TrainingValues:
    """What a model keeps of its training rows, to check a later table against.

    ``levels`` holds each column's common categories. Each number's ``ranges`` are rounded, since an
    extreme value could identify a person.
    """

    levels: Mapping[str, Sequence[str]]
    ranges: Mapping[str, Sequence[float]]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        levels = {str(n): _common_levels(v) for n, v in frame.select_dtypes("category").items()}
        numbers = frame.select_dtypes("number").dropna(axis=1, how="all")
        return cls(levels, {str(name): _rough_range(values) for name, values in numbers.items()})

    def aligned(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """Respell a second table's categories as training had them, and note what is new."""
        frame, notes = frame.copy(deep=False), list[str]()
        for name, known in self.levels.items():
            title = quoted(name)
            frame[name] = respelled(frame[name].astype(TEXT), known).astype("category")
            unseen = {*frame[name].cat.categories} - {*known}
            if new := sorted(level or "(blank)" for level in unseen):
                which = private(listed(new), counted(len(new), "value"))
                notes.append(Note(f"{title}: the model never saw ", which, ", or too rarely."))
            if len(frame) > 1 and (frame[name] == _BLANK).all():
                notes.append(DataWarning(f"{title} is blank in every row here."))
        for name, (low, high) in self.ranges.items():
            values, span = frame[name], high - low
            if len(values) > 1 and values.isna().all():
                effect = "so the scores take its usual value for all of them."
                notes.append(DataWarning(f"{quoted(name)} is blank in every row here, {effect}"))
            far = (values < low - span) | (values > high + span)
            # Fractions where there were percentages fall just below the range, and bunch up.
            shrunk = len(values) > 1 and low > 0 and values.max() < low / 2
            if far.any() or shrunk:
                here = private(f" from {values.min():g} to {values.max():g} here,")
                outside = f" far outside the {low:g} to {high:g} of the training rows."
                effect = " If its unit differs, these scores mean nothing."
                notes.append(DataWarning(f"{quoted(name)} runs", here, outside + effect))
        return frame, notes
