"""What all figures share: a colour-blind-safe palette, a base layout, and a few kinds of trace.

Backgrounds are transparent and the colours are mid-tones, so a figure suits a light page and a
dark one. Only ``INK`` and ``PAPER`` do not; the dashboard swaps them for its theme's colours.
"""

import html
from collections.abc import Iterable
from itertools import cycle
from typing import Any

INK = "#1b2333"  # text, and the line that matters most
PAPER = "#fffffe"  # the page behind the figure
MUTED = "#7d8799"
GRID = "rgba(125,135,153,0.2)"

# After Okabe and Ito's palette, with the blue lightened to show on a dark page.
BLUE, ORANGE, GREEN, PINK = "#1f83d1", "#e69500", "#009e73", "#cc79a7"
RED, SKY, VIOLET, OLIVE = "#d55e00", "#56b4e9", "#8465d6", "#a39a1c"
MAGENTA = "#c2357f"
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY, VIOLET, OLIVE)

POSITIVE, NEGATIVE, UNLABELED = BLUE, ORANGE, "#98a1b2"
POSTERIOR, PROPENSITY = BLUE, GREEN  # curves and bars of h and of η
# Viridis without its darkest end, which would vanish on a dark page.
ETA_COLORS = ("#54439a", "#3a6fa3", "#25988f", "#63c064", "#f2dc3a")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "star", "cross")

FONT = '"Source Sans", "Source Sans 3", "Helvetica Neue", Arial, sans-serif'
FIXED_LEGEND = {"font": {"size": 12}, "itemclick": False, "itemdoubleclick": False}

_METHOD_COLORS = {
    "oracle": INK,
    "naive": MUTED,
    "lbe-lf": BLUE,
    "lbe-mlp": GREEN,
    "lbe-review": MAGENTA,
    "lbe-lf-paper": SKY,
    "lbe-mlp-paper": "#62c4a3",
    "forest": "#4f9a2e",
    "nnpu": ORANGE,
    "upu": OLIVE,
    "pwe": "#d12f3f",
    "pusb": PINK,
    "ldce": VIOLET,
    "elkan-noto": "#1aa3a3",
}

_SPARE = ("#7a5195", "#e0407b", "#86b300", "#a9744f", "#5c7cfa", "#2f6f6f", *PALETTE[::-1])

_AXIS = {
    "gridcolor": GRID,
    "linecolor": GRID,
    "zerolinecolor": GRID,
    "automargin": True,
    "ticklabelstandoff": 6,
    "title": {"standoff": 8, "font": {"size": 15}},
}

_TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": FONT, "size": 15, "color": INK},
        "title": {"x": 0, "xref": "paper", "font": {"size": 17}},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": list(PALETTE),
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {
            "bgcolor": PAPER,
            "bordercolor": MUTED,
            "font": {"color": INK, "family": FONT, "size": 14},
        },
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": INK},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def base_layout(**layout: Any) -> dict[str, Any]:
    """A Plotly layout in the house style: ``go.Figure(traces, base_layout(height=320))``."""
    return {"template": _TEMPLATE, **layout}


def method_colors(names: Iterable[str]) -> dict[str, str]:
    """A different colour for each method. The common methods keep theirs in every figure."""
    colors = {name: _METHOD_COLORS.get(name, "") for name in names}
    spare = cycle(color for color in _SPARE if color not in colors.values())
    return {name: color or next(spare) for name, color in colors.items()}


def translucent(color: str, opacity: float) -> str:
    """A "#rrggbb" colour that lets the background through, for bands and fills."""
    return "rgba({},{},{},{})".format(*bytes.fromhex(color[1:]), opacity)


def reference_line(x: Any, y: Any, name: str = "") -> dict[str, Any]:
    """A dotted line to compare a curve with. It is in the legend only if it has a ``name``."""
    line = {"color": MUTED, "dash": "dot", "width": 1.5}
    hidden = {} if name else {"showlegend": False, "hoverinfo": "skip"}
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": line, **hidden}


def band(x: Any, low: Any, high: Any, color: str, opacity: float = 0.18) -> dict[str, Any]:
    """A trace that shades the area between two curves."""
    outline = {"x": [*x, *x[::-1]], "y": [*high, *low[::-1]], "mode": "none", "fill": "toself"}
    look = {"fillcolor": translucent(color, opacity), "showlegend": False, "hoverinfo": "skip"}
    return outline | look


def shortened(text: str, most: int) -> str:
    """A user's text on one line, and cut in the middle if it is too long."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def short_label(text: str, most: int) -> str:
    return literal(shortened(text, most))


def literal(text: object) -> str:
    """Escape a user's text so that Plotly shows it as typed: no tags, templates or TeX."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")
