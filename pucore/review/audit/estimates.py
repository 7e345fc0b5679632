"""Each figure of an audit with its 95% interval, or with its sure bounds if nothing is checked."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pucore._core.arrays import Array
from pucore.metrics.significance import LEVEL
from pucore.review.audit.figures import AuditedRows
from pucore.review.audit.imputation import NORMAL_END, RandomChecks, completed_tables, model_columns
from pucore.review.count import too_early
from pucore.review.view import Review

FEWEST_FINDS = 5  # fewer in a group give it a range, and no figure
GAPS = ("label_rate_gap", "group_recall_gap")
_OF_GROUPS = ("hidden", "label_rate", "group_recall", *GAPS)
_BOUNDED = ("positives", "precision", "recall", "hidden", "label_rate", "group_recall")
_TABLES = 400

# Under each figure's name: its estimate, low end and high end, along the first axis.
Ranges: TypeAlias = dict[str, Array]


@dataclass(frozen=True)
class AuditFigure:
    """A figure as the labels show it, and as it really is. What is not known is NaN."""

    on_labels: float = np.nan
    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @property
    def differs_from_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def ranges_of(rows: AuditedRows, tables: Iterable[Array], rng: np.random.Generator) -> Ranges:
    """The median and the interval of each figure over completed tables.

    The gaps' intervals hold all at once. They also allow for the chance of who came to be in the
    table, so that one which leaves out 0 speaks of more than these rows.
    """
    parts = list(map(rows.figures, tables))
    draws = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    draws = {name: values for name, values in draws.items() if values.size}  # with no groups
    shares, gaps = [0.5, LEVEL / 2, 1 - LEVEL / 2], [name for name in GAPS if name in draws]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a figure may be NaN
        ranges = {name: np.nanquantile(values, shares, axis=0) for name, values in draws.items()}
        farthest = np.zeros(_TABLES)
        for name in gaps:
            noise, (middle, *ends) = (
                np.nanmedian(draws[name.replace("gap", "noise")], 0),
                ranges[name],
            )
            below, above = np.hypot(np.array(ends) - middle, NORMAL_END * noise)
            ranges[name] = np.array([middle, middle - below, middle + above])
            off = np.resize(draws[name] - middle, (_TABLES, len(noise)))
            off += noise * rng.standard_normal(off.shape)
            far = np.fmax(-off / below, off / above)
            farthest = np.fmax(farthest, np.nan_to_num(far, posinf=0).max(axis=1))
    widening = max(1, np.quantile(farthest, 1 - LEVEL))
    for name in gaps:
        middle = ranges[name][0]
        ranges[name] = (middle + widening * (ranges[name] - middle)).clip(-1, 1)
    return ranges


def sure_ranges(rows: AuditedRows, classes: Array) -> Ranges:
    """The bounds that hold whatever the rows are whose ``classes`` are NaN."""
    unknown = np.isnan(classes)
    flagged = unknown if rows.flagged is None else rows.flagged
    extremes = [np.where(unknown, fill, classes) for fill in (0, 1, flagged, ~flagged)]
    found = rows.figures(np.array(extremes))
    return {
        name: np.array([np.nan * values[0], np.fmin.reduce(values), np.fmax.reduce(values)])
        for name, values in found.items()
        if name in _BOUNDED
    }


def group_finds(rows: AuditedRows, review: Review) -> Array:
    """How many hidden positives the random checks found in each group."""
    found = list({check.row for check in review.random if review.verdicts[check.row] == 1})
    return rows.groups[found][review.unlabeled[found]].sum(axis=0)


def estimate(rows: AuditedRows, review: Review, seed: int, truth: Array | None = None) -> Ranges:
    """By the random checks, or else by the ``truth`` (NaN where unknown) and any other verdicts."""
    rng, checks = np.random.default_rng(seed), RandomChecks.of(review)
    classes = np.where(review.unlabeled, np.nan, review.labeled)
    known = np.where(review.unlabeled, review.verdicts, classes)
    if checks is None and truth is not None:
        known = np.where(review.unlabeled & ~np.isnan(truth), truth, known)
    if not np.isnan(known).any():
        return ranges_of(rows, [known[None]], rng)
    if checks is None:
        return sure_ranges(rows, known)
    ranges = ranges_of(
        rows, completed_tables(model_columns(rows), classes, checks, _TABLES, rng), rng
    )
    if review.n_chosen:
        ranges |= {n: ranges[n].clip(*sure[1:]) for n, sure in sure_ranges(rows, known).items()}
    few = group_finds(rows, review) < FEWEST_FINDS
    for name, values in ranges.items():
        if too_early(review):
            values[0] = np.nan
        elif name in _OF_GROUPS:
            values[0, few & (values[1] < values[2])] = np.nan
    return ranges


def figure_of(
    name: str, ranges: Ranges, on_labels: Mapping[str, Array], group: int | None = None
) -> AuditFigure:
    """By their labels all positives have one, so those give no label rate."""
    at = () if group is None else (group,)
    shown = on_labels[name][0, *at] if name in on_labels and "label" not in name else np.nan
    return AuditFigure(float(shown), *(ranges[name][:, *at].tolist() if name in ranges else ()))
