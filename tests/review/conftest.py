from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pucore import draw_review, read_table
from pucore.experiments.comparison.problem import prepare
from pucore.experiments.comparison.reviewing import TableReview
from pucore.experiments.comparison.settings import ComparisonSettings


def _as_file(source):
    return source.to_csv(index=False).encode() if isinstance(source, pd.DataFrame) else source


@pytest.fixture(scope="session")
def open_review():
    """``open_review(table, *sheets)`` opens a review of a table whose labels are in "s"."""

    def opened(table, *sheets, record=None, **settings):
        settings = ComparisonSettings(label="s", positive=1, **settings)
        review = TableReview.of(prepare(read_table(_as_file(table)), settings), record)
        review.take_all(map(_as_file, sheets))
        return review

    return opened


@pytest.fixture(scope="session")
def clinic():
    """Illness follows column 0, and a diagnosis column 1. ``order`` holds every unlabeled row."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3))
    y = (rng.random(len(X)) < expit(2 * X[:, 0] - 1)).astype(int)
    eta = expit(2 * X[:, 1])
    s = y * (rng.random(len(X)) < eta)
    order = draw_review(X, s, len(X), random_state=0)

    def review(n):
        return order.first(n).answered(y[order.rows[:n]])

    hidden = y[s == 0].sum()
    return SimpleNamespace(X=X, y=y, s=s, eta=eta, order=order, review=review, hidden=hidden)
