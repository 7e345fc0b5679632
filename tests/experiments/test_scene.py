from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

import pucore
from pucore.experiments.scene import SceneFit, SceneSettings, fit_scene, make_scene, mirror
from pucore.reports.scene import featured_method, scene_sentence
from pucore.reports.snippet import sample_csv, scene_code

TRIANGLE = ((2.0, 0.0), (5.0, 0.0), (3.0, 3.0))


@pytest.fixture(scope="module")
def scene():
    return make_scene(SceneSettings())


def test_the_ceiling_is_near_the_bayes_rate():
    fit = fit_scene(make_scene(SceneSettings(variance=3.0)), "oracle")
    assert fit.accuracy == pytest.approx(norm.cdf(2.7 / 3**0.5), abs=0.01)


@pytest.mark.parametrize("shape", ["moons", "circles", "xor"])
def test_the_ceiling_fits_curved_shapes_and_the_window_holds_them(shape):
    scene = make_scene(SceneSettings(shape))
    assert fit_scene(scene, "oracle").accuracy > 0.97
    inside = np.abs(scene.X) < [scene.plane.half_width, scene.plane.half_height]
    assert inside.all(axis=1).mean() > 0.99


def test_the_window_ignores_the_sample_and_the_labels(scene):
    assert make_scene(SceneSettings(seed=5, n=100, kappa=0, pi=0.1)).plane == scene.plane


def test_eta_is_faded_where_no_positives_live(scene):
    middle = scene.presence[len(scene.plane.x2) // 2]
    assert np.interp([-2.7, 2.7], scene.plane.x1, middle) == pytest.approx([0, 1], abs=0.01)


def test_only_methods_that_need_the_prior_are_told_it(scene):
    assert fit_scene(scene, "nnpu").told_prior
    assert not fit_scene(scene, "nnpu", true_prior=False).told_prior
    assert not fit_scene(scene, "lbe-lf").told_prior


def test_a_failure_is_returned(scene):
    fit = fit_scene(scene, "naive", ridge=-1)
    assert "ridge" in fit.error
    assert np.isnan(fit.accuracy)


def test_the_mirror_swaps_the_two_factors(scene):
    fit = fit_scene(scene, "lbe-lf")
    assert np.array_equal(mirror(scene, fit).score > 0, fit.eta > 0.5)


@pytest.mark.parametrize(
    ("settings", "names", "true_prior"),
    [
        (SceneSettings(), ["naive", "nnpu", "lbe-lf"], True),
        (SceneSettings("moons", "subgroup", 4.5, 0.3, 300, 2.0, 4.0, 0.3, 7, True), ["upu"], False),
        (SceneSettings(strategy="drawn", n=200, regions=(TRIANGLE,)), ["pwe"], True),
        (SceneSettings(n=100, negatives=0.3, variance=4.0), ["naive", "pubn"], True),
    ],
)
def test_the_code_prints_the_same_numbers(settings, names, true_prior, capsys):
    exec(scene_code(settings, names, true_prior=true_prior), {})
    scene = make_scene(settings)
    fits = [fit_scene(scene, name, true_prior=true_prior) for name in names]
    assert capsys.readouterr().out.splitlines() == [f"{f.name} {f.accuracy:.1%}" for f in fits]


def test_the_csv_reads_back(scene):
    frame = pucore.read_table(sample_csv(scene).encode()).frame
    assert list(frame) == ["x1", "x2", "s", "y", "eta"]
    expected = np.column_stack([scene.X, scene.labeling.s, scene.y, scene.labeling.eta])
    assert frame.to_numpy(dtype=float) == pytest.approx(expected, abs=1e-12)


def scored(name, accuracy):
    return SceneFit(name, pucore.METHODS[name].title, metrics={"accuracy": accuracy})


def test_the_verdict_admits_when_lbe_loses(scene):
    naive, lbe, nnpu = scored("naive", 0.7), scored("lbe-lf", 0.9), scored("nnpu", 0.95)
    assert "200 of 500" in scene_sentence(scene, naive, lbe)
    assert "wins" not in scene_sentence(scene, naive, lbe, [scored("nnpu", 0.8)])
    assert "nnPU wins with **95.0%**" in scene_sentence(scene, naive, lbe, [lbe, nnpu])
    assert "does worse" in scene_sentence(scene, naive, scored("lbe-lf", 0.4))
    assert "could not be fitted" in scene_sentence(scene, naive, replace(lbe, error="broken"))


def test_the_featured_method_suits_the_shape():
    names = ["naive", "nnpu", "lbe-mlp", "lbe-lf"]
    assert featured_method(SceneSettings(), names) == "lbe-lf"
    assert featured_method(SceneSettings("moons"), names) == "lbe-mlp"
    assert featured_method(SceneSettings(), ["naive"]) is None
