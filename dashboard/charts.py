"""Shows Plotly figures in place.

``st.plotly_chart`` is remounted whenever its figure changes, so it blinks. These components keep
their element and hand each new figure to ``Plotly.react``.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure
from plotly.io.json import to_json_plotly

from pucore.plots.panels import Panel, plane_axes, plane_images, shared_legend
from pucore.plots.style import INK, PAPER, TEMPLATE

DEFAULT_HEIGHT = 380


@functools.cache
def _component(script: str) -> Any:
    loader = f"""
        const module = await import(new URL("assets/{script}.js", location.href));
        export default module.default;
    """
    # Plotly's own style sheet cannot reach into a shadow root.
    return st.components.v2.component(f"pucore_{script}", js=loader, isolate_styles=False)


def mount(script: str, key: str, data: Mapping[str, Any], **callbacks: Any) -> Any:
    """Hand ``data`` to the default export of ``assets/<script>.js``."""
    payload = to_json_plotly({**data, "ink": INK, "paper": PAPER}, engine="json")
    return _component(script)(key=key, data={"json": payload}, **callbacks)


def as_dict(figure: Figure | Mapping[str, Any]) -> dict[str, Any]:
    """A figure as plain data, in the house style whatever template it came with."""
    spec = figure.to_dict() if isinstance(figure, Figure) else figure
    return {**spec, "layout": {**spec.get("layout", {}), "template": TEMPLATE}}


def show_chart(figure: Figure | Mapping[str, Any], key: str, *, alt: str = "") -> None:
    """Show a figure at the page's width and its own ``layout.height``.

    ``key`` is unique on the page, and names the saved image. ``alt`` describes the figure to a
    screen reader.
    """
    spec = as_dict(figure)
    spec["layout"].setdefault("height", DEFAULT_HEIGHT)
    mount("chart", key, {"figure": spec, "alt": alt, "name": key})


def show_panels(panels: Sequence[Panel], key: str, *, columns: int = 4, **callbacks: Any) -> None:
    """Show pictures of the plane as a grid of cards over one legend; fewer columns if narrow.

    A pending panel keeps its last picture, dimmed. ``on_drawn_change`` is called once the browser
    has drawn the cards.
    """
    sources = list(dict.fromkeys(image for panel in panels for image in panel.images))
    cards = []
    for panel in panels:
        images = plane_images(panel.plane, map(sources.index, panel.images))
        words = ("key", "title", "value", "note", "warnings", "pending")
        cards.append(
            {word: getattr(panel, word) for word in words}
            | {"data": panel.traces, "layout": plane_axes(panel.plane) | {"images": images}}
        )
    data = {"cards": cards, "sources": sources, "legend": shared_legend(panels)}
    mount("panels", key, data | {"columns": columns, "announce": bool(callbacks)}, **callbacks)
