"""Gets a file's bytes and unpacks them. Nothing is written to disk."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeAlias

from pucore._core.errors import InputError
from pucore._core.wording import listed
from pucore.tables.reading import options

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO

_PACKED: dict[bytes, tuple[str, Callable[[BinaryIO], Any]]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh\d1AY&SY": ("bzip2", bz2.open),
    rb"\xfd7zXZ": ("xz", lzma.open),
    rb"PK\x03\x04": ("zip", lambda file: _only_member(file)),
}
_DAMAGE = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WORKBOOK_PART = re.compile(r"(.*/)?workbook\.(xml|bin)|content\.xml")


def load_bytes(source: Source) -> bytes:
    """The contents of a path, of bytes or of an open binary file, unpacked."""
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
        raise InputError(
            f"Pass a path, bytes, a binary file or a DataFrame; got {type(source).__name__}."
        )
    options.check_size(size=len(data))
    for pattern, (kind, unpack) in _PACKED.items():
        if re.match(pattern, data):
            try:
                inner = unpack(io.BytesIO(data))
                data = data if inner is None else _read_at_most(inner, most)
            except (OSError, EOFError, RuntimeError, *_DAMAGE) as error:
                what = "zip file or workbook" if kind == "zip" else f"{kind} file"
                raise InputError(
                    f"The {what} is damaged, cut short or locked. Save it again."
                ) from error
            options.check_size(size=len(data))
    return data


def _only_member(file: BinaryIO) -> IO[bytes] | None:
    """The one file in a zip archive; None for a workbook, which is such an archive too."""
    archive = zipfile.ZipFile(file)
    names = [n for n in archive.namelist() if not re.search(r"(^|/)(\.|__MACOSX|$)", n)]
    if any(map(_WORKBOOK_PART.fullmatch, names)):
        return None
    tables = [n for n in names if not re.search(r"(?i)(^|/)(readme|licen[cs]e)[^/]*$", n)]
    if len(tables) != 1:
        kind = "a Word or PowerPoint file" if "[Content_Types].xml" in names else "a zip archive"
        raise InputError(
            f"This is {kind} that holds {listed(names, 3) or 'nothing'}, and not one table. Take "
            "the table out of it."
        )
    return archive.open(tables[0])


def _read_at_most(file: BinaryIO | io.BufferedIOBase | io.RawIOBase, most: int) -> bytes:
    kept = io.BytesIO()
    while kept.tell() < most and (block := file.read(2**20)):
        kept.write(block)
    return kept.getvalue()
