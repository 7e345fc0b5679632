import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from pucore import InputError
from pucore.experiments.sweep import Protocol, Sweep, read_results, run_sweep
from pucore.experiments.sweep.results import results_csv
from pucore.reports.sweep import summary_table

FROZEN = Path(__file__).parents[2] / "stored" / "sweep-format-1.csv"
TINY = Sweep(
    kappas=(1,), pis=(0.5,), seeds=2, methods=("naive", "naive(ridge='π')"), protocol=Protocol(n=50)
)


@pytest.fixture(scope="module")
def whole():
    return run_sweep(TINY, jobs=1)


@given(share=st.floats(0, 1))
@example(share=0.02)
@example(share=0.999)
def test_a_file_cut_at_any_byte_resumes_with_nothing_lost_or_repeated(whole, share):
    content = results_csv(whole).encode()
    cut = content[: round(share * len(content))]
    counts = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sweep.csv"
        path.write_bytes(cut)
        results = run_sweep(TINY, path, jobs=1, progress=lambda done, total: counts.append(done))
        assert path.read_bytes().startswith(cut[: cut.rfind(b"\n") + 1])
        assert len(pd.read_csv(path)) == TINY.size
        assert_frame_equal(read_results(path), results, check_exact=True)
    assert counts == list(range(max(cut.count(b"\n") - 1, 0), TINY.size + 1))
    assert_frame_equal(results.drop(columns="seconds"), whole.drop(columns="seconds"))


def test_a_grown_sweep_adds_only_its_new_fits(tmp_path):
    path = tmp_path / "sweep.csv"
    run_sweep(TINY, path, jobs=1)
    before = path.read_text(encoding="utf-8")
    assert len(run_sweep(replace(TINY, seeds=3, methods="naive"), path, jobs=1)) == 3
    assert path.read_text(encoding="utf-8").removeprefix(before).count("\n") == 1


def test_a_file_of_format_1_still_opens():
    results = read_results(FROZEN)
    plain = pd.read_csv(FROZEN)
    assert len(results) == 48
    assert results["accuracy"].tolist() == pytest.approx(plain["accuracy"].tolist())
    assert summary_table(results).columns[4:] == ("Naive", "PWE", "LBE-LF", "Supervised")


def test_a_spreadsheets_line_ends_and_repeated_lines_do_no_harm():
    content = FROZEN.read_bytes().replace(b"\r\n", b"\n")
    saved = b"\xef\xbb\xbf" + (content + content).replace(b"\n", b"\r\n")
    assert_frame_equal(read_results(saved), read_results(FROZEN))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: "name,age\nAda,36\n", "not a result file"),
        (lambda text: "notes without a newline", "not a result file"),
        (lambda text: text.replace("\n2,", "\n4,"), "format 4.*Upgrade pucore"),
        (lambda text: text.replace("sideways,1.0", "sideways,one", 1), "damaged at line 2"),
        (lambda text: text.replace(",50,1.0,", ",60,1.0,", 1), "changes its protocol at line 3"),
        (lambda text: text.replace(",50,1.0,", ",60,1.0,"), "n=60, not 50"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_left_untouched(whole, tmp_path, change, cause):
    path, content = tmp_path / "sweep.csv", change(results_csv(whole)).encode()
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        run_sweep(TINY, path, jobs=1)
    assert path.read_bytes() == content


def test_a_file_of_format_1_grows_in_its_own_format_and_takes_no_new_axis(tmp_path):
    old = (Path(__file__).parents[2] / "stored" / "sweep-format-1.csv").read_bytes()
    (path := tmp_path / "old.csv").write_bytes(old)
    grid = {"kappas": 0, "pis": 0.3, "seeds": 1, "methods": "upu"}
    with pytest.raises(InputError, match="format 1, which has no place"):
        run_sweep(Sweep(**grid, reviews=10), path, jobs=1)
    fresh = run_sweep(Sweep(**grid), path, jobs=1)
    assert path.read_bytes().startswith(old) and (pd.read_csv(path)["format"] == 1).all()
    pd.testing.assert_frame_equal(read_results(path)[-1:].reset_index(drop=True), fresh)
    again = read_results(results_csv(read_results(path)).encode())
    expected = read_results(path).assign(format=2).replace("lbe-lf", "lbe-lf(format 1)")
    pd.testing.assert_frame_equal(again, expected)


@pytest.mark.parametrize("downloaded", [False, True])
def test_the_older_lbe_is_kept_but_never_pooled_with_todays(tmp_path, downloaded):
    old, path = read_results(FROZEN), tmp_path / "old.csv"
    path.write_bytes(results_csv(old).encode() if downloaded else FROZEN.read_bytes())
    sweep, left = Sweep(kappas=0, pis=0.3, seeds=1, methods=("naive", "lbe-lf")), []
    for _ in range(2):
        results = run_sweep(sweep, path, jobs=1, progress=lambda done, n: left.append(n - done))
    assert left == [1, 0, 0]  # only LBE is fitted again, and only once
    today = run_sweep(replace(sweep, methods="lbe-lf"), jobs=1)["accuracy"].tolist()
    assert results["accuracy"].tolist() == [old["accuracy"][0], *today]
    whole = read_results(path)
    accuracies = whole.groupby("method")["accuracy"].agg(list)
    assert accuracies["lbe-lf"] == today
    assert accuracies["lbe-lf(format 1)"] == old["accuracy"][old["method"] == "lbe-lf"].tolist()
    assert {"LBE-LF", "LBE-LF (format 1)"} < set(summary_table(whole).columns)
