import os
from functools import cache
from pathlib import Path

# Test workers share the cores, and threads only slow down problems this small.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from cachetools import LRUCache
from hypothesis import settings
from scipy.special import expit

from pucore import draw_review, read_table
from pucore._core import trees
from pucore.preparation.problem import prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.table_review import TableReview

FULL_FOREST = trees._TREES

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    """Tests fit doubtful models on purpose, but pucore's own fits must report doubts as data."""
    config.addinivalue_line("filterwarnings", "ignore::pucore.FitWarning")
    config.addinivalue_line("filterwarnings", r"error::pucore.FitWarning:(pucore|dashboard)\..*")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def stored():
    """The folder of files that earlier versions wrote."""
    return Path(__file__).with_name("stored")


@pytest.fixture(scope="module")
def small_forests():
    """For tests of what happens around a fit, where a full forest would take most of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trees, "_TREES", 24)
        patch.setattr("pucore.comparison.diagnosis._RESAMPLES", (39, 39))
        yield


@pytest.fixture
def full_forests(monkeypatch):
    """For a test that judges a forest, in a module that has small ones."""
    monkeypatch.setattr(trees, "_TREES", FULL_FOREST)


def _as_file(source):
    return source.to_csv(index=False).encode() if isinstance(source, pd.DataFrame) else source


@pytest.fixture(scope="session")
def open_review():
    """``open_review(table, *sheets)`` opens a review of a table whose labels are in "s"."""
    prepared = LRUCache(8)

    def opened(table, *sheets, record=None, **settings):
        if (key := (_as_file(table), repr(settings))) not in prepared:
            settings = ComparisonSettings(label="s", positive=1, **settings)
            prepared[key] = prepare(read_table(key[0]), settings)
        review = TableReview.of(prepared[key], record)
        review.take_all(map(_as_file, sheets))
        return review

    return opened


@pytest.fixture(scope="session")
def clinic():
    """Illness follows column 0, and a diagnosis column 1. ``order`` holds every unlabeled row."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3))
    y = (rng.random(len(X)) < expit(2 * X[:, 0] - 1)).astype(int)
    eta = expit(2 * X[:, 1])
    s = y * (rng.random(len(X)) < eta)
    order = draw_review(X, s, len(X), random_state=0)

    @cache
    def review(n):
        return order.first(n).answered(y[order.rows[:n]])

    hidden = y[s == 0].sum()
    return SimpleNamespace(X=X, y=y, s=s, eta=eta, order=order, review=review, hidden=hidden)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Where torch is not installed, skip a test only if importing torch is what stopped it."""
    try:
        return (yield)
    except (ImportError, ValueError) as error:
        cause = error.__cause__ or error
        if isinstance(cause, ModuleNotFoundError) and cause.name == "torch":
            pytest.importorskip("torch")
        raise
