"""Decides what each column is to a model: a number, a category, an id, or of no use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_choice
from pucore._core.interrupt import checkpoint
from pucore._core.wording import folded, quoted
from pucore.tables.reading import Table

ROLES = ("number", "category", "id", "ignore")
TRUTH_NAMES = ("y", "truth", "true_y", "y_true", "true_class", "true_label", "ground_truth")
ETA_NAMES = ("eta", "η", "true_eta", "eta_true", "true_propensity")

_SCORE_NAMES = re.compile(r"(p_positive|p_hidden|propensity)(_\d+)?")
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key)$|^id[\W_]|^(index|row|rowid|no\.?|nr\.?|#|unnamed: 0)$)"
    r"|[a-z](Id|ID)$"
)
_GIVES_AWAY = 0.99  # the precision and the recall at which one column's verdict is too good

Answer: TypeAlias = tuple[str, Array]  # a column's name, and 1, 0 or −1 (unknown) for each row


@dataclass(frozen=True)
class Column:
    """A column's role, one of ``ROLES``, and the reason for any but the plain one."""

    name: str
    role: str
    reason: str = ""
    leak: bool = False

    @property
    def used(self) -> bool:
        return self.role in ("number", "category")


def assign_roles(
    table: Table,
    names: list[str],
    labels: Answer,
    given: Mapping[str, str],
    truth: Answer | None = None,
) -> list[Column]:
    """The roles of the columns ``names``, those in ``given`` being the user's choice.

    A column that gives the ``labels`` away is set aside or flagged. One that gives the ``truth``
    away is only flagged, since knowing the truth must not change what the methods see.
    """
    chosen = {table.column(name): check_choice("role", role, ROLES) for name, role in given.items()}
    columns = []
    for name in names:
        checkpoint()
        values, kind = table.frame[name], table.reading.kinds[name]
        if chosen.get(name) == "number" and kind == "text":
            raise InputError(
                f"Column {quoted(name)} was read as text, so it cannot be a number. Read it as "
                "numbers first, or make it a category."
            )
        found = _by_contents(name, values, kind)
        if found.used:
            found = _by_name(found, values, labels[1]) or _leak(found, values, labels) or found
        if found.used and not found.leak and truth and (leak := _leak(found, values, truth)):
            found = replace(leak, role=found.role)
        if chosen.get(name, found.role) != found.role:
            reason = found.reason if found.leak else "that was your choice"
            found = Column(name, chosen[name], reason, found.leak)
        columns.append(found)
    return columns


def _by_contents(name: str, values: pd.Series, kind: str) -> Column:
    filled = values.dropna()
    distinct = filled.nunique()
    if distinct + (len(filled) < len(values)) <= 1:
        return Column(name, "ignore", "every row has the same value" if distinct else "it is empty")
    named_id = bool(_ID_NAME.search(name))
    if kind == "text":
        if distinct <= max(0.5 * len(filled), min(20, len(filled) - 1)):
            repeated_id = named_id and distinct > max(50, 0.05 * len(filled))
            return Column(name, "id", "it is an id") if repeated_id else Column(name, "category")
        if filled.head(1000).str.count(" ").mean() >= 3:
            return Column(name, "ignore", "it is free text")
        return Column(name, "id", "most rows have a value of their own, like an id")
    if (
        kind == "number"
        and distinct > min(50, 0.5 * len(filled))
        and not (filled.to_numpy() % 1).any()
    ):
        if named_id:
            return Column(name, "id", "it is an id")
        span = filled.max() - filled.min() + 1
        ordered = filled.is_monotonic_increasing or filled.is_monotonic_decreasing
        alike = filled.min() >= 1e6 and len(f"{filled.min():.0f}") == len(f"{filled.max():.0f}")
        counts = span <= (2 if ordered else 1) * distinct or (ordered and name == "column_1")
        if distinct == len(values) and (counts or (alike and re.search(r"(?i)number|_no$", name))):
            return Column(name, "id", "it numbers the rows")
    return Column(name, "number")


def holds_scores(name: str) -> bool:
    """Whether a column is named as pucore names its own scores."""
    return bool(_SCORE_NAMES.fullmatch(folded(name)))


def _by_name(column: Column, values: pd.Series, answer: Array) -> Column | None:
    """Catch what a simulation or an earlier export knew, and a real learner would not."""
    key = folded(column.name).replace(" ", "_")
    scored = key in ETA_NAMES or _SCORE_NAMES.fullmatch(key)
    if scored and values.dtype.kind == "f" and values.dropna().between(0, 1).all():
        what = "the true η of a simulation" if key in ETA_NAMES else "a score from an earlier run"
        return Column(column.name, "ignore", f"it looks like {what}", True)
    if key in (*TRUTH_NAMES, "s", "labeled", "class", "label", "target") and values.nunique() <= 2:
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        if key in ("s", "labeled") and len(set(codes[answer == 0])) == 1:
            return Column(column.name, "ignore", "it marks some of the positives", True)
        if len(set(codes[answer == 1])) == 1:
            return Column(column.name, "ignore", "it looks like the true class", True)
    return None


def _leak(column: Column, values: pd.Series, answered: Answer) -> Column | None:
    """A column that restates an answer is set aside; a measurement that splits it is flagged."""
    codes, uniques = pd.factorize(values, use_na_sentinel=False, sort=column.role == "number")
    source, answer = answered
    known = answer >= 0
    positive, code = answer[known] == 1, codes[known]
    ones = np.bincount(code[positive], minlength=len(uniques))
    zeros = np.bincount(code[~positive], minlength=len(uniques))
    gives = f"it gives {quoted(source)} away"
    blank = np.asarray(pd.isna(uniques))
    if any(_decides(ones[side].sum(), zeros[side].sum(), positive) for side in (blank, ~blank)):
        return Column(column.name, "ignore", f"{gives} by where it is blank", True)
    if len(uniques) <= 2 or (column.role == "category" and len(uniques) <= len(code) / 10):
        if _decides(ones[ones > zeros].sum(), zeros[ones > zeros].sum(), positive):
            return Column(column.name, "ignore", gives, True)
    elif column.role == "number":
        cuts = (np.cumsum([ones[::way], zeros[::way]], axis=1) for way in (1, -1))
        if any(_decides(hits, misses, positive).any() for hits, misses in cuts):
            return Column(column.name, "number", f"{gives} at a single threshold", True)
    return None


def _decides(hits: Array, false_alarms: Array, positive: Array) -> Array:
    """Whether a rule is all but perfect, on the positives and on the rest."""
    rarer = min(positive.sum(), (~positive).sum())
    return np.maximum(positive.sum() - hits, false_alarms) <= (1 - _GIVES_AWAY) * rarer
