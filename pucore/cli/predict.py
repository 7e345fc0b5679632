"""``pucore predict``: score a file with a saved model, fitting nothing."""

import argparse
from pathlib import Path

from pucore._core.files import check_csv_names, check_outputs, write_file
from pucore._core.wording import DataWarning, counted
from pucore.cli.batch import given, one_thread
from pucore.cli.table_options import add_reading_options
from pucore.comparison.saved_model import load_model
from pucore.experiments.trial import method_title
from pucore.reports.terminal import bullets, paragraph
from pucore.tables.export import to_csv
from pucore.tables.reading.options import ReadingOptions

_BASES = {
    "review": "Its chances were fitted to a review, and hold for rows like those reviewed.",
    "given": "Its chances rest on the prior or the label rate that it was given.",
    "assumption": "Its scores only order the rows: they are not the chance of being positive.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL FILE --out OUT.csv [options]"
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from pucore compare --save")
    add("file", type=Path, metavar="FILE", help="a table with the same columns; it needs no labels")
    add("--out", type=Path, required=True, metavar="OUT.csv", help="every row with its scores")
    add_reading_options(parser, roles=False)


@one_thread()
def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.out], [arguments.model, arguments.file])
    check_csv_names([arguments.out])
    model = load_model(arguments.model)
    scored, notes = model.predict(arguments.file, **given(arguments, ReadingOptions))
    write_file(arguments.out, to_csv(scored))
    doubts = [note for note in notes if isinstance(note, DataWarning)]
    done = f"Wrote {counted(len(scored), 'row')} to {arguments.out}, scored by "
    parts = [
        paragraph(f"{done}{method_title(model.method)}. {_BASES.get(model.basis, '')}"),
        bullets("Warnings", list(doubts)),
        bullets("How the file was read", [note for note in notes if note not in doubts]),
    ]
    print("\n\n".join(filter(None, parts)))
