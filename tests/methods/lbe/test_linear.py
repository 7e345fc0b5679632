import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import pucore
from benchmarks.lbe_cases import (
    PAPER_STRATEGIES,
    accuracy_of,
    blob,
    counter_examples,
    five_tables,
    gaussian_cases,
    table_cases,
)
from pucore.data.benchmarks import load_benchmark
from pucore.metrics.supervised import eta_error


def fit(X, s, **settings):
    return pucore.make_method("lbe-lf", random_state=0, **settings).fit(X, s)


def codes(model):
    return {warning.code for warning in model.warnings_}


def gaussians(strategy, pi=0.6):
    X, y = pucore.make_gaussians(random_state=0)
    return X, y, pucore.label_positives(X, y, strategy, 10, pi, 0).s


def test_it_is_near_the_bayes_rule_and_the_true_eta_under_every_strategy():
    for case in gaussian_cases(seeds=2):
        model = fit(case.X, case.s)
        where = case.data, case.strategy, case.seed
        assert accuracy_of(model, case.X_test, case.y_test) > case.ceiling - 0.015, where
        assert eta_error(case.y, case.eta, model.predict_propensity(case.X)) < 0.1, where
        assert model.orientation_.rule == "gap" and not model.warnings_, where


def test_it_is_near_the_ceiling_on_the_five_tables(shared_data):
    cases = list(table_cases(five_tables(shared_data), PAPER_STRATEGIES, folds=1))
    assert np.mean([case.ceiling - case.accuracy("lbe-lf") for case in cases]) < 0.02


def test_a_well_specified_problem_is_recovered_and_a_prior_orients_it():
    blind, told = [], []
    for truth in (blob(20_000, seed) for seed in range(3)):
        model = fit(truth.X, truth.s)
        blind.append(min(truth.errors(model), truth.errors(model.mirrored()), key=sum))
        model = fit(truth.X, truth.s, class_prior=truth.h.mean())
        if "mirror-ambiguous" in codes(model):  # only where the prior nearly fits the mirror too
            assert abs(truth.h.mean() - truth.eta.mean()) < 0.1
        else:
            told.append(truth.errors(model))
    assert np.mean(blind, axis=0).max() < 0.05 and np.max(told) < 0.05


def crossed_factors():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(4000, 2)), columns=["symptom", "income"])
    h, eta = expit(3 * X["symptom"] + 1.5), expit(3 * X["income"] - 0.5)
    return X, rng.random(4000) < h * eta, h


def test_an_undecidable_mirror_is_reported_and_knowledge_settles_it():
    X, s, h = crossed_factors()
    blind = fit(X, s)
    assert blind.orientation_.ambiguous and "mirror-ambiguous" in codes(blind)
    for rule, knowledge in [
        ("prior", {"class_prior": h.mean()}),
        ("columns", {"propensity_columns": ["income"]}),
    ]:
        model = fit(X, s, **knowledge)
        assert model.orientation_.rule == rule and not model.warnings_
        assert np.abs(model.predict_proba(X)[:, 1] - h).mean() < 0.04
    assert model.propensity_coef_[0] == 0


@pytest.mark.parametrize("columns", ["income", ["incom"], [2], [-1], [True], 1])
def test_bad_propensity_columns_are_refused(columns):
    X, s, _ = crossed_factors()
    with pytest.raises(pucore.InputError, match=r"propensity.column"):
        fit(X, s, propensity_columns=columns)


@pytest.mark.parametrize("seed", range(5))
def test_labeling_that_follows_a_yes_no_column_is_not_taken_for_the_class(seed):
    rng = np.random.default_rng(seed)
    y, insured = rng.random(1000) < 0.4, rng.random(1000) < 0.5
    X = np.column_stack([rng.normal(3 * y), insured, rng.normal(size=1000)])
    s = y & (rng.random(1000) < np.where(insured, 0.85, 0.15))
    assert fit(X, s).score(X, y) > 0.88
    assert fit(X, s, propensity_columns=[1]).score(X, y) > 0.88


@pytest.mark.parametrize("seed", range(10))
def test_naming_the_column_behind_the_labels_keeps_h_off_it(seed):
    rng = np.random.default_rng(seed)
    y, visits = rng.random(400) < 0.4, rng.poisson(5, 400)
    X = np.column_stack([rng.normal(3 * y), visits, rng.normal(size=400)])
    s = y & (rng.random(400) < expit(visits - 5))
    assert fit(X, s, propensity_columns=[1]).score(X, y) > 0.85


@pytest.mark.parametrize("name", ["lbe-lf", "lbe-lf-paper"])
def test_a_constant_eta_is_the_label_frequency(name):
    X, _, s = gaussians("uniform", pi=0.3)
    eta = pucore.make_method(name, propensity_columns=[]).fit(X, s).predict_propensity(X)
    assert np.ptp(eta) == 0 and eta[0] == pytest.approx(0.7, abs=0.04)


def test_with_every_positive_labeled_it_is_the_supervised_model_and_says_so():
    X, y, s = gaussians("uniform", pi=0)
    model = fit(X, s)
    assert np.mean(model.predict(X) == pucore.NaiveClassifier().fit(X, y).predict(X)) > 0.995
    assert "eta-near-one" in codes(model)


def test_warnings_name_noise_a_cliff_and_an_unfinished_fit():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    assert "weak-signal" in codes(fit(X, rng.random(1000) < 0.2))
    assert "label-cliff" in codes(fit(X, X[:, 0] > 0.7))
    X, _, s = gaussians("boundary")
    hurried = fit(X, s, max_iter=1)
    assert not hurried.converged_ and "not-converged" in codes(hurried)


def test_coefficients_are_in_the_units_of_the_columns():
    X, _, s = gaussians("sideways")
    X = X * [100, 0.01] + [5, -3]
    model = fit(X, s)
    np.testing.assert_allclose(X @ model.coef_ + model.intercept_, model.decision_function(X))
    eta = expit(X @ model.propensity_coef_ + model.propensity_intercept_)
    np.testing.assert_allclose(eta, model.predict_propensity(X), atol=1e-9)


@pytest.mark.parametrize("name", ["lbe-lf", "lbe-lf-paper", "lbe-mlp"])
def test_the_history_ends_at_the_model_and_the_mirror_fits_as_well(name):
    X, _, s = gaussians("boundary")
    model = pucore.make_method(name, random_state=0).fit(X, s)
    stages = list(model.staged_predict(X))
    h, eta, hidden = stages[-1]
    assert len(stages) == len(model.log_likelihood_)
    np.testing.assert_allclose(hidden, model.predict_hidden(X))
    likelihood = np.log(np.where(s, h * eta, 1 - h * eta)).mean()
    assert model.log_likelihood_[-1] == pytest.approx(likelihood, abs=1e-4)
    np.testing.assert_allclose(model.mirrored().predict_propensity(X), h)
    np.testing.assert_allclose(model.mirrored().predict_proba(X)[:, 1], eta)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], h)  # the original is untouched


def test_algorithm_1_starts_from_the_naive_fit_and_climbs():
    X, y, s = gaussians("boundary")
    model = pucore.make_method("lbe-lf-paper").fit(X, s)
    h, eta, _ = next(model.staged_predict(X))
    np.testing.assert_allclose(h, pucore.NaiveClassifier().fit(X, s).predict_proba(X)[:, 1])
    assert np.all(eta == 0.5)
    assert np.all(np.diff(model.log_likelihood_) > 0) and model.score(X, y) > 0.98


def test_swissprot_sized_sparse_input_is_never_made_dense(monkeypatch):
    rng = np.random.default_rng(0)
    y = rng.random(7000) < 0.4
    topic = rng.integers(0, 300, (7000, 15)) + 300 * y[:, None]
    words = np.hstack([topic, rng.integers(600, 79_000, (7000, 25))])
    X = sparse.csr_array((np.ones(words.size), words.ravel(), 40 * np.arange(7001)), (7000, 79_000))
    s = y & (rng.random(7000) < 0.6)
    to_array = sparse.csr_array.toarray

    def only_small(self, *args, **kwargs):
        assert np.prod(self.shape) < 10_000_000
        return to_array(self, *args, **kwargs)

    monkeypatch.setattr(sparse.csr_array, "toarray", only_small)
    scores = fit(X[:6000], s[:6000], max_iter=3).decision_function(X[6000:])
    assert roc_auc_score(y[6000:], scores) > 0.95
    paper = pucore.make_method("lbe-lf-paper", max_iter=2, m_steps=2).fit(X, s)
    assert paper.predict_propensity(X).shape == (7000,)


def test_the_counter_examples_are_right_or_warned():
    for case in counter_examples(seeds=2):
        model = fit(case.X, case.s)
        right = accuracy_of(model, case.X_test, case.y_test) > case.ceiling - 0.03
        assert right or (model.warnings_ and case.data != "A valley elsewhere"), case.data


@pytest.mark.parametrize("strategy", ["uniform", "confident", "boundary", "sideways"])
def test_overlapping_classes_are_warned_of_and_a_prior_is_never_silently_worse(strategy):
    X, y = pucore.make_gaussians(separation=2, random_state=0)
    s = pucore.label_positives(X, y, strategy, 10, 0.9, 0).s
    blind, told = fit(X, s), fit(X, s, class_prior=0.5)
    assert codes(blind) & {"no-gap", "label-cliff", "mirror-ambiguous"}
    assert told.warnings_ or told.score(X, y) > blind.score(X, y) - 0.02


def test_each_assumption_can_be_switched_off():
    X, y, s = gaussians("sideways")
    assert fit(X, s).score(X, y) > 0.99 > 0.7 > fit(X, s, assume_gap=False).score(X, y)
    case = next(counter_examples(seeds=1))
    default, free = (fit(case.X, case.s, assume_uniform=on) for on in (True, False))
    assert default.uniform_ and default.orientation_.rule == "constant" and not free.uniform_
    priors = [fit(case.X, case.s, typical_label_rate=c).class_prior_ for c in (1, None, 0.1)]
    assert priors == sorted(priors) and np.ptp(priors) < 0.1


def test_a_gap_between_two_kinds_of_negative_is_doubted():
    """The positives touch one kind of negative, and the only clear gap lies beyond both."""
    rng = np.random.default_rng(0)
    centres = np.repeat([[3.0, 0], [0, 0], [-9, 0]], [300, 400, 300], axis=0)
    X, y = centres + rng.normal(size=centres.shape), 1 * (np.arange(1000) < 300)
    model = fit(X, pucore.label_positives(X, y, "uniform", pi=0.6, random_state=0).s)
    assert model.orientation_.rule == "gap" and "doubtful-gap" in codes(model)


@pytest.mark.parametrize(
    ("name", "swap", "strategy", "pi"),
    [("segment", 0, "confident", 0.2), ("ring", 1, "boundary", 0.6)],
)
def test_a_fit_that_a_false_gap_turns_inside_out_warns(shared_data, name, swap, strategy, pi):
    table = load_benchmark(name, shared_data / "tables")
    X, y = table.X, table.y ^ swap
    model = fit(X, pucore.label_positives(X, y, strategy, 10, pi, random_state=0).s)
    assert "doubtful-gap" in codes(model)
