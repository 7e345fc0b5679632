"""The ``pucore-dashboard`` command."""

import argparse
import errno
import os
import socket
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from pucore._core.argument_parser import Parser
from pucore._core.errors import InputError
from pucore._core.progress import Progress

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def limit_threads() -> None:
    """Give each numeric library one thread, so that results do not depend on the machine's load.

    The libraries read these variables as they load, which is why this file imports them late.
    """
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to 65535; got {text!r}")
    return int(text)


def _why_cannot_listen(address: str, port: int) -> str | None:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port), family=family).close()
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            cause = "in use" if code == errno.EADDRINUSE else "reserved"
            return f"port {port} is {cause}. Choose another with --port."
        return f"{address!r} is not an address of this machine. Try 127.0.0.1 or 0.0.0.0."
    return None


def _export(arguments: argparse.Namespace) -> None:
    from dashboard.static_site.files import write_site
    from dashboard.static_site.lessons import lesson_pages
    from dashboard.static_site.scene import embedding_html, linked_export

    if arguments.export_lessons:
        pages, folder = lesson_pages(), arguments.export_lessons
    else:
        export = linked_export(arguments.export_scene[0])
        pages, folder = export.pages, Path(arguments.export_scene[1])
        print(export.cost, export.about, sep="\n", flush=True)
    front = write_site(pages, folder, Progress("settings"))
    print(f"Open {front}, or put its folder on the web.")
    if arguments.export_scene:
        address = quote(f"{folder.resolve().name}/{front.name}")
        print(f"This HTML shows it in a page beside that folder:\n{embedding_html(address)}")


def main(argv: Sequence[str] | None = None) -> int:
    """Serve the dashboard until interrupted, or export a static site."""
    parser = Parser(prog="pucore-dashboard", description="Explore labeling bias in the browser.")
    parser.add_argument(
        "--port", type=_port, default=8501, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        metavar="A",
        help="where to listen (default: %(default)s, this machine only; 0.0.0.0 serves a class)",
    )
    parser.add_argument(
        "--base-path", default="", metavar="PATH", help="serve under this path, such as /pucore"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--reviews",
        type=Path,
        metavar="DIR",
        help="save every visitor's reviews there, each with its table (default: only your own)",
    )
    parser.add_argument(
        "--method",
        action="append",
        default=[],
        metavar="module:Class",
        help="an estimator of your own, for the pages to offer; may be repeated",
    )
    parser.add_argument(
        "--export-lessons",
        type=Path,
        metavar="DIR",
        help="write the lessons there as a site that needs no server, and stop",
    )
    parser.add_argument(
        "--export-scene",
        nargs=2,
        metavar=("LINK", "DIR"),
        help="write a link's scene there as a page that needs no server, and stop; the link's "
        "controls= say which controls work",
    )
    arguments = parser.parse_args(argv)
    exporting = arguments.export_lessons or arguments.export_scene
    if arguments.export_lessons and arguments.export_scene:
        parser.error("Export the lessons or a scene, one at a time.")
    if not arguments.address.strip():
        parser.error("--address is empty. Try 127.0.0.1 or 0.0.0.0.")
    if not exporting and (obstacle := _why_cannot_listen(arguments.address, arguments.port)):
        parser.error(obstacle)

    limit_threads()
    try:
        if arguments.reviews and not exporting:
            from dashboard.reviews import use_folder

            use_folder(arguments.reviews)
        for text in arguments.method:
            from dashboard.offered_methods import add_own

            add_own(text)
        if exporting:
            _export(arguments)
        else:
            from dashboard.server import serve

            serve(arguments.address, arguments.port, arguments.base_path, not arguments.no_browser)
    except (InputError, OSError) as error:
        parser.error(" ".join(str(error).split()))
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
