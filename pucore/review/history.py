"""All that has happened in a review: the draws, the rows asked about, and every answer.

Rows are named by their keys, never by position. Events are only ever added, so an undo is one
more entry. What stands, and what is waiting, follows from them.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, TypeAlias
from uuid import uuid4

from pucore._core.arrays import Array
from pucore._core.wording import folded
from pucore.review.view import BLANK, DISPUTED, NO, UNSURE, YES

RANDOM, CHOSEN, SECOND, FIND = "random", "chosen", "second", "find"


@dataclass(frozen=True, eq=False)
class Draw:
    """A random order of the rows that could be drawn, or as much as a sheet tells of it.

    Attributes
    ----------
    name, seed, sizes, parent : as in a design. A stratum that no sheet shows has the size 0.
    total : the number of rows that could be drawn.
    table_rows, table_digest : the length of the table then and a digest of its rows, if known.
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

    def with_more(self, other: "Draw") -> "Draw":
        """What two accounts of one draw say together."""
        sizes = [0] * max(len(self.sizes), len(other.sizes))
        for stratum, size in (*enumerate(self.sizes), *enumerate(other.sizes)):
            sizes[stratum] = max(sizes[stratum], size)
        known = {name: value for name, value in vars(self).items() if value is not None}
        known |= {"sizes": tuple(sizes), "resemblance": self.resemblance or other.resemblance}
        return replace(other, **known)


@dataclass(frozen=True)
class Ask:
    """A row that was put to the reviewers: at RANDOM, as CHOSEN, for a SECOND opinion, or to FIND.

    ``title`` names the row for people, should it leave the table. An ask that is not ``open`` was
    dropped with the rest of its round. An ask to FIND has a ``frame`` in place of a draw, a
    ``pool`` and a ``place`` as a turn has, and the ``stratum`` 1 if it is a random row.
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
        """A later ask in the same slot replaces this one."""
        return (self.draw, self.place) if self.draw else (self.purpose, self.key)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Entry:
    """One reviewer's answer on one row. It replaces their earlier one, and BLANK withdraws that.

    ``draw`` names the draw that asked, if any. An entry that ``settles`` outranks all opinions.
    Of two entries with one ``token`` the second is ignored, so that sending twice is harmless.
    """

    key: int
    reviewer: str
    answer: str
    note: str = ""
    draw: str = ""
    settles: bool = False
    time: str = field(default_factory=now)
    token: str = field(default_factory=lambda: uuid4().hex)


Event: TypeAlias = Draw | Ask | Entry


class History:
    """The events so far, indexed so that adding one costs the same however many came before."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = []
        self.draws: dict[str, Draw] = {}
        self.asks: dict[tuple[str, int], Ask] = {}
        self.entries: dict[int, list[Entry]] = {}
        self.tokens: set[str] = set()
        self.answered: set[int] = set()
        self.by_reviewer: dict[str, dict[int, Entry]] = defaultdict(dict)  # the latest last
        self._slots: dict[int, dict[tuple[str, int], int]] = defaultdict(dict)
        self._waiting: dict[tuple[str, int], int] = {}
        self.add(events)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Draw):
                self.draws[event.name] = self.draws.get(event.name, event).with_more(event)
            elif isinstance(event, Ask):
                if replaced := self.asks.get(event.slot):
                    del self._slots[replaced.key][event.slot]
                self.asks[event.slot] = event
                self._slots[event.key][event.slot] = len(self.events)
            elif event.token in self.tokens:
                continue
            else:
                self._add_entry(event)
            self.events.append(event)
            if not isinstance(event, Draw):
                self._note_waiting(event.key)

    def _add_entry(self, entry: Entry) -> None:
        self.tokens.add(entry.token)
        self.entries.setdefault(entry.key, []).append(entry)
        if not entry.settles:
            self.by_reviewer[entry.reviewer].pop(entry.key, None)
            if entry.answer != BLANK:
                self.by_reviewer[entry.reviewer][entry.key] = entry

    def _note_waiting(self, key: int) -> None:
        opinions, settled = self.opinions(key), self.settlement(key)
        (self.answered.add if opinions or settled else self.answered.discard)(key)
        for slot, turn in self._slots[key].items():
            ask = self.asks[slot]
            if ask.open and not settled and len(opinions) < 1 + (ask.purpose == SECOND):
                self._waiting[slot] = turn
            else:
                self._waiting.pop(slot, None)

    @property
    def screened(self) -> bool:
        return any(draw.finds for draw in self.draws.values())

    def opinions(self, key: int) -> list[Entry]:
        """Each reviewer's latest answer on a row, in the order in which they first gave one.

        Whoever a draw asked is the first, even if a second opinion's sheet came back sooner.
        """
        given = [entry for entry in self.entries.get(key, ()) if not entry.settles]
        latest = {e.reviewer: e for e in (*(e for e in given if e.draw), *given)}
        return [entry for entry in latest.values() if entry.answer != BLANK]

    def settlement(self, key: int) -> Entry | None:
        rulings = [entry for entry in self.entries.get(key, ()) if entry.settles]
        return rulings[-1] if rulings and rulings[-1].answer != BLANK else None

    def answer(self, key: int) -> str:
        """The verdict that stands: yes, no, disputed, unsure, or blank."""
        if settled := self.settlement(key):
            return settled.answer
        given = {entry.answer for entry in self.opinions(key)}
        if {YES, NO} <= given:
            return DISPUTED
        return next((answer for answer in (YES, NO, UNSURE) if answer in given), BLANK)

    def spelling_of(self, reviewer: str) -> str:
        """The name as the history has it, if it differs only in letter case or spacing."""
        return next((n for n in list(self.by_reviewer) if folded(n) == folded(reviewer)), reviewer)

    def renaming(self, old: str, new: str) -> list[Entry]:
        """The entries that give one name's answers to another, where that has none of its own."""
        entries = []
        for key, entry in self.by_reviewer.get(old, {}).items() if old != new else ():
            entries.append(Entry(key, old, BLANK))
            if all(other.reviewer != new or other.settles for other in self.entries[key]):
                entries.append(replace(entry, reviewer=new, token=uuid4().hex))
        return entries

    def asks_of(self, key: int) -> list[Ask]:
        return [self.asks[slot] for slot in self._slots.get(key, ())]

    def waiting(self) -> list[Ask]:
        """The asks that have no answer yet, in the order in which to check them."""
        return [self.asks[slot] for slot in sorted(self._waiting, key=self._waiting.__getitem__)]

    def answered_for(self, ask: Ask) -> bool:
        """Whether anyone answered because this draw asked, and not for some other reason."""
        return any(entry.draw == ask.draw for entry in self.entries.get(ask.key, ()))

    def entry(self, key: int, reviewer: str, answer: str, **more: Any) -> Entry:
        """An answer to the draw that waits for this row, if one does."""
        draws = (ask.draw for ask in self.asks_of(key) if ask.draw and not self.answer(key))
        return Entry(key, reviewer, answer, draw=next(draws, ""), **more)
