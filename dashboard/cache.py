"""The one cache that all visitors share. Unlike Streamlit's, it can be read without computing."""

import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from operator import itemgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from dashboard.jobs import interruptible_lock
from pucore.data.real_points import TablePoints
from pucore.experiments.scene import SceneSettings

T = TypeVar("T")


class SharedCache:
    """A thread-safe cache of recently used results, up to a total of their estimated sizes."""

    def __init__(self, kilobytes: int) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(kilobytes, itemgetter(1))
        self._locks: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def peek(self, key: Hashable) -> Any:
        """The result if it is there, and otherwise None."""
        with self._guard:
            return self._entries.get(key, (None, 0))[0]

    def put(self, key: Hashable, result: object, kilobytes: int = 50) -> None:
        with self._guard:
            self._entries.setdefault(key, (result, kilobytes))

    def locked(self, key: Hashable) -> AbstractContextManager[None]:
        with self._guard:
            return interruptible_lock(self._locks.setdefault(key, threading.Lock()))

    def get(self, key: Hashable, compute: Callable[[], T], kilobytes: int = 50) -> T:
        """The first visitor to ask computes it and others wait, taking over if that one leaves."""
        with self.locked(key):
            if (result := self.peek(key)) is None:
                self.put(key, result := compute(), kilobytes)
            return result


CACHE = SharedCache(128_000)
_PRIVATE: WeakValueDictionary[TablePoints, SharedCache] = WeakValueDictionary()


def private_cache(uploaded: TablePoints) -> SharedCache:
    """The cache of all that is computed from an upload. It lasts while the session holds it."""
    return _PRIVATE.setdefault(uploaded, SharedCache(32_000))


def cache_for(settings: SceneSettings) -> SharedCache:
    return CACHE if settings.uploaded is None else private_cache(settings.uploaded)
