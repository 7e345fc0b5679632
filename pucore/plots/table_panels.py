"""A user's table in the panels of a scene: its labels, η, and each method's predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.logistic import clipped_logit
from pucore._core.wording import counted
from pucore.comparison.projection import project
from pucore.comparison.result import Comparison
from pucore.data.real_points import HALF_WIDTH, window_units
from pucore.data.units import Units
from pucore.experiments.plane_grid import Plane
from pucore.plots import plane, style
from pucore.plots.layers import Heatmap, Marker, Panel, Points, Polylines
from pucore.tables.principal_components import Axis

_CALLED_POSITIVE = replace(plane.POSITIVE, label="Called positive")
_CALLED_NEGATIVE = replace(plane.NEGATIVE, label="Called negative")
_FALSE_ALARM = Marker("Known false alarm", "x-thin", style.MAGENTA)
_MISS = replace(plane.HIDDEN, label="Known miss", color=style.MAGENTA)
_MOST_REFITTED_ROWS = 50_000


@dataclass(frozen=True)
class TablePanels:
    """The panels of the labels and η, those of the methods' predictions, and a caption for each."""

    labels: list[Panel]
    labels_caption: str
    calls: list[Panel]
    calls_caption: str


def _units(axis: Axis, values: Array, index: int) -> Units:
    """Every category has its band in view, and the ticks have room to the left and below."""
    shown = np.array([-0.3, len(axis.ticks) - 0.7]) if axis.ticks else values
    units = window_units(shown, index, dated=axis.values.dtype.kind not in "if")
    names = tuple(style.shortened(name, 14) for name in axis.ticks)
    return Units(units.centre - 0.6 * units.scale, 1.14 * units.scale, units.dated, names)


class PlacedRows:
    """The sample of a table's ``rows`` that the panels show, and their places ``xy``."""

    def __init__(self, axes: Sequence[Axis], values: Array, rows: Array) -> None:
        if not (complete := np.isfinite(values).all(axis=1)).any():
            raise InputError("No shown row has a value in both of those columns. Choose another.")
        across, up = values[complete].T
        units = _units(axes[0], across, 0), _units(axes[1], up, 1)
        self.plane = Plane(HALF_WIDTH, axes=(axes[0].title, axes[1].title), units=units)
        self.rows = rows[complete]
        self.xy = np.column_stack([units[0].places(across), units[1].places(up)])

    @property
    def grid(self) -> Array:
        """The points of the plane's grid, in the units of two columns of numbers."""
        return np.column_stack(list(map(Units.values, self.plane.units, self.plane.points.T)))

    def panel(self, key: str, title: str, note: str, groups: dict[Marker, Array]) -> Panel:
        """``groups`` has a mask over the whole table for each marker. The last is on top."""
        shown = {marker: mask[self.rows] for marker, mask in groups.items()}
        return Panel(key, title, self.plane, plane.marked_points(self.xy, shown), note=note)

    def eta_panel(self, key: str, title: str, note: str, eta: Array, positive: Array) -> Panel:
        """η colours the positives. It has no meaning for the other rows, which are faint."""
        shown = positive[self.rows] & np.isfinite(eta[self.rows])
        layers = (
            Points(Marker("", "square", style.GRID), self.xy[~shown]),
            *plane.shaded_points(self.xy[shown], eta[self.rows][shown], plane.ETA_SCALE),
        )
        return Panel(key, title, self.plane, layers, note=note, extra_legend=(plane.ETA_SCALE,))

    def seen_panel(self, groups: dict[Marker, Array]) -> Panel:
        labeled, unlabeled = groups[plane.LABELED].sum(), groups[plane.UNLABELED].sum()
        note = f"{labeled:,} labeled, {unlabeled:,} unlabeled"
        return self.panel("seen", "What is labeled", note, groups)

    def truth_panel(self, y: Array) -> Panel:
        truth = {plane.UNLABELED: y < 0, plane.NEGATIVE: y == 0, plane.POSITIVE: y == 1}
        note = f"{np.sum(y == 1):,} positive, {np.sum(y == 0):,} negative"
        return self.panel("truth", "The true classes", note, truth)

    def with_boundary(self, panel: Panel, h: Array) -> Panel:
        """``h`` has a value for each point of ``grid``."""
        h = self.plane.grid(h)
        line = Polylines.at_zero(plane.LEARNED_BOUNDARY, self.plane, clipped_logit(h, 1e-12))
        return replace(panel, layers=(Heatmap(plane.POSTERIOR_SCALE, h), *panel.layers, line))


def _placed_rows(comparison: Comparison, columns: tuple[str, str] | None) -> PlacedRows:
    shown, features = project(comparison, columns), comparison.problem.features

    def numbers(axis: Axis) -> Array:
        dates = axis.values.dtype.kind not in "if"
        return features[axis.title].to_numpy(float)[shown.rows] if dates else axis.values

    values = np.column_stack([numbers(shown.x), numbers(shown.y)]).astype(float)
    return PlacedRows((shown.x, shown.y), values, shown.rows)


def table_panels(
    comparison: Comparison, columns: tuple[str, str] | None = None, methods: Iterable[str] = ()
) -> TablePanels:
    """The rows over two columns or a projection, with the predictions of ``methods`` or of all."""
    placed, features = _placed_rows(comparison, columns), comparison.problem.features
    numeric = features.select_dtypes("number").columns
    obstacle = ""
    if not (set(columns or ()) == set(numeric) and len(numeric) == features.shape[1] == 2):
        obstacle = "the models do not use just these two columns of numbers"
    elif len(features) > _MOST_REFITTED_ROWS:
        obstacle = f"the table has over {_MOST_REFITTED_ROWS:,} rows"
    names = methods or comparison.scored
    calls = [_calls_panel(comparison, placed, name, boundary=not obstacle) for name in names]
    caption = "A row is called positive if a model that never saw it gives it a score above ½. "
    if obstacle:
        caption += f"No boundary is drawn, because {obstacle}."
    else:
        caption += "The line is the boundary of the same method, fitted again to all the rows."
    if comparison.problem.y is None:
        caption += (
            " A mistake is known only where a row has a label or a verdict, so these counts "
            "cannot say which method is best."
        )
    return TablePanels(*_label_panels(comparison, placed), calls, caption)


def _label_panels(comparison: Comparison, placed: PlacedRows) -> tuple[list[Panel], str]:
    y, verdicts = comparison.problem.y, comparison.problem.review.verdicts
    labeled = comparison.s == 1
    seen = {
        plane.UNLABELED: comparison.unlabeled,
        plane.NEGATIVE: comparison.negatives,
        plane.LABELED: labeled,
        replace(_FALSE_ALARM, label=plane.CHECKED_NEGATIVE.label): verdicts == 0,
        plane.CHECKED_POSITIVE: verdicts == 1,
    }
    panels = [placed.seen_panel(seen)]
    if y is not None:
        panels.insert(0, placed.truth_panel(y))
        if comparison.eta is not None:
            known = "From the simulation" if comparison.problem.settings.simulate else "As given"
            panels.append(placed.eta_panel("true-eta", "True η", known, comparison.eta, y == 1))
    caption = "None of these methods estimates η, a positive's chance of a label."
    for name, scores in reversed(comparison.scored.items()):
        if scores.propensity is not None:
            title, called = comparison.outcome(name).title, labeled | (scores.p_positive > 0.5)
            positive = called if y is None else np.where(y < 0, called, y == 1)
            panels.append(placed.eta_panel(name, title, "Estimated η", scores.propensity, positive))
            who = "that are labeled or called positive" if y is None else "that are positive"
            caption = (
                f"η, a positive's chance of a label, colours the rows {who}. An estimate rests on "
                "its method's assumptions."
            )
    if len(placed.rows) < len(labeled):
        caption += f" {len(placed.rows):,} of the {len(labeled):,} rows are shown."
    return panels, caption


def _calls_panel(comparison: Comparison, placed: PlacedRows, name: str, boundary: bool) -> Panel:
    called, known = comparison.scores(name).p_positive > 0.5, comparison.known_classes
    wrong = (known >= 0) & (called != known)
    note = f"{counted(wrong.sum(), 'mistake')} in {np.sum(known >= 0):,} known"
    if not np.any(known == 0):
        note = f"Misses {wrong.sum():,} of {np.sum(known == 1):,} known"
    groups = {_CALLED_NEGATIVE: ~called & ~wrong, _CALLED_POSITIVE: called & ~wrong}
    groups |= {_FALSE_ALARM: called & wrong, _MISS: ~called & wrong}
    panel = placed.panel(name, comparison.outcome(name).title, note, groups)
    if not boundary:
        return panel
    try:
        model = comparison.model(name)
        grid = pd.DataFrame(placed.grid, columns=list(placed.plane.axes))
        return placed.with_boundary(panel, model.scores(model.encoder(grid)).p_positive)
    except InputError as error:
        return replace(panel, warnings=(str(error),))
