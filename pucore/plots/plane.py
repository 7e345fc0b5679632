"""The pictures that tell a scene's story: the classes, the labels, η and the boundaries."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore.experiments.scene import SHOWN_ROWS, Scene, SceneFit, shared_if_public
from pucore.experiments.window import Plane
from pucore.plots import style
from pucore.plots.layers import Marker, field_image, points_image, wash_image, zero_line
from pucore.plots.panels import Panel, Spec

POSITIVE = Marker("Positive", "circle", style.POSITIVE)
LABELED = Marker("Labeled positive", "circle", style.POSITIVE)
HIDDEN = Marker("Hidden positive", "diamond-open", style.POSITIVE)
NEGATIVE = Marker("Negative", "triangle-up", style.NEGATIVE)
UNLABELED = Marker("Unlabeled", "square", style.UNLABELED)
FOUND = Marker("Checked: positive", "star", style.GREEN)
CLEARED = Marker("Checked: negative", "x", style.RED)

LEARNED_LINE = {"color": style.INK, "width": 2.5}
IDEAL_LINE = {"color": style.MUTED, "width": 1.5, "dash": "5px,4px"}


def marker_key(marker: Marker) -> Spec:
    """A legend entry for a kind of point."""
    look = {"symbol": marker.symbol, "color": marker.color, "size": 9}
    return {"name": marker.label, "mode": "markers", "x": [None], "y": [None], "marker": look}


def line_key(name: str, line: Spec) -> Spec:
    """A legend entry for a kind of line."""
    return {"name": name, "mode": "lines", "x": [None], "y": [None], "line": line}


def scale_key(name: str, colors: tuple[str, ...]) -> Spec:
    """A legend entry for a colour scale from 0 to 1."""
    bar = {"orientation": "h", "thickness": 10, "lenmode": "pixels", "len": 260, "dtick": 0.5}
    bar |= {"x": 1, "xanchor": "right", "y": 0, "yanchor": "top", "outlinewidth": 0}
    bar["title"] = {"text": name, "side": "bottom", "font": {"size": 12}}
    stops = [[index / (len(colors) - 1), color] for index, color in enumerate(colors)]
    look = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": stops, "colorbar": bar}
    return line_key(name, {}) | {"mode": "markers", "marker": look, "showlegend": False}


BOUNDARY_KEYS = (line_key("Learned boundary", LEARNED_LINE), line_key("Ideal", IDEAL_LINE))
_TABLE_KEYS = (BOUNDARY_KEYS[0], line_key("Supervised", IDEAL_LINE))
ETA_KEY = scale_key("η: chance that a positive gets labeled", style.ETA_SCALE)


def point_groups(scene: Scene, view: str) -> list[tuple[Marker, Array]]:
    """Which shown rows get which marker: the "truth", what is "seen", or "both"."""
    shown = np.arange(len(scene.y)) < SHOWN_ROWS
    positive, labeled, known = scene.y == 1, scene.labeling.s == 1, scene.known_negatives
    groups = {
        "truth": [(NEGATIVE, ~positive), (POSITIVE, positive)],
        "seen": [(UNLABELED, ~labeled & ~known), (NEGATIVE, known), (LABELED, labeled)],
        "both": [(NEGATIVE, ~positive), (HIDDEN, positive & ~labeled), (LABELED, labeled)],
    }[view]
    groups = [(marker, rows & shown) for marker, rows in groups]
    if view != "truth":
        groups += [(CLEARED, scene.checked & ~positive), (FOUND, scene.checked & positive)]
    return [(marker, rows) for marker, rows in groups if rows.any()]


@shared_if_public(12)
def points_layer(scene: Scene, view: str) -> tuple[str, tuple[Spec, ...]]:
    """The image of a view's points, and its legend."""
    groups = point_groups(scene, view)
    image = points_image(scene.plane, [(marker, scene.X[rows]) for marker, rows in groups])
    return image, tuple(marker_key(marker) for marker, _ in reversed(groups))


def boundary_trace(plane: Plane, score: Array, line: Spec) -> Spec:
    """The line where a score crosses 0."""
    x1, x2 = zero_line(plane, score)
    return {"x": x1, "y": x2, "mode": "lines", "line": line, "hoverinfo": "skip"}


@shared_if_public(4)
def ideal_trace(scene: Scene) -> Spec:
    """The boundary of the best rule."""
    return boundary_trace(scene.plane, scene.ideal, IDEAL_LINE)


def posterior_image(h: Array) -> str:
    """A wash of each class's colour, stronger where h is surer."""
    return wash_image(h, (style.NEGATIVE, style.POSITIVE), 0.17)


def eta_image(eta: Array, presence: Array | None = None) -> str:
    """η on the one shared scale, faded where no positives live."""
    opacity = np.full_like(eta, 0.9) if presence is None else 0.13 + 0.87 * presence
    return field_image(eta, style.ETA_SCALE, opacity)


def truth_panel(scene: Scene) -> Panel:
    """The true classes."""
    image, legend = points_layer(scene, "truth")
    note = f"{scene.y.sum():,} positive, {np.sum(scene.y == 0):,} negative"
    if len(scene.y) > SHOWN_ROWS:
        note = f"{SHOWN_ROWS:,} of {len(scene.y):,} points shown"
    return Panel("truth", "The true classes", scene.plane, "", note, (image,), legend=legend)


def seen_panel(scene: Scene) -> Panel:
    """What the learner sees."""
    image, legend = points_layer(scene, "seen")
    labeled, known = scene.labeling.s.sum(), scene.known_negatives.sum()
    note = f"{labeled:,} labeled, {len(scene.y) - labeled - known:,} unlabeled"
    if checked := scene.checked.sum():
        note = f"{labeled:,} labeled, {checked:,} checked"
    return Panel("seen", "What the learner sees", scene.plane, "", note, (image,), legend=legend)


def true_eta_panel(scene: Scene) -> Panel:
    """The true η."""
    note = f"Mean over positives: {scene.labeling.eta[scene.y == 1].mean():.2f}"
    images = (eta_image(scene.eta, scene.presence),)
    return Panel("true-eta", "True η", scene.plane, "", note, images, legend=(ETA_KEY,))


def weight_panel(scene: Scene) -> Panel:
    """The strategy's raw weight, on the scale of η, which it is easily mistaken for."""
    weight = scene.plane.grid(scene.labeling.weight_at(scene.plane.points))
    note = f"Not η: {scene.labeling.weight[scene.y == 1].mean():.2g} on average"
    return Panel(
        "weight", "Raw weight", scene.plane, "", note, (eta_image(weight, scene.presence),)
    )


def _fit_panel(scene: Scene, fit: SceneFit) -> Panel:
    title = fit.title.replace("as published", "paper")  # a panel is narrow
    if fit.error:
        return Panel(fit.name, title, scene.plane, "failed", warnings=(fit.error,))
    return Panel(fit.name, title, scene.plane, warnings=tuple(map(str, fit.warnings)))


@shared_if_public(32)
def eta_panel(scene: Scene, fit: SceneFit, *, faded: bool = True) -> Panel:
    """A method's estimate of η, with its error."""
    if fit.eta is None:
        return _fit_panel(scene, fit)
    return replace(
        _fit_panel(scene, fit),
        value=f"error {fit.eta_error:.2f}",
        note="Estimated η" + (", told the true prior" if fit.told_prior else ""),
        images=(eta_image(fit.eta, scene.presence if faded else None),),
        legend=(ETA_KEY,),
    )


@shared_if_public(64)
def boundary_panel(scene: Scene, fit: SceneFit, points: str = "both") -> Panel:
    """A method's boundary beside the ideal one, over a view of :func:`point_groups`."""
    if fit.score is None:
        return _fit_panel(scene, fit)
    image, legend = points_layer(scene, points)
    prior = "Told the true prior" if fit.told_prior else f"Estimates {fit.class_prior:.0%} positive"
    return replace(
        _fit_panel(scene, fit),
        value=f"{fit.accuracy:.1%}",
        note=prior,
        images=(posterior_image(expit(fit.score)), image),
        traces=(ideal_trace(scene), boundary_trace(scene.plane, fit.score, LEARNED_LINE)),
        legend=legend + (_TABLE_KEYS if scene.settings.real else BOUNDARY_KEYS),
    )
