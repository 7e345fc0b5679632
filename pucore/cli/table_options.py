"""The options of the commands that read a user's table."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pucore.cli.batch import given
from pucore.preparation.known_positives import apply_labels
from pucore.preparation.settings import ComparisonSettings
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.options import KINDS, QUOTES, SEPARATORS, ReadingOptions
from pucore.tables.reading.references import combine_files
from pucore.tables.roles import ROLES

_MANY: dict[str, Any] = {"action": "append", "metavar": "VALUE"}


def _pair(text: str) -> tuple[str, str]:
    column, equals, choice = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write COLUMN=CHOICE; got {text!r}")
    return column, choice


def add_table_options(parser: argparse.ArgumentParser) -> Callable[..., object]:
    """Add the file and what is known of its rows. The result adds further common options."""
    parser.usage = "%(prog)s FILE (--label COLUMN --positive VALUE | --positives FILE) [options]"
    kinds = "CSV, a workbook, Parquet, JSON Lines, Stata or SAS; or one or more lists of references"
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help=kinds)
    common = parser.add_argument_group("common options").add_argument
    common("--label", metavar="COLUMN", help="the column that marks positives")
    common("--positive", **_MANY, help="its value for a positive; may be repeated")
    common(
        "--positives",
        type=Path,
        metavar="FILE",
        help="or the known positives as a table of their own, or as ids or DOIs, one to a line",
    )
    common("--truth", metavar="COLUMN", help="true classes, used only to score")
    common(
        "--review",
        type=Path,
        action="append",
        metavar="SHEET",
        help="verdicts on unlabeled rows, in a sheet or a review file; may be repeated",
    )

    add = parser.add_argument_group("what else you know about the rows").add_argument
    add("--negative", **_MANY, help="the label of a known negative, which PUbN learns from")
    add("--truth-positive", metavar="VALUE", help="a positive's truth (default: the labeled rows')")
    add("--true-eta", metavar="COLUMN", help="true η, used only to score (default: 'eta')")
    add("--class-prior", type=float, metavar="A", help="the share of rows that is positive")
    add("--label-rate", type=float, metavar="C", help="or the share of positives that is labeled")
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
    add("--group", metavar="COLUMN", help="keeps rows that share a value in the same fold")
    add("--id", metavar="COLUMN", help="names each row, so that verdicts follow corrected rows")
    return common


def add_audit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to audit").add_argument
    add("--score", metavar="COLUMN", help="your model's scores, or its yes/no calls")
    add("--threshold", type=float, metavar="T", help="a row is flagged at this score or more")
    add("--by", action="append", metavar="COLUMN", help="compare its groups; may be repeated")
    add("--weights", metavar="COLUMN", help="a survey's weights, for figures of the population")
    add("--cases", metavar="WORDS", help="what to call the positives: 'people with diabetes'")
    add("--known-as", metavar="WORDS", help="what to call the labeled ones: 'diagnosed'")


def add_reading_options(parser: argparse.ArgumentParser, roles: bool = True) -> None:
    switch: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    pairs: dict[str, Any] = {"action": "append", "type": _pair}
    about = "pucore guesses these and reports its guesses. Set one to correct it."
    add = parser.add_argument_group("reading the file", about).add_argument
    add("--encoding", metavar="NAME", help="such as utf-8, cp1252 or cp1251")
    add("--separator", metavar="S", help=f"{', '.join(SEPARATORS)}, or a character")
    add("--quote", metavar="KIND", help=f"how cells are quoted: {', '.join(QUOTES)}")
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--skip-footer", type=int, metavar="N", help="rows at the end that are not data")
    add("--header", **switch, help="whether the first row names the columns")
    add("--row-names", **switch, help="whether the first column has no name in the header")
    add("--ragged", **switch, help="whether rows may lack empty cells at their end, or add some")
    add("--decimal", metavar="MARK", help="point or comma")
    add("--day-first", **switch, help="whether 01/02/2024 is in February")
    add(
        "--missing",
        **_MANY,
        help="a word or number for a missing value, in place of the usual ones",
    )
    add("--kind", dest="kinds", **pairs, metavar="COLUMN=KIND", help=", ".join(KINDS))
    if roles:
        add("--role", dest="roles", **pairs, metavar="COLUMN=ROLE", help=", ".join(ROLES))


def read_question(arguments: argparse.Namespace) -> tuple[bytes, Table, ComparisonSettings]:
    """The table's file, the table with its labels, and the settings."""
    content = combine_files(arguments.files, arguments.encoding)
    table = read_table(content, **given(arguments, ReadingOptions))
    return content, *apply_labels(table, arguments.positives, given(arguments, ComparisonSettings))
