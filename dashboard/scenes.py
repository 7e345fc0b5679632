"""Scenes and fits, shared by all visitors: identical settings are computed once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from dashboard.work import background_job, holding, interruptible, quick_job
from pucore.experiments.failures import shortfall
from pucore.experiments.scene import Scene, SceneFit, SceneSettings, fit_scene, make_scene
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


def is_slow(name: str) -> bool:
    return (method := known_method(name)) is not None and method.slow


@contextmanager
def _slow_job() -> Iterator[None]:
    with background_job(), holding(_SLOW_SLOTS):
        yield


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
        scene = shared_scene(settings)
        with _slow_job() if is_slow(name) else quick_job():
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
    compute = _slow_job()(lambda: shortfall(settings.as_seen_by(name), name, true_prior))
    return _SHORTFALLS.get(_fit_key(settings, name, true_prior), compute)
