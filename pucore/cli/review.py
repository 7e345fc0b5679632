"""``pucore review``: a sheet of unlabeled rows to check, and what checking them would buy."""

import argparse
import itertools
import re
from dataclasses import replace
from pathlib import Path

from pucore._core.errors import InputError, check_count
from pucore._core.files import check_csv_names, check_outputs, write_file
from pucore._core.wording import counted, folded, printable
from pucore.auditing.question import AuditQuestion, as_in_table, without_weights
from pucore.auditing.run import run_audit
from pucore.cli import find
from pucore.cli.batch import given, one_thread
from pucore.cli.table_options import (
    add_audit_options,
    add_reading_options,
    add_table_options,
    read_question,
)
from pucore.preparation.problem import Problem, prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.review_file import ReviewFile
from pucore.records.sheets.reading import is_blank_sheet, read_sheet_lines
from pucore.records.sheets.row_matching import match_lines
from pucore.records.sheets.writing import sheet_to_fill, sheet_to_settle
from pucore.records.table_review import TableReview
from pucore.reports import review as words
from pucore.reports.audit_tables import forecast_table
from pucore.reports.commands import follow_up
from pucore.reports.terminal import bullets, paragraph, wrapped
from pucore.review.count import hidden_count
from pucore.review.history import RANDOM, SECOND, Question
from pucore.review.questions import second_opinions
from pucore.review.view import Review
from pucore.screening.driver import DEFAULT_RECALL
from pucore.screening.table import TRUTH, found_rows
from pucore.tables.export import to_csv
from pucore.tables.references import are_references, to_ris

_ROWS = 100
_FILL = "Write yes, no or unsure in its column “verdict”: is the row a positive?"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --truth, that column fills in the verdicts, so you can try a review."
    parser.epilog += " --by aims the checks at the groups, so that each gets as many."
    add = add_table_options(parser)
    add("--rows", type=int, metavar="N", help=f"default: {_ROWS}, or {find.ROWS} with --find")
    add("--out", type=Path, metavar="SHEET.csv", help="the sheet to write (default: only forecast)")
    add("--seed", type=int, metavar="N", help=f"default: {ComparisonSettings.seed}")
    add(
        "--record",
        type=Path,
        metavar="FILE.review",
        help="a review file to create or continue; it keeps the table, the draws and the verdicts",
    )
    add = parser.add_argument_group("screening").add_argument
    add("--find", action="store_true", help="find the positives, in place of counting them")
    target = f"the share of all positives to find, or 'none' (default: {DEFAULT_RECALL})"
    add("--recall", type=find.recall, metavar="R", help=target)
    add(
        "--found",
        type=Path,
        metavar="OUT.csv",
        help="write the positives found so far; references also as OUT.ris",
    )
    group = parser.add_argument_group("colleagues")
    group.add_argument("--reviewer", default="", metavar="NAME", help="whom the sheet is for")
    add = group.add_mutually_exclusive_group().add_argument
    add("--second-opinion", action="store_true", help="ask again about every yes and a few noes")
    add("--settle", action="store_true", help="list the disputed rows; this sheet settles them")
    add_audit_options(parser)
    add_reading_options(parser)


@one_thread()
def run(arguments: argparse.Namespace) -> None:
    out, path = arguments.out, arguments.record
    earlier = [p for p in arguments.review or () if not path or p.resolve() != path.resolve()]
    inputs, name = [*arguments.files, arguments.positives, *earlier], arguments.files[0].name
    check_outputs([out, path, arguments.found], inputs, vetted=[out, path])
    check_csv_names([out, arguments.found])
    content, table, settings = read_question(arguments)
    if _as_ris(arguments.found) and not are_references(table.frame):
        raise InputError("Only a list of references can be written as RIS. Name a .csv file.")
    if out and out.exists() and not is_blank_sheet(out, table.cells.columns):
        raise InputError(f"{out} exists, and may hold someone's work. Choose another name.")
    if arguments.rows is not None:
        check_count("The number of rows", arguments.rows)
    finding = arguments.find or arguments.recall is not None
    reviewing = finding or bool(earlier or path)
    asked = AuditQuestion(**given(arguments, AuditQuestion))
    problem, arguments.audit = without_weights(prepare(table, settings, reviewing), asked), None
    if asked != AuditQuestion():
        if finding:
            raise InputError("An audit needs a random sample. Leave out --find, or its options.")
        arguments.audit = run_audit(problem, asked)
    if path and not path.exists():
        TableReview.of(problem).take_all(earlier)  # a refused sheet must leave no file behind
        _create(path, problem, name, content)

    # Other commands wait until this one has drawn its rows, and any error leaves the file alone.
    with (record := ReviewFile(path)).transaction():
        opened = TableReview.of(problem, record)
        opened.take_all(earlier)
        if arguments.audit:
            record.keep_settings({"audit": vars(as_in_table(asked, problem)) | {"open": True}})
        if path:
            opened.keep_table(name, content)
            opened.sources = [str(path)]
        parts = _next_step(opened, arguments, finding and not arguments.second_opinion)
    print("\n\n".join(filter(None, parts)))


def _as_ris(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".ris"


def _create(path: Path, problem: Problem, name: str, content: bytes) -> None:
    """Begin a review file, unless another command has just done so."""
    (opened := TableReview.of(problem)).keep_table(name, content)
    try:
        opened.record.move_to(path)
    except InputError:
        if not path.exists():
            raise


def _next_step(opened: TableReview, arguments: argparse.Namespace, finding: bool) -> list[str]:
    """Draw the rows and write the files. Returns what to print."""
    out, path, problem = arguments.out, arguments.record, opened.problem
    files = list(map(str, arguments.files))
    if path and out and out.exists():  # the blank sheet that it replaces gives its rows back
        lines = read_sheet_lines(out, opened.rows)
        keys = set(match_lines(lines, opened.history, opened.rows).keys)
        opened.record.add([replace(q, open=False) for q in opened.waiting() if q.key in keys])
    review, given_to = opened.review(), opened.record.settings().get("given to", {})
    own = [a for a in opened.waiting() if given_to.get(str(a.key)) == folded(arguments.reviewer)]
    disputes = words.disputes_table(review, opened.rows.numbers)
    parts, questions = [_so_far(review), wrapped(disputes)], list[Question]()
    if arguments.settle:
        if not review.disputed:
            raise InputError("No row is disputed. Pass every reviewer's sheet with --review.")
        task = f"It has {counted(len(review.disputed), 'disputed row')} to settle. {_FILL}"
    elif finding:
        questions, said = find.screen(opened, arguments, own)
        parts = [*said, bullets("Notes", _notes(review)), parts[1]]
        task = f"It has {counted(len(questions), 'row')} to check. {_FILL}"
    elif arguments.second_opinion:
        questions, task = _ask_again(opened, arguments, own)
    else:
        questions, task = _draw(opened, arguments, own if arguments.reviewer else [], parts)
    parts.append(bullets("How the file was read", [*problem.table.notes, *problem.notes]))
    if path:
        parts.append(paragraph(f"The review is kept in {path}, which holds the table too."))
    if arguments.found:
        found = found_rows(opened)
        write_file(arguments.found, to_ris(found) if _as_ris(arguments.found) else to_csv(found))
        parts.append(paragraph(f"Wrote {counted(len(found), 'positive')} to {arguments.found}."))
    if out is None:
        return [*parts, "To write the rows to check, add --out SHEET.csv."]
    if not (questions or arguments.settle):
        then = follow_up("compare", problem, files, opened.sources, report="report.html")
        return [*parts, f"No more rows need checking. For the report, run:\n  {printable(then)}"]
    history, rows = opened.history, opened.blind_rows
    if arguments.settle:
        sheet = sheet_to_settle(history, rows, review.disputed, arguments.reviewer)
    elif problem.y is None:
        sheet = sheet_to_fill(history, rows, questions, arguments.reviewer)
    else:
        reviewer = TRUTH if finding else arguments.reviewer
        answers = opened.true_answers(questions)
        sheet = sheet_to_fill(history, rows, questions, reviewer, answers)
        task = "The truth column has given the verdicts."
    given_to |= {str(q.key): folded(arguments.reviewer) for q in questions}
    waiting = given_to.keys() & {str(q.key) for q in opened.waiting()}
    opened.record.keep_settings({"given to": {key: given_to[key] for key in waiting}})
    write_file(out, sheet, replace="anything")
    command, asked = (
        ("audit", vars(audit.question)) if (audit := arguments.audit) else ("compare", {})
    )
    then = follow_up(command, problem, files, [*opened.sources, str(out)], **asked)
    if finding and problem.y is None and not arguments.settle:
        sheets = [*([] if path else opened.sources), str(out)]
        more = {"recall": arguments.recall, "rows": arguments.rows, "record": path}
        more |= {
            "reviewer": arguments.reviewer or None,
            "found": arguments.found,
            "out": next_sheet_name(out),
        }
        then = follow_up("review", problem, files, sheets, find=True, **more)
    return [*parts, f"{paragraph(f'Wrote {out}. {task} Then run:')}\n  {printable(then)}"]


def next_sheet_name(sheet: Path) -> Path:
    """After 1.csv comes 2.csv, and after ann.csv comes ann-2.csv, unless that is taken."""
    numbered = re.fullmatch(r"(.*?)([0-9]+)", sheet.stem)
    stem, last = numbered.groups() if numbered else (f"{sheet.stem}-", "1")
    names = (sheet.with_stem(f"{stem}{n:0{len(last)}}") for n in itertools.count(int(last) + 1))
    return next(name for name in names if not name.exists())


def _ask_again(
    opened: TableReview, arguments: argparse.Namespace, own: list[Question]
) -> tuple[list[Question], str]:
    """The rows for a second opinion, and what to do with their sheet."""
    history = opened.history
    again = [q for q in own if q.purpose == SECOND]
    again += second_opinions(history, opened.rows, opened.problem.settings.seed)
    answered = history.by_reviewer.get(history.spelling_of(arguments.reviewer), ())
    if not (questions := [q for q in again if q.key not in answered]):
        raise InputError(
            "A second opinion must be someone else's. Name another --reviewer."
            if again
            else "No verdict is left to ask about again. Pass the filled sheets with --review."
        )
    opened.record.add(questions if arguments.out else [])
    rows = counted(len(questions), "row")
    return questions, f"Give its {rows} to someone else. It shows no earlier answer. {_FILL}"


def _draw(
    opened: TableReview, arguments: argparse.Namespace, own: list[Question], parts: list[str]
) -> tuple[list[Question], str]:
    """The next round, which begins with the reviewer's ``own`` open rows, and what to do."""
    if arguments.out:
        opened.record.add([replace(q, open=False) for q in own if q.purpose == RANDOM])
    audit = arguments.audit and replace(
        arguments.audit, problem=replace(opened.problem, review=opened.review())
    )
    drawn = opened.next_round(arguments.rows or _ROWS, audit.question.by if audit else ())
    opened.record.add(drawn.events if arguments.out else [])
    parts.append(wrapped(words.forecast_table(drawn, len(drawn.rows))))
    parts += [wrapped(forecast_table(audit))] if audit else []
    new = f", of which the first {drawn.top_up:,} are new to the table" if drawn.top_up else ""
    task = f"It has {counted(len(drawn.rows), 'row')} to check{new}. {_FILL} Go from the top."
    return list(drawn.questions) if arguments.out else [], task


def _so_far(review: Review) -> str:
    said = [f"Verdicts: {review.summary()}."] if review.checks else []
    if count := hidden_count(review):
        said.insert(0, f"{words.count_headline(review, count)}. {words.count_basis(review, count)}")
    return bullets("So far", [*said, *_notes(review)])


def _notes(review: Review) -> list[str]:
    said = words.agreement_text(review), *review.notes, *words.review_cautions(review)
    return list(dict.fromkeys(filter(None, said)))
