import os
import signal
import time
from functools import partial
from itertools import count

import numpy as np
import pytest

from dashboard import scenes
from dashboard.worker import Unavailable, Worker
from pucore._core.interrupt import watched_by
from pucore.experiments.scene import SceneSettings, fit_settings


class Left(BaseException):
    pass


def wait_for(worker):
    for _ in range(1200):
        try:
            return worker.run(os.getpid)
        except Unavailable:
            time.sleep(0.1)
    pytest.fail("the worker never started")


@pytest.fixture(scope="module")
def worker():
    worker = Worker(slow=True)
    wait_for(worker)
    yield worker
    os.kill(wait_for(worker), signal.SIGTERM)


def test_another_process_gives_the_same_fit(worker):
    job = partial(fit_settings, SceneSettings(n=100), "lbe-mlp")
    assert worker.run(os.getpid) != os.getpid()
    assert np.allclose(worker.run(job)[0].score, job()[0].score)


def test_a_job_that_is_left_stops_and_the_next_gets_its_own_answer(worker):
    def leave():
        raise Left

    endless = partial(fit_settings, SceneSettings(n=200), "lbe-lf-paper", max_iter=10**8, tol=0)
    with pytest.raises(Left), watched_by(leave):
        worker.run(endless)
    assert worker.run(partial(abs, -3)) == 3


def test_printing_failing_and_dying_lose_no_later_answer(worker):
    assert worker.run(partial(print, "noise")) is None
    for job in (partial(int, "x"), partial(os._exit, 1)):
        with pytest.raises(Unavailable):
            worker.run(job)
        wait_for(worker)
        assert worker.run(partial(abs, -4)) == 4


@pytest.mark.parametrize("crowded", [False, True])
def test_prepared_fits_are_the_librarys_wherever_they_ran(worker, monkeypatch, crowded):
    replaced = {"_QUICK_WORKER": worker, "_PREPARED": count(1), "_can_send": lambda _: True}
    for name, value in (replaced | {"_crowded": lambda: crowded}).items():
        monkeypatch.setattr(scenes, name, value)
    settings, names = SceneSettings(n=200, seed=4321 + crowded), ("nnpu", "pwe", "lbe-lf")
    scenes.prepare_fits(settings, names, true_prior=False)
    monkeypatch.setattr(scenes, "fit_scene", None)  # so that nothing can be fitted now
    for name, direct in zip(names, fit_settings(settings, *names, true_prior=False), strict=True):
        assert np.allclose(scenes.shared_fit(settings, name, true_prior=False).score, direct.score)
