"""Text for a terminal, and the places where files may be written."""

import textwrap
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pucore._core.errors import InputError
from pucore._core.wording import printable
from pucore.reports.table import ReportTable

_WIDTH = 100


def bullets(title: str, items: list[str]) -> str:
    lines = [
        textwrap.fill(printable(item), _WIDTH, initial_indent="- ", subsequent_indent="  ")
        for item in items
    ]
    return "\n".join([title, *lines]) if items else ""


def wrapped(table: ReportTable) -> str:
    if not table.rows:
        return ""
    return replace(table, note=textwrap.fill(table.note, _WIDTH)).to_text()


def paragraph(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse a place that would fail, or overwrite another file of the run."""
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        if path.resolve() in taken:
            raise InputError(f"Writing {path} would overwrite another file of this run. Rename it.")
        taken.append(path.resolve())
