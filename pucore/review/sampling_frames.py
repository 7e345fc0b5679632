"""Which of today's rows each draw could have drawn, once rows have come, gone or been labeled.

A review file knows, since it holds each draw's whole order. A sheet holds only the table's length
and a digest, which find the earlier rows again if the new ones come before or after them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import hypergeom

from pucore._core.arrays import Array
from pucore.records.table_rows import Rows
from pucore.review.history import Ask, Draw, History
from pucore.review.view import NO, YES, Design

_BEYOND_CHANCE = 0.01
_FEWEST_FOR_TURNOVER = 3


@dataclass(frozen=True, eq=False)
class Frame:
    """A draw on today's table. ``members`` marks the rows that it could draw, if that is known.

    Rows that left the table leave the sample too, unless it ``keeps_departed``. It does so when
    checked rows left more often than chance explains, since their verdicts may be why they left.
    """

    design: Design
    members: Array | None
    keeps_departed: bool


def frames_of(history: History, rows: Rows) -> dict[str, Frame]:
    frames: dict[str, Frame] = {}
    for draw in sorted(history.draws.values(), key=lambda d: len(lineage(history, d))):
        asks = [ask for ask in history.asks.values() if draw.name in (ask.draw, ask.frame)]
        earlier = [frames[other.name] for other in lineage(history, draw)[1:]]
        if draw.keys is not None:
            frames[draw.name] = _from_order(draw, history, rows)
        else:
            exact = _from_digest(draw, asks, earlier, rows)
            frames[draw.name] = exact or _from_numbers(draw, asks, history, rows)
    return frames


def lineage(history: History, draw: Draw) -> list[Draw]:
    """The draw, the one that it tops up, and so on."""
    draws = [draw]
    while (parent := history.draws.get(draws[-1].parent)) and parent not in draws:
        draws.append(parent)
    return draws


def _design(draw: Draw, rows: Rows, sizes: Array, covered: float, left: float) -> Design:
    shares = np.array([sizes.sum(), covered, left]) / rows.unlabeled.sum()
    return Design(draw.name, draw.seed, tuple(sizes.tolist()), draw.parent, *shares.tolist())


def _beyond_chance(total: int, gone: int, checked: int, both: int) -> bool:
    return bool(both and hypergeom.sf(both - 1, total, gone, checked) < _BEYOND_CHANCE)


def _from_order(draw: Draw, history: History, rows: Rows) -> Frame:
    assert draw.keys is not None and draw.strata is not None
    positions, members = rows.positions(draw.keys), np.zeros(len(rows.keys), dtype=bool)
    gone = positions < 0
    members[positions[~gone]] = True
    yes, no = (
        np.isin(draw.keys, [key for key in history.entries if history.answer(key) == answer])
        for answer in (YES, NO)
    )
    checked = yes | no
    keeps = _beyond_chance(draw.total, gone.sum(), checked.sum(), (gone & checked).sum())
    sizes = np.bincount(draw.strata[~gone | (checked & keeps)], minlength=len(draw.sizes))
    left = rows.labeled[members].sum() + keeps * yes[gone].sum()
    return Frame(_design(draw, rows, sizes, rows.unlabeled[members].sum(), left), members, keeps)


def _sizes(draw: Draw) -> Array:
    """The strata that no line shows share the rows that the others leave."""
    sizes, rest = np.array(draw.sizes), draw.total - sum(draw.sizes)
    if rest > 0:
        sizes = sizes if (sizes == 0).any() else np.append(sizes, 0)
        unseen = np.flatnonzero(sizes == 0)
        sizes[unseen] = np.diff(np.linspace(0, rest, len(unseen) + 1).astype(int))
    return sizes


def _stretches(length: int, rows: Rows) -> Iterator[Array]:
    """The first and the last rows, in the table's order and in that of its ids."""
    yield from (np.arange(length), np.arange(len(rows.keys) - length, len(rows.keys)))
    if rows.id is not None:
        ids = rows.cells[rows.id]
        by_id = np.lexsort((ids.to_numpy(dtype=str), ids.str.len().to_numpy()))
        yield from (by_id[:length], by_id[-length:])


def _from_digest(draw: Draw, asks: list[Ask], earlier: list[Frame], rows: Rows) -> Frame | None:
    """The frame, if the table of that time is still there whole."""
    if draw.table_rows is None or draw.table_rows > len(rows.keys):
        return None
    stretches = _stretches(draw.table_rows, rows)
    if (same := next((s for s in stretches if rows.digest(s) == draw.table_digest), None)) is None:
        return None
    members = np.zeros(len(rows.keys), dtype=bool)
    members[same] = True
    for frame in earlier:
        if frame.members is None:
            return None
        members &= ~frame.members
    asked = rows.positions(ask.key for ask in asks)
    asked, covered = asked[asked >= 0], rows.unlabeled[members].sum()
    if not members[asked].all() or covered > draw.total:
        return None
    # The rows that are no longer unlabeled have a label, unless they may be known negatives.
    negatives = np.sum(members & ~rows.labeled & ~rows.unlabeled)
    left = np.sum(rows.labeled[asked]) if negatives else draw.total - covered
    return Frame(_design(draw, rows, _sizes(draw), covered, left), members, True)


def _from_numbers(draw: Draw, asks: list[Ask], history: History, rows: Rows) -> Frame:
    """How many of its rows are left, judged by the table's length and by the drawn rows."""
    sizes, strata = _sizes(draw), np.array([ask.stratum for ask in asks], dtype=np.int64)
    asked = rows.positions(ask.key for ask in asks)
    gone, here = asked < 0, asked[asked >= 0]
    decided, left = np.sum(~rows.unlabeled[here]), np.sum(rows.labeled[here])
    families = (lineage(history, other) for other in history.draws.values())
    together = max(sum(d.total for d in family) for family in families if draw in family)
    fewer = round(draw.total * max(1 - (rows.unlabeled.sum() + decided) / together, 0))
    removed = fewer
    if draw.table_rows is not None:  # what neither the length nor the sample has lost was labeled
        by_sample = draw.total * gone.sum() / max(len(asks), 1)
        removed = min(fewer, round(max(draw.table_rows - len(rows.keys), by_sample)))
    lost = max(removed, gone.sum())
    decided, left = decided + fewer - removed, left + fewer - removed
    keeps = _beyond_chance(draw.total, lost, len(asks), gone.sum())
    if keeps and gone.sum() >= max(_FEWEST_FOR_TURNOVER, 2 * fewer):  # others took their place
        lost = round(np.sum(sizes[strata[gone]] / np.bincount(strata)[strata[gone]]))
    if keeps:
        left += sum(history.answer(ask.key) == YES for ask, g in zip(asks, gone, strict=True) if g)
    held = draw.total - lost + keeps * gone.sum()
    sampled = np.bincount(strata[~gone | keeps], minlength=len(sizes))
    drawn = np.bincount(strata, minlength=len(sizes))
    # Each stratum shrinks as its sample did, since the rows that left may be of one kind.
    stayed = np.cumsum([0, *(sizes * (sampled + 0.01) / (drawn + 0.01))])
    sizes = np.maximum(np.diff(np.round(stayed * held / stayed[-1])), sampled)
    covered = min(draw.total - lost - decided, rows.unlabeled.sum())
    return Frame(_design(draw, rows, sizes.astype(np.int64), covered, left), None, keeps)
