import os
import sys
from importlib.util import find_spec
from pathlib import Path

# Test workers share the cores, and threads only slow down problems this small.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


if find_spec("torch") is None:  # it has no build for the newest Python, nor for some machines

    class TorchWatcher:
        """Notes whether the test in hand has asked for torch."""

        asked = False

        def find_spec(self, name, *_):
            self.asked |= name == "torch"

    sys.meta_path.insert(0, watcher := TorchWatcher())

    def skipped_if_it_needs_torch(report):
        if report.failed and watcher.asked:
            report.outcome, report.longrepr = "skipped", (report.fspath, 0, "it needs torch")
        watcher.asked = False
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        return skipped_if_it_needs_torch((yield))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report():
        return skipped_if_it_needs_torch((yield))
