"""The result file: a plain CSV with one line a fit, which is only ever appended to.

Each line carries the format's version and the whole protocol, so any CSV reader can use the file.
A line counts once its newline is written; what follows the last newline was torn by a kill.

Each format adds columns at the end. An older file is read with their defaults, and resumed in its
own format. Only a case-control sweep needs format 3, so any other is written in format 2.

Some methods were other algorithms under format 1. Their fits are set apart by the name's ending
``OLDER``, and a fit of today's algorithm says format 2 on its line, even in a file of format 1.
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
from pucore.data.shapes import SHAPES
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep.plan import FitKey, Protocol, Sweep

FORMAT = 3
OLDER = "(format 1)"
SCORES = ("accuracy", "f1", "auc", "eta_error", "eta_mean", "class_prior", "seconds")
HIDDEN_SCORES = ("hidden_ap", "count_error", "calibration")

ResultRow: TypeAlias = dict[str, Any]


def _score(text: str) -> float:
    return float(text) if text else math.nan


def _flag(text: str) -> bool:
    return bool(["false", "true"].index(text.lower()))


def _setting(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_FIRST: dict[str, Callable[[str], object]] = {
    "format": int,
    **{"dataset": str, "strategy": str, "kappa": _setting, "pi": _setting},
    **{"seed": int, "fold": int, "method": str},
    **dict.fromkeys(SCORES, _score),
    **{"warnings": str, "error": str},
    **{"n": int, "variance": _setting, "folds": int},
    **{"estimate_prior": _flag, "negatives": _setting, "replace": _flag},
}
_SECOND: dict[str, Callable[[str], object]] = _FIRST | {
    **{"separation": _setting, "true_prior": _setting, "review": int},
    **dict.fromkeys(HIDDEN_SCORES, _score),
}
_COLUMNS = _SECOND | {"case_control": _flag}
_FORMATS = {1: _FIRST, 2: _SECOND, FORMAT: _COLUMNS}
_HEADERS = {version: ",".join(columns) + "\n" for version, columns in _FORMATS.items()}
_NOT_IN_FIRST = FitKey._field_defaults | dict.fromkeys(HIDDEN_SCORES, math.nan)
_NOT_IN_FIRST["case_control"] = False


def _format_for(case_control: bool) -> int:
    return FORMAT if case_control else 2


def _redesigned(row: ResultRow) -> bool:
    """Whether the fit's method was another algorithm under format 1."""
    method = row["method"]
    uses_lbe = method.partition("(")[0] in ("lbe-lf", "lbe-mlp") or "propensity='lbe'" in method
    return uses_lbe or (method == ORACLE and row["dataset"] not in SHAPES)


def _set_apart(row: dict[Any, Any]) -> ResultRow:
    if row["format"] == 1 and _redesigned(row):
        return row | {"method": row["method"].removesuffix(OLDER) + OLDER}
    return row


def make_row(fit: FitKey, protocol: Protocol, **outcome: Any) -> ResultRow:
    """A line of the file; the scores that ``outcome`` lacks are NaN."""
    blank = {**dict.fromkeys((*SCORES, *HIDDEN_SCORES), math.nan), "warnings": "", "error": ""}
    row = {
        "format": _format_for(protocol.case_control),
        **fit._asdict(),
        "strategy": str(fit.strategy),
        "method": str(fit.method),
        **blank,
        **asdict(protocol),
        **outcome,
    }
    return {column: row[column] for column in _COLUMNS}


def fit_of(row: ResultRow) -> FitKey:
    """The fit that a line records."""
    return FitKey(*(row[column] for column in FitKey._fields))


def as_frame(rows: Iterable[ResultRow]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(_COLUMNS))


def as_file(results: pd.DataFrame) -> str:
    """The text of a result file that holds ``results``."""
    version = _format_for(bool(results["case_control"].any()))
    rows = (_set_apart(row) | {"format": version} for row in results.to_dict("records"))
    return _HEADERS[version] + "".join(_line(row, version) for row in rows)


def read_results(source: str | Path | bytes) -> pd.DataFrame:
    """Open a result file, finished or not, from its path or its bytes: one row a fit."""
    if isinstance(source, bytes):
        rows = list(_parse(source, "This file")[1].values())
    else:
        rows = list(_parse(Path(source).read_bytes(), str(source))[1].values())
    if all(row["format"] == 1 for row in rows):  # no newer fit needs to be told from them
        rows = [row | {"method": row["method"].removesuffix(OLDER)} for row in rows]
    return as_frame(rows)


@contextmanager
def resumed(
    path: Path, sweep: Sweep
) -> Iterator[tuple[dict[FitKey, ResultRow], Callable[[ResultRow], ResultRow]]]:
    """Open or begin a result file; give its fits, and a function that adds one as it is stored."""
    content, protocol = path.read_bytes() if path.exists() else b"", sweep.protocol
    begun = not any(header.encode().startswith(content) for header in _HEADERS.values())
    version, done = (
        _parse(content, str(path)) if begun else (_format_for(protocol.case_control), {})
    )
    added = ("separations", "class_priors", "reviews")
    if version == 1 and any(getattr(sweep, axis) != getattr(Sweep, axis) for axis in added):
        raise InputError(
            f"{path} has format 1, which has no place for a separation, a class prior or a review. "
            "Choose another file."
        )
    if version < _format_for(protocol.case_control) == FORMAT:
        raise InputError(f"{path} holds a sweep that is not case-control. Choose another file.")
    if done and (found := _protocol_of(next(iter(done.values())))) != protocol:
        name = next(key for key, value in asdict(found).items() if value != getattr(protocol, key))
        raise InputError(
            f"{path} holds a sweep with {name}={getattr(found, name)}, not "
            f"{getattr(protocol, name)}. Use that setting to resume it, or choose another file."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(content.rfind(b"\n") + 1 if begun else 0)
        if not begun:
            file.write(_HEADERS[version].encode())
            file.flush()

        def append(row: ResultRow) -> ResultRow:
            row = row | {"format": max(version, 2) if _redesigned(row) else version}
            file.write(_line(row, version).encode())
            file.flush()  # it raises if the disk takes only part of the line
            return row if version > 1 else row | _NOT_IN_FIRST

        yield done, append


def _line(row: dict[Any, Any], version: int) -> str:
    text = io.StringIO()
    cells = ("" if pd.isna(row[column]) else row[column] for column in _FORMATS[version])
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _protocol_of(row: ResultRow) -> Protocol:
    return Protocol(**{field.name: row[field.name] for field in fields(Protocol)})


def _parse(content: bytes, name: str) -> tuple[int, dict[FitKey, ResultRow]]:
    whole = content[: content.rfind(b"\n") + 1].decode("utf-8-sig", errors="replace")
    header, *lines = whole.replace("\r\n", "\n").split("\n")
    stated = lines[0].partition(",")[0] if lines else ""
    if header.startswith("format,") and stated.isdecimal() and stated not in map(str, _FORMATS):
        raise InputError(
            f"{name} has format {stated}, and this pucore reads up to {FORMAT}. Upgrade pucore."
        )
    if not (version := next((v for v in _HEADERS if _HEADERS[v].strip() == header), 0)):
        raise InputError(f"{name} is not a result file of pucore sweep. Choose another file.")
    rows: dict[FitKey, ResultRow] = {}
    protocols = set()
    for number, line in enumerate(lines, start=2):
        checkpoint()
        if not line or line == header:
            continue
        try:
            cells = zip(_FORMATS[version].items(), next(csv.reader([line])), strict=True)
            row = _set_apart(_NOT_IN_FIRST | {column: read(cell) for (column, read), cell in cells})
            protocols.add(_protocol_of(row))
        except (csv.Error, ValueError) as error:
            raise InputError(
                f"{name} is damaged at line {number}. Delete that line; the sweep will redo it."
            ) from error
        if len(protocols) > 1:
            raise InputError(f"{name} changes its protocol at line {number}. Split it there.")
        rows.setdefault(fit_of(row), row)  # two runs on one file agree, so either line will do
    return version, rows
