"""A user's estimator, in every experiment."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import pucore
from pucore.cli import main
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.experiments.sweep import Protocol, Sweep, read_results, run_sweep
from pucore.methods.lookup import resolve_method
from pucore.reports.sweep import summary_table

pytestmark = pytest.mark.usefixtures("small_forests")

MINE = """
import numpy as np
from sklearn.linear_model import LogisticRegression

class Scaled:
    def __init__(self, class_prior, C=1.0):
        self.class_prior, self.C = class_prior, C

    def fit(self, X, s):
        self.line = LogisticRegression(C=self.C).fit(X, s)
        self.rate = min(s.mean() / self.class_prior, 1)

    def predict_proba(self, X):
        return np.minimum(self.line.predict_proba(X)[:, 1] / self.rate, 1)

    def predict(self, X):
        return self.predict_proba(X) > 0.5

    def predict_propensity(self, X):
        return np.full(len(X), self.rate)

class Broken(LogisticRegression):
    def fit(self, X, y):
        raise RuntimeError("not yet")
"""
SMALL = {"kappas": (0,), "pis": (0.6,), "seeds": 2, "protocol": Protocol(n=200)}


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """The name of a module in the current folder."""
    name = f"mine_{tmp_path.name}"
    (tmp_path / f"{name}.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield name
    sys.modules.pop(name, None)


def table():
    X, y = pucore.make_gaussians(300, random_state=0)
    s = pucore.label_positives(X, y, random_state=0).s
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "s": s, "truth": y})


def test_in_a_scene_it_is_told_the_prior_and_its_eta_is_drawn(mine):
    scene = make_scene(SceneSettings(strategy="uniform"))
    fit = fit_scene(scene, resolve_method(f"{mine}:Scaled(C=2)"))
    assert (fit.title, fit.told_prior) == ("Scaled(C=2)", True)
    assert fit.eta == pytest.approx(0.4) and fit.eta_error == pytest.approx(0, abs=1e-9)
    assert fit.accuracy > 0.9
    blind = fit_scene(scene, resolve_method(f"{mine}:Scaled"), true_prior=False)
    assert not blind.told_prior and blind.class_prior == pytest.approx(0.5, abs=0.1)


def test_objects_of_one_class_are_compared_apart_and_are_left_unfitted():
    trees = [DecisionTreeClassifier(max_depth=depth, max_features=1) for depth in (1, 9)]
    methods = [*trees, LogisticRegression]
    runs = [
        pucore.compare(table(), label="s", positive=1, methods=methods, folds=2) for _ in range(2)
    ]
    first, second = ([scores.chance.tolist() for scores in r.scored.values()] for r in runs)
    assert first == second and len(first) == 3 and first[0] != first[1]
    assert not hasattr(trees[0], "tree_") and trees[0].random_state is None
    assert not any(":" in name for name in pucore.METHODS)


def test_the_command_compares_it_and_survives_its_failure(mine, capsys):
    table().to_csv("t.csv", index=False)
    methods = f"{mine}:Scaled,{mine}:Broken,naive"
    line = (
        f"compare t.csv --label s --positive 1 --truth truth --folds 2 --json --use {mine}:Scaled"
    )
    assert main([*line.split(), "--methods", methods, "--scores", "out.csv"]) == 0
    scaled, broken, *_ = json.loads(capsys.readouterr().out)["methods"]
    assert scaled["metrics"]["auc"] > 0.95 and broken["error"] == "RuntimeError: not yet"
    assert "propensity" in pd.read_csv("out.csv")


def assert_same_numbers(run, expected):
    assert (expected["error"] == "").all()
    pd.testing.assert_frame_equal(run.drop(columns="seconds"), expected.drop(columns="seconds"))


def test_workers_give_the_same_numbers(mine):
    sweep = Sweep(methods=(f"{mine}:Scaled", LogisticRegression(C=0.1)), **SMALL)
    assert_same_numbers(run_sweep(sweep, jobs=2), run_sweep(sweep, jobs=1))


@pytest.mark.slow
def test_a_cluster_without_the_file_gives_the_same_numbers(mine, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        sweep = Sweep(methods=(f"{mine}:Scaled", LogisticRegression(C=0.1)), **SMALL)
        expected = run_sweep(sweep, jobs=1)
        (tmp_path / f"{mine}.py").unlink()
        assert_same_numbers(run_sweep(sweep, scheduler=cluster.scheduler_address), expected)


def test_a_result_file_names_it_but_never_loads_it(mine):
    run_sweep(Sweep(methods=(f"{mine}:Scaled", "naive"), **SMALL), "sweep.csv", jobs=1)
    del sys.modules[mine]
    results = read_results("sweep.csv")
    assert f"{mine}:Scaled" in summary_table(results).columns
    with pytest.raises(pucore.InputError, match="Unknown method"):
        fit_scene(make_scene(SceneSettings(n=100)), results["method"][0])
    assert mine not in sys.modules


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("no_such_module:Model", "Put no_such_module.py in the current folder"),
        ("json:loads", "not a class"),
        ("json:JSONDecoder", "fit and predict"),
        ("../mine.py:Model", "module:Class"),
        ("sklearn.svm:SVC(colour=1)", "Cannot make a SVC"),
        (np.zeros(2), "is no method"),
    ],
)
def test_what_cannot_be_a_method_is_refused_by_name(given, cause):
    with pytest.raises(pucore.InputError, match=cause):
        resolve_method(given)


class Meddler:
    """Relabels rows in place, and has a threshold of its own."""

    def __init__(self, cut=0.1):
        self.cut = cut

    def fit(self, X, s):
        self.line = LogisticRegression().fit(X, s)
        s[self.predict(X)] = 1
        X *= 0

    def predict_proba(self, X):
        return self.line.predict_proba(X)

    def predict(self, X):
        return self.predict_proba(X)[:, 1] > self.cut


def test_it_is_scored_by_its_own_predictions_and_changes_no_one_elses_rows():
    scene = make_scene(SceneSettings(strategy="uniform", n=300))
    X, s, direct = scene.X.copy(), scene.s.copy(), Meddler()
    fit = fit_scene(scene, resolve_method(Meddler()))
    assert np.array_equal(scene.X, X) and np.array_equal(scene.s, s)
    direct.fit(X, s)
    assert fit.accuracy == np.mean(direct.predict(scene.X_test) == scene.y_test) > 0.9
    assert resolve_method(Meddler(0.2)) != resolve_method(Meddler(0.3))
