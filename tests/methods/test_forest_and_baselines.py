"""The forest, and the baselines that need no prior."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import roc_auc_score

from pucore import label_positives, make_gaussians, make_method, make_shape
from pucore.methods.ntc import mutual_information


@pytest.mark.parametrize("name", ["forest", "lbe-review"])
def test_trees_predict_by_the_row_alone_and_keep_held_out_scores_apart(name):
    rng = np.random.default_rng(0)
    X, s = rng.normal(size=(600, 4)), rng.random(600) < 0.3
    model = make_method(name, random_state=0).fit(X, s)
    np.testing.assert_allclose(model.predict_proba(X + 1e-6), model.predict_proba(X), atol=0.01)
    assert roc_auc_score(s, model.decision_function(X)) > 0.7
    assert roc_auc_score(s, model.held_out_scores_) < 0.56
    assert roc_auc_score(s, model.hidden_chances_) < 0.56


def test_the_forest_follows_a_curve_and_a_prior_sets_its_count():
    X, y = make_shape("circles", random_state=0)
    s = label_positives(X, y, "uniform", pi=0.6, random_state=0).s
    model = make_method("forest", class_prior=0.5, random_state=0).fit(X, s)
    assert model.score(*make_shape("circles", random_state=1)) > 0.96
    assert model.hidden_chances_[s == 0].sum() == pytest.approx(y[s == 0].sum())


def test_clusters_needs_the_labels_only_for_a_name():
    X, y = make_gaussians(random_state=0)
    for positive in (0, 1):
        s = (y == positive) & (np.arange(1000) < 10)
        assert make_method("clusters", random_state=0).fit(X, s).score(X, y == positive) > 0.99


@pytest.mark.parametrize("below", [5, 40, 100, 170])
def test_ntcs_information_is_scikit_learns_up_to_its_count_of_neighbours(below):
    z = np.sort(np.random.default_rng(below).normal(size=200))
    theirs = mutual_info_classif(z[:, None], np.arange(200) >= below, n_neighbors=3, random_state=0)
    assert mutual_information(z, below) == pytest.approx(theirs[0], abs=0.005)


@pytest.mark.parametrize("strategy", ["uniform", "confident"])
def test_ntc_mends_the_naive_threshold_on_overlapping_classes(strategy):
    X, y = make_gaussians(2000, separation=2, random_state=0)
    s = label_positives(X, y, strategy, pi=0.6, random_state=0).s
    naive, ntc = (make_method(name).fit(X, s) for name in ("naive", "ntc"))
    assert np.ptp(naive.decision_function(X) - ntc.decision_function(X)) < 1e-9
    assert ntc.score(X, y) > max(0.8, naive.score(X, y) + 0.05)


def test_pglin_recovers_both_factors_where_its_assumption_holds():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 1))
    h = np.sqrt(expit(3 * X[:, 0] - 1))
    model = make_method("pglin").fit(X, rng.random(len(X)) < h * h)
    assert np.abs(model.predict_proba(X)[:, 1] - h).max() < 0.02
    assert np.abs(model.predict_propensity(X) - h).max() < 0.02


def test_pwe_is_at_its_best_when_told_the_column_behind_the_labels():
    X, y = make_gaussians(random_state=0)
    s = label_positives(X, y, "sideways", random_state=0).s
    model = make_method("pwe", propensity_columns=[1]).fit(X, s)
    assert model.score(X, y) > 0.97
    np.testing.assert_allclose(model.predict_propensity(X), model.predict_propensity(X * [-2, 1]))


@pytest.mark.parametrize("name", ["elkan-noto", "pwe", "lbe-lf", "forest"])
def test_a_given_prior_moves_the_scores(name):
    X, y = make_gaussians(separation=2, class_prior=0.3, random_state=0)
    s = label_positives(X, y, "uniform", pi=0.5, random_state=0).s
    for prior in (0.2, 0.3):
        model = make_method(name, class_prior=prior, random_state=0).fit(X, s)
        assert model.predict_proba(X)[:, 1].mean() == pytest.approx(prior, abs=0.03)
