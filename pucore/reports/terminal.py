"""Text for a terminal."""

import textwrap
from dataclasses import replace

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
