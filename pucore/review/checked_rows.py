"""Places a history's questions on today's rows, each with the answer that stands."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pucore.review.history import BLANK, FIND, NO, SECOND, YES, History
from pucore.review.keys import KeyedRows
from pucore.review.sampling_frames import Design, Frame

GONE = "gone"  # the answer for a row that has left the table, and the sample with it


@dataclass(frozen=True)
class Check:
    """A row's position in the table and its ``answer``. With no ``design``, someone chose it.

    A ``carried`` row had its verdict already when its ``place`` in the random order came up.
    """

    row: int
    answer: str = BLANK
    design: Design | None = None
    place: int = 0
    stratum: int = 0
    carried: bool = False

    @property
    def decided(self) -> bool:
        return self.answer in (YES, NO)

    @property
    def slot(self) -> tuple[str, int]:
        """Tells a drawn check from the others, in any part of the table."""
        return self.design.name if self.design else "", self.place


class ScreenedRow(NamedTuple):
    """A row that a screening asked about, picked from a ``pool`` of so many unasked rows.

    ``place`` counts the rows that had been asked about before it, by the screening or otherwise.
    ``added`` counts the unlabeled rows that came since and may be positive, and ``removed`` those
    that were labeled or deleted. ``row`` is −1 if it has left the table itself.
    """

    row: int
    answer: str
    at_random: bool
    pool: int
    place: int
    added: int = 0
    removed: int = 0


def _answer(history: History, rows: KeyedRows, key: int, row: int) -> str:
    """Where the table itself now gives a row's class, that outranks the verdicts."""
    if row >= 0 and not rows.unlabeled[row]:
        return YES if rows.labeled[row] else NO
    return history.answer(key)


def checks_of(history: History, rows: KeyedRows, frames: Mapping[str, Frame]) -> Iterator[Check]:
    """The drawn rows, whether or not they are still in the table, and then the chosen ones."""
    drawn, placed = [question for question in history.questions.values() if question.draw], set()
    for question, row in zip(drawn, rows.positions(q.key for q in drawn).tolist(), strict=True):
        answer, frame = _answer(history, rows, question.key, row), frames[question.draw]
        if row < 0 and not (frame.keeps_departed and answer):
            answer = GONE
        carried = answer != BLANK and not history.answered_for(question)
        if answer or question.open:
            placed.add(row)
            yield Check(row, answer, frame.design, question.place, question.stratum, carried)
    asked = (q.key for q in history.questions.values() if q.open or history.answer(q.key))
    for key, row in rows.located(dict.fromkeys(asked)):
        answer = history.answer(key)
        found = rows.labeled[row] and answer == YES
        if row >= 0 and row not in placed and (rows.unlabeled[row] or found):
            yield Check(row, answer)


def screened_rows(
    history: History, rows: KeyedRows, frames: Mapping[str, Frame]
) -> Iterator[ScreenedRow]:
    """A row counts as a random one only while it is known which rows it was drawn from.

    After a gap in the places none does, since the lines that are missing may have been positives.
    """
    asked = [question for question in history.questions.values() if question.purpose == FIND]
    if not asked:
        return
    asked.sort(key=lambda question: question.place)
    maybe_positive = rows.unlabeled & ~np.isin(rows.keys, history.keys_with(NO))
    changes = {}
    for name in {question.frame for question in asked} & frames.keys():
        if (members := frames[name].members) is not None:
            removed = history.draws[name].total - int(np.sum(rows.unlabeled & members))
            changes[name] = int(np.sum(maybe_positive & ~members)), removed
    others = len(answered_outside_screening(history))
    positions = rows.positions(question.key for question in asked).tolist()
    for number, (q, row) in enumerate(zip(asked, positions, strict=True)):
        at_random = bool(q.stratum) and q.frame in changes and 0 <= q.place - number <= others
        answer = _answer(history, rows, q.key, row)
        yield ScreenedRow(row, answer, at_random, q.pool, q.place, *changes.get(q.frame, ()))


def answered_outside_screening(history: History) -> set[int]:
    """The keys of the rows that have had an answer for some other purpose than screening."""
    asked = {q.key for q in history.questions.values() if q.purpose not in (FIND, SECOND)}
    return asked & history.verdicts.keys()
