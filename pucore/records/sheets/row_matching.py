"""Finds the row that each line of a sheet is about, or refuses the sheet."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import listed, quoted
from pucore.records.old_formats import numbered_positions, numbers_are_usable
from pucore.records.sheets.design_cell import SORTED_APART
from pucore.records.sheets.reading import ReturnedSheet
from pucore.records.table_rows import TableRows, unmatched_advice
from pucore.review.history import YES, History
from pucore.tables.matching.row_matcher import ABSENT, AMBIGUOUS, RowMatcher, pair_duplicates

_UNSORT = "some columns were sorted without the rest"


@dataclass(frozen=True, eq=False)
class MatchedLines:
    """Each line's row, or −1; and its key, which a line keeps even if its row is not there.

    ``moved`` counts the rows that now have another number. ``by_number`` says that nothing but
    the numbers told which rows are meant.
    """

    positions: Array
    keys: list[int]
    moved: int
    by_number: bool


def match_lines(lines: ReturnedSheet, history: History, rows: TableRows) -> MatchedLines:
    """By the row's digest in the design cell, else by the line's cells or its id.

    The row's number decides only what those leave open, and only if no row has moved.
    """
    matcher = RowMatcher(lines.cells, rows)
    digests = np.array([-1 if c is None or c.digest is None else c.digest for c in lines.designs])
    known = _known_keys(lines, history, rows)
    by_digest = pd.Index(rows.digests).get_indexer(pd.Index(digests))
    named = np.where(known >= 0, rows.positions(known), by_digest)
    found = np.where(known >= 0, ABSENT, matcher.identified())
    numbers, found = lines.numbers - 1, np.where(named >= 0, named, found)
    if lines.numbered:
        numbers = numbered_positions(lines.numbers, lines.design_texts, found, rows)
    usable = numbers_are_usable(lines.design_texts, lines.numbers if lines.numbered else None, rows)
    earlier = np.where(numbers < len(rows.keys), numbers, -1)
    _check_alignment(matcher, named)
    _check_columns(matcher, named, earlier if lines.numbered else named, by_digest)
    by_cells_alone = any(lines.designs) and matcher.shared and (named < 0).all()
    if by_cells_alone and matcher.shares_too_few(lines.n_columns):
        raise InputError(f"It has the columns of another table. {unmatched_advice(rows)}")

    in_place = rows.still_in_place(found, earlier)
    if unmoved := np.array_equal(in_place, found >= 0):
        found = np.where(in_place & (known < 0), earlier, found)
        if usable and (lines.numbered or len(numbers) == len(rows.keys)):
            fits = _fit_their_numbers(lines, matcher, found, earlier)
            found = np.where(fits & (digests < 0) & (known < 0), earlier, found)
    else:
        found = matcher.without_false_duplicates(found, lines.n_columns)
        found = _pair_duplicate_lines(np.where(named >= 0, named, found), named, lines, rows)
    found = np.maximum(found, -1)
    _check_table(lines, rows, matcher, found, numbers)

    numbered_cells = lines.cells.assign(row=lines.numbers - 1)
    contents = pd.util.hash_pandas_object(numbered_cells, index=False).to_numpy()
    own = np.select([known >= 0, digests >= 0], [known, digests], (contents >> 16).astype(np.int64))
    moved = 0 if unmoved or not lines.numbered else len(set(found[(found >= 0) & ~in_place]))
    by_number = not matcher.columns and not (named >= 0).any()
    keys = np.where(found >= 0, rows.keys[found], own).tolist()
    return MatchedLines(found, keys, moved, by_number)


def _known_keys(lines: ReturnedSheet, history: History, rows: TableRows) -> Array:
    """The key that the history has already for a line's place in its draw, or −1."""
    keys = np.full(len(lines.designs), -1)
    for line, cell in enumerate(lines.designs):
        if cell and cell.draw and (draw := history.draws.get(cell.draw.name)):
            question = history.questions.get((draw.name, cell.place))
            if draw.keys is not None and cell.place < len(draw.keys):
                keys[line] = draw.keys[cell.place]
            elif question and question.key in rows.index:
                keys[line] = question.key
    return keys


def _check_alignment(matcher: RowMatcher, named: Array) -> None:
    """Refuse a sheet in which one line's design and cells are of different rows."""
    duplicates, by_cells = matcher.rows.duplicates, matcher.by_cells
    both = (named >= 0) & (by_cells >= 0)
    crossed = np.any(duplicates[named[both]] != duplicates[by_cells[both]])
    if crossed or 2 * len(matcher.differing(named)) > len(matcher.columns):
        raise InputError(SORTED_APART)


def _check_columns(matcher: RowMatcher, named: Array, earlier: Array, by_digest: Array) -> None:
    """Refuse a sheet in which a column has the cells of its rows, but on other lines."""
    unmoved = 2 * len(matcher.differing(earlier)) <= len(matcher.columns)
    positions = np.where((named < 0) & unmoved, earlier, named)
    differing = matcher.differing(positions)
    for name, column in matcher.columns.items():
        wrong, is_id = (positions >= 0) & ~column.same(positions), name == matcher.rows.id
        shown, true = np.sort(column.old[wrong]), np.sort(column.new[positions[wrong]])
        shuffled = wrong.any() and (is_id or name in differing) and np.allclose(shown, true, 0, 1)
        # A row that still has its digest has not been given another id.
        if shuffled or (is_id and np.sum(wrong & (by_digest >= 0) & column.found()) > 1):
            raise InputError(
                f"Its cells in {quoted(name)} are not on the lines of their rows, so {_UNSORT}. "
                "Undo the sorting, and check that each verdict is beside its row."
            )


def _fit_their_numbers(
    lines: ReturnedSheet, matcher: RowMatcher, found: Array, earlier: Array
) -> Array:
    """Marks the unplaced lines that their numbers can place, in a table where nothing has moved.

    A column that a spreadsheet has garbled is passed over. For a drawn line, whose design vouches
    for the table, half of the other cells must agree. For a chosen line, all of them must.
    """
    garbled = matcher.unknown_columns()
    sound = [name for name in matcher.columns if name not in garbled]
    agreement = matcher.agreement(earlier, sound)
    if len(garbled) > len(sound) or set(matcher.differing(earlier)) & set(sound):
        return np.zeros(len(found), dtype=bool)
    if (agreement[(found == AMBIGUOUS) & (earlier >= 0)] < 1).any():
        return np.zeros(len(found), dtype=bool)
    drawn = np.array([cell is not None for cell in lines.designs])
    return (found < 0) & (earlier >= 0) & (agreement >= np.where(drawn, 0.5, 1))


def _pair_duplicate_lines(
    found: Array, named: Array, lines: ReturnedSheet, rows: TableRows
) -> Array:
    """Lines with the same cells are about different rows if their numbers differ.

    Only a line that says yes may be about a duplicate that has a label.
    """
    has_duplicate = (found >= 0) & rows.has_duplicate[found]
    says_yes = np.any(np.array(list(lines.answers.values())) == YES, axis=0)
    loose = has_duplicate & ((named < 0) | (rows.labeled[found] & ~says_yes))
    paired = np.where(loose, ABSENT, found)
    for chosen, allowed in ((loose & ~says_yes, ~rows.labeled), (loose & says_yes, True)):
        free = np.flatnonzero(allowed & ~np.isin(np.arange(len(rows.keys)), paired))
        free = free[np.argsort(rows.labeled[free], kind="stable")]
        _, first, inverse = np.unique(lines.numbers[chosen], return_index=True, return_inverse=True)
        paired[chosen] = pair_duplicates(found, np.flatnonzero(chosen)[first], free, rows)[inverse]
    return paired


def _check_table(
    lines: ReturnedSheet, rows: TableRows, matcher: RowMatcher, found: Array, numbers: Array
) -> None:
    """Refuse a sheet of which far fewer rows are there than a shorter table would explain."""
    length, draws = len(rows.keys), [c.draw for c in lines.designs if c and c.draw]
    then = max([length, numbers.max() + 1, *(draw.table_rows or 0 for draw in draws)])
    beyond, last = lines.numbers[(numbers < 0) | (numbers >= length)], rows.numbers[-1]
    if not matcher.columns and not draws and beyond.size:
        skipped = ", and no row of data has that number" if 0 < beyond[0] < last else ""
        raise InputError(
            f"Its column “row” holds {beyond[0] or 'a blank'}, but the table's rows are 1 to "
            f"{last:,}{skipped}. Correct or delete that line, or use the table that it was drawn "
            "from."
        )
    # Where rows often repeat, another table has many of them too.
    repeated = np.mean(matcher.rows.has_duplicate)
    needed = min(0.5 + repeated / 2, 0.8) * length / then
    if np.mean(found >= 0) > needed or np.sum(found < 0) == then - length < len(found):
        return
    if np.mean(matcher.by_cells == AMBIGUOUS) > 0.5:
        raise InputError(
            "It may be from another table, or from this one with other rows or labels, and it has "
            "too few of the table's columns to find its rows again. Keep them all, or an id."
        )
    differing = matcher.unknown_columns()
    where = f" Their values in {listed(differing, 3)} are not the table's." if differing else ""
    raise InputError(
        f"Only {np.sum(found >= 0):,} of its {len(found):,} lines show a row of this table.{where} "
        f"It is from another table, or {_UNSORT}. {unmatched_advice(rows)}"
    )
