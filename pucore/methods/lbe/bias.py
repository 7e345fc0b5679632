"""Is the labeling biased at all? A test of a constant against a varying η."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, chndtr

from pucore._core.arrays import Matrix, Seed, check_rows, make_rng
from pucore._core.logistic import with_intercept
from pucore._core.scaling import Scaler
from pucore.methods.base import as_pu_data
from pucore.methods.lbe.objective import Solution
from pucore.methods.lbe.orientation import orient
from pucore.methods.lbe.search import Factors, Recipe, make_objective, search, search_rows
from pucore.metrics.significance import LEVEL, BiasCheck, p_text

# Where the true h is not quite logistic, a varying η soaks up the misfit. The null hypothesis
# therefore allows η to gain this much deviance for each labeled row.
_MISFIT = 0.05
_EDGE_PURITY = 0.6  # under the null, at least this share of the rows beside a gap is positive


def check_labeling_bias(X: Matrix, s: ArrayLike, *, random_state: Seed = None) -> BiasCheck:
    """Test whether the chance of a label differs between positives.

    It assumes one sample and a roughly logistic h: a strongly curved boundary reads as bias.
    Labeling that favours the clearest positives shows only if the classes have a gap between
    them; otherwise it leaves the same labels as a sharper class boundary would. A large table is
    tested on a sample of its rows.
    """
    X, labels = as_pu_data(*check_rows(X, s))
    rows = search_rows(labels, X.shape[1], make_rng(random_state))
    X, labels = X[rows], labels[rows]
    objective = make_objective(with_intercept(Scaler.fit(X)(X)), labels, None)
    factors = search(objective, Recipe(), max_iter=100)
    # The two kinds of evidence share the level, by Bonferroni's rule.
    p_value = float(np.clip(min(_likelihood_ratio(factors) / 0.6, _edge(factors) / 0.4), 0, 1))
    shown = p_text(p_value)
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


def _likelihood_ratio(factors: Factors) -> float:
    """The p-value of a constant η against one that is free, or follows any one column."""
    columns = factors.objective.design.shape[1] - 1
    allowance = _MISFIT * factors.objective.s.sum()

    def p_value(fits: list[Solution], slopes: int) -> float:
        return 1 - chndtr(2 * max(0, *map(factors.gain, fits)), slopes, allowance)

    free = p_value(factors.restarts, columns)
    if not factors.one_column:
        return free
    return 2 * min(free, columns * p_value(factors.one_column, 1))


def _edge(factors: Factors) -> float:
    """The p-value of the positives nearest a gap being labeled about as often as the rest."""
    gap = orient(factors, None, Recipe(), max_iter=100)[0].gap
    if gap is None:
        return 1.0
    log_odds = factors.objective.design @ gap.coef
    labels = factors.objective.s[np.argsort(log_odds)][np.sort(log_odds) > 1]
    nearest = len(labels) // 10
    if nearest == 0:
        return 1.0
    return bdtr(labels[:nearest].sum(), nearest, _EDGE_PURITY * labels[nearest:].mean())
