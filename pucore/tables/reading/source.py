"""Gets a file's bytes, unpacks them, and finds their encoding. Nothing is written to disk."""

import codecs
import gzip
import io
import os
import re
import zlib
from pathlib import Path
from typing import BinaryIO, TypeAlias

from pucore._core.errors import InputError
from pucore.tables.reading import options

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"PAR1\x15": "a Parquet file",
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook or a password-protected one",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "HTML or XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
}
_SAVE_AS = "Save the table as CSV, TSV or .xlsx."
_SAMPLE = 65_536


def load_bytes(source: Source) -> bytes:
    """The contents of a path, of bytes or of an open binary file, with any gzip undone."""
    most = options.MAX_MEGABYTES * 2**20 + 1
    if isinstance(source, str | os.PathLike):
        try:
            options.check_size(size=Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                data = _read_at_most(file, most)
        except OSError as error:
            raise InputError(
                f"Cannot read {os.fspath(source)[:200]!r}: {error.strerror}. Check the path."
            ) from error
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif isinstance(source, io.BufferedIOBase | io.RawIOBase):
        data = _read_at_most(source, most)
    else:
        raise InputError(f"Pass a path, bytes or a binary file; got {type(source).__name__}.")
    options.check_size(size=len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _read_at_most(gzip.GzipFile(fileobj=io.BytesIO(data)), most)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError("The gzip file is damaged or cut short. Pack it again.") from error
        options.check_size(size=len(data))
    return data


def _read_at_most(file: BinaryIO | io.BufferedIOBase | io.RawIOBase, most: int) -> bytes:
    kept = io.BytesIO()
    while kept.tell() < most and (block := file.read(2**20)):
        kept.write(block)
    return kept.getvalue()


def to_utf8(data: bytes, encoding: str | None, legacy: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it came in.

    ``legacy`` is the encoding to assume for text that is not Unicode.
    """
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, data[:1024]):
            raise InputError(f"This is {kind}, not a table that can be read. {_SAVE_AS}")
    found = encoding or _declared(data)
    sample = data[:_SAMPLE].decode(found or "latin-1", errors="replace")
    if len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", sample)) > 0.03 * len(sample) + 1:
        cause = f"is not {encoding} text" if encoding else "is a binary file, not text"
        raise InputError(f"This {cause}. {_SAVE_AS}")
    if data.isascii() and found is None:
        return data, "utf-8"
    found = found or _undeclared(data, legacy)
    try:
        return data.decode(found).removeprefix("\ufeff").encode(), found
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not valid {found} text. Set the encoding, or save the file as UTF-8."
        ) from error


def _declared(data: bytes) -> str | None:
    """The encoding shown by a byte-order mark, or by the zero bytes of UTF-16."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:_SAMPLE:2], data[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > 0.3 * len(high) and low.count(0) < 0.03 * len(low):
            return encoding
    return None


def _undeclared(data: bytes, legacy: str | None) -> str:
    """UTF-8 if most of what is beyond ASCII is valid so; else Windows-1252, if plausible."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        near = data[max(0, error.start - _SAMPLE) : error.start + _SAMPLE]
    else:
        return "utf-8"
    text = near.decode(errors="replace")
    if len(re.findall(r"[^\x00-\x7f]", text)) > 2 * text.count("\ufffd"):
        return "utf-8"
    if legacy is not None:
        return legacy
    # Western languages scatter their accents; other scripts have whole words beyond ASCII.
    runs = re.findall(rb"[\x80-\xff]+", near)
    if sum(len(set(run)) >= 4 for run in runs) > 0.3 * len(runs):
        raise InputError(
            "The text is neither UTF-8 nor Western European. Set the encoding (such as cp1251, "
            "shift_jis or gbk), or save the file as UTF-8."
        )
    return "latin-1" if re.search(rb"[\x81\x8d\x8f\x90\x9d]", data) else "cp1252"
