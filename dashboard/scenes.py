"""Scenes and fits, shared by all visitors: identical settings are computed once."""

import os
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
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
_SLOW_WORKER, _QUICK_WORKER = Worker(slow=True), Worker(slow=False)
_BATCHES = SharedCache[list[SceneFit]](4)
_PREPARED = count()
_ASKED: deque[float] = deque(maxlen=8)
_CROWD_SECONDS = 5.0


def is_slow(name: str) -> bool:
    return (method := known_method(name)) is not None and method.slow


def _can_send(name: str) -> bool:
    """Whether another core could fit it. A user's own method is known only to this process."""
    own = (method := known_method(name)) is not None and method.own is not None
    return serving() and not own and (os.cpu_count() or 1) > 1


def _slow_job(name: str, job: Callable[[], T]) -> T:
    with holding(_SLOW_SLOTS):
        if _can_send(name):
            with suppress(Unavailable):
                return _SLOW_WORKER.run(job)
        with background_job():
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
            return _slow_job(name, job)[0]
        scene = shared_scene(settings)
        with quick_job():
            return fit_scene(scene, name, true_prior=true_prior, **options)

    cache = _SLOW_FITS if is_slow(name) else _QUICK_FITS
    return cache.get(_fit_key(settings, name, true_prior, **options), compute)


def prepare_fits(settings: SceneSettings, names: Sequence[str], true_prior: bool) -> None:
    """Get linear fits ready on two cores: half on each, or in a crowd all on the other.

    The server's first scene is left alone, since starting a process would hold up its picture.
    """
    keys = {n: _fit_key(settings, n, true_prior) for n in names if _can_send(n) and not is_slow(n)}
    missing = [name for name, key in keys.items() if _QUICK_FITS.peek(key) is None]
    if len(missing) < 2 or next(_PREPARED) == 0:
        return
    sent = missing if _crowded() else missing[::2]

    def fit_the_rest() -> None:
        for name in (name for name in missing if name not in sent):
            shared_fit(settings, name, true_prior=true_prior)

    def send() -> list[SceneFit]:
        job = partial(fit_settings, settings, *sent, true_prior=true_prior)
        return _QUICK_WORKER.run(job, fit_the_rest)

    with suppress(Unavailable):  # a class that opens one link sends one job
        fits = _BATCHES.get(tuple(keys[name] for name in sent), send)
        for name, fit in zip(sent, fits, strict=True):
            _QUICK_FITS.get(keys[name], partial(lambda ready: ready, fit))


def _crowded() -> bool:
    """Whether scenes are asked for faster than one visitor could wait for them."""
    _ASKED.append(now := time.monotonic())
    return len(_ASKED) == _ASKED.maxlen and now - _ASKED[0] < _CROWD_SECONDS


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
