import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from pucore.cli import main
from pucore.experiments.sweep import read_results
from pucore.reproduce.request import Request
from pucore.reproduce.tables import paper_figures

pytestmark = pytest.mark.usefixtures("small_forests")


@pytest.fixture
def reproduce(tmp_path, capsys):
    """Runs the command on small stand-ins for the public tables, and returns what it prints."""
    y = np.arange(200) % 2
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)) + 3 * y[:, None])
    for name in ("banknote", "vote", "usps"):
        frame.assign(digit=y, y=y).to_csv(tmp_path / f"{name}.csv.gz", index=False)

    def run(*words, status=0):
        assert main(["reproduce", *words, "--data-dir", str(tmp_path), "--jobs", "1"]) == status
        printed = capsys.readouterr()
        if status:
            return printed.err
        return json.loads(printed.out) if "--json" in words else printed.out

    return run


def test_gaussians_sets_ours_beside_the_papers(reproduce):
    report = reproduce("gaussians", "--methods", "lbe-lf", "--seeds", "1", "--json")
    rows = report["tables"][0]["rows"]
    assert [row["Paper"]["mean"] for row in rows] == [1, 1, 0.977, 0.977, 0.995]
    assert all(row["Default"]["mean"] > row["Supervised"]["mean"] - 0.08 for row in rows)
    assert any(row["Default"] != row["As published"] for row in rows)


def test_uci_reports_the_fits_that_it_keeps_and_resumes_from_them(reproduce, tmp_path):
    words = ["uci", "--data", "vote", "--methods", "pwe", "--results-dir", str(tmp_path / "kept")]
    report = reproduce(*words, "--json")
    kept = (tmp_path / "kept" / "uci.csv").read_bytes()
    fits = read_results(kept).query("method == 'pwe' and strategy == 'boundary' and pi == 0.4")
    paper, _, default = report["tables"][1]["rows"][-3:]
    assert default["PWE"]["mean"] == pytest.approx(fits["accuracy"].mean())
    assert default["PWE"]["runs"] == 5
    printed = paper_figures().set_index(["dataset", "strategy", "pi", "method"])["accuracy"]
    assert paper["PWE"]["mean"] == printed["vote", "boundary", 0.4, "pwe"]
    assert "| Strategy | π | Source | PWE | Supervised |" in reproduce(*words, "--markdown")
    assert (tmp_path / "kept" / "uci.csv").read_bytes() == kept

    (tmp_path / "kept" / "uci.csv").write_bytes(kept[:-1])  # tears the ceiling's last fit
    words = ["uci", "--results-dir", str(tmp_path / "kept"), "--kept-only", "--json"]
    means = {(row["Data"], row["Source"]): row for row in reproduce(*words)["tables"][0]["rows"]}
    assert means["vote", "Default"]["PWE"] == report["tables"][0]["rows"][2]["PWE"]
    assert means["vote", "Default"]["Supervised"]["mean"] is None
    assert means["all", "Default"]["PWE"]["mean"] is None


def test_usps_keeps_its_credit(reproduce, monkeypatch):
    monkeypatch.setattr("pucore.reproduce.tables.PIS", (0.4,))
    assert "usps by J. J. Hull" in reproduce("usps", "--methods", "pwe")


def test_constant_eta_recovers_the_share_labeled(reproduce):
    report = reproduce("constant-eta", "--data", "banknote", "--methods", "lbe-lf", "--json")
    estimates = [row["Default"]["mean"] for row in report["tables"][1]["rows"]]
    assert estimates == pytest.approx([0.8, 0.7, 0.6], abs=0.06)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["uci"], "has no australian.csv.gz"),
        (["uci", "--data", "usps"], "Unknown data set 'usps'"),
        (["gaussians", "--methods", "naive"], "Unknown method 'naive'"),
        (["gaussians", "--methods", ","], "Name at least one method"),
        (["gaussians", "--epochs", "3"], "Only pue-mnist"),
        (["gaussians", "--kept-only"], "--results-dir"),
        (["gaussians", "--seeds", "0"], "seeds must be"),
    ],
)
def test_bad_input_exits_with_one_line(reproduce, words, cause):
    assert cause in reproduce(*words, status=2).splitlines()[-1]


def test_the_papers_figures_are_complete_and_as_printed(shared_data):
    ours = paper_figures()
    theirs = pd.read_csv(shared_data.parent / "papers" / "lbe-results.csv")
    theirs["strategy"] = theirs["strategy"].map({1: "confident", 2: "boundary"})
    assert len(ours) == len(ours.merge(theirs)) == 8 * 2 * 3 * 7


def test_a_kept_record_is_not_computed_again(tmp_path):
    request = Request(results_dir=tmp_path / "kept")
    assert request.kept("fit", lambda: {"accuracy": 0.5}) == {"accuracy": 0.5}
    assert request.kept("fit", lambda: {"accuracy": 0.9}) == {"accuracy": 0.5}


def test_swissprot_counts_the_hidden_positives_that_held_out_models_find(reproduce, tmp_path):
    assert "P.gz" in reproduce("swissprot", status=2)
    rng = np.random.default_rng(0)
    for name, rows, words in (("P", 120, 0), ("Q", 20, 0), ("N", 160, 20)):
        counts = np.roll(np.pad(rng.poisson(1, (rows, 20)), [(0, 0), (0, 20)]), words, axis=1)
        dump_svmlight_file(counts, np.ones(rows), str(tmp_path / name))
    (row,) = reproduce("swissprot", "--methods", "lbe-lf", "--json")["tables"][0]["rows"]
    assert row["Paper"]["mean"] == 0.9477 and row["Ours"]["mean"] == 1
    assert (row["Hidden positives found"], row["False alarms"]) == ("20", "0")
