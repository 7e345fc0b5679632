"""An audit as a document, and as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from pucore._core.wording import DataWarning, counted, quoted, shared
from pucore.auditing.result import FORECAST_SIZES, Audit
from pucore.plots.audit import group_chart, precision_recall_curves
from pucore.reports import audit_tables as tables
from pucore.reports.audit_findings import BoardPage
from pucore.reports.commands import repeating_command
from pucore.reports.document import Basis, Document, Section, plain_data
from pucore.reports.review import review_cautions


def group_sections(audit: Audit, rows: bool, column: str | None = None) -> list[Section]:
    """The chart and the table of all the groups, or of one ``column``'s."""
    groups = [group for group in audit.groups if column in (None, group.column)]
    draw = partial(group_chart, groups, tables.group_names(groups, rows))
    table = tables.groups_table(audit, groups, rows)
    table = replace(table, title=f"{table.title}, by {quoted(column)}") if column else table
    if audit.basis == "labels":
        return Section.of(table, "assumed")
    private = rows and any(shared(group.value) != group.value for group in groups)
    return Section.of(table, "measured", draw, private, wide=True)


def _evidence(audit: Audit, rows: bool) -> Iterator[Section]:
    basis: Basis = "assumed" if audit.basis == "labels" else "measured"
    if audit.rows.score is not None:
        draw = partial(precision_recall_curves, audit)
        yield from Section.of(tables.score_table(audit), basis, draw, wide=True)
    yield from group_sections(audit, rows)
    if audit.basis == "labels":
        yield from Section.of(tables.reversals_table(audit, rows), "assumed")
    if audit.basis != "truth" and audit.problem.review.n_random < FORECAST_SIZES[-2]:
        yield from Section.of(tables.forecast_table(audit), "assumed")


def _notes(audit: Audit) -> tuple[list[str], list[str]]:
    """How the file was read, and the warnings."""
    problem, review = audit.problem, audit.problem.review
    verdicts = [f"Verdicts: {review.summary()}.", *review.notes] if problem.reviewed else []
    notes = [*problem.table.notes, *problem.label_notes, *audit.notes, *verdicts]
    read = (*problem.table.notes, *audit.notes)
    doubts = (note for note in read if isinstance(note, DataWarning))
    return notes, [*BoardPage(audit).warnings(), *doubts, *review_cautions(review)]


def audit_document(audit: Audit, files: Sequence[str] = ("FILE",), rows: bool = False) -> Document:
    """Only with ``rows`` does it name a group whose value could be a person's."""
    page, (notes, warnings), labeled = BoardPage(audit), _notes(audit), audit.rows.labeled
    checked = audit.problem.review.checked.sum()
    return Document(
        title="An audit of",
        size=f"{counted(len(labeled), 'row')}, {labeled.sum():,} labeled, {checked:,} checked",
        background={"The question": page.question()},
        findings=tuple(page.findings()),
        warnings=tuple(warnings),
        evidence=tuple(_evidence(audit, rows)),
        notes=tuple(notes),
        command=repeating_command("audit", audit.problem, files, ["seed"], **vars(audit.question)),
    )


def audit_dict(audit: Audit, rows: bool = False) -> dict[str, Any]:
    """Plain values for strict JSON. What is not known is None."""
    said = str if rows else shared
    groups = [asdict(group) | {"value": said(group.value)} for group in audit.groups]
    notes, warnings = (list(map(said, texts)) for texts in _notes(audit))
    return plain_data(
        {
            "rows": len(audit.rows.labeled),
            "labeled": audit.rows.labeled.sum(),
            "checks": audit.problem.review.n_random,
            "basis": audit.basis,
            "positives": asdict(audit.positives),
            "metrics": {name: asdict(figure) for name, figure in audit.metrics.items()},
            "groups": groups,
            "truth": audit.truth,
            "findings": [asdict(finding) for finding in BoardPage(audit).findings()],
            "warnings": warnings,
            "notes": notes,
        }
    )
