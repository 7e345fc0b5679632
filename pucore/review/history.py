"""The events of a review: the random draws, the questions about rows, and the verdicts.

Rows are named by their keys, never by position. Events are only ever added, so an undo is one more
verdict. Which verdicts stand, and which questions are open, follows from the events.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any, TypeAlias
from uuid import uuid4

from pucore._core.arrays import Array
from pucore._core.wording import folded

YES, NO, UNSURE, BLANK = "yes", "no", "unsure", ""
DISPUTED = "disputed"  # a row has both a yes and a no
RANDOM, CHOSEN, SECOND, FIND = "random", "chosen", "second", "find"


@dataclass(frozen=True, eq=False)
class Draw:
    """A random order of the rows that could be drawn, or as much of it as a sheet records.

    The order takes one row from each stratum in turn. Any stretch of it is therefore a stratified
    random sample, and later rounds just go on down the order.

    Attributes
    ----------
    total, sizes : how many rows could be drawn, in all and by stratum. An unknown size is 0.
    parent : for a top-up, which orders rows that came later, the name of the draw before it.
    table_rows, table_digest : the table's length at the time and a digest of its rows, if known.
    keys, strata, resemblance : the whole order and each stratum's mean chance of a label, if known.
    finds : whether it only lists the rows among which a screening picks, in no random order.
    """

    name: str
    total: int
    sizes: tuple[int, ...]
    seed: int | None = None
    parent: str = ""
    table_rows: int | None = None
    table_digest: int | None = None
    keys: Array | None = field(default=None, repr=False)
    strata: Array | None = field(default=None, repr=False)
    resemblance: tuple[float, ...] = ()
    finds: bool = False

    def merged_with(self, other: "Draw") -> "Draw":
        """What two partial records of one draw say together."""
        sizes = map(max, zip_longest(self.sizes, other.sizes, fillvalue=0))
        known = {name: value for name, value in vars(self).items() if value is not None}
        known |= {"sizes": tuple(sizes), "resemblance": self.resemblance or other.resemblance}
        return replace(other, **known)


@dataclass(frozen=True)
class Question:
    """A row that was put to the reviewers: at RANDOM, as CHOSEN, for a SECOND opinion, or to FIND.

    Attributes
    ----------
    title : names the row for people, should it leave the table.
    draw, place, stratum : a random row's order, its place in that, and its stratum.
    open : False once the question has been dropped with the rest of its round.
    frame, pool : in a screening, the draw that lists the rows and how many were not yet asked.
        ``place`` then counts the rows asked before. A screening has two strata: 0 for the rows that
        it took as the likeliest, and 1 for those that it drew at random.
    """

    key: int
    title: str
    purpose: str = RANDOM
    draw: str = ""
    place: int = 0
    stratum: int = 0
    open: bool = True
    frame: str = ""
    pool: int = 0

    @property
    def slot(self) -> tuple[str, int]:
        """A later question in the same slot replaces this one."""
        return (self.draw, self.place) if self.draw else (self.purpose, self.key)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Verdict:
    """One reviewer's answer on one row. It replaces their earlier one, and BLANK withdraws that.

    Attributes
    ----------
    draw : the draw that asked for it, if any.
    settles : whether it settles a dispute, and so outranks all opinions.
    token : of two verdicts with one token the second is ignored, so sending twice is harmless.
    signed : False if its sheet named no reviewer. Such a yes does not replace a no, nor a no a yes,
        since another person may have written it.
    """

    key: int
    reviewer: str
    answer: str
    note: str = ""
    draw: str = ""
    settles: bool = False
    time: str = field(default_factory=now, compare=False)
    token: str = field(default_factory=lambda: uuid4().hex, compare=False)
    signed: bool = True


Event: TypeAlias = Draw | Question | Verdict


class History:
    """The events so far, indexed so that adding one costs the same however many came before."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = []
        self.draws: dict[str, Draw] = {}
        self.questions: dict[tuple[str, int], Question] = {}
        self.verdicts: dict[int, list[Verdict]] = {}
        self.tokens: set[str] = set()
        self.answered: set[int] = set()
        self.by_reviewer: dict[str, dict[int, Verdict]] = defaultdict(dict)  # the latest last
        self._answers: dict[int, str] = {}
        self._slots: dict[int, dict[tuple[str, int], int]] = defaultdict(dict)
        self._waiting: dict[tuple[str, int], int] = {}
        self.add(events)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Draw):
                self.draws[event.name] = self.draws.get(event.name, event).merged_with(event)
            elif isinstance(event, Question):
                if replaced := self.questions.get(event.slot):
                    del self._slots[replaced.key][event.slot]
                self.questions[event.slot] = event
                self._slots[event.key][event.slot] = len(self.events)
            elif event.token in self.tokens:
                continue
            else:
                self._add_verdict(event)
            self.events.append(event)
            if not isinstance(event, Draw):
                self._update_row(event.key)

    def _add_verdict(self, verdict: Verdict) -> None:
        self.tokens.add(verdict.token)
        self.verdicts.setdefault(verdict.key, []).append(verdict)
        if not verdict.settles:
            self.by_reviewer[verdict.reviewer].pop(verdict.key, None)
            if verdict.answer != BLANK:
                self.by_reviewer[verdict.reviewer][verdict.key] = verdict

    def _update_row(self, key: int) -> None:
        """Work out which answer stands on a row, and which of its questions still wait for one."""
        opinions, settled = self.opinions(key), self.settlement(key)
        given = {verdict.answer for verdict in ([settled] if settled else opinions)}
        clearest = next((answer for answer in (YES, NO, UNSURE) if answer in given), BLANK)
        self._answers[key] = DISPUTED if {YES, NO} <= given else clearest
        (self.answered.add if given else self.answered.discard)(key)
        for slot, order in self._slots[key].items():
            needed = 2 if self.questions[slot].purpose == SECOND else 1
            if self.questions[slot].open and not settled and len(opinions) < needed:
                self._waiting[slot] = order
            else:
                self._waiting.pop(slot, None)

    @property
    def has_screening(self) -> bool:
        return any(draw.finds for draw in self.draws.values())

    def opinions(self, key: int) -> list[Verdict]:
        """The verdicts that stand on a row, in the order in which their reviewers first gave one.

        Whoever a draw asked is the first, even if a second opinion's sheet came back sooner.
        """
        given = [verdict for verdict in self.verdicts.get(key, ()) if not verdict.settles]
        standing = {v.reviewer: list[Verdict]() for v in sorted(given, key=lambda v: not v.draw)}
        for new in given:
            opposite = [v for v in standing[new.reviewer] if {v.answer, new.answer} == {YES, NO}]
            standing[new.reviewer] = [new] if new.signed else [*opposite, new]
        return [verdict for own in standing.values() for verdict in own if verdict.answer != BLANK]

    def settlement(self, key: int) -> Verdict | None:
        rulings = [verdict for verdict in self.verdicts.get(key, ()) if verdict.settles]
        return rulings[-1] if rulings and rulings[-1].answer != BLANK else None

    def answer(self, key: int) -> str:
        """The answer that stands: yes, no, disputed, unsure, or blank."""
        return self._answers.get(key, BLANK)

    def keys_with(self, answer: str) -> list[int]:
        return [key for key, standing in self._answers.items() if standing == answer]

    def spelling_of(self, reviewer: str) -> str:
        """The name as the history has it, if it differs only in letter case or spacing."""
        return next((n for n in list(self.by_reviewer) if folded(n) == folded(reviewer)), reviewer)

    def renaming(self, old: str, new: str) -> list[Verdict]:
        """The verdicts that give one name's answers to another, where that has none of its own."""
        verdicts = []
        for key, verdict in self.by_reviewer.get(old, {}).items() if old != new else ():
            verdicts.append(Verdict(key, old, BLANK))
            if all(other.reviewer != new or other.settles for other in self.verdicts[key]):
                verdicts.append(replace(verdict, reviewer=new, token=uuid4().hex))
        return verdicts

    def questions_about(self, key: int) -> list[Question]:
        return [self.questions[slot] for slot in self._slots.get(key, ())]

    def waiting(self) -> list[Question]:
        """The questions that have no answer yet, in the order in which to check them."""
        return [self.questions[s] for s in sorted(self._waiting, key=self._waiting.__getitem__)]

    def answered_for(self, question: Question) -> bool:
        """Whether anyone answered because this draw asked, and not for some other reason."""
        return any(verdict.draw == question.draw for verdict in self.verdicts.get(question.key, ()))

    def new_verdict(self, key: int, reviewer: str, answer: str, **more: Any) -> Verdict:
        """A verdict for the draw that waits for this row, if one does. It is not yet added."""
        draws = (q.draw for q in self.questions_about(key) if q.draw and not self.answer(key))
        return Verdict(key, reviewer, answer, draw=next(draws, ""), **more)
