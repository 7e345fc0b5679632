"""The record of a review: each row that was drawn or checked, and its verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import counted, joined

YES, NO, UNSURE, BLANK = "yes", "no", "unsure", ""


class Design(NamedTuple):
    """A random order of all the unlabeled rows, which takes one from each stratum in turn.

    Any stretch of it is a stratified random sample, so later rounds just go on down the order.
    ``name`` tells one order from another, and ``sizes`` counts the rows of each stratum.
    """

    name: str
    seed: int
    sizes: tuple[int, ...]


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


@dataclass(frozen=True, eq=False)
class Review:
    """Verdicts on a table whose ``labeled`` and ``unlabeled`` rows are marked.

    A row that is neither is a known negative. ``checks`` may name a row more than once.
    """

    labeled: Array = field(repr=False)
    unlabeled: Array = field(repr=False)
    checks: tuple[Check, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        yes, no = ({c.row for c in self.checks if c.answer == answer} for answer in (YES, NO))
        if both := sorted(yes & no):
            raise InputError(
                f"The verdicts contradict each other: both yes and no for {row_list(both)}. "
                "Correct or blank one of each pair."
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
    def random(self) -> list[Check]:
        """The verdicts that make up a random sample.

        A carried one counts once the checking has reached its place, or else the rows that were
        chosen earlier would crowd an unfinished sample.
        """
        reached = self._reached()
        return [c for c in self.checks if c.design and c.decided and c.place <= reached[c.design]]

    @property
    def n_random(self) -> int:
        return len({check.row for check in self.random})

    @property
    def n_chosen(self) -> int:
        return int(self.checked.sum()) - self.n_random

    @property
    def n_unsure(self) -> int:
        return len({c.row for c in self.checks if c.answer == UNSURE and not self.checked[c.row]})

    @property
    def n_skipped(self) -> int:
        """The drawn rows that were left blank, or deleted, between answered ones.

        One long break does not count: it is where a round was left for the next.
        """
        skipped = 0
        for design, last in self._reached().items():
            drawn = [c for c in self.checks if c.design == design and c.place <= last]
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
        parts = {
            "on random rows": self.n_random,
            "on chosen rows, which teach the model but are no sample": self.n_chosen,
            "unsure": self.n_unsure,
            "still blank": len(self.waiting),
        }
        return "; ".join(f"{n:,} {kind}" for kind, n in parts.items() if n) or "none yet"

    def _reached(self) -> dict[Design, int]:
        reached = {check.design: -1 for check in self.checks if check.design}
        for check in self.checks:
            if check.design and check.answer != BLANK and not check.carried:
                reached[check.design] = max(reached[check.design], check.place)
        return reached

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
        reached = self._reached()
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
        return Review(
            self.labeled[rows], self.unlabeled[rows], tuple(c for c in moved if c.row >= 0)
        )


def check_review(review: object, s: Array) -> Review:
    """Return ``review`` if it was drawn from rows with these labels."""
    if not isinstance(review, Review):
        raise InputError(
            f"review must come from draw_review(X, s).answered(verdicts); got a "
            f"{type(review).__name__}."
        )
    if not np.array_equal(review.labeled, s == 1):
        raise InputError(
            f"The review is of a table with {counted(len(review.labeled), 'row')}, "
            f"{review.labeled.sum():,} of them labeled, and these labels differ. Pass the rows "
            "that it was drawn from, in their order."
        )
    return review


def row_list(rows: list[int]) -> str:
    """Positions as users count them: "rows 3, 8 and 12"."""
    return f"row{'s' * (len(rows) > 1)} {joined([f'{row + 1}' for row in rows])}"
