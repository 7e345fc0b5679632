"""Tracks changes to a table: gives its rows the keys that a review file knows them by."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import Note, counted, joined, listed, private, quoted
from pucore.records.review_file import ReviewFile, TableVersion
from pucore.records.table_rows import TableRows, distinct_keys, unmatched_advice
from pucore.review.history import NO, YES, Event, History, Question, Verdict
from pucore.review.keys import KeyedRows
from pucore.tables.matching.row_matcher import ABSENT, AMBIGUOUS, RowMatcher, pair_duplicates

ADDED, UNLABELED = "added", "no longer labeled"
_MOST_UNLABELED, _SLIPS = 0.2, 2  # a share of the labels, and a number of rows that proves nothing
_MOST_MISSED = 1 / 3  # of the positives, by a reviewer who answers the same question
_NEW_REVIEW = (
    "So these labels answer another question. Begin a new review, or use the table, the label "
    "column and the values that this one was drawn with."
)


class OtherLabelsError(InputError):
    """A review has this table's rows, but its verdicts are about other labels."""


@dataclass(frozen=True)
class TrackedTable:
    """The table under the record's keys, and how many rows have had each kind of change.

    ``name``, ``digest`` and ``columns`` are those of the table that the record had.
    """

    rows: TableRows
    name: str = ""
    digest: str | None = None
    columns: tuple[str, ...] = ()
    changes: Mapping[str, int] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        said = joined([f"{counted(n, 'row')} {what}" for what, n in self.changes.items()])
        saw = private(quoted(self.name), "it")
        return [Note("Since the review saw ", saw, f", the table has had {said}.")] if said else []


def track_rows(record: ReviewFile, rows: TableRows) -> TrackedTable:
    """Match the rows with the newest version of the table, and what is left with older ones."""
    history = record.history()
    keys, first = np.full(len(rows.keys), -1), None
    for version in record.versions():
        if version.digest == rows.version_digest or not len(version.keys):
            positions, matcher = version.positions, None
        else:
            matcher = RowMatcher(version.cells, rows)
            positions = _positions(version, rows, matcher, history)
        free = (positions >= 0) & (keys[positions] < 0) & ~np.isin(version.keys, keys)
        keys[positions[free]] = version.keys[free]
        first = first or (version, positions, matcher)
        if (keys >= 0).all():
            break
    if first is None:
        return TrackedTable(rows)
    version, positions, matcher = first
    known = int(np.sum(keys >= 0))
    if matcher and known <= len(positions) * min(len(keys) / version.length, 1) / 2:
        differing = matcher.unknown_columns()
        where = f" Its values in {listed(differing, 3)} are not this table's." if differing else ""
        raise InputError(
            f"The review is of {quoted(version.name)}, and only {counted(known, 'row')} "
            f"of that can be identified here.{where} {unmatched_advice(rows)}"
        )
    keys[keys < 0] = distinct_keys(rows.digests[keys < 0], taken=keys[keys >= 0])
    rows = replace(rows, keys=keys)
    if len(positions) == version.length:
        # Labels that were added after a draw are left out here: an older copy lacks them too.
        drawable = [draw.keys for draw in history.draws.values() if draw.keys is not None]
        later = np.isin(version.keys, np.concatenate([list(history.verdicts), *drawable]))
        labels = positions[version.labeled & ~later & (positions >= 0)]
        _check_taken_away(int(np.sum(~rows.labeled[labels])), len(labels))
    else:
        check_same_labels(history, rows)
    changes = _changes(version, positions, matcher, rows)
    return TrackedTable(rows, version.name, version.digest, tuple(version.cells.columns), changes)


def _check_taken_away(taken: int, labels: int) -> None:
    if taken > max(_SLIPS, _MOST_UNLABELED * labels):
        raise OtherLabelsError(
            f"Of the {labels:,} rows that had a label when the review was drawn, {taken:,} have "
            f"none here. {_NEW_REVIEW}"
        )


def check_same_labels(history: History, rows: TableRows) -> None:
    """Refuse a table whose labels mark another kind of positive than the verdicts do.

    A sheet or a browser's copy lacks the labeled rows. So this goes by their number, and by the
    verdicts on the rows that have been labeled since, most of which should be yes.
    """
    draws = [draw for draw in history.draws.values() if not draw.parent]
    if then := [d.table_rows - d.total for d in draws if d.table_rows == len(rows.keys)]:
        _check_taken_away(min(then) - int(np.sum(~rows.unlabeled)), min(then))
    located = rows.located(history.verdicts)
    said = [history.answer(key) for key, row in located if row >= 0 and rows.labeled[row]]
    if said.count(NO) > max(_SLIPS, _MOST_MISSED * len(said)):
        raise OtherLabelsError(
            f"The review says no for {said.count(NO):,} of the {len(said):,} checked rows that "
            f"are labeled positive here. {_NEW_REVIEW}"
        )


def _positions(
    version: TableVersion, rows: TableRows, matcher: RowMatcher, history: History
) -> Array:
    """Among equal rows, one that was found to be positive is paired with one that is labeled."""
    if matcher.shares_too_few(version.cells.shape[1]):
        return np.full(len(version.keys), ABSENT)
    found = matcher.identified()
    earlier = np.where(version.positions < len(rows.keys), version.positions, ABSENT)
    unchanged = matcher.agreement(earlier) == 1
    if matcher.columns and unchanged[found != ABSENT].all():  # nothing has moved
        found = np.where(found == AMBIGUOUS, earlier, found)
    if np.array_equal(rows.still_in_place(found, earlier), found >= 0):
        return np.where(found >= 0, earlier, ABSENT)
    found = matcher.without_false_duplicates(found, version.cells.shape[1])
    positions, labeled = np.full(len(found), ABSENT), np.flatnonzero(version.labeled & (found >= 0))
    positions[labeled] = pair_duplicates(found, labeled, np.flatnonzero(rows.labeled), rows)
    finds = np.isin(version.keys, history.keys_with(YES))
    rest = np.flatnonzero((found >= 0) & (positions < 0))
    rest = rest[np.lexsort((finds[rest], version.labeled[rest]))]
    free = np.argsort(rows.labeled, kind="stable")
    positions[rest] = pair_duplicates(found, rest, free[~np.isin(free, positions)], rows)
    return positions


def _changes(
    version: TableVersion, positions: Array, matcher: RowMatcher | None, rows: TableRows
) -> dict[str, int]:
    here = positions >= 0
    gone = np.sum(~here) if len(positions) == version.length else 0
    changes = {
        ADDED: len(rows.keys) - version.length + gone,
        "removed or not identified": gone,
        "moved": np.sum(here & (positions != version.positions)),
        "corrected": np.sum(here & (matcher.agreement(positions) < 1)) if matcher else 0,
        "newly labeled": np.sum(here & ~version.labeled & rows.labeled[positions]),
        UNLABELED: np.sum(here & version.labeled & ~rows.labeled[positions]),
    }
    return {what: int(n) for what, n in changes.items() if n > 0}


def rekeyed(events: Sequence[Event], theirs: KeyedRows, ours: TableRows) -> Iterator[Event]:
    """Another review's events, under the keys that this one has for the same rows."""

    def renamed(keys: Array) -> Array:
        positions = theirs.positions(keys)
        absent = np.where(ours.positions(keys) >= 0, keys + 2**48, keys)  # beyond every digest
        return np.where(positions >= 0, ours.keys[positions], absent)

    keys = renamed(np.array([getattr(event, "key", -1) for event in events], int)).tolist()
    for event, (key, row) in zip(events, ours.located(keys), strict=True):
        if isinstance(event, Verdict):
            yield replace(event, key=key)
        elif isinstance(event, Question):
            yield replace(event, key=key, title=event.title or ours.title(row))
        elif event.keys is None:
            yield event
        else:  # a draw on an array has no digest
            digest = ours.digest() if event.table_digest is None else event.table_digest
            yield replace(event, keys=renamed(event.keys), table_digest=digest)
