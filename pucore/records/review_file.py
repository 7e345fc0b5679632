"""The review file: a history, the question asked, and each version of the table, in SQLite.

Events are only ever added. Each write is one transaction that is on the disk before it returns, and
several processes may write at once.
"""

import io
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError
from pucore._core.files import write_file
from pucore._core.wording import folded, quoted
from pucore.records.old_formats import reviewer_without_suffix
from pucore.records.table_rows import TableRows
from pucore.review.history import Draw, Event, History, Question, Verdict, now

FORMAT = 1
SUFFIX = ".review"
UNSIGNED = "the sheet "  # and its file name: what stands for the reviewer of an unsigned sheet
_SIGNATURE, _APPLICATION = b"SQLite format 3\0", int.from_bytes(b"PUrv")
_WAIT_SECONDS = 60
_IDENTITY = {"draws": "json", "asks": "key, purpose, open", "verdicts": "token"}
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
class TableVersion:
    """A table of ``length`` rows as the review saw it, or just its rows at ``positions``."""

    name: str
    digest: str
    length: int
    positions: Array = field(repr=False)
    keys: Array = field(repr=False)
    labeled: Array = field(repr=False)
    cells: pd.DataFrame = field(repr=False)

    @classmethod
    def of(cls, rows: TableRows, name: str) -> "TableVersion":
        positions = np.arange(len(rows.keys))
        cells = rows.shown.drop(columns=rows.label, errors="ignore")
        return cls(name, rows.version_digest, len(cells), positions, rows.keys, rows.labeled, cells)

    def part(self, rows: Array) -> "TableVersion":
        arrays = {name: getattr(self, name)[rows] for name in ("positions", "keys", "labeled")}
        return replace(self, **arrays, cells=self.cells.iloc[rows])

    def differences_from(self, later: "TableVersion") -> "TableVersion":
        """Only the rows that a later version lacks or has otherwise, in the columns that it has."""
        names = {folded(name): name for name in later.cells.columns}
        cells = self.cells[[name for name in self.cells.columns if folded(name) in names]]
        at = pd.Index(later.keys).get_indexer(pd.Index(self.keys))
        differs = at < 0
        for name, column in cells.items():
            theirs = later.cells[names[folded(str(name))]].iloc[at[at >= 0]]
            differs[at >= 0] |= np.asarray(column[at >= 0].array != theirs.array)
        return replace(self, cells=cells).part(np.flatnonzero(differs))


def stored_reviewer(name: str) -> dict[str, Any]:
    """A verdict's ``reviewer`` and ``signed``, from the one column that sheets and files have."""
    return {"reviewer": reviewer_without_suffix(name), "signed": not name.startswith(UNSIGNED)}


def is_review_file(start: bytes) -> bool:
    return start.startswith(_SIGNATURE)


class ReviewFile:
    """A review in the file at ``path``, or with no path in memory. Threads may share one.

    ``restored`` counts the events that were written again, after an older copy replaced the file.
    """

    def __init__(self, path: Path | None = None, content: bytes | None = None) -> None:
        """Open a file that exists. In memory, start from the ``content`` of one, or empty."""
        self.path, self.lock, self.restored = path, threading.RLock(), 0
        self._history, self._seen = History(), dict[str, tuple[Any, ...]]()
        self._memory = None if path else sqlite3.connect(":memory:", check_same_thread=False)
        self._writing: sqlite3.Connection | None = None
        with self._connected() as database:
            if content is not None:  # the two bytes turn off WAL mode, which needs a file on a disk
                database.deserialize(content[:18] + b"\1\1" + content[20:])
            elif path is None:
                database.executescript(_SCHEMA)
            database.execute("BEGIN")
            kind, version, page, check = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_size", "quick_check")
            )
            # SQLite fills a last page that is cut short with zeros, and says nothing.
            if check != "ok" or (path.stat().st_size if path else len(content or b"")) % page:
                raise sqlite3.DatabaseError(check)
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
            write_file(path, self.to_bytes(), mode=0o600, replace="nothing")
            self.path, self._memory = path, None

    def to_bytes(self) -> bytes:
        with self._connected() as database:
            return database.serialize()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """No other program writes meanwhile, and an error undoes all that was written within."""
        with self.lock, ExitStack() as stack:
            if self._writing:
                yield
                return
            history, length, seen = self._history, len(self._history.events), dict(self._seen)
            try:
                with self._explained():
                    self._writing = self._connect(stack)
                    self._writing.execute("BEGIN IMMEDIATE")
                yield
                with self._explained():
                    self._writing.commit()
            except BaseException:
                self._history, self._seen = History(history.events[:length]), seen
                raise
            finally:
                self._writing = None

    def history(self) -> History:
        """The history, with whatever anyone has written since the last call."""
        with self.lock:
            if not self._read_on():
                self._restore()
            return self._history

    def _read_on(self) -> bool:
        """Read the new events, unless the file no longer has the last ones that were read."""
        with self._connected() as database:
            if not database.in_transaction:
                database.execute("BEGIN")  # all three tables as of one moment
            for table, last in self._seen.items():
                query = f"SELECT id, {_IDENTITY[table]} FROM {table} WHERE id = ?"
                if database.execute(query, last[:1]).fetchone() != last:
                    return False
            for table, columns in _IDENTITY.items():
                query = f"SELECT * FROM {table} WHERE id > ? ORDER BY id"
                if rows := database.execute(query, self._seen.get(table, (0,))[:1]).fetchall():
                    self._history.add([_event(table, row[1:]) for row in rows])
                    query = f"SELECT id, {columns} FROM {table} ORDER BY id DESC"
                    self._seen[table] = database.execute(query).fetchone()
        return True

    def _restore(self) -> None:
        """Write again what the file has lost, since an older copy of it was put back."""
        with self.transaction():
            known, self._history, self._seen = self._history, History(), {}
            there = self.history()
            if there.draws and known.draws and not there.draws.keys() & known.draws.keys():
                raise InputError(f"{self._name()} now holds another review. Put this one back.")
            lost: list[Event] = [d for name, d in known.draws.items() if name not in there.draws]
            lost += [q for slot, q in known.questions.items() if there.questions.get(slot) != q]
            lost += [
                e for e in known.events if isinstance(e, Verdict) and e.token not in there.tokens
            ]
            self.add(lost)
        self.restored += len(lost)

    def add(self, events: Iterable[Event]) -> None:
        """Store all of the events, or none."""
        with self.transaction():
            stored = list(map(_stored, events))
            self.history()  # whatever the file has lost goes in first
            with self._connected() as database:
                for table, values in stored:
                    query = f"INSERT OR IGNORE INTO {table} VALUES (NULL{', ?' * len(values)})"
                    database.execute(query, values)
            self.history()

    def settings(self) -> dict[str, Any]:
        """How the table was read, the question asked and the review's aim, as last stored."""
        with self._connected() as database:
            last = database.execute("SELECT json FROM settings ORDER BY id DESC").fetchone()
            return json.loads(last[0]) if last else {}

    def keep_settings(self, settings: dict[str, Any]) -> None:
        """Store these, beside the earlier settings of other names."""
        with self.lock:
            earlier = self.settings()
            if json.loads(text := json.dumps(earlier | settings)) != earlier:
                with self._connected() as database:
                    database.execute("INSERT INTO settings VALUES (NULL, ?, ?)", (now(), text))

    def versions(self) -> Iterator[TableVersion]:
        """The table's versions, the newest first. Earlier ones hold only the rows that differ."""
        query = "SELECT name, digest, length, positions, keys, labeled, cells FROM versions"
        with self._connected() as database:
            return iter([_version(*row) for row in database.execute(f"{query} ORDER BY id DESC")])

    def keep_version(self, version: TableVersion, file: bytes | None) -> None:
        """Store a table's rows and its ``file``. A column that it lacks leaves the whole review."""
        with self.transaction(), self._connected() as database:
            earlier = list(self.versions())
            times = [time for (time,) in database.execute("SELECT time FROM versions ORDER BY id")]
            parts = [old.differences_from(version) for old in earlier]
            if parts and parts[0].cells.shape[1] < earlier[0].cells.shape[1]:
                # A row's title may quote the column that has gone.
                title = "rtrim(substr(title, 1, instr(title, '“') - 1), ' (')"
                self.history()
                database.execute(f"UPDATE asks SET title = {title} WHERE instr(title, '“')")
                self._history, self._seen = History(), {}
            database.execute("DELETE FROM versions")
            for time, part in zip([*times, now()], [*parts[::-1], version], strict=True):
                if part is version or len(part.keys):
                    values = time, *_version_values(part), file if part is version else None
                    marks = ", ?" * len(values)
                    database.execute(f"INSERT INTO versions VALUES (NULL{marks})", values)

    def latest(self, column: str) -> Any:
        """A column of the newest version, such as "name" or "length(file)"; None if it has none."""
        with self._connected() as database:
            last = database.execute(f"SELECT {column} FROM versions ORDER BY id DESC").fetchone()
        return last and last[0]

    def small_copy(self) -> "ReviewFile":
        """A small copy in memory, whose tables hold only the rows that were asked about."""
        small, history = ReviewFile(), self.history()
        asked = [question.key for question in history.questions.values()]
        for version in list(self.versions())[::-1]:
            small.keep_version(version.part(np.flatnonzero(np.isin(version.keys, asked))), None)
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
        with self.lock, self._explained(), ExitStack() as stack:
            yield self._writing or self._connect(stack)

    def _connect(self, stack: ExitStack) -> sqlite3.Connection:
        if self.path:
            file = sqlite3.connect(address_of(self.path.resolve()), _WAIT_SECONDS, uri=True)
            stack.enter_context(closing(file))
            file.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
        database = stack.enter_context(self._memory or file)
        database.execute("PRAGMA secure_delete = ON")
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except sqlite3.OperationalError as error:
            raise InputError(f"{self._name()} {_trouble(error)} What it held is kept.") from error
        except (sqlite3.DatabaseError, OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self._name()} is damaged or cut short. Use another copy, or its sheets."
            ) from error


def address_of(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so that of a Windows network path is part of the path."""
    return f"file:///{quote(os.fsencode(path.as_posix().removeprefix('/')), safe='/:')}?mode=rw"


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


def _version_values(version: TableVersion) -> tuple[Any, ...]:
    arrays = _blob(version.positions), _blob(version.keys), version.labeled.tobytes()
    cells = version.cells.to_parquet(index=False, compression="zstd")
    return version.name, version.digest, version.length, *arrays, cells


def _version(name: str, digest: str, length: int, *blobs: bytes) -> TableVersion:
    arrays = _numbers(blobs[0]), _numbers(blobs[1]), np.frombuffer(blobs[2], bool)
    cells = pd.read_parquet(io.BytesIO(blobs[3])).astype(TEXT)
    return TableVersion(name, digest, length, *arrays, cells)


def _stored(event: Event) -> tuple[str, tuple[Any, ...]]:
    if isinstance(event, Draw):
        plain = {name: v for name, v in vars(event).items() if name not in ("keys", "strata")}
        return "draws", (json.dumps(plain), _blob(event.keys), _blob(event.strata))
    if isinstance(event, Question):
        return "asks", astuple(event)
    # The reviewer's name shows whether a verdict is signed, so that last field has no column.
    return "verdicts", astuple(event)[:-1]


def _event(table: str, values: tuple[Any, ...]) -> Event:
    if table == "asks":
        return Question(*values)
    if table == "verdicts":
        return replace(Verdict(*values), **stored_reviewer(values[1]))
    plain = json.loads(values[0])
    plain |= {name: tuple(plain[name]) for name in ("sizes", "resemblance")}
    keys, strata = (None if blob is None else _numbers(blob) for blob in values[1:])
    return Draw(**plain, keys=keys, strata=strata)
