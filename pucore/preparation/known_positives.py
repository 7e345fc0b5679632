"""Labels a table by a second file of known positives, or by a list of their ids."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from os import PathLike, fspath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import binom

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import InputError
from pucore._core.wording import DataWarning, Note, counted, folded, joined, listed, private, quoted
from pucore.preparation.settings import ComparisonSettings
from pucore.tables.encoding import respelled
from pucore.tables.joining import with_labels, with_rows
from pucore.tables.matching.cell_equality import cell_codes
from pucore.tables.matching.row_matcher import (
    ABSENT,
    AMBIGUOUS,
    RowCells,
    RowMatcher,
    pair_duplicates,
)
from pucore.tables.pictures import holds_file_names, is_vector_position
from pucore.tables.reading import Table, read_like, read_table
from pucore.tables.reading.source import load_bytes
from pucore.tables.reading.typed_formats import is_frame
from pucore.tables.references import are_references, every_id, number_references, plain_dois
from pucore.tables.roles import (
    ADDED,
    KNOWN,
    MATCHED,
    Column,
    chosen_roles,
    is_id_name,
    role_by_contents,
)

Unusable: TypeAlias = dict[str, list[str]]  # why some positives cannot be used, and which they are
_BY_CHANCE = 0.01


def apply_labels(
    table: Table, positives: Any, settings: Mapping[str, Any]
) -> tuple[Table, ComparisonSettings]:
    """The table and the settings, whether a column or ``positives`` gives the labels."""
    by_column = [settings.get(name) is not None for name in ("label", "positive")]
    if not all(by_column) if positives is None else any(by_column):
        raise InputError(
            "Say which rows are known to be positive, in one way: by a label column and its value "
            "(--label, --positive), or by a file of them (--positives)."
        )
    if positives is not None:
        table = with_positives(table, positives, settings)
        settings = {**settings, **label_settings(table)}
    return table, ComparisonSettings(**settings)


def label_settings(table: Table) -> dict[str, Any]:
    """The ``label`` and the ``positive`` of a table that this module has labeled."""
    present = set(table.cells[KNOWN].unique())
    return {"label": KNOWN, "positive": [mark for mark in (MATCHED, ADDED) if mark in present]}


def rows_holding(table: Table, words: str) -> list[int]:
    """The positions of the rows that hold each of the words in some cell, in any letter case.

    Those with more of the words in their first cell, such as a title, come first.
    """
    rows = table.cells[[name for name in table.cells.columns if not is_vector_position(name)]]
    in_first = np.zeros(len(rows))
    for word in words.split():
        found = [cells.str.contains(word, case=False, regex=False) for _, cells in rows.items()]
        in_first[rows.index] += found[0]
        rows = rows[np.any(found, axis=0)]
    return sorted(rows.index, key=lambda row: -in_first[row]) if words.split() else []


def with_positives(
    table: Table,
    positives: Any,
    settings: Mapping[str, Any],
    name: str = "",
    rows: Collection[int] = (),
) -> Table:
    """The table with a column of labels, and with those known positives that it lacked.

    ``positives`` is a table of any kind, or ids or DOIs: in a file, one to a line, or in a list.
    The ``rows`` at these positions are labeled too. ``settings`` are the comparison's other
    keywords, which say which columns are in use.
    """
    if KNOWN in table.frame:
        raise InputError(
            f"The table has a column {quoted(KNOWN)}. Make that the label column, or rename it."
        )
    name = name or (fspath(positives) if isinstance(positives, str | PathLike) else "KNOWN.csv")
    marks, notes = np.where(np.isin(np.arange(len(table.frame)), list(rows)), MATCHED, ""), []
    if positives is not None:
        try:
            known, columns = _read(positives, table), _columns(table, settings)
            find: Any = _join if isinstance(known, Table) else _find_ids
            matched, added, lost = find(table, known, columns, settings.get("id"))
        except InputError as error:
            raise InputError(f"In the known positives: {error}") from error
        notes.append(_summary_note(int(matched.sum()), len(added), lost))
        marks = np.append(np.where(matched, MATCHED, marks), [ADDED] * len(added))
        if len(added):
            table = with_rows(table, *_like(table, known, added), known.thumbnails(added))
    if (marks == "").all():
        raise InputError(f"{notes[0]} Give ids or DOIs that the table has, or all its columns.")
    return with_labels(table, KNOWN, marks, name, notes)


def _summary_note(matched: int, added: int, lost: Unusable) -> Note:
    unused = sum(map(len, lost.values()))
    said = [
        f"The known positives matched {counted(matched, 'row')} of the table; {added:,} "
        f"{'was' if added == 1 else 'were'} added, and {unused:,} could not be used."
    ]
    for why, titles in lost.items():
        if titles:
            said += [f" {why}: {len(titles):,}", private(f" ({joined(titles, 5)})"), "."]
    return DataWarning(*said) if any(lost.values()) else Note(*said)


def _columns(table: Table, settings: Mapping[str, Any]) -> list[Column]:
    """Each column's role, as far as the table alone and the user tell."""
    roles = chosen_roles(table, settings.get("roles") or {})
    implied = {"truth": "ignore", "true_eta": "ignore", "group": "id", "id": "id"}
    roles |= {table.column(settings[key]): implied[key] for key in implied if settings.get(key)}
    return [
        Column(n, roles[n]) if n in roles else role_by_contents(table, n)
        for n in table.frame.columns
    ]


def _read(source: Any, table: Table) -> Any:
    """A table of several columns, or a list of ids, which may begin with their column's name."""
    if isinstance(source, list | tuple | set | range | np.ndarray | pd.Series | pd.Index):
        return pd.Series(list(source), dtype=object).dropna().astype(str).astype(TEXT)
    if not isinstance(source, Table) and not is_frame(source):
        source = load_bytes(source)
        with suppress(InputError):  # tried line by line first, since a DOI may hold a separator
            read = read_table(source, separator="tab", header=False, skip_rows=0, skip_footer=0)
            lines = read.cells
            if lines.shape[1] == 1 and lines.iloc[:, 0].str.contains(r"[,;|]").mean() < 0.5:
                return _without_name(lines.iloc[:, 0], table)
    known = source if isinstance(source, Table) else read_like(source, table.layout)
    return known.cells.iloc[:, 0] if known.frame.shape[1] == 1 else known


def _without_name(lines: pd.Series, table: Table) -> pd.Series:
    first, named = folded(lines.iloc[0]), ("id", "ids", "doi", "dois", "pmid", "pmids")
    if first in map(folded, table.frame.columns):
        return lines.iloc[1:].rename(lines.iloc[0])
    return lines.iloc[1:] if first in named else lines


def _find_ids(
    table: Table, ids: pd.Series, columns: list[Column], given: str | None
) -> tuple[Array, Array, Unusable]:
    """Marks the rows that have one of the ids. An id that no row has cannot be added."""
    ids = ids[ids.str.strip() != ""].drop_duplicates()
    names = [c.name for c in columns if folded(c.name) == folded(str(ids.name))]
    names = names or ([table.column(given)] if given else _id_columns(table, columns))
    if ids.empty:
        raise InputError("The list is empty.")
    if not names:
        raise InputError("The table has no column of ids. Name the id column.")

    def as_dois(cells: pd.Series) -> pd.Series:
        return plain_dois(cells).fillna(cells)

    ours = {name: every_id(table.cells, name) for name in names}
    found = {name: cell_codes(as_dois(ids), as_dois(ours[name])) for name in names}
    counts = {name: like.found().sum() for name, like in found.items()}
    best = [name for name in names if counts[name] == max(counts.values())]
    rows = [
        table.cells.index.isin(ours[n].index[np.isin(found[n].new, found[n].old)]) for n in best
    ]
    if any((other != rows[0]).any() for other in rows):
        raise InputError(f"They could be values of {listed(best)}. Name the id column.")
    absent = ids[~np.isin(found[best[0]].old, found[best[0]].new)]
    return rows[0], np.arange(0), {"Not in the table": list(map(quoted, absent))}


def _id_columns(table: Table, columns: list[Column]) -> list[str]:
    if are_references(table.frame):
        return [name for name in ("doi", "accession", "record_id", "title") if name in table.frame]
    return [
        c.name for c in columns if c.role == "id" or is_id_name(c.name) or folded(c.name) == "doi"
    ]


def _join(
    table: Table, known: Table, columns: list[Column], given: str | None
) -> tuple[Array, Array, Unusable]:
    """Marks the rows that are known positives, and gives the positions of those to add."""
    theirs = {folded(name): name for name in known.cells.columns if known.frame[name].notna().any()}
    lines = pd.DataFrame(
        {n: known.cells[theirs[folded(n)]] for n in table.frame.columns if folded(n) in theirs}
    )
    lacking = [c.name for c in columns if c.used and c.name not in lines]
    marked, absent, unclear = _match(table, lines, columns, given, lacking)
    lost = {"Like several rows of the table": unclear}
    if lacking:
        lost[f"Not in the table, and without {listed(lacking)}"] = absent
    for text in (c.name for c in columns if c.role == "text" and not lacking):
        blank = absent & (lines[text].str.strip() == "").to_numpy()
        if binom.sf(blank.sum() - 1, absent.sum(), table.frame[text].isna().mean()) < _BY_CHANCE:
            lost[f"Not in the table, and with no {quoted(text)}"] = blank
    titles = {why: [f"row {n:,}" for n in known.numbers[rows]] for why, rows in lost.items()}
    return marked, np.flatnonzero(absent & ~np.any(list(lost.values()), axis=0)), titles


def _match(
    table: Table, lines: pd.DataFrame, columns: list[Column], given: str | None, lacking: list[str]
) -> tuple[Array, Array, Array]:
    """Marks the rows that the lines name, the lines that are new, and those that are ambiguous."""
    n = len(table.frame)
    if (works := number_references(table.cells, lines)) is not None:
        return _by_keys(works[:n], works[n:])
    # Each table of pictures has paths from a folder of its own.
    paths = [
        c.name for c in columns if c.role == "id" and holds_file_names(table.cells[c.name][:200])
    ]
    aside = [c.name for c in columns if c.role == "ignore"] + ([] if lacking or given else paths)
    lines = lines.drop(columns=aside, errors="ignore")
    ids = [table.column(given)] if given else _id_columns(table, columns)
    name = next((name for name in ids if name in lines), None)
    if name is None and lacking:
        raise InputError(
            f"They have no id, and lack {listed(lacking)}. Give them an id column that the table "
            "has, or all its columns, or set those to be ignored."
        )
    if name is not None and (given or lacking):
        like = cell_codes(lines[name], table.cells[name])
        blank = (lines[name].str.strip() == "").to_numpy()
        return _by_keys(like.new, np.where(blank, -2.0 - np.arange(len(lines)), like.old))
    for column in (c.name for c in columns if c.role == "category" and c.name in lines):
        lines[column] = respelled(lines[column], table.cells[column].unique())
    positions, cells = np.arange(n), table.cells[list(lines.columns)]
    rows = RowCells(cells=cells, id=name)
    found = RowMatcher(lines, rows).identified()
    if name is not None:
        _check_new_ids(lines[name], found == ABSENT, cells[name])
    # Without an id, equal lines may be different people, each of whom takes a row of their own.
    again = lines.duplicated().to_numpy() & (name is not None)
    taken = pair_duplicates(found, np.flatnonzero((found >= 0) & ~again), positions, rows)
    return np.isin(positions, taken), (found == ABSENT) & ~again, found == AMBIGUOUS


def _by_keys(ours: Array, theirs: Array) -> tuple[Array, Array, Array]:
    new = ~np.isin(theirs, ours) & ~pd.Series(theirs).duplicated().to_numpy()
    return np.isin(ours, theirs), new, np.zeros_like(new)


def _check_new_ids(theirs: pd.Series, new: Array, ours: pd.Series) -> None:
    """Refuse an id that both files have with other cells: it may be one person, or two."""
    counts = pd.to_numeric(theirs, errors="coerce").to_numpy(float) - np.arange(len(theirs))
    names_rows = ours.is_unique and set(counts) not in ({0}, {1})  # not just a row counter
    if names_rows and (shared := np.sum(cell_codes(theirs, ours).found() & new)):
        raise InputError(
            f"{shared:,} of them have a value of {quoted(str(ours.name))} that the table has too, "
            "but other cells. If they are the same rows, name that column as the id. If they are "
            "not, set it to be ignored."
        )


def _like(table: Table, known: Table, rows: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values of some known positives, in the table's columns and in its spellings.

    Also their cells as typed, in the columns whose notation is the same in both files.
    """
    theirs, values, as_typed = {folded(name): name for name in known.frame.columns}, {}, {}
    for name in table.frame.columns:
        if (their := theirs.get(folded(name))) is None:
            continue
        if known.reading.kinds[their] == table.reading.kinds[name] != "text":
            values[name] = known.frame[their]
            if known.column_formats.get(their) == table.column_formats.get(name):
                as_typed[name] = known.cells[their]
        elif table.reading.kinds[name] == "text":
            typed = known.cells[their].str.strip().where(known.frame[their].notna())
            values[name] = respelled(typed, table.frame[name].dropna().astype(TEXT).unique())
    return pd.DataFrame(values).iloc[rows], pd.DataFrame(as_typed, known.frame.index).iloc[rows]
