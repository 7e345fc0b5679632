"""``pucore fetch``: download public data, and build tables whose labels are biased by nature."""

import argparse
import os
import shlex
from pathlib import Path

from pucore._core.progress import Progress
from pucore._core.wording import printable
from pucore.data import nhanes


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("survey", choices=["nhanes"], help="undiagnosed diabetes and kidney disease, from the CDC")
    add("--data-dir", type=Path, metavar="DIR", help="default: PUCORE_DATA_DIR, or ~/pucore_data")
    add("--url", default=nhanes.URL, help="a mirror, laid out as the default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    folder = (arguments.data_dir or nhanes.data_folder()).expanduser()
    tables = nhanes.fetch(folder, arguments.url, Progress("files"))
    for path, table in tables.items():
        labeled, positives = table["diagnosed"].sum(), table["truth"].sum()
        print(
            f"{printable(str(path))}: {len(table):,} rows, {labeled:,} labeled, "
            f"{positives - labeled:,} hidden"
        )
    print(nhanes.VISITS, nhanes.CREDIT, sep="\n")
    usual = os.path.realpath(folder) == os.path.realpath(nhanes.data_folder())
    where = "" if usual else f", once PUCORE_DATA_DIR is {shlex.quote(str(folder.resolve()))}"
    print(f"The dashboard's page Your data offers them as examples{where}.")
