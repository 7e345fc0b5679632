import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_validate

from pucore import InputError, draw_review, label_positives, make_gaussians, make_method
from pucore.methods.lbe.likelihood import row_terms
from pucore.methods.lbe.reviewed import JointLikelihood


def test_verdicts_add_their_terms_to_the_likelihood():
    a, b = np.array([0.3, -1.0, 2.0, 0.5]), np.array([1.0, 0.2, -0.7, 0.1])
    s, verdicts = np.array([1, 0, 0, 0]), np.array([np.nan, np.nan, 1, 0])
    h, eta = expit(a), expit(b)
    chances = [h[0] * eta[0], 1 - h[1] * eta[1], h[2] * (1 - eta[2]), 1 - h[3]]
    terms = row_terms(a, b, s, verdicts)
    np.testing.assert_allclose(terms.loss, -np.log(chances))
    numeric = approx_fprime(
        np.append(a, b), lambda z: row_terms(z[:4], z[4:], s, verdicts).loss.sum()
    )
    np.testing.assert_allclose(np.append(h - terms.q, eta - terms.q_mirror), numeric, atol=1e-6)


def test_the_joint_gradient_is_the_numerical_one():
    rng = np.random.default_rng(0)
    joint = JointLikelihood(rng.normal(size=(30, 4)), rng.integers(2, size=30), rng.random(30))
    checked, theta = (rng.normal(size=(8, 4)), rng.integers(2, size=8)), rng.normal(size=8)
    numeric = approx_fprime(theta, lambda flat: joint.loss(flat, *checked)[0])
    numeric[4] = 0  # η may not use the forest's column
    np.testing.assert_allclose(joint.loss(theta, *checked)[1], numeric, atol=1e-5)


def test_a_review_mends_the_ranking_the_chances_and_eta(clinic):
    review = clinic.review(150)
    blind = make_method("lbe-review", random_state=0).fit(clinic.X, clinic.s)
    model = make_method("lbe-review", random_state=0).fit(clinic.X, clinic.s, review=review)
    left = review.unlabeled & ~review.checked
    y, chances = clinic.y[left], model.hidden_chances_[left]
    before = average_precision_score(y, blind.hidden_chances_[left])
    assert average_precision_score(y, chances) > before + 0.2
    top = np.argsort(-chances)[:100]
    assert chances[top].mean() == pytest.approx(y[top].mean(), abs=0.1)
    assert chances.sum() + np.nansum(review.verdicts) == pytest.approx(model.hidden_count_.estimate)
    assert np.abs(model.predict_propensity(clinic.X) - clinic.eta)[clinic.y == 1].mean() < 0.08
    assert model.bias_.biased and not model.warnings_
    assert blind.hidden_count_ is blind.bias_ is None
    assert "no-review" in [warning.code for warning in blind.warnings_]


def test_a_review_that_finds_nothing_still_gives_a_ranking_and_says_so(clinic):
    review = clinic.order.first(30).answered(np.zeros(30))
    model = make_method("lbe-review", n_estimators=30).fit(clinic.X, clinic.s, review=review)
    assert model.hidden_count_.estimate == 0 < model.hidden_count_.high
    assert np.ptp(model.hidden_chances_) > 0 and not model.bias_.biased
    assert "few-found" in [warning.code for warning in model.warnings_]


@pytest.mark.parametrize("name", ["lbe-lf", "lbe-mlp"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_forty_checks_turn_an_inverted_fit_round(name, seed):
    layout = {"separation": 3, "class_prior": 0.8}
    X, y = make_gaussians(random_state=seed, **layout)
    s = label_positives(X, y, "boundary", 10, 0.6, random_state=seed).s
    sample = draw_review(X, s, 40, seed)
    model = make_method(name, random_state=seed).fit(X, s, review=sample.answered(y[sample.rows]))
    assert model.score(*make_gaussians(4000, random_state=99, **layout)) > 0.89
    assert model.orientation_.rule == "review"


@pytest.mark.parametrize("name", ["lbe-lf", "lbe-review"])
def test_a_review_of_other_rows_is_refused(clinic, name):
    with pytest.raises(InputError, match="Pass the rows that it was drawn from"):
        make_method(name).fit(clinic.X[::-1], clinic.s[::-1], review=clinic.review(20))
    with pytest.raises(InputError, match="draw_review"):
        make_method(name).fit(clinic.X, clinic.s, review=[1, 0])


def test_a_persons_rows_are_one_witness_of_bias(monkeypatch):
    monkeypatch.setattr("pucore._core.trees._TREES", 24)  # for the draws, which only need strata
    alarms = 0
    for seed in range(12):
        rng, person = np.random.default_rng(seed), np.arange(100).repeat(10)
        traits = rng.normal(size=(100, 4))
        y = (rng.random(100) < expit(2 * traits[:, 0]))[person]
        s, X = (
            y & (rng.random(100) < 0.5)[person],
            traits[person] + 0.1 * rng.normal(size=(1000, 4)),
        )
        sample = draw_review(X, s, 150, seed, groups=person)
        model = make_method("lbe-review", random_state=seed, n_estimators=20)
        alarms += model.fit(X, s, sample.answered(y[sample.rows]), person).bias_.biased
    assert alarms <= 2


def test_one_verdict_silences_no_doubt_and_forty_do(clinic):
    one, forty = (
        make_method("lbe-lf", random_state=0).fit(clinic.X, clinic.s, clinic.review(n))
        for n in (1, 40)
    )
    assert one.warnings_ and not forty.warnings_


def test_a_review_frees_eta_only_if_something_calls_for_it(clinic):
    s = clinic.y * (np.random.default_rng(0).random(1500) < 0.5)
    sample = draw_review(clinic.X, s, 40, 0)
    model = make_method("lbe-lf", random_state=0)
    assert model.fit(clinic.X, s, sample.answered(clinic.y[sample.rows])).uniform_
    assert not model.fit(clinic.X, clinic.s, clinic.review(40)).uniform_


def test_scikit_learn_splits_a_review_with_the_rows(clinic):
    review, model = clinic.review(200), make_method("lbe-review", n_estimators=20, random_state=0)
    params = {"review": review}
    runs = cross_validate(
        model, clinic.X, clinic.s, cv=3, params=params, return_estimator=True, return_indices=True
    )
    rows = runs["indices"]["train"][0]
    same = model.fit(clinic.X[rows], clinic.s[rows], review.among(rows))
    np.testing.assert_array_equal(runs["estimator"][0].hidden_chances_, same.hidden_chances_)
    np.testing.assert_array_equal(review[rows].verdicts, review.verdicts[rows])


@pytest.mark.parametrize("name", ["lbe-review", "lbe-lf"])
def test_labeling_the_found_positives_leaves_the_fit_as_it_was(clinic, name):
    review = clinic.review(100)
    fits = (
        make_method(name, random_state=0).fit(clinic.X, s, review).predict_proba(clinic.X)
        for s in (clinic.s, clinic.s | (review.verdicts == 1))
    )
    np.testing.assert_array_equal(*fits)
