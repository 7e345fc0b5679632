"""Scenes and fits, shared by all visitors: identical settings are computed once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from dashboard.work import background_job, holding, interruptible, quick_job
from pucore.experiments.scene import Scene, SceneFit, SceneSettings, fit_scene, make_scene
from pucore.methods.registry import METHODS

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
_LINEAR_FITS = SharedCache[SceneFit](384)
_NETWORK_FITS = SharedCache[SceneFit](48)
_NETWORK_SLOTS = threading.Semaphore(2)


def is_network(name: str) -> bool:
    return name in METHODS and METHODS[name].network


@contextmanager
def _network_job() -> Iterator[None]:
    with background_job(), holding(_NETWORK_SLOTS):
        yield


def _fit_key(
    settings: SceneSettings, name: str, true_prior: bool, options: dict[str, Any]
) -> Hashable:
    told = true_prior and name in METHODS and METHODS[name].needs_prior
    return settings, name, told, repr(sorted(options.items()))


def shared_scene(settings: SceneSettings) -> Scene:
    """The scene of these settings. It is shared, so do not change its arrays."""
    return _SCENES.get(settings, quick_job()(lambda: make_scene(settings)))


def shared_fit(
    settings: SceneSettings, name: str, *, true_prior: bool = True, **options: Any
) -> SceneFit:
    """The result of ``fit_scene``. Networks give way to everyone's linear fits."""

    def compute() -> SceneFit:
        scene = shared_scene(settings)
        with _network_job() if is_network(name) else quick_job():
            return fit_scene(scene, name, true_prior=true_prior, **options)

    cache = _NETWORK_FITS if is_network(name) else _LINEAR_FITS
    return cache.get(_fit_key(settings, name, true_prior, options), compute)


def ready_fit(
    settings: SceneSettings, name: str, *, true_prior: bool = True, **options: Any
) -> SceneFit | None:
    """Like :func:`shared_fit`, but None for a network that has not been trained yet."""
    if is_network(name):
        return _NETWORK_FITS.peek(_fit_key(settings, name, true_prior, options))
    return shared_fit(settings, name, true_prior=true_prior, **options)
