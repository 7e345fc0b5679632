"""``pucore review``: a sheet of unlabeled rows to check, and what checking them would buy."""

import argparse
from pathlib import Path

from pucore._core.errors import InputError
from pucore._core.files import check_outputs, write_file
from pucore._core.wording import counted, printable
from pucore.cli.table_options import add_reading_options, add_table_options, given, one_thread
from pucore.experiments.comparison.problem import prepare
from pucore.experiments.comparison.reviewing import draw, sheet_of, true_answers, with_verdicts
from pucore.experiments.comparison.settings import ComparisonSettings
from pucore.reports.commands import review_follow_up
from pucore.reports.review import count_basis, count_headline, forecast_table, review_cautions
from pucore.reports.terminal import bullets, paragraph, wrapped
from pucore.review.count import hidden_count
from pucore.review.sheet import is_blank_sheet
from pucore.review.verdicts import Review
from pucore.tables.reading import read_table
from pucore.tables.reading.options import ReadingOptions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --truth, that column gives the verdicts, so that you can watch the loop."
    add_table_options(parser)
    add = parser.add_argument_group("the sample").add_argument
    add("--rows", type=int, default=100, metavar="N", help="rows to draw (default: %(default)s)")
    add("--out", type=Path, metavar="SHEET.csv", help="the sheet; without it, only the forecast")
    add("--seed", type=int, metavar="N", help=f"default: {ComparisonSettings.seed}")
    add_reading_options(parser)


@one_thread()
def run(arguments: argparse.Namespace) -> None:
    out, earlier = arguments.out, arguments.review or []
    check_outputs([out], [arguments.file, *earlier])
    if out and out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(
            f"The sheet is a CSV file, which spreadsheets open. Name it {out.stem}.csv."
        )
    table = read_table(arguments.file, **given(arguments, ReadingOptions))
    if out and out.exists() and not is_blank_sheet(out, table.cells.columns):
        raise InputError(f"{out} exists, and may hold someone's work. Choose another name.")
    problem = prepare(table, ComparisonSettings(**given(arguments, ComparisonSettings)))
    problem = with_verdicts(problem, earlier)
    sample = draw(problem, arguments.rows)

    parts = [*_so_far(problem.review), wrapped(forecast_table(sample, len(sample.rows)))]
    parts.append(bullets("How the file was read", [*table.notes, *problem.notes]))
    if out is None:
        parts.append("To write the rows to check, add --out SHEET.csv.")
    else:
        drawn = Review(problem.review.labeled, problem.review.unlabeled, sample.checks)
        task = (
            "Write yes, no or unsure in its column “verdict”: is the row a positive? Go from the "
            "top, and stop where you like."
        )
        if problem.y is not None:
            drawn = drawn.with_answers(true_answers(problem, drawn.checks))
            task = "The truth column has given the verdicts."
        write_file(out, sheet_of(problem, drawn.checks))
        wrote = paragraph(f"Wrote {counted(len(sample.rows), 'row')} to {out}. {task} Then run:")
        parts.append(
            f"{wrote}\n  {printable(review_follow_up(problem, str(arguments.file), str(out)))}"
        )
    print("\n\n".join(filter(None, parts)))


def _so_far(review: Review) -> list[str]:
    if not review.checks:
        return []
    said = [f"Verdicts: {review.summary()}.", *review_cautions(review)]
    if count := hidden_count(review):
        said.insert(0, f"{count_headline(count)}. {count_basis(review, count)}")
    return [bullets("So far", said)]
