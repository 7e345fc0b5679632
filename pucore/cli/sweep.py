"""``pucore sweep``: run a grid of settings into a result file, and print its summary."""

import argparse
import re
import sys
from dataclasses import asdict
from pathlib import Path

from pucore._core.errors import InputError, check_choice
from pucore._core.files import check_outputs, write_file
from pucore._core.progress import Progress
from pucore._core.wording import printable
from pucore.cli.batch import add_machine_options, given, names
from pucore.data.shapes import SHAPES
from pucore.experiments.sweep import Protocol, Sweep, run_sweep
from pucore.experiments.sweep.plan import SWEPT_STRATEGIES
from pucore.experiments.sweep.summary import METRICS
from pucore.reports.commands import AXIS_FLAGS, comma_list, flag_for
from pucore.reports.sweep import summary_table, trouble
from pucore.reports.table import ReportTable
from pucore.tables.export import with_bom

_EXPORTS = {
    ".csv": ReportTable.to_csv,
    ".md": ReportTable.to_markdown,
    ".tex": ReportTable.to_latex,
}


def numbers(text: str) -> tuple[float, ...]:
    """A list such as 0,0.5,10."""
    return tuple(map(float, names(text)))


def counts(text: str) -> tuple[int, ...]:
    return tuple(map(int, names(text)))


_AXES = {
    "datasets": (names, "shapes and tables"),
    "strategies": (names, f"any of {', '.join(SWEPT_STRATEGIES)}, or your own as module:function"),
    "kappas": (numbers, "strengths of the labeling bias"),
    "pis": (numbers, "shares of the positives left unlabeled"),
    "methods": (
        names,
        "names such as nnpu, 'nnpu(gamma=0.001)' or oracle, or your own as module:Class",
    ),
    "separations": (numbers, "distances between a shape's classes"),
    "class_priors": (numbers, "shares of a shape's rows that are positive"),
    "reviews": (counts, "numbers of checked rows, for the methods that take a review"),
}
_PROTOCOL = {
    "n": "rows of a shape",
    "variance": "noise of a shape",
    "folds": "folds of a table",
    "estimate_prior": "do not tell the methods that need it the true class prior",
    "negatives": "share of the negatives that get a label, for pubn and pubne",
    "replace": "draw the labels with replacement",
    "case_control": "make the labeled rows a separate sample, and every row an unlabeled one",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage, default = "%(prog)s [options]", Sweep()
    grid = parser.add_argument_group("common options", "Lists are separated by commas.")
    for axis, (kind, text) in _AXES.items():
        values = getattr(default, axis)
        text += f" (default: {comma_list(values)})"
        grid.add_argument(
            AXIS_FLAGS[axis], dest=axis, type=kind, default=values, metavar="LIST", help=text
        )
    grid.add_argument(
        "--seeds", type=int, default=default.seeds, help="how many (default: %(default)s)"
    )
    grid.add_argument(
        "--out",
        type=Path,
        default=Path("sweep.csv"),
        metavar="FILE",
        help="the result file; if it exists, the sweep resumes (default: %(default)s)",
    )
    grid.add_argument("--dry-run", action="store_true", help="only say how many fits there are")
    shared = parser.add_argument_group("the protocol", "One result file holds one protocol.")
    for name, value in asdict(default.protocol).items():
        if isinstance(value, bool):
            shared.add_argument(flag_for(name), action="store_true", help=_PROTOCOL[name])
        else:
            text = f"{_PROTOCOL[name]} (default: {value:g})"
            shared.add_argument(flag_for(name), type=type(value), default=value, help=text)
    summary = parser.add_argument_group("the summary")
    summary.add_argument(
        "--metric", choices=METRICS, default="accuracy", help="(default: %(default)s)"
    )
    summary.add_argument(
        "--reference", metavar="METHOD", help="test the others against it (default: lbe-lf)"
    )
    summary.add_argument(
        "--export", type=Path, metavar="FILE", help="also write it to a .csv, .md or .tex file"
    )
    add = add_machine_options(parser)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _check_export(export: Path, arguments: argparse.Namespace) -> None:
    """A summary may replace an earlier one, but never a table or anyone's finished fits."""
    if not arguments.dry_run:
        export.parent.mkdir(parents=True, exist_ok=True)
        check_outputs([export], [arguments.out])
    if export.is_file():
        with export.open("rb") as file:
            start = file.read(4000)  # in LaTeX, the whole note comes first
        if start and not re.search(rb"Data(,| [|&] )Strategy", start):
            raise InputError(
                f"--export would overwrite {export}, which is no summary. Give it another name."
            )


def run(arguments: argparse.Namespace) -> None:
    sweep = Sweep(**given(arguments, Sweep), protocol=Protocol(**given(arguments, Protocol)))
    reference = arguments.reference and Sweep(methods=arguments.reference).methods[0]
    if reference:
        check_choice("reference method", reference, sweep.methods)
    if export := arguments.export:
        check_choice("export format", export.suffix.lower(), _EXPORTS)
        _check_export(export, arguments)
    if arguments.dry_run:
        print(f"{sweep.size:,} fits")
        return
    results = run_sweep(
        sweep,
        arguments.out,
        data_dir=arguments.data_dir,
        jobs=arguments.jobs,
        scheduler=arguments.scheduler,
        progress=Progress(),
    )
    if (results["error"] != "").all():
        raise InputError(f"Every fit failed: {results['error'].iloc[0]}")
    table = summary_table(results, arguments.metric, reference)
    print(table.to_text())
    cautions = trouble(results)
    tables = ", ".join(name for name in sweep.datasets if name not in SHAPES)
    for axis in ("separations", "class_priors"):
        if tables and getattr(sweep, axis) != getattr(Sweep, axis):
            cautions.append(f"{AXIS_FLAGS[axis]} applies to shapes only, so not to {tables}.")
    for line in cautions:
        print(line, file=sys.stderr)
    if export:
        content = f"{_EXPORTS[export.suffix.lower()](table).rstrip()}\n".encode()
        write_file(export, with_bom(content) if export.suffix.lower() == ".csv" else content)
    print(
        printable(f"Every fit is in {arguments.out}, which the Study page opens."), file=sys.stderr
    )
