"""Figures for a comparison on a user's table. Names from the table go through ``literal``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import precision_recall_curve, roc_curve

from pucore._core.arrays import Array
from pucore.experiments.comparison.agreement import agreement, top_size
from pucore.experiments.comparison.diagnosis import Effect
from pucore.experiments.comparison.projection import Axis, Projection, sample_rows
from pucore.experiments.comparison.result import Comparison
from pucore.experiments.comparison.samples import scored_classes
from pucore.experiments.oracle import ORACLE
from pucore.plots import style
from pucore.plots.exhibit import GUIDE, Exhibit, color_of, named_rows, short, titled
from pucore.plots.style import base_layout

_CURVE_POINTS = 250
_EFFECTS = 8
_CLASS_SCALE = [[0, style.NEGATIVE], [0.5, "#c9ccd3"], [1, style.POSITIVE]]


def effect_pictures(comparison: Comparison) -> list[Exhibit]:
    """The columns that drive the class, and those that drive the labeling."""
    found, unnamed = comparison.diagnosis, comparison.problem.table.describes_picture
    on_class, on_labeling = (
        [effect for effect in effects if not unnamed(effect.term.column)]
        for effects in (found.on_class, found.on_labeling)
    )
    if not on_class:
        return []
    how = "LBE-LF's estimates with 95% intervals; a hollow mark may be no effect at all."
    how += f" {found.orientation.explanation}" if found.orientation else ""
    how += " A word's effect is that of its being in a text." * any(
        effect.term.kind == "word" for effect in on_class
    )
    of_class = Exhibit(
        "class-effects",
        "What drives the class",
        f"To the right, a row is likelier to be positive. {how}",
        _effects(on_class[:_EFFECTS], style.POSTERIOR),
    )
    # A review shows the labeling group by group; and without a sign of bias there is none to show.
    if comparison.basis == "review" or not (on_labeling and found.bias and found.bias.biased):
        return [of_class]
    return [
        of_class,
        Exhibit(
            "labeling-effects",
            "What drives the labeling",
            "To the right, a positive is likelier to get a label.",
            _effects(on_labeling[:_EFFECTS], style.PROPENSITY),
        ),
    ]


def _effects(effects: Sequence[Effect], color: str) -> go.Figure:
    estimate, low, high = np.array(
        [(e.interval.estimate, e.interval.low, e.interval.high) for e in effects]
    ).T
    names = [
        effect.term.column
        if effect.term.kind == "number"
        else effect.term.phrase().replace("“", "").replace("”", "")
        for effect in effects
    ]
    places = np.arange(len(effects))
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
            "symbol": ["circle" if effect.clear else "circle-open" for effect in effects],
            "line": {"color": color, "width": 2},
        },
    )
    layout = base_layout(
        margin={"t": 8},
        xaxis=titled(
            "Log-odds per standard deviation", zerolinecolor=style.MUTED, rangemode="tozero"
        ),
        **named_rows(names),
    )
    return go.Figure([marks], layout)


def curve_pictures(comparison: Comparison) -> list[Exhibit]:
    """ROC and precision–recall curves of the unlabeled rows, if the true classes are known."""
    if (y := scored_classes(comparison.problem)) is None:
        return []
    known = (y >= 0) & comparison.unlabeled
    if len(np.unique(y[known])) < 2:
        return []
    rocs = [_guide([0, 1], [0, 1])]
    precisions = [_guide([0, 1], [y[known].mean()] * 2)]
    for outcome in comparison.outcomes:
        if outcome.scores is not None:
            chance = outcome.scores.chance[known]
            false_rate, recall, _ = roc_curve(y[known], chance)
            rocs.append(_curve(comparison, outcome.name, false_rate, recall))
            precision, recall, _ = precision_recall_curve(y[known], chance)
            precisions.append(_curve(comparison, outcome.name, recall[:-1], precision[:-1]))
    return [
        Exhibit(
            "roc",
            "ROC curves",
            "Held-out scores of the unlabeled rows. Nearer the top left is better.",
            _unit_square(rocs, "Share of negatives called positive", "Share of positives found"),
        ),
        Exhibit(
            "precision-recall",
            "Precision and recall",
            "Nearer the top right is better; the dotted line is guessing.",
            _unit_square(precisions, "Recall: share of positives found", "Precision"),
        ),
    ]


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


def eta_pictures(comparison: Comparison) -> list[Exhibit]:
    """True against estimated η on the positives, for each method that estimates it."""
    if comparison.eta is None or comparison.problem.y is None:
        return []
    rows = sample_rows(np.flatnonzero(comparison.problem.y == 1))
    return [
        Exhibit(
            f"eta-{name}",
            f"True and estimated η: {comparison.outcome(name).title}",
            "η is the chance that a positive gets a label. Each mark is a held-out positive; on "
            "the dotted line the estimate is right.",
            _unit_square(
                [
                    _guide([0, 1], [0, 1]),
                    _dots(
                        color_of(comparison, name), comparison.eta[rows], scores.propensity[rows]
                    ),
                ],
                "True η",
                "Estimated η",
            ),
        )
        for name, scores in comparison.scored.items()
        if scores.propensity is not None
    ]


def _dots(color: str, x: Array, y: Array) -> go.Scatter:
    marker = {"color": color, "size": 6, "opacity": 0.55}
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, showlegend=False, hoverinfo="x+y")


def plane_pictures(
    comparison: Comparison, plane: Projection, method: str | None = None
) -> list[Exhibit]:
    """A method's predictions over the plane, and its η; under a bias, else that of another."""
    outcome, scores = comparison.outcome(method), comparison.scores(method)
    kind = "Chance of" if comparison.has_chances(method) else "Score for"
    part = " A sample of the rows is shown." * (len(plane.rows) < len(comparison.s))
    pictures = [
        Exhibit(
            "predictions",
            f"{kind} being positive, by {outcome.title}",
            f"Each row is coloured by a model that never saw it.{part}",
            _map(comparison, plane, scores.p_positive, _CLASS_SCALE, np.ones(len(comparison.s))),
        )
    ]
    bias = comparison.diagnosis.bias
    for name in (outcome.name, *(reversed(comparison.scored) if bias and bias.biased else ())):
        found = comparison.scores(name)
        if found.propensity is not None:
            strength = np.maximum(found.p_positive, comparison.s)
            figure = _map(comparison, plane, found.propensity, style.ETA_SCALE, strength)
            title = f"Chance of a label (η), by {comparison.outcome(name).title}"
            caption = "η applies to positives only, so rows that look negative are faded."
            return [*pictures, Exhibit("propensity", title, caption, figure)]
    return pictures


def _map(
    comparison: Comparison, plane: Projection, value: Array, scale: Any, solid: Array
) -> go.Figure:
    traces = []
    for name, symbol, s in (("Unlabeled", "circle", 0), ("Labeled", "diamond", 1)):
        shown = comparison.s[plane.rows] == s
        rows = plane.rows[shown]
        marker = {
            "symbol": symbol,
            "size": 6 + 2 * s,
            "color": value[rows].round(3),
            "coloraxis": "coloraxis",
            "opacity": (0.08 + 0.77 * solid[rows]).round(2),
            "line": {"color": style.INK, "width": 0.8 * s},
        }
        traces += [
            go.Scatter(
                x=plane.x.values[shown],
                y=plane.y.values[shown],
                customdata=rows + 1,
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
    bar = {"thickness": 12, "outlinewidth": 0, "tickformat": ".0%"}
    layout = base_layout(
        height=420,
        xaxis=_plane_axis(plane.x),
        yaxis=_plane_axis(plane.y),
        coloraxis={"colorscale": scale, "cmin": 0, "cmax": 1, "colorbar": bar},
        legend={"itemclick": False, "itemdoubleclick": False},
    )
    return go.Figure(traces, layout)


def _plane_axis(axis: Axis) -> dict[str, Any]:
    ticks = {
        "tickvals": list(range(len(axis.ticks))),
        "ticktext": [short(t, 18) for t in axis.ticks],
    }
    return titled(short(axis.title, 50), zeroline=False, **(ticks if axis.ticks else {}))


def doubt_pictures(comparison: Comparison) -> list[Exhibit]:
    """How the count of hidden positives moves with the prior, and how far the methods agree."""
    pictures = []
    if (curves := comparison.prior_curves) is not None:
        traces = [_guide(curves.priors, curves.implied)] + [
            _curve(comparison, name, curves.priors, np.round(called), mode="lines+markers")
            for name, called in curves.called.items()
        ]
        layout = base_layout(
            height=400,
            xaxis=titled("Assumed prior: share of rows that is positive", tickformat=".0%"),
            yaxis=titled("Unlabeled rows called positive", rangemode="tozero"),
        )
        caption = (
            "Each linear method is refitted with each prior, on halves of a sample. The dotted "
            "line is the count that the prior itself implies; a flat line ignores the prior."
        )
        title = "If the prior were different"
        pictures.append(Exhibit("prior", title, caption, go.Figure(traces, layout)))
    if len(titles := [comparison.outcome(name).title for name in comparison.scored]) > 1:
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
        caption = (
            f"The share of their top {top_size(comparison):,} unlabeled rows that two methods have "
            "in common. Chance alone gives 10%. Methods can agree and still be wrong together."
        )
        title = "How far the methods agree"
        pictures.append(Exhibit("agreement", title, caption, go.Figure([heat], layout)))
    return pictures
