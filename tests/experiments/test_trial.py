from dataclasses import replace

import numpy as np
import pytest

import pucore
from pucore.experiments.knowledge import Knowledge
from pucore.experiments.sample import Simulation
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.experiments.sweep import Protocol, Sweep, run_sweep
from pucore.experiments.trial import run_trial

X, Y = pucore.make_gaussians(300, 4, random_state=0)
SAMPLE = replace(
    Simulation("sideways", 2, 0.5).sample(X[:200], Y[:200], 0), X_test=X[200:], y_test=Y[200:]
)


def told(name, **known):
    return Knowledge(**known).arguments_for(pucore.METHODS[name], np.array([1, 0, 0, 0]))


def test_a_given_prior_reaches_every_method_and_the_true_one_only_those_that_need_it():
    for name, method in pucore.METHODS.items():
        assert told(name, class_prior=0.3, true_prior=0.5).settings["class_prior"] == 0.3
        expected = 0.5 if method.needs_prior else None
        assert told(name, true_prior=0.5).settings["class_prior"] == expected


def test_a_method_without_a_case_control_form_gets_the_prior_of_the_pooled_rows():
    known = {"class_prior": 0.2, "case_control": True}
    assert told("nnpu", **known).settings == known
    assert told("pwe", **known).settings == {"class_prior": pytest.approx(0.25 + 0.75 * 0.2)}


@pytest.mark.parametrize("name", ["nnpu", "lbe-lf"])
def test_neither_true_classes_nor_test_rows_reach_a_method(name):
    other = replace(SAMPLE, y=1 - SAMPLE.y, X_test=-SAMPLE.X_test, y_test=1 - SAMPLE.y_test)
    first, second = (run_trial(name, sample).model.predict_proba(X) for sample in (SAMPLE, other))
    np.testing.assert_array_equal(first, second)


def test_unknown_classes_neither_teach_the_oracle_nor_score_it():
    y, y_test = (np.where(np.arange(len(v)) < 60, v, -1) for v in (SAMPLE.y, SAMPLE.y_test))
    fit = run_trial("oracle", replace(SAMPLE, y=y, y_test=y_test, ceiling="line"))
    predicted = pucore.NaiveClassifier().fit(X[:60], Y[:60]).predict(X[200:260])
    assert fit.accuracy == np.mean(predicted == Y[200:260])


def test_a_scene_and_a_sweep_run_the_same_trial():
    names = ("nnpu", "lbe-lf", "oracle")
    axes = {"datasets": "moons", "kappas": 2, "pis": 0.5, "methods": names}
    swept = run_sweep(Sweep(**axes, seeds=1, protocol=Protocol(n=200)), jobs=1)
    scene = make_scene(SceneSettings("moons", kappa=2, pi=0.5, n=200))
    assert swept["accuracy"].tolist() == [fit_scene(scene, name).accuracy for name in names]
