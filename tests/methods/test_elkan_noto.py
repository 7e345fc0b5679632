import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pucore import ElkanNotoClassifier, InputError

# Two points: 300 positives, of which 90 are labeled, and 600 negatives. A stump gives r exactly.
X = np.repeat([[1.0], [0.0]], [300, 600], axis=0)
S = np.arange(900) < 90


@pytest.mark.parametrize("weighted", [False, True])
def test_exact_r_on_separable_classes_gives_the_label_frequency(weighted):
    model = ElkanNotoClassifier(
        estimator=DecisionTreeClassifier(), weighted=weighted, random_state=0
    ).fit(X, S)
    assert model.label_frequency_ == pytest.approx(0.3, abs=0.002)
    assert model.class_prior_ == pytest.approx(1 / 3, abs=0.002)
    assert_allclose(model.predict_proba([[1], [0]])[:, 1], [1, 0], atol=0.01)


def test_case_control_scales_the_odds_by_the_prior():
    """Half of the pool's rows at 1 are positive, so h(1) is ½."""
    rows = np.repeat([[1.0], [1.0], [0.0]], [100, 400, 600], axis=0)
    model = ElkanNotoClassifier(
        estimator=DecisionTreeClassifier(), weighted=False, case_control=True, class_prior=0.2
    ).fit(rows, np.arange(1100) < 100)
    assert model.predict_proba([[1]])[0, 1] == pytest.approx(0.5)


def test_rows_beyond_the_cap_keep_their_order(uniform):
    rows, _, s = uniform
    model = ElkanNotoClassifier(weighted=False, random_state=0).fit(rows, s)
    h = model.predict_proba([[5, 0], [6, 0], [7, 0]])[:, 1]
    assert 0.99 < h[0] < h[1] < h[2] < 1


@pytest.mark.parametrize(
    ("estimator", "cause"), [(LinearSVC(), "no probabilities"), ("svm", "scikit-learn classifier")]
)
def test_refuses_an_unfit_estimator(estimator, cause):
    with pytest.raises(InputError, match=cause):
        ElkanNotoClassifier(estimator=estimator).fit(X, S)
