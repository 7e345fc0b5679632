"""An LBE fit's recorded iterations, as frames of pictures."""

from dataclasses import dataclass, replace

import numpy as np
from plotly.graph_objects import Figure

from pucore._core.interrupt import checkpoint
from pucore.experiments.rounds import Round, scored_rounds
from pucore.experiments.scene import Scene, SceneFit
from pucore.plots import plane, style
from pucore.plots.layers import shaded_points_image
from pucore.plots.panels import Panel

MOST_FRAMES = 101
_SHOWN_UNLABELED = 1000
_CHANCE_SCALE = (style.NEGATIVE, "#c4c9d2", style.POSITIVE)
_CHANCE_KEY = plane.scale_key("Chance of a hidden positive", _CHANCE_SCALE)


@dataclass(frozen=True)
class Replay:
    """For each of the ``iterations``: the log-likelihood, and panels of h, η and the E-step."""

    iterations: tuple[int, ...]
    log_likelihood: tuple[float, ...]
    frames: tuple[tuple[Panel, ...], ...]

    def likelihood_figure(self, frame: int = 0) -> Figure:
        """The log-likelihood at every iteration, with one frame marked."""
        x, y = self.iterations, self.log_likelihood
        mark = {"color": style.BLUE, "size": 13, "line": {"color": style.PAPER, "width": 2}}
        margin = 0.08 * (max(y) - min(y)) + 1e-6
        return Figure(
            [
                {"x": x, "y": y, "mode": "lines", "line": {"color": style.MUTED}},
                {"x": [x[frame]], "y": [y[frame]], "marker": mark, "cliponaxis": False},
            ],
            style.base_layout(
                height=175,
                showlegend=False,
                title={"text": "How well h × η explains the labels", "xref": "container"},
                margin={"t": 40, "r": 12},
                xaxis={"range": [0, max(x[-1], 1)], "title": "Iteration", "showgrid": False},
                yaxis={"range": [min(y) - margin, max(y) + margin], "nticks": 4}
                | {"title": "Log-likelihood", "zeroline": False},
            ),
        )


def _frame(scene: Scene, step: Round) -> tuple[Panel, ...]:
    checkpoint()
    unlabeled = np.flatnonzero(scene.labeling.s == 0)
    shown = unlabeled[:_SHOWN_UNLABELED]
    h, eta = plane.boundary_panel(scene, step.fit, "seen"), plane.eta_panel(scene, step.fit)
    chances = scene.X[shown], step.hidden[shown], _CHANCE_SCALE
    e_step = Panel(
        "hidden",
        "E-step",
        scene.plane,
        value=f"{step.hidden[unlabeled].sum():,.0f} hidden",
        note=f"Truly {scene.y[unlabeled].sum():,} hidden positives",
        images=(shaded_points_image(scene.plane, *chances, "triangle-up"),),
        legend=(_CHANCE_KEY,),
    )
    return (
        replace(h, key="h", title="Classifier h", note="Accuracy on unseen points"),
        replace(eta, key="eta", title="Labeling η", note="Faded away from positives"),
        e_step,
    )


def make_replay(scene: Scene, fit: SceneFit) -> Replay:
    """Draw the history that an LBE fit recorded. Nothing is trained again."""
    fit = replace(fit, model=fit.model.as_tried())
    rounds = scored_rounds(scene, fit)
    kept = np.unique(np.linspace(0, len(rounds) - 1, MOST_FRAMES).round().astype(int)).tolist()
    frames = tuple(_frame(scene, rounds[index]) for index in kept)
    return Replay(tuple(kept), tuple(fit.model.log_likelihood_[kept].tolist()), frames)
