import numpy as np
import pytest

import pucore
from benchmarks.lbe_cases import blob, shape_cases, wide_tables
from benchmarks.lbe_doubt import covered
from pucore.methods.lbe.bias import check_labeling_bias
from pucore.methods.lbe.effects import bootstrap_effects


def share_called_biased(strategy, variance, seeds):
    cases = shape_cases("gaussians", (strategy,), seeds, variance=variance)
    return np.mean([check_labeling_bias(case.X, case.s).biased for case in cases])


@pytest.mark.parametrize("variance", [1, 8, 30])
def test_fair_labeling_raises_few_false_alarms_however_the_classes_overlap(variance):
    assert share_called_biased("uniform", variance, seeds=20) <= 0.1


@pytest.mark.parametrize("strategy", ["boundary", "sideways"])
def test_strong_bias_is_detected(strategy):
    assert share_called_biased(strategy, 1.7, seeds=5) == 1


def test_labeling_the_clearest_cases_shows_beside_a_gap():
    X, y = pucore.make_gaussians(2000, random_state=0)
    s = (X[:, 0] > 1.6) & (np.random.default_rng(0).random(2000) < 0.7)
    assert y[s].all() and check_labeling_bias(X, s).biased


def test_the_check_refuses_labels_without_a_labeled_row():
    with pytest.raises(pucore.InputError, match="No row is labeled"):
        check_labeling_bias(np.eye(5), np.zeros(5))


def effects_of(truth, **settings):
    model = pucore.LBEClassifier(random_state=0, **settings).fit(truth.X, truth.s)
    return bootstrap_effects(model, truth.X, truth.s, n_resamples=40, random_state=0)


def test_intervals_cover_the_true_effects():
    hits = []
    for seed in range(6):
        truth = blob(2000, seed)
        hits += list(covered(effects_of(truth), truth)[0])
    assert np.mean(hits) > 0.8


def test_a_given_prior_has_no_interval():
    prior = effects_of(blob(500, seed=0), class_prior=0.6).class_prior
    assert prior.low == prior.estimate == prior.high == 0.6


def test_intervals_shrink_with_the_root_of_the_rows():
    def width(n):
        effects = effects_of(blob(n, seed=0))
        return np.mean([interval.high - interval.low for interval in effects.posterior])

    assert width(3000) / width(48_000) == pytest.approx(4, rel=0.5)


def test_effects_need_the_linear_model_and_its_labels():
    truth = blob(300, seed=0)
    with pytest.raises(pucore.InputError, match="lbe-lf"):
        bootstrap_effects(pucore.NaiveClassifier().fit(truth.X, truth.s), truth.X, truth.s)
    with pytest.raises(pucore.InputError, match="one for each row"):
        bootstrap_effects(pucore.LBEClassifier().fit(truth.X, truth.s), truth.X, truth.s[:9])


@pytest.mark.parametrize("shape", ["moons", "circles", "xor"])
def test_a_curved_class_is_no_bias(shape):
    checks = [check_labeling_bias(c.X, c.s) for c in shape_cases(shape, ("uniform",), seeds=10)]
    assert sum(check.biased for check in checks) <= 1


@pytest.mark.parametrize("seeds", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_many_idle_columns_are_no_bias_and_naming_the_right_one_finds_it(seeds):
    for case in wide_tables(seeds):
        assert not check_labeling_bias(case.X, case.s).biased
    s = case.s * (case.X[:, 20] + np.random.default_rng(0).logistic(size=len(case.s)) / 3 > 0)
    assert not check_labeling_bias(case.X, s).biased
    assert check_labeling_bias(case.X, s, propensity_columns=[20]).biased


def test_the_mirrors_effects_are_those_of_the_fit_with_their_places_traded():
    truth = blob(3000, seed=0)
    model = pucore.LBEClassifier(random_state=0).fit(truth.X, truth.s)
    own, mirror = (
        bootstrap_effects(each, truth.X, truth.s, n_resamples=20, random_state=0)
        for each in (model, model.mirrored())
    )
    assert (own.posterior, own.propensity) == (mirror.propensity, mirror.posterior)
    assert mirror.class_prior.high - mirror.class_prior.low < 0.4
