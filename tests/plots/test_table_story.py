import numpy as np
import pandas as pd
import pytest

import pucore
from pucore.plots.canvas import canvas_data
from pucore.plots.layers import Points, Polylines
from pucore.plots.table_panels import table_panels
from pucore.reports.html import html_report

pytestmark = pytest.mark.usefixtures("small_forests")


def compared(**more):
    X, y = pucore.make_gaussians(400, random_state=0)
    s = pucore.label_positives(X, y, pi=0.2, random_state=0).s
    rows = pd.DataFrame({"a": 1000 + 50 * X[:, 0], "b": X[:, 1], "s": s, "truth": y, **more})
    return pucore.compare(rows, label="s", positive=1, truth="truth", methods=["pwe"], folds=2)


@pytest.fixture(scope="module")
def two_columns():
    return compared()


@pytest.fixture(scope="module")
def four_columns():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(400) * 7 % 90, unit="D")
    return compared(kind=["x", "y"] * 200, day=days)


@pytest.mark.parametrize(("columns", "axis"), [(("a", "b"), 0), (("b", "a"), 1)])
def test_a_model_of_two_columns_has_its_boundary_between_the_classes(two_columns, columns, axis):
    result = two_columns
    (panel,) = table_panels(result, columns).calls
    assert np.abs(np.vstack(panel.layers[-1].pieces)[:, axis]).mean() < 1
    wrong = np.sum((result.scores("pwe").p_positive > 0.5) != result.problem.y)
    assert panel.note.startswith(f"{wrong} mistake")


@pytest.mark.parametrize("columns", [("a", "b"), ("a", "kind"), ("day", "b"), None])
def test_a_model_of_more_columns_has_no_boundary_in_any_plane(four_columns, columns):
    story = table_panels(four_columns, columns)
    assert [panel.key for panel in story.labels] == ["truth", "seen", "pwe"]
    assert Polylines not in map(type, story.calls[0].layers)
    assert "No boundary is drawn" in story.calls_caption


@pytest.mark.parametrize("columns", [("kind", "size"), None])
def test_two_columns_of_categories_have_pictures_but_no_boundary(columns):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"kind": rng.choice([*"abc"], 99), "size": rng.choice([*"SML"], 99)})
    rows["s"] = 1 * (rng.random(99) < 0.3)
    story = table_panels(pucore.compare(rows, label="s", positive=1, methods=["naive"]), columns)
    assert set(map(type, story.calls[0].layers)) == {Points}


def test_only_a_report_with_rows_has_the_pages_panels(two_columns):
    note = table_panels(two_columns, ("a", "b")).calls[0].note
    assert note in html_report(two_columns, ["t.csv"], rows=True)
    assert note not in html_report(two_columns, ["t.csv"])


def test_a_categorys_bands_are_named_and_numbers_have_a_scale():
    rng = np.random.default_rng(0)
    kind = rng.choice(["<b>$a$</b>", "plain"], 200, p=[0.7, 0.3])
    rows = pd.DataFrame({"kind": kind, "pay": rng.uniform(1000, 2000, 200), "s": kind == "plain"})
    rows["s"] &= rng.random(200) < 0.6
    result = pucore.compare(rows, label="s", positive=True, methods=["naive"], folds=2)
    seen = table_panels(result, ("pay", "kind")).labels[0]
    labeled = seen.layers[-1].xy
    first, second = canvas_data([seen, seen])["panels"]
    assert first["ticked"] and not second["ticked"]
    across, up = ({label: place for place, label in ticks} for ticks in first["ticks"])
    assert np.all(abs(labeled[:, 1] - up["plain"]) < abs(labeled[:, 1] - up["<b>$a$</b>"]))
    assert np.sum(labeled[:, 0] < across["1500"]) == np.sum(rows["s"] & (rows["pay"] < 1500))
