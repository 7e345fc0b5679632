"""The known positives in a file of their own."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rispy

import pucore
from pucore.cli import main
from pucore.preparation.known_positives import apply_labels, rows_holding
from pucore.preparation.problem import prepare
from pucore.records.review_file import ReviewFile
from pucore.records.table_review import TableReview

pytestmark = pytest.mark.usefixtures("small_forests")


def people(n, seed, first=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"P{k:04d}" for k in range(first, first + n)],
            "sugar": rng.normal(100, 10, n).round(1),
            "age": rng.integers(20, 80, n),
            "sex": rng.choice(["female", "male"], n),
        }
    )


TABLE = people(300, 0)


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def problem_of(table, positives, **settings):
    return prepare(*apply_labels(pucore.read_table(table), positives, settings), reviewing=True)


def test_a_positive_is_labeled_once_where_it_is_and_otherwise_added():
    known = pd.concat([TABLE[10:30], TABLE[10:12], people(5, 1, first=900)])
    known = known.assign(sex=known["sex"].str.upper(), source="registry")[::-1]
    problem = problem_of(csv(TABLE), csv(known.rename(columns=str.upper), sep=";", decimal=","))
    assert np.flatnonzero(problem.marked).tolist() == [*range(10, 30), *range(300, 305)]
    assert "matched 20 rows of the table; 5 were added, and 0" in problem.table.notes[-1]
    assert list(problem.features) == ["sugar", "age", "sex"]
    added = people(5, 1, first=900)[::-1]
    assert problem.features[300:].to_numpy().tolist() == added.iloc[:, 1:].to_numpy().tolist()


@pytest.mark.parametrize(
    "ids",
    [
        b"P0003\nP0007\nQ1\n",
        b"\xef\xbb\xbfID\r\np0003 \r\n\r\nP0007\r\nP0007\r\nQ1",
        "id\nP0003\nP0007\nQ1".encode("utf-16"),
        ["P0003", "P0007", "Q1"],
        pd.DataFrame({"id": ["P0003", "P0007", "Q1"]}),
        b"Registry export\n\nid,found on\nP0003,2020-01-01\nP0007,2021-01-01\nQ1,2022-01-01\n",
    ],
)
def test_ids_alone_label_their_rows_and_the_rest_are_counted(ids):
    problem = problem_of(csv(TABLE), ids)
    assert np.flatnonzero(problem.marked).tolist() == [3, 7] and len(problem.marked) == 300
    assert "and 1 could not be used" in problem.table.notes[-1]


@pytest.mark.parametrize(
    ("positives", "settings", "cause"),
    [
        (["nobody"], {}, "matched 0 rows"),
        (csv(people(20, 1)[["age", "sex"]]), {}, "no id, and lack “sugar”"),
        (["P0001"], {"label": "sex", "positive": "male"}, "in one way"),
        (None, {}, "in one way"),
    ],
)
def test_positives_that_cannot_be_used_are_refused(positives, settings, cause):
    with pytest.raises(pucore.InputError, match=cause):
        pucore.compare(TABLE, positives=positives, **settings)


@pytest.mark.parametrize(
    "change",
    [
        lambda known: known.assign(sugar=known["sugar"].mask(known.index % 3 > 0)),
        lambda known: known.assign(sex=known["sex"].str[0]),
        lambda known: known.assign(sugar=known["sugar"] / 18),
        lambda known: known.assign(age=known["age"] + 0.5),
        lambda known: known.drop(columns="id"),
    ],
    ids=["blanks", "codes", "units", "decimals", "no ids"],
)
def test_the_file_that_a_row_came_from_is_no_feature(change, full_forests):
    table = people(600, 0).assign(id=range(600), visits=[np.nan, 1, 2] * 200)
    known = people(300, 1).assign(id=range(700, 1000), visits=[1, 2] * 150)
    result = pucore.compare(table, positives=change(known), methods=["forest"], folds=2)
    assert result.s.sum() == 300 and result.outcome().metrics["pu_auc"].mean < 0.57


def test_a_review_file_keeps_the_joined_table():
    known = csv(pd.concat([TABLE[:9], people(9, 1, first=900)]))
    problem = problem_of(csv(TABLE, sep=";", decimal=","), known)
    (opened := TableReview.of(problem)).keep_table("t.csv", b"")
    record = ReviewFile(content=opened.record.to_bytes())
    again = pucore.read_table(record.latest("file"), **record.settings()["reading"])
    pd.testing.assert_frame_equal(prepare(again, problem.settings).features, problem.features)


def papers(numbers):
    def record(k):
        words = np.random.default_rng(k).choice([f"word{c}" for c in "abcdefghijklmnop"], 12)
        abstract = " ".join([*words, *(["insulin"] * 3 if k % 10 == 0 else [])])
        title = f"Paper {k} about {words[0]}"
        return f"TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nDO  - 10.1000/x{k}\nER  - \n"

    return "\n".join(map(record, numbers)).encode()


def test_a_second_record_of_a_labeled_paper_is_no_find():
    frame = pucore.read_table(papers(range(60))).cells.drop(columns="reference_type")
    frame = pd.concat([frame, frame[:1].assign(doi="10.1000/X0", title="Other")], ignore_index=True)
    problem = problem_of(frame.assign(s=1 * (frame.index < 3)), None, label="s", positive=1)
    assert np.flatnonzero(problem.marked).tolist() == [0, 1, 2, 60]


def test_a_screening_in_python_takes_the_known_papers_as_an_export():
    table, known = pucore.read_table(papers(range(1, 100))), papers([0, 10])
    screening = pucore.Screening(table, positives=known, recall=None, random_state=0)
    rows = screening.ask(8)
    assert table.cells["abstract"][rows].str.contains("insulin").all() and 9 not in rows
    screening.tell(rows, [1] * 8)
    assert (
        pucore.compare(table, positives=known, review=screening.review).problem.review.n_found == 8
    )


def test_a_search_finds_rows_by_all_its_words():
    assert rows_holding(pucore.read_table(papers(range(30))), "INSULIN x2") == [20]


def test_two_exports_and_a_list_of_dois_are_screened_to_a_ris_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.ris").write_bytes(papers(range(120)))
    Path("b.ris").write_bytes(papers(range(80, 200)))
    Path("known.txt").write_text("https://doi.org/10.1000/X0\ndoi:10.1000/x10\n", encoding="utf-8")
    line = shlex.split(
        "review a.ris b.ris --positives known.txt --find --record r.review --out 1.csv"
    )
    assert main([*line, "--recall", "none", "--found", "found.ris"]) == 0
    said = capsys.readouterr().out
    assert "Merged 40 records" in said and "matched 2 rows" in said
    sheet = pd.read_csv("1.csv")
    sheet.assign(verdict=1 * sheet["abstract"].str.contains("insulin")).to_csv("1.csv", index=False)
    assert main(shlex.split(said.splitlines()[-1])[1:]) == 0
    found = {record["doi"] for record in rispy.load(Path("found.ris"), encoding="utf-8")}
    assert found == {f"10.1000/x{k}" for k in range(20, 200, 10)}
    capsys.readouterr()
    assert main(["compare", *line[1:5], "--review", "r.review", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["features"], report["hidden"]["found"]) == (["title", "abstract"], 18)


def test_an_id_labels_every_row_of_that_person():
    visits = pd.concat([TABLE, people(300, 1)], ignore_index=True)
    problem = problem_of(csv(visits), csv(TABLE[["id"]][:3].assign(registered="2020-01-01")))
    assert np.flatnonzero(problem.marked).tolist() == [0, 1, 2, 300, 301, 302]


def test_a_person_who_was_measured_again_is_never_added_twice():
    again = csv(people(20, 1, first=50))
    with pytest.raises(pucore.InputError, match="name that column as the id"):
        problem_of(csv(TABLE), again)
    assert np.flatnonzero(problem_of(csv(TABLE), again, id="id").marked).tolist() == [
        *range(50, 70)
    ]
    assert problem_of(csv(TABLE), again, roles={"id": "ignore"}).marked[300:].sum() == 20
    numbered = csv(TABLE.assign(id=range(1, 301))), csv(people(20, 1).assign(id=range(1, 21)))
    assert np.flatnonzero(problem_of(*numbered).marked).tolist() == [*range(300, 320)]


def test_another_spelling_of_yes_still_matches():
    table = TABLE.drop(columns="id").assign(smokes=["yes", "no"] * 150)
    known = table[:20].assign(smokes=table["smokes"] == "yes")
    assert np.flatnonzero(problem_of(csv(table), csv(known)).marked).tolist() == [*range(20)]


def test_an_added_row_leaves_the_tables_own_rows_and_its_checks_as_they_were():
    table = TABLE.assign(visits=[np.nan, 1, 2] * 100, treated=[7, 8] * 15 + [np.nan] * 270)
    known = pd.concat([table[:30], people(1, 1, first=900).assign(visits=1, treated=7)])
    alone, joined = problem_of(csv(table), csv(table[:30])), problem_of(csv(table), csv(known))
    assert "treated" not in alone.features and alone.features["visits"].isna().sum() == 100
    pd.testing.assert_frame_equal(joined.features[:300], alone.features)


def test_added_positives_are_true_positives_and_keep_their_cells():
    table = TABLE.assign(ill=["1"] * 40 + [""] * 260, sugar=TABLE["sugar"].map("{:.2f}".format))
    known = people(60, 1, first=900).assign(sugar="99.50")
    problem = problem_of(csv(table), csv(known), truth="ill")
    assert problem.y.tolist() == [1] * 40 + [0] * 260 + [1] * 60
    assert set(problem.table.cells["sugar"][300:]) == {"99.50"}


def test_a_text_does_not_tell_which_file_it_came_from():
    def notes(n, seed):
        words = np.random.default_rng(seed).choice([f"word{c}" for c in "abcdefghijklmnop"], (n, 8))
        return pd.Series(map(" ".join, words))

    table = people(600, 0).assign(note=notes(600, 0).mask(np.arange(600) % 2 == 0))
    known = people(300, 1, first=700).assign(note=notes(300, 1) + " Exported from the registry")
    result = pucore.compare(table, positives=known, methods=["naive"], folds=2)
    assert result.s.sum() == 300 and result.outcome().metrics["pu_auc"].mean < 0.57


def test_a_merged_paper_is_found_by_any_of_its_ids():
    records = [("10.1000/preprint", "EMB314159"), ("10.1000/final", "31415")]
    twice = "".join(
        f"TY  - JOUR\nTI  - One paper in two of its versions\nDO  - {doi}\nAN  - {number}\nER  - \n"
        for doi, number in records
    )
    for listed in (
        "31415",
        "EMB314159",
        "https://example.org/10.1000%2Ffinal/full",
        "10.1000/preprint,",
    ):
        problem = problem_of(twice.encode() + papers(range(60)), [listed])
        assert np.flatnonzero(problem.marked).tolist() == [0]


def test_verdicts_follow_their_papers_when_the_exports_change_places(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.ris").write_bytes(papers(range(100)))
    Path("b.ris").write_bytes(
        papers(range(100)).replace(b"Paper", b"PAPER").replace(b"AB  - ", b"AB  - Aim: ")
    )
    Path("known.txt").write_text("10.1000/x0\n10.1000/x10\n", encoding="utf-8")
    line = "review a.ris b.ris --positives known.txt --find --record r.review --out 1.csv"
    assert main(shlex.split(line)) == 0
    sheet = pd.read_csv("1.csv")
    sheet.assign(verdict=1).to_csv("1.csv", index=False)
    assert main([*shlex.split(line)[:-1], "2.csv", "--review", "1.csv"]) == 0
    table = pucore.read_table(["b.ris", "a.ris"])
    review = pucore.compare(table, positives="known.txt", review="r.review").problem.review
    assert set(table.cells["doi"][review.checked]) == set(sheet["doi"])


def test_an_earlier_score_is_no_feature_beside_a_list_of_positives():
    scored = TABLE.assign(score=np.random.default_rng(0).random(300))
    assert list(problem_of(csv(scored), ["P0001"]).features) == ["sugar", "age", "sex"]
