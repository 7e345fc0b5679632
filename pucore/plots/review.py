"""Figures of what a review measures."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from pucore.experiments.comparison.measured import groups
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.estimate import Interval
from pucore.plots import style
from pucore.plots.exhibit import GUIDE, Exhibit, band, short, titled
from pucore.plots.style import base_layout
from pucore.review.finds import Finds
from pucore.review.groups import GroupShare

_HEIGHT = 320
_CURVE_POINTS = 200


def review_pictures(comparison: Comparison, column: str | None) -> list[Exhibit]:
    """Who is being missed, by the groups of ``column``, and what further checks would find."""
    pictures, problem = [], comparison.problem
    if column and (shares := groups(problem, column)):
        caption = (
            "Measured by the random checks, with 95% intervals. The dotted line is the share over "
            "all rows, which every group would have if labeling were fair."
        )
        if problem.settings.case_control:
            caption += " The two samples' sizes set the level, so only compare the groups."
        figure = _shares(shares, column)
        pictures.append(Exhibit("missed", "Who is being missed", caption, figure))
    if (finds := comparison.expected_finds()) is not None:
        caption = (
            "The sum of LBE-Review's chances down its ranking, with a 95% band. The dotted line is "
            "checking rows at random."
        )
        title = "What the next checks would find"
        pictures.append(Exhibit("finds", title, caption, _finds(finds)))
    return pictures


def _shares(shares: Sequence[GroupShare], column: str) -> go.Figure:
    estimate, low, high = np.array(
        [(g.share.estimate, g.share.low, g.share.high) for g in shares]
    ).T
    labeled = sum(group.labeled for group in shares)
    overall = labeled / (labeled + sum(group.hidden.estimate for group in shares))
    places, color = np.arange(len(shares)), style.PROPENSITY
    ranges = go.Scatter(
        x=np.column_stack([low, high, np.full(len(low), np.nan)]).ravel(),
        y=places.repeat(3),
        mode="lines",
        line={"color": color, "width": 2},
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
    ends = [len(shares) - 0.5, -0.5]
    guide = go.Scatter(x=[overall] * 2, y=ends, mode="lines", line=GUIDE, hoverinfo="skip")
    layout = base_layout(
        height=_HEIGHT,
        margin={"t": 8},
        showlegend=False,
        xaxis=titled("Share of the positives that is labeled", range=[0, 1.03], tickformat=".0%"),
        yaxis=titled(
            short(column),
            tickvals=places,
            ticktext=[short(group.name, 24) for group in shares],
            range=ends,
            zeroline=False,
        ),
    )
    return go.Figure([guide, ranges, marks], layout)


def _finds(finds: Finds) -> go.Figure:
    """Up to where nine in ten of the positives are found, since the rest is a long flat tail."""
    expected, rows = finds.expected, len(finds.expected)
    reach = min(rows, max(100, int(np.searchsorted(expected, 0.9 * expected[-1])) + 1))
    k = np.unique(np.geomspace(1, reach, _CURVE_POINTS).round()).astype(int)
    at_random = [0, expected[-1] * reach / rows]
    traces = [
        band(k, finds.low[k - 1], finds.high[k - 1], style.POSITIVE),
        go.Scatter(x=[0, reach], y=at_random, mode="lines", line=GUIDE, hoverinfo="skip"),
        go.Scatter(
            x=k,
            y=expected[k - 1],
            mode="lines",
            line={"color": style.POSITIVE, "width": 3},
            hovertemplate="About %{y:,.0f} in the next %{x:,}<extra></extra>",
        ),
    ]
    return _from_zero(traces, "Rows checked from the top of the ranking", "Positives found")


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
