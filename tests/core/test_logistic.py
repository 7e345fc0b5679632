import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pucore._core.logistic import (
    NEWTON_COLUMNS,
    fit_logistic,
    linear_score,
    softplus,
    with_intercept,
)


@pytest.mark.parametrize(
    ("columns", "form"), [(3, np.array), (3, sparse.csr_array), (NEWTON_COLUMNS + 5, np.array)]
)
def test_agrees_with_scikit_learn(columns, form):
    rng = np.random.default_rng(0)
    X, weight = rng.normal(size=(300, columns)), rng.uniform(0, 2, 300)
    y = rng.random(300) < expit(2 * X[:, 0] + 1)
    coef = fit_logistic(with_intercept(form(X)), y, weight, ridge=4)
    theirs = LogisticRegression(C=0.25, tol=1e-10, max_iter=1000).fit(X, y, weight)
    assert_allclose(linear_score(form(X), coef), theirs.decision_function(X), atol=0.01)


@given(st.integers(0, 1000), st.floats(-20, 20))
def test_soft_targets_and_a_pull_reach_a_stationary_point_from_any_start(seed, start):
    rng = np.random.default_rng(seed)
    design, pull = with_intercept(rng.normal(size=(50, 2))), rng.normal(size=3)
    target = rng.exponential(0.4, 50)  # some are above 1
    coef = fit_logistic(design, target, pull=pull, start=np.full(3, start))
    gradient = design.T @ (expit(design @ coef) - target) + coef * [1, 1, 0] - pull
    assert_allclose(gradient, 0, atol=1e-4)


def test_targets_that_are_all_alike_give_a_finite_fit():
    design = with_intercept(np.arange(10.0)[:, None])
    assert 5 < fit_logistic(design, np.ones(10))[-1] < 30


@given(st.floats(-1e300, 1e300))
def test_softplus_never_overflows(z):
    assert softplus(np.array(z)) == pytest.approx(np.logaddexp(0, z))
