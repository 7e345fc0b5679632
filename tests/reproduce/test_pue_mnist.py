import numpy as np
import pandas as pd
import pytest

from pucore import InputError
from pucore.methods.registry_entry import Method
from pucore.reproduce import pue_mnist
from pucore.reproduce.pue_mnist import report
from pucore.reproduce.request import Request


@pytest.fixture
def digits(tmp_path, monkeypatch):
    """A folder with a small stand-in for MNIST, whose first pixel is bright on even digits."""
    monkeypatch.setattr(pue_mnist, "TRAINING_ROWS", 1000)
    monkeypatch.setattr(pue_mnist, "LABELS", 100)
    monkeypatch.setattr(pue_mnist, "WIDTHS", (32, 32))
    digit = np.arange(1200) % 10
    pixels = np.random.default_rng(0).integers(0, 30, (1200, 4))
    pixels[:, 0] += 220 * (1 - digit % 2)
    pd.DataFrame(pixels).assign(digit=digit, y=digit % 2).to_csv(
        tmp_path / "mnist.csv.gz", index=False
    )
    return tmp_path


def test_runs_every_row_of_the_table_and_states_its_protocol(digits):
    found = report(Request(data_dir=digits, epochs=30, seeds=1))
    rows = {row["Method"]: row for row in found.tables[0].to_dict()["rows"]}
    assert rows["nnPUe"]["Paper"]["mean"] == 0.9245
    assert rows["LBE-MLP"]["Paper"] is None
    assert len(rows) == 8 and rows["anchor (ours is a stand-in)"]["Paper"]["mean"] == 0.8822
    assert all((row["Default"] or row["As published"])["mean"] > 0.7 for row in rows.values())
    assert "each network: 30" in found.notes[0]


def test_a_method_gets_biased_labels_and_the_training_rows_only(digits, monkeypatch):
    seen = []

    class Spy:
        class_prior_, warnings_ = 0.5, ()

        def fit(self, X, s):
            seen.append((len(X), s.sum(), X[s == 1, 0].min() > 0.5))
            return self

        def predict_proba(self, X):
            assert len(X) == 200
            right = (X[:, 0] > 0.5) == (np.arange(200) < 40)
            return np.column_stack([~right, right]).astype(float)

    monkeypatch.setattr(Method, "build", lambda *_, **__: Spy())
    request = Request(data_dir=digits, results_dir=digits, seeds=1, methods=("nnpu", "lbe-mlp"))
    found = report(request)
    assert found.tables[0].rows[0][2].mean == 0.2
    assert report(request) == found  # from the kept fits
    assert seen == [(1100, 100, True), (1000, 100, True)]


def test_names_an_unknown_method_and_a_short_file(digits, monkeypatch):
    with pytest.raises(InputError, match="Choose from: nnpu"):
        report(Request(data_dir=digits, methods=("pwe",)))
    monkeypatch.setattr(pue_mnist, "TRAINING_ROWS", 60_000)
    with pytest.raises(InputError, match="full data set"):
        report(Request(data_dir=digits))
