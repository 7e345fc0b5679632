"""Decides what each column is to a model: a number, a category, text, an id, or of no use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_choice
from pucore._core.interrupt import checkpoint
from pucore._core.wording import folded, quoted
from pucore.tables.pictures import holds_file_names
from pucore.tables.reading import Table
from pucore.tables.references import TEXTS, are_references
from pucore.tables.words import UNSPACED, vocabulary

ROLES = ("number", "category", "text", "id", "ignore")
TRUTH_NAMES = ("y", "truth", "true_y", "y_true", "true_class", "true_label", "ground_truth")
KNOWN, MATCHED, ADDED = "known_positive", "yes", "yes (added)"  # a second file's labels
ETA_NAMES = ("eta", "η", "true_eta", "eta_true", "true_propensity")

_SCORE_NAMES = re.compile(r"(p_positive|p_hidden|propensity)(_\d+)?")
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key)$|^id[\W_]|^(index|row|rowid|no\.?|nr\.?|#|unnamed: 0)$)"
    r"|[a-z](Id|ID)$"
)
_SUBJECT_NAME = re.compile(
    r"(?i)(^|[\W_])(patient|subject|person|participant|customer|user|client|respondent|mrn|pid)"
    r"([\W_]?(no|nr|number|code))?$"
)
# A column leaks the labels if it predicts them with this precision and recall. At the first level
# it is set aside, and at the second flagged. The third flags a column by where it is blank.
_GIVES_AWAY, _NEARLY, _NEARLY_BLANK = 0.99, 0.95, 0.85
_FEW_TEXTS, _PROBED_TEXTS, _FEWEST_SUBJECTS = 100, 5000, 20
_FEW_CODES, _ROWS_A_CODE, _FEWEST_MATCHED = 50, 20, 10
_ONLY_SHOWN = "only titles and abstracts are learned from, though reviewers see the rest"
_IF_NOT = "If it is a measurement, give it the role of a number"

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
        return self.role in ("number", "category", "text")


def assign_roles(
    table: Table,
    names: list[str],
    labels: Answer,
    given: Mapping[str, str],
    truth: Answer | None = None,
    decided: Answer | None = None,
) -> list[Column]:
    """The roles of the columns ``names``, those in ``given`` being the user's choice.

    A column that gives the ``labels`` away is set aside or flagged, and so is one that tells which
    rows are ``decided`` either way. One that gives the ``truth`` away is only flagged, since
    knowing the truth must not change what the methods see.
    """
    chosen, added = chosen_roles(table, given), added_rows(table)
    own = labels[0], np.where(added, -1, labels[1])  # added rows would seem to leak by their blanks
    enough = not added.any() or np.sum(own[1] == 1) >= _FEWEST_MATCHED
    columns = []
    for name in names:
        checkpoint()
        values, kind = table.frame[name], table.reading.kinds[name]
        if chosen.get(name) == "number" and kind == "text":
            raise InputError(
                f"Column {quoted(name)} was read as text, so it cannot be a number. Read it as "
                "numbers first, or make it a category."
            )
        found = role_by_contents(table, name)
        if found.role == "number" and _is_serial(values, labels[1]):
            found = Column(name, "id", f"its long numbers all differ and tell nothing. {_IF_NOT}")
        if found.used and _is_earlier_score(table, name):
            found = Column(name, "ignore", "it looks like a score from an earlier run", True)
        if found.used:
            found = _leak_by_name(found, values, labels[1]) or found
        if found.used and enough:
            found = _leak(found, values, own) or found
        if found.used and not found.leak and decided:
            found = _leak(found, values, decided) or found
        if found.used and not found.leak and truth and (leak := _leak(found, values, truth)):
            found = replace(leak, role=found.role)
        if chosen.get(name, found.role) != found.role:
            reason = found.reason if found.leak else "that was your choice"
            found = Column(name, chosen[name], reason, found.leak)
        columns.append(found)
    return columns


def chosen_roles(table: Table, given: Mapping[str, str]) -> dict[str, str]:
    """The user's roles by column. A vector's name means every one of its positions."""
    chosen: dict[str, str] = {}
    for name, role in given.items():
        parts = [n for n in table.frame.columns if re.sub(r"\[\d+\]$", "", n) == name]
        chosen |= dict.fromkeys(parts or [table.column(name)], check_choice("role", role, ROLES))
    return chosen


def added_rows(table: Table) -> Array:
    """Marks the rows that came from a file of known positives."""
    if KNOWN not in table.frame:
        return np.zeros(len(table.frame), dtype=bool)
    return (table.cells[KNOWN] == ADDED).to_numpy(bool)


def role_by_contents(table: Table, name: str) -> Column:
    """A column's role by the table's own rows, whatever their labels."""
    if are_references(table.frame):
        return Column(name, "text") if name in TEXTS else Column(name, "ignore", _ONLY_SHOWN)
    values, kind = table.frame[name], table.reading.kinds[name]
    if KNOWN in table.frame:
        values = values[~added_rows(table)]
    filled = values.dropna()
    distinct = filled.nunique()
    if distinct + (len(filled) < len(values)) <= 1:
        return Column(name, "ignore", "every row has the same value" if distinct else "it is empty")
    named_id = bool(_ID_NAME.search(name))
    if kind == "text":
        if distinct > len(filled) / 2 and holds_file_names(filled.head(200).astype(str)):
            return Column(name, "id", "it names files")
        if distinct > min(_FEW_TEXTS, len(filled) / 2) and _is_prose(filled):
            if vocabulary(filled[:: len(filled) // _PROBED_TEXTS + 1], len(filled)):
                return Column(name, "text")
            return Column(name, "ignore", "it is free text whose words hardly recur")
        if distinct <= max(0.5 * len(filled), min(20, len(filled) - 1)):
            repeated_id = named_id and distinct > max(50, 0.05 * len(filled))
            return Column(name, "id", "it is an id") if repeated_id else Column(name, "category")
        reason = "most rows have a value of their own, like an id"
        if not named_id and filled.head(1000).str.match(r"\W?\d").mean() > 0.5:
            reason += ". If it holds measurements, set its kind to number or date"
        return Column(name, "id", reason)
    varied = kind == "number" and distinct > min(50, 0.5 * len(filled))
    if varied and not (filled.to_numpy() % 1).any():
        if named_id:
            return Column(name, "id", "it is an id")
        span = filled.max() - filled.min() + 1
        ordered = filled.is_monotonic_increasing or filled.is_monotonic_decreasing
        alike = filled.min() >= 1e6 and len(f"{filled.min():.0f}") == len(f"{filled.max():.0f}")
        # Measurements that were packed this closely would be expected to tie a dozen times.
        counts = span <= distinct**2 / 25 or (ordered and name == "column_1")
        if distinct == len(values) and (counts or (alike and re.search(r"(?i)number|_no$", name))):
            return Column(name, "id", "it numbers the rows")
    return Column(name, "number")


def _is_prose(texts: pd.Series) -> bool:
    first = texts.head(1000).str
    return bool(first.count(r"[^\W\d]{2}\S*\s").mean() >= 2 or first.count(UNSPACED).mean() >= 5)


def _is_serial(values: pd.Series, answer: Array) -> bool:
    """Whether these are ids: distinct long whole numbers of one length, unrelated to the labels."""
    if values.dtype.kind == "M" or len(values) < 30 or not values.is_unique:
        return False
    if (values.to_numpy() % 1).any():
        return False
    low, high = int(values.min()), int(values.max())
    unrelated = abs(np.corrcoef(values.rank(), answer)[0, 1]) < 3 / np.sqrt(len(values))
    one_length = len(str(low)) == len(str(high))
    return bool(low >= 10**5 and one_length and unrelated and (values % 10).any())


def is_id_name(name: str) -> bool:
    """Whether a column's name says that it holds ids, or whom each row is about."""
    return bool(_ID_NAME.search(name) or _SUBJECT_NAME.search(name))


def repeating_id(
    table: Table, columns: list[Column], given: Mapping[str, str], labeled: Array
) -> str | None:
    """The column that says whom each row is about, if some people have several rows.

    It is found by its name, by its role, or by having many codes with a few rows each. A column
    that the user made a number, a category or text is never chosen.
    """
    in_use = {n for n, role in chosen_roles(table, given).items() if role not in ("id", "ignore")}
    found = []
    for column in (column for column in columns if column.name not in in_use):
        named, values = is_id_name(column.name), table.frame[column.name]
        whole = column.role == "number" and values.dtype.kind in "if" and not (values % 1).any()
        if named or whole or column.role in ("id", "category"):
            filled = values.dropna()
            distinct = filled.nunique()
            codes = column.role == "id" or distinct > max(_FEW_CODES, len(filled) / _ROWS_A_CODE)
            if codes and whole and not named:
                codes = _numbers_are_codes(filled.to_numpy(), labeled[values.notna()])
            if (named or codes) and _FEWEST_SUBJECTS <= distinct < len(filled):
                found.append((named, len(filled) - distinct, column.name))
    return max(found)[-1] if found else None


def _numbers_are_codes(values: Array, labeled: Array) -> bool:
    """Whether rows with equal numbers share a label far more often than those with adjacent ones.

    That is a sign of an id. With a measurement, adjacent values say about as much as equal ones.
    """
    order = np.lexsort((np.random.default_rng(0).random(len(values)), values))
    first, second, equal = labeled[order[:-1]], labeled[order[1:]], np.diff(values[order]) == 0
    counts = [np.bincount(second[first & pairs], minlength=2) for pairs in (~equal, equal)]
    spread = np.unique(values, return_counts=True)[1].max() <= len(values) / _FEWEST_SUBJECTS
    return bool(spread and fisher_exact(counts, "greater").pvalue < 1e-4)


def is_score_name(name: str) -> bool:
    """Whether a column is named as pucore names its own scores."""
    return bool(_SCORE_NAMES.fullmatch(folded(name)))


def _is_earlier_score(table: Table, name: str) -> bool:
    """Whether a column "score" is from an earlier run, in which case it is last and not rounded."""
    values, last = table.frame[name], table.frame.columns[-2:].drop(KNOWN, errors="ignore")[-1]
    if name != last or not re.fullmatch(r"score(_\d+)?", name):
        return False
    return values.dtype.kind == "f" and bool(
        values.between(0, 1).all() and (values.round(6) != values).mean() > 0.5
    )


def _leak_by_name(column: Column, values: pd.Series, answer: Array) -> Column | None:
    """Spot by its name a column that a simulation or an earlier run wrote, such as the true η."""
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
    """Set aside a column that restates the answer, and flag a number that splits it cleanly."""
    codes, uniques = pd.factorize(values, use_na_sentinel=False, sort=column.role == "number")
    source, answer = answered
    known = answer >= 0
    positive, code = answer[known] == 1, codes[known]
    ones = np.bincount(code[positive], minlength=len(uniques))
    zeros = np.bincount(code[~positive], minlength=len(uniques))
    gives = f"it gives {quoted(source)} away"
    blank = np.asarray(pd.isna(uniques))

    def nearly_perfect(hits: Array, misses: Array, share: float = _GIVES_AWAY) -> Array:
        """Whether a rule is all but perfect, on the positives and on the rest."""
        return np.maximum(ones.sum() - hits, misses) <= (1 - share) * min(ones.sum(), zeros.sum())

    if any(nearly_perfect(ones[side].sum(), zeros[side].sum()) for side in (blank, ~blank)):
        return Column(column.name, "ignore", f"{gives} by where it is blank", True)
    if len(uniques) <= 2 or (column.role == "category" and len(uniques) <= len(code) / 10):
        hits, misses = ones[ones > zeros].sum(), zeros[ones > zeros].sum()
        if nearly_perfect(hits, misses):
            return Column(column.name, "ignore", gives, True)
        if nearly_perfect(hits, misses, _NEARLY) and not blank.any():
            return Column(column.name, column.role, f"it all but gives {quoted(source)} away", True)
    elif column.role == "number":
        cuts = (np.cumsum([ones[::way], zeros[::way]], axis=1) for way in (1, -1))
        if any(nearly_perfect(hits, misses).any() for hits, misses in cuts):
            return Column(column.name, "number", f"{gives} at a single threshold", True)
    for side, state in ((~blank, "filled"), (blank, "blank")):
        hits, misses = ones[side].sum(), zeros[side].sum()
        if nearly_perfect(hits, misses, _NEARLY_BLANK):
            reason = (
                f"it is {state} for {hits:,} of the {ones.sum():,} positive rows of "
                f"{quoted(source)} and {misses:,} of the {zeros.sum():,} others"
            )
            return Column(column.name, column.role, reason, True)
    return None
