"""What the long-running commands share."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path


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


class Progress:
    """Counts fits on standard error: in place on a terminal, and at every tenth in a log."""

    def __init__(self, what: str = "fits") -> None:
        self._what, self._tenth = what, -1

    def __call__(self, done: int, total: int) -> None:
        line, tenth = f"{done:,} of {total:,} {self._what} done", 10 * done // max(total, 1)
        if sys.stderr.isatty():
            print(f"\r{line}", end="\n" if done == total else "", file=sys.stderr, flush=True)
        elif tenth != self._tenth:
            print(line, file=sys.stderr, flush=True)
        self._tenth = tenth
