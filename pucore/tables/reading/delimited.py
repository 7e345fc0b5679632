"""Splits delimited text into rows with the standard ``csv`` parser, guessing the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.tables.reading.header import is_value
from pucore.tables.reading.options import SEPARATORS, ReadingOptions, Row, check_size

_LONGEST_CELL = 2**24
_TOO_LONG = "is longer than 16 MB, which is the limit. Check that the file is a table."
_SAMPLE_LINES = 200
_DIALECTS: dict[str, Any] = {"single": {"quotechar": "'"}, "none": {"quoting": csv.QUOTE_NONE}}
_QUOTING = {
    "single": "Cells are quoted with apostrophes.",
    "backslash": "A backslash marks the quotation marks inside cells.",
    "none": "Quotation marks are read as ordinary signs, since every line is a whole row.",
}
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def split_text(
    text: bytes, given: ReadingOptions, notes: list[str]
) -> tuple[Iterator[Row], str, str]:
    """The rows of UTF-8 ``text``, and the separator and the quoting in use."""
    # The parser's limit is process-wide, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    _check_lines(text)
    separator, skip = given.separator, given.skip_rows or 0
    if b'"' not in text:  # every line is then a row, so a long file is refused unparsed
        check_size(rows=text.count(b"\n") - text.count(b"\n\n") - skip - _SAMPLE_LINES)
    if declared := re.match(rb'(?i)"?sep=([^"\r\n])"?[,;\t]*[\r\n]', text):
        separator, skip = separator or declared[1].decode(), max(skip, 1)
    sample = [line for line in islice(_lines(text), skip, skip + _SAMPLE_LINES) if line.strip()]
    mark = separator = SEPARATORS.get(separator or "", separator) or _guess_separator(sample)
    if separator == SEPARATORS["spaces"]:
        text, mark = re.sub(rb" {2,}", b"\t", re.sub(rb"(?m)^ +| +(?=\r?$)", b"", text)), "\t"
    dialect: dict[str, Any] = {"delimiter": mark, "skipinitialspace": _is_spaced(sample, mark)}
    quote = given.quote or _guess_quote(text, dialect, skip)
    if quote != "double" and not given.quote:
        notes.append(f"{_QUOTING[quote]} If that is wrong, set the quoting.")
    if quote == "backslash":
        text = re.sub(rb'\\(["\\])', lambda found: b'""' if found[1] == b'"' else b"\\", text)
    dialect |= _DIALECTS.get(quote, {})
    return _rows(text, dialect, skip, bool(given.quote), notes), separator, quote


def _check_lines(text: bytes) -> None:
    """Refuse an endless line before anything splits it."""
    start = 0
    while (end := start + _LONGEST_CELL) < len(text):
        last = max(text.rfind(b"\n", start, end), text.rfind(b"\r", start, end))
        if last < 0:
            line = text.count(b"\n", 0, start) + 1
            raise InputError(f"Line {line:,} {_TOO_LONG}")
        start = last + 1


def _guess_quote(text: bytes, plain: dict[str, Any], skip: int) -> str:
    """Double quotation marks, unless the cells themselves show something else."""
    mark = re.escape((separator := plain["delimiter"]).encode())

    def holds(quote: bytes, inner: bytes) -> bool:
        cell = rb"(?m)(?:^|%s) *%s%s%s *(?:%s|\r?$)" % (mark, quote, inner, quote, mark)
        return quote in text and bool(re.search(cell, text))

    def parses(lines: list[str], **dialect: Any) -> bool:
        try:
            parsed = csv.reader(lines, delimiter=separator, strict=True, **dialect)
            return len(list(parsed)) == len(lines)
        except csv.Error:
            return False

    if b'\\"' in text:
        lines = list(islice((line for line in _lines(text) if '\\"' in line), _SAMPLE_LINES))
        if not parses(lines) and parses(lines, escapechar="\\", doublequote=False):
            return "backslash"
    if holds(b'"', rb'(?:[^"\r\n]|"")*+'):
        return "double"
    if holds(b"'", rb"(?:[^'\r\n]|'')++"):
        lines = list(islice((line for line in _lines(text) if "'" in line), _SAMPLE_LINES))
        if len(lines) > 1 and parses(lines, quotechar="'", skipinitialspace=True):
            return "single"
    try:
        if b'"' in text and re.search(rb'(?m)(?:^|%s)"' % mark, text):
            all(_rows(text, plain, skip, False, []))
    except InputError:
        counts = [line.count(separator) for line in _lines(text) if line.strip()]
        counts = counts[min(len(counts), _SAMPLE_LINES) // 20 :]  # there may be titles
        if len(counts) > 4 and min(counts) == max(counts) > 0:
            return "none"
    return "double"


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
    aligned = {len(re.split(" {2,}", line.strip())) for line in sample}
    if len(aligned) == 1 and aligned != {1} and len({len(line.split()) for line in sample}) > 1:
        return SEPARATORS["spaces"]
    return " " if merit(" ") > 2.4 else ","


def _rows(
    text: bytes, dialect: dict[str, Any], skip: int, trusted: bool, notes: list[str]
) -> Iterator[Row]:
    """Parse strictly: a lenient parser lets one stray quote swallow the rows below it."""
    separator, lines, long_rows = dialect["delimiter"], [], []
    way_out = 'Close it, write it twice ("") inside a quoted cell, or set the quoting to none.'

    def remembered() -> Iterator[str]:
        for line in islice(_lines(text), skip, None):
            lines.append(line)
            yield line.strip() if separator == " " else line

    reader = csv.reader(remembered(), strict=True, **dialect)
    while True:
        line = skip + reader.line_num + 1
        lines.clear()
        try:
            cells = next(reader)
        except StopIteration:
            break
        except csv.Error as error:
            if "limit" in str(error):
                raise InputError(
                    f"The cell that begins on line {line:,} is longer than 16 MB, which is the "
                    "limit. Shorten it, or close any quotation mark that is open there."
                ) from error
            if len(lines) > 1 or lines[0].count('"') % 2 or "quotechar" in dialect:
                raise InputError(
                    f"A quotation mark on line {line:,} is never closed properly. {way_out}"
                ) from error
            cells = _with_inner_quotes(lines[0], separator, dialect["skipinitialspace"])
        if len(lines) > 1:
            long_rows.append(line)
            if not trusted and _are_rows(lines, cells, separator, dialect["skipinitialspace"]):
                raise InputError(
                    f"A quotation mark on line {line:,} takes {len(lines):,} lines that look like "
                    f"rows into one cell. {way_out} If the cell is meant, set the quoting to "
                    "double."
                )
        yield line, cells
    if long_rows:
        count = counted(len(long_rows), "row")
        notes.append(f"Quoted cells span several lines in {count}, first on line {long_rows[0]:,}.")


def _are_rows(lines: list[str], cells: list[str], separator: str, spaced: bool) -> bool:
    """Whether most of the lines that gave ``cells`` are rows like it, with values where it has."""
    between = re.escape(separator) + "(?! )" * (not spaced)  # in prose, a space follows a comma
    rows = [re.split(between, line.replace('"', "")) for line in lines if line.strip()]
    kinds = [None if re.search("[\r\n]", cell) else is_value(cell) for cell in cells]

    def fits(row: list[str]) -> bool:
        alike = all({a, is_value(b)} != {True, False} for a, b in zip(kinds, row, strict=False))
        keyed = not kinds[0] or is_value(row[0]) is not None
        return alike and keyed and len(row) >= max(len(cells) - 1, 2)

    return len(rows[-1]) >= len(cells) and 2 * sum(map(fits, rows)) > len(rows)


def _with_inner_quotes(line: str, separator: str, spaced: bool) -> list[str]:
    """Split a line with text after a closing quote, keeping a cell like ``"Go" he said`` whole."""
    (parsed,) = _loosely([line], separator, spaced)
    typed = line.rstrip("\r\n").split(separator)
    if len(typed) != len(parsed):
        return parsed
    return [
        cell if raw.rstrip().endswith('"') else raw for cell, raw in zip(parsed, typed, strict=True)
    ]
