import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pucore.metrics.differences import significant_differences


def test_a_difference_is_twice_the_weighted_auc_less_one():
    rng = np.random.default_rng(0)
    side, weights = np.arange(400) < 150, rng.uniform(1, 5, 400)
    X = np.column_stack(
        [rng.normal(size=400), rng.poisson(3 - side), rng.random(400) < 0.1 + 0.6 * side, 0 * side]
    )
    found = significant_differences(X, weights * side, weights * ~side)
    assert list(found) == [2, 1]
    for j, interval in found.items():
        auc = roc_auc_score(side, X[:, j], sample_weight=weights)
        assert interval.estimate == pytest.approx(2 * auc - 1)


@pytest.mark.parametrize("copies", [1, 4])
def test_few_rows_with_rare_values_or_copies_raise_few_false_alarms(copies):
    rng, person = np.random.default_rng(0), np.repeat(np.arange(300), copies)

    def alarm():
        X = np.column_stack([rng.normal(size=(300, 5)), rng.random((300, 15)) < 0.03])
        weights, side = rng.uniform(1, 4, 300)[person], person < 8
        return bool(significant_differences(X[person], weights * side, weights * ~side, person))

    assert sum(alarm() for _ in range(200)) <= 14
