"""Draws panels with Plotly, for a notebook, a saved image or a report."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from pucore.plots import style
from pucore.plots.layers import ColorScale, Heatmap, Marker, Panel, Points, Style, shared_legend

_TITLE_HEIGHT, _GAP = 56, 16
_ENTRY_WIDTH, _ENTRY_HEIGHT, _SCALE_HEIGHT = 150, 22, 64
# In pixels, on a panel that is 300 wide. Any other symbol has the size 4.5.
_MARKER_SIZES = {"square": 2.75, "diamond-open": 3.8, "x-thin": 3.5, "star": 12, "x": 11}


def side_by_side(panels: Sequence[Panel], columns: int = 4, *, panel_width: int = 300) -> Figure:
    """One figure with the panels in rows, above the legend that they share."""
    columns = max(1, min(columns, len(panels)))
    rows = max(1, ceil(len(panels) / columns))
    cell_width, cell_height = panel_width + _GAP, 0.75 * panel_width + _TITLE_HEIGHT
    width, height = columns * cell_width - _GAP, rows * cell_height

    traces = [trace_of(entry) for entry in shared_legend(panels)]
    entries, across = sum(trace["showlegend"] for trace in traces), width // _ENTRY_WIDTH
    below = max(_ENTRY_HEIGHT * ceil(entries / across) + _GAP, _SCALE_HEIGHT)
    # Plotly measures text before the page's font applies to an image, so each entry's room is set.
    legend = {"entrywidth": 1 / across - 1e-3, "entrywidthmode": "fraction"}
    layout = style.base_layout(
        width=width + 2 * _GAP,
        height=height + below,
        margin={"l": _GAP, "r": _GAP, "t": 0, "b": below, "autoexpand": False},
        legend={"y": 0, "yanchor": "top", **legend, **style.FIXED_LEGEND},
        plot_bgcolor=style.translucent(style.MUTED, 0.07),
        images=[],
        annotations=[],
    )
    for index, panel in enumerate(panels):
        number = index + 1 if index else ""
        x, y = panel.plane.half_width, panel.plane.half_height
        left = index % columns * cell_width / width
        bottom = (rows - 1 - index // columns) / rows
        right, top = min(1, left + panel_width / width), bottom + 0.75 * panel_width / height
        bare = {"visible": False, "fixedrange": True}
        layout[f"xaxis{number}"] = bare | {"range": [-x, x], "domain": [left, right]}
        layout[f"xaxis{number}"]["anchor"] = f"y{number}"
        layout[f"yaxis{number}"] = bare | {"range": [-y, y], "domain": [bottom, top]}
        layout[f"yaxis{number}"]["anchor"] = f"x{number}"
        layout["annotations"].append(_heading(panel, left, top))

        on_axes = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": False}
        traces.append(on_axes)  # Plotly leaves out axes that have no trace
        for layer in panel.layers:
            if isinstance(layer, Heatmap):
                place = {"xref": f"x{number}", "yref": f"y{number}", "x": -x, "y": y}
                size = {"sizex": 2 * x, "sizey": 2 * y, "sizing": "stretch", "layer": "below"}
                layout["images"].append({"source": layer.png(), **place, **size})
                continue
            if isinstance(layer, Points):
                xy = layer.xy
            else:  # a row of NaN parts each piece from the next
                gap = np.full((1, 2), np.nan)
                xy = np.vstack([gap, *(part for piece in layer.pieces for part in (piece, gap))])
            data = {"x": xy[:, 0].round(3), "y": xy[:, 1].round(3), "hoverinfo": "skip"}
            traces.append(trace_of(layer.style, panel_width / 300) | data | on_axes)
    if panels:
        layout["annotations"] += _axis_names(*panels[0].plane.axes)
    return Figure(traces, layout)


def trace_of(look: Style, zoom: float | None = None) -> dict[str, Any]:
    """An empty trace in a style. ``zoom`` scales its markers, which otherwise suit a legend."""
    trace = {"name": look.label, "x": [None], "y": [None], "mode": "markers", "showlegend": True}
    if isinstance(look, ColorScale):
        bar = {"orientation": "h", "thickness": 10, "lenmode": "pixels", "len": 260, "dtick": 0.5}
        bar |= {"x": 1, "xanchor": "right", "y": 0, "yanchor": "top", "outlinewidth": 0}
        bar["title"] = {"text": look.label, "side": "bottom", "font": {"size": 12}}
        scale = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": look.colors, "colorbar": bar}
        return trace | {"marker": scale, "showlegend": False}
    if isinstance(look, Marker):
        size = 9 if zoom is None else zoom * _MARKER_SIZES.get(look.symbol, 4.5)
        marker: dict[str, Any] = {"symbol": look.symbol, "color": look.color, "size": size}
        if look.symbol == "x-thin":  # it consists of its outline alone
            marker["line"] = {"color": look.color, "width": 1.5}
        return trace | {"marker": marker}
    line = {"color": look.color, "width": look.width, "dash": "5px,4px" if look.dashed else None}
    fill = {"fill": "toself", "fillcolor": look.fill} if look.fill else {}
    return trace | {"mode": "lines", "line": line, **fill}


def _heading(panel: Panel, left: float, top: float) -> dict[str, Any]:
    title, value, note = map(style.literal, (panel.title, panel.value, panel.note))
    if panel.warnings:
        note += " (has a warning)"
    text = f'<b>{title}</b>  {value}<br><span style="font-size:12px">{note}</span>'
    place = {"x": left, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left"}
    return {"text": text, "yanchor": "bottom", "align": "left", "showarrow": False, **place}


def _axis_names(*names: str) -> list[dict[str, Any]]:
    """The names of the axes, in two corners of the first panel."""
    look = {"xref": "x domain", "yref": "y domain", "showarrow": False, "font": {"size": 12}}
    look["bgcolor"] = style.PAPER
    # A saved image's font is wider than the one that Plotly measured, so the names keep a margin.
    across, up = map(style.literal, names)
    return [
        {"text": f"{across} →", "x": 0.95, "y": 0, "xanchor": "right", "yanchor": "bottom", **look},
        {"text": f"↑ {up}", "x": 0.05, "y": 1, "xanchor": "left", "yanchor": "top", **look},
    ]
