"""Shares the server's process among visitors: abandoned work stops, and long jobs give way."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

import streamlit as st

from pucore._core.interrupt import Stopped, watched_by

T = TypeVar("T")

_POLL_SECONDS = 0.02
_WAIT_SECONDS = 0.25  # every waiter that wakes takes the interpreter from whoever is working
_SMALL_CELLS = 30_000
_HEAVY_SLOTS = threading.Semaphore(2)
_QUICK_SLOT = threading.Lock()
_IS_WANTED: ContextVar[Callable[[], bool] | None] = ContextVar("is_wanted", default=None)


@contextmanager
def for_request(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """Work for a request that no run of a page made. Its jobs stop once it is not wanted."""
    token = _IS_WANTED.set(is_wanted)
    try:
        _stop_if_unwanted()
        yield
    finally:
        _IS_WANTED.reset(token)


def _stop_if_unwanted() -> None:
    if is_wanted := _IS_WANTED.get():
        if not is_wanted():
            raise Stopped
    elif st.runtime.exists():
        # Any use of the session state raises Streamlit's own stop or rerun signal, if one is due.
        st.session_state.get("anything")


@contextmanager
def interruptible_lock(lock: "threading.Lock | threading.Semaphore") -> Iterator[None]:
    """Hold a lock. The wait for it ends if the visitor moves a control or leaves."""
    while not lock.acquire(timeout=_WAIT_SECONDS):
        _stop_if_unwanted()
    try:
        yield
    finally:
        lock.release()


def result_of(future: Future[T]) -> T:
    """Wait for a worker's result, unless the visitor moves a control or leaves."""
    while not wait([future], _WAIT_SECONDS).done:
        _stop_if_unwanted()
    return future.result()


def background_job(*, pause: bool = True) -> AbstractContextManager[None]:
    """Work that stops if its visitor moves on, and pauses while a ``quick_job`` is running."""
    due = 0.0

    def check() -> None:
        nonlocal due
        if time.monotonic() >= due:
            _stop_if_unwanted()
            if pause and _QUICK_SLOT.acquire(timeout=5 * _POLL_SECONDS):
                _QUICK_SLOT.release()
            due = time.monotonic() + _POLL_SECONDS

    return watched_by(check)


@contextmanager
def quick_job() -> Iterator[None]:
    """Work that a slider waits for. One runs at a time, as threads only slow each other."""
    with interruptible_lock(_QUICK_SLOT), background_job(pause=False):
        yield


@contextmanager
def heavy_job() -> Iterator[None]:
    """A background job of many seconds, such as a big upload or a sweep. Two may run at once."""
    notice = st.empty()
    if _HEAVY_SLOTS.acquire(blocking=False):
        _HEAVY_SLOTS.release()
    else:
        notice.info("Two other big jobs are running on this server. Yours starts when one ends.")
    with interruptible_lock(_HEAVY_SLOTS), background_job():
        notice.empty()
        yield


def sized_job(cells: float) -> AbstractContextManager[None]:
    """A job on a table of this many cells. A small one need not queue behind the big ones."""
    return background_job() if cells < _SMALL_CELLS else heavy_job()
