import os
from pathlib import Path

# Test workers share the cores, and threads only slow down problems this small.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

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
