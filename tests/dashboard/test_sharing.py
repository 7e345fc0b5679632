import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dashboard.jobs as work
from dashboard.cache import SharedCache
from dashboard.shared_fits import ready_fit, shared_fit
from pucore._core.interrupt import checkpoint
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene


class Left(BaseException):
    """Stands for Streamlit's signal that the visitor has gone."""


def leave():
    raise Left


def test_thirty_visitors_share_one_computation():
    cache, calls, everyone = SharedCache(100), [], threading.Barrier(30)

    def compute():
        calls.append(threading.Event().wait(0.1))
        return object()

    def visit(_):
        everyone.wait()
        return cache.get("key", compute)

    with ThreadPoolExecutor(30) as pool:
        assert len(set(pool.map(visit, range(30)))) == len(calls) == 1


def test_the_least_recently_used_result_goes():
    cache = SharedCache(100)
    for key in "abac":
        cache.get(key, key.upper)
    assert [cache.peek(key) for key in "abc"] == ["A", None, "C"]


def test_a_large_result_pushes_out_several_small_ones():
    cache = SharedCache(4)
    for key, kilobytes in zip("aabcd", (1, 1, 1, 1, 3), strict=True):
        cache.put(key, key.upper(), kilobytes)
    assert [cache.peek(key) for key in "abcd"] == [None, None, "C", "D"]


@pytest.mark.parametrize("name", ["lbe-lf", "lbe-mlp"])
def test_a_fit_that_is_left_stops_and_frees_everything(name, monkeypatch):
    settings = SceneSettings(n=100, seed=901)
    shared_fit(settings, "naive")
    with monkeypatch.context() as patch:
        patch.setattr(work, "_stop_if_unwanted", leave)
        with pytest.raises(Left):
            shared_fit(settings, name)
    assert shared_fit(settings, name).error is None
    assert ready_fit(settings, name) is shared_fit(settings, name)


def test_visitors_fitting_at_once_get_what_they_would_alone():
    jobs = [
        (SceneSettings(n=100, seed=s), name) for name in ("lbe-mlp", "lbe-lf") for s in (902, 903)
    ]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: shared_fit(*job), jobs))
    for (settings, name), fit in zip(jobs, together, strict=True):
        assert np.array_equal(fit.score, fit_scene(make_scene(settings), name).score)


def test_a_third_big_job_waits_and_can_be_left_while_sliders_go_on(monkeypatch):
    with work.heavy_job(), work.heavy_job():
        assert shared_fit(SceneSettings(n=100, seed=904), "naive").error is None
        monkeypatch.setattr(work, "_stop_if_unwanted", leave)
        with pytest.raises(Left), work.heavy_job():
            pytest.fail("a third job started")


def test_a_big_job_pauses_for_a_slider(monkeypatch):
    monkeypatch.setattr(work, "_POLL_SECONDS", 60)
    passed = threading.Event()

    def big_job():
        with work.background_job():
            checkpoint()
        passed.set()

    with work.quick_job():
        threading.Thread(target=big_job).start()
        assert not passed.wait(0.2)
    assert passed.wait(30)
