"""Lets a caller stop a fit from outside.

Every long loop in the library calls :func:`checkpoint`. A caller that may cancel the work, such as
a page whose slider has moved, installs a callback that raises when the work should end.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_callback: ContextVar[Callable[[], object] | None] = ContextVar("callback", default=None)


class Stopped(BaseException):
    """Ends unwanted work. An ``Exception`` would be recorded as one method's failure."""


def checkpoint() -> None:
    """Call this thread's callback, if one is installed. It may raise ``Stopped``."""
    if (callback := _callback.get()) is not None:
        callback()


@contextmanager
def watched_by(callback: Callable[[], object]) -> Iterator[None]:
    """Call ``callback`` at every checkpoint that this thread passes inside the block."""
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)
