"""Chooses a linear method's hyperparameters from PU data alone."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from pucore._core.arrays import Array, Matrix
from pucore._core.folds import held_out_masks
from pucore._core.logistic import linear_score
from pucore.methods.training.risk import marginal_weights, zero_one_risk

Candidate = TypeVar("Candidate")
# Fits rows and their labels once for each candidate, and gives the coefficients, intercept last.
Path: TypeAlias = Callable[[Matrix, Array], Iterable[Array]]

_ROWS = 3000
_LABELED = 150


def cross_validated(
    candidates: Sequence[Candidate],
    path: Path,
    Z: Matrix,
    s: Array,
    prior: float,
    case_control: bool,
    rng: np.random.Generator,
) -> Candidate:
    """The candidate with the least held-out error, as estimated from the prior without negatives.

    List the simplest candidate first: it wins unless another is better by more than one labeled
    row's worth of error. Big tables are judged on a random part.
    """
    if len(candidates) == 1:
        return candidates[0]
    rows = rng.permutation(len(s))[: max(_ROWS, int(_LABELED / s.mean()))]
    Z, s = Z[rows], s[rows]
    masks = held_out_masks(s, 3, rng)
    if not masks:
        return candidates[0]
    called = np.zeros((len(candidates), len(s)), dtype=bool)
    for held in masks:
        unseen = Z[held]
        called[:, held] = [linear_score(unseen, coef) > 0 for coef in path(Z[~held], s[~held])]
    positive, marginal = prior * s / s.sum(), marginal_weights(s, case_control)
    risks = np.array([zero_one_risk(row, positive, marginal) for row in called])
    return candidates[int(np.argmax(risks <= risks.min() + positive.max()))]
