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
from pucore.experiments.uploaded import likely_positives, table_points, usual_axes
from pucore.plots.method_detail import places_on_grid
from pucore.reports.scene_code import scene_code
from pucore.tables.label_values import LabelValues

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


def uploaded(**columns):
    return pucore.read_table(pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.mark.parametrize("wild", [99999, -1e12, 25])
def test_an_outlier_leaves_the_cloud_filling_the_picture(wild):
    X, y = pucore.make_gaussians(200, random_state=0)
    table = uploaded(a=[wild, *X[1:, 0]], b=X[:, 1], y=y)
    points = table_points(table, "y", ["1"], ["a", "b"])
    assert np.ptp(points.X[1:, 0]) == pytest.approx(0.92 * 12) and abs(points.X[0, 0]) > 6
    scene = make_scene(SceneSettings("uploaded", uploaded=points))
    assert fit_scene(scene, "lbe-lf").accuracy > 0.9


@pytest.mark.parametrize(
    ("name", "sums"),
    [("cancer", [-1190.69054801, -563.64302855]), ("digits", [-37.2274314, -115.15814297])],
)
def test_the_built_in_tables_keep_their_places(name, sums):
    assert REAL_POINTS[name]().X.sum(axis=0) == pytest.approx(sums, abs=1e-7)


@pytest.mark.parametrize(
    ("counts", "guess"),
    [
        ({"sick": 30, "healthy": 70}, ["sick"]),
        ({"sick": 50, "healthy": 50}, []),
        ({"sick": 52, "healthy": 48}, []),
        ({"yes": 50, "no": 50}, ["yes"]),
    ],
)
def test_the_rarer_class_is_positive_and_even_classes_are_asked_about(counts, guess):
    table = uploaded(a=range(100), state=np.repeat(list(counts), list(counts.values())))
    assert likely_positives(LabelValues.of(table, "state")) == guess


def test_ticks_and_the_pointer_give_the_tables_own_numbers_and_dates():
    days = pd.date_range("2020-01-01", periods=101)
    table = uploaded(pay=np.linspace(20_000, 60_000, 101), day=days, y=np.arange(101) % 2)
    points = table_points(table, "y", ["1"], ["pay", "day"])
    window = make_scene(SceneSettings("uploaded", uploaded=points)).plane
    across, up = ({label: place for place, label in ticks} for ticks in window.ticks)
    assert [across["20,000"], across["60,000"]] == pytest.approx(points.X[[0, -1], 0])
    assert len(up) > 1
    assert list(up.values()) == pytest.approx(points.X[days.get_indexer(list(up)), 1])
    columns, rows = places_on_grid(window)
    assert (columns[32], rows[24]) == ("x₁: pay = 40,000", "x₂: day = 2020-02-20")
