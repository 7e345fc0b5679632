"""Shows figures, controls and pictures through components that are redrawn in place.

``st.plotly_chart`` is remounted whenever its figure changes, so it blinks. These components keep
their elements. Each is a script in ``assets``.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode

import plotly
import streamlit as st
from plotly.graph_objects import Figure
from plotly.io.json import to_json_plotly
from streamlit.components.v1 import declare_component

from dashboard.control import Control
from dashboard.frame import PageFrame
from dashboard.live import Channel
from dashboard.resources import ASSETS
from dashboard.widget_state import Query, last_address, restore_address
from pucore.plots.canvas import canvas_data
from pucore.plots.layers import Panel
from pucore.plots.style import INK, PAPER

_PLOTLY = Path(plotly.__file__).with_name("package_data")


def _served_path(folder: Path, pattern: str) -> str:
    """Have Streamlit serve a folder, as it does on any host. The path changes with the files."""
    stamps = [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.glob(pattern))]
    name = f"files_{zlib.crc32(repr(stamps).encode()):08x}"
    return f"component/{declare_component(name, path=folder).name}"


@cache
def _component(script: str) -> Any:
    plotly_path, assets_path = _served_path(_PLOTLY, "plotly.min.js"), _served_path(ASSETS, "*.js")
    # The page's own scripts are relative to the address that it was loaded from, and so are ours.
    loader = f"""
        const base = performance.getEntriesByType("navigation")[0]?.name ?? location.href;
        window.pucoreBase = base;
        window.pucorePlotly = new URL("{plotly_path}/plotly.min.js", base);
        const module = await import(new URL("{assets_path}/{script}.js", base));
        export default module.default;
    """
    # Plotly's own style sheet cannot reach into a shadow root.
    return st.components.v2.component(f"pucore_{script}", js=loader, isolate_styles=False)


def mount(
    script: str,
    key: str,
    data: Mapping[str, Any],
    on_report: Callable[[Any], None] | None = None,
    **callbacks: Any,
) -> None:
    """Show the component that ``assets/<script>.js`` exports, and hand it ``data``.

    ``on_report`` gets each report that the script sends by its ``reporter``, in order. The next
    report can stop it at any use of the session's state. It then gets the same report again.
    """

    def handle_new_reports() -> None:
        for time, report in st.session_state[key].report or ():
            if on_report and time > st.session_state.get(f"{key}-handled", 0):
                on_report(report)
                st.session_state[f"{key}-handled"] = time

    if on_report:
        callbacks["on_report_change"] = handle_new_reports
    payload = to_json_plotly({**data, "ink": INK, "paper": PAPER}, engine="json")
    _component(script)(key=key, data={"json": payload}, **callbacks)


def show_chart(figure: Figure, key: str, *, alt: str = "", min_width: int = 0) -> None:
    """Show a Plotly figure at the page's width and its own ``layout.height``.

    ``key`` is unique on the page, and names the saved image. ``alt`` describes the figure to a
    screen reader. On a page narrower than ``min_width`` the figure scrolls.
    """
    data = {"figure": figure.to_dict(), "alt": alt, "name": key, "minWidth": min_width}
    mount("chart", key, data)


def show_panels(panels: Sequence[Panel], key: str, columns: int) -> None:
    """Show pictures of the plane as a grid of cards over one legend; fewer columns if narrow."""
    mount("panels", key, canvas_data(panels) | {"columns": columns})


def live_channel(draw: Callable[[Query], PageFrame], source: object) -> Channel:
    """The visitor's channel. It is new, so that the browser asks again, if ``source`` is."""
    if (held := st.session_state.get("channel")) is None or held[0] != source:
        held = st.session_state["channel"] = source, Channel(draw)
    return held[1]


def show_stage(
    key: str,
    controls: Sequence[Control],
    link: Query,
    channel: Channel,
    on_move: Callable[[Query], None],
    on_click: Callable[[list[float]], None] | None = None,
    framed: bool = True,
) -> None:
    """Show controls at the values in ``link``, and if ``framed``, the channel's frames.

    ``on_move`` gets the changed parameters when a control is let go, and ``on_click`` each place
    that is clicked in a picture. It goes inside a container with the key "layout".
    """

    def handle(report: str | list[float]) -> None:
        if isinstance(report, str):
            on_move(parse_qs(report))
        elif on_click:
            on_click(report)

    data: dict[str, Any] = {"controls": list(map(vars, controls)), "link": urlencode(link, True)}
    data |= {"ticket": channel.ticket, "framed": framed, "clickable": on_click is not None}
    mount("stage", key, data | {"handled": st.session_state.get(f"{key}-handled", 0)}, handle)


def keep_explore_address() -> None:
    """On another page, save Explore's address in the browser's tab, to outlast a reload."""
    data = {"address": urlencode(last_address("explore"), doseq=True)}
    with st.container(key="address-script"):
        mount("explore_address", "address", data, partial(restore_address, "explore"))
