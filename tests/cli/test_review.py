"""The whole loop on the command line."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pucore import InputError, compare
from pucore.cli import main
from pucore.data.examples import EXAMPLES
from pucore.records.review_file import ReviewFile

pytestmark = pytest.mark.usefixtures("small_forests")
TABLE = ["t.csv", "--label", "diagnosed", "--positive", "yes"]
QUICK = ["--methods", "naive", "--folds", "2"]


@pytest.fixture
def truth(tmp_path, monkeypatch):
    """Writes the table with and without its true classes, and gives those."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_bytes(EXAMPLES["patients"].make())
    (tmp_path / "audit.csv").write_bytes(EXAMPLES["audit"].make())
    return pd.read_csv("audit.csv")["has_condition"].to_numpy()


@pytest.fixture
def short_table(truth):
    """Only the first 500 rows, for the tests that measure nothing closely."""
    for path in map(Path, ("t.csv", "audit.csv")):
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:501]))


def fill(path, truth):
    sheet = pd.read_csv(path, dtype=str)
    assert sheet["verdict"].isna().all()
    sheet.assign(verdict=truth[sheet["row"].astype(int) - 1]).to_csv(path, index=False)
    return set(sheet["row"].astype(int) - 1)


def measured(capsys, *words):
    capsys.readouterr()
    assert main(["compare", *TABLE, *QUICK, *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_two_rounds_measure_the_count_the_bias_and_the_methods(truth, capsys):
    assert main(["review", *TABLE, "--rows", "100", "--out", "a.csv"]) == 0
    said = capsys.readouterr().out
    assert "What checks would buy" in said
    assert shlex.split(said.splitlines()[-1])[2:] == [*TABLE, "--review", "a.csv"]
    first = fill("a.csv", truth)
    assert main(["review", *TABLE, "--rows", "200", "--out", "b.csv", "--review", "a.csv"]) == 0
    assert "Measured by 100 random checks" in " ".join(capsys.readouterr().out.split())
    assert not first & (second := fill("b.csv", truth))

    files = ["--scores", "scores.csv", "--report", "report.html"]
    found = measured(capsys, "--review", "a.csv", "--review", "b.csv", "--by", "insured", *files)
    scores = pd.read_csv("scores.csv")
    hidden = (truth == "yes") & scores["diagnosed"].isna()
    count = found["hidden"]
    assert count["basis"] == "review" and count["low"] <= hidden.sum() <= count["high"]
    assert count["high"] - count["low"] < hidden.sum() / 2
    assert found["bias"]["biased"] and found["recommended"] == "lbe-review"
    assert "“visits” is lower" in found["findings"][2]["detail"]
    shares = {group["name"]: group["share"] for group in found["review"]["groups"]}
    assert shares["no"]["high"] < shares["yes"]["low"]
    naive, reviewed = (method["metrics"] for method in found["methods"])
    assert reviewed["review_ap"] > naive["review_ap"] + 0.05
    assert set(np.flatnonzero(scores["verdict"].notna())) == first | second
    top = scores[scores["diagnosed"].isna() & scores["verdict"].isna()].nlargest(200, "p_hidden")
    assert top["p_hidden"].mean() == pytest.approx(hidden[top.index].mean(), abs=0.08)


@pytest.mark.usefixtures("short_table")
def test_the_truth_plays_the_reviewer_without_entering_the_sheet(truth, capsys):
    audit = ["audit.csv", *TABLE[1:], "--truth", "has_condition"]
    assert main(["review", *audit, "--rows", "60", "--out", "a.csv"]) == 0
    sheet = pd.read_csv("a.csv")
    assert "has_condition" not in sheet and (sheet["verdict"] == truth[sheet["row"] - 1]).all()
    options = {"label": "diagnosed", "positive": "yes", "methods": ["naive"], "folds": 2}
    result = compare(pd.read_csv("t.csv"), review="a.csv", **options)
    assert not set(result.ranking()["row"]) & set(sheet["row"])
    assert main(["compare", *audit, *QUICK, "--review", "a.csv"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert f"{result.measured.count.low:.0f} to {result.measured.count.high:.0f}" in said
    assert "Who is being missed" in said and "What the next checks would find" in said
    with pytest.raises(InputError, match="nothing to check"):
        compare(
            "audit.csv", label="has_condition", positive="yes", simulate="uniform", review="a.csv"
        )


@pytest.mark.usefixtures("short_table")
def test_verdicts_on_the_top_of_the_ranking_measure_nothing(truth, capsys):
    top = compare("t.csv", label="diagnosed", positive="yes", methods=["naive"]).ranking(top=40)
    top.assign(verdict=truth[top["row"] - 1]).to_csv("top.csv", index=False)
    found = measured(capsys, "--review", "top.csv")
    assert found["hidden"]["basis"] == "assumption"
    assert (found["review"]["chosen"], found["review"]["random"]) == (40, 0)
    assert any("someone chose" in warning for warning in found["warnings"])


def test_a_background_sample_is_reviewed_on_its_own(truth, capsys):
    table = pd.read_csv("audit.csv")
    presences = table[:1000].query("diagnosed == 'yes'")
    both = pd.concat([presences, table[1000:].assign(diagnosed="")])
    both.drop(columns="has_condition").to_csv("t.csv", index=False)
    assert main(["review", *TABLE, "--case-control", "--rows", "150", "--out", "a.csv"]) == 0
    assert min(fill("a.csv", both["has_condition"].to_numpy())) >= len(presences)
    found = measured(capsys, "--case-control", "--review", "a.csv")
    assert found["hidden"]["low"] <= (truth[1000:] == "yes").sum() <= found["hidden"]["high"]
    assert found["methods"][-1]["class_prior"] == pytest.approx(found["hidden"]["estimate"] / 1000)


@pytest.mark.usefixtures("short_table")
def test_nobodys_verdicts_are_overwritten(truth, capsys, tmp_path):
    draw = ["review", *TABLE, "--rows", "20", "--out"]
    assert main([*draw, "a.csv"]) == main([*draw, "a.csv"]) == 0
    assert main(["compare", *TABLE, "--review", "a.csv"]) == 2
    assert "has no yes or no" in capsys.readouterr().err
    fill("a.csv", truth)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert [main([*draw, name]) for name in ("a.csv", "t.csv", "audit.csv")] == [2, 2, 2]
    assert main(["compare", *TABLE, "--review", "a.csv", "--scores", "a.csv"]) == 2
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.usefixtures("short_table")
def test_a_review_file_carries_a_review_through_colleagues_and_a_changed_table(truth, capsys):
    draw = ["review", *TABLE, "--record", "r.review"]
    assert main([*draw, "--rows", "60", "--reviewer", "Ann", "--out", "ann.csv"]) == 0
    fill("ann.csv", truth)
    again = [*draw, "--review", "ann.csv", "--second-opinion", "--out", "bob.csv"]
    assert main([*again, "--reviewer", "ann"]) == 2
    assert "must be someone else's" in capsys.readouterr().err
    assert main(again) == 0
    assert shlex.split(capsys.readouterr().out.splitlines()[-1])[-4:] == [
        *("--review", "r.review", "--review", "bob.csv")
    ]
    fill("bob.csv", np.full(len(truth), "no"))
    kept = Path("r.review").read_bytes()
    found = measured(capsys, "--review", "bob.csv", "--review", "r.review")
    yeses = (pd.read_csv("ann.csv")["verdict"] == "yes").sum()
    assert found["review"]["disputed"] == yeses
    assert found["review"]["agreement"] == pytest.approx(10 / (10 + yeses))
    assert main([*draw, "--review", "bob.csv", "--review", "audit.csv"]) == 2
    assert Path("r.review").read_bytes() == kept

    assert main([*draw, "--review", "bob.csv", "--settle", "--out", "settle.csv"]) == 0
    assert "Disagreements to settle" in capsys.readouterr().out
    fill("settle.csv", truth)
    assert main([*draw, "--review", "settle.csv"]) == 0
    before = measured(capsys, "--review", "r.review")["hidden"]
    alone = measured(capsys, "--review", "ann.csv")["hidden"]
    assert before["estimate"] == alone["estimate"] and before["high"] > alone["high"]
    pd.read_csv("t.csv", dtype=str).sort_values("age").to_csv("t.csv", index=False)
    found = measured(capsys, "--review", "r.review")
    assert found["hidden"] == before and found["review"]["disputed"] == 0


@pytest.mark.usefixtures("short_table")
def test_one_verdict_gives_an_interval_but_no_estimate(truth, capsys):
    assert main(["review", *TABLE, "--rows", "1", "--out", "a.csv"]) == 0
    fill("a.csv", np.full(len(truth), "yes"))
    found = measured(capsys, "--review", "a.csv")
    assert found["hidden"]["estimate"] is None and found["hidden"]["low"] >= 1
    assert found["findings"][0]["headline"] == "Too early for an estimate"


@pytest.mark.usefixtures("short_table")
def test_copies_of_labeled_rows_are_counted_in_a_warning(truth, capsys):
    table = pd.read_csv("t.csv", dtype=str)
    copies = table.dropna(subset="diagnosed")[:7].assign(diagnosed="", patient_id=list("abcdefg"))
    pd.concat([table, copies]).to_csv("t.csv", index=False)
    assert "7 unlabeled rows cannot be told from a labeled" in measured(capsys)["warnings"][0]


@pytest.mark.usefixtures("short_table")
def test_a_blank_sheet_that_is_replaced_gives_its_rows_back(truth, capsys):
    draw = ["review", *TABLE, "--record", "r.review", "--out", "a.csv", "--rows"]
    assert main([*draw, "20"]) == 0
    first = pd.read_csv("a.csv")["row"]
    assert main([*draw, "2"]) == 0
    assert fill("a.csv", truth) == set(first[:2] - 1)
    assert main(["review", *TABLE, "--review", "a.csv"]) == 0


def test_a_screening_goes_on_by_sheets_after_a_count(truth, capsys):
    assert main(["review", *TABLE, "--rows", "40", "--out", "0.csv"]) == 0
    asked = fill("0.csv", truth)
    line = ["review", *TABLE, "--review", "0.csv", "--recall", "0.7", "--out", "1.csv"]
    for number in range(1, 9):
        capsys.readouterr()
        assert main([*line, "--rows", "120"]) == 0
        line = shlex.split((said := capsys.readouterr().out).splitlines()[-1])[1:]
        assert ("likely to cost" in said) == (number == 1)
        if line[0] == "compare":
            break
        more = fill(f"{number}.csv", truth)
        assert not asked & more
        asked |= more
    assert "target of 70% is reached" in said and not Path(f"{number}.csv").exists()
    hidden = measured(capsys, *line[1 + len(TABLE) :])["hidden"]
    assert hidden["found"] == np.sum(truth[list(asked)] == "yes") and hidden["recall"] >= 0.7
    assert hidden["high"] == hidden["found"] + hidden["remaining"]["high"] >= 356
    first = Path("report.html").read_text(encoding="utf-8").split("</article>")[0]
    assert "By the random sample, about" in first and "guarantees a recall of" in first


def test_the_truth_screens_from_five_labels_and_the_report_opens_in_plain_words(truth, capsys):
    Path("t.csv").write_bytes(EXAMPLES["screening"].make())
    table = [*TABLE, "--truth", "has_condition"]
    assert main(["review", *table, "--find", "--out", "a.csv", "--found", "found.csv"]) == 0
    assert "target of 95% is reached" in capsys.readouterr().out
    assert main(["review", *table, "--find", "--found", "a.csv"]) == 2
    found, rows = pd.read_csv("found.csv"), pd.read_csv("t.csv")
    assert (rows["has_condition"][found["row"] - 1] == "yes").all()
    assert len(found) + 5 >= 0.95 * (rows["has_condition"] == "yes").sum()
    assert main(["compare", *table, "--review", "a.csv", "--report", "r.html"]) == 0
    first = Path("r.html").read_text(encoding="utf-8").split("<article>")[1].split("</article>")[0]
    assert f"Found {len(found)} positives" in first and "came from 1 reviewer" in first


def test_once_the_finds_are_labeled_the_report_still_knows_the_first_five(truth, capsys):
    Path("t.csv").write_bytes(EXAMPLES["screening"].make())
    find = ["review", *TABLE, "--truth", "has_condition", "--find", "--rows", "60"]
    assert main([*find, "--out", "a.csv", "--found", "found.csv"]) == 0
    table = pd.read_csv("t.csv", dtype=str).drop(columns="has_condition")
    table.loc[pd.read_csv("found.csv")["row"] - 1, "diagnosed"] = "yes"
    table.to_csv("t.csv", index=False)
    found = measured(capsys, "--review", "a.csv", "--report", "r.html")
    assert found["recommended"] != "lbe-review"
    assert "1,000 rows, 5 had a label at first" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("short_table")
def test_new_answers_beside_signed_lines_are_not_credited_to_the_signer(truth, capsys):
    assert main(["review", *TABLE, "--find", "--rows", "150", "--out", "a.csv"]) == 0
    fill("a.csv", truth)
    assert main(["review", *TABLE, "--review", "a.csv", "--rows", "30", "--out", "b.csv"]) == 0
    sheet = pd.read_csv("b.csv")
    assert sheet["reviewer"].notna().any()
    sheet.assign(verdict=truth[sheet["row"] - 1]).to_csv("b.csv", index=False)
    measured(capsys, "--review", "a.csv", "--review", "b.csv", "--report", "r.html", "--rows")
    assert "a.csv (150) and the sheet b.csv (30)" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("short_table")
def test_a_report_shows_rows_only_when_asked(truth, capsys):
    assert main(["review", *TABLE, "--find", "--rows", "30", "--out", "a.csv"]) == 0
    fill("a.csv", truth)
    ids = pd.read_csv("t.csv", dtype=str)["patient_id"]
    for flags, shown in ((["--rows"], 50), ([], 0), (["--no-rows"], 0)):
        measured(capsys, "--review", "a.csv", "--report", "r.html", *flags)
        body = Path("r.html").read_text(encoding="utf-8").split("<body>")[1]
        assert sum(f"<td>{name}</td>" in body for name in ids) == shown
        assert ("Which rows are called positive" in body) == bool(shown) == ("--rows" in body)


@pytest.mark.usefixtures("short_table")
def test_no_output_of_any_command_replaces_verdicts(truth, capsys, tmp_path):
    assert main(["review", *TABLE, "--record", "r.review", "--rows", "20", "--out", "a.csv"]) == 0
    fill("a.csv", truth)
    sheet = pd.read_csv("a.csv")
    sheet.to_excel("book.xlsx")
    sheet.to_csv("wide.csv", encoding="utf-16", sep="\t")
    sheet.assign(score=0.5)[["row", "score", "verdict"]].to_csv("own.csv", index=False)
    Path("r.parquet").write_bytes(Path("r.review").read_bytes())
    result = compare("t.csv", label="diagnosed", positive="yes", methods=["naive"], folds=2)
    result.save("m.pucore")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    commands = [["compare", *TABLE, flag] for flag in ("--scores", "--save", "--report")]
    commands += [["predict", "m.pucore", "t.csv", "--out"], ["review", *TABLE, "--found"]]
    for name in ("a.csv", "r.review", "book.xlsx", "wide.csv", "own.csv"):
        for command in commands:
            assert main([*command, name]) == 2 and "hold verdicts" in capsys.readouterr().err
        with pytest.raises(InputError, match="hold verdicts"):
            result.save(name)
    assert main(["sweep", "--out", "a.csv"]) == main(["sweep", "--out", "r.review"]) == 2
    assert main(["embed", "t.csv", "--out", "r.parquet"]) == 2
    assert "hold verdicts" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    scores = ["compare", *TABLE, *QUICK, "--review", "a.csv", "--scores", "s.csv"]
    assert main(scores) == main(scores) == 0  # those only repeat the verdicts


@pytest.mark.usefixtures("short_table")
def test_four_commands_at_once_on_a_new_file_draw_different_rows(truth):
    draw = ["review", *TABLE, "--record", "r.review", "--rows", "15", "--out"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(main, [[*draw, f"{n}.csv"] for n in range(4)])) == [0] * 4
    assert len(set().union(*(fill(f"{n}.csv", truth) for n in range(4)))) == 60
    assert len(ReviewFile(Path("r.review")).history().waiting()) == 60


@pytest.mark.parametrize("aim", [[], ["--find"]], ids=["count", "find"])
@pytest.mark.usefixtures("short_table")
def test_the_rows_of_a_lost_sheet_go_to_its_reviewer_again(truth, aim):
    def sheet(reviewer, name):
        words = ["--record", "r.review", "--rows", "10", "--reviewer", reviewer, "--out", name]
        assert main(["review", *TABLE, *aim, *words]) == 0
        return set(pd.read_csv(name)["row"])

    lost, bobs = sheet("Ann", "a.csv"), sheet("Bob", "b.csv")
    assert sheet("ann", "c.csv") == lost and not lost & bobs


@pytest.mark.usefixtures("short_table")
def test_a_sheet_that_cannot_be_written_draws_no_rows(truth, monkeypatch):
    def fail(*_, **__):
        raise InputError("The disk is full.")

    monkeypatch.setattr("pucore.cli.review.write_file", fail)
    assert main(["review", *TABLE, "--find", "--record", "r.review", "--out", "a.csv"]) == 2
    assert not ReviewFile(Path("r.review")).history().questions
