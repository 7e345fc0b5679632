import pickle
from dataclasses import replace

import numpy as np
import pytest

from pucore import SceneSettings, fit_scene, make_scene
from pucore.experiments.fan import has_fan, leaves_open, scene_fan
from pucore.plots.canvas import canvas_data
from pucore.plots.fan import eta_band_panel, fan_panel
from pucore.reports.scene import fan_sentence


@pytest.fixture(scope="module")
def opening():
    scene = make_scene(SceneSettings())
    return scene, scene_fan(scene)


def test_checking_the_most_telling_point_narrows_the_fan(opening):
    scene, fan = opening
    assert scene.s[fan.most_telling] == 0
    after = scene_fan(make_scene(SceneSettings(clicks=(tuple(scene.X[fan.most_telling]),))))
    assert after.sure > fan.sure + 0.2
    assert after.most_telling != fan.most_telling


def test_a_fan_is_small_and_never_sees_the_truth(opening):
    scene, fan = opening
    blind = replace(scene, y=None, X_test=None, y_test=None, labeling=None, best_rule=None)
    assert np.array_equal(scene_fan(blind).positive, fan.positive)
    assert len(pickle.dumps(fan)) < 500_000


def test_no_point_is_telling_once_all_are_checked():
    fan = scene_fan(make_scene(SceneSettings(n=100, checks=100)))
    assert fan.most_telling is None
    assert fan.hidden_count.low == fan.hidden_count.high == 30


def test_the_panels_and_the_sentence_give_the_fans_figures(opening):
    scene, fan = opening
    lines, band = canvas_data([fan_panel(scene, fan), eta_band_panel(scene, fan)])["panels"]
    assert lines["note"] == f"{fan.hidden_count.low}–{fan.hidden_count.high} hidden; truly 300"
    assert band["axes"][0] == "x₂"
    assert f"**{fan.sure:.0%}**" in fan_sentence(scene, fan)


def test_only_a_blurred_curve_has_no_fan():
    assert has_fan(SceneSettings(separation=1.0))
    assert has_fan(SceneSettings("moons"))
    assert not has_fan(SceneSettings("xor", separation=2.0))


def test_overlap_is_left_open_and_a_gap_is_not(opening):
    assert not leaves_open(fit_scene(opening[0], "lbe-lf"))
    assert leaves_open(fit_scene(make_scene(SceneSettings(separation=1.0)), "lbe-lf"))
