import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from pucore import InputError
from pucore.metrics.significance import paired_p_value


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_agrees_with_scipy_either_way_round(seed, runs):
    a, b = np.random.default_rng(seed).normal([[0], [0.4]], 1, (2, runs))
    assert paired_p_value(a, b) == pytest.approx(ttest_rel(a, b).pvalue)
    assert paired_p_value(b, a) == paired_p_value(a, b)


def test_gaps_that_never_vary():
    assert paired_p_value([0.5, 0.75], [0.5, 0.75]) == 1
    assert paired_p_value([0.5, 0.75], [0.25, 0.5]) == 0


def test_pairs_with_a_failed_run_are_left_out():
    assert paired_p_value([1, 2, np.nan, 5], [0, 0, 9, 1]) == paired_p_value([1, 2, 5], [0, 0, 1])
    assert np.isnan(paired_p_value([1, np.nan], [0, 0]))


def test_unpaired_scores_are_refused():
    with pytest.raises(InputError, match="one score from each method"):
        paired_p_value([1, 2, 3], [1, 2])


@pytest.mark.parametrize(
    ("folds", "repeats"), [pytest.param(2, 1, marks=pytest.mark.slow), (5, 1), (5, 4)]
)
def test_the_correction_keeps_the_level_when_runs_are_correlated_as_folds_are(folds, repeats):
    """Nadeau and Bengio take the correlation of two runs to be the test rows' share."""
    rng = np.random.default_rng(0)
    shared, own = rng.normal(size=(1500, 1)), rng.normal(size=(1500, folds * repeats))
    gaps = np.sqrt(1 / folds) * shared + np.sqrt(1 - 1 / folds) * own
    plain, corrected = ([paired_p_value(g, 0 * g, k) < 0.05 for g in gaps] for k in (None, folds))
    assert np.mean(corrected) == pytest.approx(0.05, abs=0.015) and np.mean(plain) > 0.07
