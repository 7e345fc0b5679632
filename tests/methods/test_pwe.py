import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import pucore
from pucore import PUSBClassifier, PWEClassifier
from pucore._core.logistic import with_intercept
from pucore.methods.pwe import fit_propensity_weighted


def test_a_constant_eta_gives_upu(uniform):
    """PUSB's linear score is the exact minimiser of the logistic uPU risk, less a threshold."""
    X, _, s = uniform
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    coef = fit_propensity_weighted(with_intercept(Z), s, np.full(len(s), s.mean() / 0.5), 0.5, 4.0)
    upu = PUSBClassifier(class_prior=0.5, weight_decay=4.0 / len(s)).fit(X, s).decision_function(X)
    assert_allclose(Z @ coef[:2], upu - upu.mean(), atol=1e-3)
    assert expit(Z @ coef[:2] + coef[2]).mean() == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("strategy", ["uniform", "confident", "boundary", "sideways"])
def test_em_never_lowers_the_penalised_likelihood(strategy):
    X, y = pucore.make_gaussians(400, random_state=1)
    s = pucore.label_positives(X, y, strategy, random_state=1).s
    model = PWEClassifier(refit=False, tol=1e-8).fit(X, s)
    assert model.converged_
    assert np.diff(model.log_likelihood_).min() > -1e-10
    r = model.predict_proba(X)[:, 1] * model.predict_propensity(X)
    penalty = (sum(model._h[:2] ** 2) + sum(model._eta[:2] ** 2)) / 2
    expected = (np.log(np.where(s, r, 1 - r)).sum() - penalty) / len(s)
    assert model.log_likelihood_[-1] == pytest.approx(expected)


def test_recovers_both_factors_of_a_big_well_specified_problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 2))
    h, eta = expit(4 * X[:, 0]), expit(X[:, 1] + 0.5)
    model = PWEClassifier(random_state=0).fit(X, rng.random(len(X)) < h * eta)
    assert np.abs(model.predict_proba(X)[:, 1] - h).mean() < 0.03
    assert np.abs(model.predict_propensity(X) - eta).mean() < 0.05


def test_says_when_it_ran_out_of_rounds(uniform):
    X, _, s = uniform
    model = PWEClassifier(max_iter=1, tol=0).fit(X, s)
    assert "not-converged" in [warning.code for warning in model.warnings_]
