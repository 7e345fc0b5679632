"""What a history amounts to on today's table, and what has changed in that table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import cast

from pucore._core.wording import Doubt, counted, joined, private
from pucore.records.table_rows import Rows
from pucore.review.count import unsampled_rows
from pucore.review.history import CHOSEN, FIND, RANDOM, Ask, Draw, Entry, Event, History
from pucore.review.sampling_frames import Frame, frames_of
from pucore.review.view import BLANK, GONE, NO, YES, Check, Opinion, Review
from pucore.screening.questions import next_turns, turns_of

_NAMED = 20


def review_of(history: History, rows: Rows, notes: Iterable[str] = ()) -> Review:
    """Each verdict on its row. Where the table itself gives a drawn row's class, that stands."""
    frames = frames_of(history, rows)
    drawn = list(_drawn(history, rows, frames))
    checks = [check for check in drawn if check.row >= 0]
    checks += _chosen(history, rows, {check.row for check in checks})
    opinions = {}
    for key, row in rows.located(history.entries):
        given = [entry for entry in history.opinions(key) if entry.answer in (YES, NO)]
        if row >= 0 and len(given) > 1:
            opinions[row] = tuple(Opinion(e.reviewer, e.answer, e.note) for e in given)
    departed = tuple(check for check in drawn if check.row < 0)
    review = Review(rows.labeled, rows.unlabeled, tuple(checks), departed, opinions)
    days = sorted(entry.time[:10] for entries in history.entries.values() for entry in entries)
    review = replace(
        review,
        turns=tuple(turns_of(history, rows, frames)),
        reviewers={name: len(given) for name, given in history.by_reviewer.items() if given},
        days=(*days[:1], *days[-1:]),
    )
    return replace(review, notes=(*notes, *_changes(history, rows, review)))


def _drawn(history: History, rows: Rows, frames: Mapping[str, Frame]) -> Iterator[Check]:
    asks = [ask for ask in history.asks.values() if ask.draw]
    for ask, row in zip(asks, rows.positions(ask.key for ask in asks).tolist(), strict=True):
        answer, frame = history.answer(ask.key), frames[ask.draw]
        if row < 0 and not (frame.keeps_departed and answer):
            answer = GONE
        elif row >= 0 and not rows.unlabeled[row]:
            answer = YES if rows.labeled[row] else NO
        carried = answer != BLANK and not history.answered_for(ask)
        if answer or ask.open:
            yield Check(row, answer, frame.design, ask.place, ask.stratum, carried)


def _chosen(history: History, rows: Rows, drawn: set[int]) -> Iterator[Check]:
    asked = dict.fromkeys(
        ask.key for ask in history.asks.values() if ask.open or history.answer(ask.key)
    )
    for key, row in rows.located(asked):
        answer = history.answer(key)
        found = rows.labeled[row] and answer == YES
        if row >= 0 and row not in drawn and (rows.unlabeled[row] or found):
            yield Check(row, answer)


def _changes(history: History, rows: Rows, review: Review) -> Iterator[str]:
    keys = [key for key in history.entries if history.answer(key) and history.asks_of(key)]
    lost, found, overruled = [], 0, []
    for key, row in rows.located(keys):
        if row < 0:
            lost.append(history.asks_of(key)[0].title or "a row")
        elif not rows.unlabeled[row]:
            answer = history.answer(key)
            found += bool(rows.labeled[row] and answer == YES)
            overruled += [rows.title(row)] * (answer == (NO if rows.labeled[row] else YES))
    if lost:
        way = "" if rows.id else " Name an id column to follow rows whose cells were corrected."
        yield Doubt(
            f"{counted(len(lost), 'checked row')} could not be identified in this table",
            private(f": {joined(lost, _NAMED)}, as numbered when drawn"),
            f". No other row gets those verdicts, and they apply again if their rows return.{way}",
        )
    if found:
        yield (
            f"The table now labels {counted(found, 'positive')} that checks found. The sample "
            "keeps them, but they no longer count as hidden."
        )
    if overruled:
        yield Doubt(
            "The table's label now contradicts the verdict on ",
            private(joined(overruled, _NAMED), counted(len(overruled), "row")),
            ". The label is taken to be right.",
        )
    drawn = sum(ask.stratum for ask in history.asks.values() if ask.purpose == FIND)
    if void := drawn - sum(turn.at_random for turn in review.turns):
        yield Doubt(
            f"The bound on the positives left cannot use {counted(void, 'random check')}. Either "
            "a sheet or some of its lines are missing, or two sheets were drawn side by side, or "
            "the table has changed in a way that only a review file can follow."
        )
    if later := unsampled_rows(review):
        yield Doubt(
            f"The random sample does not cover {counted(later, 'row')} that joined the unlabeled "
            "ones after it was drawn. The count's interval allows for anything there until a "
            "top-up is checked."
        )


def events_of(review: Review, rows: Rows, history: History, reviewer: str) -> Iterator[Event]:
    """What a review by position adds to the history of the same rows, as one reviewer's."""
    for design in dict.fromkeys(check.design for check in review.checks if check.design):
        name, seed, sizes, parent = design[:4]
        yield Draw(name, sum(sizes), sizes, seed, parent, len(rows.keys), rows.digest())
    if review.turns and not any(ask.purpose == FIND for ask in history.asks.values()):
        start = Review(review.labeled, review.unlabeled)
        frame, *asks = next_turns(
            History(), rows, start, {t.row: t.at_random for t in review.turns}
        )
        yield frame
        for ask, turn in zip(asks, review.turns, strict=True):
            yield replace(cast(Ask, ask), pool=turn.pool, place=turn.place)
    for check in review.checks:
        key, draw = int(rows.keys[check.row]), check.design.name if check.design else ""
        purpose = RANDOM if draw else CHOSEN
        yield Ask(key, rows.title(check.row), purpose, draw, check.place, check.stratum)
        if check.answer != BLANK and (opinions := review.opinions.get(check.row)):
            yield from (Entry(key, *o, draw="" if check.carried else draw) for o in opinions)
            if check.decided and any(opinion.answer != check.answer for opinion in opinions):
                yield Entry(key, reviewer, check.answer, settles=True)
        elif check.answer != BLANK:
            # A later round repeats the earlier verdicts, which makes them no second opinion.
            same = (e.reviewer for e in history.opinions(key) if e.answer == check.answer)
            yield Entry(key, next(same, reviewer), check.answer, draw="" if check.carried else draw)
