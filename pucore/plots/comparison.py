"""Figures for a comparison on a user's table. Any text from the table must be escaped."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import precision_recall_curve, roc_curve

from pucore._core.arrays import Array
from pucore.comparison.agreement import agreement
from pucore.comparison.projection import sample_rows
from pucore.comparison.result import Comparison
from pucore.experiments.oracle import ORACLE
from pucore.metrics.estimate import Interval
from pucore.plots import style
from pucore.plots.style import base_layout, reference_line, short_label
from pucore.preparation.samples import scored_classes

_CURVE_POINTS = 250


def intervals(rows: Sequence[tuple[str, Interval, bool]], across: str, color: str) -> go.Figure:
    """A forest plot. Each row has a name, an interval, and whether its mark is solid."""
    names = [name.replace("“", "").replace("”", "") for name, _, _ in rows]
    estimate, low, high = np.array([astuple(interval) for _, interval, _ in rows]).T
    places = np.arange(len(rows))
    bars = {"array": high - estimate, "arrayminus": estimate - low, "width": 0, "color": color}
    symbols = ["circle" if solid else "circle-open" for _, _, solid in rows]
    marks = go.Scatter(
        x=estimate,
        y=places,
        mode="markers",
        text=[short_label(name, 80) for name in names],
        hovertemplate="%{text}: %{x:.2f}<extra></extra>",
        error_x=bars,
        marker={
            "size": 11,
            "color": color,
            "symbol": symbols,
            "line_width": 2,
            "line_color": color,
        },
    )
    # Each name stands above its mark and not beside it, which leaves room on a phone.
    above = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 3}
    above |= {"showarrow": False, "font": {"size": 13}}
    rows_axis = {"tickvals": places, "showticklabels": False, "zeroline": False, "fixedrange": True}
    layout = base_layout(
        height=80 + 40 * len(names),
        margin={"t": 8},
        annotations=[{"text": short_label(n, 48), "y": y, **above} for y, n in enumerate(names)],
        xaxis={"title": across, "zerolinecolor": style.MUTED, "rangemode": "tozero"},
        yaxis={"range": [len(names) - 0.6, -0.8], **rows_axis},
    )
    return go.Figure([marks], layout)


def method_color(comparison: Comparison, name: str) -> str:
    return style.method_colors(outcome.name for outcome in comparison.outcomes)[name]


def _known_unlabeled(comparison: Comparison) -> tuple[Array, Array]:
    """The unlabeled rows whose true classes are known, and those classes."""
    y = scored_classes(comparison.problem)
    assert y is not None
    rows = np.flatnonzero((y >= 0) & comparison.unlabeled)
    return rows, y[rows]


def has_roc_curves(comparison: Comparison) -> bool:
    """Whether both classes are known among the unlabeled rows, as ROC curves need."""
    return len(np.unique(_known_unlabeled(comparison)[1])) == 2


def roc_curves(comparison: Comparison) -> go.Figure:
    """Each method's ROC curve on the unlabeled rows."""
    (rows, y), traces = _known_unlabeled(comparison), [reference_line([0, 1], [0, 1])]
    for outcome in comparison.outcomes:
        if outcome.scores is not None:
            false_rate, recall, _ = roc_curve(y, outcome.scores.chance[rows])
            traces.append(_curve(comparison, outcome.name, false_rate, recall))
    return _unit_square(traces, "Share of negatives called positive", "Share of positives found")


def precisions(comparison: Comparison) -> go.Figure:
    """Each method's precision-recall curve on the unlabeled rows."""
    rows, y = _known_unlabeled(comparison)
    traces = [reference_line([0, 1], [y.mean()] * 2)]
    for outcome in comparison.outcomes:
        if outcome.scores is not None:
            precision, recall, _ = precision_recall_curve(y, outcome.scores.chance[rows])
            traces.append(_curve(comparison, outcome.name, recall[:-1], precision[:-1]))
    return _unit_square(traces, "Recall: share of positives found", "Precision")


def _curve(comparison: Comparison, name: str, x: Array, y: Array, mode: str = "lines") -> Any:
    """A method's line, thinned evenly along its length."""
    length = np.append(0, np.cumsum(np.hypot(np.diff(x), np.diff(y))))
    kept = np.unique(np.searchsorted(length, np.linspace(0, length[-1], _CURVE_POINTS)))
    kept = kept if len(x) > _CURVE_POINTS else np.arange(len(x))
    line = {
        "color": method_color(comparison, name),
        "width": 3.5 if name == comparison.advice.method else 2,
        "dash": "dash" if name == ORACLE else "solid",
    }
    title = comparison.outcome(name).title
    return go.Scatter(x=x[kept], y=y[kept], name=title, mode=mode, line=line)


def _unit_square(traces: list[Any], across: str, up: str) -> go.Figure:
    axes = [{"title": text, "range": [-0.02, 1.02], "hoverformat": ".2f"} for text in (across, up)]
    return go.Figure(traces, base_layout(height=400, xaxis=axes[0], yaxis=axes[1], showlegend=True))


def eta_against_truth(comparison: Comparison, name: str) -> go.Figure:
    """A method's η against the true one, on a sample of the positives."""
    estimate, truth = comparison.scores(name).propensity, comparison.eta
    assert estimate is not None and truth is not None
    rows = sample_rows(np.flatnonzero(comparison.problem.y == 1))
    marker = {"color": method_color(comparison, name), "size": 6, "opacity": 0.55}
    dots = go.Scatter(x=truth[rows], y=estimate[rows], mode="markers", marker=marker)
    dots.update(showlegend=False, hoverinfo="x+y")
    return _unit_square([reference_line([0, 1], [0, 1]), dots], "True η", "Estimated η")


def prior_curves(comparison: Comparison) -> go.Figure:
    """How the number of rows called positive moves with the assumed prior."""
    curves = comparison.prior_curves
    assert curves is not None
    traces = [reference_line(curves.priors, curves.implied)] + [
        _curve(comparison, name, curves.priors, np.round(called), mode="lines+markers")
        for name, called in curves.called.items()
    ]
    layout = base_layout(
        height=400,
        xaxis={"title": "Assumed prior: share of rows that is positive", "tickformat": ".0%"},
        yaxis={"title": "Unlabeled rows called positive", "rangemode": "tozero"},
    )
    return go.Figure(traces, layout)


def agreement_matrix(comparison: Comparison) -> go.Figure:
    """The share of their top rows that each two methods have in common."""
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
