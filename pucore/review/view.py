"""The read-only view of a review that all statistics use: its verdicts on today's rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import counted
from pucore.review.checked_rows import Check, ScreenedRow, checks_of, screened_rows
from pucore.review.history import BLANK, DISPUTED, NO, UNSURE, YES, Event, History, Verdict
from pucore.review.keys import KeyedRows
from pucore.review.questions import questions_on
from pucore.review.sampling_frames import Design, frames_of


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """Verdicts on a table whose ``labeled`` and ``unlabeled`` rows are marked.

    A row that is neither is a known negative. scikit-learn can split a review as it splits X.

    Attributes
    ----------
    checks : they may name a row more than once, or a row that was labeled after it was drawn.
    departed : the drawn rows that have left the table, whose ``row`` means nothing.
    opinions : for each row that has several yeses or noes, those verdicts in order.
    screened : the rows that a screening asked about, in order. They are chosen checks too.
    events, keyed_rows : the history that this is a view of, and its rows if those are a table's.
    notes : what has changed in the table since the rows were drawn, and how sheets were read.
    target : the recall that the screening is to reach, if it has one.
    """

    labeled: Array
    unlabeled: Array
    checks: tuple[Check, ...] = ()
    departed: tuple[Check, ...] = ()
    opinions: Mapping[int, tuple[Verdict, ...]] = field(default_factory=dict)
    screened: tuple[ScreenedRow, ...] = ()
    events: tuple[Event, ...] = ()
    keyed_rows: KeyedRows | None = None
    notes: tuple[str, ...] = ()
    target: float | None = None

    @classmethod
    def of(cls, history: History, rows: KeyedRows, target: float | None = None) -> "Review":
        frames = frames_of(history, rows)
        checks = list(checks_of(history, rows, frames))
        opinions = {}
        for key, row in rows.located([k for k, given in history.verdicts.items() if given[1:]]):
            given = tuple(v for v in history.opinions(key) if v.answer in (YES, NO))
            if row >= 0 and len(given) > 1:
                opinions[row] = given
        return cls(
            rows.labeled,
            rows.unlabeled,
            tuple(check for check in checks if check.row >= 0),
            tuple(check for check in checks if check.row < 0),
            opinions,
            tuple(screened_rows(history, rows, frames)),
            tuple(history.events),
            rows,
            target=target,
        )

    def __repr__(self) -> str:
        return f"Review({self.summary()})"

    @property
    def rows(self) -> KeyedRows:
        by_position = np.arange(len(self.labeled))
        return self.keyed_rows or KeyedRows(self.labeled, self.unlabeled, by_position)

    @cached_property
    def verdicts(self) -> Array:
        """For each row of the table: 1, 0, or NaN if it has no verdict."""
        verdicts = np.full(len(self.labeled), np.nan)
        decided = [check for check in self.checks if check.decided]
        verdicts[[check.row for check in decided]] = [check.answer == YES for check in decided]
        return verdicts

    @cached_property
    def checked(self) -> Array:
        """Marks the rows that have a verdict."""
        return ~np.isnan(self.verdicts)

    @cached_property
    def answered_apart(self) -> list[int]:
        """The rows that have an answer, although no screening asked about them."""
        answered = {check.row for check in self.checks if check.answer}
        return sorted(answered - {asked.row for asked in self.screened})

    @cached_property
    def random(self) -> list[Check]:
        """The verdicts that make up a random sample."""
        return [check for check in self.sampled if check.decided]

    @cached_property
    def sampled(self) -> list[Check]:
        """The checks of the random sample that have a verdict or are disputed.

        A carried check counts once the checking has reached its place, or else the rows that were
        chosen earlier would crowd an unfinished sample.
        """
        return [c for c in self._in_reach(self.checks) if c.decided or c.answer == DISPUTED]

    @property
    def random_departed(self) -> list[Check]:
        """The verdicts that keep their place in the sample, though their rows have left."""
        return [check for check in self._in_reach(self.departed) if check.decided]

    @cached_property
    def disputed(self) -> list[int]:
        """The rows on which reviewers disagree. They have no verdict until someone settles it."""
        return sorted({check.row for check in self.checks if check.answer == DISPUTED})

    @cached_property
    def checked_twice(self) -> dict[int, list[Verdict]]:
        """Each reviewer's first opinion, on the rows that several reviewers have checked."""
        found = {}
        for row, given in self.opinions.items():
            reviewers = [verdict.reviewer for verdict in given]
            if len(set(reviewers)) > 1:
                found[row] = [given[reviewers.index(name)] for name in dict.fromkeys(reviewers)]
        return found

    @property
    def agreement(self) -> float | None:
        """Of the rows that several people checked, the share on which they all agree."""
        same = [len({o.answer for o in given}) == 1 for given in self.checked_twice.values()]
        return float(np.mean(same)) if same else None

    @property
    def n_random(self) -> int:
        return len({check.row for check in self.sampled})

    @property
    def n_screened_at_random(self) -> int:
        """The screening's random rows that have a verdict."""
        return int(sum(asked.at_random and asked.answer in (YES, NO) for asked in self.screened))

    @property
    def n_chosen(self) -> int:
        return int(self.checked.sum()) + len(self.disputed) - self.n_random

    @property
    def first_labeled(self) -> Array:
        """Marks the rows that got their label without a check, and so show who gets one."""
        return self.labeled & ~self.checked

    @property
    def n_found(self) -> int:
        """The hidden positives that checks have found."""
        return int(np.sum(self.verdicts[self.unlabeled] == 1))

    @property
    def n_unsure(self) -> int:
        return len({c.row for c in self.checks if c.answer == UNSURE and not self.checked[c.row]})

    @property
    def n_skipped(self) -> int:
        """The drawn rows that were left blank, or deleted, between answered ones.

        One long break does not count: it is where a round was left for the next.
        """
        skipped = 0
        for design, last in self._reached.items():
            drawn = [c for c in self.checks + self.departed if c.design == design]
            drawn = [check for check in drawn if check.place <= last]
            start = min((check.place for check in drawn), default=0) - 1
            gaps = np.diff(sorted([start, *(c.place for c in drawn if c.answer != BLANK)])) - 1
            longest = gaps.max(initial=0)
            skipped += int(gaps.sum() - (longest if longest >= len(design.sizes) else 0))
        return skipped

    @property
    def waiting(self) -> list[Check]:
        """The drawn rows that have no answer yet, in order."""
        return [check for check in self.checks if check.design and check.answer == BLANK]

    def summary(self) -> str:
        """Which verdicts there are, in words."""
        chosen = "on chosen rows, which teach the model but are no sample"
        parts = {
            "on random rows": self.n_random,
            "from screening" if self.screened else chosen: self.n_chosen,
            "found in all": self.n_found if self.screened else 0,
            "of them disputed": len(self.disputed),
            "unsure": self.n_unsure,
            "still blank": len(self.waiting),
        }
        return "; ".join(f"{n:,} {kind}" for kind, n in parts.items() if n) or "none yet"

    @cached_property
    def _reached(self) -> dict[Design, int]:
        """The last place that checking has reached in each order.

        Carried checks count only in a stretch with every row answered, which is a sample however
        its answers came.
        """
        drawn: dict[Design, list[Check]] = {}
        for check in self.checks + self.departed:
            if check.design:
                drawn.setdefault(check.design, []).append(check)
        reached = {}
        for design, checks in drawn.items():
            places = [check.place for check in checks if check.answer != BLANK]
            if not len(checks) == len(places) == np.ptp([check.place for check in checks]) + 1:
                places = [c.place for c in checks if c.answer != BLANK and not c.carried]
            reached[design] = max(places, default=-1)
        return reached

    def _in_reach(self, checks: Iterable[Check]) -> list[Check]:
        return [c for c in checks if c.design and c.place <= self._reached[c.design]]

    def with_events(self, events: Iterable[Event]) -> "Review":
        """The view of the same rows after some more events."""
        review = Review.of(History([*self.events, *events]), self.rows, self.target)
        return replace(review, notes=self.notes)

    def with_chosen(self, rows: Iterable[int], verdicts: Iterable[int]) -> "Review":
        """Add verdicts, 1 or 0, on rows that someone chose and that are therefore no sample."""
        said = set(pairs := list(zip(rows, verdicts, strict=True)))
        for row, verdict in pairs:
            if not (0 <= row < len(self.unlabeled) and self.unlabeled[row] and verdict in (0, 1)):
                raise InputError(
                    "Give the positions of unlabeled rows, and 1 or 0 for each; got "
                    f"{verdict!r} for position {row}."
                )
            if self.verdicts[row] == 1 - verdict or (row, 1 - verdict) in said:
                raise InputError(
                    f"The verdicts contradict each other: both yes and no for row {row + 1}. "
                    "Correct or leave out one of them."
                )
        new = {int(row): YES if one else NO for row, one in pairs if not self.checked[row]}
        questions = questions_on(self.rows, new)
        given = (
            Verdict(question.key, "", answer, settles=row in self.disputed)
            for question, (row, answer) in zip(questions, new.items(), strict=True)
        )
        return self.with_events([*questions, *given])

    def supposing(self, answers: dict[int, str]) -> "Review":
        """The checks as they would be if these rows had these answers."""
        checks = (replace(c, answer=answers[c.row]) if c.row in answers else c for c in self.checks)
        return replace(self, checks=tuple(checks))

    def among(self, rows: Array) -> "Review":
        """The review of a random part of the table, such as a training fold."""
        position = np.full(len(self.labeled), -1)
        position[rows] = np.arange(len(rows))
        moved = (replace(check, row=int(position[check.row])) for check in self.checks)
        checks = tuple(check for check in moved if check.row >= 0)
        departed = self.departed[: round(len(self.departed) * len(rows) / len(position))]
        opinions = {int(position[row]): given for row, given in self.opinions.items()}
        opinions.pop(-1, None)
        part = KeyedRows(self.labeled[rows], self.unlabeled[rows], self.rows.keys[rows])
        return Review(
            part.labeled, part.unlabeled, checks, departed, opinions, (), self.events, part
        )

    @property
    def shape(self) -> tuple[int]:
        return (len(self.labeled),)

    def __getitem__(self, rows: Any) -> "Review":
        return self.among(np.arange(len(self.labeled))[rows])


def check_review(review: object, s: Array) -> Review:
    """Return ``review`` if it is of rows with these labels. Its finds may be labeled by now."""
    if not isinstance(review, Review):
        raise InputError(
            f"review must come from draw_review(X, s).answered(verdicts); got a "
            f"{type(review).__name__}."
        )
    if review.shape != s.shape or (review.labeled != (s == 1))[review.verdicts != 1].any():
        raise InputError(
            f"The review is of a table with {counted(len(review.labeled), 'row')}, "
            f"{review.labeled.sum():,} of them labeled, and these labels differ. Pass the rows "
            "that it was drawn from, in their order."
        )
    return review
