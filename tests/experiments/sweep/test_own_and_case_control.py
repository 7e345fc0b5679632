import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import pucore
from pucore.cli import main
from pucore.experiments.sweep import Protocol, Sweep, read_results, run_sweep
from pucore.experiments.sweep.fits import sample_for_fit

pytestmark = pytest.mark.usefixtures("small_forests")
SMALL = Sweep(kappas=3, pis=0.5, seeds=1, methods=("nnpu", "lbe-lf", "oracle"))
SEPARATE = replace(SMALL, protocol=Protocol(case_control=True))


def test_an_own_strategy_with_the_weights_of_ours_gives_its_numbers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    code = "import numpy as np\ndef upper(X, y):\n    return 7 / (1 + np.exp(-X[:, 1]))\n"
    (tmp_path / "my_labeling.py").write_text(code)
    options = "--kappa 3 --pi 0.5 --seeds 2 --methods sar-em --jobs 1"
    assert main(["sweep", "--strategies", "sideways,my_labeling:upper", *options.split()]) == 0
    del sys.modules["my_labeling"]
    ours, own = (part for _, part in read_results("sweep.csv").groupby("strategy"))
    assert "my_labeling" not in sys.modules, "a result file must never load code"
    assert set(own["method"]) == {"pwe"}
    for score in ("accuracy", "eta_error"):
        assert own[score].tolist() == pytest.approx(ours[score].tolist())


def test_under_case_control_the_unlabeled_rows_are_the_whole_population():
    key = next(SMALL.fits())
    single, separate = (sample_for_fit(key, sweep.protocol, None) for sweep in (SMALL, SEPARATE))
    assert np.array_equal(separate.X[separate.s == 0], single.X)
    assert np.array_equal(separate.X[separate.s == 1], single.X[single.s == 1])
    one, two = (run_sweep(sweep, jobs=1).set_index("method") for sweep in (SMALL, SEPARATE))
    # nnPU's risk is the same sum in both forms, and the oracle has the same rows.
    for method in ("nnpu", "oracle"):
        assert two["accuracy"][method] == pytest.approx(one["accuracy"][method], abs=0.01)
    assert "case-control" in two["warnings"]["lbe-lf"]


def test_only_a_case_control_file_has_format_3_and_the_two_never_mix(tmp_path):
    old = Path(shutil.copy(Path(__file__).parents[2] / "stored/sweep-format-2.csv", tmp_path))
    with pytest.raises(pucore.InputError, match="not case-control"):
        run_sweep(SEPARATE, old, jobs=1)
    first = run_sweep(SEPARATE, new := tmp_path / "new.csv", jobs=1)
    assert set(read_results(new)["format"]) == {3} and run_sweep(SEPARATE, new).equals(first)
    with pytest.raises(pucore.InputError, match="case_control=True"):
        run_sweep(SMALL, new)


class OnlyChances:
    def fit(self, X, s):
        self.model = LogisticRegression().fit(X, s)

    def predict_proba(self, X):
        return self.model.predict_proba(X)


def test_an_own_estimator_needs_only_predict_proba():
    results = run_sweep(replace(SMALL, methods=(OnlyChances, LogisticRegression)), jobs=1)
    assert results["accuracy"][0] == results["accuracy"][1] > 0.5


def test_a_stored_file_of_format_3_opens_and_resumes(tmp_path):
    stored = Path(shutil.copy(Path(__file__).parents[2] / "stored/sweep-format-3.csv", tmp_path))
    before = read_results(stored)
    run_sweep(SEPARATE, stored, jobs=1)
    assert before["case_control"].all() and read_results(stored)[:2].equals(before)
    assert list(read_results(stored)["method"]) == ["nnpu", "oracle", "lbe-lf"]
