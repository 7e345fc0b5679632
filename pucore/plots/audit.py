"""Figures of an audit: the two precision-recall curves, and the groups."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from pucore.auditing.result import Audit, AuditedGroup
from pucore.plots import style
from pucore.review.audit.estimates import AuditFigure

_SHARE = {"tickformat": ".0%", "hoverformat": ".0%", "range": [0, 1.02]}


def precision_recall_curves(audit: Audit) -> Figure:
    """The curve on the labels, and the real one with its band. Marks show the threshold."""
    labels, ranges, metrics = audit.on_labels, audit.ranges, audit.metrics
    curves = {
        "On the labels": (labels["curve_recall"][0], labels["curve_precision"][0], style.MUTED)
    }
    traces = []
    if "curve_recall" in ranges and not np.isnan(recall := ranges["curve_recall"][0]).any():
        precision, low, high = ranges["curve_precision"]
        curves["Really"] = recall, precision, style.BLUE
        traces.append(style.band(recall, low, high, style.BLUE))
    for field, (name, (x, y, color)) in zip(
        ("on_labels", "estimate"), curves.items(), strict=False
    ):
        line = {"color": color, "width": 3, "dash": "dot" if field == "on_labels" else None}
        traces.append({"name": name, "x": x, "y": y, "mode": "lines", "line": line})
        at = {"x": [getattr(metrics["recall"], field)], "y": [getattr(metrics["precision"], field)]}
        mark = {"size": 13, "color": color, "line": {"color": style.PAPER, "width": 2}}
        traces.append(at | {"name": "At the threshold", "marker": mark, "showlegend": False})
    axes = {
        "xaxis": _SHARE | {"title": "Recall: positives that are flagged"},
        "yaxis": _SHARE | {"title": "Precision: flags that are right"},
    }
    return Figure(traces, style.base_layout(height=380, showlegend=True, **axes))


def _intervals(
    figures: Sequence[AuditFigure], shift: float, color: str, **more: Any
) -> list[dict[str, Any]]:
    """A line for each interval, a dot for its estimate, and a ring for the labels' own figure."""
    places = np.arange(len(figures)) + shift
    on_labels, estimates, low, high = 100 * np.array(list(map(astuple, figures))).T
    ends = np.column_stack([low, high, np.nan * low]).ravel()
    line = {"x": ends, "y": places.repeat(3), "mode": "lines", "line": {"color": color, "width": 3}}
    mark = {"y": places, "mode": "markers", "showlegend": False, "hovertemplate": "%{x:.0f}"}
    ring = {"size": 11, "color": style.MUTED, "symbol": "circle-open", "line": {"width": 2}}
    return [
        line | {"hoverinfo": "skip"} | more,
        more | mark | {"x": estimates, "marker": {"size": 10, "color": color}},
        more | mark | {"x": on_labels, "marker": ring, "name": "Flagged, by the labels"},
    ]


def group_chart(groups: Sequence[AuditedGroup], names: Sequence[str]) -> Figure:
    """Each group's rates on the left, and their gaps to everyone else on the right."""
    flags = not all(np.isnan(group.recall.on_labels) for group in groups)
    kinds = [("label_rate", "Labeled", style.PROPENSITY), ("recall", "Flagged", style.BLUE)]
    traces = []
    for index, (kind, name, color) in enumerate(kinds[: 1 + flags]):
        shift = flags * (0.36 * index - 0.18)
        traces += _intervals([getattr(g, kind) for g in groups], shift, color, name=name)
        gaps = [getattr(g, f"{kind}_gap") for g in groups]
        traces += _intervals(gaps, shift, color, name=name, xaxis="x2", showlegend=False)
    traces[-1]["showlegend"] = flags
    rows = {"tickvals": list(range(len(names))), "range": [len(names) - 0.5, -0.5]}
    rows["ticktext"] = [style.short_label(name, 28) for name in names]
    gap = {"title": "Gap to the rest,<br>in points", "rangemode": "tozero", "tickangle": 0}
    share = {"title": "Share of its<br>positives, %", "range": [0, 102], "tickangle": 0}
    layout = style.base_layout(
        height=150 + (34 + 14 * flags) * len(groups),
        showlegend=True,
        xaxis=share | {"domain": [0, 0.46]},
        xaxis2=gap | {"domain": [0.55, 1], "zerolinecolor": style.MUTED, "zerolinewidth": 2},
        yaxis=rows | {"zeroline": False, "showgrid": False},
    )
    return Figure(traces, layout)
