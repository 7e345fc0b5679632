import numpy as np
import pandas as pd
import pytest

import pucore
from pucore.plots.table_story import table_story


def compared(**more):
    X, y = pucore.make_gaussians(400, random_state=0)
    s = pucore.label_positives(X, y, pi=0.2, random_state=0).s
    rows = pd.DataFrame({"a": 1000 + 50 * X[:, 0], "b": X[:, 1], "s": s, "truth": y, **more})
    return pucore.compare(rows, label="s", positive=1, truth="truth", methods=["pwe"], folds=2)


@pytest.mark.parametrize(("columns", "axis"), [(("a", "b"), "x"), (("b", "a"), "y")])
def test_a_model_of_two_columns_has_its_boundary_between_the_classes(columns, axis):
    result = compared()
    (panel,) = table_story(result, columns).calls
    assert np.abs(np.array(panel.traces[0][axis][:-1])).mean() < 1
    wrong = np.sum((result.scores("pwe").p_positive > 0.5) != result.problem.y)
    assert panel.note.startswith(f"{wrong} mistake")


@pytest.mark.parametrize("columns", [("a", "b"), ("a", "kind"), ("day", "b"), None])
def test_a_model_of_more_columns_has_no_boundary_in_any_plane(columns):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(400) * 7 % 90, unit="D")
    story = table_story(compared(kind=["x", "y"] * 200, day=days), columns)
    assert [panel.key for panel in story.labels] == ["truth", "seen", "pwe"]
    assert not story.calls[0].traces and "No boundary is drawn" in story.calls_caption


@pytest.mark.parametrize("columns", [("kind", "size"), None])
def test_two_columns_of_categories_have_pictures_but_no_boundary(columns):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"kind": rng.choice([*"abc"], 99), "size": rng.choice([*"SML"], 99)})
    rows["s"] = 1 * (rng.random(99) < 0.3)
    story = table_story(pucore.compare(rows, label="s", positive=1, methods=["naive"]), columns)
    assert story.calls[0].images and not story.calls[0].traces
