"""Scenes and fits, shared by all visitors: identical settings are computed once."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from dashboard.patches import serving
from dashboard.work import background_job, holding, interruptible, quick_job
from dashboard.worker import Unavailable, Worker
from pucore.experiments.failures import shortfall
from pucore.experiments.scene import (
    Scene,
    SceneFit,
    SceneSettings,
    fit_scene,
    fit_settings,
    make_scene,
)
from pucore.methods.naming import known_method

T = TypeVar("T")


class SharedCache(Generic[T]):
    """Keeps the ``size`` most recently used results.

    While one visitor computes a result, the others who want it wait. If that visitor leaves, one
    of them takes over. Unlike Streamlit's caches, it can be asked without starting the work.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, T] = OrderedDict()
        self._computing: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def peek(self, key: Hashable) -> T | None:
        with self._guard:
            if key in self._results:
                self._results.move_to_end(key)
            return self._results.get(key)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._guard:
            computing = self._computing.setdefault(key, threading.Lock())
        with interruptible(), holding(computing):
            if (result := self.peek(key)) is None:
                result = compute()
                with self._guard:
                    self._results[key] = result
                    if len(self._results) > self._size:
                        self._results.popitem(last=False)
            return result


_SCENES = SharedCache[Scene](64)
_QUICK_FITS = SharedCache[SceneFit](384)
_SLOW_FITS = SharedCache[SceneFit](48)
_SHORTFALLS = SharedCache[float](20_000)
_SLOW_SLOTS = threading.Semaphore(2)
_WORKER = Worker()


def is_slow(name: str) -> bool:
    return (method := known_method(name)) is not None and method.slow


def _slow_job(name: str, job: Callable[[], T]) -> T:
    """On another core if one is to be had. A user's own method is known only to this process."""
    own = (method := known_method(name)) is not None and method.own is not None
    if serving() and not own and (os.cpu_count() or 1) > 1:
        with suppress(Unavailable):
            return _WORKER.run(job)
    with background_job(), holding(_SLOW_SLOTS):
        return job()


def _fit_key(settings: SceneSettings, name: str, true_prior: bool, **options: Any) -> Hashable:
    told = true_prior and (method := known_method(name)) is not None and method.needs_prior
    return settings.as_seen_by(name), name, told, repr(sorted(options.items()))


def shared_scene(settings: SceneSettings) -> Scene:
    """The scene of these settings. It is shared, so do not change its arrays."""
    return _SCENES.get(settings, quick_job()(lambda: make_scene(settings)))


def shared_fit(
    settings: SceneSettings, name: str, *, true_prior: bool = True, **options: Any
) -> SceneFit:
    """The result of ``fit_scene``. Networks and trees give way to everyone's linear fits."""

    def compute() -> SceneFit:
        if is_slow(name):
            job = partial(fit_settings, settings, name, true_prior=true_prior, **options)
            return _slow_job(name, job)
        scene = shared_scene(settings)
        with quick_job():
            return fit_scene(scene, name, true_prior=true_prior, **options)

    cache = _SLOW_FITS if is_slow(name) else _QUICK_FITS
    return cache.get(_fit_key(settings, name, true_prior, **options), compute)


def ready_fit(
    settings: SceneSettings, name: str, *, true_prior: bool = True, **options: Any
) -> SceneFit | None:
    """Like :func:`shared_fit`, but None for a slow method that has not been trained yet."""
    if is_slow(name):
        return _SLOW_FITS.peek(_fit_key(settings, name, true_prior, **options))
    return shared_fit(settings, name, true_prior=true_prior, **options)


def ready_shortfall(settings: SceneSettings, name: str, true_prior: bool) -> float | None:
    return _SHORTFALLS.peek(_fit_key(settings, name, true_prior))


def shared_shortfall(settings: SceneSettings, name: str, true_prior: bool) -> float:
    """One cell of the map. Only the number is kept, so that a map pushes out no one's fits."""
    job = partial(shortfall, settings.as_seen_by(name), name, true_prior)
    return _SHORTFALLS.get(_fit_key(settings, name, true_prior), lambda: _slow_job(name, job))
