"""Two dashboards, one Chromium and a few tabs, which all the browser tests share.

Starting a dashboard takes seconds, and so does a tab's first load of Streamlit's scripts.
"""

import os
import re
import shutil
import signal
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from benchmarks import serving
from tests.browser.steps import PATIENCE_SECONDS, ScriptRuns, settle

expect.set_options(timeout=1000 * PATIENCE_SECONDS)
HERE = Path(__file__).parent
FOREIGN = re.compile(r"https?://(?!(127\.0\.0\.1|classroom\.test)[:/])")
FLAGS = (
    # Only loopback can be reached. Under the name classroom.test, it is not a secure context.
    "--no-proxy-server",
    "--host-resolver-rules=MAP classroom.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # These pages are too short-lived to repay optimising their scripts or collecting their garbage.
    "--js-flags=--no-turbofan --no-flush-bytecode --initial-old-space-size=1000 "
    "--min-semi-space-size=64 --max-semi-space-size=64",
)


class Dashboard:
    """A server that keeps all its files in ``folder``, and its address after it is killed."""

    def __init__(self, command, folder):
        self._command, self._stack, self.folder, self.port = command, ExitStack(), folder, 0
        self.data_folder, self.temporary_folder = folder / "data", folder / "temporary"
        self.data_folder.mkdir()
        self.temporary_folder.mkdir()

    def __enter__(self):
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, [HERE.parents[1], HERE])),
            "PUCORE_DATA_DIR": str(self.data_folder),
            "TMPDIR": str(self.temporary_folder),
        }
        running = serving.running([*self._command, "--port"], self.folder, self.port, variables)
        server = self._stack.enter_context(running)
        self.url, self.pid, self.port = server.url, server.pid, server.port
        self.owner_url = server.owner_url
        return self

    def __exit__(self, *_):
        self._stack.close()

    @contextmanager
    def killed(self):
        """The server dies without warning, and starts again at the end of the block."""
        os.kill(self.pid, signal.SIGKILL)
        self._stack.close()
        try:
            yield
        finally:
            self.__enter__()


class Tab:
    """A page with cookies and storage of its own, which notes the faults that it meets.

    Its animations run fast, since painting their frames would take time and show nothing.
    """

    def __init__(self, browser):
        self.page, self.faults = browser.new_context().new_page(), []
        self.page.set_default_timeout(1000 * PATIENCE_SECONDS)
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        self.page.on("request", self._note_if_foreign)
        self._devtools = self.page.context.new_cdp_session(self.page)
        self._devtools.send("Animation.enable")
        self._devtools.send("Animation.setPlaybackRate", {"playbackRate": 50})
        ScriptRuns(self.page)

    def _note_if_foreign(self, request):
        if FOREIGN.match(request.url):
            self.faults.append(f"request to {request.url}")

    def arrive(self, url, size=(1280, 720), color_scheme="light", touch=False):
        """Open an address as a new visitor. Only the browser's cache of scripts is kept."""
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(color_scheme=color_scheme)
        self._devtools.send("Emulation.setTouchEmulationEnabled", {"enabled": touch})
        self.page.goto(urljoin(url, "/_stcore/health"))  # Any page of that origin will do.
        origin = self.page.evaluate("sessionStorage.clear(), location.origin")
        kinds = "cookies,indexeddb,local_storage"
        self._devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": kinds})
        self.page.goto(url)

    def leave(self):
        shown = self.page.locator("[data-testid=stException], [data-error]")
        self.faults += shown.or_(self.page.get_by_text("a fault in pucore")).all_inner_texts()
        self.page.goto("about:blank")


@pytest.fixture(scope="session")
def need():
    """``need(program, path)`` gives the path of a program, and skips the test if there is none."""

    def checked(program, found):
        if not found and os.environ.get("PUCORE_REQUIRE_BROWSER") == "1":
            pytest.fail(f"PUCORE_REQUIRE_BROWSER=1, but there is no {program} on PATH")
        return found or pytest.skip(f"needs {program} on PATH")

    return checked


@pytest.fixture(scope="session")
def browser(need):
    need("Chromium", serving.find_chromium())
    with serving.chromium(*FLAGS) as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """A dashboard that saves no visitor's review, and offers a method which never finishes.

    Explore fits that method unless its link names others.
    """
    command = *serving.DASHBOARD[:-1], "--method", "endless:Endless"
    with Dashboard(command, tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(scope="session")
def saving_server(browser, tmp_path_factory):
    """A dashboard that saves every visitor's reviews."""
    command = sys.executable, "-m", "busy_launcher", "--no-browser", "--reviews", "reviews"
    with Dashboard(command, tmp_path_factory.mktemp("saving-server")) as server:
        yield server


@pytest.fixture
def reviews(saving_server):
    """The folder in which ``saving_server`` keeps reviews. It starts empty."""
    shutil.rmtree(folder := saving_server.folder / "reviews")
    folder.mkdir()
    return folder


@pytest.fixture
def endless_events(server):
    """``endless_events()`` lists what has happened to the endless method during this test."""
    (log := server.folder / "endless.log").write_text("")
    return lambda: log.read_text().split()


@pytest.fixture(scope="session")
def tabs():
    return []


@pytest.fixture
def visit(browser, server, tabs):
    """``visit(address, **options)`` opens a page as a new visitor; see ``Tab.arrive``.

    An address with no host is on ``server``. The page is ``settled`` unless that is turned off.
    ``replacing`` names a page that the test has done with, whose tab is used again.
    The test fails if a page asks for anything from another host, throws, or shows a fault.
    """
    used = []

    def open_page(address, replacing=None, settled=True, **options):
        if replacing:
            (tab,) = (tab for tab in used if tab.page is replacing)
            tab.leave()
        else:
            used.append(tab := tabs.pop(0) if tabs else Tab(browser))
        tab.arrive(urljoin(server.url, address), **options)
        if settled:
            settle(tab.page)
        return tab.page

    yield open_page
    faults = []
    for tab in used:
        tab.leave()
        faults, tab.faults = faults + tab.faults, []
    tabs[:0] = used
    assert not faults
