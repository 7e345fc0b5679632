"""Turns a table and a question into labels, features and notes, refusing what cannot work."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import Note, counted, folded, listed, private, quoted
from pucore.methods.lookup import known_method
from pucore.methods.registry import METHODS
from pucore.preparation.data_warnings import (
    column_notes,
    copy_notes,
    role_notes,
    second_file_notes,
)
from pucore.preparation.fold_groups import fold_groups
from pucore.preparation.settings import ComparisonSettings
from pucore.review.view import Review
from pucore.tables.added_rows import disguise_added_rows
from pucore.tables.encoding import model_columns
from pucore.tables.label_values import LabelValues
from pucore.tables.pictures import vector_model
from pucore.tables.reading import Table
from pucore.tables.references import number_references
from pucore.tables.roles import (
    ETA_NAMES,
    Column,
    added_rows,
    assign_roles,
    is_id_name,
    repeating_id,
)

FEWEST_LABELS = 10
_FITTED_ROWS, _FITTED_LABELS = 12_000, 1500


@dataclass(frozen=True, eq=False)
class Problem:
    """A table made ready for comparison.

    ``marked`` holds the rows with the positive value, which are all the positives in a
    simulation. ``y`` is 1, 0 or −1 (unknown), or None when there are no true classes, and
    ``answer_columns`` are those that hold the truth. ``review`` may be empty; ``sheets`` names the
    files that it came from. ``class_prior`` is the one given, or implied by a label rate.
    ``groups`` numbers the rows that belong together. A fit sees ``fitted_share`` of the rows. The
    first of the ``label_notes`` says which rows are labeled.
    """

    table: Table
    settings: ComparisonSettings
    columns: list[Column]
    features: pd.DataFrame
    marked: Array
    negatives: Array
    y: Array | None
    eta: Array | None
    label_notes: list[str]
    fitting_notes: list[str]
    answer_columns: frozenset[str]
    class_prior: float | None
    review: Review
    groups: Array | None
    fitted_share: float
    sheets: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        return [*self.label_notes, *self.fitting_notes]

    def implied_hidden(self, s: Array, class_prior: float) -> float:
        """The number of hidden positives that a prior amounts to."""
        unlabeled = len(s) - s.sum()
        count = (
            class_prior * unlabeled
            if self.settings.case_control
            else class_prior * len(s) - s.sum()
        )
        return float(np.clip(count, 0, unlabeled))

    @property
    def too_few_labels(self) -> str:
        """Why methods cannot be compared on a table that can only be screened; otherwise blank."""
        few = self.marked.sum() < max(FEWEST_LABELS, self.settings.folds)
        return _too_few(int(self.marked.sum()), self.settings) if few else ""

    @property
    def reviewed(self) -> bool:
        return bool(self.review.checked.any() or self.review.disputed)


def prepare(table: Table, settings: ComparisonSettings, reviewing: bool = False) -> Problem:
    """With ``reviewing``, one labeled row is enough: screening needs no more."""
    vector_model(table.frame)  # refuses vectors from several models
    levels = LabelValues.of(table, settings.label)
    marked = levels.rows_with(settings.positive)
    negatives = levels.rows_with(settings.negative)
    notes = [_check_labels(levels, marked, negatives, settings, reviewing)]
    marked = marked if settings.simulate else _with_copies(table, marked, negatives, notes)
    labels, truths = (levels.column, marked.astype(np.int64)), None
    y, eta, reserved, added = None, None, {levels.column}, added_rows(table)
    if settings.simulate:
        y = labels[1]
    elif settings.truth is not None:
        truth = LabelValues.of(table, settings.truth)
        if truth.column == levels.column:
            raise InputError(
                "The label column cannot be its own truth. If it holds every row's class, "
                "simulate a labeling strategy instead."
            )
        y = _true_classes(truth, marked, added, settings, notes)
        truths = truth.column, y
        eta_column = _eta_column(table, settings.true_eta)
        reserved |= {truth.column, eta_column or truth.column}
        if eta_column is not None:
            eta = table.frame[eta_column].to_numpy(float)
            notes.append(f"{quoted(eta_column)} is taken as the true η, and used only to score.")
    if settings.true_eta is not None and eta is None:
        raise InputError("A column of true η needs a column of true classes too. Name both.")
    names = [name for name in table.frame.columns if name not in reserved]
    filled, decided = ~levels.blank, None
    if min(np.sum(filled & ~marked), np.sum(~filled)) >= FEWEST_LABELS:
        decided = levels.column, filled.astype(np.int64)
    columns = assign_roles(table, names, labels, settings.roles, truths, decided)
    by = table.column(settings.group) if settings.group is not None else None
    if together := by or repeating_id(table, columns, settings.roles, marked):
        columns = [_as_group(c, by is not None) if c.name == together else c for c in columns]
    if settings.id is not None:
        naming = Column(_id_column(table, settings.id, reserved), "id", "it is the id")
        columns = [naming if column.name == naming.name else column for column in columns]
    label_notes, notes = notes, role_notes(columns)
    used = [column for column in columns if column.used]
    if not used:
        why = " ".join([*label_notes[1:], *notes])
        raise InputError(
            f"No column is left to learn from. {why} Check the separator, add columns, or give one "
            "the role of a number or a category."
        )
    features = model_columns(table, used)
    if added.any():
        peers = marked & ~added if np.sum(marked & ~added) >= FEWEST_LABELS else ~added
        features, foreign = disguise_added_rows(features, added, peers, settings.seed)
        notes += second_file_notes(foreign)
    notes += column_notes(table, features)
    if not settings.simulate:
        notes += copy_notes(features, marked, ~marked & ~negatives, table.numbers)
    # A table with too few labels to compare methods needs no folds.
    folds = settings.folds if by or marked.sum() >= max(FEWEST_LABELS, settings.folds) else 0
    groups, group_notes = fold_groups(table, together, features, marked, folds)
    notes += group_notes
    if (share := _fitted_share(settings, marked, columns)) < 1:
        notes.append(
            f"To be quick, each fold's models learn from a random {share:.0%} of its rows, and "
            "every row is scored. The option for all rows uses the rest too."
        )
    for name in filter(None, [settings.follow, *settings.propensity_columns]):
        if table.column(name) not in features:
            raise InputError(
                f"Labeling cannot depend on {quoted(name)}, since that column is not in use. "
                "Choose another, or give it the role of a number or a category."
            )
    if settings.simulate == "sideways" or settings.negative_share:
        notes.append(
            f"Simulated labeling follows {quoted(bias_column(table, settings, features))}."
        )
    users = [m for m in map(known_method, settings.methods) if m and m.takes_negatives]
    if (negatives.any() or settings.negative_share) and not users:
        able = ", ".join(name for name, method in METHODS.items() if method.takes_negatives)
        notes.append(f"None of the chosen methods learns from known negatives. These do: {able}.")
    hidden, review = frozenset(reserved - {levels.column}), Review(marked, ~marked & ~negatives)
    return Problem(
        table,
        settings,
        columns,
        features,
        marked,
        negatives,
        y,
        eta,
        label_notes,
        notes,
        hidden,
        _given_prior(settings, marked, negatives),
        review,
        groups,
        share,
    )


def _with_copies(table: Table, marked: Array, negatives: Array, notes: list[str]) -> Array:
    """Label a second record of a labeled paper too, since it would otherwise count as a find."""
    if (works := number_references(table.cells)) is None:
        return marked
    if (copies := np.isin(works, works[marked]) & ~marked & ~negatives).any():
        rows = counted(copies.sum(), "row")
        notes.append(f"Labeled {rows} too, for having the DOI or the title of a labeled row.")
    return marked | copies


def _fitted_share(settings: ComparisonSettings, marked: Array, columns: list[Column]) -> float:
    """The share of a large table's rows that a fold's fit needs. Rare words need them all."""
    labeled = marked.mean() * (1 - settings.pi if settings.simulate else 1)
    enough = max(_FITTED_ROWS, _FITTED_LABELS / min(labeled, 1 - labeled), 20 * len(columns))
    whole = settings.all_rows or any(column.role == "text" for column in columns)
    return 1.0 if whole or len(marked) < 1.5 * enough else enough / len(marked)


def _id_column(table: Table, name: str, reserved: set[str]) -> str:
    column = table.column(name)
    cells = table.cells[column].str.strip()
    if column in reserved:
        raise InputError(f"{quoted(column)} holds the labels or the truth. Choose another id.")
    if len(faults := np.flatnonzero(cells.duplicated() | (cells == ""))):
        cell = cells.iloc[faults[0]]
        fault = f"repeats {quoted(cell)}" if cell else "is blank"
        raise InputError(
            f"The id {quoted(column)} {fault} in row {table.numbers[faults[0]]:,}. Give each row "
            "an id of its own, or leave the id out."
        )
    return column


def _as_group(column: Column, chosen: bool) -> Column:
    """A column that only looks like one of ids may be a category too, and so stays in use."""
    if column.role == "ignore" or not (chosen or is_id_name(column.name)):
        return column
    return Column(column.name, "id", "it says which rows belong together")


def _check_labels(
    levels: LabelValues,
    marked: Array,
    negatives: Array,
    settings: ComparisonSettings,
    reviewing: bool,
) -> str:
    """Refuse labels that nothing can be learned from; say in words what the others mean."""
    name, rest = quoted(levels.column), ~marked & ~negatives
    labels = round(marked.sum() * (1 - settings.pi if settings.simulate else 1))
    fewest = max(FEWEST_LABELS, settings.folds)
    if (marked & negatives).any():
        raise InputError("No row can be marked both positive and negative. Choose other values.")
    if len(levels.values) == 1 and levels.affirmative() is None:
        raise InputError(
            f"No row is marked in column {name}: it holds only {levels.summary()}. Mark the known "
            "positives there, or choose another column."
        )
    if not rest.any():
        raise InputError(
            f"All rows are labeled in column {name}, so none is left to learn from or to rank. "
            "Add the unlabeled rows to the file, or choose another column or value."
        )
    if labels < (1 if reviewing and not settings.simulate else fewest):
        raise InputError(_too_few(labels, settings))
    if rest.sum() < fewest:
        raise InputError(
            f"Nearly all rows are labeled: only {rest.sum()} are not, and a comparison needs at "
            f"least {fewest}. Add the unlabeled rows, or choose another value."
        )
    if settings.simulate:
        if (blank := levels.blank & rest).any() and (rest & ~blank).any():
            raise InputError(
                f"A simulation needs every row's class, but {name} is blank in "
                f"{counted(blank.sum(), 'row')}, first in row {levels.numbers[blank][0]:,}. Fill "
                "in or delete those rows."
            )
        return Note(f"{name}: ", _summary_note(levels, {"positive": marked, "negative": rest}))
    kinds = {"labeled": marked, "known negative": negatives, "unlabeled": rest}
    return Note(f"{name}: ", _summary_note(levels, kinds))


def _summary_note(levels: LabelValues, kinds: dict[str, Array]) -> Note:
    """The values that each kind of row has. A shared report only counts the rows."""
    present = {kind: rows for kind, rows in kinds.items() if rows.any()}
    values = "; ".join(f"{kind} {levels.summary(rows)}" for kind, rows in present.items())
    counts = "; ".join(f"{rows.sum():,} {kind}" for kind, rows in present.items())
    return private(f"{values}.", f"{counts}.")


def _too_few(labels: int, settings: ComparisonSettings) -> str:
    remedy = "Lower pi" if settings.simulate else "Label more rows or find more by screening"
    return (
        f"Too few labels: {counted(labels, 'labeled row')}, and a comparison needs at least "
        f"{max(FEWEST_LABELS, settings.folds)}. {remedy}, or choose another value."
    )


def _given_prior(settings: ComparisonSettings, marked: Array, negatives: Array) -> float | None:
    """The class prior that was given or that a label rate implies, if the labels leave room."""
    labeled = marked.mean() * (1 - settings.pi if settings.simulate else 1)
    prior, most = settings.class_prior, 1 - negatives.mean()
    if (rate := settings.label_rate) is not None and (prior := float(labeled / rate)) >= most:
        raise InputError(
            f"At a label rate of {rate:g} there would be more positives than rows. Give a rate "
            f"above {labeled / most:.3f}, or none."
        )
    if prior is not None and not settings.case_control and prior < 0.95 * labeled:
        raise InputError(
            f"The class prior is {prior:g}, but {labeled:.1%} of the rows are labeled positive "
            "already. Give a prior of at least that share, or none."
        )
    if prior is not None and not settings.case_control and prior >= most:
        raise InputError(
            f"The class prior is {prior:g}, but {1 - most:.1%} of the rows are known negatives. "
            f"Give a prior below {most:.3f}, or none."
        )
    return prior


def _true_classes(
    truth: LabelValues, marked: Array, added: Array, settings: ComparisonSettings, notes: list[str]
) -> Array:
    """A row that was ``added`` from a file of known positives is positive, unless it says not."""
    name, blank = quoted(truth.column), truth.blank
    if settings.truth_positive is not None:
        wanted = [str(settings.truth_positive)]
    elif all(truth.find(value) is not None for value in settings.positive):
        wanted = list(settings.positive)
    elif (marked & ~blank).any():
        wanted = [truth.values[np.bincount(truth.codes[marked & ~blank]).argmax()]]
    else:
        wanted = [truth.likely_positive()]
    positive = truth.rows_with(wanted) | (added & blank)
    if (positive | blank).all():  # beside a single value, a blank can only mean no
        blank = np.zeros_like(blank)
    negative = ~positive & ~blank
    if min(positive.sum(), negative.sum()) < FEWEST_LABELS:
        raise InputError(
            f"{name} has too few true classes to score with: {positive.sum():,} positive and "
            f"{negative.sum():,} negative, and each needs {FEWEST_LABELS}. Leave it out."
        )
    if 2 * (marked & negative).sum() > (marked & ~blank).sum():
        raise InputError(
            f"Most labeled rows are not {listed(wanted)} in {name}, so that cannot be the positive "
            "class. Name the truth column's positive value, or another column."
        )
    classes = _summary_note(truth, {"positive": positive, "negative": negative})
    notes.append(Note(f"{name} holds the true classes, which no method sees: ", classes))
    if unknown := (blank & ~positive).sum():
        notes.append(f"{name} is blank in {counted(unknown, 'row')}, left out of the scores.")
    if wrong := (marked & negative).sum():
        notes.append(f"{name} calls {counted(wrong, 'labeled row')} negative; methods assume none.")
    return np.select([positive, negative], [1, 0], -1)


def _eta_column(table: Table, given: str | None) -> str | None:
    def holds_chances(name: str) -> bool:
        numeric = table.reading.kinds[name] == "number"
        return numeric and bool(table.frame[name].between(0, 1).all())

    if given is None:
        named = (name for name in table.frame.columns if folded(name) in ETA_NAMES)
        return next(filter(holds_chances, named), None)
    if not holds_chances(table.column(given)):
        raise InputError(f"{quoted(given)} cannot be η: every row needs a number from 0 to 1.")
    return table.column(given)


def bias_column(table: Table, settings: ComparisonSettings, features: pd.DataFrame) -> str:
    """The column that simulated labeling follows."""
    if settings.follow is not None:
        return table.column(settings.follow)
    return features.columns[:2][-1]
