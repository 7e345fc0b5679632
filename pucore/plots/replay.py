"""The recorded iterations of an LBE fit, as the frames of an animation."""

from dataclasses import replace

import numpy as np
from plotly.graph_objects import Figure

from pucore._core.interrupt import checkpoint
from pucore.experiments.iterations import ScoredIteration, scored_iterations
from pucore.experiments.scene import Scene, SceneFit
from pucore.plots import plane, style
from pucore.plots.layers import ColorScale, Panel

_MOST_FRAMES = 101
_SHOWN_UNLABELED = 1000
_CHANCE = ColorScale("Chance of a hidden positive", (style.NEGATIVE, "#c4c9d2", style.POSITIVE))


def replay_frames(scene: Scene, fit: SceneFit) -> dict[int, list[Panel]]:
    """The panels of h, η and the E-step at evenly spaced iterations. Nothing is trained again."""
    steps = scored_iterations(scene, fit)
    shown = np.linspace(0, len(steps) - 1, min(len(steps), _MOST_FRAMES)).round().astype(int)
    return {iteration: _frame(scene, steps[iteration]) for iteration in shown.tolist()}


def _frame(scene: Scene, step: ScoredIteration) -> list[Panel]:
    checkpoint()
    unlabeled = np.flatnonzero(scene.s == 0)
    shown = unlabeled[:_SHOWN_UNLABELED]
    h, eta = plane.boundary_panel(scene, step.fit, "seen"), plane.eta_panel(scene, step.fit)
    e_step = Panel(
        "hidden",
        "E-step",
        scene.plane,
        plane.shaded_points(scene.X[shown], step.hidden[shown], _CHANCE, "triangle-up"),
        value=f"{step.hidden[unlabeled].sum():,.0f} hidden",
        note=f"Truly {scene.y[unlabeled].sum():,} hidden positives",
        extra_legend=(_CHANCE,),
    )
    return [
        replace(h, key="h", title="Classifier h", note="Accuracy on unseen points"),
        replace(eta, key="eta", title="Labeling η", note="Faded away from positives"),
        e_step,
    ]


def likelihood_figure(fit: SceneFit, iterations: list[int]) -> Figure:
    """The log-likelihood at those iterations, and a mark that the player moves along it."""
    y = fit.model.log_likelihood_[iterations].tolist()
    mark = {"color": style.BLUE, "size": 13, "line": {"color": style.PAPER, "width": 2}}
    margin = 0.08 * (max(y) - min(y)) + 1e-6
    limits = [min(y) - margin, max(y) + margin]
    layout = style.base_layout(
        height=175,
        showlegend=False,
        title={"text": "How well h × η explains the labels", "xref": "container"},
        margin={"t": 40, "r": 12},
        xaxis={"title": "Iteration", "range": [0, max(iterations[-1], 1)], "showgrid": False},
        yaxis={"title": "Log-likelihood", "range": limits, "nticks": 4, "zeroline": False},
    )
    curve = {"x": iterations, "y": y, "mode": "lines", "line": {"color": style.MUTED}}
    return Figure([curve, {"marker": mark, "cliponaxis": False}], layout)
