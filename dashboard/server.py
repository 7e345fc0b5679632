"""Runs Streamlit's server with the dashboard's options."""

import contextlib
import gc
import re
import signal
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dashboard.live import ROUTES
from dashboard.owner import TOKEN, TokenToCookie
from dashboard.pages import load_page
from dashboard.patches import apply_patches
from dashboard.resources import read_config

_SCRIPT = re.compile(r"/component/[\w.]*files_[0-9a-f]{8}/")


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _cache_scripts(app: ASGIApp) -> ASGIApp:
    """Let browsers keep Plotly and our own scripts, whose paths change whenever they do."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_long_life(message: Message) -> None:
            if message.get("status") == 200:
                MutableHeaders(scope=message)["Cache-Control"] = "max-age=31536000, immutable"
            await send(message)

        await app(scope, receive, with_long_life if _SCRIPT.search(scope.get("path", "")) else send)

    return respond


def _warm_up() -> None:
    """Import the library while the browser is still starting."""
    load_page("explore")
    gc.freeze()  # modules live for ever, so collections need not walk them


def serve(address: str, port: int, base_path: str, open_browser: bool) -> None:
    """Run the server in this thread until it is interrupted."""
    everywhere, base_path = address in ("0.0.0.0", "::"), base_path.strip("/")
    host = "localhost" if everywhere else f"[{address}]" if ":" in address else address
    url = f"http://{host}:{port}/{base_path}".rstrip("/") + f"/?token={TOKEN}"

    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        threading.Thread(target=_warm_up, daemon=True).start()
        others = f" Others reach it at this machine's address, port {port}." if everywhere else ""
        if address in ("127.0.0.1", "localhost", "::1"):
            others = " To let others on your network reach it, add --address 0.0.0.0."
        print(f"pucore is running at {url} (Ctrl+C stops it).{others}")
        print("Keep the token in that address to yourself: it opens your reviews.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield

    apply_patches()
    # Exit as after Ctrl+C, so that the executors shut down and release their semaphores.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = dict(_flattened(read_config())) | {
        "server.address": address,
        "server.port": port,
        "server.headless": True,  # no prompt for an email address; we open the browser ourselves
        "global.developmentMode": False,
        "logger.hideWelcomeMessage": True,  # the message looks up the machine's public address
    }
    if base_path:
        options["server.baseUrlPath"] = base_path
    with contextlib.suppress(KeyboardInterrupt):
        middleware = [Middleware(TokenToCookie, port=port), Middleware(_cache_scripts)]
        script = Path(__file__).with_name("app.py")
        st.App(script, lifespan=lifespan, routes=ROUTES, middleware=middleware).run(config=options)
