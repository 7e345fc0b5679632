import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import pucore
from pucore import InputError, NNPUeClassifier, PWEClassifier, UPUeClassifier, make_method
from pucore.methods.pue import propensity_objective
from pucore.methods.training.descent import Batch

SHORT = {"hidden": (8,), "batch_size": 100, "max_iter": 4, "class_prior": 0.5, "random_state": 0}


@pytest.mark.parametrize("plain", ["upu", "nnpu"])
def test_constant_propensities_give_the_plain_method(uniform, plain):
    X, _, s = uniform
    weighted = make_method(f"{plain}e", **SHORT).fit(X, s, propensities=np.full(len(s), 0.3))
    expected = make_method(plain, **SHORT).fit(X, s).decision_function(X)
    assert_allclose(weighted.decision_function(X), expected, atol=1e-5)
    assert weighted.effective_sample_size_ == pytest.approx(s.sum())


def test_rescaling_the_propensities_changes_nothing(uniform):
    X, _, s = uniform
    e = expit(3 * X[:, 1])
    first, second = (NNPUeClassifier(**SHORT).fit(X, s, propensities=k * e) for k in (1, 0.01))
    assert_allclose(first.decision_function(X), second.decision_function(X), atol=1e-5)


def test_unnormalised_upue_minimises_the_propensity_weighted_risk(uniform):
    X, _, s = uniform
    eta = 0.3 + 0.3 * expit(X[:, 1])
    model = UPUeClassifier(normalize=False, loss="logistic", hidden=(), class_prior=0.9)
    g = model.fit(X, s, propensities=eta).decision_function(X)
    risk = np.mean(s / eta * np.logaddexp(0, -g) + (1 - s / eta) * np.logaddexp(0, g))
    assert model.risk_curve_[-1] == pytest.approx(risk, abs=1e-4)


def test_the_propensity_networks_gradient(numerical_gradient):
    s, g = np.arange(10) < 3, np.random.default_rng(0).normal(size=10)

    def loss(g):
        return -np.log(expit(np.where(s, g, -g))).mean() + 15 * abs(expit(g).sum() - 3)

    gradient = propensity_objective(s, 15)(Batch(slice(None), None), g)
    assert_allclose(gradient, numerical_gradient(loss, g), atol=1e-6)


@pytest.mark.parametrize("source", ["network", "logistic", "lbe", PWEClassifier()])
def test_every_source_gives_rarely_labeled_positives_more_weight(source):
    X, y = pucore.make_gaussians(600, random_state=0)
    labeling = pucore.label_positives(X, y, "sideways", kappa=2, random_state=0)
    model = NNPUeClassifier(propensity=source, class_prior=0.5, max_iter=40, random_state=0)
    model.fit(X, labeling.s)
    assert np.corrcoef(np.log(model.weights_), np.log(labeling.eta[labeling.s == 1]))[0, 1] < -0.6
    assert model.effective_sample_size_ == pytest.approx(1 / np.sum(model.weights_**2))
    assert model.score(X, y) > 0.95


def test_the_default_floor_keeps_the_class_signal_when_the_classes_overlap():
    X, y = pucore.make_gaussians(4000, separation=2, class_prior=0.3, random_state=0)
    s = pucore.label_positives(X, y, random_state=0).s
    model = NNPUeClassifier(hidden=(), class_prior=0.3, random_state=0)
    assert model.fit(X, s).score(X, y) > 0.8


def test_case_control_propensities_are_the_odds_of_a_label():
    """The pool holds 200 rows of each of two kinds, which have 100 and 20 labels."""
    X = np.repeat([[0.0], [1.0], [0.0], [1.0]], [100, 20, 200, 200], axis=0)
    model = NNPUeClassifier(propensity="logistic", hidden=(), case_control=True, class_prior=0.9)
    model.fit(X, np.arange(520) < 120)
    assert_allclose(model.predict_propensity([[0], [1]]), [0.5, 0.1], atol=0.01)


def test_warns_when_a_few_rows_carry_the_weight_and_the_floor_prevents_it(uniform):
    X, _, s = uniform
    e = np.where(np.cumsum(s) == 1, 1e-6, 0.5)
    for floor, warned in [(0, True), (0.2, False)]:
        model = NNPUeClassifier(propensity_floor=floor, **SHORT).fit(X, s, propensities=e)
        assert ("few-effective-labels" in [w.code for w in model.warnings_]) == warned
    with pytest.raises(InputError, match="no model of them"):
        model.predict_propensity(X)


@pytest.mark.parametrize(
    ("settings", "propensities", "cause"),
    [
        ({}, np.zeros(400), "above 0"),
        ({}, np.ones(3), "each of the 400 rows"),
        ({}, "eta", "each of the 400 rows"),
        ({"propensity": "logit"}, None, "Did you mean 'logistic'"),
        ({"propensity": "lbe", "case_control": True}, None, "one sample"),
    ],
)
def test_bad_propensities_are_named(uniform, settings, propensities, cause):
    X, _, s = uniform
    with pytest.raises(InputError, match=cause):
        NNPUeClassifier(**settings).fit(X, s, propensities=propensities)


@pytest.mark.parametrize(
    "name", ["nnpue", pytest.param("pubne", marks=pytest.mark.slow), "self-pu"]
)
def test_a_convolutional_module_stands_in_for_the_mlp(name):
    import torch
    from torch import nn

    rng = np.random.default_rng(0)
    y, images = np.arange(400) % 2, rng.normal(0, 0.2, (400, 6, 6))
    for image, upright, place in zip(images, y, rng.integers(6, size=400), strict=True):
        (image.T if upright else image)[place] += 1  # a bar, anywhere in the picture
    X, s = images.reshape(400, 36), y * (np.arange(400) < 160)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        module = nn.Sequential(
            nn.Unflatten(1, (1, 6, 6)),
            nn.Conv2d(1, 6, 3, padding=1),
            nn.ReLU(),
            nn.AdaptiveMaxPool2d(1),
            nn.Flatten(),
            nn.Linear(6, 1),
        )
    model = make_method(
        name, module=module, standardize=False, class_prior=0.5, random_state=0
    ).set_params(max_iter=25, batch_size=100, learning_rate=0.03)
    assert model.fit(X[:300], s[:300]).score(X[300:], y[300:]) > 0.9
