"""The error raised for bad data or settings, and the checks that raise it."""

import difflib
import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class InputError(ValueError):
    """Bad data or settings. The message names the cause and a remedy.

    Examples
    --------
    >>> pucore.make_method("nnpuu")
    Traceback (most recent call last):
    pucore._core.errors.InputError: Unknown method 'nnpuu'. Did you mean ...
    """


def check_number(
    name: str, value: object, low: float, high: float = math.inf, *, ends: str = "[]"
) -> float:
    """Return ``value`` if it is finite and within the interval; "(" or ")" leave an end out."""
    if isinstance(value, Real) and math.isfinite(number := float(value)):
        above = number >= low if ends[0] == "[" else number > low
        below = number <= high if ends[1] == "]" else number < high
        if above and below:
            return number
    wanted = f"{'at least' if ends[0] == '[' else 'above'} {low:g}"
    if high < math.inf:
        wanted += f" and {'at most' if ends[1] == ']' else 'below'} {high:g}"
    raise InputError(f"{name} must be a number that is {wanted}; got {value!r}.")


def check_count(name: str, value: object, low: int = 1) -> int:
    """Return ``value`` if it is a whole number of at least ``low``."""
    if isinstance(value, Integral) and int(value) >= low:
        return int(value)
    raise InputError(f"{name} must be a whole number of at least {low}; got {value!r}.")


def check_choice(kind: str, value: object, choices: Collection[str]) -> str:
    """Return ``value`` if it is among ``choices``; otherwise suggest the nearest."""
    if isinstance(value, str) and value in choices:
        return value
    near = difflib.get_close_matches(str(value), list(choices), n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"Unknown {kind} {value!r}.{hint} Choose from: {', '.join(choices)}.")


@contextmanager
def explain_missing_torch() -> Iterator[None]:
    """Explain a failure to import torch, which has no build for some machines."""
    try:
        yield
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "torch":
            raise
        raise InputError(
            "Networks need PyTorch, which is not installed here. Install torch if it has a build "
            "for this machine and this Python, or use a method that is no network."
        ) from error
