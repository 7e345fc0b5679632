"""Writes review sheets: a line for each question, with the row's cells and a design cell."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT
from pucore._core.wording import folded, unused_name
from pucore.records.sheets.design_cell import CARRIED, SETTLE, DesignCell
from pucore.records.table_rows import TableRows
from pucore.review.history import BLANK, SECOND, UNSURE, History, Question, Verdict
from pucore.review.questions import questions_on
from pucore.tables.export import to_csv
from pucore.tables.pictures import is_embedding_column

Line: TypeAlias = tuple[Question, Verdict]
DESIGN = "design (do not delete)"
RESERVED = ("row", "verdict", "design", DESIGN)  # a user's column of such a name is renamed
EXTRAS = ("reviewer", "note", "answered at", "opinions")  # renamed if the table has one too


def names_in_sheet(columns: Iterable[str]) -> dict[str, str]:
    """The sheet's name for each of the table's columns."""
    names = list(columns)
    return {n: unused_name(n, {*names, *RESERVED}) if folded(n) in RESERVED else n for n in names}


def extra_name(name: str, columns: Iterable[str]) -> str:
    return unused_name(name, set(map(folded, columns)))


def sheet_to_fill(
    history: History,
    rows: TableRows,
    questions: Sequence[Question],
    reviewer: str = "",
    answers: Mapping[int, str] | None = None,
) -> bytes:
    """A line for each question, blank unless ``answers`` has its key.

    Only a drawn row that needs no checking shows the verdict that it has already.
    """
    lines = []
    for question in questions:
        if question.key not in rows.index:
            continue
        if question.draw and history.answer(question.key) not in (BLANK, UNSURE):
            lines += _answered_lines(history, question)
        else:
            lines.append(_new_line(question, reviewer, (answers or {}).get(question.key, BLANK)))
    return _written(history, rows, lines)


def sheet_of_all(history: History, rows: TableRows) -> bytes:
    """The whole review: each reviewer's answers, the settlements, and the rows that wait."""
    lines, written = [], set()
    for q in sorted(history.questions.values(), key=lambda question: not question.draw):
        if q.draw or q.frame or (q.key not in written and q.purpose != SECOND):
            lines += _answered_lines(history, q) or ([_new_line(q)] if q.open else [])
            written.add(q.key)
    return _written(history, rows, lines)


def sheet_to_settle(
    history: History, rows: TableRows, disputed: list[int], reviewer: str = ""
) -> bytes:
    """The disputed rows, each with what was said of it. An answer on this sheet settles it."""
    questions = questions_on(rows, disputed, SETTLE)
    said = ["; ".join(map(_opinion_text, history.opinions(q.key))) for q in questions]
    return _written(history, rows, [_new_line(q, reviewer) for q in questions], opinions=said)


def _opinion_text(verdict: Verdict) -> str:
    said = f"{verdict.reviewer} says {verdict.answer}"
    return f"{said} ({verdict.note})" if verdict.note else said


def _new_line(question: Question, reviewer: str = "", answer: str = BLANK) -> Line:
    return question, Verdict(question.key, reviewer, answer, time="")


def _answered_lines(history: History, question: Question) -> list[Line]:
    """Only the first opinion is marked as the draw's. It so stays first if the sheet is sorted."""
    later = replace(question, purpose=CARRIED) if question.draw else question
    first = question if history.answered_for(question) else later
    lines = [(later if n else first, v) for n, v in enumerate(history.opinions(question.key))]
    if settled := history.settlement(question.key):
        lines.append((Question(question.key, "", SETTLE), settled))
    return lines


def _written(history: History, rows: TableRows, lines: list[Line], **more: list[str]) -> bytes:
    """A row that has left the table keeps its line, with no number and no cells."""
    keys, verdicts = [question.key for question, _ in lines], [verdict for _, verdict in lines]
    positions = rows.positions(keys)
    here, draw = positions >= 0, history.draws.get
    names = names_in_sheet(rows.cells.columns)
    sheet = rows.shown.reindex(positions).reset_index(drop=True).rename(columns=names)
    sheet.insert(0, "row", pd.Series(rows.numbers[positions], dtype="Int64").where(here))
    digests = np.where(here, rows.digests[positions], keys).tolist()
    designs = (
        DesignCell(q.purpose, digest, draw(q.draw), q.place, q.stratum, draw(q.frame), q.pool)
        for (q, _), digest in zip(lines, digests, strict=True)
    )
    added = more | {"verdict": [verdict.answer for verdict in verdicts]}
    added |= {"note": [v.note for v in verdicts], "reviewer": [v.reviewer for v in verdicts]}
    if any(verdict.time for verdict in verdicts):
        added["answered at"] = [verdict.time for verdict in verdicts]
    for name, cells in (added | {DESIGN: list(map(str, designs))}).items():
        sheet[extra_name(name, names.values())] = pd.array(cells, dtype=TEXT)
    vectors_last = sorted(sheet.columns, key=is_embedding_column)
    return to_csv(sheet[vectors_last])
