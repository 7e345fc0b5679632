"""The figures of an audit, on tables in which every row's class is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pucore._core.arrays import Array

_CURVE_POINTS = 100


def ratio(part: Array, whole: Array) -> Array:
    """NaN where there is nothing to divide."""
    return np.divide(
        part, whole, out=np.full(np.broadcast(part, whole).shape, np.nan), where=whole > 0
    )


@dataclass(frozen=True, eq=False)
class AuditedRows:
    """What is known of every row: its label, its survey weight, and what is to be audited.

    ``groups`` has a column of True and False for each group. A higher ``score`` says positive, and
    so does being ``flagged``.
    """

    labeled: Array
    weights: Array
    groups: Array
    score: Array | None = None
    flagged: Array | None = None

    def among(self, rows: Array) -> "AuditedRows":
        parts = self.labeled, self.weights, self.groups, self.score, self.flagged
        return AuditedRows(*(part if part is None else part[rows] for part in parts))  # type: ignore[arg-type]

    @cached_property
    def _ranking(self) -> tuple[Array, Array]:
        """Each row's place among the distinct scores as they fall, and the weight up to each."""
        assert self.score is not None
        place = np.unique(-self.score, return_inverse=True)[1]
        return place, np.cumsum(np.bincount(place, self.weights))

    @cached_property
    def _members(self) -> Array:
        """Each row's weight in each group, and last in the whole table."""
        return np.column_stack([self.groups, np.ones(len(self.weights))]) * self.weights[:, None]

    def figures(self, classes: Array) -> dict[str, Array]:
        """Each figure, with a row for each row of ``classes``. A group's has a column for each.

        A gap is the group's figure minus that of all other rows. Its ``_noise`` is the standard
        deviation that chance alone gives it, in a table of this size.
        """
        positives, labeled = classes @ self._members, self.labeled @ self._members
        found = {"positives": positives[:, -1], "hidden": (positives - labeled)[:, :-1]}
        found |= self._rates("label_rate", np.broadcast_to(labeled, positives.shape), positives)
        if self.flagged is not None:
            caught = (classes * self.flagged) @ self._members
            found |= self._rates("group_recall", caught, positives)
            found["precision"] = ratio(caught[:, -1], self.flagged @ self.weights)
            found["recall"] = ratio(caught[:, -1], positives[:, -1])
        return found if self.score is None else found | self._ranking_figures(classes)

    def _rates(self, name: str, part: Array, whole: Array) -> dict[str, Array]:
        inside, outside = whole[:, :-1], whole[:, -1:] - whole[:, :-1]
        rate, overall = ratio(part[:, :-1], inside), ratio(part[:, -1:], whole[:, -1:])
        one_row = self.weights @ self.weights / self.weights.sum()  # Kish's effective weight
        variance = overall * (1 - overall) * one_row * ratio(whole[:, -1:], inside * outside)
        gap = rate - ratio(part[:, -1:] - part[:, :-1], outside)
        return {name: rate, f"{name}_gap": gap, f"{name}_noise": np.sqrt(np.abs(variance))}

    def _ranking_figures(self, classes: Array) -> dict[str, Array]:
        place, total = self._ranking
        gained = np.array([np.bincount(place, table * self.weights) for table in classes])
        positives = (true := np.cumsum(gained, axis=1))[:, -1]
        outranked = (true - gained / 2) * (np.diff(total, prepend=0) - gained)
        precision = true / np.maximum(total, 1e-300)
        shares = np.linspace(0, 1, _CURVE_POINTS + 1)[1:] ** 2  # the top matters most
        shown = np.unique(np.searchsorted(total, shares * total[-1]).clip(max=len(total) - 1))
        return {
            "auc": ratio(outranked.sum(axis=1), positives * (total[-1] - positives)),
            "average_precision": ratio((gained * precision).sum(axis=1), positives),
            "curve_precision": precision[:, shown],
            "curve_recall": ratio(true[:, shown], positives[:, None]),
        }
