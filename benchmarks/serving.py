"""Starts the dashboard on loopback and drives it in Chromium, for benchmarks and browser tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from playwright.sync_api import Browser, Page, sync_playwright

DASHBOARD = (sys.executable, "-m", "dashboard.launcher", "--no-browser", "--port")
ONE_SLIDER = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("one_slider.py"))),
    *("--server.headless=true", "--server.address=127.0.0.1", "--server.fileWatcherType=none"),
    *("--browser.gatherUsageStats=false", "--server.port"),
)
_FLAGS = ("--disable-gpu", "--disable-lcd-text")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")

SETTLED = """() =>
    document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    && !document.querySelector(`[aria-busy=true], [data-ahead], [data-testid=stSkeleton],
        [data-testid=stBidiComponentRegular]:not(:has([data-drawn]))`)"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    port: int
    printed: IO[str]

    def owner_url(self, path: str = "/") -> str:
        """A page's address with the token that the launcher printed."""
        while not (token := re.search(r"\?token=\w+", self.printed.read())):
            time.sleep(0.05)
            self.printed.seek(0)
        self.printed.seek(0)
        return self.url + path + token[0]


@contextmanager
def running(
    command: Sequence[str] = DASHBOARD,
    folder: Path | None = None,
    port: int = 0,
    variables: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Run a command that takes a port as its last argument, and wait until it listens.

    The ``variables`` are added to its environment.
    """
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    printed = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
    environment = {**os.environ, **(variables or {})}
    process = subprocess.Popen([*command, str(port)], cwd=folder, env=environment, stdout=printed)
    try:
        deadline = time.monotonic() + 90
        while True:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start: {' '.join(command)} {port}")
            time.sleep(0.01)
        yield Server(f"http://127.0.0.1:{port}", process.pid, port, printed)
    finally:
        printed.close()
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def find_chromium() -> str | None:
    """The browser on PATH, if there is one."""
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """A headless browser."""
    if (path := find_chromium()) is None:
        raise SystemExit("No Chromium on PATH. Install chromium, then try again.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_FLAGS, *flags])
        try:
            yield browser
        finally:
            browser.close()


def settle(page: Page, seconds: float = 90) -> None:
    """Wait until the script has ended and every chart is drawn, and that has held for a moment."""
    while True:
        page.wait_for_function(SETTLED, timeout=1000 * seconds)
        page.wait_for_timeout(300)
        if page.evaluate(f"() => Boolean(({SETTLED})())"):
            return
