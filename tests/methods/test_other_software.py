"""Our estimators inside scikit-learn's tools, and users' modules inside ours."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import pucore

torch = pytest.importorskip("torch")

X, Y = pucore.make_gaussians(200, random_state=0)
S = pucore.label_positives(X, Y, "uniform", random_state=0).s


def test_labels_of_one_and_minus_one_score_as_one_and_zero_do():
    def results(s):
        model = pucore.ElkanNotoClassifier(random_state=0)
        search = GridSearchCV(model, {"ridge": [1, 1e4]}, cv=2).fit(X, s)
        calibrated = CalibratedClassifierCV(model, cv=2).fit(X, s).predict_proba(X)
        return search.cv_results_["mean_test_score"], calibrated, search.predict(X) == 1

    for signed, plain in zip(results(2 * S - 1), results(S), strict=True):
        np.testing.assert_allclose(signed, plain)


class Single(torch.nn.Linear):
    def forward(self, rows):
        return super().forward(rows.float())


def transformer():
    layer = torch.nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0, batch_first=True)
    return torch.nn.Sequential(
        torch.nn.Linear(2, 8),
        torch.nn.Unflatten(1, (2, 4)),
        layer,
        torch.nn.Flatten(),
        torch.nn.Linear(8, 1),
    )


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("nnpu", lambda: Single(2, 1)),
        ("nnpu", lambda: torch.nn.LazyLinear(1)),
        ("self-pu", transformer),
    ],
)
def test_unusual_modules_are_accepted(name, make):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        options = {"module": make(), "learning_rate": 0.03, "max_iter": 80}
    model = pucore.make_method(name, class_prior=0.5, random_state=0, **options).fit(X, S)
    assert model.score(X, Y) > 0.85


def test_an_estimator_is_told_what_it_gets_and_the_advice_works():
    with pytest.raises(pucore.InputError, match=r"standardised rows.*MinMaxScaler"):
        pucore.BaggingPUClassifier(estimator=MultinomialNB()).fit(X, S)
    bayes = make_pipeline(MinMaxScaler(clip=True), MultinomialNB())
    assert (
        pucore.BaggingPUClassifier(estimator=bayes, n_estimators=10, random_state=0)
        .fit(X, S)
        .score(X, Y)
        > 0.7
    )
