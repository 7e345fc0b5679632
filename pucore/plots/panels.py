"""A titled picture of the plane, and the Plotly figure that sets several side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from plotly.graph_objects import Figure

from pucore.experiments.window import Plane
from pucore.plots import style

Spec = dict[str, Any]  # a piece of a Plotly figure, as plain data

_PANEL_WIDTH, _TITLE_HEIGHT, _GAP = 300, 56, 16
_ENTRY_WIDTH, _ENTRY_HEIGHT, _SCALE_HEIGHT = 150, 22, 64


@dataclass(frozen=True)
class Panel:
    """A picture with its headline ``value``, a ``note`` below, and any reasons to doubt it.

    ``images`` cover the window, the last on top. ``legend`` holds traces without points.
    A ``pending`` panel stands in for a fit that is still running.
    """

    key: str
    title: str
    plane: Plane
    value: str = ""
    note: str = ""
    images: tuple[str, ...] = ()
    traces: tuple[Spec, ...] = ()
    legend: tuple[Spec, ...] = ()
    warnings: tuple[str, ...] = ()
    pending: bool = False


def plane_axes(plane: Plane, suffix: str = "", *, ticks: bool = False) -> Spec:
    """The two axes of the window: bare, or with ``ticks`` and titles at equal scales."""
    axes: Spec = {}
    for axis, half, title in zip(
        "xy", (plane.half_width, plane.half_height), plane.axes, strict=True
    ):
        look: Spec = {"visible": False}
        if ticks:
            title += "" if title in Plane.axes else " (rescaled)"
            look = {"title": {"text": style.literal(title)}, "showgrid": False, "zeroline": False}
            look |= {"constrain": "domain", "showline": True, "mirror": True}
        axes[f"{axis}axis{suffix}"] = {"range": [-half, half], "fixedrange": True, **look}
    if ticks:
        axes[f"yaxis{suffix}"]["scaleanchor"] = f"x{suffix}"
    return axes


def plane_images(plane: Plane, sources: Iterable[Any], suffix: str = "") -> list[Spec]:
    """Layout images that cover the window."""
    place = {
        "xref": f"x{suffix}",
        "yref": f"y{suffix}",
        "y": plane.half_height,
        "sizex": 2 * plane.half_width,
        "sizey": 2 * plane.half_height,
        "sizing": "stretch",
        "layer": "below",
    }
    # Of several images in exactly the same place, Plotly draws only the first.
    return [
        {"source": source, "x": 1e-6 * index - plane.half_width, **place}
        for index, source in enumerate(sources)
    ]


def shared_legend(panels: Iterable[Panel]) -> list[Spec]:
    """The panels' legend entries.

    Of those that look alike, the shortest name is kept: "Positive" covers "Labeled positive".
    """
    entries: dict[str, Spec] = {}
    for panel in panels:
        for entry in panel.legend:
            look = repr(entry.get("marker") or entry["line"])
            entries[look] = min(entries.get(look, entry), entry, key=lambda e: len(e["name"]))
    return list(entries.values())


def as_cards(panels: Sequence[Panel], sources: dict[str, int]) -> list[Spec]:
    """Panels as plain data for a browser. Each image is added to ``sources``, and so sent once."""
    kept = ("key", "title", "value", "note", "warnings", "pending", "traces")
    return [
        {name: getattr(panel, name) for name in kept}
        | {"images": [sources.setdefault(image, len(sources)) for image in panel.images]}
        | {"halfWidth": panel.plane.half_width, "axes": panel.plane.axes}
        for panel in panels
    ]


def _axis_names(plane: Plane) -> list[Spec]:
    """The names in two corners of the first panel."""
    look = {"xref": "x domain", "yref": "y domain", "showarrow": False, "font": {"size": 12}}
    look["bgcolor"] = style.PAPER
    # A saved image's font is wider than the one that Plotly measured, so the names keep a margin.
    across, up = map(style.literal, plane.axes)
    return [
        {"text": f"{across} →", "x": 0.95, "y": 0, "xanchor": "right", "yanchor": "bottom", **look},
        {"text": f"↑ {up}", "x": 0.05, "y": 1, "xanchor": "left", "yanchor": "top", **look},
    ]


def side_by_side(panels: Sequence[Panel], columns: int = 4) -> Figure:
    """One figure with the panels on shared axes, for a notebook or a saved image."""
    columns = max(1, min(columns, len(panels)))
    rows = max(1, -(-len(panels) // columns))
    cell_width, cell_height = _PANEL_WIDTH + _GAP, 0.75 * _PANEL_WIDTH + _TITLE_HEIGHT
    width, height = columns * cell_width - _GAP, rows * cell_height
    traces = shared_legend(panels)
    entries = sum(entry.get("showlegend", True) for entry in traces)
    across = width // _ENTRY_WIDTH
    below = max(_ENTRY_HEIGHT * -(-entries // across) + _GAP, _SCALE_HEIGHT)
    # Plotly measures text before the page's font applies to an image, so each entry's room is set.
    legend = {"entrywidth": 1 / across - 1e-3, "entrywidthmode": "fraction", "font": {"size": 12}}
    layout = style.base_layout(
        width=width + 2 * _GAP,
        height=height + below,
        margin={"l": _GAP, "r": _GAP, "t": 0, "b": below, "autoexpand": False},
        legend={"y": 0, "yanchor": "top", "itemclick": False, "itemdoubleclick": False, **legend},
        plot_bgcolor=style.translucent(style.MUTED, 0.07),
        images=[],
        annotations=[],
    )
    for index, panel in enumerate(panels):
        suffix = str(index + 1) if index else ""
        left = index % columns * cell_width / width
        bottom = (rows - 1 - index // columns) / rows
        top = bottom + 0.75 * _PANEL_WIDTH / height
        layout |= plane_axes(panel.plane, suffix)
        right = min(1, left + _PANEL_WIDTH / width)
        layout[f"xaxis{suffix}"] |= {"domain": [left, right], "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] |= {"domain": [bottom, top], "anchor": f"x{suffix}"}
        layout["images"] += plane_images(panel.plane, panel.images, suffix)
        title, value, note = map(style.literal, (panel.title, panel.value, panel.note))
        note += " (has a warning)" if panel.warnings else ""
        text = f'<b>{title}</b>  {value}<br><span style="font-size:12px">{note}</span>'
        layout["annotations"].append(
            {"text": text, "x": left, "y": top, "xref": "paper", "yref": "paper"}
            | {"xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False}
        )
        on_axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": False}
        traces += [trace | on_axes for trace in panel.traces or ({"type": "scatter"},)]
    layout["annotations"] += _axis_names(panels[0].plane) if panels else []
    return Figure(traces, layout)
