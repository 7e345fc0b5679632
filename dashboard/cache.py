"""The one cache that all visitors share. Unlike Streamlit's, it can be read without computing."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from dashboard.work import holding
from pucore.experiments.scene import SceneSettings

T = TypeVar("T")


class SharedCache:
    """Keeps the most recently used results, up to a total of their estimated ``kilobytes``."""

    def __init__(self, kilobytes: int) -> None:
        self._room = kilobytes
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._locks: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def peek(self, key: Hashable) -> Any:
        with self._guard:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, result: object, kilobytes: int = 50) -> None:
        with self._guard:
            if key not in self._entries:
                self._entries[key] = result, kilobytes
                self._room -= kilobytes
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]

    def locked(self, key: Hashable) -> AbstractContextManager[None]:
        with self._guard:
            return holding(self._locks.setdefault(key, threading.Lock()))

    def get(self, key: Hashable, compute: Callable[[], T], kilobytes: int = 50) -> T:
        """The first visitor to ask computes it and others wait, taking over if that one leaves."""
        with self.locked(key):
            if (result := self.peek(key)) is None:
                self.put(key, result := compute(), kilobytes)
            return result


CACHE = SharedCache(128_000)


def cache_for(settings: SceneSettings) -> SharedCache:
    """What follows from an uploaded table goes into a cache of its visitor's own."""
    if settings.uploaded is None:
        return CACHE
    return st.session_state.setdefault("own_cache", SharedCache(16_000))
