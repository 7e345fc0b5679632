import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from pucore import InputError, label_negatives, label_positives, make_gaussians
from pucore.data.strategies import STRATEGIES

pytestmark = pytest.mark.filterwarnings("error")

X, Y = make_gaussians(200, random_state=0)
POSITIVE = Y == 1
UPPER_HALF = [[(-9, 0), (9, 0), (9, 9), (-9, 9)]]


def label(strategy, kappa=10, pi=0.6, seed=0, **options):
    return label_positives(X, Y, strategy, kappa, pi, seed, regions=UPPER_HALF, **options)


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(  # the strategies other than "subgroup" share one way of drawing
    "strategy",
    [
        pytest.param(s, marks=() if s in ("sideways", "subgroup") else pytest.mark.slow)
        for s in STRATEGIES
    ],
)
def test_eta_is_the_frequency_with_which_a_positive_gets_a_label(strategy, replace, nested):
    draws = [label(strategy, 3, seed=seed, replace=replace, nested=nested) for seed in range(300)]
    frequency, eta = np.mean([draw.s for draw in draws], axis=0)[POSITIVE], draws[0].eta[POSITIVE]
    noise = np.sqrt(eta * (1 - eta) / len(draws))
    assert np.all(np.abs(frequency - eta) < 4 * noise + 0.015)


@pytest.mark.parametrize("strategy", STRATEGIES)
@given(kappa=st.floats(0, 100) | st.floats(0, 1e308), pi=st.floats(0, 0.99))
def test_any_kappa_and_pi_label_the_right_number_and_eta_adds_up_to_it(strategy, kappa, pi):
    labeling = label(strategy, kappa, pi)
    assert labeling.s.sum() == labeling.s[POSITIVE].sum() == round((1 - pi) * 100)
    assert np.all((labeling.eta >= 0) & (labeling.eta <= 1))
    assert labeling.eta[POSITIVE].sum() == pytest.approx(labeling.s.sum(), abs=1e-3)
    assert np.all(labeling.eta[labeling.s == 1] > 0)
    assert_allclose(labeling.eta_at(X), labeling.eta)
    assert np.isfinite(labeling.eta_at(100 * X)).all()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_kappa_zero_is_uniform(strategy):
    assert_allclose(label(strategy, 0).eta[POSITIVE], 0.4, atol=0.025)  # a group's quota is whole


def test_each_strategy_prefers_what_it_says():
    near_and_far, low_and_high = [[1, 0], [4, 0]], [[2.7, -1], [2.7, 1]]
    assert np.diff(label("confident").eta_at(near_and_far)) > 0
    assert np.diff(label("boundary").eta_at(near_and_far)) < -0.9
    assert np.diff(label("drawn").eta_at(low_and_high)) > 0.5
    assert_allclose(label("sideways").weight, expit(X[:, 1]) ** 10)
    assert_allclose(label("confident", 1).weight_at(X) + label("boundary", 1).weight_at(X), 1)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("strategy", ["sideways", "subgroup"])
def test_a_nested_draw_changes_only_the_labels_that_it_must(strategy, replace):
    many, few = (label(strategy, 3, pi, replace=replace, nested=True).s for pi in (0.5, 0.6))
    assert np.all(few <= many) and few.sum() < many.sum()
    assert np.sum(label(strategy, 3.1, 0.5, replace=replace, nested=True).s != many) <= 4


def test_a_seed_repeats_and_the_classes_may_be_coded_any_way():
    again = label_positives(X.tolist(), 2 * Y - 1, "boundary", random_state=0)
    assert_array_equal(again.s, label("boundary").s)
    assert not np.array_equal(label("uniform", seed=1).s, label("uniform").s)


@pytest.mark.parametrize(("pi", "expected"), [(0.8, [15, 5]), (0.2, [30, 50])])
def test_subgroups_get_their_shares_and_a_full_one_passes_its_surplus_on(pi, expected):
    groups = np.where(np.cumsum(Y) <= 30, "a", "b")
    labeling = label("subgroup", pi=pi, groups=groups, shares={"a": 3, "b": 1})
    assert [labeling.s[groups == name].sum() for name in "ab"] == expected
    assert_allclose(labeling.eta[POSITIVE & (groups == "b")], expected[1] / 70)


def test_labeled_negatives_are_a_biased_share_of_the_negatives():
    known = label_negatives(X, Y, 0.2, random_state=0)
    assert known.sum() == known[Y == 0].sum() == 20
    assert X[known, 1].mean() > 0.8
    assert not label_negatives(X, Y, 0).any()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"strategy": "boundry"}, "Did you mean 'boundary'"),
        ({"kappa": -1}, "kappa must be"),
        ({"pi": 1}, "below 1"),
        ({"pi": 0.999}, "none of the 100 positives"),
        ({"y": 0 * Y}, "one class"),
        ({"y": Y + 1}, "Labels must be 1"),
        ({"y": Y[1:]}, "a row for each"),
        ({"X": np.where(X > 4, np.nan, X)}, "blank or infinite"),
        ({"X": np.full(X.shape, "a")}, "table of numbers"),
        ({"X": X[:, :1], "strategy": "drawn"}, "two columns"),
        ({"strategy": "subgroup", "shares": {0: 1}}, "needs groups"),
        ({"strategy": "subgroup", "groups": [1]}, "each of the 200 rows"),
        ({"strategy": "subgroup", "groups": Y, "shares": {0: 1}}, r"groups: \[1\]"),
    ],
)
def test_bad_input_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        label_positives(**{"X": X, "y": Y, **settings})
