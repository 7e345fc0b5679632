"""What every method in the registry promises. A new method inherits all of it.

What the base class does for them all is tested once, in test_base.py.
"""

import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.utils.estimator_checks import estimator_checks_generator

import pucore
from pucore import METHODS, InputError, make_method
from pucore._core.interrupt import watched_by
from pucore.methods import base

X, Y = pucore.make_gaussians(200, random_state=0)
S = pucore.label_positives(X, Y, pi=0.4, random_state=0).s

# These checks cannot apply as they stand, since in PU labels it matters which class is which.
# They run on a subclass that takes the larger of any two labels for "labeled".
NEED_OTHER_LABELS = {
    "check_classifier_data_not_an_array": "labels 1 and 2: neither means unlabeled",
    "check_classifiers_classes": "text labels: neither means unlabeled",
    "check_estimators_dtypes": "labels 1 and 2: neither means unlabeled",
    "check_fit2d_1feature": "labels 1 and 2: neither means unlabeled",
}
ALL_NEED_OTHER_LABELS = sklearn.__version__.startswith("1.6.")  # its checks all use 1 and 2
ON_BAD_LABELS = {
    "check_classifier_not_supporting_multiclass",
    "check_classifiers_regression_target",
    "check_requires_y_none",
    "check_supervised_y_2d",
    "check_supervised_y_no_nan",
}


def methods_with(quality):
    return pytest.mark.parametrize("name", [n for n, m in METHODS.items() if getattr(m, quality)])


every_method = methods_with("name")
WITHOUT_NETWORK = [name for name, method in METHODS.items() if not method.network]


def slow_except(*names):
    """Only these methods run in the quick suite; the others are further cases of the same."""
    cases = [pytest.param(n, marks=() if n in names else pytest.mark.slow) for n in METHODS]
    return pytest.mark.parametrize("name", cases)


def quick(name, **settings):
    """The method with a training just long enough to learn something."""
    model = make_method(name, random_state=0, **settings)
    if METHODS[name].network:  # one of LBE's iterations is ten steps
        slow_to_start = name == "dist-pu"  # its two terms nearly cancel while all scores are alike
        return model.set_params(
            max_iter=2 if name.startswith("lbe") else 20 if slow_to_start else 8
        )
    short = {
        "bagging": {"n_estimators": 5},
        "lbe-lf-paper": {"max_iter": 8},
        "lbe-review": {"n_estimators": 30},
        "forest": {"n_estimators": 30},
    }
    return model.set_params(**short.get(name, {}))


@cache
def watched_fit(name):
    """The fit that the tests share, and the number of checkpoints that it passed."""
    passed = []
    with watched_by(lambda: passed.append(True)):
        return quick(name).fit(X, S), len(passed)


def fitted(name):
    return watched_fit(name)[0]


def with_any_two_labels(model):
    class AnyTwoLabels(type(model)):
        def fit(self, X, y):
            classes, s = np.unique(np.asarray(y), return_inverse=True)
            super().fit(X, s)
            self.classes_ = classes
            return self

        def score(self, X, y):
            return np.mean(self.predict(X) == np.asarray(y))

    AnyTwoLabels.__qualname__ = "AnyTwoLabels"  # so that pickle finds it
    globals()["AnyTwoLabels"] = AnyTwoLabels
    return AnyTwoLabels(**model.get_params(deep=False))


@slow_except("naive", "upu", "lbe-lf")
def test_passes_scikit_learns_checks(name):
    model, learner, seen = quick(name), quick(name), set()
    if METHODS[name].network:
        learner.set_params(max_iter=3 * model.max_iter)
        model.set_params(max_iter=1)
    for _, check in estimator_checks_generator(model):
        seen.add(title := check.func.__name__)
        if title == "check_array_api_input":
            continue  # it skips itself unless SciPy was imported in a special mode
        if title == "check_classifiers_train":
            if name != "ntc":  # it takes about half of the unlabeled rows for positive
                check(learner)  # this one demands an accuracy
        elif title in NEED_OTHER_LABELS or (ALL_NEED_OTHER_LABELS and title not in ON_BAD_LABELS):
            check(with_any_two_labels(model))
        else:
            check(model)
    assert seen > set(NEED_OTHER_LABELS)


@every_method
def test_is_described_and_exported(name):
    method = METHODS[name]
    texts = (method.description, method.assumption, method.fails_when, method.source)
    assert all(text.endswith(".") for text in texts)
    assert getattr(pucore, method.estimator.__name__) is method.estimator


@pytest.mark.parametrize("name", [name for name in METHODS if name not in ("naive", "ntc")])
def test_finds_hidden_positives_at_its_defaults(name):
    model = make_method(name, random_state=0).fit(X, S)
    assert model.score(X, Y) > np.mean(S == Y) + 0.05
    assert S.mean() < model.class_prior_ < 0.65
    assert "collapsed" not in [warning.code for warning in model.warnings_]


@every_method
def test_probabilities_are_proper_even_far_inside_a_class(name):
    far = np.vstack([X, 50 * X, 1e6 * X[:5]])
    p = fitted(name).predict_proba(far)
    assert p.shape == (len(far), 2)
    assert np.all((p >= 0) & (p <= 1))
    assert_allclose(p.sum(axis=1), 1)
    assert_array_equal(fitted(name).predict(far), p[:, 1] > 0.5)


@methods_with("estimates_propensity")
def test_hidden_chance_follows_from_h_and_eta(name):
    model = fitted(name)
    h, eta = model.predict_proba(X)[:, 1], model.predict_propensity(X)
    assert np.all((eta >= 0) & (eta <= 1))
    assert_allclose(model.predict_hidden(X) * (1 - h * eta), h * (1 - eta), atol=1e-9)


@every_method
@pytest.mark.parametrize("labeled", [1, pytest.param(5, marks=pytest.mark.slow)])
def test_fits_a_handful_of_labels_among_500_rows(name, labeled):
    rows, y = pucore.make_gaussians(500, random_state=1)
    s = y * (np.cumsum(y) <= labeled)
    model = quick(name).fit(rows, s)
    assert np.isfinite(model.predict_proba(rows)).all()
    assert 0 <= model.class_prior_ <= 1


@every_method
@pytest.mark.parametrize(
    "s",
    [[1, 0], *(pytest.param(s, marks=pytest.mark.slow) for s in ([1, 1, 1, 1, 0], [1, 1, 0, 0]))],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_fits_a_tiny_table_with_more_columns_than_rows(name, s):
    rows = np.random.default_rng(0).normal(size=(len(s), 6))
    assert np.isfinite(quick(name).fit(rows, s).predict_proba(rows)).all()


@every_method
def test_is_a_classifier_that_can_be_cloned_and_pickled(name):
    model = fitted(name)
    assert is_classifier(model) and clone(model).get_params() == quick(name).get_params()
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


@every_method
def test_a_seed_repeats_beside_another_fit_and_no_global_generator_moves(name):
    def states():
        found = [random.getstate(), np.random.get_state()]  # noqa: NPY002
        if METHODS[name].network:
            import torch

            found.append(torch.get_rng_state().tolist())
        return pickle.dumps(found)

    def fit(seed):
        steps = iter(range(4))  # the two fits pass their first checkpoints in lockstep
        with watched_by(lambda: next(steps, None) is None or together.wait()):
            return quick(name).set_params(random_state=seed).fit(X, S).predict_proba(X)

    before, together = states(), Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        seeded, _ = pool.map(fit, [0, None])
    assert_array_equal(seeded, fitted(name).predict_proba(X))
    assert states() == before


@every_method
def test_a_matrix_too_big_to_make_dense_is_fitted_or_refused_in_words(name, monkeypatch):
    monkeypatch.setattr(base, "DENSE_CELLS", 0)
    rows = sparse.csr_array(X)
    if METHODS[name].estimator._keeps_sparse:
        score = quick(name).fit(rows, S).decision_function(rows)
        assert score[Y == 1].mean() > score[Y == 0].mean()
    else:
        with pytest.raises(InputError, match="sparse 200 × 2 matrix dense"):
            quick(name).fit(rows, S)


@slow_except(*WITHOUT_NETWORK, "vpu", "lbe-mlp")
def test_units_and_constant_columns_do_no_harm(name):
    rows = np.column_stack([X * [1e8, 1e-8] + [1e10, 0], np.full(len(X), 0.1)])
    plain = np.column_stack([X, np.zeros(len(X))])  # a third column changes a network's start
    p = quick(name).fit(rows, S).predict_proba(rows)
    assert_allclose(p, quick(name).fit(plain, S).predict_proba(plain), atol=1e-6)
    assert p[Y == 1, 1].mean() > p[Y == 0, 1].mean()
    if not METHODS[name].network:
        assert_allclose(p, fitted(name).predict_proba(X), atol=1e-6)


@slow_except(*WITHOUT_NETWORK, "vpu", "lbe-mlp")
def test_keeps_a_given_prior(name):
    assert quick(name, class_prior=0.45).fit(X, S).class_prior_ == 0.45


@methods_with("needs_prior")
def test_estimates_a_missing_prior_by_bbe(name):
    assert fitted(name).class_prior_ == pytest.approx(pucore.estimate_prior(X, S, random_state=0))


@every_method
def test_warns_when_it_calls_every_row_the_same(name):
    blank = np.zeros((60, 2))
    model = quick(name).fit(blank, np.arange(60) < 10)
    assert len(set(model.predict(blank))) == 1
    assert "collapsed" in [warning.code for warning in model.warnings_]


@methods_with("takes_case_control")
def test_case_control_is_an_explicit_setting(name):
    """More labeled rows than the prior allows, every one of which also sits in the pool."""
    pool, y = pucore.make_gaussians(400, class_prior=0.2, random_state=2)
    rows = np.vstack([np.tile(pool[y == 1], (4, 1)), pool])
    s = np.arange(len(rows)) < 4 * y.sum()
    with pytest.raises(InputError, match="case_control"):
        quick(name, class_prior=0.2).fit(rows, s)
    model = quick(name, case_control=True)
    if METHODS[name].network:
        model.set_params(max_iter=40)
    model.fit(rows, s)
    assert model.score(pool, y) > 0.93
    assert model.class_prior_ == pytest.approx(0.2, abs=0.05)


@every_method
def test_a_watcher_can_stop_a_fit_late_in_its_course(name):
    class Stop(BaseException):
        pass

    passed = [True] * watched_fit(name)[1]

    def count_down():
        passed.pop()
        if len(passed) <= 1:
            raise Stop

    assert len(passed) > 3
    with watched_by(count_down), pytest.raises(Stop):
        quick(name).fit(X, S)


def test_linear_methods_never_load_torch():
    program = """
import sys, pucore
X, y = pucore.make_gaussians(100, random_state=0)
s = pucore.label_positives(X, y, random_state=0).s
for name, method in pucore.METHODS.items():
    if not method.network:
        few = {"n_estimators": 5} if method.accepts("n_estimators") else {}
        pucore.make_method(name, **few).fit(X, s).predict(X)
        assert "torch" not in sys.modules, name
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_unknown_names_and_settings_get_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'nnpu'"):
        make_method("nnpuu")
    with pytest.raises(InputError, match="Did you mean 'gamma'"):
        make_method("nnpu", gama=0.1)
