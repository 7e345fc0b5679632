"""All that is needed to read and extend a result file of format 1.

That format lacks some columns. Some methods were also different algorithms then, so their fits get
the suffix "(format 1)" and are never averaged with today's. A fit of today's algorithm says
format 2 on its line, even in a file of format 1.
"""

import math
from pathlib import Path
from typing import Any

from pucore._core.errors import InputError
from pucore.data.shapes import SHAPES
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep.plan import FitKey, Sweep

MISSING_COLUMNS = {
    **FitKey._field_defaults,
    **dict.fromkeys(("hidden_ap", "count_error", "calibration"), math.nan),
    "case_control": False,
}
_SUFFIX = "(format 1)"


def _algorithm_changed(row: dict[str, Any]) -> bool:
    method = row["method"]
    uses_lbe = method.partition("(")[0] in ("lbe-lf", "lbe-mlp") or "propensity='lbe'" in method
    return uses_lbe or (method == ORACLE and row["dataset"] not in SHAPES)


def upgraded(row: dict[Any, Any]) -> dict[str, Any]:
    """A row of any format with all of today's columns, and with the suffix if it needs one."""
    if row["format"] == 1 and _algorithm_changed(row):
        row = row | {"method": row["method"].removesuffix(_SUFFIX) + _SUFFIX}
    return MISSING_COLUMNS | row


def without_needless_suffix(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The suffix is needed only beside newer fits."""
    if any(row["format"] > 1 for row in rows):
        return rows
    return [row | {"method": row["method"].removesuffix(_SUFFIX)} for row in rows]


def as_stored(row: dict[str, Any], version: int) -> dict[str, Any]:
    """A new fit as a file of that version holds it."""
    if version > 1:
        return row | {"format": version}
    return row | MISSING_COLUMNS | {"format": 2 if _algorithm_changed(row) else 1}


def check_can_hold(path: Path, version: int, sweep: Sweep) -> None:
    newer_axes = ("separations", "class_priors", "reviews")
    if version == 1 and any(getattr(sweep, axis) != getattr(Sweep, axis) for axis in newer_axes):
        raise InputError(
            f"{path} has format 1, which has no place for a separation, a class prior or a review. "
            "Choose another file."
        )
