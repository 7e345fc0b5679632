"""``pucore.audit``. The library, the command and the page all run this."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from pucore._core.errors import InputError, check_choice
from pucore.auditing.question import AuditQuestion
from pucore.auditing.result import Audit
from pucore.preparation.known_positives import apply_labels
from pucore.preparation.problem import Problem
from pucore.records.table_review import VerdictSources, with_verdicts
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.source import Source

_SETTINGS = (
    *("label", "positive", "negative", "truth", "truth_positive", "class_prior", "label_rate"),
    *("group", "id", "roles", "seed"),
)


def audit(
    table: Table | Source | pd.DataFrame | Sequence[Source],
    *,
    positives: Any = None,
    review: VerdictSources = None,
    **options: Any,
) -> Audit:
    """Measure how good a ``score`` really is, and whom the labels miss ``by`` a column's groups.

    ``table``, ``label``, ``positive``, ``positives`` and ``review`` are as for :func:`compare`. The
    other keywords are the fields of :class:`AuditQuestion`, and those settings of a comparison that
    describe the rows. With no random checks, only what is sure is given.

    Examples
    --------
    >>> table = pucore.EXAMPLES["fair"].make()
    >>> found = pucore.audit(table, label="diagnosed", positive="yes", score="risk", threshold=0.3)
    >>> found.metrics["precision"].low == found.metrics["precision"].on_labels
    True
    """
    asked = [field.name for field in fields(AuditQuestion)]
    for name in options:
        check_choice("setting", name, [*asked, *_SETTINGS])
    question = AuditQuestion(**{name: options.pop(name) for name in asked if name in options})
    table = table if isinstance(table, Table) else read_table(table)
    return run_audit(with_verdicts(*apply_labels(table, positives, options), review), question)


def run_audit(problem: Problem, question: AuditQuestion) -> Audit:
    """:func:`audit`, for a problem that is prepared already."""
    if question.score is None and not question.by:
        raise InputError("Name a column of scores (--score), or one to group by (--by), or both.")
    if problem.settings.case_control or problem.settings.simulate:
        raise InputError(
            "An audit needs one sample with its own labels. Leave out case-control and simulation."
        )
    return Audit.of(problem, question)
