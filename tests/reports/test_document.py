"""Every medium gives the same findings, and none that is meant for sharing names a person."""

import contextlib
import io
import json
import re
import zipfile
from functools import cache
from html import unescape
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import pucore
from pucore.cli import main
from pucore.tables.privacy import shareable_values

pytestmark = pytest.mark.usefixtures("small_forests")
MARK = "zq"  # in every planted string, in any letter case
OUTLIER = "7654321"
TABLE = ["t.csv", "--label", "ill", "--positive", "yes", "--role", "diary=ignore"]
cases = pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
each_kind = pytest.mark.parametrize("kind", ["labels", "count", "screening"])


def planted(seed, n=360):
    """Each kind of column holds marked strings, and some of those tell the class."""
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.45
    seen = rng.normal(size=n)
    s = y & (rng.random(n) < expit(2 * seen))

    def marked(kind, values):
        return [f"Zq{kind}{value}x" for value in values]

    def some(values, rows, cell):
        values = np.array(values, dtype=object)
        values[rng.choice(n, rows, replace=False)] = cell
        return values

    frame = pd.DataFrame(
        {
            "key": marked("id", range(n)),
            "full name": [f"Zqgünther{k} Zqmüller{k}" for k in range(n)],
            "doctor": marked("doctor", 2 * s * (rng.random(n) < 0.7) + rng.integers(2, size=n)),
            "shop": marked(
                "shop", np.where(y & (rng.random(n) < 0.5), 0, rng.integers(40, size=n))
            ),
            "sex": some(some(rng.choice(["female", "male"], n), 2, "Zqrare"), 1, "ZQRARE"),
            "seen": some(some(seen.round(2), 1, "zqword"), 1, OUTLIER),
            "day": some([f"2024-03-{k % 28 + 1:02d}" for k in range(n)], 1, "zqdate"),
            "story": [
                " ".join([*marked("text", rng.integers(60, size=5)), *["zqsick"] * int(ill)])
                for ill in y & (rng.random(n) < 0.8)
            ],
            "diary": marked("ignored", rng.integers(2, size=n)),
            "ill": np.where(s, "yes", some([""] * n, 2, "ask Zqlabel")),
        }
    )
    text = f"Export for Zqtitle\n\n{frame.to_csv(index=False)}\nPrinted by Zqfooter\n"
    Path("t.csv").write_bytes(text.encode("cp1252"))
    return y


def printed(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(list(words)) == 0
    return out.getvalue()


def reviewed(y, kind):
    """Sheets by two reviewers, who disagree on a row. One signs, and one's name is the file's."""
    if kind == "labels":
        return []
    find = ["--find"] if kind == "screening" else []
    printed("review", *TABLE, *find, "--rows", "120", "--out", "zqann.csv")
    sheet = pd.read_csv("zqann.csv", dtype=str)
    truth = y[sheet["row"].astype(int) - 1]
    sheet.assign(verdict=1 * truth, reviewer="Zqann", note="Zqnote").to_csv(
        "zqann.csv", index=False
    )
    sheet[:3].assign(verdict=1 * (truth[:3] ^ [1, 0, 0])).to_csv("zqbob.csv", index=False)
    return ["zqann.csv", "zqbob.csv"]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """``compared(seed, kind)`` gives a result, its printed text, and its JSON and report."""

    @cache
    def compare_once(seed, kind):
        with contextlib.chdir(folder := tmp_path_factory.mktemp("planted")):
            sheets = reviewed(planted(seed), kind)
            options = {"roles": {"diary": "ignore"}, "methods": ["naive", "pwe"], "folds": 2}
            result = pucore.compare("t.csv", label="ill", positive="yes", review=sheets, **options)

        def show(*flags):
            with (
                contextlib.chdir(folder),
                patch("pucore.cli.compare.run_comparison", return_value=result),
            ):
                return printed("compare", *TABLE, *(f"--review={name}" for name in sheets), *flags)

        def for_sharing(*flags):
            files = ["--report", "r.html", "--predict", "t.csv", "--predictions", "p.csv"]
            data = show(*flags, "--json", *files)
            report = (folder / "r.html").read_text("utf-8").split("<body>")[1]
            return {"json": data, "report": report}

        return result, show, for_sharing

    return compare_once


@each_kind
@cases
def test_no_default_output_for_sharing_holds_a_planted_string(compared, kind, seed):
    result, show, for_sharing = compared(seed, kind)
    by = [] if kind == "labels" else ["--by", "doctor", "--by", "sex", "--by", "seen"]
    shown = for_sharing("--why", *by) | {"prompt": repr(result)}
    shown["text"] = show("--no-rows", "--guesses", *by)  # by default it stays at home
    for medium, text in (shown | {"notebook": result._repr_html_()}).items():
        text = re.sub(r'"bdata":"[^"]*"', "", text)  # a figure's numbers, in base 64
        assert not re.findall(rf"(?i).{{0,60}}(?:{MARK}|\b{OUTLIER}|7,654,321).{{0,20}}", text), (
            medium
        )

    with zipfile.ZipFile(io.BytesIO(result.model_bytes())) as archive:
        model = archive.read("model.json").decode()
    learned = {level for term in result.model().encoder.terms for level in term.levels}
    counts = result.problem.table.frame[["doctor", "shop", "sex"]].stack().value_counts()
    for kept in set(re.findall(rf"(?i){MARK}\w+", model)):
        assert (
            counts[kept] >= 5
            if kept in counts
            else (kept in learned and "text" in kept) or kept == "zqsick"
        )
    assert OUTLIER not in model

    report = for_sharing("--rows")["report"]
    assert "Zqid" in report and "Zqignored" not in report
    assert ("Zqann" in report) == (kind != "labels")


@each_kind
@cases
def test_all_the_media_give_the_same_findings(compared, kind, seed):
    result, show, for_sharing = compared(seed, kind)
    shown = for_sharing()
    found = json.loads(shown["json"])["findings"]
    assert len(found) >= 3
    for page in (shown["report"], result._repr_html_()):
        cards = re.findall(
            r"<small>(.*?) <i>(.*?)</i></small> <strong>(.*?)</strong><p>(.*?)</p>", page
        )
        expected = [(f["topic"], f["basis"], f["headline"], f["detail"]) for f in found]
        assert [tuple(map(unescape, card)) for card in cards] == expected
    for text in (show(), repr(result)):
        bullets = "".join(text.split("Findings\n")[1].split("\n\n")[0].split())
        said = (
            f"-{f['headline']}.{f['detail']}" + f"[{f['basis']}]" * bool(f["basis"]) for f in found
        )
        assert bullets == "".join("".join(said).split())


def test_every_column_that_was_asked_for_is_grouped(compared):
    _, show, for_sharing = compared(0, "count")
    by = ["--by", "sex", "--by", "seen"]
    shown = for_sharing(*by)
    groups = json.loads(shown["json"])["review"]["groups"]
    assert {g["name"] for g in groups if g["column"] == "sex"} == {"female", "male", "(other)"}
    assert sum(g["column"] == "seen" for g in groups) >= 4
    for text in (shown["report"], show(*by)):
        assert "missed, by “sex”" in text and "missed, by “seen”" in text


@pytest.mark.parametrize(
    ("name", "values", "people", "broad"),
    [
        ("sex", ["f"] * 60 + ["m"] * 40 + ["x"] * 19, None, {"f", "m"}),
        ("seen_by", ["Ann", "Bob"] * 50, None, set()),
        ("Arzt", ["Dr. Weiß", "Anna Öz"] * 50, None, set()),
        ("who", [f"P{k}" for k in range(20)] * 25, None, set()),
        ("town", ["Graz"] * 200 + ["Oslo"] * 30, [*range(200), *[200] * 30], {"Graz"}),
    ],
)
def test_only_values_that_many_people_share_may_be_named(name, values, people, broad):
    assert shareable_values(pd.Series(values, name=name), people) == broad
