"""Figures of what a review measures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pucore.metrics.estimate import Interval
from pucore.plots import style
from pucore.plots.style import band, base_layout, reference_line
from pucore.review.expected_finds import ExpectedFinds
from pucore.review.view import Review

_HEIGHT = 320
_CURVE_POINTS = 200
_LEGEND = {"y": 1, "traceorder": "reversed"}


def finds_to_expect(finds: ExpectedFinds) -> go.Figure:
    """The positives that further checks should find, up to nine in ten of them."""
    expected, rows = finds.expected, len(finds.expected)
    reach = min(rows, max(100, int(np.searchsorted(expected, 0.9 * expected[-1])) + 1))
    k = np.unique(np.geomspace(1, reach, _CURVE_POINTS).round()).astype(int)
    traces = [
        band(k, finds.low[k - 1], finds.high[k - 1], style.POSITIVE),
        reference_line([0, reach], [0, expected[-1] * reach / rows], "Checking at random"),
        _curve("Expected", k, expected[k - 1], "About %{y:,.0f} in the next %{x:,}"),
    ]
    return _from_zero(traces, "Rows checked from the top of the ranking", "Positives found")


def finds_so_far(review: Review, left: float | None) -> go.Figure:
    """The positives found so far. With the number ``left``, it shows random checking too."""
    screened = [asked.row for asked in review.screened]
    answered = [check.row for check in review.checks if check.answer]
    others = pd.unique(np.array(answered, int)[~np.isin(answered, screened)])
    # Screened rows and other checks are listed apart, so merge them into the order of checking.
    before = np.clip([asked.place - k for k, asked in enumerate(review.screened)], 0, len(others))
    order = np.insert(others, before.astype(int), screened)
    order = order[order >= 0]
    order = order[review.checked[order]]
    found, checks = np.append(0, np.cumsum(review.verdicts[order])), len(order)
    k = np.unique(np.linspace(0, checks, 2 * _CURVE_POINTS).round()).astype(int)
    traces = [_curve("Found", k, found[k], "%{y:,.0f} in %{x:,} checks")]
    if left is not None:
        by_chance = (found[-1] + left) * checks / np.sum(review.unlabeled | review.checked)
        at_random = reference_line([0, checks], [0, by_chance], "Checking at random")
        traces.insert(0, at_random | {"hovertemplate": traces[0]["hovertemplate"]})
    ranges = {"xaxis_range": [0, max(checks, 10)], "yaxis_range": [0, max(1.08 * found[-1], 5)]}
    return _from_zero(traces, "Checks", "Positives found").update_layout(height=250, **ranges)


def count_interval_figure(history: Mapping[int, Interval], planned: int) -> go.Figure:
    """The count and its interval against the number of random verdicts, up to those ``planned``."""
    history = history if len(history) > 1 else dict.fromkeys((0, planned), history[0])
    n, counts = list(history), list(history.values())
    traces = [
        band(n, [c.low for c in counts], [c.high for c in counts], style.POSITIVE),
        _curve("", n, [count.estimate for count in counts], "About %{y:,.0f} after %{x:,}"),
    ]
    top = 1.6 * max(count.high for count in counts[len(counts) // 2 :])
    top = min(top, 1.05 * max(count.high for count in counts))
    figure = _from_zero(traces, "Random checks", "Hidden positives")
    ranges = {"xaxis_range": [0, planned], "yaxis_range": [0, max(top, 1)]}
    return figure.update_layout(height=240, showlegend=False, **ranges)


def _curve(name: str, x: Any, y: Any, hover: str) -> dict[str, Any]:
    look = {"mode": "lines", "line": {"color": style.POSITIVE, "width": 3}}
    return {"name": name, "x": x, "y": y, "hovertemplate": f"{hover}<extra></extra>", **look}


def _from_zero(traces: list[dict[str, Any]], across: str, up: str) -> go.Figure:
    x, y = ({"title": text, "rangemode": "tozero", "tickformat": ",~r"} for text in (across, up))
    layout = base_layout(height=_HEIGHT, margin={"t": 8}, xaxis=x, yaxis=y)
    return go.Figure(traces, layout | {"showlegend": True, "legend": _LEGEND})
