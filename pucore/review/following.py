"""Gives today's rows the keys that a review file knows them by, and says what has changed."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import counted, joined, listed, quoted
from pucore.review.history import Draw, Event, History
from pucore.review.matching import ABSENT, AMBIGUOUS, Matcher, pair_twins, stayed
from pucore.review.record import Record, Version
from pucore.review.rows import Rows, distinct_keys, remedy
from pucore.review.verdicts import YES


@dataclass(frozen=True)
class Followed:
    """The table under the record's keys. ``moved`` counts the rows that have a new number."""

    rows: Rows
    notes: tuple[str, ...] = ()
    moved: int = 0


def version_of(rows: Rows, name: str) -> Version:
    positions = np.arange(len(rows.keys))
    return Version(
        name, table_digest(rows), len(positions), positions, rows.keys, rows.labeled, rows.identity
    )


def table_digest(rows: Rows) -> str:
    """Changes with any cell that a reviewer sees, and with the order of the rows."""
    hashes = pd.util.hash_pandas_object(rows.cells, index=False).to_numpy()
    return hashlib.sha256(hashes.tobytes() + repr(list(rows.cells)).encode()).hexdigest()


def follow(record: Record, rows: Rows) -> Followed:
    """Match the rows with the newest version of the table, and what is left with older ones."""
    history, digest = record.history(), table_digest(rows)
    keys, first = np.full(len(rows.keys), -1), None
    for version in record.versions():
        if version.digest == digest:
            positions, matcher = version.positions, None
        else:
            matcher = Matcher(version.cells, rows)
            positions = _positions(version, matcher, history)
        free = (positions >= 0) & (keys[positions] < 0) & ~np.isin(version.keys, keys)
        keys[positions[free]] = version.keys[free]
        first = first or (version, positions, matcher)
        if (keys >= 0).all():
            break
    if first is None:
        return Followed(rows)
    version, positions, matcher = first
    known = int(np.sum(keys >= 0))
    if matcher and known <= len(positions) * min(len(keys) / version.length, 1) / 2:
        differing = matcher.unknown_columns()
        where = f" Its values in {listed(differing, 3)} are not this table's." * bool(differing)
        raise InputError(
            f"The review is of {quoted(version.name)}, and only {counted(known, 'row')} "
            f"of that can be identified here.{where} {remedy(rows)}"
        )
    keys[keys < 0] = distinct_keys(rows.digests[keys < 0], taken=keys[keys >= 0])
    moved = int(np.sum((positions >= 0) & (positions != version.positions)))
    notes = _changes(version, positions, matcher, moved) if matcher else ()
    return Followed(replace(rows, keys=keys), notes, moved)


def _positions(version: Version, matcher: Matcher, history: History) -> Array:
    """Among identical rows, one that was found to be positive takes a twin that is now labeled."""
    rows = matcher.rows
    if matcher.shares_too_few(version.cells.shape[1]):
        return np.full(len(version.keys), ABSENT)
    found = matcher.identified()
    earlier = np.where(version.positions < len(rows.keys), version.positions, ABSENT)
    unchanged = matcher.agreement(earlier) == 1
    if matcher.columns and unchanged[found != ABSENT].all():  # nothing has moved
        found = np.where(found == AMBIGUOUS, earlier, found)
    if np.array_equal(stayed(found, earlier, rows), found >= 0):
        return np.where(found >= 0, earlier, ABSENT)
    found = matcher.without_false_twins(found, version.cells.shape[1])
    positions, labeled = np.full(len(found), ABSENT), np.flatnonzero(version.labeled & (found >= 0))
    positions[labeled] = pair_twins(found, labeled, np.flatnonzero(rows.labeled), rows)
    finds = np.isin(version.keys, [key for key in history.entries if history.answer(key) == YES])
    rest = np.flatnonzero((found >= 0) & (positions < 0))
    rest = rest[np.lexsort((finds[rest], version.labeled[rest]))]
    free = np.argsort(rows.labeled, kind="stable")
    positions[rest] = pair_twins(found, rest, free[~np.isin(free, positions)], rows)
    return positions


def _changes(version: Version, positions: Array, matcher: Matcher, moved: int) -> tuple[str, ...]:
    here, rows = positions >= 0, matcher.rows
    gone = round(version.length * np.mean(~here)) if len(positions) == version.length else 0
    changes = {
        "added": (len(rows.keys) - version.length + gone),
        "removed or not identified": gone,
        "moved": moved,
        "corrected": np.sum(here & (matcher.agreement(positions) < 1)),
        "newly labeled": np.sum(here & ~version.labeled & rows.labeled[positions]),
        "no longer labeled": np.sum(here & version.labeled & ~rows.labeled[positions]),
    }
    said = joined([f"{counted(int(n), 'row')} {what}" for what, n in changes.items() if n > 0])
    if not said:
        return ()
    return (f"Since the review saw {quoted(version.name)}, the table has had {said}.",)


def rekeyed(history: History, theirs: Rows, ours: Rows) -> list[Event]:
    """A history's events under the keys that another record has for the same rows."""

    def renamed(keys: Array) -> Array:
        positions = theirs.positions(keys)
        absent = np.where(ours.positions(keys) >= 0, keys + 2**48, keys)  # beyond every digest
        return np.where(positions >= 0, ours.keys[positions], absent)

    events: list[Event] = []
    keys = iter(renamed(np.array([getattr(e, "key", -1) for e in history.events], int)).tolist())
    for event, key in zip(history.events, keys, strict=True):
        if not isinstance(event, Draw):
            events.append(replace(event, key=key))
        else:
            events.append(event if event.keys is None else replace(event, keys=renamed(event.keys)))
    return events
