"""The review file keeps what it has confirmed, whatever happens next."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import pandas as pd
import pytest

from pucore import InputError
from pucore.records.review_file import ReviewFile, address_of
from pucore.review.history import History, Question, Verdict

WRITER = """
import sys
from pathlib import Path
from pucore._core.errors import InputError
from pucore.review.history import Verdict
from pucore.records.review_file import ReviewFile

record, name, n = ReviewFile(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3])
if name == "cramped":
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (record.path.stat().st_size + 8192,) * 2)
print("ready", flush=True)
sys.stdin.readline()
try:
    for key in range(n):
        record.add([Verdict(key, name, "yes", "a note " * 20)])
        print(key, flush=True)
except InputError as error:
    sys.exit(str(error))
"""


@pytest.fixture
def path(tmp_path):
    ReviewFile().move_to(path := tmp_path / "a.review")
    return path


def writers(path, n, *names):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = sys.executable, "-c", WRITER, path
    started = [subprocess.Popen([*command, name, str(n)], text=True, **pipes) for name in names]
    for process in started:
        assert process.stdout.readline() == "ready\n"
    for process in started:
        print(file=process.stdin, flush=True)
    return started


def test_two_writers_lose_nothing_and_a_killed_one_nothing_that_it_confirmed(path):
    ann, bob = writers(path, 60, "Ann", "Bob")
    confirmed = {int(bob.stdout.readline()) for _ in range(20)}
    bob.kill()
    confirmed |= set(map(int, bob.communicate()[0].split()))
    assert ann.communicate()[1] == ""
    stored = ReviewFile(path).history().by_reviewer
    assert list(stored["Ann"]) == list(range(60)) and confirmed <= set(stored["Bob"])


@pytest.mark.skipif(sys.platform == "win32", reason="it limits a file's size as POSIX does")
def test_a_full_disk_is_named_and_loses_nothing(path):
    confirmed, error = writers(path, 10_000, "cramped")[0].communicate()
    assert "“a.review” cannot be written: the disk is full" in error
    assert list(ReviewFile(path).history().verdicts) == list(map(int, confirmed.split())) != []


def test_a_verdict_that_is_sent_twice_is_stored_once_with_who_and_when(path):
    record, first = (
        ReviewFile(path),
        Verdict(7, "Ann", "yes", "plain", time="2026-01-02T03:04:05+00:00"),
    )
    record.add([first, Verdict(7, "Ann", "no"), first])
    history = ReviewFile(path).history()
    assert history.verdicts[7][0] == first and history.answer(7) == "no"


def test_an_undo_is_one_more_entry_and_puts_the_row_back_in_its_place():
    history = History(Question(key, "", draw="d", place=key) for key in range(3))
    history.add([Verdict(0, "Ann", "yes"), Verdict(1, "Ann", "no"), Verdict(0, "Ann", "")])
    assert [ask.key for ask in history.waiting()] == [0, 2] and len(history.verdicts[0]) == 2


def test_only_its_owner_can_read_it_and_it_overwrites_nothing(path):
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="Cannot write"):
        ReviewFile().move_to(path)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "format 2.*Upgrade"),
        ("PRAGMA application_id = 0", "no review"),
        ("INSERT INTO draws VALUES (1, '{', NULL, NULL)", "damaged"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_by_name(path, statement, cause):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)
    with pytest.raises(InputError, match=f"“a.review”.*{cause}"):
        ReviewFile(path).history()
    with pytest.raises(InputError, match="damaged"):
        ReviewFile(content=path.read_bytes()[:5000]).history()


@pytest.mark.parametrize("name", ["review-format-1.review", "sheet-format-2.csv"])
def test_stored_reviews_keep_opening(open_review, stored, name):
    """Ann and Bob differ on two rows, of which one is settled. Never write these files again."""
    table = pd.DataFrame({"id": [f"P{k}" for k in range(60)], "x": np.arange(60) % 13 / 4})
    table["s"] = 1 * (np.arange(60) % 5 == 0)
    review = open_review(table[::-1], stored / name).review()
    assert (review.n_random, review.n_found, len(review.waiting)) == (20, 4, 4)
    assert (len(review.disputed), review.agreement) == (1, 0.5)
    assert [opinion.note for opinion in review.opinions[review.disputed[0]]] == ["größer", ""]


def test_what_an_older_copy_lacks_is_written_again(path):
    record = ReviewFile(path)
    record.add(Verdict(key, "Ann", "yes") for key in range(10))
    older = path.read_bytes()
    record.add([Question(10, "row 11"), *(Verdict(key, "Ann", "yes") for key in range(10, 20))])
    path.write_bytes(older)
    ReviewFile(path).add(Verdict(key, "Bob", "no") for key in range(30, 45))  # it uses the same ids
    record.add([Verdict(19, "Ann", "no")])
    for history in (record.history(), ReviewFile(path).history()):
        assert [history.answer(key) for key in range(20)] == ["yes"] * 19 + ["no"]
        assert len(history.by_reviewer["Bob"]) == 15 and history.questions_about(10)
    assert record.restored == 11


@pytest.mark.parametrize("missing", [1, 100, 4000, 4096])
def test_a_file_that_is_cut_short_never_opens(path, missing):
    ReviewFile(path).add(Verdict(key, "Ann", "yes") for key in range(100))
    path.write_bytes(cut := path.read_bytes()[:-missing])
    for given in ({"path": path}, {"content": cut}):
        with pytest.raises(InputError, match="damaged or cut short"):
            ReviewFile(**given)


def test_a_file_in_wal_mode_opens_as_an_upload(path):
    ReviewFile(path).add([Verdict(7, "Ann", "yes")])
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    assert ReviewFile(content=path.read_bytes()).history().answer(7) == "yes"


def test_a_path_of_any_system_is_an_address_without_a_host():
    paths = PureWindowsPath(r"\\nas\a b\r"), PureWindowsPath(r"C:\r"), PurePosixPath("/é?/r")
    expected = ["file:////nas/a%20b/r", "file:///C:/r", "file:///%C3%A9%3F/r"]
    assert [address_of(path).removesuffix("?mode=rw") for path in paths] == expected


def test_an_error_undoes_a_whole_transaction(path):
    record = ReviewFile(path)
    with pytest.raises(KeyError), record.transaction():
        record.add([Verdict(7, "Ann", "yes")])
        raise KeyError
    assert not record.history().verdicts and not ReviewFile(path).history().verdicts


def test_verdicts_take_a_new_name_and_never_replace_its_own():
    history = History([Verdict(1, "Ann", "no"), Verdict(1, "Guest", "yes")])
    history.add([Verdict(2, "Guest", "yes", "plain", draw="d")])
    history.add(history.renaming("Guest", "Ann"))
    said = [(e.reviewer, e.answer, e.note, e.draw) for key in (1, 2) for e in history.opinions(key)]
    assert said == [("Ann", "no", "", ""), ("Ann", "yes", "plain", "d")]
    assert not history.renaming("Guest", "Ann")


@pytest.mark.parametrize(
    "name", ["review-format-1-ignored-column.review", "sheet-format-2-ignored-column.csv"]
)
def test_reviews_that_were_stored_with_an_ignored_column_keep_opening(open_review, stored, name):
    """Ann said yes where x is above 2. Never write these files again."""
    table = pd.DataFrame({"id": [f"P{k}" for k in range(60)], "x": np.arange(60) % 13 / 4})
    table = table.assign(s=1 * (table.index % 5 == 0), surname=[f"Secret{k}" for k in range(60)])
    source, ignore = stored / name, {"roles": {"surname": "ignore"}}
    review = open_review(table[::-1], source, **ignore).review()
    assert review.n_random == 12
    assert (review.verdicts == (table["x"][::-1] > 2))[review.checked].all()
    if name.endswith(".review"):
        record = ReviewFile(content=source.read_bytes())
        open_review(table, record=record, **ignore).keep_table("t.csv", b"")
        assert b"Secret" not in record.to_bytes()
        assert all("surname" not in version.cells for version in record.versions())
