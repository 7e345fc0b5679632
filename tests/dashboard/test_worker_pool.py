import os
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from dashboard import shared_fits
from dashboard.worker_pool import WorkerPool
from pucore.experiments.scene import SceneSettings, fit_settings


def run(workers, job):
    with workers.running(job) as future:
        return future.result(120)


@pytest.fixture(scope="module")
def workers():
    workers = WorkerPool(1, slow=False)
    workers.ready()
    yield workers
    psutil.Process(run(workers, os.getpid)).kill()


@pytest.fixture
def sending(workers, monkeypatch):
    """The pages' fits go to these workers, as they do on a server."""
    run(workers, os.getpid)
    monkeypatch.setattr(shared_fits, "_can_use_worker", lambda _: True)
    monkeypatch.setattr(shared_fits, "_QUICK_WORKERS", workers)


@pytest.mark.parametrize("name", ["lbe-lf", pytest.param("lbe-mlp", marks=pytest.mark.slow)])
def test_another_process_gives_the_same_fit(workers, name):
    job = partial(fit_settings, SceneSettings(n=100), name)
    assert run(workers, os.getpid) != os.getpid()
    assert np.allclose(run(workers, job)[0].score, job()[0].score)


def test_a_job_that_is_left_stops_and_one_left_in_the_queue_never_begins(workers, tmp_path):
    def endless():
        (tmp_path / "first").touch()
        fit_settings(SceneSettings(n=200), "lbe-lf-paper", max_iter=10**8, tol=0)

    with workers.running(endless) as future, workers.running((tmp_path / "second").touch):
        while not (tmp_path / "first").exists() and not future.done():
            time.sleep(0.05)
    assert run(workers, partial(abs, -3)) == 3
    assert future.exception() is not None and not (tmp_path / "second").exists()


def test_a_failing_job_raises(workers):
    with pytest.raises(ValueError, match="invalid literal"):
        run(workers, partial(int, "x"))
    assert run(workers, partial(abs, -4)) == 4


@pytest.mark.slow
def test_a_worker_killed_while_starting_is_replaced():
    workers, earlier = WorkerPool(1, slow=False), set(psutil.Process().children())
    with workers.running(partial(time.sleep, 600)) as future:
        max(set(psutil.Process().children()) - earlier, key=psutil.Process.create_time).kill()
        assert isinstance(future.exception(120), BrokenExecutor)
    psutil.Process(run(workers, os.getpid)).kill()


def test_the_server_does_the_job_of_a_worker_that_died_and_replaces_it(monkeypatch):
    workers = WorkerPool(1, slow=False)
    monkeypatch.setattr("dashboard.worker_pool._set_up", lambda *_: None)  # it takes seconds
    monkeypatch.setattr(shared_fits, "_can_use_worker", lambda _: True)
    monkeypatch.setattr(shared_fits, "_SLOW_WORKERS", workers)
    server, worker = os.getpid(), run(workers, os.getpid)
    assert shared_fits._slow_job("forest", lambda: os.getpid() == server or os._exit(1)) is True
    replacement = run(workers, os.getpid)
    assert replacement not in (server, worker)
    psutil.Process(replacement).kill()


SERVER_THAT_DIES = """
import os, sys
from dashboard import worker_pool

def set_up_without_the_library(*arguments):
    from dashboard.worker_pool import _set_up
    sys.modules["pucore.experiments.failures"] = sys
    _set_up(*arguments)

worker_pool._set_up = set_up_without_the_library
workers = worker_pool.WorkerPool(1, slow=False)
with workers.running(os.getpid) as job:
    print(job.result(), flush=True)
os._exit(1)
"""


def test_workers_end_when_the_server_is_killed():
    # The output is complete only when every process that inherited it has ended.
    root, command = Path(__file__).parents[2], [sys.executable, "-c", SERVER_THAT_DIES]
    assert int(subprocess.run(command, cwd=root, capture_output=True, timeout=300).stdout) > 0


@pytest.mark.parametrize(("recent", "fitted_here"), [(1, ["pwe"]), (8, [])])
def test_prepared_fits_are_the_librarys_wherever_they_ran(
    sending, monkeypatch, recent, fitted_here
):
    def fit_here(scene, name, **options):
        here.append(name)
        return fit_settings(scene.settings, name, **options)[0]

    here, settings = [], SceneSettings(n=200, seed=4321 + recent)
    names = ("nnpu", "pwe", "lbe-lf")
    monkeypatch.setattr(shared_fits, "_REQUEST_TIMES", deque([np.inf] * recent, maxlen=8))
    monkeypatch.setattr(shared_fits, "fit_scene", fit_here)
    shared_fits.prepare_fits(settings, names, true_prior=False)
    for name, direct in zip(names, fit_settings(settings, *names, true_prior=False), strict=True):
        fit = shared_fits.shared_fit(settings, name, true_prior=False)
        assert np.allclose(fit.score, direct.score)
    assert here == fitted_here
