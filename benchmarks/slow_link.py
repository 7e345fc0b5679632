"""A slow link on loopback. A browser's own throttling does not delay every websocket message."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def slow_link(port: int, megabits: float = 1.6, round_trip: float = 0.1) -> Iterator[str]:
    """Relay to a port on loopback, and yield the relay's address.

    Scripts and fonts pass at full speed, as they would from the browser's cache.
    """

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, slow: list) -> None:
        chunks: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def deliver() -> None:
            with suppress(OSError):
                while (chunk := await chunks.get())[1]:
                    await asyncio.sleep(chunk[0] - time.monotonic())
                    sink.write(chunk[1])
                    await sink.drain()
            sink.close()

        delivery, free = asyncio.create_task(deliver()), 0.0
        with suppress(OSError):
            while data := await source.read(16_384):
                slow += [True] * (b"upgrade: websocket" in data[:4096].lower())
                free = max(free, time.monotonic()) + 8e-6 * len(data) / megabits * bool(slow)
                chunks.put_nowait((free + round_trip / 2 * bool(slow), data))
        chunks.put_nowait((0, b""))
        await delivery

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        slow: list[bool] = []
        with suppress(OSError, asyncio.CancelledError):
            theirs, to_them = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(carry(reader, to_them, slow), carry(theirs, writer, slow))
        writer.close()

    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop, ended = runner.get_loop(), asyncio.Event()
    started: list[asyncio.Server] = []
    listening = threading.Event()

    async def serve() -> None:
        started.append(await asyncio.start_server(relay, "127.0.0.1", 0))
        listening.set()
        await ended.wait()
        started[0].close()

    def run() -> None:
        with runner:
            runner.run(serve())

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    listening.wait()
    try:
        yield f"http://127.0.0.1:{started[0].sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(ended.set)
        thread.join(10)
