"""A doubtful fit warns whoever called it, and nobody else."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import pucore
from pucore.experiments.sweep import Protocol, Sweep, run_sweep
from pucore.methods.base import quiet_fits

X, Y = pucore.make_gaussians(100, random_state=0)
S = Y * (np.cumsum(Y) <= 12)


def test_each_doubt_is_one_python_warning_at_the_callers_line():
    inner = pucore.NaiveClassifier()
    with pytest.warns(pucore.FitWarning, match="^BaggingPUClassifier: .*12 labels") as caught:
        model = pucore.BaggingPUClassifier(estimator=inner, n_estimators=3).fit(X, S)
    assert [w.message.code for w in caught] == [w.code for w in model.warnings_]
    assert {w.filename for w in caught} == {__file__}
    assert pickle.loads(pickle.dumps(model)).warnings_ == model.warnings_


@pytest.mark.filterwarnings("error::pucore.FitWarning")
def test_one_threads_quiet_is_not_anothers():
    with quiet_fits(), ThreadPoolExecutor(1) as pool:
        assert pucore.NaiveClassifier().fit(X, S).warnings_
        raised = pool.submit(pucore.NaiveClassifier().fit, X, S).exception()
    assert raised.code == "few-labels"


@pytest.mark.usefixtures("small_forests")
def test_comparisons_and_sweeps_report_doubts_as_data():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "s": S, "y": Y})
    methods = ["lbe-lf", "oracle", pucore.NaiveClassifier(ridge=2)]
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = pucore.compare(frame, label="s", positive=1, truth="y", methods=methods, folds=2)
        sweep = Sweep(kappas=0, pis=0.8, seeds=1, methods="naive", protocol=Protocol(n=50))
        assert "few-labels" in run_sweep(sweep, jobs=1)["warnings"][0]
    assert "few-labels" in result.outcome("lbe-lf").doubts
    assert not [w for w in caught if w.category is pucore.FitWarning]
