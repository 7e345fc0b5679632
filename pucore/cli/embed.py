"""``pucore embed``: turn pictures or short clips into a table that the other commands read."""

import argparse
import sys
from pathlib import Path

from pucore._core.errors import InputError
from pucore._core.files import check_outputs
from pucore._core.progress import Progress
from pucore._core.wording import counted, printable
from pucore.pictures.embedding import embed, list_pictures
from pucore.pictures.network import DEFAULT_MODEL, PictureModel


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FOLDER_OR_TABLE", help="pictures, or a table of their paths")
    add("--out", type=Path, required=True, metavar="TABLE.parquet", help="the table to write")
    add("--column", metavar="PATHS", help="the table's column of paths, relative to the table")
    add(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME_OR_FOLDER",
        help="a model on the Hugging Face hub, which is downloaded once, or its folder "
        "(default: %(default)s)",
    )
    add("--size", type=int, metavar="PIXELS", help="stretch pictures to this; less is quicker")
    add("--device", default="cpu", help="where torch runs the model (default: %(default)s)")


def _say(sentence: str) -> None:
    print(printable(sentence), file=sys.stderr, flush=True)


def run(arguments: argparse.Namespace) -> None:
    source, out = arguments.source, arguments.out
    if out.suffix.lower() != ".parquet":
        raise InputError(f"The table is a Parquet file. Name it {out.stem}.parquet.")
    check_outputs([out], [source])
    pictures = list_pictures(source, arguments.column)
    model = PictureModel(arguments.model, arguments.size, arguments.device, _say)
    rows = embed(pictures, out, model, Progress("files"), _say)
    skipped = len(pictures.names) - rows
    said = f"Wrote {counted(rows, 'row')} to {out}, with vectors from {model.identity}."
    print(printable(f"{said} Skipped {counted(skipped, 'file')}." if skipped else said))
