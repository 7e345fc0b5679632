"""The review file: a history, the question asked, and each version of the table, in SQLite.

Rows are only ever inserted. Each write is one transaction that is on the disk before it returns,
and several processes may write at once.
"""

import io
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError
from pucore._core.files import write_file
from pucore._core.wording import quoted
from pucore.review.history import Ask, Draw, Entry, Event, History, now

FORMAT = 1
SUFFIX = ".review"
_SIGNATURE, _APPLICATION = b"SQLite format 3\0", int.from_bytes(b"PUrv")
_WAIT_SECONDS = 30
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE settings (id INTEGER PRIMARY KEY, time TEXT, json TEXT);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, time TEXT, name TEXT, digest TEXT, length INTEGER,
    positions BLOB, keys BLOB, labeled BLOB, cells BLOB, file BLOB
);
CREATE TABLE draws (id INTEGER PRIMARY KEY, json TEXT, keys BLOB, strata BLOB);
CREATE TABLE asks (
    id INTEGER PRIMARY KEY, key INTEGER, title TEXT, purpose TEXT, draw TEXT, place INTEGER,
    stratum INTEGER, open INTEGER, frame TEXT, pool INTEGER
);
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY, key INTEGER, reviewer TEXT, answer TEXT, note TEXT, draw TEXT,
    settles INTEGER, time TEXT, token TEXT UNIQUE
);
"""


@dataclass(frozen=True, eq=False)
class Version:
    """A table of ``length`` rows as the review saw it, or just its rows at ``positions``."""

    name: str
    digest: str
    length: int
    positions: Array = field(repr=False)
    keys: Array = field(repr=False)
    labeled: Array = field(repr=False)
    cells: pd.DataFrame = field(repr=False)


def is_review_file(start: bytes) -> bool:
    return start.startswith(_SIGNATURE)


class Record:
    """A review in the file at ``path``, or with no path in memory. Threads may share one."""

    def __init__(self, path: Path | None = None, content: bytes | None = None) -> None:
        """Open a file that exists. In memory, start from the ``content`` of one, or empty."""
        self.path, self.lock = path, threading.RLock()
        self._history, self._seen = History(), dict.fromkeys(("draws", "asks", "verdicts"), 0)
        self._memory = None if path else sqlite3.connect(":memory:", check_same_thread=False)
        with self._connected() as database:
            if content is not None:
                database.deserialize(content)
            elif path is None:
                database.executescript(_SCHEMA)
            kind, version = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
        if kind != _APPLICATION:
            raise InputError(f"{self._name()} is no review of pucore's. Choose another file.")
        if version > FORMAT:
            raise InputError(
                f"{self._name()} has format {version}, and this pucore reads format {FORMAT}. "
                "Upgrade pucore."
            )

    def move_to(self, path: Path) -> None:
        """Go from memory to a new file, which only its owner may read. It appears whole or not."""
        with self.lock:
            if path.exists():
                raise InputError(f"Cannot write {path}: it exists already. Choose another name.")
            write_file(path, self.to_bytes(), mode=0o600)
            self.path, self._memory = path, None

    def to_bytes(self) -> bytes:
        with self._connected() as database:
            return database.serialize()

    def history(self) -> History:
        """The history, with whatever anyone has written since the last call."""
        with self._connected() as database:
            database.execute("BEGIN")  # all three tables as of one moment
            for table, last in self._seen.items():
                query = f"SELECT * FROM {table} WHERE id > ? ORDER BY id"
                for number, *values in database.execute(query, (last,)).fetchall():
                    self._history.add([_event(table, values)])
                    self._seen[table] = number
        return self._history

    def add(self, events: Iterable[Event]) -> None:
        """Store all of the events, or none."""
        with self._connected() as database:
            database.execute("BEGIN IMMEDIATE")
            for event in events:
                table, values = _stored(event)
                marks = ", ".join("?" * len(values))
                database.execute(f"INSERT OR IGNORE INTO {table} VALUES (NULL, {marks})", values)

    def settings(self) -> dict[str, Any]:
        """How the table was read, the question asked and the review's aim, as last stored."""
        with self._connected() as database:
            last = database.execute("SELECT json FROM settings ORDER BY id DESC").fetchone()
            return json.loads(last[0]) if last else {}

    def keep_settings(self, settings: dict[str, Any]) -> None:
        """Store these, beside the earlier settings of other names."""
        earlier = self.settings()
        if json.loads(text := json.dumps(earlier | settings)) != earlier:
            with self._connected() as database:
                database.execute("INSERT INTO settings VALUES (NULL, ?, ?)", (now(), text))

    def versions(self) -> Iterator[Version]:
        """The newest first. Each is read only when it is reached."""
        with self._connected() as database:
            numbers = database.execute("SELECT id FROM versions ORDER BY id DESC").fetchall()
        for number in numbers:
            with self._connected() as database:
                name, digest, length, positions, keys, labeled, cells = database.execute(
                    "SELECT name, digest, length, positions, keys, labeled, cells FROM versions "
                    "WHERE id = ?",
                    number,
                ).fetchone()
                arrays = _numbers(positions), _numbers(keys), np.frombuffer(labeled, bool)
                typed = pd.read_parquet(io.BytesIO(cells)).astype(TEXT)
            yield Version(name, digest, length, *arrays, typed)

    def keep_version(self, version: Version, file: bytes | None) -> None:
        """Store a table's rows, and the ``file`` that they were read from."""
        arrays = _blob(version.positions), _blob(version.keys), version.labeled.tobytes()
        cells = version.cells.to_parquet(index=False, compression="zstd")
        with self._connected() as database:
            values = now(), version.name, version.digest, version.length, *arrays, cells, file
            database.execute(f"INSERT INTO versions VALUES (NULL{', ?' * len(values)})", values)

    def latest(self, column: str) -> Any:
        """The newest version's "name", "digest", "file" or "length(file)"; None if it has none."""
        with self._connected() as database:
            last = database.execute(f"SELECT {column} FROM versions ORDER BY id DESC").fetchone()
        return last and last[0]

    def extract(self) -> "Record":
        """A small copy in memory, whose tables hold only the rows that were asked about."""
        small, history = Record(), self.history()
        asked = {ask.key for ask in history.asks.values()}
        for version in list(self.versions())[::-1]:
            rows = np.flatnonzero(np.isin(version.keys, list(asked)))
            part = {name: getattr(version, name)[rows] for name in ("positions", "keys", "labeled")}
            small.keep_version(replace(version, **part, cells=version.cells.iloc[rows]), None)
        small.keep_settings(self.settings())
        small.add(
            replace(event, keys=None, strata=None) if isinstance(event, Draw) else event
            for event in history.events
        )
        return small

    def _name(self) -> str:
        return quoted(self.path.name) if self.path else "The review"

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """A connection whose transaction is committed at the end, or undone on any error."""
        try:
            with self.lock:
                if self.path is None:
                    assert self._memory is not None
                    with self._memory as database:
                        yield database
                    return
                address = f"{self.path.resolve().as_uri()}?mode=rw"
                with closing(sqlite3.connect(address, _WAIT_SECONDS, uri=True)) as file, file:
                    file.execute("PRAGMA synchronous = EXTRA")
                    yield file
        except sqlite3.OperationalError as error:
            raise InputError(f"{self._name()} {_trouble(error)} What it held is kept.") from error
        except (sqlite3.DatabaseError, OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self._name()} is damaged or cut short. Use another copy, or its sheets."
            ) from error


def _trouble(error: sqlite3.Error) -> str:
    code = error.sqlite_errorcode & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return "cannot be written: the disk is full or failing. Free some space, and try again."
    if code == sqlite3.SQLITE_BUSY:
        return "is locked by another program. Close that, and try again."
    return f"cannot be used: {error}. Check that it is still there, and that you may write to it."


def _blob(numbers: Array | None) -> bytes | None:
    return None if numbers is None else numbers.astype("<i8").tobytes()


def _numbers(blob: bytes) -> Array:
    return np.frombuffer(blob, "<i8")


def _stored(event: Event) -> tuple[str, tuple[Any, ...]]:
    if isinstance(event, Draw):
        plain = {name: v for name, v in vars(event).items() if name not in ("keys", "strata")}
        return "draws", (json.dumps(plain), _blob(event.keys), _blob(event.strata))
    return "asks" if isinstance(event, Ask) else "verdicts", astuple(event)


def _event(table: str, values: list[Any]) -> Event:
    if table != "draws":
        return Ask(*values) if table == "asks" else Entry(*values)
    plain = json.loads(values[0])
    plain |= {name: tuple(plain[name]) for name in ("sizes", "resemblance")}
    keys, strata = (None if blob is None else _numbers(blob) for blob in values[1:])
    return Draw(**plain, keys=keys, strata=strata)
