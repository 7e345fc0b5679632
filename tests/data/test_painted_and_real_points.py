import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import pucore
from pucore.data.painting import BRUSH, painted_shape
from pucore.data.real_points import REAL_POINTS
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.experiments.uploaded import table_points, usual_axes
from pucore.reports.scene_code import scene_code

LEFT, RIGHT = (0, ((-0.3, -3), (-0.3, 3))), (1, ((0.3, -3), (0.3, 3)))


def test_two_painted_lines_have_the_bayes_rate_of_two_gaussians():
    scene = make_scene(SceneSettings("painted", strokes=(LEFT, RIGHT)))
    assert scene.ideal_accuracy == pytest.approx(norm.cdf(0.3 / BRUSH), abs=0.015)
    assert not scene.settings.source.curved


def test_painting_twice_adds_nothing_and_a_stripe_between_two_is_curved():
    once, twice = painted_shape((LEFT, RIGHT)), painted_shape((LEFT, RIGHT, RIGHT))
    assert twice.positive == pytest.approx(once.positive)
    assert painted_shape(((0, ((-3, 0),)), RIGHT, (0, ((3, 0),)))).curved
    with pytest.raises(pucore.InputError, match="a stroke of each class"):
        painted_shape((LEFT,))


@given(st.sampled_from(list(REAL_POINTS)), st.integers(100, 600), st.integers(0, 99))
def test_held_out_rows_are_never_trained_on_and_keep_the_tables_share(name, n, seed):
    points = REAL_POINTS[name]()
    X, y, X_test, y_test = points.split(n, seed)
    assert len(y) == min(n, len(points.y) - len(y_test))
    assert len({*map(tuple, X)} & {*map(tuple, X_test)}) == 0
    assert [y.mean(), y_test.mean()] == pytest.approx([points.y.mean()] * 2, abs=0.02)


def test_a_tables_best_rule_is_the_supervised_ceiling():
    scene = make_scene(SceneSettings("cancer"))
    assert scene.ideal_accuracy == fit_scene(scene, "oracle").accuracy > 0.9


@pytest.fixture
def rows():
    X, y = pucore.make_gaussians(300, 0.1, random_state=0)
    kinds = np.where(y, "Ill", "well")
    return pd.DataFrame({"id": range(300), "a": X[:, 0], "b": X[:, 1], "kind": kinds})


def test_a_column_that_parts_the_classes_is_an_axis_and_an_id_is_not(rows):
    assert usual_axes(pucore.read_table(rows), "kind", ["ill"]) == ("a", "b")


def test_rows_that_cannot_be_drawn_are_counted(rows):
    rows.loc[:2, "a"], rows.loc[10:14, "kind"] = np.nan, None
    points = table_points(pucore.read_table(rows), "kind", ["ill"], ("a", "b"))
    assert len(points.y) == 292
    assert "5 left out with no class. 3 left out with a blank on an axis." in points.about


@pytest.mark.parametrize("columns", [("b", "a"), None])
def test_the_code_for_an_upload_prints_the_same_numbers(rows, columns, tmp_path, capsys):
    rows.to_csv(file := tmp_path / "it's.csv", index=False)
    points = table_points(pucore.read_table(file), "kind", ["ill"], columns)
    settings = SceneSettings("uploaded", uploaded=points, seed=3)
    exec(scene_code(settings, ["naive"], file=str(file)), {})
    accuracy = fit_scene(make_scene(settings), "naive").accuracy
    assert capsys.readouterr().out == f"naive {accuracy:.1%}\n"
