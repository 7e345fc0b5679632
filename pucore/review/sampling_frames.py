"""The sampling frame of each draw: which of today's rows it could have drawn.

Rows may since have come, gone or been labeled. A draw that has its whole order shows exactly which.
One from a sheet has only the table's length and a digest, which find the earlier rows again if the
new ones come before or after them. Otherwise the frame is estimated from the numbers of rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from pucore._core.arrays import Array
from pucore.review.history import NO, YES, Draw, History, Question
from pucore.review.keys import KeyedRows

_BEYOND_CHANCE = 0.01
_FEWEST_FOR_TURNOVER = 3


class Design(NamedTuple):
    """A draw's strata as they stand on today's table.

    The last three fields matter once the table has changed. Each is a count, divided by today's
    number of unlabeled rows: the rows that the strata hold, those of them that are still unlabeled,
    and those that are positives and have been labeled or removed since.
    """

    name: str
    sizes: tuple[int, ...]
    parent: str = ""
    holds: float = 1.0
    covers: float = 1.0
    no_longer_hidden: float = 0.0


@dataclass(frozen=True, eq=False)
class Frame:
    """A draw on today's table. ``members`` marks the rows that it could draw, if that is known.

    Rows that left the table leave the sample too, unless it ``keeps_departed``. It does so when
    checked rows left more often than chance explains, since their verdicts may be why they left.
    """

    design: Design
    members: Array | None
    keeps_departed: bool


def frames_of(history: History, rows: KeyedRows) -> dict[str, Frame]:
    frames: dict[str, Frame] = {}
    for draw in sorted(history.draws.values(), key=lambda d: len(lineage(history, d))):
        questions = [q for q in history.questions.values() if draw.name in (q.draw, q.frame)]
        earlier = [frames[other.name] for other in lineage(history, draw)[1:]]
        if draw.keys is not None:
            frames[draw.name] = _from_order(draw, history, rows)
        else:
            exact = _from_digest(draw, questions, earlier, rows)
            frames[draw.name] = exact or _estimated(draw, questions, history, rows)
    return frames


def lineage(history: History, draw: Draw) -> list[Draw]:
    """The draw, the one that it tops up, and so on."""
    draws = [draw]
    while (parent := history.draws.get(draws[-1].parent)) and parent not in draws:
        draws.append(parent)
    return draws


def _design(draw: Draw, rows: KeyedRows, sizes: Array, covered: float, left: float) -> Design:
    shares = np.array([sizes.sum(), covered, left]) / rows.unlabeled.sum()
    return Design(draw.name, tuple(sizes.tolist()), draw.parent, *shares.tolist())


def _beyond_chance(total: int, gone: int, checked: int, both: int) -> bool:
    """Whether more rows are ``both`` gone and checked than chance explains."""
    return bool(both and hypergeom.sf(both - 1, total, gone, checked) < _BEYOND_CHANCE)


def _from_order(draw: Draw, history: History, rows: KeyedRows) -> Frame:
    assert draw.keys is not None and draw.strata is not None
    positions, members = rows.positions(draw.keys), np.zeros(len(rows.keys), dtype=bool)
    gone = positions < 0
    members[positions[~gone]] = True
    yes, no = (np.isin(draw.keys, history.keys_with(answer)) for answer in (YES, NO))
    checked = yes | no
    keeps = _beyond_chance(draw.total, gone.sum(), checked.sum(), (gone & checked).sum())
    sizes = np.bincount(draw.strata[~gone | (checked & keeps)], minlength=len(draw.sizes))
    left = rows.labeled[members].sum() + (yes[gone].sum() if keeps else 0)
    return Frame(_design(draw, rows, sizes, rows.unlabeled[members].sum(), left), members, keeps)


def _sizes(draw: Draw) -> Array:
    """The strata's sizes. Those that no line of a sheet shows share the remaining rows equally."""
    sizes, rest = np.array(draw.sizes), draw.total - sum(draw.sizes)
    if rest > 0:
        sizes = sizes if (sizes == 0).any() else np.append(sizes, 0)
        unseen = np.flatnonzero(sizes == 0)
        sizes[unseen] = np.diff(np.linspace(0, rest, len(unseen) + 1).astype(int))
    return sizes


def _from_digest(
    draw: Draw, questions: list[Question], earlier: list[Frame], rows: KeyedRows
) -> Frame | None:
    """The frame, if every row of the table at the time of the draw is still there."""
    same = rows.find_earlier(draw.table_rows, draw.table_digest) if draw.table_rows else None
    if same is None:
        return None
    members = np.zeros(len(rows.keys), dtype=bool)
    members[same] = True
    for frame in earlier:
        if frame.members is None:
            return None
        members &= ~frame.members
    asked = rows.positions(q.key for q in questions)
    asked, covered = asked[asked >= 0], rows.unlabeled[members].sum()
    if not members[asked].all() or covered > draw.total:
        return None
    # The rows that are no longer unlabeled have a label, unless they may be known negatives.
    negatives = np.sum(members & ~rows.labeled & ~rows.unlabeled)
    left = np.sum(rows.labeled[asked]) if negatives else draw.total - covered
    return Frame(_design(draw, rows, _sizes(draw), covered, left), members, True)


def _estimated(draw: Draw, questions: list[Question], history: History, rows: KeyedRows) -> Frame:
    """Estimates how many of its rows are left, from the table's length and the drawn rows."""
    sizes, strata = _sizes(draw), np.array([q.stratum for q in questions], dtype=np.int64)
    asked = rows.positions(q.key for q in questions)
    gone, here = asked < 0, asked[asked >= 0]
    decided, left = np.sum(~rows.unlabeled[here]), np.sum(rows.labeled[here])
    families = (lineage(history, other) for other in history.draws.values())
    together = max(sum(d.total for d in family) for family in families if draw in family)
    fewer = round(draw.total * max(1 - (rows.unlabeled.sum() + decided) / together, 0))
    removed = fewer
    # Of the unlabeled rows that are missing, as many were removed as the table's length or the
    # sample shows. The others must have been labeled.
    if draw.table_rows is not None:
        by_sample = draw.total * gone.sum() / max(len(questions), 1)
        removed = min(fewer, round(max(draw.table_rows - len(rows.keys), by_sample)))
    lost = max(removed, gone.sum())
    decided, left = decided + fewer - removed, left + fewer - removed
    keeps = _beyond_chance(draw.total, lost, len(questions), gone.sum())
    if keeps and gone.sum() >= max(_FEWEST_FOR_TURNOVER, 2 * fewer):
        # More rows have left than the table's length shows.
        lost = round(np.sum(sizes[strata[gone]] / np.bincount(strata)[strata[gone]]))
    if keeps:
        left += sum(history.answer(q.key) == YES for q, g in zip(questions, gone, strict=True) if g)
    held = draw.total - lost + (gone.sum() if keeps else 0)
    sampled = np.bincount(strata[~gone | keeps], minlength=len(sizes))
    drawn = np.bincount(strata, minlength=len(sizes))
    # Each stratum shrinks as its sample did, since the rows that left may be of one kind.
    stayed = np.cumsum([0, *(sizes * (sampled + 0.01) / (drawn + 0.01))])
    sizes = np.maximum(np.diff(np.round(stayed * held / stayed[-1])), sampled)
    covered = min(draw.total - lost - decided, rows.unlabeled.sum())
    return Frame(_design(draw, rows, sizes.astype(np.int64), covered, left), None, keeps)
