"""What if: how many hidden positives it would take to overturn what the labels show."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pucore._core.arrays import Array
from pucore.review.audit.figures import AuditedRows

UNFAIR_GAP = 0.1


class Reversal(NamedTuple):
    """It takes ``hidden`` positives ``among`` so many unlabeled rows, which are ``flagged`` or not.

    The ``claim`` is that precision or recall is low or high, beside one half; that a ``group`` is
    found evenly or less, beside ``UNFAIR_GAP``; or that its positives are fewer.
    """

    claim: Literal["low precision", "low recall", "high recall", "even", "less", "fewer"]
    group: int | None
    hidden: int
    among: float
    flagged: bool | None


def reversals(rows: AuditedRows, unlabeled: Array) -> Iterator[Reversal]:
    """Each takes the hidden positives to lie where they matter most, so it is the fewest."""
    labeled, flagged = rows.labeled, rows.flagged

    def size(marked: Array) -> float:
        return float(rows.weights @ marked)

    def beyond(count: float) -> int:
        return math.floor(count + 1e-9) + 1

    def to_reach(recall: float, among: Array) -> tuple[int, float, bool]:
        """Flagged hidden positives raise a recall, and others lower it."""
        assert flagged is not None
        caught, positives = size(among & labeled & flagged), size(among & labeled)
        if raising := caught <= recall * positives:
            needed = (recall * positives - caught) / (1 - recall)
        else:
            needed = caught / recall - positives
        return beyond(needed), size(among & unlabeled & (flagged == raising)), raising

    if flagged is None:
        for index, group in enumerate(rows.groups.T):
            lacking = size(labeled & ~group) / (size(~group) or 1) * size(group) - size(
                labeled & group
            )
            if lacking > 0:
                yield Reversal("fewer", index, beyond(lacking), size(group & unlabeled), None)
        return
    if (lacking := size(flagged) / 2 - size(flagged & labeled)) > 0:
        yield Reversal("low precision", None, beyond(lacking), size(flagged & unlabeled), True)
    hidden, among, raising = to_reach(0.5, labeled | True)
    yield Reversal("low recall" if raising else "high recall", None, hidden, among, raising)
    for index, group in enumerate(rows.groups.T):
        if size(group & labeled) and size(~group & labeled):
            bar = size(~group & labeled & flagged) / size(~group & labeled) - UNFAIR_GAP
            if bar > 0:
                hidden, among, raising = to_reach(bar, group)
                yield Reversal("less" if raising else "even", index, hidden, among, raising)
