"""The axes, labels and guides that the figures of a user's table share."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from pucore.comparison.result import Comparison
from pucore.plots import style
from pucore.plots.style import literal

GUIDE = {"color": style.MUTED, "dash": "dot", "width": 1.5}


def color_of(comparison: Comparison, name: str) -> str:
    return style.method_colors(outcome.name for outcome in comparison.outcomes)[name]


def short(text: str, most: int = 34) -> str:
    """A user's text as a label: literal, and cut in the middle if long."""
    text = " ".join(text.split())
    return literal(text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}")


def titled(text: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": text}, **axis}


def band(x: Any, low: Any, high: Any, color: str) -> go.Scatter:
    return go.Scatter(
        x=[*x, *x[::-1]],
        y=[*high, *low[::-1]],
        mode="lines",
        fill="toself",
        fillcolor=style.translucent(color, 0.18),
        line={"width": 0},
        showlegend=False,
        hoverinfo="skip",
    )


def named_rows(names: Sequence[str]) -> dict[str, Any]:
    """The layout for marks at 0, 1, 2… downwards. Names stand above them, to leave a phone room."""
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 3}
    look = {"showarrow": False, "font": {"size": 13}}
    axis = {"tickvals": list(range(len(names))), "showticklabels": False, "zeroline": False}
    return {
        "height": 80 + 40 * len(names),
        "annotations": [
            {"text": short(n, 48), "y": y, **place, **look} for y, n in enumerate(names)
        ],
        "yaxis": {**axis, "range": [len(names) - 0.6, -0.8], "fixedrange": True},
    }
