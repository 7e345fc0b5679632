import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pucore._core.folds import held_out_masks, subsample

sizes = st.integers(1, 60)


@given(sizes, sizes)
def test_folds_split_the_rows_with_both_kinds_on_both_sides(unlabeled, labeled):
    s = np.repeat([0, 1], [unlabeled, labeled])
    masks = held_out_masks(s, 5, np.random.default_rng(0))
    assert len(masks) == (0 if min(unlabeled, labeled) == 1 else min(5, unlabeled, labeled))
    assert not masks or np.all(np.sum(masks, axis=0) == 1)
    assert all(set(s[held]) == set(s[~held]) == {0, 1} for held in masks)


@given(sizes, sizes, st.integers(2, 100))
def test_the_weights_of_a_subsample_add_up_to_both_kinds_of_row(unlabeled, labeled, limit):
    s = np.repeat([0, 1], [unlabeled, labeled])
    rows, row_weights = subsample(s, limit, np.random.default_rng(0))
    assert len(set(rows)) == len(rows) == min(limit, len(s))
    assert_allclose(np.bincount(s[rows], row_weights), [unlabeled, labeled])
