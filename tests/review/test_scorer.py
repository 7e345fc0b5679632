"""Choosing a model by cross-validation: the default score, and the scorer on checked rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import pucore

X, Y = pucore.make_gaussians(n=1000, random_state=0)
S = pucore.label_positives(X, Y, strategy="sideways", kappa=10, pi=0.6, random_state=0).s


@pytest.fixture(scope="module")
def reviewed():
    order = pucore.draw_review(X, S, len(X), random_state=0)
    return lambda n=1000: order.first(n).answered(Y[order.rows[:n]])


def test_the_default_score_does_not_reward_missing_the_positives():
    s = pucore.label_positives(X, Y, "uniform", pi=0.7, random_state=0).s
    grid = {"model": [pucore.NaiveClassifier(), pucore.ElkanNotoClassifier(random_state=0)]}
    pipeline = Pipeline([("model", pucore.NaiveClassifier())])
    plain, default = (
        GridSearchCV(pipeline, grid, scoring=by).fit(X, s) for by in ("accuracy", None)
    )
    assert accuracy_score(Y, plain.predict(X)) < 0.6 < 0.95 < accuracy_score(Y, default.predict(X))


def test_checked_rows_pick_the_right_model_where_the_labels_pick_a_coin_toss(reviewed):
    def accuracy(scoring):
        pipeline = make_pipeline(StandardScaler(), pucore.LBEClassifier(random_state=0))
        grid = {"lbeclassifier__assume_gap": [False, True]}
        search = GridSearchCV(pipeline, grid, scoring=scoring)
        return accuracy_score(Y, search.fit(X, S).predict(X))

    assert accuracy(pucore.pu_scorer("pu_auc")) < 0.55
    assert accuracy(pucore.review_scorer(X, reviewed(30))) > 0.99


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("labels", [S, 2 * S - 1, S == 1], ids=["0", "-1", "False"])
def test_with_every_row_checked_it_is_the_true_score_of_each_fold(reviewed, form, labels):
    review, model, folds = reviewed(), pucore.NaiveClassifier(), StratifiedKFold(2)
    fits = [(model.fit(X[a], S[a]).decision_function(X[b]), Y[b]) for a, b in folds.split(X, S)]
    for metric, truth in {
        "f1": [f1_score(y, score > 0) for score, y in fits],
        "roc_auc": [roc_auc_score(y, score) for score, y in fits],
    }.items():
        scoring = pickle.loads(pickle.dumps(pucore.review_scorer(form(X), review, metric)))
        assert cross_val_score(model, form(X), labels, scoring=scoring, cv=folds) == pytest.approx(
            truth
        )


def test_a_sample_is_weighted_by_its_design(reviewed):
    model = pucore.NaiveClassifier().fit(X, S)
    estimate = pucore.review_scorer(X, reviewed(200))(model, X, S)
    assert estimate == pytest.approx(accuracy_score(Y, model.predict(X)), abs=0.04)


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_may_take_a_dataframe_with_text_and_repeated_rows(reviewed, routing):
    frame = pd.DataFrame({"x": X[:, 0].round(), "side": np.where(X[:, 1] > 0, "up", "down")})
    frame.index = frame.index[::-1] // 2
    encode = make_column_transformer((OneHotEncoder(), ["side"]), remainder="passthrough")
    pipeline = make_pipeline(encode, pucore.NaiveClassifier())
    with config_context(enable_metadata_routing=routing):
        scores = cross_val_score(
            pipeline, frame, S, scoring=pucore.review_scorer(frame, reviewed()), params={}
        )
    truth = accuracy_score(Y, pipeline.fit(frame, S).predict(frame))
    assert scores.mean() == pytest.approx(truth, abs=0.02)


def test_a_model_is_never_scored_on_a_verdict_that_it_was_fitted_to(reviewed):
    """The rows repeat, so a held-out row has twins in training whose verdicts must not count."""
    rows, review = X.round(), reviewed(100)
    train, test = np.arange(0, 1000, 2), np.arange(1, 1000, 2)
    model = make_pipeline(pucore.LBEClassifier(random_state=0))
    model.fit(rows[train], S[train], lbeclassifier__review=review[train])
    flipped = review.supposing(
        {c.row: "no" if c.answer == "yes" else "yes" for c in review.checks if c.row % 2 == 0}
    )
    one, other = (
        pucore.review_scorer(rows, r)(model, rows[test], S[test]) for r in (review, flipped)
    )
    assert one == other > 0.9

    scoring = pucore.review_scorer(X, review)
    told = {"lbeclassifier__review": review}
    assert cross_val_score(model, X, S, scoring=scoring, params=told, cv=2).min() > 0.9
    with pytest.raises(pucore.InputError, match="fitted to every verdict"):
        scoring(model.fit(X, S, **told), X, S)


def test_bad_input_gets_its_cause(reviewed):
    review, model = reviewed(20), pucore.NaiveClassifier().fit(X, S)
    for cause, call in {
        "Did you mean 'accuracy'": lambda: pucore.review_scorer(X, review, "acuracy"),
        "X has 10 rows": lambda: pucore.review_scorer(X[:10], review),
        "with random verdicts": lambda: pucore.review_scorer(X, Y),
        "not those that": lambda: pucore.review_scorer(X, review)(model, X + 1, S),
    }.items():
        with pytest.raises(pucore.InputError, match=cause):
            call()
