"""Whose a sheet's answers are, and what they add to those that a history has already.

Each name is one reviewer, and an unsigned sheet is a further one unless it has another sheet's file
name or repeats that sheet's answers.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from uuid import uuid4

import pandas as pd

from pucore._core.wording import DataWarning, Note, counted, joined, private, quoted, unused_name
from pucore.records.review_file import UNSIGNED, stored_reviewer
from pucore.records.sheets.design_cell import CARRIED, SETTLE
from pucore.records.sheets.reading import ReturnedSheet
from pucore.records.table_rows import TableRows
from pucore.review.history import BLANK, NO, SECOND, UNSURE, YES, History, Verdict, now

_NOTES = {  # each follows the sheet's name, and has the rows between its two parts
    "corrected": (Note, " corrects its reviewer's verdict on ", "."),
    "blank": (
        Note,
        " is blank for ",
        ". The earlier verdicts there are kept, since a blank takes nothing back.",
    ),
    "outdated": (
        DataWarning,
        " has a verdict on ",
        " that its reviewer has since changed or taken back. The later one is kept.",
    ),
    "contested": (DataWarning, " settles ", " otherwise than someone else did, so that is open."),
    "copy": (
        DataWarning,
        " differs on ",
        " from an earlier sheet of that name. Neither is signed, so both answers are kept until "
        "someone settles it.",
    ),
}


def _unsigned_reviewer(
    answers: Mapping[int, str], history: History, name: str, second_opinion: bool
) -> str:
    """Who gave the unsigned ``answers`` of the sheet ``name``: an earlier reviewer or a new one."""
    taken = [reviewer for reviewer, theirs in history.by_reviewer.items() if theirs]
    for reviewer in taken:
        if second_opinion and any(_is_first(reviewer, key, history) for key in answers):
            continue
        theirs = _standing(history, reviewer)
        said = {(verdict.key, verdict.answer) for verdict in theirs}
        # Only another unsigned sheet may have fewer rows, or have been unsure of some.
        shared = {v.key for v in theirs if v.answer != UNSURE and not v.signed} & answers.keys()
        repeats = all((key, answers[key]) in said for key in shared or answers)
        if reviewer == UNSIGNED + name or repeats:
            return reviewer
    return unused_name(UNSIGNED + name, taken)


def _standing(history: History, reviewer: str) -> list[Verdict]:
    opinions = map(history.opinions, history.by_reviewer[reviewer])
    return [verdict for given in opinions for verdict in given if verdict.reviewer == reviewer]


def _is_first(reviewer: str, key: int, history: History) -> bool:
    """Whether they gave a row's first opinion, which may not have come back yet at all."""
    asked = any(question.purpose != SECOND for question in history.questions_about(key))
    return asked and [verdict.reviewer for verdict in history.opinions(key)[:1]] == [reviewer]


def sheet_verdicts(
    lines: ReturnedSheet, keys: Mapping[int, int], history: History, rows: TableRows, name: str
) -> tuple[list[Verdict], list[str]]:
    """The verdicts that are new, and notes on those that differ from earlier ones.

    ``keys`` has the row's key for each line that counts.
    """
    purposes = {line: cell.purpose for line in keys if (cell := lines.designs[line])}
    second_opinion = SECOND in purposes.values()
    given = _given(lines, keys, history, name, second_opinion)
    verdicts, by_kind = [], defaultdict(set)
    for verdict in given:
        by_kind[kind := _kind(verdict, history)].add(verdict.key)
        if kind not in ("known", "outdated"):
            verdicts.append(verdict)
        if kind == "contested":  # neither settlement stands
            verdicts.append(replace(verdict, answer=BLANK, token=uuid4().hex))
    if verdicts and not second_opinion:
        verdicts += _replaced_by_signed_copy(given, history)
    firsts = {key for line, key in keys.items() if purposes.get(line) not in (SECOND, SETTLE)}
    blank = firsts - {verdict.key for verdict in given}
    by_kind["blank"] = {key for key in blank if history.answer(key) and not lines.scored}
    notes, sheet = list[str](), private(quoted(name), "A sheet")
    for kind, (note, before, after) in _NOTES.items():
        if titles := [rows.title(row) for row in sorted(rows.positions(by_kind[kind])) if row >= 0]:
            named = private(joined(titles), counted(len(titles), "row"))
            notes.append(note(sheet, before, named, after))
    return verdicts, notes


def _given(
    lines: ReturnedSheet, keys: Mapping[int, int], history: History, name: str, second_opinion: bool
) -> list[Verdict]:
    """Each answer once, under its reviewer. A further column of verdicts is an unsigned sheet.

    A name is passed over where it would make one person a row's first and second opinion, or give
    them two answers on one sheet.
    """
    given: dict[tuple[int, str, bool, str], Verdict] = {}
    times = pd.to_datetime(pd.Series(lines.times), errors="coerce", utc=True, format="ISO8601")
    for further, (column, answers) in enumerate(lines.answers.items()):
        answered = {line: key for line, key in keys.items() if answers[line] != BLANK}
        settling = {n for n in answered if (cell := lines.designs[n]) and cell.purpose == SETTLE}
        names, first_answer = {}, dict[tuple[int, str, bool], str]()
        for line, key in answered.items():
            if not further and (who := history.spelling_of(lines.reviewers[line])):
                same = first_answer.setdefault((key, who, line in settling), answers[line])
                twice = same != answers[line] and stored_reviewer(who)["signed"]
                if not (twice or (second_opinion and _is_first(who, key, history))):
                    names[line] = who
        said = {key: answers[line] for line, key in answered.items() if line not in names}
        sheet = f"{name}, {column}" if further else name
        unsigned = _unsigned_reviewer(said, history, sheet, second_opinion)
        for line, key in answered.items():
            cell, answer = lines.designs[line], answers[line]
            if lines.scored and answer == history.answer(key):
                continue
            verdict = Verdict(
                key,
                **stored_reviewer(names.get(line, unsigned)),
                answer=answer,
                note="" if further else lines.notes[line],
                draw=cell.draw.name if cell and cell.draw and cell.purpose != CARRIED else "",
                settles=line in settling,
                time=now() if pd.isna(times[line]) else times[line].isoformat(),
            )
            same_line = key, verdict.reviewer, verdict.settles, answer
            if not (same_line in given and given[same_line].draw):
                given[same_line] = verdict
    return list(given.values())


def _kind(verdict: Verdict, history: History) -> str:
    """Whether it is "new" or "known", or else which of the notes above it calls for."""
    every = history.verdicts.get(verdict.key, [])
    earlier = [v for v in every if (v.reviewer, v.settles) == (verdict.reviewer, verdict.settles)]
    if not earlier:
        ruling = history.settlement(verdict.key)
        differs = verdict.settles and ruling and ruling.answer != verdict.answer
        return "contested" if differs else "new"
    standing = [v for v in history.opinions(verdict.key) if v.reviewer == verdict.reviewer]
    if verdict.answer not in [v.answer for v in (earlier[-1:] if verdict.settles else standing)]:
        if any(v.answer == verdict.answer for v in earlier):
            return "outdated"
        reverses = {earlier[-1].answer, verdict.answer} == {YES, NO} and not verdict.settles
        return "copy" if reverses and not verdict.signed else "corrected"
    has_draw = verdict.draw in ("", *(v.draw for v in every))
    return "known" if has_draw and verdict.note in ("", *(v.note for v in earlier)) else "new"


def _replaced_by_signed_copy(given: list[Verdict], history: History) -> Iterator[Verdict]:
    """Withdraws an unsigned sheet that comes again signed, since it is no second opinion."""
    if given[0].signed and len({verdict.reviewer for verdict in given}) == 1:
        answers = {verdict.key: verdict.answer for verdict in given}
        for reviewer in history.by_reviewer:
            decided = [v for v in _standing(history, reviewer) if v.answer != UNSURE]
            if all(not v.signed and answers.get(v.key) == v.answer for v in decided):
                yield from (Verdict(verdict.key, reviewer, BLANK) for verdict in decided)
