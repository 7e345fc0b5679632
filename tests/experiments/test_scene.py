from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

import pucore
from pucore.experiments.alternative_truths import WORLDS, with_alternative_truth
from pucore.experiments.failures import accuracy_gap, failure_kind, is_near_ideal, remedies
from pucore.experiments.scene import SceneFit, SceneSettings, fit_scene, make_scene, mirrored_fit
from pucore.reports.scene import explanation_sentence, featured_method, scene_sentence
from pucore.reports.scene_code import sample_csv, scene_code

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
    assert np.array_equal(mirrored_fit(scene, fit).score > 0, fit.eta > 0.5)


@pytest.mark.parametrize(
    ("settings", "names", "true_prior"),
    [
        (SceneSettings(), ["naive", "nnpu", "lbe-lf"], True),
        (SceneSettings("moons", "subgroup", 4.5, 0.3, 300, 2.0, 4.0, 0.3, 7, True), ["upu"], False),
        (SceneSettings(strategy="drawn", n=200, regions=(TRIANGLE,)), ["pwe"], True),
        (SceneSettings(n=100, negatives=0.3, variance=4.0), ["naive", "pubn"], True),
        (SceneSettings(n=200, variance=9.0, tell_prior=True, axis="x2"), ["pwe", "naive"], False),
        (SceneSettings(n=200, variance=9.0, checks=9, clicks=((0, 0),)), ["lbe-lf", "upu"], True),
        (SceneSettings(n=200, variance=9.0, negatives=0.2, clicks=((3, -2),)), ["lbe-lf"], True),
        (SceneSettings("cancer", checks=5, negatives=0.2), ["lbe-lf", "nnpu"], True),
        (SceneSettings("painted", n=200, strokes=((1, TRIANGLE), (0, ((0, 0),)))), ["pwe"], True),
        (SceneSettings(n=200, world="mirror"), ["lbe-lf", "nnpu"], True),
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


def test_the_winner_is_the_tables_and_a_tie_is_no_win(scene):
    naive, lbe = scored("naive", 0.73), scored("lbe-lf", 0.5)
    assert "wins" not in scene_sentence(scene, naive, lbe, [naive, scored("nnpu", 0.55)])
    tied = [scored("nnpu", 0.9), scored("upu", 0.9)]
    assert "nnPU and uPU tie" in scene_sentence(scene, naive, lbe, tied)


def test_a_loop_round_negatives_alone_favours_nothing():
    loop = ((-9.0, -1.0), (-5.0, -1.0), (-5.0, 1.0))
    scene = make_scene(SceneSettings(strategy="drawn", regions=(loop,)))
    assert "at random" in scene_sentence(scene, scored("naive", 0.7), None)


def test_the_opening_win_is_credited_to_the_gap(scene):
    sentence = explanation_sentence(scene, fit_scene(scene, "lbe-lf"), fit_scene(scene, "clusters"))
    assert "best gap that it can find; clustering alone gets 99" in sentence


@pytest.mark.parametrize(
    ("settings", "name", "failure"),
    [
        (SceneSettings(), "lbe-lf", None),
        (SceneSettings("sites"), "lbe-lf", "mirrored"),
        (SceneSettings("circles"), "lbe-lf", "needs a curve"),
        (SceneSettings("moons", separation=2), "lbe-lf", "mirrored"),
        (SceneSettings("xor"), "lbe-mlp", "unlabeled cluster"),
        (SceneSettings(strategy="uniform"), "naive", "too few"),
    ],
)
def test_a_failure_is_named(settings, name, failure):
    scene = make_scene(settings)
    assert failure_kind(scene, fit_scene(scene, name)) == failure


def test_the_sites_are_clusters_but_not_classes():
    scene = make_scene(SceneSettings("sites", "uniform"))
    assert fit_scene(scene, "oracle").accuracy > 0.9
    assert np.abs(scene.X[:, 1]).min() > 0.2 and abs(scene.y[scene.X[:, 1] > 0].mean() - 0.5) < 0.05


def test_each_click_checks_one_more_unlabeled_point(scene):
    at = tuple(scene.X[scene.s == 1][0])
    clicked = make_scene(SceneSettings(clicks=(at, at)))
    distance = np.where(scene.s == 0, np.hypot(*(scene.X - at).T), np.inf)
    assert set(np.flatnonzero(clicked.checked)) == set(np.argsort(distance)[:2])
    assert clicked.knowledge.review.n_random == 0


@pytest.mark.parametrize("name", ["naive", "nnpu", "elkan-noto", "pwe", "lbe-lf"])
def test_knowledge_that_a_method_cannot_use_changes_nothing(name):
    settings = SceneSettings(n=200, tell_prior=True, axis="x2", checks=10)
    full, part = (fit_scene(make_scene(s), name) for s in (settings, settings.relevant_to(name)))
    assert np.array_equal(full.score, part.score) and full.told_prior == (name != "naive")


@pytest.mark.parametrize("world", WORLDS)
def test_every_world_keeps_the_labels_and_has_its_own_share_of_positives(world):
    scene = make_scene(SceneSettings(n=5000))
    other = with_alternative_truth(scene, world)
    h = expit(other.best_rule(scene.X))
    chance_of_label = expit(scene.best_rule(scene.X)) * scene.labeling.eta
    assert (other.y >= scene.s).all()
    assert h * other.labeling.eta == pytest.approx(chance_of_label, abs=1e-8)
    assert other.y.mean() == pytest.approx(h.mean(), abs=0.02)


def test_the_mirrored_world_has_its_own_ideal_rule_and_eta(scene):
    other = make_scene(SceneSettings(world="mirror"))
    assert np.array_equal(other.s, scene.s)
    assert np.array_equal(other.ideal > 0, scene.eta > 0.5)
    assert np.array_equal(other.eta > 0.5, scene.ideal > 0)


def test_a_failure_names_its_method_and_has_the_verdict_of_its_printed_figure(scene):
    assert explanation_sentence(scene, fit_scene(scene, "naive")).startswith(
        "Naive finds **too few"
    )
    assert is_near_ideal(0.054) and not is_near_ideal(0.056)


@pytest.mark.parametrize(
    ("settings", "name", "kinds"),
    [
        (SceneSettings(pi=0.95), "lbe-lf", {"checks", "axis", "tell_prior"}),
        (SceneSettings(separation=2), "lbe-lf-paper", {"axis"}),
    ],
)
def test_each_remedy_that_helps_is_offered_with_what_it_reaches(settings, name, kinds):
    def refit(other):
        return fit_scene(make_scene(other), name)

    found = remedies(make_scene(settings), refit(settings), refit)
    assert {kind for kind, *_ in found} == kinds
    assert [accuracy for *_, accuracy in found] == sorted(
        (refit(other).accuracy for _, other, _ in found), reverse=True
    )


def test_a_map_cell_with_no_labels_is_blank_and_a_world_of_one_class_is_refused():
    assert np.isnan(accuracy_gap(SceneSettings(n=10, pi=0.95), "naive", True))
    with pytest.raises(pucore.InputError, match="Raise π"):
        make_scene(SceneSettings(pi=0, world="mirror"))
