"""Multiple imputation of the unchecked rows' classes, from a Bayesian logistic regression.

Its columns are the things that are audited, so that no figure is biased by leaving its cause out.
The review's own count sets the total, and so brings in all that it allows for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import rankdata

from pucore._core.arrays import Array
from pucore._core.interrupt import checkpoint
from pucore._core.logistic import fit_logistic_near, softplus
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.audit.figures import AuditedRows
from pucore.review.count import hidden_count, strata_of
from pucore.review.view import Review

NORMAL_END = float(ndtri(1 - LEVEL / 2))
_METROPOLIS_STEPS, _NEWTON_STEPS = 20, 5
_STEPS = np.linspace(-1.5, 1.5, 7)
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class RandomChecks:
    """The checked ``rows``, their ``verdicts``, and the ``count`` of hidden positives by them.

    Each row comes from one of several ``draws``, in which it ``stands_for`` so many rows.
    """

    rows: Array
    verdicts: Array
    stands_for: Array
    draws: Array
    count: Interval

    @classmethod
    def of(cls, review: Review) -> Self | None:
        if (count := hidden_count(review)) is None:
            return None
        (strata, index), checks = strata_of(review), review.random
        rows, first = np.unique([check.row for check in checks], return_index=True)
        rows, first = rows[review.unlabeled[rows]], first[review.unlabeled[rows]]
        draws = np.array([check.slot[0] for check in checks])[first]
        stands_for = strata.size[index[first]] / strata.checked[index[first]]
        return cls(rows, review.verdicts[rows], stands_for, draws, count)


def _normal_ranks(values: Array) -> Array:
    return ndtri((rankdata(values) - 0.5) / len(values))


def model_columns(rows: AuditedRows) -> Array:
    """The columns, each times the standard deviation of its normal prior.

    The last holds the log-odds of a label by the others. If labeling is fair, the odds of being a
    hidden positive follow those.
    """
    groups = rows.groups - rows.groups.mean(axis=0)
    columns = [np.full(len(groups), 3.0), groups, 0.3 * _normal_ranks(rows.weights)]
    if rows.score is not None:
        rank = _normal_ranks(rows.score)
        steps = np.tanh(3 * (rank[:, None] - _STEPS))  # the share of positives may rise abruptly
        columns += [2 * rank, 1.5 * steps, 0.5 * groups * rank[:, None]]
    if rows.flagged is not None:
        flag = rows.flagged - rows.flagged.mean()
        columns += [0.6 * flag, 0.4 * groups * flag[:, None]]
    design = np.column_stack(columns)
    log_odds = design @ _mode(design, rows.labeled)
    return np.column_stack([design, log_odds - log_odds.mean()])


def _mode(design: Array, target: Array, weights: Array | None = None) -> Array:
    columns = design.shape[1]
    return fit_logistic_near(design, target, np.zeros(columns), np.ones(columns), weights)


def _fitting_weights(design: Array, checks: RandomChecks) -> Array:
    """The part of each design weight that the columns do not explain (Pfeffermann and Sverchkov).

    A draw that favours a group, or high scores, needs no weights in a model that has those.
    """
    weights = np.ones(len(design))
    for draw in np.unique(checks.draws):
        X = design[among := checks.draws == draw]
        logs = np.log(checks.stands_for[among]) - np.log(checks.stands_for[among]).mean()
        rest = np.exp(logs - X @ np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ logs))
        weights[among] = rest * rest.sum() / (rest @ rest)  # they sum to the effective size
    return weights


def _coefficients(design: Array, checks: RandomChecks, n: int, rng: np.random.Generator) -> Array:
    """Draws from the posterior. Metropolis steps correct the normal approximation for few finds."""
    weights = _fitting_weights(design, checks)
    mode = _mode(design, checks.verdicts, weights)
    curvature = weights * expit(design @ mode) * expit(-design @ mode)
    hessian = (design.T * curvature) @ design + np.eye(len(mode))
    root = np.linalg.cholesky(np.linalg.inv(hessian))

    def excess(normal: Array) -> Array:
        """The log-density of the posterior, less that of its approximation."""
        log_odds = (coef := mode + normal @ root.T) @ design.T
        fit = (checks.verdicts * log_odds - softplus(log_odds)) @ weights
        return fit + ((normal**2).sum(axis=1) - (coef**2).sum(axis=1)) / 2

    normal = rng.standard_normal((n, len(mode)))
    now = excess(normal)
    for _ in range(_METROPOLIS_STEPS):
        proposed = 0.8 * normal + 0.6 * rng.standard_normal(normal.shape)
        taken = (then := excess(proposed)) - now > -rng.exponential(size=n)
        normal[taken], now[taken] = proposed[taken], then[taken]
    return mode + normal @ root.T


def _counts(count: Interval, shares: Array) -> Array:
    """Those quantiles of the count, if its root is normal on each side of the estimate."""
    middle, low, high = np.sqrt([count.estimate, count.low, count.high])
    normal = ndtri(shares) / NORMAL_END
    return np.maximum(middle + normal * np.where(normal < 0, middle - low, high - middle), 0) ** 2


def completed_tables(
    design: Array, classes: Array, checks: RandomChecks, n: int, rng: np.random.Generator
) -> Iterator[Array]:
    """``n`` tables, a few at a time. ``classes`` is NaN where a row is unlabeled.

    Verdicts on chosen rows are not used, since the rows that they leave are no longer typical.
    """
    classes = classes.copy()
    classes[checks.rows] = checks.verdicts
    unknown = design[open_rows := np.flatnonzero(np.isnan(classes))].T
    coef = _coefficients(design[checks.rows], checks, n, rng)
    # The draws that give the most positives are matched with the highest counts.
    some = unknown[:, :: 1 + len(open_rows) // 2000]
    ranks = rankdata(expit(coef @ some).sum(axis=1), "ordinal")
    totals = _counts(checks.count, (ranks - 0.5) / n) - checks.verdicts.sum()
    for part in np.array_split(np.arange(n), min(n, 1 + n * len(classes) // _CELLS_AT_ONCE)):
        checkpoint()
        odds, wanted = np.exp((coef[part] @ unknown).clip(-30, 30)), totals[part].clip(1e-9)
        for _ in range(_NEWTON_STEPS):
            chance = odds / (1 + odds)
            total = chance.sum(axis=1) + 1e-12
            slope = 1 - np.einsum("ij,ij->i", chance, chance) / total
            odds *= ((wanted / total) ** (1 / slope.clip(0.3)))[:, None].clip(1e-9, 1e3)
        tables = np.tile(classes, (len(part), 1))
        tables[:, open_rows] = rng.random(odds.shape) * (1 + odds) < odds
        yield tables
