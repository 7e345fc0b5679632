import shlex
import subprocess
import sys
import time

import pandas as pd
import pytest

from pucore.cli import main
from pucore.experiments.sweep import Protocol, Sweep, read_results, run_sweep
from pucore.reports.commands import sweep_command

QUICK = ["sweep", "--kappa", "1", "--pi", "0.5", "--seeds", "2", "--n", "100", "--jobs", "1"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_killed_run_resumes(tmp_path):
    words = [*QUICK, "--seeds", "40", "--methods", "naive,pwe"]
    path = tmp_path / "sweep.csv"
    script = "import sys; from pucore.cli import main; main(sys.argv[1:])"
    with subprocess.Popen([sys.executable, "-c", script, *words]) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size > 1000):
            time.sleep(0.002)
        process.kill()
    survived = read_results(path)
    assert 0 < len(survived) < 80
    assert main(words) == 0
    results = read_results(path)
    assert len(pd.read_csv(path)) == len(results) == 80
    assert results.head(len(survived)).equals(survived)


def test_the_command_given_for_a_sweep_runs_that_sweep(capsys):
    sweep = Sweep(
        kappas=[0, 0.1234567],
        pis=0.5,
        seeds=2,
        methods=["naive", "ldce(form='published', beta=0.5, ridge=1)"],
        protocol=Protocol(n=100, variance=1.7, replace=True, negatives=0.1),
    )
    _, *words, file = shlex.split(sweep_command(sweep))
    assert main([*words, file, "--jobs", "1"]) == 0
    expected = run_sweep(sweep, jobs=1)
    assert read_results(file).drop(columns="seconds").equals(expected.drop(columns="seconds"))
    printed = capsys.readouterr()
    assert f"{expected['accuracy'][[0, 2]].mean():.3f} ±" in printed.out
    assert "8 of 8 fits done" in printed.err


@pytest.mark.parametrize(
    ("name", "text"), [("t.md", "| Naive |"), ("t.tex", r"\begin{tabular}"), ("t.csv", "Naive sd")]
)
def test_export_follows_the_suffix(tmp_path, name, text):
    assert main([*QUICK, "--methods", "naive", "--export", f"tables/{name}"]) == 0
    assert text in (tmp_path / "tables" / name).read_text(encoding="utf-8")


def test_a_dry_run_only_counts(tmp_path, capsys):
    assert main([*QUICK, "--methods", "naive,oracle", "--dry-run"]) == 0
    assert capsys.readouterr().out.startswith("4 fits") and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--methods", "nnpuu"], "Did you mean 'nnpu'"),
        (["--pi", "1"], "below 1"),
        (["--data", "vote", "--data-dir", "."], "has no vote.csv.gz"),
        (["--export", "sweep.csv"], "would overwrite"),
        (["--export", "table.pdf"], "export format"),
        (["--methods", "naive", "--reference", "pwe"], "reference method"),
        (["--methods", "naive", "--pi", "0.999"], "Every fit failed: pi=0.999 leaves none"),
    ],
)
def test_bad_input_exits_with_one_line(capsys, words, cause):
    assert main([*QUICK, *words]) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
