"""Hides the true classes: picks the rows that get a label, and says what chance each had."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import log_expit, logsumexp

from pucore._core.arrays import Array, Seed, as_binary, make_rng
from pucore._core.errors import InputError, check_choice, check_number
from pucore.data import strategies
from pucore.data.strategies import STRATEGIES, PointFunction, Region
from pucore.data.user_strategy import UserStrategy

# κ is capped here, since rounding would otherwise remove the draw's noise and distort η.
_STRONGEST = 1e9


@dataclass(frozen=True)
class Labeling:
    """The labels that a strategy drew, and the truth behind them.

    ``s`` is 1 for a labeled positive and 0 otherwise. ``eta`` is each row's chance of a label if
    it is positive. ``weight`` is the strategy's raw preference, such as p(x)^κ, which is not η:
    only its ratios matter, since the number of labels is fixed.
    """

    s: Array
    eta: Array
    weight: Array
    _eta_at: PointFunction = field(repr=False)
    _log_weight_at: PointFunction = field(repr=False)

    def eta_at(self, X: ArrayLike) -> Array:
        """The chance of a label for a positive at any points, seen or not."""
        return self._eta_at(np.asarray(X, dtype=float))

    def weight_at(self, X: ArrayLike) -> Array:
        """The strategy's raw weight at any points."""
        return np.exp(self._log_weight_at(np.asarray(X, dtype=float)))


def label_positives(
    X: ArrayLike,
    y: ArrayLike,
    strategy: str = "uniform",
    kappa: float = 10.0,
    pi: float = 0.6,
    random_state: Seed = None,
    *,
    replace: bool = False,
    nested: bool = False,
    column: int | None = None,
    regions: Sequence[Region] = (),
    groups: ArrayLike | None = None,
    shares: Mapping[Any, float] | None = None,
) -> Labeling:
    """Label round((1 − ``pi``) × positives) of the positives, with a bias of strength ``kappa``.

    Parameters
    ----------
    strategy : a key of ``STRATEGIES``.
    replace : draw with replacement, as the paper does. A row drawn twice is labeled once, so a
        strong bias then leaves very few labels.
    nested : draw so that, for one seed, a small change of ``kappa`` or ``pi`` changes few labels.
        The chances are the same. Only ``subgroup`` and ``replace`` draw otherwise without it.
    column : for ``sideways``, the position of the column that labeling follows.
    regions : for ``drawn``, polygons in the plane of the first two columns.
    groups : for ``subgroup``, each row's group; by default, four quadrants of the positives.
    shares : for ``subgroup``, the share of the labels that goes to each of ``groups``. It takes
        the place of ``kappa``.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> labeling = pucore.label_positives(X, y, "boundary", kappa=10, pi=0.6, random_state=0)
    >>> print(labeling.s.sum(), "of", y.sum())
    40 of 100
    """
    X, y = _checked(X, y)
    if not isinstance(strategy, UserStrategy):
        check_choice("strategy", strategy, STRATEGIES)
    kappa = min(check_number("kappa", kappa, 0), _STRONGEST)
    positive = y == 1
    count = round((1 - check_number("pi", pi, 0, 1, ends="[)")) * positive.sum())
    if count == 0:
        raise InputError(
            f"pi={pi:g} leaves none of the {positive.sum()} positives labeled. "
            "Lower pi, or use more rows."
        )
    rng = make_rng(random_state)
    if strategy == "subgroup":
        return _label_subgroups(X, positive, count, kappa, groups, shares, replace, nested, rng)
    preference = _preference(strategy if kappa else "uniform", X, y, column, regions)

    preferred = strategy.log_weight(X, y) if isinstance(strategy, UserStrategy) else preference(X)
    log_weight = kappa * preferred
    s = np.zeros(len(X), dtype=np.int64)
    s[positive] = _draw(log_weight[positive], count, rng, replace, nested)
    eta_of = _inclusion_chance(log_weight[positive], count, replace)
    return Labeling(
        s,
        eta_of(log_weight),
        np.exp(log_weight),
        lambda points: eta_of(kappa * preference(points)),
        lambda points: kappa * preference(points),
    )


def label_negatives(
    X: ArrayLike,
    y: ArrayLike,
    share: float = 0.1,
    kappa: float = 10.0,
    random_state: Seed = None,
    *,
    column: int | None = None,
) -> Array:
    """Mark a ``share`` of the negatives as known, preferring those that ``sideways`` would.

    The result is a boolean for each row, as the ``negatives`` argument of PUbN's ``fit`` expects.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> print(pucore.label_negatives(X, y, share=0.1, random_state=0).sum())
    10
    """
    X, y = _checked(X, y)
    negative = y == 0
    count = round(check_number("share", share, 0, 1) * negative.sum())
    preference = _preference("sideways", X, y, column, ())(X[negative])
    known = np.zeros(len(X), dtype=bool)
    log_weight = min(check_number("kappa", kappa, 0), _STRONGEST) * preference
    known[negative] = _draw(log_weight, count, make_rng(random_state))
    return known


def _checked(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    try:
        rows = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a dense table of numbers ({error}). Encode it.") from error
    classes = as_binary(y, "a positive")
    if rows.ndim != 2 or rows.size == 0 or classes.shape != (len(rows),):
        raise InputError(
            f"X must be a table with a row for each class in y; got shapes {rows.shape} "
            f"and {classes.shape}."
        )
    if not np.isfinite(rows).all():
        raise InputError("X has blank or infinite cells. Fill them in or drop those rows.")
    if classes.min() == classes.max():
        raise InputError("y holds one class only. Labeling needs positives and negatives.")
    return rows, classes


def _preference(
    strategy: str, X: Array, y: Array, column: int | None, regions: Sequence[Region]
) -> PointFunction:
    """The log-weight of any point at κ = 1."""
    if isinstance(strategy, UserStrategy):  # a new point is passed to it as a positive
        return lambda points: strategy.log_weight(points, np.ones(len(points), dtype=np.int64))
    if strategy == "uniform":
        return lambda points: np.zeros(len(points))
    if strategy == "drawn":
        if X.shape[1] < 2:
            raise InputError("Drawn regions need two columns. Choose another strategy.")
        inside = strategies.inside_regions(regions)
        return lambda points: (inside(points) - 1.0) * np.log(2) / 2
    if strategy == "sideways":
        score = strategies.column_value(X, column)
    else:
        score = strategies.fitted_log_odds(X, y)
    sign = -1 if strategy == "boundary" else 1
    return lambda points: log_expit(sign * score(points))


def _draw(
    log_weight: Array,
    count: int,
    rng: np.random.Generator,
    replace: bool = False,
    nested: bool = True,
) -> Array:
    """Which rows come up in ``count`` weighted draws."""
    drawn = np.zeros(len(log_weight), dtype=bool)
    if replace and not nested:
        chance = np.exp(log_weight - logsumexp(log_weight))
        drawn[rng.choice(len(drawn), count, p=chance / chance.sum())] = True
        return drawn
    # Sorting by weight under Gumbel noise gives the order in which the rows first come up.
    order = np.argsort(-log_weight - rng.gumbel(size=len(drawn)))
    if replace:  # the wait for each new row is geometric in the weight that is still left
        left = np.logaddexp.accumulate(log_weight[order][::-1])[::-1]
        chance = np.exp(left - left[0]).clip(1e-100, 1 - 1e-16)
        waits = np.ceil(rng.exponential(size=len(drawn)) / -np.log1p(-chance))
        count = int(np.sum(waits.cumsum() <= count))
    drawn[order[:count]] = True
    return drawn


def _inclusion_chance(log_weight: Array, count: int, replace: bool) -> PointFunction:
    """Map a log-weight to the chance of being among ``count`` draws from ``log_weight``."""
    if replace:
        total = logsumexp(log_weight)
        return lambda at: 1 - (1 - np.exp(np.minimum(at - total, 0))) ** count
    if count == len(log_weight):
        return np.ones_like

    # η = 1 − exp(−t·weight), with t such that η sums to the number of labels.
    def eta(at: Array, log_t: float) -> Array:
        return -np.expm1(-np.exp(np.minimum(at + log_t, 50)))

    log_t = brentq(
        lambda log_t: eta(log_weight, log_t).sum() - count,
        -log_weight.max() * (1 - 1e-9) - 50,
        -log_weight.min() * (1 + 1e-9) + 50,
        maxiter=2000,
    )
    return lambda at: eta(at, log_t)


def _label_subgroups(
    X: Array,
    positive: Array,
    count: int,
    kappa: float,
    groups: ArrayLike | None,
    shares: Mapping[Any, float] | None,
    replace: bool,
    nested: bool,
    rng: np.random.Generator,
) -> Labeling:
    """Give each group its quota of labels, drawn evenly within the group."""
    if groups is None:
        if shares is not None:
            raise InputError("shares needs groups: pass each row's group as well.")
        group_at = strategies.quadrants(X[positive])
        group, names = group_at(X), np.arange(4)
    else:
        given = np.asarray(groups)
        if given.shape != (len(X),):
            raise InputError(f"groups must hold one value for each of the {len(X)} rows.")
        names, index = np.unique(given[positive], return_inverse=True)
        group_at = strategies.nearest_group(X[positive], index)
        group = group_at(X)
        group[positive] = index
    sizes = np.bincount(group[positive], minlength=len(names))
    if shares is None:
        log_weight = np.maximum(-np.log(2) * kappa * np.arange(len(names)) / 10, -200)
    elif set(shares) != set(names.tolist()):
        raise InputError(f"shares must name exactly the positives' groups: {names.tolist()}.")
    else:
        wanted = [check_number("Each share", shares[name], 0, ends="(]") for name in names.tolist()]
        log_weight = np.log(wanted / sizes)

    quota = _quotas(np.exp(log_weight), sizes, count)
    s = np.zeros(len(X), dtype=np.int64)
    for rank, labels in enumerate(quota):
        rows = np.flatnonzero(positive & (group == rank))
        if nested and len(rows):
            s[rows] = _draw(np.zeros(len(rows)), labels, rng, replace)
        else:
            s[rng.choice(rows, labels, replace=replace)] = 1
    one_row = 1 / np.maximum(sizes, 1)
    eta = 1 - (1 - one_row) ** quota if replace else quota * one_row
    return Labeling(
        s,
        eta[group],
        np.exp(log_weight[group]),
        lambda points: eta[group_at(points)],
        lambda points: log_weight[group_at(points)],
    )


def _quotas(weight: Array, sizes: Array, count: int) -> Array:
    """Split ``count`` labels by size × weight; a group that is full passes its surplus on."""
    full = sizes == 0
    exact = sizes.astype(float)
    while not full.all():
        demand = (sizes * weight)[~full]
        exact[~full] = (count - sizes[full].sum()) * demand / demand.sum()
        if not (over := exact > sizes).any():
            break
        full |= over
        exact[over] = sizes[over]
    quota = np.floor(exact).astype(np.int64)
    quota[np.argsort(quota - exact)[: count - quota.sum()]] += 1  # the largest remainders
    return quota
