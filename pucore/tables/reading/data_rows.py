"""Gathers the rows below the header into columns, and sets aside the totals and remarks."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import DataWarning, Note, counted, private, quoted
from pucore.tables.reading.cells import filled, is_value, padded_to
from pucore.tables.reading.header import count_names_and_data, digit_pattern
from pucore.tables.reading.numbers import parse_numbers
from pucore.tables.reading.options import SAMPLE_ROWS, ReadingOptions, Row, check_size

_LONGEST_FOOTER = 10
_BLOCK_CELLS = 200_000
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|average|mean|median):?")  # never drops a row
_FOOTER = "If it lies below the table, set the rows to skip there (--skip-footer)."


def describe_row(row: Row) -> Note:
    return Note(f"line {row[0]:,}", private(f" ({quoted(', '.join(filled(row[1])))})"))


def second_table_error(row: Row) -> InputError:
    remedy = "Keep one table in the file, or set the rows to skip above or below it."
    return InputError(f"A second table begins on {describe_row(row)}. {remedy}")


def collect_columns(
    rows: Iterator[Row], width: int, header: list[str], given: ReadingOptions, notes: list[str]
) -> tuple[list[pa.ChunkedArray], list[int], int]:
    """Return the columns, each row's line number, and how many rows were skipped at the end."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    size, held = max(1000, _BLOCK_CELLS // width), max(given.skip_footer or 0, _LONGEST_FOOTER)
    block = list(islice(rows, size + held))
    sample = block[: min(SAMPLE_ROWS, max(len(block) - held, len(block) // 2))]
    fits, lines, skipped = _ragged_rule(block[:SAMPLE_ROWS], width, given), list[int](), []
    while block:
        checkpoint()
        more, footer = list(islice(rows, size)), given.skip_footer
        footer = _count_remarks(block, sample, width) if footer is None else footer
        kept = block[: (end := size if more else max(len(block) - footer, 0))]
        if header and not given.header:
            kept = _drop_repeated_headers(kept, header, sample, notes)
        for line, cells in (row for row in kept if len(row[1]) != width):
            if filled(cells[width:]) or not fits(cells):
                raise InputError(
                    f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Mend that line, or set the quoting if a cell "
                    f"holds the separator. If only empty cells differ, allow ragged rows. {_FOOTER}"
                )
        lines += [line for line, _ in kept]
        check_size(rows=len(lines), size=len(lines) * width)
        flat = pa.array([cell for _, c in kept for cell in padded_to(c, width)], pa.large_string())
        for j, column in enumerate(chunks):
            column.append(flat.take(np.arange(j, len(flat), width)))
        skipped, block = block[end:], block[end:] + more if more else []
    if not lines:
        raise InputError("The file has column names but no rows of data. Check its export.")
    columns = list(map(pa.chunked_array, chunks))
    if given.skip_footer is None and kept:
        if n := next((n for n in (2, 1) if n <= len(kept) and _are_totals(kept[-n:], columns)), 0):
            skipped, columns = [*kept[-n:], *skipped], [column[:-n] for column in columns]
        elif sample and (doubt := _footer_warning(kept, sample)):
            notes.append(DataWarning(doubt, f" {_FOOTER}"))
    notes += [
        Note("Skipped ", describe_row(row), ", below the table.")
        for row in skipped[:_LONGEST_FOOTER]
    ]
    return columns, lines[: len(columns[0])], len(skipped)


def _ragged_rule(
    sample: list[Row], width: int, given: ReadingOptions
) -> Callable[[list[str]], bool]:
    """Make the test of whether a row with too few or too many cells may be accepted.

    A row may leave out empty cells at its end if several rows do, no row writes such a cell, and
    its last cell does not look like one of a later column. It may have extra empty cells if no row
    ends in an empty cell, since a value that a stray separator had pushed along would then be
    noticed.
    """
    full = [padded_to(cells, width) for _, cells in sample if len(cells) >= width]
    blank_ends = any(len(cells) == width and not cells[-1].strip() for _, cells in sample)
    several, rare = 2 < len(sample) - len(full) < len(sample), len(full) > 0.75 * len(sample)
    # Between spaces an empty cell leaves no trace, so it may be missing anywhere.
    ragged = False if given.separator in (" ", "spaces") else given.ragged
    columns = [set(column) for column in zip(*full, strict=True)] if several else []
    forms = [set(map(_form, c)) if 2 * len(c) > min(len(full), 24) else set() for c in columns]

    def fits(cells: list[str]) -> bool:
        if ragged is not None:
            return ragged
        if blank_ends or len(cells) > width or not several:
            return len(cells) > width and not blank_ends
        # To equal one of a column's few values counts double, and to have its cells' form, once.
        last, places = cells[-1], range(len(cells) - 1, width)
        own, *later = (
            _form(last) in forms[j] if forms[j] else 2 * (last in columns[j]) for j in places
        )
        return own > max(later) if rare else own > 0 or not any(later)

    return fits


def _form(cell: str) -> str:
    return digit_pattern(cell).lstrip("-") if is_value(cell) else "words"


def _drop_repeated_headers(
    rows: list[Row], names: list[str], sample: list[Row], notes: list[str]
) -> list[Row]:
    """Drop the header where it comes again, as in joined files, and refuse another table's."""
    named, width, titles = set(names), len(names), set()
    for ((before, above), row), (after, _) in zip(pairwise(rows), rows[2:], strict=False):
        again = row[1][0] in named and set(row[1]) == named and len(row[1]) == width > 1
        if again and row[1] != names:
            raise second_table_error(row)
        if again and len(filled(above)) == 1 and is_value(above[0]) is False:
            titles.add(before)
        if not again and before + 1 < row[0] == after - 1 and not any(map(is_value, row[1])):
            words, data = count_names_and_data(row[1], sample[:20], width)
            if words and not data and 2 * len(filled(row[1])) > max(width, 2):
                raise second_table_error(row)
    kept = [row for row in rows if row[1] != names and row[0] not in titles]
    if len(kept) < len(rows):
        notes.append(
            f"Skipped {counted(len(rows) - len(kept), 'row')} of repeated titles or names."
        )
    return kept


def _count_remarks(rows: list[Row], sample: list[Row], width: int) -> int:
    """How many of the last rows are remarks: words that are not laid out like the table's rows."""
    fewest, end = min((len(filled(cells)) for _, cells in sample), default=0), len(rows)
    regular = all(len(cells) >= width for _, cells in sample)
    padded = not sample or sample[0][1][-1].startswith(" ")  # else only a sentence has ", "
    keys = {digit_pattern(cells[0]) for _, cells in sample} or {""}
    numbered, longest = len(keys) == 1 and "0" in min(keys), max(len(key.split()) for key in keys)
    for at in range(end - 1, max(end - _LONGEST_FOOTER, len(sample)) - 1, -1):
        (before, _), (line, cells) = rows[at - 1], rows[at]
        words, data = count_names_and_data(cells, sample, width)
        sparse, short = len(filled(cells)) < fewest, regular and len(cells) < width
        prose = cells[1:] and not padded and all(cell.startswith(" ") for cell in cells[1:])
        if (data and not prose) or not (sparse or short or prose):
            break
        unlike = cells[0] and (numbered or len(cells[0].split()) > longest + 1 or ": " in cells[0])
        alone = len(filled(cells)) == 1 and (unlike or (end == at + 1 and (short or words)))
        if line > before + 1 or alone:
            end = at
    return len(rows) - end


def _footer_warning(rows: list[Row], sample: list[Row]) -> str:
    """Why the last rows may not be data, when the evidence is too weak to drop them; or ""."""
    counts, last = sorted(len(filled(cells)) for _, cells in sample), filled(rows[-1][1])
    upwards = pairwise(reversed(rows))
    sparse = takewhile(lambda pair: len(filled(pair[0][1])) < counts[len(counts) // 2], upwards)
    if apart := [row for row, above in sparse if row[0] > above[0] + 1]:
        return Note(
            "The end of the file, from ",
            describe_row(apart[-1]),
            ", follows a gap and has few cells.",
        )
    if 2 * len(last) <= counts[0]:
        return Note("The last row, ", describe_row(rows[-1]), ", is mostly empty.")
    if _SUMMARY.fullmatch(last[0]):
        return Note("The last row, ", describe_row(rows[-1]), ", may be a summary of the others.")
    return ""


def _are_totals(rows: list[Row], columns: list[pa.ChunkedArray]) -> bool:
    """Whether each number in the last rows is the sum or the mean of those above, once rounded.

    One must be over twice the largest number above it, so that chance cannot explain the match.
    A row of zeros is never a total. Under a column with no numbers, a number is a count.
    """
    large, n = False, len(rows)
    places = [(k, j) for k in range(n) for j, cell in enumerate(rows[k][1]) if is_value(cell)]
    for k, j in places:
        readings = parse_numbers(pc.utf8_trim_whitespace(columns[j].combine_chunks()))
        if rows[k][1][j].strip().isdecimal() and np.isnan(np.fmin(*readings)[:-n]).all():
            continue
        for values in readings:
            last, rest = values[k - n], values[:-n][~np.isnan(values[:-n])]
            decimals = next((d for d in range(9) if round(last, d) == last), 9)
            if len(rest) and min(abs(last - rest.sum()), abs(last - rest.mean())) < 10.0**-decimals:
                large |= abs(last) > 2 * np.abs(rest).max() + 1e-9 and len(rest) > 3
                break
        else:
            return False
    return large and len({k for k, j in places if rows[k][1][j].strip("0., ")}) == n
