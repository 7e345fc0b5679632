"""Configures Streamlit's server, and serves the scripts that draw the charts."""

import contextlib
import functools
import gc
import gzip
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit import net_util

from dashboard.pages import load_page
from dashboard.styles import ASSETS

_FOLDER = Path(__file__).parent
_OPTIONS = {
    "server.headless": True,  # no prompt for an email address; we open the browser ourselves
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 250,
    "server.maxMessageSize": 500,
    "server.websocketPingInterval": 20,  # notices a dropped connection, which ends its work
    "browser.gatherUsageStats": False,
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,  # the message looks up the machine's public address
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # a full collection after every move stalls all visitors
}


def _flattened(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}.{name}")
        else:
            yield f"{prefix}.{name}", value


@functools.cache
def _plotly_js(compressed: bool) -> bytes:
    script = (resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(script, 6) if compressed else script


def _send_plotly(request: Request) -> Response:
    """Compressed once for a class on a shared network; as it is for this machine."""
    local = request.client is not None and request.client.host in ("127.0.0.1", "::1")
    compressed = not local and "gzip" in request.headers.get("accept-encoding", "")
    headers = {
        "Content-Encoding": "gzip" if compressed else "identity",
        "Cache-Control": "private, max-age=86400",
    }
    return Response(_plotly_js(compressed), media_type="text/javascript", headers=headers)


def _script_route(path: Path) -> Route:
    def send(_: Request) -> Response:
        headers = {"Cache-Control": "no-cache"}
        return Response(path.read_bytes(), media_type="text/javascript", headers=headers)

    return Route(f"/assets/{path.name}", send)


def _warm_up() -> None:
    """Import the library while the browser is still starting."""
    load_page("explore")
    gc.freeze()  # modules live for ever, so collections need not walk them


def serve(address: str, port: int, *, open_browser: bool) -> None:
    """Run the server in this thread until it is interrupted."""
    everywhere = address in ("0.0.0.0", "::")
    host = "localhost" if everywhere else f"[{address}]" if ":" in address else address
    url = f"http://{host}:{port}"

    @contextlib.asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        threading.Thread(target=_warm_up, daemon=True).start()
        others = f" Others reach it at this machine's address, port {port}." if everywhere else ""
        print(f"pucore is running at {url} (Ctrl+C stops it).{others}", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield

    # Before it refuses a connection from a foreign page, Streamlit would ask outside hosts
    # for this machine's addresses. No option turns that off.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

    # A fit would otherwise hold up each message to any browser by Python's usual 5 ms.
    sys.setswitchinterval(0.0005)

    theme = tomllib.loads((_FOLDER / "theme.toml").read_text(encoding="utf-8"))
    options = {**_OPTIONS, **dict(_flattened(theme, "theme"))}
    routes = [Route("/assets/plotly.js", _send_plotly)]
    routes += map(_script_route, ASSETS.glob("*.js"))
    app = st.App(_FOLDER / "app.py", routes=routes, lifespan=lifespan)
    with contextlib.suppress(KeyboardInterrupt):
        app.run(config={**options, "server.address": address, "server.port": port})
