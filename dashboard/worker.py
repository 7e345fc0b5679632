"""Another process for fits: Python's threads share one core, and the pages need all of it.

``multiprocessing`` would run the page again in its child, since Streamlit makes it ``__main__``.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from pucore._core.interrupt import checkpoint, watched_by

T = TypeVar("T")

_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 5.0
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; import dashboard.worker as w; w.work(%s)"


class Unavailable(Exception):
    """The worker is starting, taken for long, or gone, so the caller should do the job itself."""


class Worker:
    """Does one job at a time. It starts when first asked, and ends with this process.

    One for ``slow`` jobs loads torch, and gives way to all other work.
    """

    def __init__(self, *, slow: bool) -> None:
        self._program = _PROGRAM % slow
        self._turn = threading.Lock()
        self._numbers = count()
        self._process: subprocess.Popen[bytes] | None = None
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._ready = False

    def run(self, job: Callable[[], T], meanwhile: Callable[[], object] = lambda: None) -> T:
        """The result of a job that can be pickled. If a checkpoint raises, the job stops too."""
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while not self._turn.acquire(timeout=5 * _POLL_SECONDS):
            checkpoint()
            if time.monotonic() > give_up:
                raise Unavailable
        try:
            if not self._started():
                raise Unavailable
            self._send((number := next(self._numbers), job))
            meanwhile()
            return self._answer(number)
        finally:
            self._send(None)
            self._turn.release()

    def _started(self) -> bool:
        if self._process is None or (self._ready and self._process.poll() is not None):
            self._process = subprocess.Popen(
                [sys.executable, "-c", self._program, *sys.path, str(Path(__file__).parents[1])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl+C is for the server
            )
            assert self._process.stdout is not None
            self._answers, self._ready = _inbox(self._process.stdout, lambda: None), False
        if not self._ready and not self._answers.empty():
            self._ready = bool(self._answers.get())
        return self._ready

    def _send(self, message: object) -> None:
        if self._ready and self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                _write(self._process.stdin, message)

    def _answer(self, number: int) -> Any:
        assert self._process is not None
        while self._process.poll() is None:
            checkpoint()
            with contextlib.suppress(Empty):
                answered, result = self._answers.get(timeout=_POLL_SECONDS)
                if answered == number and result is None:
                    break
                if answered == number:
                    return pickle.loads(result)
        raise Unavailable


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _inbox(pipe: IO[bytes], at_end: Callable[[], object]) -> SimpleQueue[Any]:
    messages: SimpleQueue[Any] = SimpleQueue()

    def read() -> None:
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
        at_end()

    threading.Thread(target=read, daemon=True).start()
    return messages


class _Unwanted(BaseException):
    """Any further message ends the job in hand."""


def work(slow: bool) -> None:
    """The worker's side. A job that raises is answered with None, and its caller repeats it."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing printed is taken for an answer
    if slow and hasattr(os, "nice"):
        os.nice(10)
    jobs = _inbox(sys.stdin.buffer, lambda: os._exit(0))
    import pucore.experiments.failures  # noqa: F401

    if slow:
        with contextlib.suppress(ImportError):
            import torch  # noqa: F401

    def stop_if_unwanted() -> None:
        if not jobs.empty():
            raise _Unwanted

    _write(answers, True)
    for number, job in filter(None, iter(jobs.get, False)):
        result = None
        with contextlib.suppress(_Unwanted, Exception), watched_by(stop_if_unwanted):
            result = pickle.dumps(job())
        _write(answers, (number, result))
