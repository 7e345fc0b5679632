"""What the browser tests do on a page, and how they wait for it."""

import re
import time
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.serving import SETTLED

PATIENCE_SECONDS = 90
SMALL_SCENE = "/?n=300&methods=lbe-lf"
DARK_PHONE = {"size": (375, 700), "color_scheme": "dark"}

_A_FEW_FRAMES = """async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame) }"""
_STILL = """() => document.getAnimations().every((each) =>
    each.playState !== "running" || each.effect.getComputedTiming().endTime === Infinity)"""
_RUNS = WeakKeyDictionary()


class ScriptRuns:
    """Follows a tab's websocket, to know of a run before the page shows any sign of it."""

    def __init__(self, page):
        self._running, self._expected_until = False, 0.0
        page.on("websocket", self._follow)
        _RUNS[page] = self

    @property
    def unfinished(self):
        return self._running or time.monotonic() < self._expected_until

    def _follow(self, socket):
        self._running, self._expected_until = False, 0.0
        socket.on("framesent", lambda frame: self._sent(BackMsg.FromString(frame)))
        socket.on("framereceived", lambda frame: self._received(ForwardMsg.FromString(frame)))

    def _sent(self, message):
        if message.HasField("rerun_script"):
            # The server never answers a request to run a fragment that has left the page.
            seconds = 5 if message.rerun_script.fragment_id else PATIENCE_SECONDS
            self._expected_until = time.monotonic() + seconds

    def _received(self, message):
        if message.HasField("new_session"):  # Every run begins with this message.
            self._running, self._expected_until = True, 0.0
        elif message.HasField("script_finished"):
            self._running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


def wait_until(condition):
    """Wait for something that no page shows."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)


def settle(page):
    """Wait until every run that the page has asked for has ended, and every chart is drawn."""
    runs = _RUNS[page]

    def settled():
        page.wait_for_function(SETTLED, polling=50)
        was_unfinished = runs.unfinished
        page.evaluate(_A_FEW_FRAMES)  # The page may answer what it has drawn with another request.
        return page.evaluate(f"Boolean(({SETTLED})())") and not (was_unfinished or runs.unfinished)

    wait_until(settled)


def go_to(page, title):
    """Open another page by the top bar."""
    settle(page)
    page.get_by_test_id("stHeader").get_by_role("link", name=title).click()
    expect(page).to_have_title(re.compile(title))
    settle(page)


def open_menu(page, name):
    """Any scrolling closes a menu, so it is opened only once the page has stopped moving."""
    menu = page.get_by_role("combobox", name=name)
    settle(page)
    page.wait_for_function(_STILL)
    menu.evaluate("menu => menu.scrollIntoView({ block: 'center', behavior: 'instant' })")
    page.evaluate(_A_FEW_FRAMES)
    menu.click()
    return menu


def choose(page, name, option):
    open_menu(page, name)
    page.get_by_role("option", name=option).click()


def add_endless_method(page):
    open_menu(page, "Methods").fill("Endless")
    page.get_by_role("option", name="Endless").click()
    page.keyboard.press("Escape")
    settle(page)


def upload(page, content, name="t.csv", index=0):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").nth(index).set_input_files(file)


def download(page, button):
    """Press a button, and return the path of the file that it gives."""
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path()


def scrolls_sideways(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth")
