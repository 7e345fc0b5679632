"""Whether a difference is more than chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from pucore._core.errors import InputError

LEVEL = 0.05  # the significance level of every test


def paired_p_value(a: ArrayLike, b: ArrayLike, folds: int | None = None) -> float:
    """The two-sided p-value of a paired t-test on two methods' scores over the same runs.

    Runs that are the ``folds`` of one or more cross-validations share training rows, so their
    variance gets the correction of Nadeau and Bengio (2003): 1/n becomes 1/n + 1/(folds − 1).
    Pairs with a missing score are left out, and fewer than two pairs give NaN. Scores that never
    differ give 1.
    """
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(
            "A paired test needs one score from each method for every run; got shapes "
            f"{first.shape} and {second.shape}."
        )
    paired = np.isfinite(first) & np.isfinite(second)
    gaps = first[paired] - second[paired]
    if len(gaps) < 2:
        return np.nan
    if np.allclose(gaps, gaps[0], rtol=1e-12, atol=0):
        return float(gaps[0] == 0)
    variance = gaps.var(ddof=1) * (1 / len(gaps) + (1 / (folds - 1) if folds else 0))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / np.sqrt(variance)))


@dataclass(frozen=True)
class BiasCheck:
    """A test for labeling bias: its p-value, and its outcome at the 5% level, also in words."""

    p_value: float
    biased: bool
    message: str


def p_text(p_value: float) -> str:
    """A p-value as a sentence shows it."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
