"""A class on one server: all open a page at once, then move a slider now and then, or drag it.

The visitors speak to the server as a browser would, since thirty browsers would leave it no
processor. A move therefore ends when the whole answer has arrived, with no drawing.
"""

import argparse
import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from benchmarks.serving import Server, running

_PATIENCE_SECONDS = 120
_KAPPAS = np.arange(0, 30.5, 0.5)
_RERUN = ForwardMsg.FINISHED_EARLY_FOR_RERUN
_THREADS = ThreadPoolExecutor(100)


def post(url: str, query: dict[str, Any]) -> bytes:
    """Ask a dashboard for a frame."""
    body = urlencode(query, doseq=True).encode()
    with build_opener(ProxyHandler({})).open(f"{url}/live-frame", body, _PATIENCE_SECONDS) as reply:
        return reply.read()


@dataclass
class Visitor:
    """One browser tab, as the server sees it. ``stage`` is what its controls were last told."""

    server: Server
    connection: Any
    link: str
    errors: list[str] = field(default_factory=list)
    stage: dict[str, Any] = field(default_factory=dict)
    page_hash: str = ""
    turn: int = 0

    async def ask(self, **changes: float) -> None:
        """Have Streamlit run the page, without waiting for the answer."""
        message, link = BackMsg(), urlsplit(self.link)
        state = message.rerun_script
        state.page_name, state.page_script_hash = link.path.strip("/"), self.page_hash
        state.query_string = urlencode(parse_qs(link.query) | changes, doseq=True)
        await self.connection.send(message.SerializeToString())

    async def run_page(self, **changes: float) -> None:
        """Ask, and read until the script has run to its end."""
        await self.ask(**changes)
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while True:
                message = ForwardMsg.FromString(await self.connection.recv())
                kind = message.WhichOneof("type")
                if kind == "navigation":
                    self.page_hash = message.navigation.page_script_hash
                elif kind == "delta":
                    self._note(message.delta.new_element)
                elif kind == "page_not_found":
                    self.errors.append("page not found")
                elif kind == "script_finished" and message.script_finished != _RERUN:
                    return

    def _note(self, element: Any) -> None:
        if element.bidi_component.component_name == "pucore_stage":
            self.stage = json.loads(json.loads(element.bidi_component.json)["json"])
        elif element.HasField("exception"):
            self.errors.append(element.exception.message)
        elif element.HasField("alert") and element.alert.format == Alert.ERROR:
            self.errors.append(element.alert.body)

    async def frame(self, **asked: Any) -> dict[str, Any]:
        self.turn += 1
        query = parse_qs(self.stage["link"]) | {"ticket": self.stage["ticket"], "turn": self.turn}
        reply = await asyncio.wrap_future(_THREADS.submit(post, self.server.url, query | asked))
        if "error" in (frame := json.loads(reply)):
            self.errors.append(frame["error"])
        return frame

    async def settle(self, **changes: float) -> tuple[float, float]:
        """Let go of a control. Gives the milliseconds until the linear results, and until all."""
        start, rerun = time.perf_counter(), asyncio.create_task(self.run_page(**changes))
        if not self.stage:
            await rerun
        frame = await self.frame(**changes)
        linear = time.perf_counter()
        while frame.get("waiting"):
            frame = await self.frame(slow=1, **changes)
        await rerun
        return 1000 * (linear - start), 1000 * (time.perf_counter() - start)

    async def drag(self, seconds: float, rng: np.random.Generator) -> list[float]:
        """Ask for pictures as fast as they come, none of them cached. Gives the time of each."""
        waits, end = [], time.perf_counter() + seconds
        while (start := time.perf_counter()) < end:
            await self.frame(kappa=round(rng.uniform(0, 30), 3), moving="kappa")
            waits.append(1000 * (time.perf_counter() - start))
        return waits


def dial(server: Server) -> Any:
    """An asynchronous context that holds a connection to the server."""
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    return connect(address, max_size=None, open_timeout=_PATIENCE_SECONDS, proxy=None)


@dataclass
class Timings:
    """Milliseconds for each opening, move and dragged frame, and megabytes each second."""

    openings: list[float] = field(default_factory=list)
    moves: list[float] = field(default_factory=list)
    linear: list[float] = field(default_factory=list)
    frames: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)


async def _attend(
    server: Server, link: str, moves: int, pause: float, seed: int, timings: Timings
) -> None:
    """Every third visitor drags all through the pauses."""
    rng = np.random.default_rng(seed)
    try:
        async with dial(server) as connection:
            visitor = Visitor(server, connection, link.format(visitor=seed), timings.errors)
            timings.openings.append((await visitor.settle())[1])
            start = time.monotonic() + rng.uniform(0, pause)
            for move, kappa in enumerate(rng.permutation(_KAPPAS)[:moves]):
                left = start + move * pause - time.monotonic()
                if seed % 3:
                    await asyncio.sleep(left)
                else:
                    timings.frames.extend(await visitor.drag(left, rng))
                linear, whole = await visitor.settle(kappa=kappa)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(1, 101), metavar="1-100")
    parser.add_argument(
        "--seconds", type=int, default=180, choices=range(10, 601), metavar="10-600"
    )
    parser.add_argument(
        "--page", default="/?seed={visitor}", help="{visitor} is their number; default: %(default)s"
    )
    arguments = parser.parse_args()
    with running() as server:
        moves = arguments.seconds // 10
        timings = asyncio.run(hold_class(server, arguments.page, arguments.visitors, moves, 10))

    print(
        f"{arguments.visitors} visitors, {len(timings.moves)} moves, {len(timings.errors)} errors"
    )
    for error in sorted(set(timings.errors)):
        print(f"  {error}")
    if timings.moves:
        print(f"Slowest opening, on a server just started: {max(timings.openings):,.0f} ms")
        for name, waits in {
            "Linear results": timings.linear,
            "With the networks": timings.moves,
            "A frame of a drag": timings.frames,
        }.items():
            middle, slow = np.percentile(waits, [50, 95])
            thirds = ", ".join(f"{np.median(part):,.0f}" for part in np.array_split(waits, 3))
            print(f"{name}: median {middle:,.0f} ms, 95% within {slow:,.0f}; by thirds {thirds}")
        sixths = (f"{part[-1]:,.0f}" for part in np.array_split(timings.memory, 6) if len(part))
        print(f"Memory after each sixth of the run: {', '.join(sixths)} MB")
    raise SystemExit(bool(timings.errors))


if __name__ == "__main__":
    main()
