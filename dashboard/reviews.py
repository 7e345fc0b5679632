"""Where the server keeps reviews, and who may reach them.

The owner's go to a folder, and are listed for the owner. Other visitors' go to the host's folder
if there is one, and otherwise stay in memory. A saved review is reached by its link, which cannot
be guessed. One in memory takes its secret too, which only its own browser has.
"""

import re
import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

import streamlit as st

from dashboard.owner import is_owner
from pucore._core.errors import InputError
from pucore.data.nhanes import data_folder
from pucore.records.review_file import SUFFIX, ReviewFile
from pucore.reports.commands import file_stem

LINK = re.compile(r"[0-9a-f]{32}")
_RESERVED_SECONDS = 600
_host_folder: Path | None = None
_OPEN: WeakValueDictionary[str, "SharedReview"] = WeakValueDictionary()  # sessions keep them alive
_LOCK = threading.Lock()


@dataclass(eq=False)
class SharedReview:
    """A review's record, shared by all who have it open.

    ``edition`` changes with anything but a verdict from the checking card, so that a browser knows
    when its copy is out of date.
    """

    link: str
    record: ReviewFile
    edition: str = ""
    secret: str = ""
    _reserved: dict[str, tuple[float, set[int]]] = field(default_factory=dict)

    @property
    def begun(self) -> bool:
        return bool(self.record.history().questions)

    @property
    def deleted(self) -> bool:
        path = self.record.path
        return _OPEN.get(self.link) is not self or (path is not None and not path.exists())

    def save(self) -> None:
        """Call before each change: it moves a new review to the disk, if it may be kept there."""
        self.edition = secrets.token_hex(8)
        if self.record.path is None and (folder := folder_for_new()):
            try:
                folder.mkdir(0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(
                    f"Cannot make the folder for reviews: {error.strerror}. Whoever runs this "
                    "server must give it a folder that it may write to."
                ) from error
            stem = file_stem(self.record.latest("name"))[:40].lstrip(".")
            self.record.move_to(folder / f"{stem}-{self.link}{SUFFIX}")

    def release(self, reviewer: str | None) -> None:
        """Free the rows of a reviewer who has gone, or has taken another name."""
        with self.record.lock:
            self._reserved.pop(reviewer or "", None)

    def reserve(
        self, reviewer: str, waiting: Sequence[int], n: int, borrow: bool = True
    ) -> list[int]:
        """The next ``n`` rows for one reviewer, so that colleagues do not check the same ones.

        Once nothing else is left they ``borrow`` a colleague's, from the far end.
        """
        taken = set[int]().union(
            *(
                keys
                for name, (since, keys) in self._reserved.items()
                if name != reviewer and time.monotonic() - since < _RESERVED_SECONDS
            )
        )
        free = [key for key in waiting if key not in taken][:n]
        self._reserved[reviewer] = time.monotonic(), set(free)
        return free + [key for key in reversed(waiting) if borrow and key in taken][: n - len(free)]


def use_folder(folder: Path) -> None:
    """Let visitors' reviews be kept there. Only the launcher calls this."""
    global _host_folder
    folder.mkdir(0o700, parents=True, exist_ok=True)
    _host_folder = folder.resolve()


def _own_folder() -> Path:
    return _host_folder / "own" if _host_folder else data_folder() / "reviews"


def folder_for_new() -> Path | None:
    """Where this visitor's reviews are written, if anywhere."""
    return _own_folder() if is_owner() else _host_folder


def own_secrets() -> set[str]:
    """The secrets of the reviews that this session began, or that its browser keeps."""
    return st.session_state.setdefault("review_secrets", set())


def add(record: ReviewFile, link: str | None = None, secret: str | None = None) -> SharedReview:
    link, secret = link or secrets.token_hex(16), secret or secrets.token_hex(16)
    own_secrets().add(secret)
    with _LOCK:
        return _OPEN.setdefault(link, SharedReview(link, record, secrets.token_hex(8), secret))


def is_unsaved(link: str) -> bool:
    return (stored := _OPEN.get(link)) is not None and stored.record.path is None


def find(link: str) -> SharedReview | None:
    if not LINK.fullmatch(link):
        return None
    if stored := _OPEN.get(link):
        allowed = stored.record.path is not None or stored.secret in own_secrets()
        return stored if allowed and not stored.deleted else None
    folders = filter(None, [_own_folder(), _host_folder])
    paths = (path for folder in folders for path in folder.glob(f"*-{link}{SUFFIX}"))
    return add(ReviewFile(path), link) if (path := next(paths, None)) else None


def own_files() -> dict[str, Path]:
    """The owner's review files by link, the last changed first. Nobody else has a list."""
    paths = _own_folder().glob(f"*{SUFFIX}") if is_owner() else ()
    by_time = sorted(paths, key=lambda path: -path.stat().st_mtime)
    return {path.stem[-32:]: path for path in by_time if LINK.fullmatch(path.stem[-32:])}


def with_new_link(stored: SharedReview) -> SharedReview:
    """Move a saved review to another link, so that the old one opens nothing."""
    with stored.record.lock:
        link, path = secrets.token_hex(16), stored.record.path
        assert path is not None
        try:
            path = path.rename(path.with_name(path.name.replace(stored.link, link)))
        except OSError as error:
            raise InputError(f"Cannot rename the review: {error.strerror}. Try again.") from error
        return add(ReviewFile(path), link)


def delete(link: str) -> None:
    if path := own_files().get(link):
        path.unlink()
    if path or (is_unsaved(link) and find(link)):
        _OPEN.pop(link, None)
