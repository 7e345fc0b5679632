"""Shows figures in place.

``st.plotly_chart`` is remounted whenever its figure changes, so it blinks. These components keep
their elements and redraw them. Their other halves are the scripts in ``assets``.
"""

import functools
import zlib
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode

import plotly
import streamlit as st
from plotly.graph_objects import Figure
from plotly.io.json import to_json_plotly
from streamlit.components.v1 import declare_component

from dashboard.state import last_address, restore_address
from dashboard.styles import ASSETS
from pucore.plots.panels import Panel, as_cards, shared_legend
from pucore.plots.replay import Replay
from pucore.plots.style import INK, PAPER, TEMPLATE

DEFAULT_HEIGHT = 380
_PLOTLY = Path(plotly.__file__).with_name("package_data")


def _served(folder: Path, pattern: str) -> str:
    """Have Streamlit serve a folder, as it does on any host. The path changes with the files."""
    stamps = [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.glob(pattern))]
    name = f"files_{zlib.crc32(repr(stamps).encode()):08x}"
    return f"component/{declare_component(name, path=folder).name}"


@functools.cache
def _component(script: str) -> Any:
    # The page's own scripts are relative to the address that it was loaded from, and so are ours.
    loader = f"""
        const base = performance.getEntriesByType("navigation")[0]?.name ?? location.href;
        window.pucorePlotly = new URL("{_served(_PLOTLY, "plotly.min.js")}/plotly.min.js", base);
        const module = await import(new URL("{_served(ASSETS, "*.js")}/{script}.js", base));
        export default module.default;
    """
    # Plotly's own style sheet cannot reach into a shadow root.
    return st.components.v2.component(f"pucore_{script}", js=loader, isolate_styles=False)


def mount(script: str, key: str, data: Mapping[str, Any], **callbacks: Any) -> Any:
    """Hand ``data`` to the default export of ``assets/<script>.js``."""
    payload = to_json_plotly({**data, "ink": INK, "paper": PAPER}, engine="json")
    return _component(script)(key=key, data={"json": payload}, **callbacks)


def _listener(key: str, handle: Callable[[Any], None]) -> Callable[[], None]:
    """Handles each of a component's reports once, in order; see ``reporter`` in drawing.js."""

    def callback() -> None:
        for time, report in st.session_state[key].report or ():
            if time > st.session_state.get("last_report", 0):
                st.session_state["last_report"] = time
                handle(report)

    return callback


def _as_dict(figure: Figure | Mapping[str, Any]) -> dict[str, Any]:
    """A figure as plain data, in the house style whatever template it came with."""
    spec = figure.to_dict() if isinstance(figure, Figure) else figure
    return {**spec, "layout": {**spec.get("layout", {}), "template": TEMPLATE}}


def show_chart(
    figure: Figure | Mapping[str, Any],
    key: str,
    *,
    alt: str = "",
    on_lasso: Callable[[list[list[float]]], None] | None = None,
    min_width: int = 0,
) -> None:
    """Show a figure at the page's width and its own ``layout.height``.

    ``key`` is unique on the page, and names the saved image. ``alt`` describes the figure to a
    screen reader. ``on_lasso`` gets the corners of each outline that the visitor draws. On a page
    narrower than ``min_width`` the figure scrolls.
    """
    spec = _as_dict(figure)
    spec["layout"].setdefault("height", DEFAULT_HEIGHT)
    data = {"figure": spec, "alt": alt, "name": key, "lasso": on_lasso is not None}
    data["minWidth"] = min_width
    if on_lasso is None:
        mount("chart", key, data)
    else:
        mount("chart", key, data, on_report_change=_listener(key, on_lasso))


def show_panels(
    panels: Sequence[Panel],
    key: str,
    *,
    columns: int = 4,
    on_drawn: Callable[[], None] | None = None,
    on_click: Callable[[list[float]], None] | None = None,
    lead_in: Sequence[Sequence[Panel]] = (),
) -> None:
    """Show pictures of the plane as a grid of cards over one legend; fewer columns if narrow.

    A pending panel keeps its last picture, dimmed. ``on_drawn`` is called once the browser has
    first painted the cards, and ``on_click`` with each place that is clicked. The frames of
    ``lead_in`` are played first.
    """
    sources: dict[str, int] = {}
    data: dict[str, Any] = {"panels": as_cards(panels, sources), "columns": columns}
    data |= {"leadIn": [as_cards(frame, sources) for frame in lead_in], "sources": list(sources)}
    data |= {"legend": shared_legend(panels), "announce": on_drawn is not None}
    data["clickable"] = on_click is not None
    listener = on_click and _listener(key, on_click)
    mount("panels", key, data, on_drawn_change=on_drawn, on_report_change=listener)


def show_sketch(script: str, data: Mapping[str, Any], on_change: Callable[[Any], None]) -> None:
    """Show one of the components that are drawn on. ``on_change`` gets all that has been drawn."""
    mount(script, script, data, on_report_change=_listener(script, on_change))


def keep_explore_address() -> None:
    """On another page, have the browser's tab hold Explore's address, to outlast a reload."""
    data = {"address": urlencode(last_address("explore"), doseq=True)}
    restore = _listener("memory", lambda text: restore_address("explore", parse_qs(text)))
    with st.container(key="memory-script"):
        mount("memory", "memory", data, on_report_change=restore)


def show_replay(replay: Replay, key: str, iteration: int, on_stop: Callable[[int], None]) -> None:
    """Show a player for a recorded fit. Only the iteration at which it stops reruns the page."""
    sources: dict[str, int] = {}
    data: dict[str, Any] = {"frames": [as_cards(frame, sources) for frame in replay.frames]}
    data |= {"sources": list(sources), "legend": shared_legend(replay.frames[0])}
    data["first"] = bisect_left(replay.iterations, iteration)
    data["curve"] = _as_dict(replay.likelihood_figure())
    mount("player", key, data, on_report_change=_listener(key, on_stop))


def show_maps(data: Mapping[str, Any], key: str, on_click: Callable[[list[int]], None]) -> None:
    """Show grids of buttons, as in ``assets/maps.js``. ``on_click`` gets row, column and grid."""
    mount("maps", key, data, on_report_change=_listener(key, on_click))


def offer_images(figures: Mapping[str, Figure], key: str) -> None:
    """Show a row of buttons for each titled figure, which save it as PNG or SVG."""
    rows = [
        {"title": title, "name": "-".join(["pucore", *title.lower().split()])}
        | {"figure": _as_dict(figure)}
        for title, figure in figures.items()
    ]
    mount("save", key, {"figures": rows})
