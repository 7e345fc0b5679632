import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import pucore
from pucore import BaggingPUClassifier


class Remembers(KNeighborsClassifier):
    """Votes 1 for the rows that it was fitted to, and 0 for all others."""

    def predict_proba(self, X):
        seen = self.kneighbors(X, 1)[0][:, 0] == 0
        return np.column_stack([~seen, seen]).astype(float)


def test_an_out_of_bag_score_never_uses_a_fit_that_saw_the_row(uniform):
    X, _, s = uniform
    model = BaggingPUClassifier(estimator=Remembers(), n_estimators=20, random_state=0).fit(X, s)
    assert model.predict_proba(X[s == 0])[:, 1].mean() > 0.1
    assert model.oob_scores_[s == 0].max() < 1e-6
    assert np.isnan(model.oob_scores_[s == 1]).all()


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(), SVC(), GaussianNB()])
def test_bags_any_classifier_repeatably(estimator):
    X, y = pucore.make_shape("circles", 400, random_state=0)
    s = pucore.label_positives(X, y, random_state=0).s
    model = BaggingPUClassifier(estimator=estimator, n_estimators=15, class_prior=0.5)
    first, second = (model.set_params(random_state=0).fit(X, s).predict_proba(X) for _ in range(2))
    assert np.array_equal(first, second)
    assert model.score(X, y) > 0.9


def test_a_prior_sets_the_share_called_positive(uniform):
    X, _, s = uniform
    model = BaggingPUClassifier(class_prior=0.3, random_state=0).fit(X, s)
    assert model.predict(X).mean() == pytest.approx(0.3, abs=0.02)
