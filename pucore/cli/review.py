"""``pucore review``: a sheet of unlabeled rows to check, and what checking them would buy."""

import argparse
from pathlib import Path

from pucore._core.errors import InputError, check_count
from pucore._core.files import check_csv_names, check_outputs, write_file
from pucore._core.wording import counted, printable
from pucore.cli import find
from pucore.cli.table_options import add_reading_options, add_table_options, given, one_thread
from pucore.experiments.comparison.finding import TRUTH, found_rows
from pucore.experiments.comparison.problem import prepare
from pucore.experiments.comparison.reviewing import TableReview
from pucore.experiments.comparison.settings import ComparisonSettings
from pucore.experiments.search import DEFAULT_RECALL
from pucore.reports import review as words
from pucore.reports.commands import find_follow_up, review_follow_up
from pucore.reports.terminal import bullets, paragraph, wrapped
from pucore.review.asking import end_of_round, second_opinions
from pucore.review.count import hidden_count
from pucore.review.history import Ask, Event
from pucore.review.placing import place
from pucore.review.record import Record
from pucore.review.sheet import is_blank_sheet, is_sheet, read_lines, sheet_to_fill, sheet_to_settle
from pucore.review.verdicts import Review
from pucore.tables.export import to_csv
from pucore.tables.reading import read_cells, read_table
from pucore.tables.reading.options import ReadingOptions
from pucore.tables.reading.source import load_bytes

_ROWS = 100
_FILL = "Write yes, no or unsure in its column “verdict”: is the row a positive?"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --truth, that column fills in the verdicts, so you can try a review."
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
    add("--found", type=Path, metavar="OUT.csv", help="write the positives found so far")
    group = parser.add_argument_group("colleagues")
    group.add_argument("--reviewer", default="", metavar="NAME", help="whom the sheet is for")
    add = group.add_mutually_exclusive_group().add_argument
    add("--second-opinion", action="store_true", help="ask again about every yes and a few noes")
    add("--settle", action="store_true", help="list the disputed rows; this sheet settles them")
    add_reading_options(parser)


@one_thread()
def run(arguments: argparse.Namespace) -> None:
    out, path = arguments.out, arguments.record
    earlier = [p for p in arguments.review or () if not path or p.resolve() != path.resolve()]
    check_outputs([out, path, arguments.found], [arguments.file, *earlier])
    check_csv_names([out, arguments.found])
    content = load_bytes(arguments.file)
    table = read_table(content, **given(arguments, ReadingOptions))
    if out and out.exists() and not is_blank_sheet(out, table.cells.columns):
        raise InputError(f"{out} exists, and may hold someone's work. Choose another name.")
    if (found_file := arguments.found) and found_file.exists() and is_sheet(read_cells(found_file)):
        raise InputError(f"{found_file} is a sheet, and may hold verdicts. Choose another name.")
    if arguments.rows is not None:
        check_count("The number of rows", arguments.rows)
    finding = arguments.find or arguments.recall is not None
    reviewing = finding or bool(earlier or path)
    problem = prepare(table, ComparisonSettings(**given(arguments, ComparisonSettings)), reviewing)

    # All is tried on a copy in memory, so that a refused sheet leaves the review file as it was.
    record = Record(path) if path and path.exists() else None
    opened = TableReview.of(problem, record and Record(content=record.to_bytes()))
    before = len(opened.history.events)
    opened.take_all(earlier)
    if record and out and out.exists():  # the blank sheet that it replaces gives its rows back
        keys = set(place(read_lines(out, opened.rows), opened.history, opened.rows).keys)
        opened.record.add([ask for ask in end_of_round(opened.history) if ask.key in keys])
    review = opened.review()
    parts = [_so_far(review), wrapped(words.disputes_table(review))]
    if arguments.settle:
        sheet, task = _settle(opened, review, arguments.reviewer)
    elif finding := finding and not arguments.second_opinion:
        asks, said = find.screen(opened, arguments)
        parts = [*said, bullets("Notes", _notes(review)), parts[1]]
        sheet, task = _to_screen(opened, asks, arguments.reviewer)
    else:
        sheet, task = _ask(opened, arguments, parts)
    parts.append(bullets("How the file was read", [*table.notes, *problem.notes]))
    if path:
        news, aim = opened.history.events[before:], opened.record.settings()
        opened.record = record or opened.record
        opened.record.keep_settings(aim)
        opened.keep_table(arguments.file.name, content)
        if record:
            record.add(news)
        else:
            opened.record.move_to(path)
        opened.sources = [str(path)]
        parts.append(paragraph(f"The review is kept in {path}, which holds the table too."))
    if arguments.found:
        write_file(arguments.found, to_csv(found := found_rows(opened)))
        parts.append(paragraph(f"Wrote {counted(len(found), 'positive')} to {arguments.found}."))
    if out is None:
        parts.append("To write the rows to check, add --out SHEET.csv.")
    elif not sheet:
        then = review_follow_up(problem, str(arguments.file), opened.sources, report="report.html")
        parts.append(f"No more rows need checking. For the report, run:\n  {printable(then)}")
    else:
        write_file(out, sheet)
        then = review_follow_up(problem, str(arguments.file), [*opened.sources, str(out)])
        if finding and problem.y is None and not arguments.settle:
            sheets = [*([] if path else opened.sources), str(out)]
            more = {"recall": arguments.recall, "rows": arguments.rows, "record": path}
            more |= {"reviewer": arguments.reviewer or None, "out": "NEXT.csv"}
            then = find_follow_up(problem, str(arguments.file), sheets, **more)
        parts.append(f"{paragraph(f'Wrote {out}. {task} Then run:')}\n  {printable(then)}")
    print("\n\n".join(filter(None, parts)))


def _ask(opened: TableReview, arguments: argparse.Namespace, parts: list[str]) -> tuple[bytes, str]:
    """The sheet of the next round or of second opinions, and what to do with it."""
    events: list[Event]
    if arguments.second_opinion:
        history = opened.history
        again = second_opinions(history, opened.rows, opened.problem.settings.seed)
        own = history.by_reviewer.get(history.spelling_of(arguments.reviewer), ())
        if not (events := [ask for ask in again if ask.key not in own]):
            raise InputError(
                "A second opinion must be someone else's. Name another --reviewer."
                if again
                else "No verdict is left to ask about again. Pass the filled sheets with --review."
            )
        task = (
            f"Give its {counted(len(events), 'row')} to someone else. It shows no earlier answer. "
            + _FILL
        )
    else:
        drawn = opened.next_round(n := arguments.rows or _ROWS)
        events = drawn.events(n)
        parts.append(wrapped(words.forecast_table(drawn.plan, drawn.size)))
        new = f", of which the first {drawn.top_up:,} are new to the table" * bool(drawn.top_up)
        task = f"It has {counted(drawn.size, 'row')} to check{new}. {_FILL} Go from the top."
    if not arguments.out:
        return b"", task
    opened.record.add(events)
    asks, answers = [event for event in events if isinstance(event, Ask)], {}
    if opened.problem.y is not None:
        answers, task = opened.true_answers(asks), "The truth column has given the verdicts."
    return sheet_to_fill(opened.history, opened.rows, asks, arguments.reviewer, answers), task


def _to_screen(opened: TableReview, asks: list[Ask], reviewer: str) -> tuple[bytes, str]:
    answers, task = {}, f"It has {counted(len(asks), 'row')} to check. {_FILL}"
    if opened.problem.y is not None:
        answers, reviewer = opened.true_answers(asks), TRUTH
        task = "The truth column has given the verdicts."
    sheet = sheet_to_fill(opened.history, opened.rows, asks, reviewer, answers) if asks else b""
    return sheet, task


def _settle(opened: TableReview, review: Review, reviewer: str) -> tuple[bytes, str]:
    if not review.disputed:
        raise InputError("No row is disputed. Pass every reviewer's sheet with --review.")
    sheet = sheet_to_settle(opened.history, opened.rows, review.disputed, reviewer)
    return sheet, f"It has {counted(len(review.disputed), 'disputed row')} to settle. {_FILL}"


def _so_far(review: Review) -> str:
    said = [f"Verdicts: {review.summary()}."] * bool(review.checks)
    if count := hidden_count(review):
        said.insert(0, f"{words.count_headline(review, count)}. {words.count_basis(review, count)}")
    return bullets("So far", [*said, *_notes(review)])


def _notes(review: Review) -> list[str]:
    said = words.agreement_text(review), *review.notes, *words.review_cautions(review)
    return list(dict.fromkeys(filter(None, said)))
