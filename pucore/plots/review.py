"""Figures of what a review measures."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from pucore.metrics.estimate import Interval
from pucore.plots import style
from pucore.plots.axes import GUIDE, band, short, titled
from pucore.plots.style import base_layout
from pucore.review.expected_finds import ExpectedFinds
from pucore.review.groups import GroupShare
from pucore.review.view import Review

_HEIGHT = 320
_CURVE_POINTS = 200
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "reversed"}


def group_shares(shares: Sequence[GroupShare]) -> go.Figure:
    """Each group's range, with a mark where there is an estimate."""
    estimate, low, high = np.array(
        [(g.share.estimate, g.share.low, g.share.high) for g in shares]
    ).T
    places, color = np.arange(len(shares)), style.PROPENSITY
    ranges = go.Scatter(
        x=np.column_stack([low, high, np.full(len(low), np.nan)]).ravel(),
        y=places.repeat(3),
        mode="lines",
        line={"color": color, "width": 3},
        hoverinfo="skip",
    )
    marks = go.Scatter(
        x=estimate,
        y=places,
        mode="markers",
        marker={"size": 11, "color": color},
        customdata=[(group.labeled, group.found) for group in shares],
        hovertemplate="%{x:.0%}: %{customdata[0]:,} labeled, and %{customdata[1]:,} found by "
        "checks<extra></extra>",
    )
    ends, names = [len(shares) - 0.5, -0.5], [short(group.name, 24) for group in shares]
    layout = base_layout(
        height=_HEIGHT,
        margin={"t": 8},
        showlegend=False,
        xaxis=titled("Share of the positives that is labeled", range=[0, 1.03], tickformat=".0%"),
        yaxis={"tickvals": places, "ticktext": names, "range": ends, "zeroline": False},
    )
    return go.Figure([ranges, marks], layout)


def finds_to_expect(finds: ExpectedFinds) -> go.Figure:
    """Up to where nine in ten of the positives are found, since the rest is a long flat tail."""
    expected, rows = finds.expected, len(finds.expected)
    reach = min(rows, max(100, int(np.searchsorted(expected, 0.9 * expected[-1])) + 1))
    k = np.unique(np.geomspace(1, reach, _CURVE_POINTS).round()).astype(int)
    at_random = [0, expected[-1] * reach / rows]
    traces = [
        band(k, finds.low[k - 1], finds.high[k - 1], style.POSITIVE),
        go.Scatter(x=[0, reach], y=at_random, mode="lines", line=GUIDE, name="Checking at random"),
        go.Scatter(
            x=k,
            name="Expected",
            y=expected[k - 1],
            mode="lines",
            line={"color": style.POSITIVE, "width": 3},
            hovertemplate="About %{y:,.0f} in the next %{x:,}<extra></extra>",
        ),
    ]
    figure = _from_zero(traces, "Rows checked from the top of the ranking", "Positives found")
    return figure.update_layout(showlegend=True, legend=_LEGEND)


def finds_so_far(review: Review, left: float | None) -> go.Figure:
    """The finds against the checks, beside checking at random if the number ``left`` is known."""
    screened = {turn.row for turn in review.screened}
    others = dict.fromkeys(c.row for c in review.checks if c.answer and c.row not in screened)
    # A turn's place tells how many of the other checks came before it.
    before = np.clip([turn.place - k for k, turn in enumerate(review.screened)], 0, len(others))
    order = np.insert(
        np.fromiter(others, int), before.astype(int), [t.row for t in review.screened]
    )
    order = order[order >= 0]
    order = order[review.checked[order]]
    found, checks = np.append(0, np.cumsum(review.verdicts[order])), len(order)
    k = np.unique(np.linspace(0, checks, 2 * _CURVE_POINTS).round()).astype(int)
    line = {"color": style.POSITIVE, "width": 3}
    traces = [go.Scatter(x=k, y=found[k], line=line, name="Found")]
    if left is not None:
        by_chance = (found[-1] + left) * checks / np.sum(review.unlabeled | review.checked)
        traces.insert(
            0, go.Scatter(x=[0, checks], y=[0, by_chance], line=GUIDE, name="Checking at random")
        )
    figure = _from_zero(traces, "Checks", "Positives found")
    figure.update_traces(mode="lines", hovertemplate="%{y:,.0f} in %{x:,} checks<extra></extra>")
    ranges = {"xaxis_range": [0, max(checks, 10)], "yaxis_range": [0, max(1.08 * found[-1], 5)]}
    return figure.update_layout(height=250, showlegend=True, legend=_LEGEND, **ranges)


def narrowing(history: Mapping[int, Interval], planned: int) -> go.Figure:
    """The count and its interval against the number of random verdicts, up to those ``planned``."""
    history = history if len(history) > 1 else dict.fromkeys((0, planned), history[0])
    n, counts = list(history), list(history.values())
    traces = [
        band(n, [c.low for c in counts], [c.high for c in counts], style.POSITIVE),
        go.Scatter(
            x=n,
            y=[count.estimate for count in counts],
            mode="lines",
            line={"color": style.POSITIVE, "width": 3},
            hovertemplate="About %{y:,.0f} after %{x:,}<extra></extra>",
        ),
    ]
    figure = _from_zero(traces, "Random checks", "Hidden positives")
    top = 1.6 * max(count.high for count in counts[len(counts) // 2 :])
    top = min(top, 1.05 * max(count.high for count in counts))
    return figure.update_layout(height=240, xaxis_range=[0, planned], yaxis_range=[0, max(top, 1)])


def _from_zero(traces: list[go.Scatter], across: str, up: str) -> go.Figure:
    x, y = (titled(text, rangemode="tozero", tickformat=",~r") for text in (across, up))
    layout = base_layout(height=_HEIGHT, margin={"t": 8}, showlegend=False, xaxis=x, yaxis=y)
    return go.Figure(traces, layout)
