"""The number of hidden positives as a function of the label rate, which labels cannot tell."""

from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from pucore.comparison.agreement import hidden_at, hidden_counts, lowest_label_rate
from pucore.comparison.result import Comparison
from pucore.plots import style
from pucore.plots.comparison import method_color
from pucore.plots.style import base_layout


def count_curve(comparison: Comparison) -> go.Figure:
    """The curve, with each method's guess on it."""
    labeled, guesses = comparison.s.sum(), hidden_counts(comparison)
    rates = {name: labeled / (labeled + count) for name, count in guesses.items()}
    lowest = max(lowest_label_rate(comparison), min(0.2, 0.8 * min(rates.values(), default=1)))
    across = np.linspace(lowest, 1, 120)
    curve = go.Scatter(
        x=across,
        y=hidden_at(comparison, across),
        mode="lines",
        line={"color": style.INK, "width": 2.5},
        showlegend=False,
        hovertemplate="If %{x:.0%} are labeled, about %{y:,.0f}<extra></extra>",
    )
    marks = [
        go.Scatter(
            x=[rates[name]],
            y=[count],
            name=comparison.outcome(name).title,
            mode="markers",
            marker={"size": 13, "color": method_color(comparison, name), "symbol": symbol},
            hovertemplate="guesses %{y:,.0f}",
        )
        for (name, count), symbol in zip(guesses.items(), cycle(style.SYMBOLS))
    ]
    layout = base_layout(
        height=360,
        showlegend=True,
        xaxis={"title": "If this share of the positives is labeled…", "tickformat": ".0%"},
        yaxis={"title": "…this many are hidden", "rangemode": "tozero", "tickformat": ",~r"},
    )
    return go.Figure([curve, *marks], layout)
