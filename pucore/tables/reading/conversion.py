"""Turns each column into numbers, dates or tidy text.

A guess that changes a value needs evidence from the column itself. Without any, the value stays as
it was typed, and a note names the option.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import DataWarning, Note, listed, private, quoted
from pucore.tables.reading.cells import MISSING
from pucore.tables.reading.column_kinds import FEW_LEVELS, ColumnCells
from pucore.tables.reading.dates import SHORT_YEAR, ZONE
from pucore.tables.reading.layout import Grid
from pucore.tables.reading.numbers import blank_no_data_codes, matches
from pucore.tables.reading.options import DECIMALS, SAMPLE_ROWS, ReadingOptions
from pucore.tables.reading.typed_formats import as_text, stored_values

GENOTYPE = re.compile(r"(?i)(?:([a-z])/?\1)+")  # letter case is what tells AA, Aa and aa apart
_DECIMAL_COMMA = r"^-?\d+,(\d\d?|\d{4,})$"
_REGIONS = "^(EMEA|APAC|LATAM|APJ|ANZ|MENA|EUR?|ASIA)$"


@dataclass(frozen=True)
class Notation:
    """How a column is written. It is kept because a later, shorter file may not show it."""

    decimal: str | None = None
    day_first: bool | None = None
    no_data: tuple[float, ...] = ()
    fractions: bool | None = None  # whether 12% is 0.12
    keeps_na: bool | None = None  # whether "NA" is a value


def convert_columns(
    grid: Grid, given: ReadingOptions, known: Mapping[str, Notation]
) -> tuple[pd.DataFrame, dict[str, Notation], list[str]]:
    """The typed frame, each column's notation, and notes. ``known`` is from an earlier file."""
    frame, notations, names_by_note = {}, {}, defaultdict(list)
    tops = (as_text(array[:SAMPLE_ROWS]).combine_chunks() for array in grid.columns.values())
    if given.separator not in (",", ";") and any(matches(t, _DECIMAL_COMMA).any() for t in tops):
        given = replace(given, separator=";")  # read numbers as a file with semicolons has them
    for name, array in grid.columns.items():
        checkpoint()
        notation, notes = known.get(name, Notation()), list[str]()
        if (values := stored_values(array, given.kinds.get(name))) is None:
            cells = ColumnCells(name, grid, given)
            convert = {"number": _as_numbers, "date": _as_dates, "text": _as_text}[cells.kind]
            values, notation = convert(cells, given, notation)
            values, notes = values[cells.codes], cells.notes
            if name in grid.codes and cells.kind == "text" and matches(cells.texts, r"^\d+$").any():
                notes.append("stored as text, and kept so. To use it as numbers, set its kind.")
        if values.dtype.kind in "if":
            codes = notation.no_data if given.missing is None else given.missing
            guess = given.missing is None and name not in known
            values, found = blank_no_data_codes(values, codes, guess, notes)
            notation = replace(notation, no_data=found)
        frame[name], notations[name] = values, notation
        for note in notes:
            names_by_note[note].append(name)
    notes = [
        (DataWarning if isinstance(note, DataWarning) else Note)(f"{listed(names)}: ", note)
        for note, names in names_by_note.items()
    ]
    if any(given.missing or ()) and not any("read as missing" in note for note in notes):
        notes.append(f"No cell holds {listed(given.missing or ())}, given for a missing value.")
    return pd.DataFrame(frame, copy=False), notations, notes


def _decimal_mark(cells: ColumnCells, separator: str | None, earlier: str | None) -> str | None:
    """The mark that most numbers need. If none needs one, as with 1,234, the guess is noted."""
    point, comma = cells.numbers
    if lead := cells.counts[np.isnan(comma)].sum() - cells.counts[np.isnan(point)].sum():
        return "." if lead > 0 else ","
    if not (unsure := np.abs(point - comma) > 0).any():
        return earlier
    commas, small = matches(cells.texts.filter(unsure), ",").any(), np.fmin(point, comma)[unsure]
    # Among plain hundreds, 1,234 is likelier to be a larger number than a far smaller one.
    plain = point[(point == comma) & ~cells.blank]
    grouped = len(plain) > 1 and np.median(plain) >= max(100, 3 * np.median(small))
    if commas and not (earlier or grouped or separator in (",", ";")):
        raise InputError(
            f"In column {quoted(cells.name)}, {cells.example(unsure)} is ambiguous: its mark may "
            "be a decimal mark or a thousands separator. Set the decimal mark to point or comma."
        )
    usual = "," if separator == ";" and commas != grouped else "."
    mark = usual if separator == ";" and commas and not grouped else earlier or usual
    meant = f"{cells.example(unsure)} to mean {(point if mark == '.' else comma)[unsure][0]:g}"
    guess = private(meant, f"{quoted(mark)} for the decimal mark")
    note = Note("took ", guess, ". If that is wrong, set the decimal mark.")
    cells.notes.append(DataWarning(note) if separator == ";" and not grouped else note)
    return mark


def _as_numbers(
    cells: ColumnCells, given: ReadingOptions, notation: Notation
) -> tuple[Any, Notation]:
    mark = DECIMALS.get(given.decimal or "", given.decimal)
    mark = mark or _decimal_mark(cells, given.separator, notation.decimal)
    usual, other = cells.numbers[:: -1 if mark == "," else 1]
    values = np.where(cells.blank, np.nan, np.where(np.isnan(usual), other, usual))
    read, fractions = ~np.isnan(values), notation.fractions
    percent = read & matches(cells.texts, r"[%％]\)?$")
    fractions = not (np.abs(values[~percent]) > 1).any() if fractions is None else fractions
    values[percent] /= 100 if fractions else 1
    # One example of each way of writing: decimal commas, the other mark, and signs such as $ or <.
    signs = matches(cells.texts, r"[^-\d.,eE+]|\+$")
    for odd in (matches(cells.texts, ",") & ~signs & (mark == ","), np.isnan(usual), signs):
        if (odd := odd & read).any():
            note = f"{cells.example(odd)} is read as {values[odd][0]:.12g}, and so on."
            cells.notes.append(
                private(note, "cells with commas, signs or units are read as numbers.")
            )
    cells.note_blanks(cells.blank, ~read)
    whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
    notation = replace(notation, decimal=mark, fractions=fractions)
    return values.astype(np.int64) if whole else values, notation


def _as_dates(
    cells: ColumnCells, given: ReadingOptions, notation: Notation
) -> tuple[Any, Notation]:
    """Dates stay text if nothing shows whether the day or the month comes first."""
    day, month = cells.dates
    lead, unsure = np.isnat(month).sum() - np.isnat(day).sum(), (day < month) | (day > month)
    dotted = matches(cells.texts.filter(unsure), r"^\d+\.").any() or None
    clues = given.day_first, lead > 0 if lead else None, notation.day_first, dotted
    if (order := next((bool(c) for c in clues if c is not None), None)) is None and unsure.any():
        why = " is ambiguous: the day or the month may come first. Set the order of dates."
        cells.notes.append(Note("kept as text, since ", cells.example(unsure, "a date"), why))
        return _as_text(cells, given, notation)
    first = f", {'day' if order else 'month'} first" if unsure.any() else ""
    cells.notes.append(f"read as dates{first}.")
    if matches(cells.texts, SHORT_YEAR).any():
        cells.notes.append("the century is a guess: two-digit years are read as 1930 to 2029.")
    if matches(cells.texts, f" {ZONE}$").any():
        cells.notes.append("the names of time zones are ignored, so these are local times.")
    moments = np.where(unsure, day if order else month, np.fmin(day, month))
    cells.note_blanks(cells.blank, np.isnat(moments))
    return np.where(cells.blank, np.datetime64("NaT", "us"), moments), Notation(day_first=order)


def _as_text(cells: ColumnCells, given: ReadingOptions, notation: Notation) -> tuple[Any, Notation]:
    texts, blank = cells.texts, cells.among(MISSING if given.missing is None else given.missing)
    na, others, keeps_na = matches(texts, "^NA$"), texts.filter(~blank), notation.keeps_na
    if keeps_na is None:  # among codes for places, it is Namibia or North America
        pairs = len(others) > 1 and matches(others, "^[A-Z]{2}$").all()
        keeps_na = bool(na.any() and (pairs or matches(others, _REGIONS).any()))
    words = (na & keeps_na) | matches(texts, "^Nan?$")  # sodium, and a name
    blank &= ~(words & (given.missing is None))
    cells.note_blanks(blank)
    if cells.name not in given.kinds and len(texts) <= max(FEW_LEVELS, len(cells.codes) / 4):
        keys = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), ".")
        genes = [bool(GENOTYPE.fullmatch(key)) for key in keys.to_pylist()]
        groups = pc.if_else(blank, "?", pc.if_else(genes, texts, keys)).to_pylist()
        commonest = pd.Series(cells.counts).groupby(groups).transform("idxmax").to_numpy()
        if (odd := (commonest != np.arange(len(texts))) & ~blank).any():
            pair = (
                f"{cells.example(odd)} with {quoted(texts[commonest[odd][0]].as_py())}, and so on"
            )
            merged = private(pair, "values that differ only in spelling")
            cells.notes.append(
                Note("merged ", merged, ". To keep spellings apart, set its kind to text.")
            )
        truths = matches(keys.filter(~blank), "^(true|false)$").all()
        texts = pc.utf8_capitalize(keys) if truths else texts.take(commonest)
    notation = replace(notation, keeps_na=keeps_na)
    return pd.array(pc.if_else(blank, None, texts), dtype=TEXT), notation
