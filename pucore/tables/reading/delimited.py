"""Splits delimited text into rows with the standard ``csv`` parser, guessing the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pucore._core.errors import InputError
from pucore.tables.reading.options import SEPARATORS, Row, check_size

_LONGEST_CELL = 2**24
_SAMPLE_LINES = 200
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def split_text(text: bytes, separator: str | None, skip: int) -> tuple[Iterator[Row], str]:
    """The rows of UTF-8 ``text`` after its first ``skip`` lines, and the separator used."""
    # The parser's limit is process-wide, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    if b'"' not in text:  # every line is then a row, so a long file is refused unparsed
        check_size(rows=text.count(b"\n") - text.count(b"\n\n") - skip - _SAMPLE_LINES)
    if declared := re.match(rb'(?i)"?sep=([^"\r\n])"?[,;\t]*[\r\n]', text):
        separator, skip = separator or declared[1].decode(), max(skip, 1)
    sample = [line for line in islice(_lines(text), skip, skip + _SAMPLE_LINES) if line.strip()]
    separator = SEPARATORS.get(separator or "", separator) or _guess_separator(sample)
    return _rows(text, separator, _is_spaced(sample, separator), skip), separator


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def _loosely(lines: list[str], separator: str, spaced: bool = True) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=spaced))
    except csv.Error:
        return []


def _is_spaced(sample: list[str], separator: str) -> bool:
    """Whether spaces after a separator must be skipped. Otherwise they are kept, as typed."""
    lines = sample if any(' "' in line for line in sample) else []
    cells = (cell for row in _loosely(lines, separator, False) for cell in row)
    return separator == " " or any(re.match(r' +"', cell) for cell in cells)


def _guess_separator(sample: list[str]) -> str:
    """The one that gives rows of even length, and leaves the fewest others inside cells."""

    def merit(separator: str) -> float:
        rows = _loosely([line[:100_000].strip(" \r\n") for line in sample], separator)
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        if 3 * lengths.total() < len(rows) or not lengths:
            return 0
        width, count = lengths.most_common(1)[0]
        cells = [_DECIMAL_COMMA.sub("", cell) for row in rows[-20:] for cell in row]
        clean = sum(not re.search(r'[,;\t|]|^"|"$', cell) for cell in cells) / len(cells)
        return count / len(rows) * (1 + clean) + 0.5 * (len(rows[0]) == width)

    best = max(",;\t|", key=merit)
    if merit(best) > 0:
        return best
    return " " if merit(" ") > 2.4 else ","


def _rows(text: bytes, separator: str, spaced: bool, skip: int) -> Iterator[Row]:
    """Parse strictly: a lenient parser lets one stray quote swallow the rows below it."""
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in islice(_lines(text), skip, None):
            yield latest.strip() if separator == " " else latest

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        line = skip + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if skip + reader.line_num > line or latest.count('"') % 2 or "limit" in str(error):
                raise InputError(
                    f"A quotation mark on line {line:,} is never closed properly. Close it, or "
                    'write it twice ("") inside a quoted cell.'
                ) from error
            cells = _with_inner_quotes(latest, separator, spaced)
        yield line, cells


def _with_inner_quotes(line: str, separator: str, spaced: bool) -> list[str]:
    """Split a line with text after a closing quote, keeping a cell like ``"Go" he said`` whole."""
    (parsed,) = _loosely([line], separator, spaced)
    typed = line.rstrip("\r\n").split(separator)
    if len(typed) != len(parsed):
        return parsed
    return [
        cell if raw.rstrip().endswith('"') else raw for cell, raw in zip(parsed, typed, strict=True)
    ]
