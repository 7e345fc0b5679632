"""Figures for a sweep's results on one data set and strategy."""

from itertools import cycle
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from pucore.data.shapes import SHAPES
from pucore.data.strategies import STRATEGIES
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep.summary import AXES, ERRORS, METRICS, Winner, winners
from pucore.experiments.trial import method_title
from pucore.plots import style
from pucore.plots.style import INK, MUTED, SYMBOLS, base_layout, literal, method_colors, translucent


def sweep_curves(results: pd.DataFrame, metric: str, axis: str) -> go.Figure:
    """Each method's mean ``metric`` against one of ``AXES``, in a band of one standard deviation.

    Pass the results at a single value of the other axes.
    """
    symbols = dict(zip(results["method"].unique(), cycle(SYMBOLS), strict=False))
    bands, lines, colors = [], [], method_colors(results["method"].unique())
    name: Any
    for name, runs in results.dropna(subset=metric).groupby("method", sort=False):
        curve = runs.groupby(axis)[metric].agg(["mean", "std"]).fillna(0)
        x, color = [f"{value:g}" for value in curve.index], colors[name]
        high = (curve["mean"] + curve["std"]).clip(upper=None if metric == "count_error" else 1)
        low = (curve["mean"] - curve["std"]).clip(lower=0)
        if name != ORACLE:
            bands.append(style.band(x, low, high, color, 0.14) | {"legendgroup": name})
        lines.append(
            go.Scatter(
                x=x,
                y=curve["mean"].tolist(),
                customdata=curve["std"].tolist(),
                name=literal(method_title(name)),
                legendgroup=name,
                mode="lines" if name == ORACLE and len(x) > 1 else "lines+markers",
                line={"color": color, "width": 2.5, "dash": "dot" if name == ORACLE else "solid"},
                marker={"symbol": symbols[name], "size": 9},
                hovertemplate="%{y:.3f} ± %{customdata:.3f}",
            )
        )
    layout = base_layout(
        height=375,
        title=_title(results),
        hovermode="x unified",
        showlegend=True,
        legend={"tracegroupgap": 0, "font": {"size": 14}, "yref": "container", "y": 0},
        xaxis=_stepped_axis(results, axis),
        yaxis={"title": METRICS[metric], "rangemode": "tozero" if metric in ERRORS else "normal"},
    )
    return go.Figure(bands + lines, layout)


def winner_map(results: pd.DataFrame) -> go.Figure:
    """The most accurate PU method at each κ and π. A pale cell's lead may be chance."""
    found, colors = winners(results), method_colors(results["method"].unique())
    fills = [
        translucent(colors[w.method] if w.finished else MUTED, 0.55 if w.clear else 0.18)
        for w in found
    ]
    # Each cell has a value of its own, and each value a flat step of the colour scale.
    scale = [((step + end) / len(fills), fill) for step, fill in enumerate(fills) for end in (0, 1)]
    cells = go.Heatmap(
        x=[f"{w.kappa:g}" for w in found],
        y=[f"{w.pi:g}" for w in found],
        z=list(range(len(found))),
        zmin=-0.5,
        zmax=len(found) - 0.5,
        text=[_cell_text(w) for w in found],
        hovertext=[_hover_text(w) for w in found],
        hoverinfo="text",
        texttemplate="%{text}",
        textfont={"color": INK},
        colorscale=scale or None,
        showscale=False,
        xgap=3,
        ygap=3,
    )
    layout = base_layout(
        height=min(720, max(220, 125 + 62 * results["pi"].nunique())),
        title=_title(results),
        xaxis={**_stepped_axis(results, "kappa"), "showgrid": False},
        yaxis={**_stepped_axis(results, "pi"), "showgrid": False, "title": "π"},
    )
    return go.Figure([cells], layout)


def dataset_title(name: str) -> str:
    return SHAPES[name].title if name in SHAPES else name


def strategy_title(name: str) -> str:
    return STRATEGIES[name].title if name in STRATEGIES else name


def _title(results: pd.DataFrame) -> dict[str, Any]:
    """Names the data and the strategy, so that a saved figure says what it shows."""
    data = ", ".join(map(dataset_title, results["dataset"].unique()))
    strategy = ", ".join(map(strategy_title, results["strategy"].unique()))
    place = {"yref": "container", "y": 0.985, "yanchor": "top", "automargin": True}
    return {"text": literal(f"{data} · {strategy} labeling"), "font": {"size": 14}, **place}


def _stepped_axis(results: pd.DataFrame, axis: str) -> dict[str, Any]:
    """An axis with its values evenly spaced, since κ usually grows by factors but starts at 0."""
    steps = [f"{value:g}" for value in sorted(results[axis].unique())]
    title = ", ".join(AXES[axis])
    return {"title": title, "type": "category", "categoryarray": steps, "fixedrange": True}


def _cell_text(winner: Winner) -> str:
    if not winner.finished:
        return f"Unfinished<br>{winner.done} of {winner.wanted} fits"
    name = literal(method_title(winner.method)).replace(" (", "<br>(")
    return f"{'' if winner.clear else '≈ '}{name}<br>{winner.accuracy:.3f}"


def _hover_text(winner: Winner) -> str:
    first = literal(method_title(winner.method))
    if not winner.finished:
        return f"{first} leads so far"
    if winner.second is None:
        return first
    lead = "clearly ahead of" if winner.clear else "not clearly ahead of"
    return f"{first}, {lead} {literal(method_title(winner.second))}"
