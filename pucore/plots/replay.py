"""An LBE fit's recorded iterations, as frames of pictures."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from plotly.colors import sample_colorscale
from plotly.graph_objects import Figure
from scipy.special import logit

from pucore.arrays import Array
from pucore.evaluation.metrics import eta_error
from pucore.evaluation.scene import Fit, Scene
from pucore.interrupt import checkpoint
from pucore.plots import plane, style
from pucore.plots.layers import Marker, points_image
from pucore.plots.panels import Panel

MOST_FRAMES = 101
_SHOWN_UNLABELED = 1000
_CHANCE_SCALE = (style.NEGATIVE, "#c4c9d2", style.POSITIVE)
_CHANCE_KEY = plane.scale_key("Chance of a hidden positive", _CHANCE_SCALE)
_SHADES = 9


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


def _chance_image(scene: Scene, points: Array, chance: Array) -> str:
    """Each point in the shade of its chance, and in the shape of the likelier class."""
    scale = [f"rgb{style.rgb(color)}" for color in _CHANCE_SCALE]
    shade = np.round(chance * (_SHADES - 1))
    groups = [
        (Marker("", symbol, color), points[(shade == index) & ((chance > 0.5) == positive)])
        for index, color in enumerate(sample_colorscale(scale, _SHADES))
        for symbol, positive in (("triangle-up", False), ("circle", True))
    ]
    return points_image(scene.plane, groups)


@lru_cache(maxsize=8)
def make_replay(scene: Scene, fit: Fit) -> Replay:
    """Draw the history that an LBE fit recorded. Nothing is trained again."""
    model, window = fit.model, scene.plane
    stages = len(model.log_likelihood_)
    kept = np.unique(np.linspace(0, stages - 1, MOST_FRAMES).round().astype(int)).tolist()
    unlabeled = np.flatnonzero(scene.labeling.s == 0)
    shown = unlabeled[:_SHOWN_UNLABELED]
    seen, seen_keys = plane.points_layer(scene, "seen")
    parts = [window.points, scene.X_test, scene.X]
    cuts = np.cumsum([len(part) for part in parts[:-1]])

    def frame(h: list[Array], eta: list[Array], hidden: list[Array]) -> tuple[Panel, ...]:
        h_grid = window.grid(h[0])
        line = plane.boundary_trace(
            window, logit(h_grid.clip(1e-12, 1 - 1e-12)), plane.LEARNED_LINE
        )
        return (
            Panel(
                "h",
                "Classifier h",
                window,
                f"{np.mean((h[1] > 0.5) == scene.y_test):.1%}",
                "Accuracy on fresh points",
                (plane.posterior_image(h_grid), seen),
                (plane.ideal_trace(scene), line),
                seen_keys + plane.BOUNDARY_KEYS,
            ),
            Panel(
                "eta",
                "Labeling η",
                window,
                f"error {eta_error(scene.y, scene.labeling.eta, eta[2]):.2f}",
                "Faded away from positives",
                (plane.eta_image(scene, window.grid(eta[0])),),
                legend=(plane.ETA_KEY,),
            ),
            Panel(
                "hidden",
                "E-step",
                window,
                f"{hidden[2][unlabeled].sum():,.0f} hidden",
                f"Truly {scene.y[unlabeled].sum():,} hidden positives",
                (_chance_image(scene, scene.X[shown], hidden[2][shown]),),
                legend=(_CHANCE_KEY,),
            ),
        )

    frames = []
    for stage, values in enumerate(model.staged_predict(np.vstack(parts))):
        checkpoint()
        if stage in kept:
            frames.append(frame(*(np.split(value, cuts) for value in values)))
    return Replay(tuple(kept), tuple(model.log_likelihood_[kept].tolist()), tuple(frames))
