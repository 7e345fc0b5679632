"""Stored data keeps opening.

The files in this folder were written by earlier versions, and users' files look like them. Never
edit or regenerate one: a new format gets a file of its own.
"""

import json
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

import pucore
from dashboard import links, pages
from dashboard.views.lessons import LESSONS
from pucore.data.examples import EXAMPLES
from pucore.experiments.scene import make_scene
from pucore.experiments.sweep import Sweep, read_results, run_sweep
from pucore.reports.sweep import summary_table

HERE = Path(__file__).parent
LINKS = json.loads((HERE / "links-format-1.json").read_text("utf-8"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_links_to_pages_and_lessons(monkeypatch):
    monkeypatch.setattr("streamlit.Page", lambda _, **page: page)
    _first, *others = pages.make_pages()
    routes = {"/", *(f"/{page['url_path']}" for page in others)}
    assert set(LINKS["routes"]) <= routes
    for number, controls in (pair for lessons in LINKS["lessons"] for pair in lessons.items()):
        now = {control.name: control for control in LESSONS[number].controls}
        for name, values in controls.items():
            assert [now[name].read(str(value)) for value in values] == values


@pytest.mark.parametrize("released", LINKS["explore"].values(), ids=LINKS["explore"])
def test_a_version_1_link_gives_its_view_and_its_sample(released):
    view = links.read_query(parse_qs(urlsplit(released["link"]).query))
    assert released["view"].items() <= json.loads(json.dumps(view.values())).items()
    scene = make_scene(view.settings)
    assert scene.X[0].tolist() == pytest.approx(released["first row"])
    assert scene.labeling.s.nonzero()[0].sum() == released["sum of labeled positions"]


def test_a_sweep_file_of_format_1_opens_whole_and_resumes(folder):
    content = (HERE / "sweep-format-1.csv").read_bytes()
    (folder / "old.csv").write_bytes(content)
    plain, results = pd.read_csv("old.csv"), read_results("old.csv")
    numbers = list(plain.drop(columns=["format", "warnings", "error"]))
    pd.testing.assert_frame_equal(results[numbers], plain[numbers])
    assert summary_table(results).columns[4:] == ("Naive", "PWE", "LBE-LF", "Supervised")

    counts = []
    grown = Sweep(kappas=(0,), pis=(0.3,), seeds=1, methods=("naive", "upu"))
    run_sweep(grown, "old.csv", jobs=1, progress=lambda done, total: counts.append(done))
    assert counts == [1, 2]
    resumed = read_results("old.csv")
    assert len(resumed) == len(plain) + 1
    pd.testing.assert_frame_equal(resumed[numbers][:-1], plain[numbers])


def test_a_sweep_file_of_format_2_opens_whole_and_resumes(folder):
    shutil.copy(HERE / "sweep-format-2.csv", "old.csv")
    plain, counts = pd.read_csv("old.csv"), []
    grown = Sweep(kappas=(0, 5), pis=(0.3,), seeds=1, methods=("naive", "lbe-lf", "upu"))
    run_sweep(grown, "old.csv", jobs=1, progress=lambda done, total: counts.append(total - done))
    resumed = read_results("old.csv")
    assert len(resumed) == len(plain) + 2 and counts[0] == 2
    numbers = list(plain.select_dtypes("float").dropna(axis=1))
    pd.testing.assert_frame_equal(resumed[numbers][:-2], plain[numbers], check_dtype=False)


def test_a_saved_forest_gives_its_old_scores_on_training_rows_and_on_new_ones():
    expected = pd.read_csv(HERE / "forest-format-1.csv")
    scored, _ = pucore.load_model(HERE / "forest-format-1.pucore").predict(expected[["a", "b"]])
    for name in ("p_positive", "p_hidden"):
        assert scored[name].tolist() == pytest.approx(expected[name].tolist())


def test_a_sheet_of_format_1_gives_its_old_count():
    table, sheet = EXAMPLES["patients"].make(), HERE / "sheet-format-1-patients.csv"
    question = {"label": "diagnosed", "positive": "yes", "methods": ["naive"], "folds": 2}
    count = pucore.compare(table, review=sheet, **question).measured.count
    assert (count.estimate, count.low, count.high) == pytest.approx((306.3333333, 221, 409))


@pytest.mark.parametrize(
    "name", ["review-format-1-colleagues.review", "sheet-format-2-colleagues.csv"]
)
def test_a_review_by_colleagues_gives_its_old_figures(name):
    """It has second opinions, a screening, an edited unsigned sheet and a line that is doubled."""
    question = {"label": "sick", "positive": "yes", "methods": ["naive"], "folds": 2}
    result = pucore.compare(HERE / "colleagues-table.csv", review=HERE / name, **question)
    review, count = result.problem.review, result.measured.count
    assert (review.n_random, review.n_chosen, review.n_found) == (40, 8, 29)
    assert review.disputed == [15, 95, 159]
    assert (count.estimate, count.low) == (49.625, 40)
