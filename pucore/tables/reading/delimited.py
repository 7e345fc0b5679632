"""Splits delimited text into rows with the standard ``csv`` parser, guessing its dialect."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pucore._core.errors import InputError
from pucore._core.wording import DataWarning
from pucore.tables.reading.options import SAMPLE_ROWS, SEPARATORS, ReadingOptions, Row

_LONGEST = 2**24
_DIALECTS: dict[str, Any] = {"single": {"quotechar": "'"}, "none": {"quoting": csv.QUOTE_NONE}}


def split_text(
    text: bytes, given: ReadingOptions, notes: list[str]
) -> tuple[Iterator[Row], str, str]:
    """The rows of UTF-8 ``text``, and the separator and the quoting in use."""
    csv.field_size_limit(2**31 - 1)  # the file's own size is limited
    text, separator, skip = text.removeprefix(BOM_UTF8), given.separator, given.skip_rows or 0
    if declared := re.match(rb'(?i)"?sep=([^"\r\n])"?[,;\t]*[\r\n]', text):
        separator, skip = separator or declared[1].decode(), max(skip, 1)
    sample = list(islice(filter(str.strip, text_lines(text, skip)), SAMPLE_ROWS))
    mark = separator = SEPARATORS.get(separator or "", separator) or _guess_separator(sample)
    if separator.isspace() and separator != "\t":
        mark = " " if separator == " " else "\t"
        text = re.sub(rb" {2,}", mark.encode(), re.sub(rb"(?m)^ +| +(?=\r?$)", b"", text))
    quote = given.quote or _guess_quote(text, re.escape(mark).encode(), sample)
    if quote != "double" and not given.quote:
        notes.append(f"The quoting is taken to be “{quote}”. If that is wrong, set the quoting.")
    if quote == "backslash":  # the parser's own escapes would also eat those in C:\path
        text = re.sub(rb'\\(["\\])', lambda found: b'""' if found[1] == b'"' else b"\\", text)
    # Spaces after a separator are kept as typed, unless they would hide an opening quote.
    cells = (cell for row in csv.reader(sample, delimiter=mark) for cell in row)
    dialect = {"skipinitialspace": any(re.match(' +"', cell) for cell in cells), "delimiter": mark}
    reader = csv.reader(text_lines(text, skip), **dialect | _DIALECTS.get(quote, {}))
    return _rows(reader, skip, bool(given.quote), notes), separator, quote


def text_lines(text: bytes, skip: int) -> Iterator[str]:
    file = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST), ""), 1):
        if len(line) == _LONGEST:
            raise InputError(f"Line {number:,} is longer than 16 MB. Check that this is a table.")
        if number > skip:
            yield line


def _guess_separator(sample: list[str]) -> str:
    """The one that gives rows of even length, and leaves the fewest others inside cells."""

    def merit(separator: str) -> float:
        lines = [line[:100_000].strip(" \r\n") for line in sample]
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        if 3 * lengths.total() < max(len(rows), 1):
            return 0
        width, count = lengths.most_common(1)[0]
        cells = [re.sub(r"\d,\d", "", cell) for row in rows[-20:] for cell in row]
        clean = sum(not re.search(r'[,;\t|]|^"|"$', cell) for cell in cells) / len(cells)
        return count / len(rows) * (1 + clean) + 0.5 * (len(rows[0]) == width)

    if merit(best := max(",;\t|", key=merit)) > 0:
        return best
    aligned = {len(re.split(" {2,}", line.strip())) for line in sample}
    if len(aligned) == 1 and aligned != {1} and len({len(line.split()) for line in sample}) > 1:
        return SEPARATORS["spaces"]
    return " " if merit(" ") > 2.4 else ","


def _guess_quote(text: bytes, mark: bytes, sample: list[str]) -> str:
    """Double quotation marks, unless the cells themselves show something else."""
    cell = rb"(?m)(?:^|%s) *Q(?:[^Q\r\n]|QQ)*+Q *(?=%s|\r?$)" % (mark, mark)
    if b'\\"' in text and re.search(rb'[^\\]\\"(?!"|\r?\n|$|%s)' % mark, text):
        return "backslash"
    single, double = (re.findall(cell.replace(b"Q", q), text[:200_000]) for q in (b"'", b'"'))
    if double or len(single) > 1:
        return "double" if double else "single"
    # A mark opens a cell and none closes one on its line, yet every line is a whole row.
    widths = {len(re.findall(mark + rb"(?! )", line.encode())) for line in sample}
    stray = len(widths) == 1 and max(widths) > 1 and any('"' in line for line in sample)
    return "none" if stray and re.search(rb'(?m)(^|%s)"' % mark, text[:200_000]) else "double"


def _rows(reader: Any, skip: int, trusted: bool, notes: list[str]) -> Iterator[Row]:
    """Yield the rows, and report a stray quotation mark that takes later rows into one cell."""
    between = re.escape(reader.dialect.delimiter)
    if not reader.dialect.skipinitialspace:
        between += "(?! )"  # a comma with a space after it is prose
    line, width, noted = skip + 1, 2, trusted
    for cells in reader:
        if not (breaks := skip + reader.line_num - line):
            width = max(len(cells), 2)
        elif not trusted:
            inner = [part for cell in cells for part in cell.splitlines()[1:] if part]
            rows = sum(len(re.findall(between, part)) >= max(width - 2, 1) for part in inner)
            fault = f"A quotation mark on line {line:,} takes {breaks + 1:,} lines into one cell."
            fault += " If it is a stray one, remove it, or set the quoting to none (--quote)."
            if rows > max(1, len(inner) / 2):
                raise InputError(f"{fault} If the cell is meant, set the quoting to double.")
            if not noted:
                notes.append(DataWarning(fault) if re.search(between, "".join(cells)) else fault)
                noted = True
        yield line, cells
        line += breaks + 1
