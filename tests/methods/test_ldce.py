import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import pucore
from pucore import InputError, LDCEClassifier
from pucore.methods.ldce import CentroidProblem, corrected_centroid, median_of_means
from pucore.methods.training.selection import cross_validated


def test_the_centroid_step_lands_on_the_ellipsoids_farthest_point():
    rng = np.random.default_rng(0)
    root, centre, w = rng.normal(size=(3, 3)), rng.normal(size=3), rng.normal(size=3)
    problem = CentroidProblem(None, None, centre, root @ root.T, 0.5)
    move = problem.centroid(w, 0.4) - centre
    assert move @ np.linalg.solve(root @ root.T, move) == pytest.approx(0.4)
    ways = rng.normal(size=(500, 3))
    boundary = np.sqrt(0.4) * (ways / np.linalg.norm(ways, axis=1)[:, None]) @ root.T
    assert w @ move >= (boundary @ w).max()
    assert_allclose(problem.centroid(0 * w, 0.4), centre)


def test_the_corrected_centroid_converges_to_the_true_one():
    X, y = pucore.make_gaussians(100_000, class_prior=0.4, random_state=0)
    s = pucore.label_positives(X, y, pi=0.6, random_state=0).s
    true = ((2 * y - 1)[:, None] * X)[s == 0].mean(axis=0)
    assert_allclose(corrected_centroid(X, s, y[s == 0].mean()), true, atol=0.02)


@pytest.mark.parametrize("case_control", [False, True])
def test_the_fit_minimises_the_stated_objective(uniform, case_control):
    X, _, s = uniform
    design = np.column_stack([(X - X.mean(axis=0)) / X.std(axis=0), np.ones(len(X))])
    L, U = design[s == 1], design[s == 0]
    q = 0 if case_control else s.mean()
    centroid = 2 * (0.5 - q) / (1 - q) * L.mean(axis=0) - U.mean(axis=0)

    def objective(w):
        phi = np.maximum(1 - U @ w, 0) + np.maximum(1 + U @ w, 0)
        labeled = np.maximum(1 - L @ w, 0).mean()
        return q * labeled + (1 - q) * (phi.mean() - w @ centroid) / 2 + 0.1 * w @ w

    model = LDCEClassifier(ridge=0.1, beta=0, class_prior=0.5, case_control=case_control).fit(X, s)
    best = minimize(objective, np.ones(3), method="Nelder-Mead").fun
    assert objective(model._coef) == pytest.approx(best, abs=0.002)


def test_median_of_means_ignores_a_wild_row():
    rows = np.vstack([np.ones((99, 2)), [[1e9, 1e9]]])
    assert_allclose(median_of_means(rows, np.random.default_rng(0)), 1)


def test_the_published_form_turns_over_when_half_the_rows_are_hidden_positives():
    X, y = pucore.make_gaussians(600, class_prior=0.8, random_state=0)
    s = pucore.label_positives(X, y, pi=0.8, random_state=0).s
    settings = {"class_prior": 0.8, "random_state": 0}
    assert LDCEClassifier(**settings).fit(X, s).score(X, y) > 0.95
    assert LDCEClassifier(form="published", **settings).fit(X, s).score(X, y) < 0.85


def test_the_published_form_has_no_case_control(uniform):
    X, _, s = uniform
    with pytest.raises(InputError, match="form='corrected'"):
        LDCEClassifier(form="published", case_control=True).fit(X, s)


def test_selection_finds_the_true_boundary_from_pu_rows(uniform):
    X, _, s = uniform
    cuts = [-4, 3, 0, 6]

    def path(rows, labels):
        return [np.array([1, 0, -cut]) for cut in cuts]

    assert cross_validated(cuts, path, X, s, 0.5, False, np.random.default_rng(0)) == 0
