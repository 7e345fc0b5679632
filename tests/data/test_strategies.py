import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pucore import InputError, make_shape
from pucore.data.shapes import SHAPES, true_log_odds
from pucore.data.strategies import column_value, fitted_log_odds, inside_regions, quadrants

POINTS = np.random.default_rng(0).uniform(-2, 2, (500, 2))


@pytest.mark.parametrize("shape", SHAPES)
def test_p_comes_from_a_model_that_fits_the_shape(shape):
    log_odds = fitted_log_odds(*make_shape(shape, 500, random_state=0))
    X, y = make_shape(shape, 1000, random_state=1)
    ideal = np.mean((true_log_odds(shape, X) > 0) == y)
    assert np.mean((log_odds(X) > 0) == y) > ideal - 0.02


@pytest.mark.parametrize("variance", [1, 8])
def test_p_is_logistic_on_the_gaussians(variance):
    log_odds = fitted_log_odds(*make_shape("gaussians", 500, variance, random_state=0))
    assert_allclose(log_odds(POINTS) + log_odds(-POINTS), 2 * log_odds(0 * POINTS), atol=1e-9)


def test_sideways_follows_x2_in_the_plane_and_a_standardised_column_on_a_table():
    assert_array_equal(column_value(POINTS, None)(POINTS), POINTS[:, 1])
    table = np.column_stack([POINTS, 100 + 9 * POINTS[:, 0]])
    first = POINTS[:, 0]
    assert_allclose(column_value(table, 2)(table), (first - first.mean()) / first.std())
    with pytest.raises(InputError, match="below 3"):
        column_value(table, 3)


@pytest.mark.parametrize("turn", [1, -1])
def test_regions_may_be_concave_overlapping_and_drawn_either_way(turn):
    ell = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)][::turn]
    diamond = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    x, y = POINTS.T
    expected = ((x > 0) & (y > 0) & ((x < 1) | (y < 1))) | (abs(x) + abs(y) < 1)
    assert_array_equal(inside_regions([ell, diamond])(POINTS), expected)


@pytest.mark.parametrize(
    "region", [[(0, 0), (1, 1)], [(0, 0), (1,), (1, 1)], [(0, 0), (1, np.nan), (1, 1)], "lasso"]
)
def test_a_region_needs_three_proper_corners(region):
    with pytest.raises(InputError, match="three"):
        inside_regions([region])


def test_quadrants_split_at_the_medians():
    group = quadrants(POINTS)(POINTS)
    assert np.sum(group % 2) == np.sum(group // 2) == 250
