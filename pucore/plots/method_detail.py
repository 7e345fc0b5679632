"""One method's fit to a scene in detail: its mistakes, a slice through it, and its η."""

from dataclasses import replace

import numpy as np
from plotly.graph_objects import Figure
from scipy.special import expit

from pucore._core.arrays import Array
from pucore.experiments.plane_grid import Plane
from pucore.experiments.scene import SHOWN_ROWS, Scene, SceneFit
from pucore.plots import plane, style
from pucore.plots.layers import LineStyle, Marker, Panel, Points, Polylines
from pucore.plots.panels import trace_of

_SLICE = LineStyle("The slice", style.VIOLET, 2, dashed=True)


def _slice_points(scene: Scene, along: int, at: float) -> Array:
    half = (scene.plane.half_width, scene.plane.half_height)[along]
    points = np.full((241, 2), float(at))
    points[:, along] = np.linspace(-half, half, len(points))
    return points


def mistakes_panel(scene: Scene, fit: SceneFit, along: int, at: float) -> Panel:
    """A method's boundary, with its mistakes and the line that :func:`slice_figure` follows."""
    panel = plane.boundary_panel(scene, fit)
    X, y = scene.X[:SHOWN_ROWS], scene.y[:SHOWN_ROWS]
    wrong = X[fit.model.predict(X) != y]
    mistakes = Points(Marker(f"Mistakes ({len(wrong):,})", "x-thin", style.INK), wrong)
    line = Polylines(_SLICE, [_slice_points(scene, along, at)[[0, -1]]])
    return replace(panel, layers=(*panel.layers, mistakes, line))


def values_on_grid(scene: Scene, fit: SceneFit) -> dict[str, Array]:
    """The model's chances and the true ones on the plane's grid, for a pointer to read off."""
    points = scene.plane.points
    values = {
        "h, chance of being positive": fit.model.predict_proba(points)[:, 1],
        "supervised h" if scene.settings.real else "true h": expit(scene.ideal),
    }
    if fit.eta is not None:
        values["η, chance of a label if positive"] = fit.eta
        values["true η"] = scene.eta
        values["hidden positive, if unlabeled"] = fit.model.predict_hidden(points)
    return {name: scene.plane.grid(value) for name, value in values.items()}


def places_on_grid(window: Plane) -> list[list[str]]:
    """The grid's columns and its rows in words, in the units of the axes."""
    axes = zip(window.axes, window.units, (window.x1, window.x2), strict=True)
    return [[f"{name} = {units.label(t)}" for t in places] for name, units, places in axes]


def slice_figure(scene: Scene, fit: SceneFit, along: int, at: float) -> Figure:
    """True and estimated h, η and hη along axis 0 (x₁) or 1 (x₂), with the other held ``at``."""
    points = _slice_points(scene, along, at)
    h, eta = scene.true_posterior(points), scene.labeling.eta_at(points)
    fitted_h = expit(fit.model.decision_function(points))
    fitted_eta = None if fit.eta is None else fit.model.predict_propensity(points)
    curves = (
        ("h", style.POSTERIOR, h, fitted_h),
        ("η", style.PROPENSITY, eta, fitted_eta),
        ("hη", style.RED, h * eta, None if fitted_eta is None else fitted_h * fitted_eta),
    )
    names, units, traces = scene.plane.axes, scene.plane.units, []
    for (name, color, true, fitted), width in zip(curves, (13, 9, 5), strict=True):
        line = {"x": units[along].values(points[:, along]), "mode": "lines", "legendgroup": name}
        band = {"color": style.translucent(color, 0.28), "width": width}
        known = "supervised" if scene.settings.real and name != "η" else "true"
        traces.append(line | {"y": true, "name": f"{known} {name}", "line": band})
        if fitted is not None:
            traces.append(line | {"y": fitted, "name": name, "line": {"color": color, "width": 2}})
    title = f"{names[along]}, at {names[1 - along]} = {units[1 - along].label(at, 0.01)}"
    layout = style.base_layout(
        height=250,
        hovermode="x unified",
        legend={"font": {"size": 12}},
        xaxis={"title": style.literal(title)},
        yaxis={"range": [-0.06, 1.06], "dtick": 0.5, "hoverformat": ".2f"},
    )
    return Figure(traces, layout)


def eta_scatter_figure(scene: Scene, fit: SceneFit) -> Figure:
    """Estimated against true η for each shown positive. A perfect fit lies on the diagonal."""
    positives = np.flatnonzero(scene.y[:SHOWN_ROWS] == 1)
    estimate = fit.model.predict_propensity(scene.X)
    traces = [trace_of(replace(plane.IDEAL_BOUNDARY, label="Perfect")) | {"x": [0, 1], "y": [0, 1]}]
    for marker, label in ((plane.HIDDEN, 0), (plane.LABELED, 1)):
        rows = positives[scene.s[positives] == label]
        trace = trace_of(marker) | {"x": scene.labeling.eta[rows], "y": estimate[rows]}
        trace["marker"] |= {"size": 6, "opacity": 0.6}
        traces.append(trace | {"hovertemplate": "true %{x:.2f}, estimated %{y:.2f}"})
    scale = {"range": [-0.04, 1.04], "dtick": 0.5}
    axes = {"xaxis": {"title": "True η", **scale}, "yaxis": {"title": "Estimated η", **scale}}
    return Figure(traces, style.base_layout(height=250, legend=style.FIXED_LEGEND, **axes))
