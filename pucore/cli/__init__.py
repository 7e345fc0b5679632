"""The ``pucore`` command. Each subcommand is a module with ``configure`` and ``run``."""

import sys
from collections.abc import Sequence
from importlib import import_module

from pucore._core.arguments import Parser
from pucore._core.errors import InputError

COMMANDS = {
    "compare": "compare PU methods on a table, and rank its hidden positives",
    "review": "draw unlabeled rows for someone to check, so that compare can measure",
    "predict": "score a file with a model that compare saved",
    "sweep": "run methods over data sets, strategies, κ, π and seeds",
    "fetch": "download a public survey, and build tables with naturally biased labels",
    "reproduce": "rerun an experiment of the LBE or the PUe paper",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand: 0 on success, 2 with a one-line cause on bad input."""
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a Windows console or pipe may lack κ and η
            stream.reconfigure(errors="backslashreplace")
    parser = Parser(prog="pucore", description="Positive-unlabeled learning under labeling bias.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"pucore.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"pucore {arguments.command}: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"pucore {arguments.command}: stopped.", file=sys.stderr)
        return 130
    return 0
