"""``pucore sweep``: run a grid of settings into a result file, and print its summary."""

import argparse
import shlex
import sys
from dataclasses import asdict, fields
from pathlib import Path

from pucore.cli.batch import Progress, add_machine_options, names
from pucore.errors import InputError, check_choice
from pucore.evaluation.report import Table
from pucore.evaluation.sweep import Protocol, Sweep, run_sweep, summary_table
from pucore.evaluation.sweep.plan import SWEPT_STRATEGIES
from pucore.evaluation.sweep.summary import METRICS, trouble

_EXPORTS = {".csv": Table.to_csv, ".md": Table.to_markdown, ".tex": Table.to_latex}


def numbers(text: str) -> tuple[float, ...]:
    """A list such as 0,0.5,10."""
    return tuple(map(float, names(text)))


_AXES = {
    "datasets": ("--data", names, "shapes and tables"),
    "strategies": ("--strategies", names, f"any of {', '.join(SWEPT_STRATEGIES)}"),
    "kappas": ("--kappa", numbers, "strengths of the labeling bias"),
    "pis": ("--pi", numbers, "shares of the positives left unlabeled"),
    "methods": ("--methods", names, "methods, oracle, or the like of 'nnpu(gamma=0.001)'"),
}
_PROTOCOL = {
    "n": "rows of a shape",
    "variance": "noise of a shape",
    "folds": "folds of a table",
    "estimate_prior": "do not tell the methods that need it the true class prior",
    "negatives": "share of the negatives that get a label, for pubn and pubne",
    "replace": "draw the labels with replacement",
}


def configure(parser: argparse.ArgumentParser) -> None:
    default = Sweep()
    grid = parser.add_argument_group("the grid", "Lists are separated by commas.")
    for axis, (flag, kind, text) in _AXES.items():
        values = getattr(default, axis)
        text += f" (default: {_joined(values)})"
        grid.add_argument(flag, dest=axis, type=kind, default=values, metavar="LIST", help=text)
    grid.add_argument(
        "--seeds", type=int, default=default.seeds, help="how many (default: %(default)s)"
    )
    shared = parser.add_argument_group("the protocol", "One result file holds one protocol.")
    for name, value in asdict(default.protocol).items():
        if isinstance(value, bool):
            shared.add_argument(_flag(name), action="store_true", help=_PROTOCOL[name])
        else:
            text = f"{_PROTOCOL[name]} (default: {value:g})"
            shared.add_argument(_flag(name), type=type(value), default=value, help=text)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("sweep.csv"),
        metavar="FILE",
        help="the result file; if it exists, the sweep resumes (default: %(default)s)",
    )
    add_machine_options(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--dry-run", action="store_true", help="only say how many fits there are")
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


def run(arguments: argparse.Namespace) -> None:
    given = vars(arguments)
    sweep = Sweep(
        **{axis: given[axis] for axis in _AXES},
        seeds=arguments.seeds,
        protocol=Protocol(**{field.name: given[field.name] for field in fields(Protocol)}),
    )
    reference = arguments.reference and Sweep(methods=arguments.reference).methods[0]
    if reference:
        check_choice("reference method", reference, sweep.methods)
    if export := arguments.export:
        check_choice("export format", export.suffix.lower(), _EXPORTS)
        if export.resolve() == arguments.out.resolve():
            raise InputError("--export would overwrite the result file. Give it another name.")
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
    for line in trouble(results):
        print(line, file=sys.stderr)
    if export:
        export.parent.mkdir(parents=True, exist_ok=True)
        export.write_text(_EXPORTS[export.suffix.lower()](table).rstrip() + "\n", encoding="utf-8")
    print(f"Every fit is in {arguments.out}, which the Study page opens.", file=sys.stderr)


def command_for(sweep: Sweep) -> str:
    """The command line that runs ``sweep``."""
    words = ["pucore", "sweep"]
    for axis, (flag, _, _) in _AXES.items():
        words += [flag, _joined(getattr(sweep, axis))]
    words += ["--seeds", str(sweep.seeds)]
    for name, value in asdict(sweep.protocol).items():
        if value != getattr(Protocol, name):
            words += [_flag(name)] if value is True else [_flag(name), str(value)]
    return shlex.join(words)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _joined(values: tuple[str | float, ...]) -> str:
    return ",".join(v if isinstance(v, str) else repr(v).removesuffix(".0") for v in values)
