"""Writes files safely: the path is checked, and a temporary file is written and then renamed."""

import os
import re
import stat
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from pucore._core.errors import InputError

_NOT_CSV = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".feather", ".dta", ".gz", ".zip")
_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}
_HEAD_BYTES = 2**20  # enough for the header and the first line of any sheet
REVIEW_FILE = re.compile(rb"SQLite format 3.{53}PUrv", re.S)
_DESIGN = re.compile(rb"design \(do not delete\)|pucore1_\w{8}_|\bp2[rkf]\w{1,10}-\w{8}-")
# Our own files of scores repeat the verdicts too, but their last column is "score".
_VERDICT_COLUMN = re.compile(rb'(?![{<]|.*,"score[_\d]*"\n)(.*[,;\t]|\W*)"?verdict"?[,;\t\r\n]')


def check_outputs(
    outputs: Iterable[Path | None],
    inputs: Iterable[Path | None] = (),
    vetted: Iterable[Path | None] = (),
) -> None:
    """Refuse early any output that cannot be written, or that would overwrite something needed.

    That means an input, another output, or a file with verdicts. For the ``vetted`` outputs, the
    caller has itself made sure that no verdict is lost.
    """
    taken = list(filter(None, inputs))
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        if any(_same_file(path, other) for other in taken):
            raise InputError(f"Writing {path} would overwrite another file of this run. Rename it.")
        taken.append(path)
        if _is_stream(path):
            continue
        try:
            if path not in vetted:
                _refuse_verdicts(path)
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
            if path.exists():
                path.open("ab").close()
        except OSError as error:
            raise _write_error(path, error) from error


def check_csv_names(paths: Iterable[Path | None]) -> None:
    """Refuse a name that promises another format than the CSV that would be written."""
    for path in filter(None, paths):
        if path.suffix.lower() in _NOT_CSV:
            raise InputError(
                f"{path.name} would be a CSV file, which spreadsheets open too. Name it "
                f"{path.stem.removesuffix('.csv')}.csv."
            )


def write_file(
    path: Path,
    content: bytes,
    mode: int = 0o666,
    replace: Literal["anything", "no verdicts", "nothing"] = "no verdicts",
) -> None:
    """Write all of ``content``, or else leave whatever was there. A new file gets ``mode``."""
    if _is_stream(path):
        descriptor = _STREAMS.get(path.as_posix())  # this follows a shell's redirection
        with open(descriptor or path, "wb", closefd=not descriptor) as stream:
            stream.write(content)
        return
    target = path.resolve()
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        replaces = target.exists()
        opener = partial(os.open, mode=0o600 if replaces else mode)
        with open(temporary, "xb", opener=opener) as file:
            file.write(content)
            file.flush()
            _flush_to_disk(file.fileno())
        if replaces:
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        if replace == "no verdicts":
            _refuse_verdicts(path)
        if replace == "nothing":
            try:
                target.hardlink_to(temporary)  # of two programs that try at once, one fails
                return
            except OSError:  # it exists, or this disk has no links
                target.touch(mode, exist_ok=False)
        temporary.replace(target)
    except OSError as error:
        raise _write_error(path, error) from error
    finally:
        if temporary.exists():
            temporary.unlink()


def _flush_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):  # network folders do not offer it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _refuse_verdicts(path: Path) -> None:
    """Refuse to replace a review file or a sheet, as CSV in any encoding or as a workbook."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    no_workbook = suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
    with no_workbook, zipfile.ZipFile(path) as book:
        parts = [name for name in book.namelist() if re.match(r"xl/.*\.xml|content\.xml", name)]
        start += b"".join(book.open(name).read(_HEAD_BYTES) for name in parts)
    text = start.replace(b"\0", b"").lower()
    if REVIEW_FILE.match(start) or _DESIGN.search(text) or _VERDICT_COLUMN.match(text):
        raise InputError(
            f"{path} is a review's sheet or file, and may hold verdicts. Choose another name."
        )


def _is_stream(path: Path) -> bool:
    """A pipe, a device or a standard stream, which renaming would replace and not write to."""
    return path.as_posix() in _STREAMS or (path.exists() and not path.is_file())


def _same_file(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other) and not _is_stream(path)
    return path.resolve() == other.resolve()


def _write_error(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Nothing there was changed. Choose "
        "another place."
    )
