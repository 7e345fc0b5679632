"""``pucore compare``: methods compared on a table, and its hidden positives ranked."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pucore._core.errors import InputError, check_choice
from pucore._core.files import check_csv_names, check_outputs, write_file
from pucore._core.wording import printable, shared
from pucore.cli.batch import given, names, one_thread
from pucore.cli.table_options import add_reading_options, add_table_options, read_question
from pucore.comparison.cross_validation import REVIEWED
from pucore.comparison.model import ModelInputs
from pucore.comparison.result import Comparison
from pucore.comparison.run import run_comparison
from pucore.methods.lookup import UserMethodName, resolve_method
from pucore.methods.registry import METHODS
from pucore.preparation.row_groups import other_column
from pucore.preparation.settings import DEFAULT_METHODS, TABLE_STRATEGIES, ComparisonSettings
from pucore.records.table_review import with_verdicts
from pucore.reports.contents import document_of
from pucore.reports.html import html_report
from pucore.reports.json_output import to_dict
from pucore.reports.terminal import bullets, document_text
from pucore.tables.export import to_csv
from pucore.tables.reading import read_table

_TOP_ROWS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add = add_table_options(parser)
    choices = f"from {', '.join(METHODS)}, or your own as module:Class"
    choices += f" (default: {','.join(DEFAULT_METHODS)})"
    add("--methods", type=names, metavar="a,b", help=choices)
    add("--scores", type=Path, metavar="OUT.csv", help="write every row with out-of-fold scores")
    add("--report", type=Path, metavar="OUT.html", help="write a self-contained report")
    add(
        "--rows",
        action=argparse.BooleanOptionalAction,
        help="show the top rows' cells, and whatever else could name a person (default: only in "
        "the printed text, and not in the report or the JSON)",
    )
    add("--guesses", action="store_true", help="also print what rests on the methods' assumptions")
    add("--json", action="store_true", help="print one JSON object in place of the text")

    add = parser.add_argument_group("hiding labels, when every row has its class").add_argument
    add("--simulate", metavar="STRATEGY", help=", ".join(TABLE_STRATEGIES))
    add(
        "--kappa",
        type=float,
        metavar="K",
        help=f"strength of the bias (default: {ComparisonSettings.kappa:g})",
    )
    add(
        "--pi",
        type=float,
        metavar="P",
        help=f"share of positives unlabeled (default: {ComparisonSettings.pi})",
    )
    add("--follow", metavar="COLUMN", help="what sideways follows (default: second column in use)")
    add("--negative-share", type=float, metavar="S", help="share of negatives to label too")

    add = parser.add_argument_group("the comparison").add_argument
    add("--folds", type=int, metavar="N", help=f"default: {ComparisonSettings.folds}")
    add("--seed", type=int, metavar="N", help=f"default: {ComparisonSettings.seed}")
    add("--all-rows", action="store_true", help="fit to all of a large table, not to a sample")
    add(
        "--jobs",
        type=int,
        default=2,
        metavar="N",
        help="linear methods fitted at once (default: 2)",
    )

    add = parser.add_argument_group("more output").add_argument
    add("--predict", type=Path, metavar="FILE", help="score a second file with the fitted model")
    add("--predictions", type=Path, metavar="OUT.csv", help="its output (default: FILE-scored.csv)")
    add("--save", type=Path, metavar="MODEL", help="write the fitted model, for pucore predict")
    add("--why", action="store_true", help="give the columns that put each ranked row there")
    add(
        "--use",
        metavar="METHOD",
        help="the method that ranks and scores, with its own chances (default: the advised one)",
    )
    add(
        "--by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="with a review, show who is missed by this column's groups; may be repeated",
    )

    add_reading_options(parser)


@one_thread()
def run(arguments: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):  # a user's method may print, whenever it is called
        comparison, text = _compare(arguments)
    print(text)
    if not (comparison.scored or comparison.problem.too_few_labels):
        raise InputError(f"Every method failed. {comparison.outcomes[0].error}")


def _compare(arguments: argparse.Namespace) -> tuple[Comparison, str]:
    """Compare, write the files, and return what to print."""
    options = given(arguments, ComparisonSettings)
    unlabeled: dict[str, Any] = {"label": "", "positive": ""}
    settings = ComparisonSettings(**unlabeled | options)  # refuse faulty options before reading
    if not settings.simulate and (unused := options.keys() & {"kappa", "pi"}):
        raise InputError(
            f"--{min(unused)} applies only when hiding labels. Add --simulate STRATEGY."
        )
    if arguments.use is not None:
        compared = [*settings.methods, REVIEWED] if arguments.review else settings.methods
        check_choice("compared method", arguments.use, compared)
    usable = [resolve_method(arguments.use)] if arguments.use else settings.methods
    if arguments.save and all(isinstance(name, UserMethodName) for name in usable):
        raise InputError("A saved model holds no code, so it cannot be your own. Use one of ours.")
    if arguments.by and not arguments.review:
        raise InputError(
            "--by shows who is being missed, which takes a review. Add --review SHEET."
        )
    _check_outputs(arguments)
    _, table, settings = read_question(arguments)
    problem, second = with_verdicts(table, settings, arguments.review), None
    if arguments.predict:  # read it first, so that a faulty file fails before the long fit
        try:
            second = read_table(arguments.predict, like=table, separator=arguments.separator)
        except InputError as error:
            raise InputError(f"In the file to score: {error}") from error
        second = ModelInputs.of(problem).matched(second)
    by = [other_column(problem, name) for name in arguments.by]
    with tqdm(total=1, disable=None, leave=False, bar_format="{percentage:3.0f}%  {desc}") as bar:

        def show_progress(share: float, step: str) -> None:
            bar.n = share
            bar.set_description_str(step)

        comparison = run_comparison(problem, show_progress, arguments.jobs)

    written = {}
    notes: list[str] = []
    if arguments.scores:
        scored = comparison.scored_rows(arguments.use, why=arguments.why)
        write_file(arguments.scores, to_csv(scored))
        written["scores"] = str(arguments.scores)
    if second is not None:
        scored, notes = comparison.predict(second, arguments.use)
        write_file(arguments.predictions, to_csv(scored))
        written["predictions"] = str(arguments.predictions)
    if arguments.save:
        comparison.save(arguments.save, arguments.use)
        written["model"] = str(arguments.save)
    view, rows = {"method": arguments.use, "by": by, "why": arguments.why}, bool(arguments.rows)
    if arguments.report:
        page = html_report(comparison, [file.name for file in arguments.files], rows, **view)
        write_file(arguments.report, page.encode(errors="replace"))
        written["report"] = str(arguments.report)
    if arguments.json:
        said = notes if rows else list(map(shared, notes))
        extra = {"written": written, **({"prediction_notes": said} if second else {})}
        plain = to_dict(comparison, by, rows) | extra
        return comparison, json.dumps(plain, indent=2, allow_nan=False)
    ids = sum(column.role == "id" for column in comparison.problem.columns)
    document = document_of(comparison, top=_TOP_ROWS, columns=min(ids, 2), **view)
    if arguments.rows is False:
        document, notes = document.shared(), list(map(shared, notes))
    closing = [printable(f"Wrote the {what} to {path}.") for what, path in written.items()]
    if document.guesses and not arguments.guesses:
        closing.insert(
            0, "--guesses adds the methods' guesses, and scores that assume fair labeling."
        )
    parts = [document_text(document, arguments.guesses), bullets("The file to score", notes)]
    return comparison, "\n\n".join(filter(None, [*parts, "\n".join(closing)]))


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Settle where files go, and refuse a place that would fail or overwrite an input."""
    if arguments.predictions and not arguments.predict:
        raise InputError("--predictions says where --predict writes. Add --predict FILE.")
    if arguments.predict and not arguments.predictions:
        stem = Path(arguments.predict.name.removesuffix(".gz")).stem
        arguments.predictions = Path(f"{stem}-scored.csv")
        if arguments.predictions.exists():
            raise InputError(
                f"{arguments.predictions} exists already. Say where to write with --predictions."
            )
    inputs = [*arguments.files, arguments.positives, arguments.predict, *(arguments.review or ())]
    outputs = [arguments.scores, arguments.report, arguments.predictions, arguments.save]
    check_outputs(outputs, inputs)
    check_csv_names([arguments.scores, arguments.predictions])
