"""What the long-running commands share."""

import argparse
import re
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
