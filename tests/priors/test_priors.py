import numpy as np
import pytest
from scipy import optimize, sparse

import pucore
from pucore import InputError, estimate_prior
from pucore.priors import PRIOR_ESTIMATORS
from pucore.priors.bbe import best_bin
from pucore.priors.km2 import distance_to_simplex

pytestmark = pytest.mark.filterwarnings("error")
every_estimator = pytest.mark.parametrize("estimator", PRIOR_ESTIMATORS)


@every_estimator
@pytest.mark.parametrize("prior", [0.25, pytest.param(0.6, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case_control", [False, True])
def test_recovers_the_prior_of_separated_clusters(estimator, prior, case_control):
    X, y = pucore.make_gaussians(80_000, 0.5, class_prior=prior, random_state=0)
    s = pucore.label_positives(X, y, pi=0.6, random_state=0).s
    if case_control:
        X, s = np.vstack([X[s == 1], X]), np.repeat([1, 0], [s.sum(), len(X)])
    found = estimate_prior(X, s, estimator, case_control=case_control, random_state=0)
    assert found == pytest.approx(prior, abs=0.07)


@pytest.mark.parametrize("shape", ["moons", "circles", "xor"])
def test_bbe_follows_a_curved_shape(shape):
    X, y = pucore.make_shape(shape, 2000, random_state=0)
    s = pucore.label_positives(X, y, random_state=0).s
    assert estimate_prior(X, s, random_state=0) == pytest.approx(0.5, abs=0.06)


def test_bbe_scores_on_held_out_rows_so_noise_does_not_look_separable():
    noise = np.random.default_rng(0).normal(size=(300, 200))
    assert estimate_prior(noise, np.arange(300) < 100, random_state=0) > 0.85


def test_best_bin_is_the_minimum_over_every_threshold():
    rng = np.random.default_rng(0)
    s = np.arange(300) < 80
    score = np.round(rng.normal(size=300) + 2 * (np.arange(300) < 150), 1)
    slack = 1.01 * (np.sqrt(np.log(40) / 160) + np.sqrt(np.log(40) / 440))
    shares = [(np.mean(score[~s] >= t), np.mean(score[s] >= t)) for t in score]
    expected = min(((u + slack) / labeled, u / labeled) for u, labeled in shares if labeled)
    assert best_bin(score, s) == pytest.approx(expected)


def test_km2s_distance_agrees_with_a_general_solver():
    features = np.random.default_rng(0).normal(size=(8, 6))
    weights = np.array([0.9, 0.5, -0.4, 0.3, -0.5, 0.2])
    found = optimize.minimize(
        lambda z: np.linalg.norm(features @ (weights - z)),
        np.full(6, 1 / 6),
        bounds=[(0, 1)] * 6,
        constraints={"type": "eq", "fun": lambda z: z.sum() - 1},
    )
    assert distance_to_simplex(features, weights) == pytest.approx(found.fun, abs=1e-4)


@every_estimator
@pytest.mark.parametrize("labeled", [1, 3, 39])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array, np.zeros_like])
def test_stays_between_the_labeled_share_and_one_on_awkward_data(estimator, labeled, form):
    X, s = form(np.random.default_rng(0).normal(size=(40, 3))), np.arange(40) < labeled
    found = estimate_prior(X, s, estimator, random_state=0)
    assert s.mean() < found < 1
    assert estimate_prior(X, s, estimator, random_state=0) == found


@pytest.mark.parametrize(
    ("X", "s", "estimator", "cause"),
    [
        ([[0], [1]], [0, 1], "km", "Did you mean 'km2'"),
        ([[0], [1]], [0, 0], "bbe", "some labeled rows"),
        ([[0], [np.nan]], [0, 1], "bbe", "NaN"),
    ],
)
def test_bad_input_is_named(X, s, estimator, cause):
    with pytest.raises(InputError, match=cause):
        estimate_prior(X, s, estimator)
