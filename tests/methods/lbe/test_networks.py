import copy

import numpy as np
import pytest
from sklearn.datasets import load_digits

import pucore
from benchmarks.lbe_cases import shape_cases

torch = pytest.importorskip("torch")

NETWORKS = ["lbe-mlp", "lbe-mlp-paper"]


def moons(n=400):
    X, y = pucore.make_shape("moons", n, random_state=0)
    return X, y, pucore.label_positives(X, y, "uniform", pi=0.4, random_state=0).s


@pytest.mark.parametrize(
    "shape",
    ["moons", *(pytest.param(s, marks=pytest.mark.slow) for s in ("xor", "circles", "gaussians"))],
)
def test_the_default_network_fits_every_shape(shape):
    cases = shape_cases(shape, ("uniform", "sideways"), seeds=1, kappa=2, pi=0.4)
    assert min(case.accuracy("lbe-mlp") for case in cases) > 0.95


def test_it_stays_straight_where_a_line_will_do():
    X, y = pucore.make_gaussians(variance=1.7, random_state=0)
    s = pucore.label_positives(X, y, "confident", random_state=0).s
    grid = np.random.default_rng(0).uniform(-6, 6, (4000, 2))
    line, network = (pucore.make_method(n, random_state=0).fit(X, s) for n in ("lbe-lf", "lbe-mlp"))
    assert np.mean(line.predict(grid) == network.predict(grid)) > 0.97


def test_an_iterations_batches_hold_each_row_once_a_pass():
    from pucore.methods.lbe.network_training import NetworkPair

    settings = pucore.LBENetworkClassifier(batch_size=3)
    pair = NetworkPair(settings, np.zeros((10, 1)), None, np.random.default_rng(0), decay=0)
    drawn = list(pair.iteration(np.arange(10), steps=6))
    assert sorted(np.concatenate(drawn[:3])) == sorted(np.concatenate(drawn[3:])) == list(range(10))


def test_algorithm_1_starts_eta_at_one_half_and_then_moves_it():
    X, _, s = moons()
    model = pucore.make_method("lbe-mlp-paper", max_iter=15, random_state=0).fit(X, s)
    etas = [eta for _, eta, _ in model.staged_predict(X)]
    assert np.all(etas[0] == 0.5) and etas[-1].std() > 0.01
    assert model.log_likelihood_[-1] > model.log_likelihood_[0]


@pytest.mark.parametrize("name", NETWORKS)
def test_eta_ignores_the_columns_that_it_may_not_use(name):
    X, _, s = moons()
    settings = {"max_iter": 4, "random_state": 0}
    model = pucore.make_method(name, propensity_columns=[1], **settings).fit(X, s)
    np.testing.assert_allclose(model.predict_propensity(X), model.predict_propensity(X * [-3, 1]))
    constant = pucore.make_method(name, propensity_columns=[], **settings).fit(X, s)
    assert np.ptp(constant.predict_propensity(X)) < 1e-12


@pytest.mark.parametrize("name", NETWORKS)
def test_a_convolutional_module_stands_in_and_is_left_unchanged(name):
    X, digit = load_digits(return_X_y=True)
    X, y = X[digit < 2] / 16, digit[digit < 2]
    s = pucore.label_positives(X, y, "uniform", pi=0.3, random_state=0).s
    torch.manual_seed(0)
    layers = (
        torch.nn.Conv2d(1, 4, 3),
        torch.nn.ReLU(),
        torch.nn.Dropout(0.1),
        torch.nn.Flatten(),
        torch.nn.Linear(144, 1),
    )
    module = torch.nn.Sequential(torch.nn.Unflatten(1, (1, 8, 8)), *layers)
    before = copy.deepcopy(module.state_dict())
    settings = {"batch_size": 64, "max_iter": 8, "standardize": False, "random_state": 0}
    model = pucore.make_method(name, h_module=module, eta_module=module, **settings)
    first = model.fit(X, s).decision_function(X)
    assert model.score(X, y) > 0.9
    np.testing.assert_array_equal(first, model.fit(X, s).decision_function(X))
    assert all(torch.equal(before[key], value) for key, value in module.state_dict().items())


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(
    "setting",
    [
        {"hidden": 5},
        {"device": "abacus"},
        {"h_module": torch.nn.Linear(7, 1)},
        {"weight_decay": -1},
    ],
)
def test_bad_settings_are_named(name, setting):
    X, _, s = moons()
    with pytest.raises(pucore.InputError, match=next(iter(setting))):
        pucore.make_method(name, max_iter=2, **setting).fit(X, s)


@pytest.mark.parametrize(
    ("shape", "spread"),
    [
        ("moons", 0),
        ("circles", 1),
        *(pytest.param(*case, marks=pytest.mark.slow) for case in (("moons", 1), ("circles", 0))),
    ],
)
def test_idle_columns_cost_nothing(shape, spread):
    (case,), rng = shape_cases(shape, ("sideways",), seeds=1, kappa=2), np.random.default_rng(0)
    X, X_test = (np.c_[rng.normal(0, spread, (len(r), 4)), r] for r in (case.X, case.X_test))
    model = pucore.make_method("lbe-mlp", random_state=0).fit(X, case.s)
    assert model.score(X_test, case.y_test) > 0.97


@pytest.mark.parametrize("kappa", [pytest.param(2, marks=pytest.mark.slow), 10])
def test_it_finds_the_labeled_half_of_xor_and_warns_that_the_other_has_few_labels(kappa):
    """The upper positive cluster gets over 90% of the labels, and the lower one is missed."""
    for case in shape_cases("xor", ("sideways",), seeds=2, kappa=kappa):
        model = pucore.make_method("lbe-mlp", random_state=0).fit(case.X, case.s)
        missed = (case.y_test == 1) & (case.X_test[:, 1] < 0)
        assert model.score(case.X_test[~missed], case.y_test[~missed]) > 0.97
        assert "bare-clusters" in [warning.code for warning in model.warnings_]
