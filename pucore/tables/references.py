"""Tables of references: their columns, which rows are one work, and writing them as RIS."""

import re

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pucore._core.arrays import TEXT, Array
from pucore._core.wording import folded

TEXTS, KIND = ("title", "abstract"), "reference_type"
# Each column's tags in RIS, in PubMed's format and in Web of Science's. The first filled is used.
TAGS = {
    "title": ("TI T1 CT BT", "TI BTI TT", "TI"),
    "abstract": ("AB N2", "AB OAB", "AB"),
    "authors": ("AU A1", "FAU AU CN", "AF AU"),
    "year": ("PY Y1 DA", "DP", "PY"),
    "journal": ("T2 JF JO JA J2", "JT TA", "SO"),
    "volume": ("VL", "VI", "VL"),
    "issue": ("IS", "IP", "IS"),
    "pages": ("SP", "PG", "BP"),
    "last_page": ("EP", "", "EP"),
    "doi": ("DO DI L3 M3 UR", "LID AID", "DI"),
    "accession": ("AN", "PMID", "UT"),
    "record_id": ("ID", "", "PM"),
    "url": ("UR", "", ""),
    "keywords": ("KW", "OT MH", "DE ID"),
    "notes": ("N1", "", ""),
    "label": ("LB", "", ""),
    KIND: ("TY", "", ""),
}
LISTS = ("authors", "keywords", "url", "notes", "accession")
DOI = r"10\.\d{4,9}/\S+"
_SHORT_TITLE = 5  # words. Different papers share such titles as "Editorial" or "Reply to Doe".


def are_references(frame: pd.DataFrame) -> bool:
    """Whether a table came from reference lists."""
    return KIND in frame and any(name in frame for name in TEXTS)


def plain_dois(cells: pd.Series) -> pd.Series:
    """Each cell's DOI in small letters, without any address around it; missing if it has none."""
    dois = cells.str.lower().str.replace("%2f", "/").str.extract(f"({DOI})")[0]
    return dois.str.replace(r"(/full|/abstract|/e?pdf)?[.,;]*$", "", regex=True)


def every_id(cells: pd.DataFrame, name: str) -> pd.Series:
    """A column's ids, at their row's index. A merged reference has those of all its records."""
    if not are_references(cells) or name not in ("doi", "accession"):
        return cells[name]
    lists = cells[name] + "; " + cells["url"] if name == "doi" and "url" in cells else cells[name]
    return lists.str.split("; ").explode().astype(TEXT)


def number_references(*tables: pd.DataFrame) -> Array | None:
    """Number the rows of all the tables, so that rows that share a DOI or a title share a number.

    Returns None unless the tables list papers, which a DOI or abstract column in the first shows.
    """
    named = [{folded(name): cells[name] for name in cells.columns} for cells in tables]
    if not {"doi", "abstract", KIND} & named[0].keys():
        return None
    if not all({"doi", "title"} & columns.keys() for columns in named):
        return None
    used = ["doi", "title", "year", "authors"]
    parts = [pd.DataFrame(columns, columns=used, dtype=TEXT) for columns in named]
    papers = pd.concat(parts, ignore_index=True).fillna("")
    dois, typed = plain_dois(papers["doi"]), papers["title"]
    titles = pd.Series([re.sub(r"[\W_]+", "", folded(title)) or None for title in typed])
    marks = dois, *(papers[n].str.lower().str.extract(r"(\w+)")[0] for n in ("year", "authors"))
    differ = np.any([mark.groupby(titles).transform("nunique") > 1 for mark in marks], axis=0)
    generic = (typed.str.count(r"\s+") + 1 < _SHORT_TITLE) & differ
    # The graph has a node for each row, and one for each DOI or title, which joins its rows.
    keys, rows = pd.concat([dois, titles.mask(generic)]).dropna(), len(papers)
    links = keys.index.to_numpy(), rows + pd.factorize(keys)[0]
    graph = sparse.coo_array((np.ones(len(keys)), links), (3 * rows, 3 * rows))
    return connected_components(graph, directed=False)[1][:rows]


def merged(records: pd.DataFrame) -> pd.DataFrame:
    """One row for each work, at its first record's index. Later records fill in its blanks.

    It keeps their accession numbers too, and any other DOI as an address.
    """
    works = number_references(records)
    assert works is not None
    rows = records.mask(records == "").groupby(works, sort=False).first().fillna("")
    dois = plain_dois(records["doi"])
    others = "https://doi.org/" + dois.mask(dois == dois.groupby(works).transform("first"))
    for name, more in (("accession", records["accession"]), ("url", others.fillna(""))):
        cells = rows[name].to_dict()
        for work, value in zip(works, more, strict=True):
            if value and f"; {value}; " not in f"; {cells[work]}; ":
                cells[work] = f"{cells[work]}; {value}".removeprefix("; ")
        rows[name] = pd.Series(cells, dtype=TEXT)
    return rows.set_axis(records.index[~pd.Series(works).duplicated()])


def to_ris(frame: pd.DataFrame) -> bytes:
    """The rows of a table of references, as a file that reference managers import."""
    names = [KIND, *(name for name in TAGS if name in frame and name != KIND)]
    lines = []
    for row in frame[names].itertuples(index=False):
        for name, cell in zip(names, row, strict=True):
            values = cell.split("; ") if name in LISTS else [cell]
            lines += [
                f"{TAGS[name][0][:2]}  - {' '.join(value.split())}" for value in values if value
            ]
        lines += ["ER  - ", ""]
    return "".join(f"{line}\r\n" for line in lines).encode()
