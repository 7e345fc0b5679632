"""The result file: a plain CSV with one line a fit, which is only ever appended to.

Each line carries the format's version and the whole protocol, so any CSV reader can use the file.
A line counts once its newline is written; what follows the last newline was torn by a kill.
"""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore.experiments.sweep.plan import FitKey, Protocol

FORMAT = 1
SCORES = ("accuracy", "f1", "auc", "eta_error", "eta_mean", "class_prior", "seconds")

ResultRow: TypeAlias = dict[str, Any]


def _score(text: str) -> float:
    return float(text) if text else math.nan


def _flag(text: str) -> bool:
    return bool(["false", "true"].index(text.lower()))


def _setting(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_COLUMNS: dict[str, Callable[[str], object]] = {
    "format": int,
    **{"dataset": str, "strategy": str, "kappa": _setting, "pi": _setting},
    **{"seed": int, "fold": int, "method": str},
    **dict.fromkeys(SCORES, _score),
    **{"warnings": str, "error": str},
    **{"n": int, "variance": _setting, "folds": int},
    **{"estimate_prior": _flag, "negatives": _setting, "replace": _flag},
}
_HEADER = ",".join(_COLUMNS) + "\n"


def make_row(fit: FitKey, protocol: Protocol, **outcome: Any) -> ResultRow:
    """A line of the file; the scores that ``outcome`` lacks are NaN."""
    blank = {**dict.fromkeys(SCORES, math.nan), "warnings": "", "error": ""}
    row = {"format": FORMAT, **fit._asdict(), **blank, **asdict(protocol), **outcome}
    return {column: row[column] for column in _COLUMNS}


def fit_of(row: ResultRow) -> FitKey:
    """The fit that a line records."""
    return FitKey(*(row[column] for column in FitKey._fields))


def as_frame(rows: Iterable[ResultRow]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(_COLUMNS))


def as_file(results: pd.DataFrame) -> str:
    """The text of a result file that holds ``results``."""
    return _HEADER + "".join(map(_line, results.to_dict("records")))


def read_results(source: str | Path | bytes) -> pd.DataFrame:
    """Open a result file, finished or not, from its path or its bytes: one row a fit."""
    if isinstance(source, bytes):
        return as_frame(_parse(source, "This file").values())
    return as_frame(_parse(Path(source).read_bytes(), str(source)).values())


@contextmanager
def resumed(
    path: Path, protocol: Protocol
) -> Iterator[tuple[dict[FitKey, ResultRow], Callable[[ResultRow], None]]]:
    """Open or begin a result file; give the fits that it holds, and a function that adds one."""
    content = path.read_bytes() if path.exists() else b""
    begun = not _HEADER.encode().startswith(content)
    done = _parse(content, str(path)) if begun else {}
    if done and (found := _protocol_of(next(iter(done.values())))) != protocol:
        name = next(key for key, value in asdict(found).items() if value != getattr(protocol, key))
        raise InputError(
            f"{path} holds a sweep with {name}={getattr(found, name)}, not "
            f"{getattr(protocol, name)}. Use that setting to resume it, or choose another file."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file:
        file.truncate(content.rfind(b"\n") + 1 if begun else 0)
        if not begun:
            file.write(_HEADER.encode())

        def append(row: ResultRow) -> None:
            file.write(_line(row).encode())

        yield done, append


def _line(row: dict[Any, Any]) -> str:
    text = io.StringIO()
    cells = ("" if pd.isna(row[column]) else row[column] for column in _COLUMNS)
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _protocol_of(row: ResultRow) -> Protocol:
    return Protocol(**{field.name: row[field.name] for field in fields(Protocol)})


def _parse(content: bytes, name: str) -> dict[FitKey, ResultRow]:
    whole = content[: content.rfind(b"\n") + 1].decode("utf-8-sig", errors="replace")
    header, *lines = whole.replace("\r\n", "\n").split("\n")
    version = lines[0].partition(",")[0] if lines else ""
    if header.startswith("format,") and version.isdecimal() and version != str(FORMAT):
        raise InputError(
            f"{name} has format {version}, and this pucore reads format {FORMAT}. Upgrade pucore."
        )
    if header != _HEADER.strip():
        raise InputError(f"{name} is not a result file of pucore sweep. Choose another file.")
    rows: dict[FitKey, ResultRow] = {}
    protocols = set()
    for number, line in enumerate(lines, start=2):
        checkpoint()
        if not line or line == header:
            continue
        try:
            cells = zip(_COLUMNS.items(), next(csv.reader([line])), strict=True)
            row = {column: read(cell) for (column, read), cell in cells}
            protocols.add(_protocol_of(row))
        except (csv.Error, ValueError) as error:
            raise InputError(
                f"{name} is damaged at line {number}. Delete that line; the sweep will redo it."
            ) from error
        if len(protocols) > 1:
            raise InputError(f"{name} changes its protocol at line {number}. Split it there.")
        rows.setdefault(fit_of(row), row)  # two runs on one file agree, so either line will do
    return rows
