"""The one way in which files are written: checked first, written aside, then renamed."""

import os
import stat
import tempfile
from collections.abc import Iterable
from pathlib import Path

from pucore._core.errors import InputError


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


def write_file(path: Path, content: bytes) -> None:
    """Write all of ``content``, or else leave whatever was there."""
    if _is_stream(path):
        path.write_bytes(content)
        return
    target = path.resolve()
    aside = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with aside.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            aside.chmod(stat.S_IMODE(target.stat().st_mode))
        aside.replace(target)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        if aside.exists():
            aside.unlink()


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which renaming would replace and not write to."""
    return path.exists() and not path.is_file()


def _same_file(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other) and not _is_stream(path)
    return path.resolve() == other.resolve()


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Nothing there was changed. Choose "
        "another place."
    )
