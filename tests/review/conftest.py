from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from pucore import draw_review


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
