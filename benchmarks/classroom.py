"""A class on one server: everyone opens a page at once, then moves a slider now and then.

The visitors speak Streamlit's websocket protocol, since thirty browsers would leave the server no
processor. A move therefore ends when the whole answer has arrived, and the floor is measured in
the same way, with no drawing on either side. The floor in Chromium is shown too.
"""

import argparse
import asyncio
import time
from dataclasses import dataclass, field
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from benchmarks.latency import move_slider, open_page
from benchmarks.serving import ONE_SLIDER, Server, chromium, running

_PATIENCE_SECONDS = 120


@dataclass
class Visitor:
    """One browser tab, as the server sees it."""

    connection: Any
    link: str
    errors: list[str] = field(default_factory=list)
    slider: Any = None
    page_hash: str = ""
    first_answer: float | None = None  # when the linear results had come; networks follow

    async def ask(self, value: float | None = None) -> None:
        """Open the page, or move its first slider, without waiting for the answer."""
        message, link = BackMsg(), urlsplit(self.link)
        state = message.rerun_script
        state.page_name, state.query_string = link.path.strip("/"), link.query
        state.page_script_hash = self.page_hash
        if value is not None:
            state.widget_states.widgets.add(id=self.slider.id).double_array_value.data.append(value)
        self.first_answer = None
        await self.connection.send(message.SerializeToString())

    async def answer(self) -> None:
        """Read until the script has run to its end."""
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while True:
                message = ForwardMsg.FromString(await self.connection.recv())
                kind = message.WhichOneof("type")
                if kind == "navigation":
                    self.page_hash = message.navigation.page_script_hash
                elif kind == "page_info_changed":
                    query = message.page_info_changed.query_string
                    self.link = urlsplit(self.link)._replace(query=query).geturl()
                elif kind == "delta":
                    self._note(message.delta.new_element)
                elif kind == "page_not_found":
                    self.errors.append("page not found")
                elif kind == "script_finished":
                    self.first_answer = self.first_answer or time.perf_counter()
                    if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                        return

    def _note(self, element: Any) -> None:
        if element.HasField("slider") and self.slider is None:
            self.slider = element.slider
        elif element.HasField("html") and 'class="pu-scores"' in element.html.body:
            self.first_answer = self.first_answer or time.perf_counter()
        elif element.HasField("exception"):
            self.errors.append(element.exception.message)
        elif element.HasField("alert") and element.alert.format == Alert.ERROR:
            self.errors.append(element.alert.body)

    async def timed(self, value: float | None = None) -> tuple[float, float]:
        """Milliseconds until the linear results, and until all."""
        start = time.perf_counter()
        await self.ask(value)
        await self.answer()
        assert self.first_answer is not None
        return 1000 * (self.first_answer - start), 1000 * (time.perf_counter() - start)


def dial(server: Server) -> Any:
    """An asynchronous context that holds a connection to the server."""
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    return connect(address, max_size=None, open_timeout=_PATIENCE_SECONDS, proxy=None)


@dataclass
class Timings:
    """Milliseconds for each opening and each move, and the server's megabytes each second."""

    openings: list[float] = field(default_factory=list)
    moves: list[float] = field(default_factory=list)
    linear: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)


async def _attend(
    server: Server, link: str, moves: int, pause: float, seed: int, timings: Timings
) -> None:
    rng = np.random.default_rng(seed)
    try:
        async with dial(server) as connection:
            visitor = Visitor(connection, link.format(visitor=seed), timings.errors)
            timings.openings.append((await visitor.timed())[1])
            if (slider := visitor.slider) is None:
                timings.errors.append("the page has no slider")
                return
            values = np.arange(slider.min, slider.max + slider.step / 2, slider.step).round(6)
            value, start = slider.default[0], time.monotonic() + rng.uniform(0, pause)
            for move in range(moves):
                await asyncio.sleep(start + move * pause - time.monotonic())
                value = rng.choice(values[values != value])
                linear, whole = await visitor.timed(value)
                timings.linear.append(linear)
                timings.moves.append(whole)
    except (OSError, WebSocketException) as error:
        timings.errors.append(repr(error))


async def hold_class(server: Server, link: str, visitors: int, moves: int, pause: float) -> Timings:
    """Each visitor's moves are ``pause`` seconds apart, from a moment of their own."""
    timings, process = Timings(), psutil.Process(server.pid)
    attending = asyncio.gather(
        *(_attend(server, link, moves, pause, seed, timings) for seed in range(visitors))
    )
    while not attending.done():
        await asyncio.wait([attending], timeout=1)
        family = process, *process.children()
        timings.memory.append(sum(each.memory_info().rss for each in family) / 1e6)
    attending.result()
    return timings


def _floors() -> tuple[float, float]:
    """The one-slider app's median milliseconds for a lone visitor: by websocket, in Chromium."""
    with running(ONE_SLIDER) as server:
        by_socket = median(asyncio.run(hold_class(server, "/", 1, 15, 0.3)).moves)
        with chromium() as browser:
            page = open_page(browser, server.url)
            drawn = [move_slider(page, 0.4 + 0.06 * move)["settled"] for move in range(9)]
    return by_socket, median(drawn)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(1, 101), metavar="1-100")
    parser.add_argument(
        "--seconds", type=int, default=180, choices=range(10, 901), metavar="10-900"
    )
    parser.add_argument(
        "--page", default="/?seed={visitor}", help="{visitor} is their number; default: %(default)s"
    )
    arguments = parser.parse_args()
    by_socket, in_browser = _floors()
    with running() as server:
        moves = arguments.seconds // 10
        timings = asyncio.run(hold_class(server, arguments.page, arguments.visitors, moves, 10))

    print(
        f"{arguments.visitors} visitors, {len(timings.moves)} moves, {len(timings.errors)} errors"
    )
    for error in sorted(set(timings.errors)):
        print(f"  {error}")
    if timings.moves:
        middle, slow = np.percentile(timings.linear, [50, 95])
        print(f"Slowest opening, on a server just started: {max(timings.openings):,.0f} ms")
        print(f"Linear results: median {middle:,.0f} ms, 95% within {slow:,.0f} ms")
        print(f"  {slow / by_socket:.1f}× the floor by websocket, {by_socket:,.0f} ms")
        print(f"  {slow / in_browser:.1f}× the floor in Chromium, {in_browser:,.0f} ms")
        middle, slow = np.percentile(timings.moves, [50, 95])
        print(f"With the networks: median {middle:,.0f} ms, 95% within {slow:,.0f} ms")
        sixths = (f"{part[-1]:,.0f}" for part in np.array_split(timings.memory, 6) if len(part))
        print(f"Memory after each sixth of the run: {', '.join(sixths)} MB")
    raise SystemExit(bool(timings.errors))


if __name__ == "__main__":
    main()
