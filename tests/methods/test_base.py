"""What the base class does for every method, tested on the simplest one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.inspection import partial_dependence
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pucore
from pucore import METHODS, InputError, NaiveClassifier
from pucore.methods.base import PUClassifier

X, Y = pucore.make_gaussians(200, random_state=0)
S = pucore.label_positives(X, Y, pi=0.4, random_state=0).s


def test_no_method_replaces_what_is_tested_here():
    shared = ("_fit_with", "_validated", "_scaled", "_given_prior", "predict", "predict_proba")
    for method in METHODS.values():
        assert all(getattr(method.estimator, f) is getattr(PUClassifier, f) for f in shared)


def test_works_in_scikit_learns_tools():
    pipeline = make_pipeline(StandardScaler(), NaiveClassifier())
    grid = {"naiveclassifier__class_prior": [0.5]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise").fit(X, S)
    curve = partial_dependence(search.best_estimator_, X, [0], grid_resolution=3)["average"][0]
    assert curve[-1] > curve[0]


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        pytest.param(X, 2 * S - 1, id="plus and minus one"),
        pytest.param(X, S == 1, id="booleans"),
        pytest.param(X.tolist(), S.astype(float).tolist(), id="lists"),
        pytest.param(sparse.csr_matrix(X), S, id="sparse"),
        pytest.param(pd.DataFrame(X, index=range(200, 0, -1)), pd.Series(S), id="pandas"),
    ],
)
def test_every_form_of_the_same_data_gives_the_same_fit(rows, labels):
    model, plain = NaiveClassifier().fit(rows, labels), NaiveClassifier().fit(X, S)
    assert_allclose(model.predict_proba(rows), plain.predict_proba(X), atol=1e-9)
    classes = np.unique(labels)
    assert_array_equal(model.classes_, classes, strict=True)
    assert_array_equal(model.predict(rows), classes[plain.predict(X)], strict=True)


def test_reordered_columns_are_an_error_that_names_them():
    frame = pd.DataFrame(X, columns=["age", "income"])
    with pytest.raises(InputError, match=r"'age', 'income'"):
        NaiveClassifier().fit(frame, S).predict(frame[["income", "age"]])


@pytest.mark.parametrize(
    ("rows", "labels", "prior", "cause"),
    [
        (X, 0 * S, None, "No row is labeled"),
        (X, 0 * S + 1, None, "Every row is labeled"),
        (X, np.where(S, "yes", "no"), None, "'no', 'yes'"),
        (X, S[:-1], None, "inconsistent numbers"),
        (np.where(X > 4, np.nan, X), S, None, "NaN"),
        (X, S, 1.0, "class_prior must be"),
        (X, S, 0.05, "labeled positive already"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rows, labels, prior, cause):
    with pytest.raises(InputError, match=cause):
        NaiveClassifier(class_prior=prior).fit(rows, labels)
