"""A screening in a history: the rows that it asked about, and the tables that it drew them from."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from pucore.records.table_rows import Rows
from pucore.review.history import FIND, SECOND, Ask, Draw, Event, History
from pucore.review.sampling import order_name
from pucore.review.sampling_frames import Frame, frames_of
from pucore.review.view import BLANK, NO, YES, Review, Turn


def turns_of(history: History, rows: Rows, frames: Mapping[str, Frame]) -> Iterator[Turn]:
    """A random row proves nothing if it is no longer known which rows it was drawn from.

    Nor does it after a gap in the places, since deleted lines may have been the positives.
    """
    asks = sorted((a for a in history.asks.values() if a.purpose == FIND), key=lambda a: a.place)
    if not asks:
        return
    noes = rows.positions(key for key in history.entries if history.answer(key) == NO)
    possible = rows.unlabeled & ~np.isin(np.arange(len(rows.keys)), noes)
    changes = {
        name: (
            int(np.sum(possible & ~members)),
            history.draws[name].total - int(np.sum(rows.unlabeled & members)),
        )
        for name in {ask.frame for ask in asks} & frames.keys()
        if (members := frames[name].members) is not None
    }
    others = len(_answered_apart(history))
    positions = rows.positions(ask.key for ask in asks).tolist()
    for number, (ask, row) in enumerate(zip(asks, positions, strict=True)):
        answer = history.answer(ask.key)
        if row >= 0 and not rows.unlabeled[row]:
            answer = YES if rows.labeled[row] else NO
        in_order = 0 <= ask.place - number <= others
        at_random = bool(ask.stratum) and ask.frame in changes and in_order
        yield Turn(row, answer, at_random, ask.pool, ask.place, *changes.get(ask.frame, ()))


def next_turns(
    history: History, rows: Rows, review: Review, picks: Mapping[int, bool]
) -> list[Event]:
    """The events that ask about some rows, each of which is a random one or not."""
    whole = (
        history.draws[name]
        for name, frame in frames_of(history, rows).items()
        if frame.members is not None and frame.members[rows.unlabeled].all()
    )
    same = (draw for draw in whole if draw.finds and draw.total == rows.unlabeled.sum())
    frame = next(same, None) or _frame(rows)
    asked = {check.row for check in review.checks if check.answer != BLANK}
    asked &= set(rows.positions(_answered_apart(history)).tolist())
    others = len(asked - {turn.row for turn in review.turns})
    place = max([len(review.turns) + others, *(turn.place + 1 for turn in review.turns[-1:])])
    pool, events = int(review.unasked.sum()), list[Event]()
    events += [frame] * (bool(picks) and frame.name not in history.draws)
    for at, (row, at_random) in enumerate(picks.items()):
        ask = Ask(int(rows.keys[row]), rows.title(row), FIND, "", place + at, int(at_random))
        events.append(replace(ask, frame=frame.name, pool=pool - at))
    return events


def _answered_apart(history: History) -> set[int]:
    """The rows that have had an answer for some other purpose than screening."""
    asks = history.asks.values()
    return {ask.key for ask in asks if ask.purpose not in (FIND, SECOND)} & history.entries.keys()


def _frame(rows: Rows) -> Draw:
    keys = np.sort(rows.keys[rows.unlabeled])
    table = len(rows.keys), rows.digest()
    draw = Draw(order_name(keys, keys), len(keys), (len(keys),), None, "", *table)
    return replace(draw, keys=keys, strata=0 * keys, finds=True)


def put_off(history: History) -> list[Ask]:
    """The screening's rows that were taken off the card unanswered. They come first on return."""
    closed = (ask for ask in history.asks.values() if ask.purpose == FIND and not ask.open)
    return [replace(ask, open=True) for ask in closed if history.answer(ask.key) == BLANK]
