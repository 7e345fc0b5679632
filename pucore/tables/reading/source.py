"""Gets a file's bytes, unpacks them and decodes them. Nothing is written to disk."""

import bz2
import codecs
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
from pucore._core.files import REVIEW_FILE
from pucore._core.wording import DataWarning, listed, private, quoted
from pucore.tables.reading import options

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO

_PACKED: dict[bytes, tuple[str, Callable[[BinaryIO], Any]]] = {
    rb"\x1f\x8b": ("gzip file", gzip.open),
    rb"BZh\d1AY&SY": ("bzip2 file", bz2.open),
    rb"\xfd7zXZ": ("xz file", lzma.open),
    rb"PK\x03\x04": ("zip file or workbook", lambda file: _only_member(file)),
}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_TITLES = r'([^"\n]*\n){0,20}'
_REFERENCE_FORMATS = {
    _TITLES + r"%[0A] .*\s+%\S ": "EndNote's tagged format",
    _TITLES + r"@[A-Za-z]+ ?\{[^\n]*(,\s*[\w-]+ *=|\}\s*@|\r?\n\s*[\w-]+ *=)": "BibTeX",
    _TITLES + r"RT [A-Z].*\s+(SR|ID|A1|T1) ": "RefWorks' tagged format",
    _TITLES + r"Record #\d+ of \d+\s+ID: ": "the Cochrane Library's text format",
    _TITLES + r"RECORD \d+\s+TITLE\s": "Embase's text format",
    r"(?!(.*\n)*(TY +|PMID)-)(.*\n)*(<\d+>\s*\n[A-Z]|([A-Z]{2}  - .*\n){3})": "Ovid's tagged text",
    r"\s*(<\?xml.*?>\s*)?<xml>\s*<records>": "EndNote XML",
    r"\s*(<\?xml.*?>\s*)?<(!DOCTYPE )?PubmedArticleSet": "PubMed's XML",
}
_OTHER_FORMATS = {
    r"(?i)\s*<(!doctype|html|table|\?xml)": "HTML or XML",
    r'\s*(\[\s*\{|\{\s*\n)\s*"[^"\n]*"\s*:': "JSON",
    r"\$FL[23]@\(#\)": "an SPSS file",
    r"RD[AX][23]\n|X\n\x00\x00\x00": "an R data file",
}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def load_bytes(source: Source) -> bytes:
    """The contents of a path, of bytes or of an open binary file, unpacked."""
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return load_bytes(file)
        except OSError as error:
            path = os.fspath(source)[:200]
            raise InputError(f"Cannot read {path!r}: {error.strerror}. Check the path.") from error
    if not isinstance(source, bytes | bytearray | memoryview | io.BufferedIOBase | io.RawIOBase):
        kind = type(source).__name__
        raise InputError(f"Pass a path, bytes, a binary file or a DataFrame; got {kind}.")
    data = _contents(source) if isinstance(source, io.IOBase) else bytes(source)
    options.check_size(size=len(data))
    for pattern, (kind, unpack) in _PACKED.items():
        try:
            if re.match(pattern, data) and (inner := unpack(io.BytesIO(data))):
                data = _contents(inner)
        except _DAMAGE as error:
            fault = f"The {kind} is damaged, cut short or locked. Save it again."
            raise InputError(fault) from error
    return data


def _contents(file: Any) -> bytes:
    kept = io.BytesIO()
    while block := file.read(2**20):
        kept.write(block)
        options.check_size(size=kept.tell())
    return kept.getvalue()


def _only_member(file: BinaryIO) -> IO[bytes] | None:
    """The one table in a zip archive; None for a workbook, which is such an archive too."""
    archive = zipfile.ZipFile(file)
    litter = r"(?i)(^|/)(\.[^./]|__MACOSX|thumbs\.db$|desktop\.ini$|$)"
    names = [name for name in archive.namelist() if not re.search(litter, name)]
    if any(re.fullmatch(r"(.*/)?workbook\.(xml|bin)|content\.xml", name) for name in names):
        return None
    tables = [n for n in names if not re.search(r"(?i)(^|/)(readme|licen[cs]e)(\.\w+)?$", n)]
    if len(tables := tables or names) != 1:
        raise InputError(
            f"This is a zip archive that holds {listed(names, 3) or 'nothing'}, and not one table. "
            "Unpack it, and give the table or the folder of pictures."
        )
    return archive.open(tables[0])


def decoded(data: bytes, encoding: str | None, earlier: str | None) -> tuple[bytes, str, list[str]]:
    """The text as UTF-8, its encoding, and any note.

    What is not Unicode is in an ``earlier`` file's encoding, or else in Excel's Western one. Given
    more to choose from, a detector takes many short Western files for Cyrillic or Chinese.
    """
    import chardet

    found, kind, notes = encoding, None, list[str]()
    if not found:
        guess = chardet.detect(
            re.sub(rb"\A(?=[A-Z]{2})", b"\n\n", data),  # else "BMI,…" passes for a bitmap
            max_bytes=len(data) + 1,
            include_encodings=[*_UNICODE, earlier or "cp1252"],
            no_match_encoding=earlier or "cp1252",
        )
        found, kind = guess["encoding"], f"a binary file ({guess['mime_type']})"
    start = data[:16_384].decode(found or "latin-1", "replace").removeprefix("\ufeff")
    if name := next((n for form, n in _REFERENCE_FORMATS.items() if re.match(form, start)), None):
        raise InputError(f"This is {name}, which pucore cannot read. Export the references as RIS.")
    if REVIEW_FILE.match(data):
        raise InputError("This is a review file. Give its table here, and this file as the review.")
    name = next((n for form, n in _OTHER_FORMATS.items() if re.match(form, start)), None)
    if name or not found:
        raise InputError(f"This is {name or kind}, not a table. Save it as CSV, .xlsx or Parquet.")
    found = codecs.lookup(found).name.replace("ascii", "utf-8")
    try:
        text = data.decode(found)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        way = "Set the encoding (--encoding), or save the file as UTF-8."
        raise InputError(f"Line {line:,} is not valid {found} text. {way}") from error
    guessed = not (encoding or found.startswith("utf"))
    if guessed and (word := re.search(r"\w{0,20}[^\x00-\x7f]\w*", text)):
        gives = private(f", which gives {quoted(word[0])}")
        way = ". If letters look wrong, set the encoding (--encoding)."
        notes.append(DataWarning("The encoding is a guess", gives, way))
    return data if found == "utf-8" else text.encode(), found, notes
