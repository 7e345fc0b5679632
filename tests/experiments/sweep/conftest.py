import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def data_dir(tmp_path):
    """A folder with one small table, "toy"."""
    rng = np.random.default_rng(0)
    y = np.arange(150) % 2
    frame = pd.DataFrame(rng.normal(size=(150, 3)) + 1.5 * y[:, None]).assign(y=y)
    frame.to_csv(tmp_path / "toy.csv", index=False)
    return tmp_path
