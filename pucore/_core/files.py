"""The one way in which files are written: checked first, written aside, then renamed."""

import os
import stat
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pucore._core.errors import InputError

_NOT_CSV = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".feather", ".dta", ".gz", ".zip")
_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work, a place that would fail or would overwrite a file of the run."""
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
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
            if path.exists():
                path.open("ab").close()
        except OSError as error:
            raise _refusal(path, error) from error


def check_csv_names(paths: Iterable[Path | None]) -> None:
    """Refuse a name that promises another format than the CSV that would be written."""
    for path in filter(None, paths):
        if path.suffix.lower() in _NOT_CSV:
            raise InputError(
                f"{path.name} would be a CSV file, which spreadsheets open too. Name it "
                f"{path.stem.removesuffix('.csv')}.csv."
            )


def write_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write all of ``content``, or else leave whatever was there. A new file gets ``mode``."""
    if _is_stream(path):
        with open(_own_output(path) or path, "wb", closefd=not _own_output(path)) as stream:
            stream.write(content)
        return
    target = path.resolve()
    aside = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        replaces = target.exists()
        opener = partial(os.open, mode=0o600 if replaces else mode)
        with open(aside, "xb", opener=opener) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replaces:
            aside.chmod(stat.S_IMODE(target.stat().st_mode))
        aside.replace(target)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        if aside.exists():
            aside.unlink()


def _own_output(path: Path) -> int | None:
    """The number of the standard stream that a path names, wherever a shell has sent that."""
    return _STREAMS.get(path.as_posix())


def _is_stream(path: Path) -> bool:
    """A pipe, a device or a standard stream, which renaming would replace and not write to."""
    return bool(_own_output(path)) or (path.exists() and not path.is_file())


def _same_file(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other) and not _is_stream(path)
    return path.resolve() == other.resolve()


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Nothing there was changed. Choose "
        "another place."
    )
