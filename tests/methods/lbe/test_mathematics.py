"""The likelihood, its derivatives and its optimiser, against independent calculations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import expit

from pucore._core.logistic import with_intercept
from pucore.methods.lbe.gap import find_gap, level_spacing
from pucore.methods.lbe.likelihood import row_terms
from pucore.methods.lbe.paper import m_step_gradient
from pucore.methods.lbe.search import make_objective

log_odds = st.floats(-12, 12)


@pytest.fixture
def objective():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(200, 3))
    s = (rng.random(200) < expit(2 * Z[:, 0]) * expit(2 * Z[:, 1])).astype(int)
    return make_objective(with_intercept(Z), s, None)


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
        {"prior": 0.2, "prior_weight": 300.0, "prior_is_cap": True},
        {"prior": 0.9, "prior_weight": 300.0, "prior_is_cap": True},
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
    return find_gap(design, s.astype(int), np.array([1.0, 0.0]), level_spacing(design))


def test_a_gap_is_found_between_two_clusters():
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.5
    gap = gap_along(rng.normal(np.where(y, 12.5, 7.5)), y & (rng.random(4000) < 0.5))
    assert gap.depth > 0.7
    assert -gap.coef[1] / gap.coef[0] == pytest.approx(10, abs=0.3)
    assert gap.coef[0] == pytest.approx(5, rel=0.15)  # the distance over the variance


def test_a_blob_a_yes_no_column_and_a_far_valley_are_no_gap():
    rng = np.random.default_rng(0)
    x, flag = rng.normal(size=4000), rng.random(4000) < 0.5
    assert gap_along(x, x > 0) is None
    assert gap_along(flag, flag & (x > 0)) is None
    assert gap_along(x + 8 * flag, flag & (x > 0.5)) is None
