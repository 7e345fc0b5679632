import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from pucore import PUSBClassifier


@pytest.mark.parametrize("case_control", [False, True])
@pytest.mark.parametrize("model", [{}, {"loss": "sigmoid"}, {"hidden": (16,), "max_iter": 10}])
def test_calls_a_share_alpha_of_the_population_positive(uniform, case_control, model):
    X, _, s = uniform
    pusb = PUSBClassifier(class_prior=0.37, case_control=case_control, random_state=0, **model)
    population = X[s == 0] if case_control else X
    assert abs(pusb.fit(X, s).predict(population).sum() - 0.37 * len(population)) <= 1


def test_its_score_minimises_the_logistic_risk(uniform):
    X, _, s = uniform
    Z = (X - X.mean(axis=0)) / X.std(axis=0)

    def risk(coef):
        g = Z @ coef[:2] + coef[2]
        return (
            np.logaddexp(0, g[s == 0]).mean() - 0.4 * g[s == 1].mean() + 0.05 * sum(coef[:2] ** 2)
        )

    score = (
        PUSBClassifier(weight_decay=0.1, class_prior=0.4, case_control=True)
        .fit(X, s)
        .decision_function(X)
    )
    assert_allclose(score - score.mean(), Z @ minimize(risk, np.zeros(3)).x[:2], atol=1e-3)
