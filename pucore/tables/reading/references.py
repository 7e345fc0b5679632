"""Reads what literature searches export: RIS, PubMed's format and Web of Science's."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import rispy

from pucore._core.arrays import TEXT
from pucore._core.errors import InputError
from pucore._core.interrupt import checkpoint
from pucore._core.wording import counted, joined, quoted
from pucore.tables.reading.layout import Grid
from pucore.tables.reading.options import MAX_ROWS, check_size
from pucore.tables.reading.source import Source, decoded, load_bytes
from pucore.tables.references import DOI, KIND, LISTS, TAGS, merged, to_ris


class _Format(rispy.RisParser):
    """Reads lines as one format writes them, and keeps every value of the ``tags`` that we use.

    A record runs from ``start`` to ``end``, and ``line`` finds a line's tag. ``column`` is the
    position of this format's tags in each entry of ``TAGS``.
    """

    def __init__(self, column: int, start: str, line: str, end: str = "ER") -> None:
        self.start, self.end, self._line = start, end, re.compile(line)
        self.tags = {name: tags[column].split() for name, tags in TAGS.items()}
        names = {tag: tag for tag in chain(["TY"], *self.tags.values())}
        super().__init__(
            mapping=names, list_tags=list(names), delimiter_tags_mapping={}, skip_unknown_tags=True
        )

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if line in ("TY", "ER"):
            return line, ""
        tagged = self._line.match(line)
        return (tagged[1].strip(), line[tagged.end() :].strip()) if tagged else (None, line.strip())


_RIS = _Format(0, "TY  - ", r"([A-Z][A-Z\d])  -")
_LOOSE_RIS = _Format(0, "TY - ", r"([A-Z][A-Z\d]) +-")
_PUBMED = _Format(1, r"PMID- ?\d", r"([A-Z][A-Z\d ]{3})-", end="")
_WOS = _Format(2, r"PT [A-Z]\s*\n[A-Z][A-Z\d] ", r"([A-Z][A-Z\d])(?: |$)")
_WOS_TABLE = r"PT\tAU\t.*\bTI\t"


def _parsed(utf8: bytes) -> pd.DataFrame | None:
    """A row for each record; None if the text is no list of references."""
    start = re.sub(r"[\r\n]+", "\n", utf8[:20_000].decode("utf-8-sig", "ignore"))
    records: Iterator[Mapping[str, list[str]]]
    if re.match(_WOS_TABLE, start):
        check_size(rows=utf8.count(b"\n") - 1)
        lines = csv.DictReader(io.StringIO(_text(utf8)), delimiter="\t", quoting=csv.QUOTE_NONE)
        form, records = _WOS, ({tag: [cell or ""] for tag, cell in line.items()} for line in lines)
    elif found := [
        f for f in (_RIS, _LOOSE_RIS, _PUBMED, _WOS) if re.match(rf"(.*\n){{0,9}}{f.start}", start)
    ]:
        form, records = found[0], _records(_text(utf8), found[0])
    else:
        return None
    rows = [[_cell(name, record, form.tags[name]) for name in TAGS] for record in records]
    frame = pd.DataFrame(rows, columns=list(TAGS), dtype=TEXT)
    frame["abstract"] = frame["abstract"].replace("[No abstract available]", "")  # from Scopus
    return frame.assign(**{KIND: frame[KIND].replace("", "JOUR")})


def _text(utf8: bytes) -> str:
    """Files that were joined end to end have a byte-order mark at each joint."""
    return re.sub("\r\n?", "\n", utf8.decode().replace("\ufeff", ""))


def _records(text: str, form: _Format) -> Iterator[dict[str, list[str]]]:
    """Parse each record by itself, since rispy would drop one that lacks its last line."""
    starts = [
        found.start() for found in islice(re.finditer(f"(?m)^{form.start}", text), MAX_ROWS + 1)
    ]
    check_size(rows=len(starts))
    if form.end and not re.search(rf"(?m)^{form.end}\b", text[starts[-1] :]):
        raise InputError(
            f"The file ends in the middle of record {len(starts):,}, so it was cut short. Export "
            "it again."
        )
    for first, following in pairwise([*starts, len(text)]):
        checkpoint()
        lines = filter(str.strip, text[first:following].split("\n"))
        record = form.parse_lines(iter(["TY", *lines, "ER"]))[0]
        yield record | {"TY": record["TY"][1:]}


def _cell(name: str, record: Mapping[str, list[str]], tags: list[str]) -> str:
    for tag in tags:
        cell = ("; " if name in LISTS else " ").join(filter(None, record.get(tag, ())))
        if name in ("doi", "year"):
            cell = next(iter(re.findall(DOI if name == "doi" else r"\d{4}", cell)), "")
        if cell:
            return cell
    return ""


def reference_grid(text: bytes) -> Grid | None:
    """The references in UTF-8 ``text``, each work once; None if it holds none."""
    if (records := _parsed(text)) is None:
        return None
    works = merged(records)
    said = [f"Read {counted(len(records), 'reference')}."]
    if copies := [f"{number + 1:,}" for number in records.index.difference(works.index)]:
        said.append(
            f"Merged {counted(len(copies), 'record')} with an earlier one that has the same DOI or "
            f"title, which leaves {len(works):,}. Their numbers are {joined(copies, 5)}."
        )
    columns = {
        str(name): pa.chunked_array(pa.array(cells)).cast(pa.large_string())
        for name, cells in works.items()
        if (cells != "").any()
    }
    options = {"header": True, "skip_rows": 0, "skip_footer": 0}
    return Grid(columns, said, options, np.asarray(works.index) + 1, codes=list(columns))


def combine_files(sources: Sequence[Source], encoding: str | None = None) -> bytes:
    """The contents of one file of any kind, or of several lists of references as one in RIS."""
    if len(sources) == 1:
        return load_bytes(sources[0])
    parts = []
    for number, source in enumerate(sources, start=1):
        name = f"file {number}"
        if isinstance(source, str | os.PathLike):
            name = quoted(os.fspath(source))
        try:
            found = _parsed(decoded(load_bytes(source), encoding, None)[0])
        except InputError as error:
            raise InputError(f"In {name}: {error}") from error
        if found is None:
            raise InputError(
                f"Only lists of references can be read together, and {name} is none. Join tables "
                "yourself, or give the known positives apart (--positives)."
            )
        parts.append(to_ris(found))
        check_size(size=sum(map(len, parts)))
    return b"".join(parts).decode().encode(encoding or "utf-8")
