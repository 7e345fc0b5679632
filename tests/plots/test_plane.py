import base64
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pucore.experiments.scene import SceneFit, SceneSettings, fit_scene, make_scene
from pucore.experiments.window import Plane
from pucore.plots import plane
from pucore.plots.closer import closer_figure, eta_scatter_figure, slice_figure
from pucore.plots.layers import field_image, points_image, zero_line
from pucore.plots.panels import shared_legend, side_by_side
from pucore.plots.replay import make_replay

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
    return np.array(zero_line(WINDOW, WINDOW.grid(score)), dtype=float).T


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(1, 3))
def test_a_circle_is_traced_as_one_closed_line(x1, x2, radius):
    line = traced(np.hypot(*(WINDOW.points - [x1, x2]).T) - radius)[:-1]
    assert np.hypot(*(line - [x1, x2]).T) == pytest.approx(radius, abs=0.01)
    assert np.hypot(*np.diff(line, axis=0).T).sum() == pytest.approx(2 * np.pi * radius, rel=0.01)


@given(st.floats(0, 6.3), st.floats(-2, 2))
def test_a_straight_boundary_is_exact_and_runs_from_rim_to_rim(angle, offset):
    normal = [np.cos(angle), np.sin(angle)]
    line = traced(WINDOW.points @ normal - offset)[:-1]
    assert line @ normal == pytest.approx(offset, abs=0.002)
    assert np.abs(line[[0, -1]] / [6, 4.5]).max(axis=1) == pytest.approx(1)


def test_a_score_that_never_crosses_zero_has_no_line():
    assert zero_line(WINDOW, WINDOW.grid(np.ones(len(WINDOW.points)))) == ([], [])


def test_images_have_x2_pointing_up():
    upper_right = WINDOW.grid(1.0 * (WINDOW.points > 0).all(axis=1))
    uri = field_image(upper_right, ("#000000", "#ffffff"), np.ones_like(upper_right))
    pixels = np.array(Image.open(io.BytesIO(decoded(uri))))[..., 0]
    assert (pixels[0, -1], pixels[0, 0], pixels[-1, -1]) == (255, 0, 0)
    svg = points_image(WINDOW, [(plane.POSITIVE, np.array([[6, 4.5], [-3, 0]]))]).encode()
    assert re.findall(rb"M(\d+) (\d+)", svg) == [(b"1200", b"0"), (b"300", b"450")]


def test_the_learners_view_does_not_tell_hidden_positives_from_negatives(scene):
    groups = dict(plane.point_groups(scene, "seen"))
    assert np.array_equal(groups[plane.UNLABELED], scene.labeling.s == 0)
    assert len({marker.symbol for marker, _ in plane.point_groups(scene, "both")}) == 3


def test_panels_make_one_figure_on_shared_axes(scene, fit):
    broken = SceneFit("x", "<b>Broken</b>", error="no")
    panels = [plane.true_eta_panel(scene), *(plane.boundary_panel(scene, f) for f in (fit, broken))]
    layout = side_by_side(panels, columns=2).layout
    assert layout.xaxis.range == layout.xaxis2.range == layout.xaxis3.range
    assert f"{fit.accuracy:.1%}" in layout.annotations[1].text
    assert "&lt;b&gt;Broken" in layout.annotations[2].text


def test_the_closer_look_marks_the_mistakes_and_reports_the_model(scene):
    fit = fit_scene(scene, "pwe")
    figure = closer_figure(scene, fit)
    marked = next(trace for trace in figure.data if (trace.name or "").startswith("Mistakes"))
    assert len(marked.x) == np.sum(fit.model.predict(scene.X) != scene.y) > 0
    hover = figure.data[0]
    point = [[hover.x[70], hover.y[40]]]
    assert hover.customdata[40, 70, -1] == pytest.approx(fit.model.predict_hidden(point)[0], 1e-5)


def test_the_slice_and_the_scatter_hold_the_truth(scene, fit):
    curves = {trace.name: trace for trace in slice_figure(scene, fit, 1, 0.5).data}
    # At variance 2, the log-odds of the paper's Gaussians is 2.7·x₁.
    assert curves["true h"].y == pytest.approx(1 / (1 + np.exp(-2.7 * 0.5)))
    assert curves["hη"].y == pytest.approx(curves["h"].y * curves["η"].y)
    plotted = np.concatenate([trace.x for trace in eta_scatter_figure(scene, fit).data[1:]])
    assert np.sort(plotted) == pytest.approx(np.sort(scene.labeling.eta[scene.y == 1]))


def test_the_replay_ends_on_the_fitted_model(scene):
    fit = fit_scene(scene, "lbe-lf-paper")
    replay = make_replay(scene, fit)
    assert replay.iterations == tuple(range(fit.model.n_iter_ + 1))
    assert replay.log_likelihood[-1] > replay.log_likelihood[0]
    assert replay.frames[-1][0].value == f"{fit.accuracy:.1%}"
    assert replay.frames[-1][1].images == plane.eta_panel(scene, fit).images


def test_a_key_names_points_that_look_alike_by_what_is_true_of_all(scene):
    names = [e["name"] for e in shared_legend([plane.seen_panel(scene), plane.truth_panel(scene)])]
    assert "Positive" in names and "Labeled positive" not in names
