"""A comparison's story in the pictures of a scene: the labels, η, and each method's calls."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.comparison.projection import Axis, project
from pucore.comparison.result import Comparison
from pucore.data.points import HALF_WIDTH, WindowFit
from pucore.experiments.window import Plane
from pucore.plots import plane, style
from pucore.plots.layers import Marker, points_image, shaded_points_image
from pucore.plots.panels import Panel

_CALLED = replace(plane.POSITIVE, label="Called positive")
_PASSED = replace(plane.NEGATIVE, label="Called negative")
_ALARM = Marker("Known false alarm", "x-thin", style.MAGENTA)
_MISSED = replace(plane.HIDDEN, label="Known miss", color=style.MAGENTA)
_BOUNDARY = "The line is the boundary of the same method, fitted again to all the rows."
_MOST_REFITTED_ROWS = 50_000


@dataclass(frozen=True)
class TableStory:
    """The panels of the labels and η, those of the calls, and a caption for each group."""

    labels: list[Panel]
    labels_caption: str
    calls: list[Panel]
    calls_caption: str


@dataclass(frozen=True)
class _Canvas:
    """The shown ``rows`` of a table, at their ``points`` in the window."""

    window: Plane
    rows: Array
    points: Array
    placement: WindowFit

    def panel(self, key: str, title: str, note: str, groups: dict[Marker, Array]) -> Panel:
        """``groups`` marks rows of the whole table, the last group on top."""
        shown = {marker: self.points[rows[self.rows]] for marker, rows in groups.items()}
        legend = tuple(plane.marker_key(m) for m in reversed(shown) if len(shown[m]))
        image = points_image(self.window, shown.items())
        return Panel(key, title, self.window, note=note, images=(image,), legend=legend)

    def eta_panel(self, key: str, title: str, note: str, eta: Array, positive: Array) -> Panel:
        """η colours the positives. It has no meaning for the other rows, which are faint."""
        shown = positive[self.rows] & np.isfinite(eta[self.rows])
        others = [(replace(plane.UNLABELED, color=style.GRID), self.points[~shown])]
        colored = self.points[shown], eta[self.rows][shown], style.ETA_SCALE
        images = points_image(self.window, others), shaded_points_image(self.window, *colored)
        return Panel(key, title, self.window, note=note, images=images, legend=(plane.ETA_KEY,))


def table_story(comparison: Comparison, columns: tuple[str, str] | None = None) -> TableStory:
    """The rows over two columns in use, or by default over a projection."""
    canvas, features = _canvas(comparison, columns), comparison.problem.features
    numbers = features.shape[1] == features.select_dtypes("number").shape[1]
    unbounded = {
        "the models do not use just these two columns of numbers": not (
            numbers and set(columns or ()) == set(features.columns) and features.shape[1] == 2
        ),
        f"the table has over {_MOST_REFITTED_ROWS:,} rows": len(features) > _MOST_REFITTED_ROWS,
    }
    why = next((reason for reason, holds in unbounded.items() if holds), None)
    calls = [_calls_panel(comparison, canvas, name, not why) for name in comparison.scored]
    caption = "A row is called positive if a model that never saw it gives it a score above ½. "
    caption += f"No boundary is drawn, because {why}." if why else _BOUNDARY
    if comparison.problem.y is None:
        caption += (
            " A mistake is known only where a row has a label or a verdict, so these counts "
            "cannot say which method is best."
        )
    return TableStory(*_labels(comparison, canvas), calls, caption)


def _canvas(comparison: Comparison, columns: tuple[str, str] | None) -> _Canvas:
    shown, features = project(comparison, columns), comparison.problem.features

    def numbers(axis: Axis) -> Array:
        dates = axis.values.dtype.kind not in "if"
        return features[axis.title].to_numpy(float)[shown.rows] if dates else axis.values

    def title(axis: Axis) -> str:
        return f"{axis.title}: {', '.join(axis.ticks)}" if axis.ticks else axis.title

    values = np.column_stack([numbers(shown.x), numbers(shown.y)]).astype(float)
    if not (whole := np.isfinite(values).all(axis=1)).any():
        raise InputError("No shown row has a value in both of those columns. Choose another.")
    placement = WindowFit.of(values[whole])
    window = Plane(HALF_WIDTH, axes=(title(shown.x), title(shown.y)))
    return _Canvas(window, shown.rows[whole], placement(values[whole]), placement)


def _labels(comparison: Comparison, canvas: _Canvas) -> tuple[list[Panel], str]:
    y, verdicts = comparison.problem.y, comparison.problem.review.verdicts
    labeled = comparison.s == 1
    seen = {plane.UNLABELED: comparison.unlabeled, plane.NEGATIVE: comparison.negatives}
    seen |= {plane.LABELED: labeled}
    seen |= {
        replace(_ALARM, label=plane.CLEARED.label): verdicts == 0,
        plane.FOUND: verdicts == 1,
    }
    note = f"{labeled.sum():,} labeled, {comparison.unlabeled.sum():,} unlabeled"
    panels = [canvas.panel("seen", "What is labeled", note, seen)]
    if y is not None:
        truth = {plane.UNLABELED: y < 0, plane.NEGATIVE: y == 0, plane.POSITIVE: y == 1}
        note = f"{np.sum(y == 1):,} positive, {np.sum(y == 0):,} negative"
        panels.insert(0, canvas.panel("truth", "The true classes", note, truth))
        if comparison.eta is not None:
            known = "From the simulation" if comparison.problem.settings.simulate else "As given"
            panels.append(canvas.eta_panel("true-eta", "True η", known, comparison.eta, y == 1))
    caption = "None of these methods estimates η, a positive's chance of a label."
    for name, scores in reversed(comparison.scored.items()):
        if scores.propensity is not None:
            title, called = comparison.outcome(name).title, labeled | (scores.p_positive > 0.5)
            positive = called if y is None else np.where(y < 0, called, y == 1)
            panels.append(canvas.eta_panel(name, title, "Estimated η", scores.propensity, positive))
            who = "that are labeled or called positive" if y is None else "that are positive"
            caption = (
                f"η, a positive's chance of a label, colours the rows {who}. An estimate rests on "
                "its method's assumptions."
            )
    if len(canvas.rows) < len(labeled):
        caption += f" {len(canvas.rows):,} of the {len(labeled):,} rows are shown."
    return panels, caption


def _calls_panel(comparison: Comparison, canvas: _Canvas, name: str, bounded: bool) -> Panel:
    called, known = comparison.scores(name).p_positive > 0.5, comparison.known_classes
    wrong = (known >= 0) & (called != known)
    note = f"{counted(wrong.sum(), 'mistake')} in {np.sum(known >= 0):,} known"
    if not np.any(known == 0):
        note = f"Misses {wrong.sum():,} of {np.sum(known == 1):,} known"
    groups = {_PASSED: ~called & ~wrong, _CALLED: called & ~wrong}
    groups |= {_ALARM: called & wrong, _MISSED: ~called & wrong}
    panel = canvas.panel(name, comparison.outcome(name).title, note, groups)
    if not bounded:
        return panel
    try:
        model, window = comparison.model(name), canvas.window
        grid = pd.DataFrame(canvas.placement.values_at(window.points), columns=list(window.axes))
        h = window.grid(model.scores(model.encoder(grid)).p_positive)
    except InputError as error:
        return replace(panel, warnings=(str(error),))
    return replace(
        panel,
        images=(plane.posterior_image(h), *panel.images),
        traces=(plane.boundary_trace(window, h - 0.5, plane.LEARNED_LINE),),
        legend=(*panel.legend, plane.BOUNDARY_KEYS[0]),
    )
