"""What the long-running commands share."""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits


def add_machine_options(parser: argparse.ArgumentParser) -> Callable[..., object]:
    """Add where the tables are and how many cores to use. The result adds to the same group."""
    add = parser.add_argument_group("where it runs").add_argument
    add(
        "--data-dir",
        type=Path,
        metavar="DIR",
        help="folder of tables named NAME.csv.gz (default: download them from OpenML)",
    )
    add("--jobs", type=int, default=-1, metavar="N", help="worker processes (default: all cores)")
    return add


def names(text: str) -> tuple[str, ...]:
    """Split a list at its commas, except those inside a method's settings."""
    parts, depth = [""], 0
    for piece in re.split(r"([(),])", text):
        depth += {"(": 1, ")": -1}.get(piece, 0)
        if piece == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    return tuple(part.strip() for part in parts if part.strip())


def given(arguments: argparse.Namespace, record: type) -> dict[str, Any]:
    """The options that were passed, among the fields of ``record``."""
    values = {field.name: getattr(arguments, field.name, None) for field in fields(record)}
    return {
        name: dict(value) if name in ("roles", "kinds") else value
        for name, value in values.items()
        if value is not None
    }


@contextmanager
def one_thread() -> Iterator[None]:
    """Use one thread, as the dashboard does, so that both give the same last digits."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # for torch, which loads later if at all
    with threadpool_limits(1):
        yield
