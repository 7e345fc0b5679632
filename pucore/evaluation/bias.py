"""Is the labeling biased at all? A test of a constant against a varying η."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chndtr

from pucore.arrays import Matrix, Seed, make_rng
from pucore.logistic import with_intercept
from pucore.methods.lbe import LBEClassifier
from pucore.methods.lbe.search import Recipe, make_objective, search, search_rows
from pucore.scaling import Scaler

LEVEL = 0.05
# Where the true h is not quite logistic, a varying η soaks up the misfit. The null hypothesis
# therefore allows η to gain this much deviance for each labeled row.
_MISFIT = 0.05


@dataclass(frozen=True)
class BiasCheck:
    """The test's p-value, its verdict at the 5% level, and that verdict in words."""

    p_value: float
    biased: bool
    message: str


def check_labeling_bias(X: Matrix, s: ArrayLike, *, random_state: Seed = None) -> BiasCheck:
    """Test whether the chance of a label differs between positives, by a likelihood ratio.

    It assumes one sample and a roughly logistic h: a strongly curved boundary reads as bias. It
    has little power against labeling that favours the clearest positives, which leaves the same
    labels as a sharper class boundary would. A large table is tested on a sample of its rows.
    """
    X, labels = LBEClassifier()._checked(X, s)
    rows = search_rows(labels, X.shape[1], make_rng(random_state))
    X, labels = X[rows], labels[rows]
    objective = make_objective(with_intercept(Scaler.fit(X)(X)), labels, None)
    factors = search(objective, Recipe(), max_iter=100)

    # Two alternatives share the level: η free in every column, and η following any one column.
    columns, allowance = X.shape[1], _MISFIT * labels.sum()
    free = max(map(factors.gain, factors.restarts))
    p_value = 1 - chndtr(2 * max(free, 0), columns, allowance)
    if factors.one_column:
        single = max(map(factors.gain, factors.one_column))
        p_value = 2 * min(p_value, columns * (1 - chndtr(2 * max(single, 0), 1, allowance)))
    p_value = float(np.clip(p_value, 0, 1))
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if p_value < LEVEL:
        message = (
            f"The labeling looks biased ({shown}): some kinds of positive get a label more often "
            "than others. A strongly curved class boundary could look the same."
        )
    else:
        message = (
            f"The labels show no clear bias ({shown}). That does not prove them fair: labeling "
            "only the clearest positives can leave no trace."
        )
    return BiasCheck(p_value, p_value < LEVEL, message)
