"""Scenes and fits, shared by all visitors: identical settings are computed once."""

import os
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from dashboard.cache import cache_for
from dashboard.jobs import background_job, quick_job, result_of
from dashboard.patches import is_serving
from dashboard.worker_pool import WorkerPool
from pucore.experiments.failures import accuracy_gap
from pucore.experiments.oracle import ORACLE
from pucore.experiments.scene import (
    Scene,
    SceneFit,
    SceneSettings,
    fit_scene,
    fit_settings,
    make_scene,
)
from pucore.methods.lookup import known_method

T = TypeVar("T")

_QUICK_WORKERS, _SLOW_WORKERS = WorkerPool(1, slow=False), WorkerPool(2, slow=True)
_CROWD, _CROWD_SECONDS = 8, 5.0  # more new scenes than a lone visitor asks for in that time
_REQUEST_TIMES: deque[float] = deque(maxlen=_CROWD)


def is_slow(name: str) -> bool:
    return (method := known_method(name)) is not None and method.slow


def _can_use_worker(name: str) -> bool:
    """Workers serve only a real visitor's request, and do not know a user's own methods."""
    own = (method := known_method(name)) is not None and method.own is not None
    return is_serving() and not own and os.cpu_count() != 1


def _slow_job(name: str, job: Callable[[], T]) -> T:
    """Run a method's job in a worker process if that is possible, and otherwise here."""
    if _can_use_worker(name):
        with suppress(BrokenExecutor), _SLOW_WORKERS.running(job) as future:
            return result_of(future)
    with background_job():
        return job()


def _fit_key(settings: SceneSettings, name: str, true_prior: bool, **options: Any) -> Hashable:
    told = true_prior and (method := known_method(name)) is not None and method.needs_prior
    if name == ORACLE and settings.world == "drawn":  # the labeling cannot change its fit
        settings = replace(settings, strategy="uniform", kappa=0, pi=0, regions=())
    return settings.relevant_to(name), name, told, repr(sorted(options.items()))


def shared_scene(settings: SceneSettings) -> Scene:
    """The scene of these settings. It is shared, so do not change its arrays."""
    make = quick_job()(lambda: make_scene(settings))
    return cache_for(settings).get(settings, make, kilobytes=300)


def shared_fit(
    settings: SceneSettings, name: str, *, true_prior: bool = True, **options: Any
) -> SceneFit:
    """The result of ``fit_scene``. Networks and trees give way to everyone's linear fits."""
    key = _fit_key(settings, name, true_prior, **options)
    if is_slow(name):
        job = partial(fit_settings, settings, name, true_prior=true_prior, **options)
        return cache_for(settings).get(key, lambda: _slow_job(name, job)[0], kilobytes=1000)
    fit = partial(fit_scene, shared_scene(settings), name, true_prior=true_prior, **options)
    return cache_for(settings).get(key, quick_job()(fit))


def ready_fit(settings: SceneSettings, name: str, *, true_prior: bool = True) -> SceneFit | None:
    """Like :func:`shared_fit`, but None for a slow method that has not been trained yet."""
    if is_slow(name):
        return cache_for(settings).peek(_fit_key(settings, name, true_prior))
    return shared_fit(settings, name, true_prior=true_prior)


def prepare_fits(settings: SceneSettings, names: Sequence[str], true_prior: bool) -> None:
    """Cache a scene's linear fits. A worker does half, or all when many visitors are asking.

    The server's first scene starts no worker, since that would delay the first picture.
    """
    keys = {
        n: _fit_key(settings, n, true_prior) for n in names if not is_slow(n) and _can_use_worker(n)
    }
    cache = cache_for(settings)
    with cache.locked(tuple(keys.values())):  # a class that opens one link sends one job
        missing = [name for name, key in keys.items() if cache.peek(key) is None]
        if len(missing) < 2:
            return
        _REQUEST_TIMES.append(now := time.monotonic())
        if len(_REQUEST_TIMES) == 1 or not _QUICK_WORKERS.ready():
            return
        crowded = sum(now - then < _CROWD_SECONDS for then in _REQUEST_TIMES) == _CROWD
        sent, kept = (missing, []) if crowded else (missing[::2], missing[1::2])
        job = partial(fit_settings, settings, *sent, true_prior=true_prior)
        with suppress(BrokenExecutor), _QUICK_WORKERS.running(job) as future:
            for name in kept:
                shared_fit(settings, name, true_prior=true_prior)
            for name, fit in zip(sent, result_of(future), strict=True):
                cache.put(keys[name], fit)


def ready_accuracy_gap(settings: SceneSettings, name: str, true_prior: bool) -> float | None:
    return cache_for(settings).peek(("shortfall", _fit_key(settings, name, true_prior)))


def shared_accuracy_gap(settings: SceneSettings, name: str, true_prior: bool) -> float:
    """A cell of the accuracy map. Only the number is cached, so that a map evicts no fits."""
    key = "shortfall", _fit_key(settings, name, true_prior)
    job = partial(accuracy_gap, settings.relevant_to(name), name, true_prior)
    return cache_for(settings).get(key, lambda: _slow_job(name, job), kilobytes=1)
