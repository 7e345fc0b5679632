"""The likelihood, its derivatives and its optimiser, against independent calculations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import expit, ndtri

from pucore._core.logistic import with_intercept
from pucore.methods.lbe.gap import CLEAR_GAP, find_gap
from pucore.methods.lbe.likelihood import row_terms
from pucore.methods.lbe.objective import Assumptions
from pucore.methods.lbe.paper import m_step_gradient
from pucore.methods.lbe.search import residual_autocorrelation

log_odds = st.floats(-12, 12)


@pytest.fixture
def objective():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(200, 3))
    s = (rng.random(200) < expit(2 * Z[:, 0]) * expit(2 * Z[:, 1])).astype(int)
    return Assumptions().objective(with_intercept(Z), s)


@given(log_odds, log_odds, st.integers(0, 1))
def test_row_terms_match_the_plain_formulas(a, b, s):
    terms = row_terms(np.array([a]), np.array([b]), np.array([s]))
    h, eta = expit(a), expit(b)
    assert terms.loss[0] == pytest.approx(-np.log(h * eta if s else 1 - h * eta), abs=1e-8)
    assert terms.q[0] == pytest.approx(1 if s else h * (1 - eta) / (1 - h * eta), abs=1e-8)


@given(st.floats(-1e9, 1e9), st.floats(-1e9, 1e9), st.integers(0, 1))
def test_the_likelihood_is_finite_and_cannot_tell_h_from_eta(a, b, s):
    a, b, s = np.array([a]), np.array([b]), np.array([s])
    assert np.isfinite(row_terms(a, b, s)).all()
    assert row_terms(a, b, s).loss == pytest.approx(row_terms(b, a, s).loss)


@pytest.mark.parametrize(
    "extras",
    [
        {},
        {"anchor": np.linspace(0, 1, 200), "anchor_weight": 0.5},
        {"prior": 0.2, "prior_weight": 300.0},
        {"prior": 0.9, "prior_weight": 300.0},
        {"s": np.arange(200) < 50, "verdicts": np.r_[np.full(150, np.nan), np.arange(50) % 2]},
    ],
)
def test_gradient_and_hessian_match_finite_differences(objective, extras):
    objective = replace(objective, **extras)
    theta = np.random.default_rng(1).normal(size=8)

    def value(flat):
        return objective.evaluate(flat.reshape(2, 4))[0]

    def gradient(flat):
        at = flat.reshape(2, 4)
        return objective.gradient(at, objective.evaluate(at)[1]).ravel()

    hessian = objective.hessian(objective.evaluate(theta.reshape(2, 4))[1])
    np.testing.assert_allclose(gradient(theta), approx_fprime(theta, value, 1e-7), atol=1e-3)
    np.testing.assert_allclose(hessian, approx_fprime(theta, gradient, 1e-7), atol=1e-3)


def test_the_m_step_starts_along_the_gradient_of_the_likelihood(objective):
    design, s = objective.design, objective.s
    theta = np.random.default_rng(2).normal(size=(2, 4))

    def mean_loss(flat):
        r = expit(design @ flat[:4]) * expit(design @ flat[4:])
        return -np.mean(s * np.log(r) + (1 - s) * np.log(1 - r))

    q = row_terms(design @ theta[0], design @ theta[1], s).q
    expected = approx_fprime(theta.ravel(), mean_loss, 1e-7)
    np.testing.assert_allclose(m_step_gradient(design, theta, s, q).ravel(), expected, atol=1e-5)


def test_newton_and_lbfgs_reach_the_same_optimum(objective):
    start = np.array([[1.0, 0, 0, 0], [0, 1.0, 0, 0]])
    newton = objective.minimize(start, tol=1e-12)
    lbfgs = replace(objective, design=sparse.csr_array(objective.design)).minimize(start, tol=1e-12)
    assert newton.converged
    np.testing.assert_allclose(newton.theta, lbfgs.theta, atol=1e-3)


def gap_along(values, s):
    design = with_intercept(np.asarray(values, dtype=float)[:, None])
    return find_gap(design, s.astype(int), np.array([1.0, 0.0]))


def test_a_gap_is_found_between_two_clusters():
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.5
    gap = gap_along(rng.normal(np.where(y, 12.5, 7.5)), y & (rng.random(4000) < 0.5))
    assert gap.smoothed_clearness > 2
    assert -gap.coef[1] / gap.coef[0] == pytest.approx(10, abs=0.3)
    assert gap.coef[0] == pytest.approx(5, rel=0.15)  # the distance over the variance


def test_clearness_is_0_for_a_normal_curve_and_1_for_a_flat_one():
    places = (np.arange(4000) + 0.5) / 4000
    assert gap_along(ndtri(places), places > 0.7).clearness == pytest.approx(0, abs=0.03)
    assert gap_along(places, places > 0.7).clearness == pytest.approx(1, abs=0.01)
    flag = gap_along(places > 0.5, places > 0.7)
    assert flag.clearness > 5 and flag.smoothed_clearness == pytest.approx(1, abs=0.01)


def test_a_valley_with_labels_deep_in_its_lower_cluster_is_no_gap():
    rng = np.random.default_rng(0)
    site = rng.random(4000) < 0.5
    labeled = rng.random(4000) < np.where(site, 0.4, 0.1)
    assert gap_along(rng.normal(5 * site), labeled).clearness < CLEAR_GAP


def test_misfit_is_standard_normal_under_the_right_model_and_large_under_a_wrong_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 2))
    chance = expit(2 - 2 * np.sum(X**2, axis=1))
    right = [residual_autocorrelation(X, rng.random(500) < chance, chance) for _ in range(100)]
    assert abs(np.mean(right)) < 0.3 and 0.7 < np.std(right) < 1.15
    assert residual_autocorrelation(X, rng.random(500) < chance, np.full(500, chance.mean())) > 8
