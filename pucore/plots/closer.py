"""Large figures of a scene, to hover over or draw on."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure
from scipy.special import expit

from pucore._core.arrays import Array
from pucore.experiments.scene import Scene, SceneFit
from pucore.experiments.window import Plane
from pucore.plots import plane, style
from pucore.plots.panels import Spec, plane_axes, plane_images

_MISTAKE = {"symbol": "x-thin", "size": 6, "line": {"color": style.INK, "width": 1.4}}
_SLICE_LINE = {"color": style.VIOLET, "width": 2, "dash": "dot"}
_SMALL_LEGEND = {"font": {"size": 12}, "itemclick": False, "itemdoubleclick": False}


def _plane_layout(window: Plane, images: list[str], **layout: Any) -> Spec:
    return style.base_layout(
        **plane_axes(window, ticks=True),
        images=plane_images(window, images),
        legend=_SMALL_LEGEND,
        showlegend=True,
        margin={"t": 8},
        **layout,
    )


def _slice_points(window: Plane, along: int, at: float) -> Array:
    half = (window.half_width, window.half_height)[along]
    points = np.full((241, 2), float(at))
    points[:, along] = np.linspace(-half, half, len(points))
    return points


def _hover_layer(scene: Scene, fit: SceneFit) -> Spec:
    """An invisible heat map that reports the model's values anywhere."""
    fine, model = Plane(scene.plane.half_width, 96), fit.model
    values = {
        "h, chance of being positive": model.predict_proba(fine.points)[:, 1],
        "supervised h" if scene.settings.real else "true h": scene.true_posterior(fine.points),
    }
    if fit.eta is not None:
        values |= {
            "η, chance of a label if positive": model.predict_propensity(fine.points),
            "true η": scene.labeling.eta_at(fine.points),
            "hidden positive, if unlabeled": model.predict_hidden(fine.points),
        }
    lines = [f"{name}: <b>%{{customdata[{index}]:.2f}}</b>" for index, name in enumerate(values)]
    table = np.dstack([fine.grid(value) for value in values.values()]).astype(np.float32)
    return {
        "type": "heatmap",
        "x": fine.x1,
        "y": fine.x2,
        "z": np.zeros(table.shape[:2], dtype=np.uint8),
        "customdata": table,
        "hovertemplate": "<br>".join(["x₁ %{x:.1f}, x₂ %{y:.1f}", *lines]) + "<extra></extra>",
        "opacity": 0,
        "showscale": False,
    }


def closer_figure(scene: Scene, fit: SceneFit, along: int = 0, at: float = 0.0) -> Figure:
    """One method enlarged, with its mistakes on the shown points and the line of the slice."""
    panel = plane.boundary_panel(scene, fit)
    X, y = scene.X[: plane.SHOWN_ROWS], scene.y[: plane.SHOWN_ROWS]
    wrong = X[fit.model.predict(X) != y]
    ends = _slice_points(scene.plane, along, at)[[0, -1]]
    quiet = {"hoverinfo": "skip"}
    traces = [
        _hover_layer(scene, fit),
        *panel.legend,
        {"x": wrong[:, 0], "y": wrong[:, 1], "mode": "markers", "marker": _MISTAKE, **quiet}
        | {"name": f"Mistakes ({len(wrong):,})"},
        *(trace | {"showlegend": False} for trace in panel.traces),
        plane.line_key("The slice", _SLICE_LINE) | {"x": ends[:, 0], "y": ends[:, 1], **quiet},
    ]
    return Figure(traces, _plane_layout(scene.plane, list(panel.images), height=480))


def slice_figure(scene: Scene, fit: SceneFit, along: int = 0, at: float = 0.0) -> Figure:
    """True and estimated h, η and hη along axis 0 (x₁) or 1 (x₂), with the other held ``at``."""
    points = _slice_points(scene.plane, along, at)
    h, eta = scene.true_posterior(points), scene.labeling.eta_at(points)
    fitted_h = expit(fit.model.decision_function(points))
    fitted_eta = None if fit.eta is None else fit.model.predict_propensity(points)
    curves = (
        ("h", style.POSTERIOR, h, fitted_h),
        ("η", style.PROPENSITY, eta, fitted_eta),
        ("hη", style.RED, h * eta, None if fitted_eta is None else fitted_h * fitted_eta),
    )
    traces = []
    for (name, color, true, fitted), width in zip(curves, (13, 9, 5), strict=True):
        line = {"x": points[:, along], "mode": "lines", "legendgroup": name}
        band = {"color": style.translucent(color, 0.28), "width": width}
        known = "supervised" if scene.settings.real and name != "η" else "true"
        traces.append(line | {"y": true, "name": f"{known} {name}", "line": band})
        if fitted is not None:
            traces.append(line | {"y": fitted, "name": name, "line": {"color": color, "width": 2}})
    axis, other = ("x₁", "x₂") if along == 0 else ("x₂", "x₁")
    return Figure(
        traces,
        style.base_layout(
            height=250,
            hovermode="x unified",
            legend={"font": {"size": 12}},
            xaxis={"title": f"{axis}, at {other} = {at:g}", "hoverformat": ".2f"},
            yaxis={"range": [-0.06, 1.06], "dtick": 0.5, "hoverformat": ".2f"},
        ),
    )


def eta_scatter_figure(scene: Scene, fit: SceneFit) -> Figure:
    """Estimated against true η for each shown positive. A perfect fit lies on the diagonal."""
    estimate = fit.model.predict_propensity(scene.X)
    traces = [plane.line_key("Perfect", plane.IDEAL_LINE) | {"x": [0, 1], "y": [0, 1]}]
    for marker, rows in plane.point_groups(scene, "both"):
        if marker in (plane.LABELED, plane.HIDDEN):
            trace = plane.marker_key(marker) | {"x": scene.labeling.eta[rows], "y": estimate[rows]}
            trace["marker"] |= {"size": 6, "opacity": 0.6}
            traces.append(trace | {"hovertemplate": "true %{x:.2f}, estimated %{y:.2f}"})
    scale = {"range": [-0.04, 1.04], "dtick": 0.5}
    return Figure(
        traces,
        style.base_layout(
            height=250,
            legend=_SMALL_LEGEND,
            xaxis={"title": "True η", **scale},
            yaxis={"title": "Estimated η", **scale},
        ),
    )


def drawing_figure(scene: Scene) -> Figure:
    """The points under a lasso, with the regions that bias the labels shaded."""
    image, legend = plane.points_layer(scene, "both")
    regions = scene.settings.regions if scene.settings.strategy == "drawn" else ()
    corners = [corner for region in regions for corner in (*region, region[0], (None, None))]
    outline = plane.line_key("Your regions", {"color": style.PROPENSITY, "width": 2})
    outline |= {"fill": "toself", "fillcolor": style.translucent(style.PROPENSITY, 0.18)}
    if corners:
        outline |= dict(zip("xy", zip(*corners, strict=True), strict=True))
    layout = _plane_layout(scene.plane, [image], height=430, dragmode="lasso", hovermode=False)
    for axis in ("xaxis", "yaxis"):  # Plotly allows no lasso on fixed axes
        layout[axis]["fixedrange"] = False
    return Figure([*legend, outline], layout)
