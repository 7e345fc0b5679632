"""An audit of a table, from Python and from the command line."""

import io
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score, roc_auc_score

import pucore
from pucore.cli import main
from pucore.data.examples import scored_patients
from pucore.records.review_file import ReviewFile
from pucore.reports.audit_findings import BoardPage
from pucore.review.audit.estimates import AuditFigure

pytestmark = pytest.mark.usefixtures("small_forests")

PATIENTS = scored_patients(2000)
ILL, DIAGNOSED = PATIENTS["has_diabetes"] == "yes", PATIENTS["diagnosed"] == "yes"
LABELS = {"label": "diagnosed", "positive": "yes"}
ASKED = LABELS | {"score": "risk", "threshold": 0.3, "by": ["insured"]}
FLAGS = "p.csv --label diagnosed --positive yes --score risk --threshold 0.3"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    PATIENTS.to_csv("p.csv", index=False)

    def printed(line):
        assert main(shlex.split(line.removeprefix("pucore "))) == 0
        return capsys.readouterr().out

    return printed


def test_the_example_looks_fair_on_its_labels_and_is_not():
    example = pucore.EXAMPLES["fair"]
    gap = pucore.audit(example.make(), **example.settings, **example.audited).groups[1].recall_gap
    assert abs(gap.on_labels) < 0.05 and gap.high < -0.2


def test_with_no_checks_only_what_is_sure_is_given(run):
    found = json.loads(run(f"audit {FLAGS} --by insured --json"))
    precision, flagged = found["metrics"]["precision"], PATIENTS["risk"] >= 0.3
    assert precision["low"] == precision["on_labels"] == precision_score(DIAGNOSED, flagged)
    auc = pytest.approx(roc_auc_score(DIAGNOSED, PATIENTS["risk"]))
    assert found["metrics"]["auc"] == {
        "on_labels": auc,
        "estimate": None,
        "low": None,
        "high": None,
    }
    figures = [
        *found["metrics"].values(),
        *(g[n] for g in found["groups"] for n in ("label_rate", "recall_gap")),
    ]
    assert {figure["estimate"] for figure in figures} == {None}
    said = run(f"audit {FLAGS} --by insured")
    assert "What it would take to reverse" in said and re.search("50 checks +150 checks +500", said)


def test_the_printed_commands_lead_through_aimed_and_ordinary_rounds(run):
    truth = "--truth has_diabetes"
    said = run(f"review {FLAGS} {truth} --by insured --rows 100 --out 1.csv --record r.review")
    assert "What checks could show" in said
    assert (pd.read_csv("1.csv")["insured"] == "no").sum() == 50
    again = f"review p.csv --label diagnosed --positive yes {truth} --record r.review --rows 100"
    run(f"{again} --review 1.csv --out 2.csv")
    assert (pd.read_csv("2.csv")["insured"] == "no").sum() < 35
    found = json.loads(run(f"{said.splitlines()[-1].strip()} --review 2.csv --json"))
    assert found["checks"] == 200 and found["basis"] == "checks"
    assert found["positives"]["low"] <= ILL.sum() <= found["positives"]["high"]
    for name, figure in found["metrics"].items():
        assert figure["low"] - 0.02 <= found["truth"][name] <= figure["high"] + 0.02
    insured, uninsured = found["groups"]
    assert (insured["column"], insured["value"], uninsured["value"]) == ("insured", "yes", "no")
    assert uninsured["recall_gap"]["high"] < 0 and uninsured["label_rate_gap"]["high"] < 0

    sheets = "--review 1.csv --review 2.csv --by insured --json"
    question = f"p.csv --label diagnosed --positive yes {truth} {sheets}"
    compared = json.loads(run(f"compare {question} --methods naive"))["review"]["groups"][1]
    audited = json.loads(run(f"audit {question}"))["groups"][1]
    assert compared["share"] | {"on_labels": None} == audited["label_rate"]


def test_the_boards_page_has_the_users_words_and_none_of_ours(run, tmp_path):
    run(f"review {FLAGS} --truth has_diabetes --by insured --rows 150 --out 1.csv")
    words = "--cases '<b>people</b> with diabetes' --known-as diagnosed --by insured"
    for review in ("", "--review 1.csv"):
        run(f"audit {FLAGS} {words} {review} --report a.html")
        page = (
            (tmp_path / "a.html")
            .read_text("utf-8")
            .partition("<article>")[2]
            .partition("</article>")[0]
        )
        assert "&lt;b&gt;people&lt;/b&gt; with diabetes are diagnosed" in page
        assert not re.search("(?i)positive|label|hidden|precision|recall|AUC|propensity|η", page)


def test_weights_give_the_figures_of_the_population_that_they_stand_for():
    weights = np.where(PATIENTS["age"] > 50, 3, 1)
    asked = ASKED | {"truth": "has_diabetes"}
    weighted = pucore.audit(PATIENTS.assign(w=weights), weights="w", **asked)
    repeated = pucore.audit(PATIENTS.loc[PATIENTS.index.repeat(weights)], **asked)
    assert weighted.positives.estimate == repeated.positives.estimate == weights @ ILL
    for name, figure in weighted.metrics.items():
        assert vars(figure) == pytest.approx(vars(repeated.metrics[name]))
    assert "leave out the survey's own" in " ".join(repr(weighted).split())


def test_weights_do_not_steer_the_draw(run):
    drawn, noise = [], np.random.default_rng(1).random(len(PATIENTS))
    for number, weights in enumerate((1 + noise + DIAGNOSED / 2, 1 + noise)):
        PATIENTS.assign(w=weights).to_csv("p.csv", index=False)
        run(f"review {FLAGS} --truth has_diabetes --weights w --rows 20 --out {number}.csv")
        drawn.append(pd.read_csv(f"{number}.csv")["patient_id"].tolist())
    assert drawn[0] == drawn[1]


@pytest.mark.parametrize("spelling", [("yes", "no"), ("1", "0"), ("TRUE", "FALSE"), ("x", "")])
def test_calls_need_no_threshold(spelling):
    flagged = PATIENTS["risk"] >= 0.3
    found = pucore.audit(PATIENTS.assign(call=np.where(flagged, *spelling)), **LABELS, score="call")
    assert found.metrics["recall"].on_labels == recall_score(DIAGNOSED, flagged)


def test_a_score_with_blanks_and_no_threshold_gives_only_the_ranking():
    found = pucore.audit(
        PATIENTS.assign(risk=PATIENTS["risk"].mask(PATIENTS["age"] > 70)), **LABELS, score="risk"
    )
    last = PATIENTS["risk"].mask(PATIENTS["age"] > 70, -1)
    assert found.metrics["auc"].on_labels == pytest.approx(roc_auc_score(DIAGNOSED, last))
    assert np.isnan(found.metrics["precision"].on_labels) and "never flagged" in repr(found)


def test_its_notes_speak_of_the_labels_and_not_of_fits_that_it_never_makes(run):
    PATIENTS.assign(risk=PATIENTS["risk"].mask(PATIENTS.index < 9)).to_csv("p.csv", index=False)
    notes = " ".join(json.loads(run(f"audit {FLAGS} --json"))["notes"])
    assert "1,770 unlabeled" in notes and "ranks last" in notes and "fold" not in notes


def test_a_score_that_runs_the_wrong_way_is_warned_of(run):
    PATIENTS.assign(risk=1 - PATIENTS["risk"]).to_csv("p.csv", index=False)
    assert "may run the wrong way" in json.loads(run(f"audit {FLAGS} --json"))["warnings"][0]


def test_a_given_label_rate_sets_the_count_of_the_forecast_and_no_figure():
    found = pucore.audit(PATIENTS, **ASKED, label_rate=0.25)
    assert found.supposed_counts == [pytest.approx(3 * DIAGNOSED.sum())]
    assert found.basis == "labels"


def who_is_missed(*gaps):
    """The board's words for groups with these values and ends of their gaps in recall."""
    found = pucore.audit(PATIENTS, **ASKED, truth="has_diabetes")
    like = replace(found.groups[0], label_rate_gap=AuditFigure())
    vars(found)["groups"] = [
        replace(like, value=value, recall_gap=AuditFigure(0, (low + high) / 2, low, high))
        for value, low, high in gaps
    ]
    return BoardPage(found).findings()[2].detail


def test_the_board_hears_who_is_behind_and_no_worst_case_of_a_few_blanks():
    behind = who_is_missed(("yes", 0.1, 0.4), ("no", -0.4, -0.1))
    assert "“insured: no”" in behind and "10 to 40 points lower" in behind and "yes" not in behind
    ahead = who_is_missed(("yes", 0.002, 0.4), ("no", -0.4, 0.01))
    assert "outside the group “insured: yes” are behind" in ahead and "up to 40 points" in ahead
    unknown = who_is_missed(("yes", -0.1, 0.3), ("no", -0.3, 0.1), ("(blank)", -0.9, 0.5))
    assert "“insured: no”" in unknown and "up to 30 points" in unknown


def test_the_board_hears_of_checks_that_gave_no_answer(run):
    run(f"review {FLAGS} --truth has_diabetes --rows 60 --out sheet.csv")
    assert "--out sheet-2.csv" in run(f"audit {FLAGS}")
    sheet = pd.read_csv("sheet.csv", dtype=str)
    sheet.assign(verdict=sheet["verdict"].mask(sheet.index < 20, "unsure")).to_csv(
        "sheet.csv", index=False
    )
    sureness = json.loads(run(f"audit {FLAGS} --review sheet.csv --json"))["findings"][-1]
    assert "40 random checks" in sureness["headline"] and "Another 20 had" in sureness["detail"]


def test_values_are_as_typed_and_a_persons_name_is_shared_only_on_request(run, tmp_path):
    doctors = np.where(PATIENTS["insured"] == "yes", "Dr Quill", "Dr Zorn")
    PATIENTS.assign(doctor=doctors, ward=np.where(ILL, "01", "02")).to_csv("p.csv", index=False)
    line = f"audit {FLAGS} --truth has_diabetes --by doctor --by ward --report a.html --json"
    shown = run(line)
    assert [g["value"] for g in json.loads(shown)["groups"]] == ["group 1", "group 2", "01", "02"]
    assert "Zorn" not in shown + (tmp_path / "a.html").read_text("utf-8")
    assert "Zorn" in run(f"{line} --rows") and "Zorn" in (tmp_path / "a.html").read_text("utf-8")


def test_it_draws_both_curves_or_else_its_groups(tmp_path):
    found = pucore.audit(PATIENTS, **ASKED, truth="has_diabetes")
    assert {"On the labels", "Really"} <= {trace.name for trace in found.plot().data}
    assert "What is true" in found._repr_html_()
    found.report(tmp_path / "a.html")
    assert "An audit of your table" in (tmp_path / "a.html").read_text("utf-8")
    groups = pucore.audit(PATIENTS, **LABELS, by="insured", truth="has_diabetes").plot()
    assert groups.layout.yaxis.ticktext == ("insured: yes", "insured: no")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({}, "Name a column of scores"),
        ({"threshold": 0.3}, "needs a column of scores"),
        ({"score": "risk", "threshold": 30}, "No row is flagged"),
        ({"score": "risk", "threshold": float("nan")}, "The threshold"),
        ({"score": "riks"}, "risk"),
        ({"score": "sex"}, "calls such as yes and no"),
        ({"score": "insured", "threshold": 0.3}, "Leave out the threshold"),
        ({"score": "diagnosed"}, "holds the labels"),
        ({"score": "risk", "weights": "sex"}, "not a column of numbers"),
        ({"score": "risk", "weights": "below"}, "blank or negative"),
        ({"score": "risk", "methods": ["naive"]}, "setting"),
    ],
)
def test_bad_input_names_its_cause(asked, cause):
    table = io.BytesIO(PATIENTS.assign(below=PATIENTS["age"] - 30).to_csv(index=False).encode())
    with pytest.raises(pucore.InputError, match=cause):
        pucore.audit(table, **LABELS, **asked)


def test_reviewers_do_not_see_the_score_and_a_review_file_keeps_the_question(run):
    line = f"review {FLAGS.replace('risk', 'RISK')} --truth has_diabetes --rows 20"
    run(f"{line} --out sheet.csv --record r.review")
    assert {"risk", "glucose"} & set(pd.read_csv("sheet.csv")) == {"glucose"}
    assert ReviewFile(Path("r.review")).settings()["audit"]["threshold"] == 0.3
    assert json.loads(run(f"audit {FLAGS} --review sheet.csv --json"))["checks"] == 20
    with pytest.raises(pucore.InputError, match="This is a review file"):
        pucore.audit("r.review", **ASKED)


def test_checks_are_aimed_at_the_groups_and_not_at_a_few_blanks(run):
    PATIENTS.assign(insured=PATIENTS["insured"].mask(PATIENTS.index < 60)).to_csv("p.csv")
    run(f"review {FLAGS} --truth has_diabetes --by insured --rows 100 --out sheet.csv")
    drawn = pd.read_csv("sheet.csv")["insured"]
    assert (drawn == "no").sum() == 50 and drawn.isna().sum() < 10
