"""Shows Plotly figures in place.

``st.plotly_chart`` is remounted whenever its figure changes, so it blinks. These components keep
their element and hand each new figure to ``Plotly.react``.
"""

import functools
from collections.abc import Mapping
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure
from plotly.io.json import to_json_plotly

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
