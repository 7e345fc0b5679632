import base64
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import expit

from pucore.data.units import Units
from pucore.experiments.plane_grid import Plane
from pucore.experiments.scene import SceneFit, SceneSettings, fit_scene, make_scene
from pucore.plots import method_detail, plane
from pucore.plots.canvas import canvas_data
from pucore.plots.layers import ColorScale, Heatmap, Panel, Points, Polylines, shared_legend
from pucore.plots.panels import side_by_side
from pucore.plots.replay import likelihood_figure, replay_frames

WINDOW = Plane(6.0)


@pytest.fixture(scope="module")
def scene():
    return make_scene(SceneSettings(n=400, variance=2.0))


@pytest.fixture(scope="module")
def fit(scene):
    return fit_scene(scene, "lbe-lf")


def decoded(uri):
    return base64.b64decode(uri.split(",")[1])


def traced(score):
    return Polylines.at_zero(plane.LEARNED_BOUNDARY, WINDOW, WINDOW.grid(score)).pieces


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(1, 3))
def test_a_circle_is_traced_as_one_closed_line(x1, x2, radius):
    (line,) = traced(np.hypot(*(WINDOW.points - [x1, x2]).T) - radius)
    assert np.hypot(*(line - [x1, x2]).T) == pytest.approx(radius, abs=0.01)
    assert np.hypot(*np.diff(line, axis=0).T).sum() == pytest.approx(2 * np.pi * radius, rel=0.01)


@given(st.floats(0, 6.3), st.floats(-2, 2))
def test_a_straight_boundary_is_exact_and_runs_from_rim_to_rim(angle, offset):
    normal = [np.cos(angle), np.sin(angle)]
    (line,) = traced(WINDOW.points @ normal - offset)
    assert line @ normal == pytest.approx(offset, abs=0.002)
    assert np.abs(line[[0, -1]] / [6, 4.5]).max(axis=1) == pytest.approx(1)


def test_a_score_that_never_crosses_zero_has_no_line():
    assert traced(np.ones(len(WINDOW.points))) == []


def test_a_heatmap_has_x2_pointing_up_and_fades_where_it_is_told_to():
    upper_right = WINDOW.grid(1.0 * (WINDOW.points > 0).all(axis=1))
    heatmap = Heatmap(ColorScale("", ("#000000", "#ffffff")), upper_right, 1 - upper_right)
    pixels = np.array(Image.open(io.BytesIO(decoded(heatmap.png()))))
    assert pixels[0, -1].tolist() == [255, 255, 255, 0]
    assert pixels[0, 0].tolist() == pixels[-1, -1].tolist() == [0, 0, 0, 255]


def test_both_renderers_draw_the_points_and_lines_of_the_description():
    xy = np.array([[6, 4.5], [-3, 0]])
    layers = Points(plane.POSITIVE, xy), Polylines(plane.IDEAL_BOUNDARY, [xy, -xy])
    panels = [Panel("key", "Title", WINDOW, layers)]

    def unpacked(text):
        return np.frombuffer(base64.b64decode(text), "<i2").reshape(-1, 2) * 6 / 4000

    data = canvas_data(panels)
    points, lines = data["panels"][0]["layers"]
    assert np.array_equal([*map(unpacked, [points["points"], *lines["pieces"]])], [xy, xy, -xy])
    *legend, _, points, lines = side_by_side(panels).data
    assert np.array_equal(np.column_stack([points.x, points.y]), xy)
    assert np.array_equal(lines.x, [np.nan, 6, -3, np.nan, -6, 3, np.nan], equal_nan=True)
    labels = [entry["label"] for entry in data["legend"]]
    assert labels == [trace.name for trace in legend] == ["Positive", "Ideal"]


def test_the_learners_view_does_not_tell_hidden_positives_from_negatives(scene):
    groups = {layer.style: layer.xy for layer in plane.scene_points(scene, "seen")}
    assert np.array_equal(groups[plane.UNLABELED], scene.X[scene.s == 0])
    assert len({layer.style.symbol for layer in plane.scene_points(scene, "both")}) == 3


def test_panels_make_one_figure_on_shared_axes(scene, fit):
    broken = SceneFit("x", "<b>Broken</b>", error="no")
    panels = [plane.true_eta_panel(scene), *(plane.boundary_panel(scene, f) for f in (fit, broken))]
    layout = side_by_side(panels, columns=2).layout
    assert layout.xaxis.range == layout.xaxis2.range == layout.xaxis3.range
    assert f"{fit.accuracy:.1%}" in layout.annotations[1].text
    assert "&lt;b&gt;Broken" in layout.annotations[2].text


def test_a_figure_has_the_steep_rise_that_the_grid_is_too_coarse_for():
    field = Heatmap(
        ColorScale("", ("#000000", "#ffffff")), WINDOW.grid(expit(30 * WINDOW.points[:, 0]))
    )
    (image,) = side_by_side([Panel("", "", WINDOW, (field,))]).layout.images
    row = np.array(Image.open(io.BytesIO(decoded(image.source))).convert("RGBA"))[0, :, 0] / 255
    assert row == pytest.approx(expit(30 * (np.arange(640) - 319.5) * 12 / 640), abs=0.015)


def test_a_panel_with_other_axes_has_its_own_ticks_and_a_users_words_stay_text():
    units = Units(0.5, 0.2, names=("<b>$a$</b>", "b")), Units(0.5, 1 / 9)
    other = Plane(6.0, axes=("<i>kind</i>", "η"), units=units)
    layout = side_by_side([Panel("", "", each) for each in (WINDOW, WINDOW, other)]).layout
    assert layout.yaxis.ticktext == ("−4", "−2", "0", "2", "4")
    assert layout.yaxis2.showticklabels is False and layout.yaxis3.title.text == "η"
    assert layout.yaxis3.ticktext == ("0.0", "0.2", "0.4", "0.6", "0.8", "1.0")
    assert layout.yaxis3.tickvals == pytest.approx(np.linspace(0, 1, 6))
    assert layout.xaxis3.tickvals == (0, 1)
    assert layout.xaxis3.ticktext == ("&lt;b&gt;&#36;a&#36;&lt;/b&gt;", "b")
    assert layout.xaxis3.title.text == "&lt;i&gt;kind&lt;/i&gt;"


def test_the_closer_look_marks_the_mistakes_and_reports_the_model(scene):
    fit = fit_scene(scene, "pwe")
    *_, mistakes, _ = method_detail.mistakes_panel(scene, fit, 0, 0.0).layers
    assert len(mistakes.xy) == np.sum(fit.model.predict(scene.X) != scene.y) > 0
    hidden = method_detail.values_on_grid(scene, fit)["hidden positive, if unlabeled"]
    point = [[scene.plane.x1[45], scene.plane.x2[30]]]
    assert hidden[30, 45] == pytest.approx(fit.model.predict_hidden(point)[0])


def test_the_slice_and_the_scatter_hold_the_truth(scene, fit):
    curves = {trace.name: trace for trace in method_detail.slice_figure(scene, fit, 1, 0.5).data}
    # At variance 2, the log-odds of the paper's Gaussians is 2.7·x₁.
    assert curves["true h"].y == pytest.approx(1 / (1 + np.exp(-2.7 * 0.5)))
    assert curves["hη"].y == pytest.approx(curves["h"].y * curves["η"].y)
    scatter = method_detail.eta_scatter_figure(scene, fit)
    plotted = np.concatenate([trace.x for trace in scatter.data[1:]])
    assert np.sort(plotted) == pytest.approx(np.sort(scene.labeling.eta[scene.y == 1]))


def test_the_replay_ends_on_the_fitted_model(scene):
    fit = fit_scene(scene, "lbe-lf-paper")
    frames = replay_frames(scene, fit)
    assert list(frames) == list(range(fit.model.n_iter_ + 1))
    likelihood = likelihood_figure(fit, list(frames)).data[0].y
    assert likelihood[-1] > likelihood[0]
    h, eta, _ = frames[fit.model.n_iter_]
    assert h.value == f"{fit.accuracy:.1%}"
    assert eta.layers[0].png() == plane.eta_panel(scene, fit).layers[0].png()


def test_a_key_names_points_that_look_alike_by_what_is_true_of_all(scene):
    names = [e.label for e in shared_legend([plane.seen_panel(scene), plane.truth_panel(scene)])]
    assert "Positive" in names and "Labeled positive" not in names
