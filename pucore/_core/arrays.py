"""Array types, seeds and label checks shared by the whole library."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_X_y

from pucore._core.errors import InputError

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any  # a 2-D array or a SciPy sparse matrix
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

# Text that Arrow stores and whose missing value is NaN: the "str" of pandas 3.
TEXT: Any = "str" if int(pd.__version__.split(".")[0]) > 2 else "string[pyarrow_numpy]"


def make_rng(random_state: Seed) -> np.random.Generator:
    """Return a generator that is independent of NumPy's global one."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    if isinstance(random_state, Integral) and random_state >= 0:
        return np.random.default_rng(random_state)
    raise InputError(
        f"The seed must be a whole number of at least 0, or None; got {random_state!r}."
    )


def draw_seed(rng: np.random.Generator) -> int:
    """Draw a seed for a library that takes a whole number."""
    return int(rng.integers(2**31 - 1))


def as_binary(labels: ArrayLike, meaning: str) -> Array:
    """Turn labels coded 1/0, 1/−1 or True/False into 1/0; ``meaning`` says what 1 stands for."""
    values = np.asarray(labels)
    ones = values == 1
    if np.all(ones | (values == 0)) or np.all(ones | (values == -1)):
        return ones.astype(np.int64)
    seen = sorted({repr(value) for value in values.ravel().tolist()})
    raise InputError(
        f"Only binary classification is supported. Labels must be 1 for {meaning} and 0 for the "
        f"rest (1/-1 and True/False work too), but these hold {', '.join(seen[:5])}"
        f"{' and more' if len(seen) > 5 else ''}. Pass a comparison such as `column == 'yes'`."
    )


def check_rows(X: Matrix, labels: ArrayLike) -> tuple[Matrix, Array]:
    """Finite numbers, as an array or a CSR matrix, and one label for each row."""
    try:
        return check_X_y(X, labels, accept_sparse="csr", dtype=np.float64, order="C")
    except ValueError as error:
        raise InputError(str(error)) from error
