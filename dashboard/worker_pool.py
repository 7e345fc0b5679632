"""Worker processes for fits. Python's threads share one core, and the pages need all of it.

The executor is loky's. The standard library's would run the page again in each worker, since
Streamlit makes the page ``__main__``.
"""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from pucore._core.interrupt import Stopped, watched_by

T = TypeVar("T")


class WorkerPool:
    """Processes that start on first use, are replaced if one dies, and end with the server."""

    def __init__(self, count: int, *, slow: bool) -> None:
        self._server_alive = Pipe(duplex=False)  # never written; it closes when the server ends
        self._options = {"max_workers": count, "initargs": (slow, self._server_alive[0])}
        self._executor: Executor | None = None
        self._first_job: Future[int] | None = None
        self._lock = threading.Lock()

    def ready(self) -> bool:
        """Start the processes, and say whether a job would begin without waiting for that."""
        self._first_job = self._first_job or self._submit(os.getpid)
        return self._first_job.done()

    @contextmanager
    def running(self, job: Callable[[], T]) -> Iterator[Future[T]]:
        """Submit a job. Leaving the block stops it at its next checkpoint.

        An executor cannot cancel a job that has begun, so it stops when a marker file is gone.
        """
        with NamedTemporaryFile(prefix="pucore-job-") as wanted:
            yield self._submit(_run_while_wanted, job, Path(wanted.name))

    def _submit(self, *call: Any) -> Future[Any]:
        with self._lock:
            if self._executor is not None:
                with suppress(BrokenExecutor):
                    return self._executor.submit(*call)
            self._executor = ProcessPoolExecutor(initializer=_set_up, **self._options)
            return self._executor.submit(*call)


def _set_up(slow: bool, server_alive: Connection) -> None:
    """Prepare a new worker. One for ``slow`` jobs loads torch, and runs at low priority."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    import pucore.experiments.failures  # noqa: F401

    if slow:
        with suppress(ImportError):
            import torch  # noqa: F401
        with suppress(AttributeError):  # Windows has no nice
            os.nice(10)
    gc.freeze()  # loky collects garbage every second, and need not walk these modules
    threading.Thread(target=lambda: wait([server_alive]) and os._exit(0), daemon=True).start()


def _run_while_wanted(job: Callable[[], T], wanted: Path) -> T:
    def check() -> None:
        if not wanted.exists():
            raise Stopped

    with watched_by(check):
        check()
        return job()
