"""Figures for a comparison on a user's table. Names from the table go through ``literal``."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import precision_recall_curve, roc_curve

from pucore._core.arrays import Array
from pucore.comparison.agreement import agreement
from pucore.comparison.projection import Axis, Projection, sample_rows
from pucore.comparison.result import Comparison
from pucore.experiments.oracle import ORACLE
from pucore.metrics.estimate import Interval
from pucore.plots import style
from pucore.plots.axes import GUIDE, color_of, named_rows, short, titled
from pucore.plots.style import base_layout
from pucore.preparation.samples import scored_classes

_CURVE_POINTS = 250
_CLASS_SCALE = [[0, style.NEGATIVE], [0.5, "#c9ccd3"], [1, style.POSITIVE]]


def intervals(rows: Sequence[tuple[str, Interval, bool]], across: str, color: str) -> go.Figure:
    """Each row's name, its interval, and whether its mark is solid."""
    names = [name.replace("“", "").replace("”", "") for name, _, _ in rows]
    estimate, low, high = np.array([astuple(interval) for _, interval, _ in rows]).T
    places = np.arange(len(rows))
    marks = go.Scatter(
        x=estimate,
        y=places,
        mode="markers",
        text=[short(name, 80) for name in names],
        hovertemplate="%{text}: %{x:.2f}<extra></extra>",
        error_x={
            "array": high - estimate,
            "arrayminus": estimate - low,
            "width": 0,
            "color": color,
        },
        marker={
            "size": 11,
            "color": color,
            "symbol": ["circle" if solid else "circle-open" for _, _, solid in rows],
            "line": {"color": color, "width": 2},
        },
    )
    layout = base_layout(
        margin={"t": 8},
        xaxis=titled(across, zerolinecolor=style.MUTED, rangemode="tozero"),
        **named_rows(names),
    )
    return go.Figure([marks], layout)


def _known_unlabeled(comparison: Comparison) -> tuple[Array, Array]:
    """The unlabeled rows whose true classes are known, and those classes."""
    y = scored_classes(comparison.problem)
    assert y is not None
    rows = np.flatnonzero((y >= 0) & comparison.unlabeled)
    return rows, y[rows]


def has_curves(comparison: Comparison) -> bool:
    return len(np.unique(_known_unlabeled(comparison)[1])) == 2


def rocs(comparison: Comparison) -> go.Figure:
    (rows, y), traces = _known_unlabeled(comparison), [_guide([0, 1], [0, 1])]
    for outcome in comparison.outcomes:
        if outcome.scores is not None:
            false_rate, recall, _ = roc_curve(y, outcome.scores.chance[rows])
            traces.append(_curve(comparison, outcome.name, false_rate, recall))
    return _unit_square(traces, "Share of negatives called positive", "Share of positives found")


def precisions(comparison: Comparison) -> go.Figure:
    rows, y = _known_unlabeled(comparison)
    traces = [_guide([0, 1], [y.mean()] * 2)]
    for outcome in comparison.outcomes:
        if outcome.scores is not None:
            precision, recall, _ = precision_recall_curve(y, outcome.scores.chance[rows])
            traces.append(_curve(comparison, outcome.name, recall[:-1], precision[:-1]))
    return _unit_square(traces, "Recall: share of positives found", "Precision")


def _guide(x: Any, y: Any) -> go.Scatter:
    return go.Scatter(x=x, y=y, mode="lines", line=GUIDE, showlegend=False, hoverinfo="skip")


def _curve(comparison: Comparison, name: str, x: Array, y: Array, **more: Any) -> go.Scatter:
    """A method's line, thinned evenly along its length."""
    length = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
    kept = np.unique(np.searchsorted(length, np.linspace(0, length[-1], _CURVE_POINTS)))
    kept = kept if len(x) > _CURVE_POINTS else np.arange(len(x))
    line = {
        "color": color_of(comparison, name),
        "width": 3.5 if name == comparison.advice.method else 2,
        "dash": "dash" if name == ORACLE else "solid",
    }
    title = comparison.outcome(name).title
    return go.Scatter({"mode": "lines", **more}, x=x[kept], y=y[kept], name=title, line=line)


def _unit_square(traces: list[go.Scatter], across: str, up: str) -> go.Figure:
    axes = [titled(text, range=[-0.02, 1.02], hoverformat=".2f") for text in (across, up)]
    return go.Figure(traces, base_layout(height=400, xaxis=axes[0], yaxis=axes[1], showlegend=True))


def eta_against_truth(comparison: Comparison, name: str) -> go.Figure:
    """A method's η against the true one, on a sample of the positives."""
    estimate, truth = comparison.scores(name).propensity, comparison.eta
    assert estimate is not None and truth is not None
    rows = sample_rows(np.flatnonzero(comparison.problem.y == 1))
    marker = {"color": color_of(comparison, name), "size": 6, "opacity": 0.55}
    dots = go.Scatter(x=truth[rows], y=estimate[rows], mode="markers", marker=marker)
    dots.update(showlegend=False, hoverinfo="x+y")
    return _unit_square([_guide([0, 1], [0, 1]), dots], "True η", "Estimated η")


def score_map(comparison: Comparison, plane: Projection, method: str | None) -> go.Figure:
    """The rows of the ``plane``, coloured by a method's scores."""
    value = comparison.scores(method).chance
    traces = []
    for name, symbol, s in (("Unlabeled", "circle", 0), ("Labeled", "diamond", 1)):
        shown = comparison.s[plane.rows] == s
        rows = plane.rows[shown]
        marker = {
            "symbol": symbol,
            "size": 6 + 2 * s,
            "color": value[rows].round(3),
            "coloraxis": "coloraxis",
            "opacity": 0.85,
            "line": {"color": style.INK, "width": 0.8 * s},
        }
        traces += [
            go.Scatter(
                x=plane.x.values[shown],
                y=plane.y.values[shown],
                customdata=comparison.problem.table.numbers[rows],
                mode="markers",
                marker=marker,
                showlegend=False,
                hovertemplate=f"{name} row %{{customdata}}: %{{marker.color:.2f}}<extra></extra>",
            ),
            go.Scatter(
                x=[None],
                y=[None],
                name=name,
                mode="markers",
                marker={**marker, "color": style.MUTED, "coloraxis": None, "opacity": 1},
            ),
        ]
    bar = {"thickness": 12, "outlinewidth": 0}
    layout = base_layout(
        height=420,
        xaxis=_plane_axis(plane.x),
        yaxis=_plane_axis(plane.y),
        coloraxis={"colorscale": _CLASS_SCALE, "cmin": 0, "cmax": 1, "colorbar": bar},
        legend={"itemclick": False, "itemdoubleclick": False},
    )
    return go.Figure(traces, layout)


def _plane_axis(axis: Axis) -> dict[str, Any]:
    ticks = {
        "tickvals": list(range(len(axis.ticks))),
        "ticktext": [short(t, 18) for t in axis.ticks],
    }
    return titled(short(axis.title, 50), zeroline=False, **(ticks if axis.ticks else {}))


def prior_curves(comparison: Comparison) -> go.Figure:
    """How the number of rows called positive moves with the assumed prior."""
    curves = comparison.prior_curves
    assert curves is not None
    traces = [_guide(curves.priors, curves.implied)] + [
        _curve(comparison, name, curves.priors, np.round(called), mode="lines+markers")
        for name, called in curves.called.items()
    ]
    layout = base_layout(
        height=400,
        xaxis=titled("Assumed prior: share of rows that is positive", tickformat=".0%"),
        yaxis=titled("Unlabeled rows called positive", rangemode="tozero"),
    )
    return go.Figure(traces, layout)


def agreement_matrix(comparison: Comparison) -> go.Figure:
    titles = [comparison.outcome(name).title for name in comparison.scored]
    heat = go.Heatmap(
        z=agreement(comparison).tolist(),
        x=titles,
        y=titles,
        zmin=0,
        zmax=1,
        xgap=3,
        ygap=3,
        colorscale=[[0, "#f3f7fb"], [1, "#6fb2e8"]],
        textfont={"color": "#10151f"},  # the cells are light in either theme
        showscale=False,
        texttemplate="%{z:.0%}",
        hovertemplate="%{x} and %{y}: %{z:.0%}<extra></extra>",
    )
    plain = {"showgrid": False, "showline": False}
    layout = base_layout(height=400, xaxis=plain, yaxis={**plain, "autorange": "reversed"})
    return go.Figure([heat], layout)
