"""Drives the system's Firefox over WebDriver BiDi. Playwright needs a patched build of its own."""

import json
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from websockets.sync.client import ClientConnection, connect

from benchmarks.serving import SETTLED


def find_firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Tab:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection, self._ids = connection, count(1)
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 720}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def send(self, method: str, **params: Any) -> Any:
        self._connection.send(
            json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        answer = json.loads(self._connection.recv(timeout=90))
        if "error" in answer:
            raise RuntimeError(answer["message"])
        return answer["result"]

    def open(self, url: str, ready: str = f"({SETTLED})()") -> None:
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.wait_for(ready)

    def value(self, expression: str) -> Any:
        options = {"target": {"context": self.context}, "awaitPromise": True}
        found = self.send("script.evaluate", expression=expression, **options)
        return found.get("result", {}).get("value")

    def wait_for(self, condition: str, seconds: float = 90) -> None:
        deadline = time.monotonic() + seconds
        while not self.value(f"Boolean({condition})"):
            if time.monotonic() > deadline:
                raise TimeoutError(condition)
            time.sleep(0.2)

    def click(self, selector: str, across: float = 0.5, drag: int = 0) -> None:
        """With the pointer, at a share of the first match's width; it may ``drag`` pixels down."""
        self.wait_for(found := f"document.querySelector({selector!r})")
        self.value(f"{found}.scrollIntoView({{block: 'center'}})")
        box = json.loads(self.value(f"JSON.stringify({found}.getBoundingClientRect())"))
        place = {"x": int(box["x"] + across * box["width"]), "y": int(box["y"] + box["height"] / 2)}
        steps = [{"type": "pointerMove", **place}]
        steps += [{"type": "pointerDown", "button": 0}]
        steps += [{"type": "pointerMove", **place, "y": place["y"] + drag}] * bool(drag)
        steps += [{"type": "pointerUp", "button": 0}]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.send("input.performActions", context=self.context, actions=[mouse])


@contextmanager
def firefox() -> Iterator[Tab]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = ["--headless", "--profile", profile, "--remote-debugging-port", "0"]
        command = [find_firefox() or "firefox", *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=-1, text=True) as process:
            try:
                said = (
                    re.search(r"listening on (ws://\S+)", line) for line in process.stderr or ()
                )
                address = next(filter(None, said))[1]
                with connect(f"{address}/session", max_size=None, proxy=None) as connection:
                    yield Tab(connection)
            finally:
                process.terminate()
