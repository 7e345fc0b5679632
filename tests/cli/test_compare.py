import csv
import json
import re
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from pucore import compare, make_gaussians
from pucore.cli import main

pytestmark = pytest.mark.usefixtures("small_forests")
LINE = "compare in.csv --label found --positive yes --methods naive,pwe --folds 2"
NAME = '<a href="x">$a$</a></script>'


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = make_gaussians(160, 4, random_state=0)
    rows = [["id", NAME, "b", "note", "found", "ill"]] + [
        [
            f"{i:05d}",
            f"{a:.2f}",
            f"{b:.2f}",
            ["NA", "=1+1", " très tôt "][i % 3],
            " Yes" * (ill & i % 2),
            str(ill),
        ]
        for i, ((a, b), ill) in enumerate(zip(X, y, strict=True))
    ]
    with Path("in.csv").open("w", newline="", encoding="cp1252") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    return rows


def as_json(capsys, words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def read(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_json_and_scores_match_the_library(capsys, rows):
    more = "--truth ill --seed 3 --scores out.csv --use pwe --predict in.csv"
    data = as_json(capsys, f"{LINE} {more}".split())
    assert (data["rows"], data["labeled"]) == (160, sum(row[4] == " Yes" for row in rows))
    assert data["features"] == [NAME, "b", "note"]
    assert any("Windows-1252" in note for note in data["notes"])
    settings = {"truth": "ill", "seed": 3, "folds": 2, "methods": ["naive", "pwe"]}
    result = compare("in.csv", label="found", positive="yes", **settings)
    for method, outcome in zip(data["methods"], result.outcomes, strict=True):
        assert (method["name"], method["error"]) == (outcome.name, None)
        assert (method["class_prior"], *method["warnings"]) == (
            outcome.class_prior,
            *outcome.warnings,
        )
        assert method["metrics"]["accuracy"] == outcome.metrics["accuracy"].mean
        assert method["metrics"]["auc"] == outcome.metrics["auc"].mean
    for name in ("in-scored.csv", "out.csv"):
        written = read(name)
        assert written[0][6:] == ["p_positive", "p_hidden", "propensity", "score"]
        typed = [[cell.replace("=1+1", "'=1+1") for cell in row] for row in rows]
        assert [row[:6] for row in written] == typed
    np.testing.assert_array_equal([float(r[7]) for r in written[1:]], result.scores("pwe").p_hidden)


def test_the_report_is_inert_and_its_command_gives_the_same_numbers(capsys):
    line = (
        "compare in.csv --label ill --positive 1 --simulate sideways --kappa 2 --pi 0.3 --follow b "
        "--methods pwe --folds 2 --role found=ignore --kind note=text --header --no-day-first "
        "--separator ; --missing=-x --class-prior 0.5 --propensity-column b"
    )
    data = as_json(capsys, [*line.split(), "--report", "report.html"])
    page = Path("report.html").read_text(encoding="utf-8")
    body = page[page.index("<body>") :]
    assert "default-src 'none'" in page
    assert NAME in unescape(body)
    assert "<a " not in body
    assert body.count("</script>") == body.count("<script") == body.count('id="figure-') > 0
    words = shlex.split(unescape(re.search("<pre>pucore (.*)</pre>", body)[1]))
    assert as_json(capsys, words) == data | {"written": {}}


def test_the_text_leads_with_findings_and_gives_no_accuracy(capsys):
    assert main([*LINE.split(), "--role", "ill=ignore"]) == 0
    text = capsys.readouterr().out
    assert text.index("Findings") < text.index("Likeliest hidden positives")
    assert "Lee–Liu" not in text and "Label rate" not in text
    assert main([*LINE.split(), "--role", "ill=ignore", "--guesses"]) == 0
    text = capsys.readouterr().out
    assert text.index("Likeliest hidden") < text.index("Lee–Liu") < text.index("Label rate")
    assert "Accuracy" not in text


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--label nope", "no column “nope”"),
        ("--methods lbe", "Unknown method"),
        ("--kappa 3", "Add --simulate"),
        ("--simulate drawn", "Unknown strategy"),
        ("--class-prior nan", "class prior must be"),
        ("--seed -1", "seed must be"),
        ("--use nnpu", "Unknown compared method"),
        ("--encoding rot13", "Unknown encoding"),
        ("--scores in.csv", "would overwrite"),
        ("--report nowhere/r.html", "folder that exists"),
        ("--predict absent.csv", "In the file to score: Cannot read"),
    ],
)
def test_bad_input_exits_with_one_line(capsys, more, cause):
    assert main(f"{LINE} {more}".split()) == 2
    output = capsys.readouterr()
    assert cause in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)
