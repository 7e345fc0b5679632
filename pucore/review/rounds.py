"""Chooses what to ask next: more random rows, a top-up of new rows, or second opinions."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore.records.table_rows import Rows
from pucore.review.history import CHOSEN, SECOND, Ask, Draw, Event, History
from pucore.review.sampling import NONE_LEFT, ReviewSample, order_name
from pucore.review.sampling_frames import Frame, frames_of, lineage
from pucore.review.view import BLANK, NO, UNSURE, YES, Design, Review

_SMALLEST_TOP_UP = 10
_NOES_ASKED_AGAIN, _FEWEST_NOES = 0.1, 10


@dataclass(frozen=True, eq=False)
class NextRows:
    """The next rows of the random sample, of which the first ``top_up`` are new to the table.

    ``needs_answer`` is False for an ask whose row has a verdict already, or has left the table.
    ``plan`` is what forecasts are made from.
    """

    draws: tuple[Draw, ...]
    asks: tuple[Ask, ...]
    needs_answer: tuple[bool, ...]
    top_up: int
    plan: ReviewSample

    @property
    def size(self) -> int:
        return sum(self.needs_answer)

    def events(self, n: int) -> list[Event]:
        """The round that asking for only ``n`` rows would have given."""
        asks = self.asks[: np.searchsorted(np.cumsum(self.needs_answer), n) + 1]
        used = {ask.draw for ask in asks}
        return [*(draw for draw in self.draws if draw.name in used), *asks]


def next_round(
    history: History,
    rows: Rows,
    review: Review,
    n: int,
    seed: int,
    order: Callable[[], tuple[Design, Array, Array, Array]],
) -> NextRows:
    """Go on down the review's orders, keeping the same share of each drawn.

    ``order`` makes a new order of all the unlabeled rows. It is called only if the history does
    not hold its own, and on an unchanged table it gives the earlier one again.
    """
    frames = frames_of(history, rows)
    latest = [draw for draw in history.draws.values() if not draw.finds][-1:]
    draws = lineage(history, latest[0])[::-1] if latest else []
    drawn = {draw.name: sum(a.draw == draw.name for a in history.asks.values()) for draw in draws}
    share = drawn[draws[0].name] / draws[0].total if draws else 0.0
    top_up = _top_up(draws, frames, rows, seed)
    new = [top_up] if top_up else []
    if not draws or draws[0].keys is None:
        design, positions, strata, resemblance = order()
        whole = _stored(design, rows, positions, strata, tuple(resemblance.tolist()))
        draws, new = [whole], [*new, whole]
    due = min(top_up.total, max(_SMALLEST_TOP_UP, math.ceil(share * top_up.total))) if top_up else 0

    def turns(draw: Draw) -> Iterator[tuple[float, Ask]]:
        head_start = 0.0 if draw.name in history.draws or draw is top_up else share
        for ask in _unasked(draw, history, rows):
            first = draw is top_up and ask.place < due
            yield -1 if first else head_start + ask.place / draw.total, ask

    going_on = [draw for draw in (*draws, top_up) if draw and draw.keys is not None]
    asks, needed, seen = [], [], set[int]()
    for _, ask in heapq.merge(*map(turns, going_on), key=lambda turn: turn[0]):
        if len(seen) == n:
            break
        row = rows.positions([ask.key])[0]
        undecided = history.answer(ask.key) in (BLANK, UNSURE) and ask.key not in seen
        needed.append(bool(row >= 0 and rows.unlabeled[row] and undecided))
        seen |= {ask.key} if needed[-1] else set()
        asks.append(ask)
    if not seen:
        raise InputError(NONE_LEFT)
    design = Design(draws[0].name, draws[0].seed, draws[0].sizes)
    plan = ReviewSample(design, (), review, np.array(draws[0].resemblance))
    return NextRows(tuple(new), tuple(asks), tuple(needed), min(due, len(seen)), plan)


def _stored(
    design: Design, rows: Rows, order: Array, strata: Array, resemblance: tuple[float, ...] = ()
) -> Draw:
    name, seed, sizes, parent = design[:4]
    table = len(rows.keys), rows.digest()
    return Draw(
        name, len(order), sizes, seed, parent, *table, rows.keys[order], strata, resemblance
    )


def _top_up(draws: list[Draw], frames: dict[str, Frame], rows: Rows, seed: int) -> Draw | None:
    """A simple random order of the unlabeled rows that no draw could draw, if those are known."""
    members = [frames[draw.name].members for draw in draws]
    if not draws or any(marked is None for marked in members):
        return None
    later = np.flatnonzero(rows.unlabeled & ~np.any(np.array(members), axis=0))
    if not len(later):
        return None
    order, strata = np.random.default_rng([seed, len(draws)]).permutation(later), 0 * later
    design = Design(order_name(rows.keys[order], strata), None, (len(order),), draws[-1].name)
    return _stored(design, rows, order, strata)


def _unasked(draw: Draw, history: History, rows: Rows) -> Iterator[Ask]:
    """The asks that an ended round dropped, and then the rest of the order."""
    assert draw.keys is not None and draw.strata is not None
    earlier = [ask for ask in history.asks.values() if ask.draw == draw.name]
    dropped = (ask for ask in earlier if not ask.open and history.answer(ask.key) == BLANK)
    yield from (replace(ask, open=True) for ask in sorted(dropped, key=lambda ask: ask.place))
    positions = rows.positions(draw.keys)
    for place in range(1 + max((ask.place for ask in earlier), default=-1), draw.total):
        title = rows.title(positions[place]) if positions[place] >= 0 else ""
        key, stratum = int(draw.keys[place]), int(draw.strata[place])
        yield Ask(key, title, draw=draw.name, place=place, stratum=stratum)


def chosen_asks(rows: Rows, positions: Iterable[int], purpose: str = CHOSEN) -> list[Ask]:
    return [Ask(int(rows.keys[row]), rows.title(row), purpose) for row in positions]


def second_opinions(history: History, rows: Rows, seed: int) -> list[Ask]:
    """Ask again about every yes and a tenth of the noes, shuffled so that the order tells nothing.

    A row that two people have answered, or that waits for its second, is not asked again.
    """
    keys = sorted(history.entries)
    once: dict[str, list[int]] = {YES: [], NO: []}
    noes = 0
    for key, row in rows.located(keys):
        given = [opinion.answer for opinion in history.opinions(key)]
        if row >= 0 and rows.unlabeled[row] and given and given[0] in once:
            asked = (ask := history.asks.get((SECOND, key))) and ask.open
            noes += given[0] == NO
            if not (asked or len(given) > 1 or history.settlement(key)):
                once[given[0]].append(row)
    wanted = max(_FEWEST_NOES, math.ceil(_NOES_ASKED_AGAIN * noes)) - (noes - len(once[NO]))
    rng = np.random.default_rng([seed, len(keys)])
    again = once[YES] + rng.permutation(once[NO])[: max(wanted, 0)].tolist()
    return chosen_asks(rows, rng.permutation(again).tolist(), SECOND)


def end_of_round(history: History) -> list[Ask]:
    """Drops the rows that wait for a first answer. The next round begins with them."""
    return [replace(ask, open=False) for ask in history.waiting() if ask.purpose != SECOND]
