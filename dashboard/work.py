"""Shares one server among many visitors: work stops when unwanted, and big jobs give way."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import streamlit as st
from streamlit import runtime

from pucore._core.interrupt import checkpoint, watched_by

_POLL_SECONDS = 0.02
_WAIT_SECONDS = 0.25  # every waiter that wakes takes the interpreter from whoever is working
_SMALL_CELLS = 30_000
_HEAVY_SLOTS = threading.Semaphore(2)
_QUICK_SLOT = threading.Lock()


def _stop_if_unwanted() -> None:
    # Any use of the session state raises Streamlit's own stop or rerun signal, if one is due.
    if runtime.exists():
        st.session_state.get("anything")


def _now_and_then(*actions: Callable[[], object]) -> Callable[[], None]:
    due = 0.0

    def callback() -> None:
        nonlocal due
        if time.monotonic() >= due:
            for action in actions:
                action()
            due = time.monotonic() + _POLL_SECONDS

    return callback


@contextmanager
def interruptible() -> Iterator[None]:
    """End the library's work inside the block when the visitor moves a control or leaves."""
    with watched_by(_now_and_then(_stop_if_unwanted)):
        yield


@contextmanager
def holding(lock: "threading.Lock | threading.Semaphore") -> Iterator[None]:
    """Hold a lock; the wait for it passes checkpoints, so it can be interrupted too."""
    while not lock.acquire(timeout=_WAIT_SECONDS):
        checkpoint()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def quick_job() -> Iterator[None]:
    """Work that a slider waits for, a fraction of a second long.

    Such jobs go one at a time: Python's threads share one interpreter, so running them together
    would only make each finish last.
    """
    with interruptible(), holding(_QUICK_SLOT):
        yield


def _give_way() -> None:
    """Pause while a quick job runs, though never so long that a busy class stops us for good."""
    if _QUICK_SLOT.acquire(timeout=5 * _POLL_SECONDS):
        _QUICK_SLOT.release()


@contextmanager
def background_job() -> Iterator[None]:
    """Interruptible work that pauses at its checkpoints while anyone's slider is waiting."""
    with watched_by(_now_and_then(_stop_if_unwanted, _give_way)):
        yield


@contextmanager
def heavy_job() -> Iterator[None]:
    """A background job of many seconds, such as a big upload or a sweep. Two may run at once."""
    notice = st.empty()
    if _HEAVY_SLOTS.acquire(blocking=False):
        _HEAVY_SLOTS.release()
    else:
        notice.info("Two other big jobs are running on this server. Yours starts when one ends.")
    with background_job(), holding(_HEAVY_SLOTS):
        notice.empty()
        yield


def sized_job(cells: int) -> AbstractContextManager[None]:
    """A job on a table of this many cells. A small one need not queue behind the big ones."""
    return background_job() if cells < _SMALL_CELLS else heavy_job()
