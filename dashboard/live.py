"""The route that answers ``assets/stage.js`` with frames, so that pictures can follow a drag.

Streamlit reruns a page only when a control is let go, and slowly. So a page opens a ``Channel``,
and its browser posts each setting here, as a link with the channel's ticket.
"""

import asyncio
import json
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs
from weakref import WeakValueDictionary

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from dashboard.jobs import for_request
from dashboard.widget_state import Query
from pucore._core.errors import InputError
from pucore._core.interrupt import Stopped

FAULT = (
    "This page ran into a fault in pucore. Change a setting or reload to go on; "
    "the details are in the terminal that runs the dashboard."
)
_MOST_BYTES = 32_000  # the longest link is half of this
_CHANNELS: "WeakValueDictionary[str, Channel]" = WeakValueDictionary()
_DRAGGING = asyncio.Lock()
_SETTLING: set["asyncio.Future[None]"] = set()


@dataclass(eq=False)
class Channel:
    """One visitor's way to the frame that ``draw`` makes of a link. It ends with the session.

    The ticket is secret, since ``draw`` may know the visitor's table. Only the ``newest`` request
    is worked on, and two threads are enough for it and for one that has yet to stop.
    """

    draw: Callable[[Query], Any]
    ticket: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    newest: int = 0
    threads: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(2))

    def __post_init__(self) -> None:
        _CHANNELS[self.ticket] = self


def frame_json(draw: Callable[[Query], Any], query: Query) -> str:
    """The frame of a link. With the parameter ``slow``, its first waiting job is done first."""
    try:
        frame = draw(query)
        if "slow" in query and frame.waiting:
            frame.waiting[0]()
            frame = draw(query)
        return json.dumps(frame.data())
    except InputError as error:
        return json.dumps({"error": str(error)})
    except Exception:
        logging.getLogger(__name__).exception("A picture failed")
        return json.dumps({"error": FAULT})


async def _take_turn(query: Query, held: AsyncExitStack) -> None:
    """Drags are served one at a time, and wait for the pictures of hands that have stopped."""
    if "moving" in query:
        await held.enter_async_context(_DRAGGING)
        if _SETTLING:
            await asyncio.wait(_SETTLING, timeout=1)
    elif "slow" not in query:
        _SETTLING.add(done := asyncio.get_running_loop().create_future())
        done.add_done_callback(_SETTLING.remove)
        held.callback(done.set_result, None)


async def _answer(request: Request) -> Response:
    size = request.headers.get("content-length", "")
    if not size.isdecimal() or int(size) > _MOST_BYTES:
        return PlainTextResponse("Those settings are more than a link can hold.", 413)
    try:
        query = parse_qs((await request.body()).decode(errors="replace"))
        channel, turn = _CHANNELS[query["ticket"][0]], int(query["turn"][0])
    except (KeyError, ValueError, ClientDisconnect):
        return PlainTextResponse("The server no longer knows this page. Reload it.", 410)
    channel.newest = max(channel.newest, turn)
    left = asyncio.ensure_future(request.receive())  # after the body, only a disconnection comes

    def work() -> Response:
        with suppress(Stopped), for_request(lambda: channel.newest == turn and not left.done()):
            return Response(frame_json(channel.draw, query), media_type="application/json")
        return Response(status_code=204)

    async with AsyncExitStack() as held:
        held.callback(left.cancel)
        await _take_turn(query, held)
        return await asyncio.wrap_future(channel.threads.submit(work))


# The path may begin with any base path.
ROUTES = [Route("/{base:path}live-frame", _answer, methods=["POST"])]
