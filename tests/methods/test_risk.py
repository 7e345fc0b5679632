"""uPU, nnPU, and the risk and training that their descendants share."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from pucore import InputError, NNPUClassifier, UPUClassifier
from pucore.methods.training.descent import Adam, Batch, stratified_batches
from pucore.methods.training.networks import BestNetwork, NetworkTrainer
from pucore.methods.training.risk import Risk, marginal_weights

LOSSES = {"sigmoid": lambda z: expit(-z), "logistic": lambda z: np.log1p(np.exp(-z))}
ALL = Batch(slice(None), None)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_mean_over_all_labelings_is_the_supervised_risk(loss):
    g, y = np.random.default_rng(0).normal(size=10), np.arange(10) < 6
    seen = []
    for labeled in combinations(range(6), 2):
        s = np.isin(np.arange(10), labeled)
        risk = Risk(0.6 * s / 2, marginal_weights(s, False), loss)
        risk(ALL, g)
        seen += risk.curve
    assert np.mean(seen) == pytest.approx(LOSSES[loss](np.where(y, g, -g)).mean())


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("overfitted", [False, True])
def test_nnpu_descends_on_the_risk_or_on_minus_its_negative_part(
    loss, overfitted, numerical_gradient
):
    s = np.arange(12) < 4
    g = np.random.default_rng(0).normal(size=12) + overfitted * (6 * s - 3)
    ell = LOSSES[loss]

    def objective(g):
        negative_part = ell(-g[~s]).mean() - 0.5 * ell(-g[s]).mean()
        return -0.3 * negative_part if overfitted else 0.5 * ell(g[s]).mean() + negative_part

    risk = Risk(0.5 * s / 4, marginal_weights(s, True), loss, beta=0, gamma=0.3)
    assert_allclose(risk(ALL, g), numerical_gradient(objective, g), atol=1e-7)
    assert risk.corrections == overfitted


@pytest.mark.parametrize("model", [{}, {"hidden": (8,), "batch_size": 100, "max_iter": 5}])
def test_nnpu_with_an_infinite_beta_is_upu(uniform, model):
    X, _, s = uniform
    nnpu = NNPUClassifier(beta=np.inf, random_state=0, **model).fit(X, s)
    upu = UPUClassifier(random_state=0, **model).fit(X, s)
    assert_array_equal(nnpu.decision_function(X), upu.decision_function(X))


def test_an_overfitting_network_drives_upu_negative_and_makes_nnpu_correct():
    noise, s = np.random.default_rng(0).normal(size=(100, 30)), np.arange(100) < 10
    settings = {"hidden": (64,), "class_prior": 0.5, "max_iter": 80, "random_state": 0}
    upu, nnpu = (kind(**settings).fit(noise, s) for kind in (UPUClassifier, NNPUClassifier))
    assert upu.risk_curve_[-1] < -0.2
    assert upu.n_corrections_ == 0
    assert nnpu.risk_curve_.min() >= 0
    assert nnpu.n_corrections_ > 5


def test_a_linear_model_learns_from_mini_batches(uniform):
    X, y, s = uniform
    assert NNPUClassifier(batch_size=50, random_state=0).fit(X, s).score(X, y) > 0.98


@given(st.lists(st.integers(1, 80), min_size=2, max_size=3), st.integers(2, 30))
def test_batches_cover_every_row_and_each_stands_for_every_stratum(sizes, count):
    strata = np.repeat(np.arange(len(sizes)), sizes)
    epoch = stratified_batches(strata, count, np.random.default_rng(0))
    assert set(np.concatenate([batch.rows for batch in epoch])) == set(range(len(strata)))
    for batch in epoch:
        assert_allclose(np.bincount(strata[batch.rows], batch.scale), sizes)


def test_the_network_that_is_kept_is_the_one_with_the_least_validation_loss():
    from torch import nn

    network = nn.Linear(1, 1)
    best = BestNetwork(lambda scorer: abs(scorer(np.zeros((1, 1)))[0] - 3))
    for stage in range(10):
        nn.init.constant_(network.bias, stage)
        best.consider(stage / 10, [network])
    assert best.choose([network])(np.zeros((1, 1))) == [3]


def test_adams_first_step_follows_the_sign_of_the_penalised_gradient(uniform):
    import torch

    from pucore.methods.training.networks import make_mlp, predict_scores, to_tensor

    X, _, s = uniform
    ours, theirs = (make_mlp(2, (4,), np.random.default_rng(0), torch.nn.Tanh) for _ in range(2))
    trainer = NetworkTrainer(ours, 10, "cpu")
    trainer.forward(X)
    trainer.step(s - 0.5, 0.05)
    (theirs(to_tensor(X))[:, 0] @ to_tensor(s - 0.5)).backward()
    for weight in theirs.parameters():
        weight.data -= 0.05 * torch.sign(weight.grad + 10 * weight.data)
    assert_allclose(predict_scores(ours, X), predict_scores(theirs, X), atol=1e-5)


def test_a_users_module_is_left_untouched_and_its_dropout_repeats(uniform):
    import torch
    from torch import nn

    X, y, s = uniform
    module = nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, 1))
    weights, state = module[0].weight.clone(), torch.get_rng_state()
    model = NNPUClassifier(module=module, max_iter=50, learning_rate=0.03, random_state=0)
    assert_array_equal(model.fit(X, s).predict_proba(X), model.fit(X, s).predict_proba(X))
    assert model.score(X, y) > 0.95
    assert torch.equal(module[0].weight, weights)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"loss": "hinge"}, "Choose from: sigmoid, logistic"),
        ({"gamma": 0}, "gamma must be"),
        ({"beta": -1}, "beta must be"),
        ({"hidden": 32}, r"such as \(32, 32\)"),
        ({"hidden": (0,)}, "Each width"),
        ({"max_iter": 0}, "max_iter must be"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"module": "mlp"}, "torch.nn.Module"),
        ({"hidden": (4,), "device": "abacus"}, "not available"),
        ({"hidden": (4, 4), "learning_rate": 1e30, "max_iter": 5}, "diverged"),
    ],
)
def test_bad_settings_are_named(uniform, settings, cause):
    X, _, s = uniform
    with pytest.raises(InputError, match=cause):
        NNPUClassifier(**settings).fit(X, s)


def test_our_adam_takes_the_steps_of_torchs():
    import torch
    from torch.optim.adam import adam

    gradients, ours = np.random.default_rng(0).normal(size=(20, 3)), Adam()
    (weights, mean, square), steps = torch.zeros(3, 3, dtype=torch.float64), torch.zeros(())
    fixed = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
    for gradient in torch.tensor(gradients):
        adam([weights], [gradient], [mean], [square], [], [steps], lr=0.1, weight_decay=0, **fixed)
    assert_allclose(-sum(ours.step(gradient, 0.1) for gradient in gradients), weights)
