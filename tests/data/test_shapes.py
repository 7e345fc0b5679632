import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from pucore import InputError, make_gaussians, make_shape
from pucore.data.shapes import SHAPES, true_log_odds


def test_the_gaussians_are_the_papers():
    X, y = make_gaussians(40_000, variance=1.7, random_state=0)
    for label, centre in [(1, 2.7), (0, -2.7)]:
        assert_allclose(X[y == label].mean(axis=0), [centre, 0], atol=0.03)
        assert_allclose(np.cov(X[y == label].T), 1.7 * np.eye(2), atol=0.06)
    assert_allclose(true_log_odds("gaussians", X, 1.7), 5.4 * X[:, 0] / 1.7, atol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_true_posterior_is_calibrated(shape):
    settings = {"variance": 3, "separation": 4, "class_prior": 0.3}
    X, y = make_shape(shape, 30_000, random_state=0, **settings)
    h = expit(true_log_odds(shape, X, **settings))
    bins = np.digitize(h, [0.1, 0.3, 0.5, 0.7, 0.9])
    assert_allclose(np.bincount(bins, y - h) / np.bincount(bins), 0, atol=0.04)


@given(st.sampled_from(list(SHAPES)), st.integers(2, 200), st.floats(0.001, 0.999))
def test_both_classes_appear_in_the_share_asked_for_and_a_seed_repeats(shape, n, prior):
    X, y = make_shape(shape, n, class_prior=prior, random_state=3)
    assert X.shape == (n, 2)
    assert 0 < y.sum() < n
    assert abs(y.sum() - prior * n) <= 1
    assert_array_equal(X, make_shape(shape, n, class_prior=prior, random_state=3)[0])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"shape": "moon"}, "Did you mean 'moons'"),
        ({"n": 1}, "n must be"),
        ({"variance": 0}, "variance must be"),
        ({"separation": np.nan}, "separation must be"),
        ({"class_prior": 1}, "class_prior must be"),
        ({"random_state": -1}, "seed must be"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        make_shape(**{"shape": "xor", **settings})
