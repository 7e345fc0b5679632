"""``pucore reproduce``: rerun an experiment, and print our figures beside the paper's."""

import argparse
import json
import sys
from pathlib import Path

from pucore._core.errors import explain_missing_torch
from pucore._core.progress import Progress
from pucore.cli.batch import add_machine_options, given, names
from pucore.reproduce import EXPERIMENTS, reproduce
from pucore.reproduce.request import Request


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s EXPERIMENT [options]"
    parser.add_argument(
        "experiment",
        choices=EXPERIMENTS,
        metavar="EXPERIMENT",
        help="; ".join(f"{name} ({summary})" for name, summary in EXPERIMENTS.items()),
    )
    add = add_machine_options(parser)
    add(
        "--results-dir",
        type=Path,
        metavar="DIR",
        help="keep each finished fit here, so that a stopped run resumes",
    )
    part = parser.add_argument_group("running more or less of it")
    part.add_argument(
        "--kept-only",
        action="store_true",
        help="for LBE's experiments: fit nothing, and report what --results-dir holds so far",
    )
    part.add_argument("--seeds", type=int, metavar="N", help="how many seeds")
    part.add_argument("--epochs", type=int, metavar="N", help="for pue-mnist and --cnn")
    part.add_argument(
        "--cnn", action="store_true", help="for pue-cifar: train the paper's network on the pixels"
    )
    part.add_argument("--device", default="cpu", help="for --cnn: where torch trains, such as cuda")
    part.add_argument("--methods", type=names, metavar="LIST", help="only these, as in upu,lbe-lf")
    part.add_argument(
        "--data", dest="datasets", type=names, metavar="LIST", help="only these, as in vote,breast"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--markdown", action="store_true", help="print Markdown tables")


def run(arguments: argparse.Namespace) -> None:
    request = Request(
        **given(arguments, Request),
        progress=Progress(),
        embedding_progress=Progress("files"),
        skipped=lambda sentence: print(sentence, file=sys.stderr),
    )
    with explain_missing_torch():
        report = reproduce(arguments.experiment, request)
    if arguments.json:
        print(json.dumps({"experiment": arguments.experiment, **report.to_dict()}, indent=2))
    else:
        print(report.to_markdown() if arguments.markdown else report.to_text())
