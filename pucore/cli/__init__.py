"""The ``pucore`` command.

Each subcommand is a module of its name, whose ``configure`` adds its options and whose ``run``
calls the library and prints. Only the module that is asked for is imported, so that a mistake is
answered at once. ``table_options`` and ``batch`` hold the options that several commands share.
"""

import codecs
import gc
import os
import sys
import unicodedata
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from importlib import import_module

from pucore._core.argument_parser import Parser
from pucore._core.errors import InputError
from pucore._core.wording import printable

COMMANDS = {
    "compare": "compare PU methods on a table, and rank its hidden positives",
    "review": "draw unlabeled rows for someone to check, so that compare or audit can measure",
    "audit": "measure how good your own score really is, and whom the labels miss",
    "predict": "score a file with a model that compare saved",
    "embed": "turn a folder of pictures or short clips into a table",
    "sweep": "run methods over data sets, strategies, κ, π and seeds",
    "fetch": "download a public survey, and build tables with naturally biased labels",
    "reproduce": "rerun an experiment of the LBE or the PUe paper",
}
_PLAIN = dict(zip("κπηαγσ▲▼≈≤≥−–—±×·“”‘’…", "kpeags^v~<>---~x.\"\"''.", strict=True))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand: 0 on success, 2 with a one-line cause on bad input."""
    words = list(sys.argv[1:] if argv is None else argv)
    name = f"pucore {words[0]}" if words and words[0] in COMMANDS else "pucore"
    _allow_any_encoding()
    try:
        _run(words, alone=argv is None)
        sys.stdout.flush()
    except BrokenPipeError:  # the program reading our output, such as head, has closed it
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return _end(f"{name}: stopped.", 130)
    except (BrokenExecutor, MemoryError):
        return _end(f"{name}: a worker was killed, or memory ran out. Try fewer --jobs or rows.", 2)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        return _end(f"{name}: {cause or error}.", 2)
    except InputError as error:
        return _end(f"{name}: {error}", 2)
    return 0


def _run(words: list[str], alone: bool) -> None:
    parser = Parser(prog="pucore", description="Positive-unlabeled learning under labeling bias.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"pucore.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    if alone:
        gc.freeze()  # saves time: garbage collection then skips the imported modules
    arguments = parser.parse_args(words)
    arguments.run(arguments)


def _end(message: str, code: int) -> int:
    print(printable(" ".join(message.split())), file=sys.stderr)
    return code


def _allow_any_encoding() -> None:
    """Replace a sign that the terminal cannot encode with one ASCII sign, to keep alignment."""
    codecs.register_error("pucore-plain", _plain_signs)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="pucore-plain")


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_PLAIN.get(sign) or _unaccented(sign) for sign in signs), error.end


def _unaccented(sign: str) -> str:
    return unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()[:1] or "?"
