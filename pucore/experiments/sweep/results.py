"""The result file: a plain CSV with one line for each fit, which is only ever appended to.

Each line carries the format's version and the whole protocol, so any CSV reader can use the file.
A line counts once its newline is written, so one that an interruption cut short is computed again.
A case-control sweep is written in format 3, which has one more column, and any other in format 2.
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
from pucore.experiments.sweep import old_formats
from pucore.experiments.sweep.plan import FitKey, Protocol, Sweep

FORMAT = 3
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


# The columns in their order, each with the function that reads its cells.
_COLUMNS: dict[str, Callable[[str], object]] = {
    "format": int,
    **{"dataset": str, "strategy": str, "kappa": _setting, "pi": _setting},
    **{"seed": int, "fold": int, "method": str},
    **dict.fromkeys(SCORES, _score),
    **{"warnings": str, "error": str},
    **{"n": int, "variance": _setting, "folds": int},
    **{"estimate_prior": _flag, "negatives": _setting, "replace": _flag},
    **{"separation": _setting, "true_prior": _setting, "review": int},
    **dict.fromkeys(HIDDEN_SCORES, _score),
    "case_control": _flag,
}
_FORMATS = {
    1: [name for name in _COLUMNS if name not in old_formats.MISSING_COLUMNS],
    2: [name for name in _COLUMNS if name != "case_control"],
    FORMAT: list(_COLUMNS),
}
_HEADERS = {version: ",".join(columns) + "\n" for version, columns in _FORMATS.items()}


def _format_for(case_control: bool) -> int:
    return FORMAT if case_control else 2


def make_row(fit: FitKey, protocol: Protocol, **outcome: Any) -> ResultRow:
    """A line of the file; the scores that ``outcome`` lacks are NaN."""
    blank = {**dict.fromkeys((*SCORES, *HIDDEN_SCORES), math.nan), "warnings": "", "error": ""}
    names = {"strategy": str(fit.strategy), "method": str(fit.method)}
    row = fit._asdict() | names | blank | asdict(protocol) | outcome
    return {"format": _format_for(protocol.case_control), **row}


def fit_key_of(row: ResultRow) -> FitKey:
    return FitKey(*(row[column] for column in FitKey._fields))


def as_frame(rows: Iterable[ResultRow]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(_COLUMNS))


def results_csv(results: pd.DataFrame) -> str:
    """The text of a result file that holds ``results``."""
    version = _format_for(bool(results["case_control"].any()))
    rows = (old_formats.upgraded(row) | {"format": version} for row in results.to_dict("records"))
    return _HEADERS[version] + "".join(_line(row, version) for row in rows)


def read_results(source: str | Path | bytes) -> pd.DataFrame:
    """Open a result file, finished or not, from its path or its bytes: one row a fit.

    Examples
    --------
    >>> sweep = pucore.Sweep(kappas=(0,), pis=(0.6,), methods=("pwe",), seeds=2)
    >>> len(pucore.run_sweep(sweep, "fits.csv", jobs=1)), len(pucore.read_results("fits.csv"))
    (2, 2)
    """
    if isinstance(source, bytes):
        _, rows = _parse(source, "This file")
    else:
        _, rows = _parse(Path(source).read_bytes(), str(source))
    return as_frame(old_formats.without_needless_suffix(list(rows.values())))


@contextmanager
def open_result_file(
    path: Path, sweep: Sweep
) -> Iterator[tuple[dict[FitKey, ResultRow], Callable[[ResultRow], ResultRow]]]:
    """Open or create a result file. Gives its fits, and a function that appends another."""
    content, protocol = path.read_bytes() if path.exists() else b"", sweep.protocol
    begun = not any(header.encode().startswith(content) for header in _HEADERS.values())
    version, done = (
        _parse(content, str(path)) if begun else (_format_for(protocol.case_control), {})
    )
    old_formats.check_can_hold(path, version, sweep)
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
            row = old_formats.as_stored(row, version)
            file.write(_line(row, version).encode())
            file.flush()  # it raises if the disk takes only part of the line
            return row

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
            cells = zip(_FORMATS[version], next(csv.reader([line])), strict=True)
            row = old_formats.upgraded({column: _COLUMNS[column](cell) for column, cell in cells})
            protocols.add(_protocol_of(row))
        except (csv.Error, ValueError) as error:
            raise InputError(
                f"{name} is damaged at line {number}. Delete that line; the sweep will redo it."
            ) from error
        if len(protocols) > 1:
            raise InputError(f"{name} changes its protocol at line {number}. Split it there.")
        rows.setdefault(fit_key_of(row), row)  # two runs on one file agree, so either line will do
    return version, rows
