"""The panels of a scene: its true classes, its labels, η, and each method's boundary."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import expit

from pucore._core.arrays import Array
from pucore.experiments.scene import SHOWN_ROWS, Scene, SceneFit
from pucore.plots import style
from pucore.plots.layers import ColorScale, Heatmap, LineStyle, Marker, Panel, Points, Polylines

POSITIVE = Marker("Positive", "circle", style.POSITIVE)
LABELED = Marker("Labeled positive", "circle", style.POSITIVE)
HIDDEN = Marker("Hidden positive", "diamond-open", style.POSITIVE)
NEGATIVE = Marker("Negative", "triangle-up", style.NEGATIVE)
UNLABELED = Marker("Unlabeled", "square", style.UNLABELED)
CHECKED_POSITIVE = Marker("Checked: positive", "star", style.GREEN)
CHECKED_NEGATIVE = Marker("Checked: negative", "x", style.RED)

LEARNED_BOUNDARY = LineStyle("Learned boundary", style.INK, 2.5)
IDEAL_BOUNDARY = LineStyle("Ideal", style.MUTED, 1.5, dashed=True)

REGIONS = LineStyle("Your regions", style.GREEN, 2, fill=style.translucent(style.GREEN, 0.18))
ETA_SCALE = ColorScale("η: chance that a positive gets labeled", style.ETA_COLORS, (0.9,))
# A faint tint of the likelier class's colour, which fades out where h is ½.
POSTERIOR_SCALE = ColorScale(
    "", (style.NEGATIVE, style.NEGATIVE, style.POSITIVE, style.POSITIVE), (0.17, 0, 0.17)
)
_POINT_SHADES = 9


def marked_points(xy: Array, groups: Mapping[Marker, Array]) -> tuple[Points, ...]:
    """A layer for each marker whose mask selects any rows of ``xy``."""
    return tuple(Points(marker, xy[rows]) for marker, rows in groups.items() if rows.any())


def shaded_points(
    xy: Array, values: Array, scale: ColorScale, low_symbol: str = "circle"
) -> tuple[Points, ...]:
    """Each point in the colour of its value from 0 to 1. Those up to ½ have ``low_symbol``."""
    shade = np.round(values * (_POINT_SHADES - 1))
    return tuple(
        Points(Marker("", symbol, f"#{rgba[:3].tobytes().hex()}"), xy[rows])
        for index, rgba in enumerate(scale.shades(_POINT_SHADES))
        for symbol, half in ((low_symbol, values <= 0.5), ("circle", values > 0.5))
        if (rows := half & (shade == index)).any()
    )


def scene_points(scene: Scene, view: str) -> tuple[Points, ...]:
    """The points by their true class ("truth"), as the learner sees them ("seen"), or "both"."""
    shown = np.arange(len(scene.y)) < SHOWN_ROWS
    positive, labeled, known = scene.y == 1, scene.s == 1, scene.known_negatives
    groups = {
        "truth": {NEGATIVE: ~positive, POSITIVE: positive},
        "seen": {UNLABELED: ~labeled & ~known, NEGATIVE: known, LABELED: labeled},
        "both": {NEGATIVE: ~positive, HIDDEN: positive & ~labeled, LABELED: labeled},
    }[view]
    groups = {marker: rows & shown for marker, rows in groups.items()}
    if view != "truth":
        groups[CHECKED_NEGATIVE] = scene.checked & ~positive
        groups[CHECKED_POSITIVE] = scene.checked & positive
    return marked_points(scene.X, groups)


def _faded_eta(scene: Scene, eta: Array) -> Heatmap:
    """η, faded where no positives live, because it has no meaning there."""
    return Heatmap(ETA_SCALE, eta, 0.13 + 0.87 * scene.presence)


def truth_panel(scene: Scene, points: str = "truth") -> Panel:
    """The true classes. ``points`` is a view of :func:`scene_points`."""
    note = f"{scene.y.sum():,} positive, {np.sum(scene.y == 0):,} negative"
    if len(scene.y) > SHOWN_ROWS:
        note = f"{SHOWN_ROWS:,} of {len(scene.y):,} points shown"
    return Panel("truth", "The true classes", scene.plane, scene_points(scene, points), note=note)


def seen_panel(scene: Scene) -> Panel:
    """The labels, which are all that the learner sees."""
    labeled, known = scene.s.sum(), scene.known_negatives.sum()
    note = f"{labeled:,} labeled, {len(scene.y) - labeled - known:,} unlabeled"
    if checked := scene.checked.sum():
        note = f"{labeled:,} labeled, {checked:,} checked"
    points = scene_points(scene, "seen")
    return Panel("seen", "What the learner sees", scene.plane, points, note=note)


def true_eta_panel(scene: Scene) -> Panel:
    note = f"Mean over positives: {scene.labeling.eta[scene.y == 1].mean():.2f}"
    return Panel("true-eta", "True η", scene.plane, (_faded_eta(scene, scene.eta),), note=note)


def weight_panel(scene: Scene) -> Panel:
    """The strategy's raw weight. It is easily mistaken for η, so it is shown on η's scale."""
    weight = scene.plane.grid(scene.labeling.weight_at(scene.plane.points))
    note = f"Not η: {scene.labeling.weight[scene.y == 1].mean():.2g} on average"
    return Panel("weight", "Raw weight", scene.plane, (_faded_eta(scene, weight),), note=note)


def _empty_panel(scene: Scene, fit: SceneFit) -> Panel:
    title = fit.title.replace("as published", "paper")  # a panel is narrow
    if fit.error:
        return Panel(fit.name, title, scene.plane, value="failed", warnings=(fit.error,))
    return Panel(fit.name, title, scene.plane, warnings=tuple(map(str, fit.warnings)))


def eta_panel(scene: Scene, fit: SceneFit, *, faded: bool = True) -> Panel:
    """A method's estimate of η, with its error."""
    if fit.eta is None:
        return _empty_panel(scene, fit)
    return replace(
        _empty_panel(scene, fit),
        layers=(_faded_eta(scene, fit.eta) if faded else Heatmap(ETA_SCALE, fit.eta),),
        value=f"error {fit.eta_error:.2f}",
        note="Estimated η, told the true prior" if fit.told_prior else "Estimated η",
    )


def boundary_panel(scene: Scene, fit: SceneFit, points: str = "both") -> Panel:
    """A method's boundary beside the ideal one, over a view of :func:`scene_points`."""
    if fit.score is None:
        return _empty_panel(scene, fit)
    ideal = replace(IDEAL_BOUNDARY, label="Supervised") if scene.settings.real else IDEAL_BOUNDARY
    prior = "Told the true prior" if fit.told_prior else f"Estimates {fit.class_prior:.0%} positive"
    return replace(
        _empty_panel(scene, fit),
        layers=(
            Heatmap(POSTERIOR_SCALE, expit(fit.score)),
            *scene_points(scene, points),
            Polylines.at_zero(ideal, scene.plane, scene.ideal),
            Polylines.at_zero(LEARNED_BOUNDARY, scene.plane, fit.score),
        ),
        value=f"{fit.accuracy:.1%}",
        note=prior,
    )
