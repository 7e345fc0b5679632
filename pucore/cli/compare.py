"""``pucore compare``: methods compared on a table, and its hidden positives ranked."""

import argparse
import json
import os
import sys
import textwrap
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from pucore._core.errors import InputError, check_choice
from pucore._core.wording import printable
from pucore.cli.batch import names
from pucore.experiments.comparison import compare
from pucore.experiments.comparison.problem import prepare
from pucore.experiments.comparison.result import Comparison, features_like
from pucore.experiments.comparison.settings import (
    DEFAULT_METHODS,
    TABLE_STRATEGIES,
    ComparisonSettings,
)
from pucore.methods.registry import METHODS
from pucore.reports import comparison as summary
from pucore.reports.findings import cautions, findings
from pucore.reports.plain import to_dict
from pucore.reports.table import ReportTable
from pucore.tables.export import to_csv
from pucore.tables.reading import read_table
from pucore.tables.reading.options import KINDS, SEPARATORS, ReadingOptions
from pucore.tables.roles import ROLES

_TOP_ROWS = 10
_WIDTH = 100


def _pair(text: str) -> tuple[str, str]:
    column, equals, choice = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write COLUMN=CHOICE; got {text!r}")
    return column, choice


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV or .xlsx, gzipped or not")
    many: dict[str, Any] = {"action": "append", "metavar": "VALUE"}
    switch: dict[str, Any] = {"action": argparse.BooleanOptionalAction}

    add = parser.add_argument_group("labels").add_argument
    add("--label", required=True, metavar="COLUMN", help="the column that marks positives")
    add("--positive", required=True, **many, help="its value for a positive; may be repeated")
    add("--negative", **many, help="its value for a known negative, which PUbN learns from")
    add("--truth", metavar="COLUMN", help="true classes, used only to score")
    add("--truth-positive", metavar="VALUE", help="its positive value (default: the labeled rows')")
    add("--true-eta", metavar="COLUMN", help="true η, used only to score (default: 'eta')")
    add("--class-prior", type=float, metavar="A", help="the share of rows that is positive")
    add(
        "--case-control",
        action="store_true",
        help="unlabeled rows are a separate background sample",
    )
    add(
        "--propensity-column",
        dest="propensity_columns",
        action="append",
        metavar="COLUMN",
        help="a column that can affect labeling, if you know that others cannot; may be repeated",
    )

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
    choices = f"from {', '.join(METHODS)} (default: {','.join(DEFAULT_METHODS)})"
    add("--methods", type=names, metavar="a,b", help=choices)
    add("--folds", type=int, metavar="N", help=f"default: {ComparisonSettings.folds}")
    add("--seed", type=int, metavar="N", help=f"default: {ComparisonSettings.seed}")
    add(
        "--jobs",
        type=int,
        default=2,
        metavar="N",
        help="linear methods fitted at once (default: 2)",
    )
    pairs: dict[str, Any] = {"action": "append", "type": _pair}
    add("--role", dest="roles", **pairs, metavar="COLUMN=ROLE", help=", ".join(ROLES))

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object in place of the text")
    add("--scores", type=Path, metavar="OUT.csv", help="write every row with out-of-fold scores")
    add("--report", type=Path, metavar="OUT.html", help="write a self-contained report")
    add("--predict", type=Path, metavar="FILE", help="score a second file with the fitted model")
    add(
        "--predictions", type=Path, metavar="OUT.csv", help="where (default: FILE-scored.csv, here)"
    )
    add(
        "--use",
        metavar="METHOD",
        help="the method that ranks and scores (default: the advised one)",
    )

    add = parser.add_argument_group("reading, in place of the guesses").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or cp1251")
    add("--separator", metavar="S", help=f"{', '.join(SEPARATORS)}, or a character")
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--skip-footer", type=int, metavar="N", help="rows at the end that are not data")
    add("--header", **switch, help="whether the first row names the columns")
    add("--decimal", metavar="MARK", help="point or comma")
    add("--day-first", **switch, help="whether 01/02/2024 is in February")
    add("--missing", **many, help="a word for a missing value, in place of the usual ones")
    add("--kind", dest="kinds", **pairs, metavar="COLUMN=KIND", help=", ".join(KINDS))


def _given(arguments: argparse.Namespace, record: type) -> dict[str, Any]:
    """The options that were passed, among the fields of ``record``."""
    values = {field.name: getattr(arguments, field.name) for field in fields(record)}
    return {
        name: dict(value) if name in ("roles", "kinds") else value
        for name, value in values.items()
        if value is not None
    }


def run(arguments: argparse.Namespace) -> None:
    # The dashboard computes on one thread, and the last digits of a sum depend on their number.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # for torch, which loads later if at all
    with threadpool_limits(1):
        _run(arguments)


def _run(arguments: argparse.Namespace) -> None:
    options = _given(arguments, ComparisonSettings)
    settings = ComparisonSettings(**options)
    if not settings.simulate and (unused := options.keys() & {"kappa", "pi"}):
        raise InputError(
            f"--{min(unused)} applies only when hiding labels. Add --simulate STRATEGY."
        )
    if arguments.use is not None:
        check_choice("compared method", arguments.use, settings.methods)
    _check_outputs(arguments)
    table = read_table(arguments.file, **_given(arguments, ReadingOptions))
    second = None
    if arguments.predict:  # before the long wait, so that a fault in it costs nothing
        try:
            second = read_table(arguments.predict, like=table, separator=arguments.separator)
        except InputError as error:
            raise InputError(f"In the file to score: {error}") from error
        features_like(second, prepare(table, settings))
    comparison = compare(table, progress=_show_progress, jobs=arguments.jobs, **options)
    _show_progress(1, "")

    written = {}
    notes: list[str] = []
    if arguments.scores:
        arguments.scores.write_bytes(to_csv(comparison.scored_rows(arguments.use)))
        written["scores"] = str(arguments.scores)
    if second is not None:
        scored, notes = comparison.predict(second, arguments.use)
        arguments.predictions.write_bytes(to_csv(scored))
        written["predictions"] = str(arguments.predictions)
    if arguments.report:
        from pucore.reports.html import html_report  # Plotly is slow to import

        page = html_report(comparison, arguments.file.name, arguments.use)
        arguments.report.write_bytes(page.encode(errors="replace"))
        written["report"] = str(arguments.report)
    if arguments.json:
        extra = {"written": written, **({"prediction_notes": notes} if second else {})}
        print(json.dumps(to_dict(comparison) | extra, indent=2, allow_nan=False))
    else:
        closing = [f"Wrote the {what} to {path}." for what, path in written.items()]
        parts = [*_text(comparison, arguments.use), _bullets("The file to score", notes)]
        print("\n\n".join(filter(None, [*parts, "\n".join(closing)])))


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
    outputs = list(filter(None, [arguments.scores, arguments.report, arguments.predictions]))
    taken = [path.resolve() for path in (arguments.file, arguments.predict) if path]
    for path in outputs:
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        if path.resolve() in taken:
            raise InputError(f"Writing {path} would overwrite another file of this run. Rename it.")
        taken.append(path.resolve())


def _show_progress(share: float, step: str) -> None:
    if sys.stderr.isatty():
        line = f"{share:4.0%}  {step}" if step else ""
        print(f"\r{line:<60}\r", end="", file=sys.stderr, flush=True)


def _bullets(title: str, items: list[str]) -> str:
    lines = [
        textwrap.fill(printable(item), _WIDTH, initial_indent="- ", subsequent_indent="  ")
        for item in items
    ]
    return "\n".join([title, *lines]) if items else ""


def _text(comparison: Comparison, method: str | None) -> list[str]:
    assumptions = summary.assumptions_table(comparison)
    assumed = [f"{name}: {meaning} Assumes: {needs}" for name, meaning, needs in assumptions.rows]
    warnings = [f"{name}: {warning}" for name, warning in summary.warnings_table(comparison).rows]
    tables = [summary.metrics_table(comparison)]
    if comparison.scored:
        ids = sum(column.role == "id" for column in comparison.problem.columns)
        top = summary.ranking_table(comparison, method, _TOP_ROWS, min(ids, 2))
        tables += [summary.hidden_table(comparison), top]
    return [
        summary.headline(comparison),
        _bullets(
            "Findings", [f"{found.headline}. {found.detail}" for found in findings(comparison)]
        ),
        _bullets("Warnings", list(dict.fromkeys([*cautions(comparison), *warnings]))),
        *map(_wrapped, tables),
        _bullets(assumptions.title, [*assumed, *filter(None, [assumptions.note])]),
        _bullets("How the file was read", comparison.notes),
    ]


def _wrapped(table: ReportTable) -> str:
    return replace(table, note=textwrap.fill(table.note, _WIDTH)).to_text()
