"""Draws panels with Plotly, for a notebook, a saved image or a report."""

import textwrap
from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from PIL import Image
from plotly.graph_objects import Figure
from scipy.special import expit, logit

from pucore._core.arrays import Array
from pucore.experiments.plane_grid import Plane
from pucore.plots import style
from pucore.plots.layers import (
    ColorScale,
    Heatmap,
    Marker,
    Panel,
    Points,
    Style,
    new_axes,
    shared_legend,
)

_TITLE_HEIGHT, _GAP, _LINE, _LETTER = 52, 26, 22, 7  # pixels; the last two are of small type
_SCALE_HEIGHT = 58
_FINER = 10  # pixels of a field for each cell of the plane's grid, each way
# In pixels, on a panel that is 300 wide. Any other symbol has the size 4.5.
_MARKER_SIZES = {"square": 2.75, "diamond-open": 3.8, "x-thin": 3.5, "star": 12, "x": 11}
_FRAME = {
    **{"showline": True, "mirror": True, "linecolor": style.MUTED, "fixedrange": True},
    **{"showgrid": False, "zeroline": False, "automargin": False, "ticklabelstandoff": 2},
    **{"ticks": "outside", "ticklen": 4, "tickcolor": style.MUTED, "tickfont": {"size": 12}},
}


def side_by_side(panels: Sequence[Panel], columns: int = 4, *, panel_width: int = 300) -> Figure:
    """One figure in the data's units, with the panels in rows above the legend that they share."""
    columns = max(1, min(columns, len(panels)))
    rows, panel_height = max(1, ceil(len(panels) / columns)), 0.75 * panel_width
    axes = [(_axis(p.plane, 0, panel_width), _axis(p.plane, 1, panel_width)) for p in panels]
    # The room that the axes take below a panel and to its left.
    below, beside = (max((pair[index][1] for pair in axes), default=0) for index in (0, 1))
    own_axis = [new and index % columns > 0 for index, new in enumerate(new_axes(panels))]
    between, above = _GAP + beside * any(own_axis), below + _TITLE_HEIGHT
    width = columns * (panel_width + between) - between
    height = rows * (panel_height + above) - above

    traces, key, key_height = _key(shared_legend(panels), width, height, below)
    margin = {"l": beside, "r": _GAP, "t": _TITLE_HEIGHT, "b": below + key_height}
    layout = style.base_layout(
        width=width + beside + _GAP,
        height=height + margin["t"] + margin["b"],
        margin=margin | {"autoexpand": False},
        legend=key,
        images=[],
        annotations=[],
    )
    for index, (panel, ((across, _), (up, _))) in enumerate(zip(panels, axes, strict=True)):
        number = index + 1 if index else ""
        (x0, x1), (y0, y1), units = across["range"], up["range"], panel.plane.units
        left = index % columns * (panel_width + between) / width
        top = 1 - index // columns * (panel_height + above) / height
        right, bottom = min(1, left + panel_width / width), max(0, top - panel_height / height)
        if index % columns and not own_axis[index]:
            up |= {"showticklabels": False, "title": None}
        layout[f"xaxis{number}"] = across | {"domain": [left, right], "anchor": f"y{number}"}
        layout[f"yaxis{number}"] = up | {"domain": [bottom, top], "anchor": f"x{number}"}
        layout["annotations"] += _words(panel, left, top, panel_width)

        on_axes = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": False}
        on_axes["hoverinfo"] = "skip" if any(u.dated or u.names for u in units) else "x+y"
        traces.append(on_axes)  # Plotly leaves out axes that have no trace
        for layer in panel.layers:
            if isinstance(layer, Heatmap):
                place = {"xref": f"x{number}", "yref": f"y{number}", "x": x0, "y": y1}
                size = {"sizex": x1 - x0, "sizey": y1 - y0, "sizing": "stretch", "layer": "below"}
                layout["images"].append({"source": _sharp(layer).png(), **place, **size})
                continue
            if isinstance(layer, Points):
                xy = layer.xy
            else:  # a row of NaN parts each piece from the next
                gap = np.full((1, 2), np.nan)
                xy = np.vstack([gap, *(part for piece in layer.pieces for part in (piece, gap))])
            data = {"x": units[0].numbers(xy[:, 0]), "y": units[1].numbers(xy[:, 1])}
            traces.append(trace_of(layer.style, panel_width / 300) | data | on_axes)
    return Figure(traces, layout)


def trace_of(look: Style, zoom: float | None = None) -> dict[str, Any]:
    """An empty trace in a style. ``zoom`` scales its markers, which otherwise suit a legend."""
    trace = {"name": look.label, "x": [None], "y": [None], "mode": "markers", "showlegend": True}
    if isinstance(look, ColorScale):
        bar = {"orientation": "h", "thickness": 10, "lenmode": "pixels", "len": 260, "dtick": 0.5}
        bar |= {"x": 0, "xanchor": "left", "yanchor": "top", "xpad": 0, "ypad": 0}
        bar |= {"outlinewidth": 0, "tickfont": {"size": 12}}
        bar["title"] = {"text": look.label, "side": "top", "font": {"size": 12}}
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


def _words(panel: Panel, left: float, top: float, width: int) -> list[dict[str, Any]]:
    """The heading. Warnings show when it is hovered over, or fill a panel that is empty."""
    title, value, note = map(style.literal, (panel.title, panel.value, panel.note))
    lines = textwrap.wrap(" ".join(panel.warnings), width // _LETTER - 2, max_lines=width // 28)
    warning = "<br>".join(map(style.literal, lines))
    if warning and panel.layers:
        note += " (has a warning)"
    text = f'<b>{title}</b>  {value}<br><span style="font-size:12px">{note or " "}</span>'
    place = {"x": left, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left"}
    place |= {"align": "left", "showarrow": False}
    heading = {"text": text, "yanchor": "bottom", "hovertext": warning or None, **place}
    inside = {"text": warning, "yanchor": "top", "borderpad": 8, "font": {"size": 12}, **place}
    return [heading, inside] if warning and not panel.layers else [heading]


def _axis(plane: Plane, index: int, panel_width: int) -> tuple[dict[str, Any], float]:
    """An axis with its ticks and its name, and the room in pixels that they take beside it."""
    half, ticks = (plane.half_width, plane.half_height)[index], plane.ticks[index]
    longest = _LETTER * max((len(label) for _, label in ticks), default=0)
    upright = index == 0 and len(ticks) * longest > 0.85 * panel_width
    name = style.short_label(plane.axes[index], panel_width * (4 - index) // 4 // _LETTER)
    axis = {
        "range": plane.units[index].numbers(np.array([-half, half])).tolist(),
        "tickvals": plane.units[index].numbers(np.array([at for at, _ in ticks])).tolist(),
        "hoverformat": ".8~g",
        "ticktext": [style.literal(label) for _, label in ticks],
        "tickangle": -90 if upright else 0,
        "title": {"text": name, "font": {"size": 13}, "standoff": 6},
    }
    return _FRAME | axis, 2 * _LINE + (longest if index or upright else _LETTER)


def _key(
    looks: Sequence[Style], width: float, height: float, start: float
) -> tuple[list[dict[str, Any]], dict[str, Any], float]:
    """Traces, layout and height of a legend over colour bars, ``start`` below the panels."""
    traces = [trace_of(look) for look in looks]
    labels = [look.label for look in looks if not isinstance(look, ColorScale)]
    # Plotly measures text before the page's font applies to an image, so each entry's room is set.
    across = max(1, int(width / (2 * _LINE + _LETTER * max(map(len, labels), default=0))))
    legend = {"entrywidth": 1 / across - 1e-3, "entrywidthmode": "fraction", **style.FIXED_LEGEND}
    taken = _LINE * ceil((len(labels) + 1) / across) + _GAP / 2  # with room for a user's trace
    for trace in traces:
        if not trace["showlegend"]:
            trace["marker"]["colorbar"]["y"] = -(start + taken) / height
            taken += _SCALE_HEIGHT
    return traces, legend | {"y": -start / height, "yanchor": "top"}, taken


def _sharp(field: Heatmap) -> Heatmap:
    """The field on a finer grid. Its log-odds are interpolated, which keeps a steep rise steep."""

    def finer(grid: Array) -> Array:
        rows, columns = grid.shape
        size = _FINER * (columns - 1) + 1, _FINER * (rows - 1) + 1
        box = 0.5, 0.5, columns - 0.5, rows - 0.5
        image = Image.fromarray(grid.astype(np.float32))
        return np.asarray(image.resize(size, Image.Resampling.BILINEAR, box))

    values = expit(finer(logit(np.nan_to_num(field.values).clip(1e-9, 1 - 1e-9))))
    return Heatmap(field.style, values, None if field.opacity is None else finer(field.opacity))
