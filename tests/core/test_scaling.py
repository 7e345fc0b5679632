import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import maxabs_scale, scale

from pucore._core.scaling import Scaler

X = np.random.default_rng(0).normal(size=(30, 3))


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1, 1e9, 1e200])
def test_standardises_in_any_unit_and_leaves_its_input_alone(unit):
    rows = (X + 5) * unit
    assert_allclose(Scaler.fit(rows)(rows), scale(X), atol=1e-9)
    assert np.array_equal(rows, (X + 5) * unit)


@pytest.mark.parametrize("value", [0, 0.1, 1e15 / 7])
def test_a_constant_column_becomes_zero_and_not_magnified_rounding_error(value):
    rows = np.full((30, 1), float(value))
    assert_allclose(Scaler.fit(rows)(rows), 0, atol=1e-12)


def test_sparse_rows_stay_sparse_and_scale_like_dense_ones():
    dense = np.where(X > 0.5, X, 0) * [10, -10, 0]
    scaler = Scaler.fit(sparse.csr_matrix(dense))
    assert_allclose(scaler(sparse.csr_matrix(dense)).toarray(), 3 * maxabs_scale(dense))
    assert_allclose(scaler(dense), 3 * maxabs_scale(dense))
    weights = sparse.csr_matrix([[0.5, 0], [0, 0.01]])  # as of TF-IDF, which keep their proportions
    assert_allclose(Scaler.fit(weights)(weights).toarray(), 3 * weights.toarray())
