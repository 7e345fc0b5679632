"""A review as it stands on one table: the rows that were drawn or checked, by position."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import counted, joined

YES, NO, UNSURE, BLANK = "yes", "no", "unsure", ""
DISPUTED = "disputed"  # one reviewer says yes and another no
COPY = ", another copy"  # ends the name of a sheet that may only be an earlier one, edited
GONE = "gone"  # the row has left the table, and the sample with it


class Design(NamedTuple):
    """A random order of unlabeled rows, which takes one from each stratum in turn.

    Any stretch of it is a stratified random sample, so later rounds just go on down the order.
    ``name`` tells one order from another, and ``sizes`` counts the rows of each stratum.

    The other fields matter once the table has changed. A top-up orders the rows that were added
    after its ``parent``. The last three are multiples of today's number of unlabeled rows: how
    many rows the strata hold, how many of those are still unlabeled, and how many are positives
    that have been labeled or removed since.
    """

    name: str
    seed: int | None
    sizes: tuple[int, ...]
    parent: str = ""
    holds: float = 1.0
    covers: float = 1.0
    no_longer_hidden: float = 0.0


class Opinion(NamedTuple):
    """One reviewer's answer on a row."""

    reviewer: str
    answer: str
    note: str = ""


@dataclass(frozen=True)
class Check:
    """A row's position in the table and its ``answer``. With no ``design``, someone chose it.

    A ``carried`` row had its verdict already when its ``place`` in the order came up.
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


class Turn(NamedTuple):
    """A row that a screening asked about, picked from a ``pool`` of so many unasked rows.

    ``place`` counts the rows that had been asked about before it, by the screening or otherwise.
    Since then, so many unlabeled rows have been ``added`` that may be positive, and so many have
    been labeled or ``removed``. ``row`` is −1 if it has left the table itself.
    """

    row: int
    answer: str
    at_random: bool
    pool: int
    place: int
    added: int = 0
    removed: int = 0


@dataclass(frozen=True, eq=False)
class Review:
    """Verdicts on a table whose ``labeled`` and ``unlabeled`` rows are marked.

    A row that is neither is a known negative. scikit-learn can split a review as it splits X.

    Attributes
    ----------
    checks : they may name a row more than once, or a row that was labeled after it was drawn.
    departed : the drawn rows that have left the table, whose ``row`` means nothing.
    opinions : for each row that several people gave a yes or a no, what each said, in order.
    notes : what has changed in the table since the rows were drawn, and how sheets were read.
    turns : the rows that a screening asked about, in order. They are among the checks, as chosen.
    target : the recall that the screening is to reach, if it has one.
    reviewers, days : how many rows each person has answered, and the first and the last day.
    """

    labeled: Array = field(repr=False)
    unlabeled: Array = field(repr=False)
    checks: tuple[Check, ...] = field(default=(), repr=False)
    departed: tuple[Check, ...] = field(default=(), repr=False)
    opinions: Mapping[int, tuple[Opinion, ...]] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    turns: tuple[Turn, ...] = field(default=(), repr=False)
    target: float | None = field(default=None, repr=False)
    reviewers: Mapping[str, int] = field(default_factory=dict, repr=False)
    days: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        yes, no = ({c.row for c in self.checks if c.answer == answer} for answer in (YES, NO))
        if both := sorted(yes & no):
            raise InputError(
                f"The verdicts contradict each other: both yes and no for "
                f"{row_list(np.add(both, 1))}. Correct or blank one of each pair."
            )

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
    def unasked(self) -> Array:
        """Marks the unlabeled rows that have no answer of any kind, and no turn in a screening."""
        rows = [check.row for check in self.checks if check.answer != BLANK]
        unasked = self.unlabeled.copy()
        unasked[rows + [turn.row for turn in self.turns if turn.row >= 0]] = False
        return unasked

    @cached_property
    def random(self) -> list[Check]:
        """The verdicts that make up a random sample."""
        return [check for check in self.sampled if check.decided]

    @cached_property
    def sampled(self) -> list[Check]:
        """Those, and the disputed rows of the sample.

        A carried one counts once the checking has reached its place, or else the rows that were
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

    @property
    def checked_twice(self) -> list[tuple[Opinion, ...]]:
        """The opinions on each row that is known to have had several reviewers."""
        apart = (
            tuple(o for o in given if COPY not in o.reviewer) for given in self.opinions.values()
        )
        return [given for given in apart if len(given) > 1]

    @property
    def agreement(self) -> float | None:
        """Of the rows that several people checked, the share on which they all agree."""
        same = [len({o.answer for o in given}) == 1 for given in self.checked_twice]
        return float(np.mean(same)) if same else None

    @property
    def n_random(self) -> int:
        return len({check.row for check in self.sampled})

    @property
    def n_random_turns(self) -> int:
        """The screening's random rows that have a verdict."""
        return int(sum(turn.at_random and turn.answer in (YES, NO) for turn in self.turns))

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
            skipped += int(gaps.sum() - longest * (longest >= len(design.sizes)))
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
            "from screening" if self.turns else chosen: self.n_chosen,
            "found in all": self.n_found * bool(self.turns),
            "of them disputed": len(self.disputed),
            "unsure": self.n_unsure,
            "still blank": len(self.waiting),
        }
        return "; ".join(f"{n:,} {kind}" for kind, n in parts.items() if n) or "none yet"

    @cached_property
    def _reached(self) -> dict[Design, int]:
        """The last place that checking has reached in each order.

        A stretch with every row answered is a sample, by whatever way the answers came.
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

    def with_checks(self, checks: Iterable[Check]) -> "Review":
        """Pool more checks with these. Of two copies of one, the more decided is kept.

        A row's verdict also settles any other check of that row.
        """
        pooled = replace(self, checks=(*self.checks, *checks))  # refuses contradictions
        kept: dict[tuple[Design | None, int], Check] = {}
        for check in pooled.checks:
            held = kept.setdefault((check.design, check.row), check)
            if (check.decided, bool(check.answer)) > (held.decided, bool(held.answer)):
                kept[check.design, check.row] = check
        for key, check in kept.items():
            if check.design and not check.decided and pooled.checked[check.row]:
                answer = YES if pooled.verdicts[check.row] else NO
                kept[key] = replace(check, answer=answer, carried=check.answer == BLANK)
        return replace(self, checks=tuple(kept.values()))

    def with_chosen(self, rows: Iterable[int], verdicts: Iterable[int]) -> "Review":
        """Add verdicts, 1 or 0, on rows that someone chose and that are therefore no sample."""
        pairs = list(zip(rows, verdicts, strict=True))
        for row, verdict in pairs:
            if not (0 <= row < len(self.unlabeled) and self.unlabeled[row] and verdict in (0, 1)):
                raise InputError(
                    "Give the positions of unlabeled rows, and 1 or 0 for each; got "
                    f"{verdict!r} for position {row}."
                )
        return self.with_checks(Check(int(row), YES if verdict else NO) for row, verdict in pairs)

    def with_answers(self, answers: dict[int, str]) -> "Review":
        """Give, change or blank the answers of rows that are among the checks."""
        checks = (replace(c, answer=answers[c.row]) if c.row in answers else c for c in self.checks)
        return replace(self, checks=tuple(checks))

    def ended(self) -> "Review":
        """Without the rows that were not reached, so that the next round begins where this ends."""
        reached = self._reached
        answered = (check for check in self.checks if check.answer != BLANK)
        return replace(self, checks=()).with_checks(
            Check(c.row, c.answer) if c.design and c.place > reached[c.design] else c
            for c in answered
        )

    def among(self, rows: Array) -> "Review":
        """The review of a random part of the table, such as a training fold."""
        position = np.full(len(self.labeled), -1)
        position[rows] = np.arange(len(rows))
        moved = (replace(check, row=int(position[check.row])) for check in self.checks)
        checks = tuple(check for check in moved if check.row >= 0)
        departed = self.departed[: round(len(self.departed) * len(rows) / len(position))]
        opinions = {int(position[row]): given for row, given in self.opinions.items()}
        opinions.pop(-1, None)
        return Review(self.labeled[rows], self.unlabeled[rows], checks, departed, opinions)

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


def row_list(numbers: Array) -> str:
    """Rows by their numbers in the user's file: "rows 3, 8 and 12"."""
    return f"{'rows' if len(numbers) > 1 else 'row'} {joined(list(map(str, numbers)))}"
