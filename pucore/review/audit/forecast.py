"""How wide an audit's intervals would be after so many checks."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from pucore._core.arrays import Array
from pucore.metrics.estimate import Interval
from pucore.review.audit.estimates import ranges_of
from pucore.review.audit.figures import AuditedRows
from pucore.review.audit.imputation import RandomChecks, completed_tables, model_columns
from pucore.review.count import Strata
from pucore.review.strata import stratified_order

_UNLIKE = 0.05  # the share of the hidden positives that are taken to lie anywhere
_MOST_ROWS, _TABLES = 10_000, 200


def _fair_chances(label_log_odds: Array, share: float) -> Array:
    """Under fair labeling, an unlabeled row's chance is in proportion to its odds of a label."""

    def chances(shift: float) -> Array:
        return np.exp(np.minimum(label_log_odds.clip(-20, 20) + shift, -0.01))

    share = np.clip(share, 1e-6, 0.98)
    return chances(brentq(lambda shift: chances(shift).mean() - share, -40, 20))


def forecast_widths(
    rows: AuditedRows, unlabeled: Array, hidden: float, sizes: Sequence[int], aim: Array | None
) -> dict[str, Array]:
    """Each figure's width at each of the ``sizes``, if so many positives are ``hidden``.

    It audits a sample in which each verdict is its row's chance, taking the hidden positives to
    resemble the labeled ones. ``aim`` is that of :func:`stratified_order`.
    """
    rng, share = np.random.default_rng(0), hidden / unlabeled.sum()
    some = np.sort(rng.permutation(len(unlabeled))[:_MOST_ROWS])
    rows, frame = rows.among(some), np.flatnonzero(unlabeled[some])
    design = model_columns(rows)
    chance = (1 - _UNLIKE) * _fair_chances(design[frame, -1], share) + _UNLIKE * share
    order, strata = stratified_order(chance, None if aim is None else aim[some][frame], rng)
    size, classes = np.bincount(strata), np.where(unlabeled[some], np.nan, rows.labeled)
    widths = []
    for drawn in (order[:n] for n in sizes):
        checked, found = (np.bincount(strata[drawn], w, len(size)) for w in (None, chance[drawn]))
        rate = Strata(size / size.sum(), size, checked, found).rate()
        count = Interval(*(len(frame) * end for end in vars(rate).values()))
        stands_for = size[strata[drawn]] / checked[strata[drawn]]
        checks = RandomChecks(frame[drawn], chance[drawn], stands_for, 0 * drawn, count)
        ranges = ranges_of(rows, completed_tables(design, classes, checks, _TABLES, rng), rng)
        widths.append({name: high - low for name, (_, low, high) in ranges.items()})
    return {name: np.array([each[name] for each in widths]) for name in widths[0]}


def checks_needed(sizes: Sequence[int], widths: Array, wanted: float) -> float:
    """The number at which the widths fall to ``wanted``; infinite if no size is enough."""
    falling = np.minimum.accumulate(np.log(widths + 1e-9))
    return float(np.exp(np.interp(-np.log(wanted), -falling, np.log(sizes), right=np.inf)))
