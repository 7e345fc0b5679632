import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from pucore.metrics.supervised import classification_metrics, eta_error, hidden_metrics


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 10)), max_size=40))
def test_agrees_with_scikit_learn_ties_included(pairs):
    y, tenths = np.array([(0, 3), (1, 5), *pairs]).T
    p, called = tenths / 10, tenths > 5
    assert classification_metrics(y, p) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, called),
            "precision": metrics.precision_score(y, called, zero_division=0),
            "recall": metrics.recall_score(y, called),
            "f1": metrics.f1_score(y, called),
            "auc": metrics.roc_auc_score(y, p),
            "ap": metrics.average_precision_score(y, p),
        }
    )


@pytest.mark.parametrize("only", [0, 1])
def test_one_class_has_an_accuracy_but_no_ranking(only):
    found = classification_metrics(np.full(2, only), np.array([0.2, 0.9]))
    assert found["accuracy"] == 0.5
    assert np.isnan([found["auc"], found["ap"]]).all()


def test_eta_is_scored_on_positives_only():
    y, eta, estimate = np.array([[1, 1, 0], [0.5, 0.5, 0], [0.4, 0.8, 1]])
    assert eta_error(y, eta, estimate) == pytest.approx(0.2)


def test_hidden_metrics_by_hand():
    y, chance = np.tile([0, 0, 0, 1], 10), np.repeat(np.arange(10) / 10, 4)
    found = hidden_metrics(y, chance)
    assert found["count_error"] == pytest.approx(18 / 10 - 1)
    assert found["calibration"] == pytest.approx(np.abs(np.arange(10) / 10 - 0.25).mean())
    assert found["hidden_ap"] == pytest.approx(0.25)
