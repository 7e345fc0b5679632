"""Reads the table that a review file holds, as it was read when its verdicts were given."""

from contextlib import suppress

from pucore._core.errors import InputError
from pucore.records.review_file import Record
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.source import decoded, load_bytes

# Earlier releases guessed among these, and did not store which they took.
_ENCODINGS = ["cp1252", *(f"cp125{n}" for n in range(8)), "cp874", "koi8-r", "mac-roman"]
_ENCODINGS += ["cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"]


def stored_table(record: Record, content: bytes) -> Table:
    reading = record.settings()["reading"]
    reading["encoding"] = reading.get("encoding") or _encoding(record, load_bytes(content))
    try:
        return read_table(content, **reading)
    except InputError:  # earlier releases took short rows more readily
        return read_table(content, **reading | {"ragged": True})


def _encoding(record: Record, data: bytes) -> str | None:
    """The encoding that gives the letters which the review has seen; None if the usual one does."""
    with suppress(InputError):
        if decoded(data, None, None)[1].startswith("utf"):
            return None
    question, cells = record.settings()["question"], next(record.versions()).cells
    seen = "".join([question["label"], *question["positive"], cells.head(1000).to_csv()])
    letters = {letter for letter in seen if not letter.isascii()}
    for encoding in _ENCODINGS:
        with suppress(UnicodeError):
            if letters <= set(data.decode(encoding)):
                return None if encoding == "cp1252" else encoding
    return None
