import numpy as np
import pytest

import pucore


@pytest.fixture(scope="session")
def uniform():
    """Rows, true classes and labels: the paper's Gaussians, with 40% of the positives labeled."""
    X, y = pucore.make_gaussians(400, random_state=0)
    return X, y, pucore.label_positives(X, y, pi=0.6, random_state=0).s


@pytest.fixture(scope="session")
def numerical_gradient():
    def gradient(function, at):
        steps = 1e-6 * np.eye(len(at))
        return np.array([(function(at + step) - function(at - step)) / 2e-6 for step in steps])

    return gradient
