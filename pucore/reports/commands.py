"""The command lines that run a comparison or a sweep again, quoted for a POSIX shell."""

import re
import shlex
import zlib
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path, PurePath
from typing import Any

from pucore._core.wording import private
from pucore.data.shapes import SHAPES
from pucore.experiments.sweep import Protocol, Sweep
from pucore.preparation.problem import Problem
from pucore.preparation.settings import ComparisonSettings
from pucore.tables.reading.options import SEPARATORS

AXIS_FLAGS = {
    "datasets": "--data",
    "strategies": "--strategies",
    "kappas": "--kappa",
    "pis": "--pi",
    "methods": "--methods",
    "separations": "--separation",
    "class_priors": "--class-prior",
    "reviews": "--review",
}
_RARE_AXES = ("separations", "class_priors", "reviews")
_ONE_A_FLAG = ("roles", "kinds", "propensity_columns")
_SIMULATION_ONLY = ("kappa", "pi", "follow", "negative_share")


def repeating_command(
    command: str, problem: Problem, files: Sequence[str], always: Sequence[str], **shown: Any
) -> str:
    """The line that gives these numbers again, with the flags ``shown``.

    Sheets are often named after their reviewers, so those names are private.
    """
    sheets = problem.sheets or ([sheet_name(files[0])] if problem.reviewed else [])
    numbered = [f"REVIEW-{number}" for number in range(1, len(sheets) + 1)]
    lines = (follow_up(command, problem, files, s, always, **shown) for s in (sheets, numbered))
    return private(*lines)


def follow_up(
    command: str,
    problem: Problem,
    files: Sequence[str],
    sheets: Sequence[str],
    always: Sequence[str] = (),
    **shown: Any,
) -> str:
    """A ``command`` on the same table. The settings in ``always`` are given even at default."""
    settings, given = problem.settings, problem.table.given
    chosen = {
        field.name: value
        for field in fields(ComparisonSettings)
        if (value := getattr(settings, field.name)) != field.default or field.name in always
        if settings.simulate or field.name not in _SIMULATION_ONLY
    }
    if positives := problem.table.labeled_by:
        del chosen["label"], chosen["positive"]
        chosen = {"positives": positives} | chosen
    chosen |= vars(given) | {"review": sheets} | shown
    if "methods" in chosen:
        chosen["methods"] = ",".join(settings.methods)
    words = {mark: word for word, mark in SEPARATORS.items()}
    chosen["separator"] = words.get(given.separator or "", given.separator)
    chosen["missing"] = None if given.missing is None else given.missing or ("",)
    line = ["pucore", command, *(f"./{file}" if file.startswith("-") else file for file in files)]
    for name, value in chosen.items():
        flag = flag_for(name[:-1] if name in _ONE_A_FLAG else name)
        if isinstance(value, bool):
            line.append(flag if value else f"--no-{flag[2:]}")
            continue
        if isinstance(value, dict):
            value = [f"{column}={choice}" for column, choice in value.items()]
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        for item in map(str, items):
            line += [f"{flag}={item}"] if item.startswith("-") else [flag, item]
    return shlex.join(line)


def file_stem(name: str) -> str:
    """A user's file name as the start of another."""
    return re.sub(r"[^\w.-]+", "-", PurePath(name.removesuffix(".gz")).stem)[:80] or "table"


def sheet_name(file_name: str) -> str:
    """The name under which the page offers a table's verdicts."""
    return f"{file_stem(file_name)}-review.csv"


def sweep_command(sweep: Sweep, data_dir: str | None = None) -> str:
    """The command line that runs ``sweep``. Each sweep gets a file of its own."""
    words = ["pucore", "sweep"]
    for axis, flag in AXIS_FLAGS.items():
        if axis not in _RARE_AXES or getattr(sweep, axis) != getattr(Sweep, axis):
            words += [flag, comma_list(getattr(sweep, axis))]
    words += ["--seeds", str(sweep.seeds)]
    for name, value in asdict(sweep.protocol).items():
        if value != getattr(Protocol, name):
            words += [flag_for(name)] if value is True else [flag_for(name), str(value)]
    if data_dir and not set(sweep.datasets) <= set(SHAPES):
        words += ["--data-dir", str(Path(data_dir).expanduser().resolve())]
    tag = zlib.crc32(shlex.join(words).encode())
    return shlex.join([*words, "--out", f"sweep-{tag:08x}.csv"])


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def comma_list(values: tuple[str | float, ...]) -> str:
    return ",".join(v if isinstance(v, str) else repr(v).removesuffix(".0") for v in values)
