"""Text for a terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from pucore._core.wording import printable
from pucore.reports.document import Document, Section
from pucore.reports.table import ReportTable

_WIDTH = 100


def document_text(document: Document, guesses: bool = False, notes: bool = True) -> str:
    """The findings and the tables. The methods' ``guesses`` are printed only on request."""
    findings = [_marked(f"{f.headline}. {f.detail}", f.basis) for f in document.findings]
    sections = [*document.ranking, *document.evidence, *(document.guesses if guesses else ())]
    parts = [document.size, bullets("Findings", findings), bullets("Warnings", document.warnings)]
    parts += map(_section, sections)
    parts += [bullets("How the file was read", document.notes)] if notes else []
    return "\n\n".join(filter(None, parts))


def _marked(text: str, basis: str) -> str:
    return f"{text} [{basis}]" if basis else text


def _section(section: Section) -> str:
    """A table of whole sentences is too wide for a terminal, and becomes a list."""
    if (table := section.table) is None:
        return ""
    title, cells = _marked(section.title, section.basis), table.cells()
    if all(row[-1].endswith((".", ".)")) for row in cells):
        items = [f"{name}: {' '.join(rest)}" for name, *rest in cells]
        return bullets(title, [*items, *filter(None, [section.caption])])
    return wrapped(replace(table, title=title, note=section.caption))


def bullets(title: str, items: Sequence[str]) -> str:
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
