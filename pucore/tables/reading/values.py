"""Turns a column's cells into numbers, dates or tidy text.

A guess that changes a value needs evidence from the column itself. Without any, the value stays as
it was typed, and a note names the option.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import Doubt, counted, listed, quoted
from pucore.tables.reading.dates import PIVOT, SHORT_YEAR
from pucore.tables.reading.kinds import FEW_LEVELS, Cells
from pucore.tables.reading.marks import MISSING
from pucore.tables.reading.numbers import LIMIT, far_values, matches, parse_numbers
from pucore.tables.reading.options import DECIMALS, ReadingOptions

T = TypeVar("T")
GENOTYPE = re.compile(r"(?i)(?:([a-z])/?\1)+")  # letter case is what tells AA, Aa and aa apart


@dataclass(frozen=True)
class Habit:
    """How a column is written, which a later file's few cells may not show."""

    decimal: str | None = None
    day_first: bool | None = None
    no_data: tuple[float, ...] = ()
    fractions: bool | None = None  # whether 12% is 0.12
    keeps_na: bool | None = None  # whether "NA" is a value


def agreed(clues: Iterable[T | None]) -> T | None:
    """What the columns that give a clue all say, if they agree."""
    said = set(clues) - {None}
    return said.pop() if len(said) == 1 else None


def _decimal_shown(column: Cells) -> str | None:
    """The decimal mark that most of a column's unambiguous numbers need."""
    if column.kind != "number":
        return None
    point, comma = (column.counts[column.numbers.needing(mark)].sum() for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _order_shown(column: Cells) -> bool | None:
    """Whether a column's dates can only be day first (True) or month first (False)."""
    if column.kind != "date":
        return None
    day, month = (~np.isnat(dates) for dates in column.dates)
    only_day, only_month = (day & ~month).any(), (month & ~day).any()
    return None if only_day == only_month else bool(only_day)


def _note_blanks(column: Cells, blank: Array, unreadable: Array | None = None) -> None:
    if marks := [mark for mark in column.texts.filter(blank).to_pylist() if mark]:
        column.notes.append(f"{listed(marks)} read as missing.")
    if unreadable is not None and (unreadable := unreadable & ~blank).any():
        count, like = column.counts[unreadable].sum(), column.example(unreadable)
        note = f"{counted(count, 'cell')} not a {column.kind}, like {like}, left blank."
        column.notes.append(Doubt(note) if count > len(column.codes) / 10 else note)


def _unshown_mark(
    column: Cells, unsure: Array, separator: str | None, others: str | None, earlier: str | None
) -> str:
    """The mark of a column whose every number, such as 1,234, could be read both ways.

    An ``earlier`` file decides, unless the file's ``others`` differ. Hundreds that lie above them
    show thousands. Otherwise a point stays a point, and a comma, which cannot stay, goes by the
    others or the separator.
    """
    numbers, commas = column.numbers, matches(column.texts.filter(unsure), ",").any()
    bare = np.abs(numbers.point[~numbers.ambiguous & ~column.blank & numbers.readable])
    small = np.median(np.fmin(np.abs(numbers.point), np.abs(numbers.comma))[unsure])
    grouped = not earlier and len(bare) > 1 and np.median(bare) >= max(100, 3 * small)
    if earlier and others in (None, earlier):
        mark = earlier
    elif grouped and (commas or others == "," or separator == ";"):
        mark = "." if commas else ","
    elif commas and not others and separator not in (",", ";"):
        raise InputError(
            f"In column {quoted(column.name)}, {column.example(unsure)} is ambiguous: its mark may "
            "be a decimal mark or a thousands separator. Set the decimal mark to point or comma."
        )
    else:
        mark = (others or ("," if separator == ";" else ".")) if commas else "."
    usual = (others != "," and separator != ";") if mark == "." else mark == earlier
    note = f"took {column.example(unsure)} to mean {numbers.under(mark)[unsure][0]:g}."
    note += " If that is wrong, set the decimal mark."
    column.notes.append(note if usual or grouped else Doubt(note))
    return mark


def _as_numbers(column: Cells, habit: Habit, exact: Array, guess: bool) -> tuple[Array, Habit]:
    """Each row's value, and the habit completed. With ``guess``, codes for no data are sought."""
    numbers, note, mark = column.numbers, column.notes.append, habit.decimal or "."
    if numbers.needing(".").any() and numbers.needing(",").any():
        odd = numbers.needing("," if mark == "." else ".")
        note(f"mixes decimal points and commas; see {column.example(odd)}.")
    values = np.where(column.blank, np.nan, np.where(exact, numbers.point, numbers.under(mark)))
    unreadable, codes = np.isnan(values), list(habit.no_data)
    for value, coded in far_values(np.where(np.isin(values, codes), np.nan, values), column.counts):
        count = column.counts[values == value].sum()
        far = f"{value:.12g}, in {counted(count, 'cell')}, lies far outside the rest"
        if coded and guess:
            codes.append(value)
            note(Doubt(f"{far}, and is read as missing. To keep it, set the missing values."))
        else:
            note(Doubt(f"{far}. If that means no data, add it to the missing values."))
    if (given := np.isin(values, habit.no_data)).any():
        note(f"{column.example(given)} and its like are read as missing.")
    values[np.isin(values, codes)] = np.nan
    percent, fractions = numbers.percent & ~np.isnan(values), habit.fractions
    if fractions is None:
        fractions = not (np.abs(values[~percent]) > 1).any()
    if percent.any() and fractions:
        values[percent] /= 100
        note("percentages are read as fractions, so 12% is 0.12.")
    elif percent.any():
        note("only some cells have a percent sign, so 12% is read as 12.")
    if numbers.currencies:
        caution = " Its amounts are not converted." if len(numbers.currencies) > 1 else ""
        note(f"dropped the currency sign {listed(numbers.currencies)}.{caution}")
    if (limits := matches(column.texts, LIMIT) & ~unreadable).any():
        note(f"a value beyond a limit, like {column.example(limits)}, is read as that limit.")
    _note_blanks(column, column.blank, unreadable)
    whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
    habit = replace(habit, no_data=tuple(codes), fractions=fractions)
    return (values.astype(np.int64) if whole else values)[column.codes], habit


def _as_dates(column: Cells, day_first: bool | None, others: bool | None) -> Array | None:
    """The moments, or None if nothing shows whether the day or the month comes first."""
    day, month = column.dates
    moments, note = np.fmin(day, month), "read as dates."
    if (ambiguous := ~np.isnat(day) & ~np.isnat(month) & (day != month)).any():
        dotted = matches(column.texts.filter(ambiguous), r"^\d+\.").all() or None
        clues = (day_first, dotted, others)
        if (first := next((clue for clue in clues if clue is not None), None)) is None:
            column.notes.append(
                f"kept as text, since {column.example(ambiguous)} is ambiguous: the day or the "
                "month may come first. Set the order of dates."
            )
            return None
        moments = np.where(ambiguous, day if first else month, moments)
        note = f"read as dates, {'day' if first else 'month'} first."
        if day_first is None and not dotted:
            note = Doubt(f"{note} Only other columns show that; if wrong, set the order of dates.")
    column.notes.append(note)
    if matches(column.texts, SHORT_YEAR).any():
        column.notes.append(
            f"the century is a guess: two-digit years are read as {1900 + PIVOT} to {1999 + PIVOT}."
        )
    _note_blanks(column, column.blank, np.isnat(moments))
    return np.where(column.blank, np.datetime64("NaT", "us"), moments)[column.codes]


def _keeps_na(column: Cells) -> bool:
    """Whether "NA" stands among codes for places, as Namibia or North America."""
    others = column.texts.filter(~column.among(MISSING))
    pairs = len(others) > 1 and matches(others, "^[A-Z]{2}$").all()
    regions = matches(others, "^(EMEA|APAC|LATAM|APJ|ANZ|MENA|EUR?|ASIA)$").any()
    return bool((pairs or regions) and matches(column.texts, "^NA$").any())


def _as_text(column: Cells, keeps_na: bool) -> Any:
    texts, usual = column.texts, column.missing is None
    blank = column.among(MISSING if usual else set(column.missing or ()))
    if usual and keeps_na and (na := matches(texts, "^NA$")).any():
        blank = blank & ~na
        column.notes.append("“NA” is kept as a value, since the others are codes like it.")
    _note_blanks(column, blank)
    if not column.given_kind and len(texts) <= max(FEW_LEVELS, len(column.codes) / 4):
        keys = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), ".")
        pairs = [bool(GENOTYPE.fullmatch(key)) for key in keys.to_pylist()]
        group = pc.if_else(blank, "?", pc.if_else(pairs, texts, keys)).dictionary_encode()
        counts = pd.Series(column.counts).groupby(group.indices.to_numpy())
        commonest = counts.transform("idxmax").to_numpy()
        if (respelled := (commonest != np.arange(len(texts))) & ~blank).any():
            pair = column.example(respelled), quoted(texts[commonest[np.argmax(respelled)]].as_py())
            column.notes.append(
                "merged spellings, such as {} with {}. To keep them apart, set its kind to "
                "text.".format(*pair)
            )
            texts = texts.take(commonest)
        if matches(keys.filter(~blank), "^(true|false)$").all():
            texts = pc.utf8_capitalize(keys)
    return pd.array(pc.if_else(blank, None, texts).take(column.codes), dtype=TEXT)


def convert_columns(
    cells: Mapping[str, pa.ChunkedArray],
    reading: ReadingOptions,
    known: Mapping[str, Habit],
    exact: Collection[str],
    stored: Collection[str],
) -> tuple[pd.DataFrame, dict[str, Habit], list[str]]:
    """The typed frame, each column's habit, and the notes.

    ``known`` holds an earlier file's habits. The ``exact`` texts and the ``stored`` columns came
    from cells that hold a number.
    """
    columns = []
    for name, column_cells in cells.items():
        checkpoint()
        columns.append(Cells(name, column_cells, reading.kinds.get(name), reading.missing))
    file_mark = agreed(map(_decimal_shown, columns))
    file_order = agreed(map(_order_shown, columns))
    commas = [column.name for column in columns if _decimal_shown(column) == ","]
    notes = [f"Read decimal commas in {listed(commas)}."] * bool(commas)
    words = pa.array(reading.missing or [], pa.large_string())
    given = tuple(value for value in parse_numbers(words).under(".").tolist() if value == value)
    converted, habits, names_by_note = {}, {}, defaultdict(list)
    while columns:  # each column's working arrays are freed as it is finished
        checkpoint()
        column, values = columns.pop(0), None
        habit = known.get(column.name, Habit())
        if column.kind == "number":
            sure = pc.is_in(column.texts, pa.array(exact, column.texts.type)).to_numpy(False)
            mark = DECIMALS.get(reading.decimal or "", reading.decimal) or _decimal_shown(column)
            mark = "." if column.name in stored else mark
            if mark is None and (unsure := column.numbers.ambiguous & ~sure).any():
                mark = _unshown_mark(column, unsure, reading.separator, file_mark, habit.decimal)
            guess = reading.missing is None and column.name not in known
            no_data = habit.no_data if reading.missing is None else given
            habit = replace(habit, decimal=mark or habit.decimal, no_data=no_data)
            values, habit = _as_numbers(column, habit, sure, guess)
        elif column.kind == "date":
            clues = (reading.day_first, _order_shown(column), habit.day_first)
            order = next((clue for clue in clues if clue is not None), None)
            values = _as_dates(column, order, file_order)
            habit = Habit(day_first=file_order if order is None else order)
        if values is None:
            keeps_na = _keeps_na(column) if habit.keeps_na is None else habit.keeps_na
            values, habit = _as_text(column, keeps_na), replace(habit, keeps_na=keeps_na)
        converted[column.name], habits[column.name] = values, habit
        for note in column.notes:
            names_by_note[note].append(column.name)
    notes += [type(note)(f"{listed(names)}: {note}") for note, names in names_by_note.items()]
    if any(reading.missing or ()) and not any("read as missing" in note for note in notes):
        notes.append(f"No cell holds {listed(reading.missing or ())}, given for a missing value.")
    return pd.DataFrame(converted, copy=False), habits, notes
