"""An audit's tables: the score, the groups, what checks would show, and what if."""

import math
from collections.abc import Sequence

import numpy as np

from pucore._core.arrays import Array
from pucore._core.wording import from_to, printable, quoted, rough, shared
from pucore.auditing.result import FORECAST_SIZES, Audit, AuditedGroup
from pucore.reports.table import ReportTable
from pucore.review.audit.estimates import FEWEST_FINDS, AuditFigure
from pucore.review.audit.forecast import checks_needed
from pucore.review.audit.reversals import UNFAIR_GAP, reversals

_TITLES = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "precision": "Precision",
    "recall": "Recall",
}
_GAP_TITLES = {"label_rate_gap": "Gap in share labeled", "group_recall_gap": "Gap in recall"}
_WANTED_MARGIN, _WANTED_GAP_MARGIN = 5, 10  # in points
_CLAIMS = {
    "low precision": "Most flags are false alarms",
    "low recall": "It misses most positives",
    "high recall": "It finds most positives",
    "even": f"{{}}: recall is not {100 * UNFAIR_GAP:g} points below the others'",
    "less": f"{{}}: recall is {100 * UNFAIR_GAP:g} points or more below the others'",
    "fewer": "{}: positives are rarer than among the others",
}


def _range(figure: AuditFigure, form: str, scale: float = 1) -> str | None:
    if math.isnan(figure.low):
        return None
    estimate, low, high = (
        format(scale * x, form) for x in (figure.estimate, figure.low, figure.high)
    )
    if math.isnan(figure.estimate):
        return f"{low} to {high}"
    return estimate if figure.low == figure.high else f"{estimate} ({low} to {high})"


def group_names(groups: Sequence[AuditedGroup], rows: bool) -> list[str]:
    """Only with ``rows`` is a value named that could be a person's."""
    return [printable(f"{g.column}: {g.value if rows else shared(g.value)}") for g in groups]


def score_table(audit: Audit) -> ReportTable:
    truth = audit.truth if audit.basis == "checks" else None
    rows = tuple(
        (
            _TITLES[name],
            f"{f.on_labels:.2f}",
            _range(f, ".2f"),
            *([f"{truth[name]:.2f}"] if truth else []),
        )
        for name, f in audit.metrics.items()
        if not math.isnan(f.on_labels)
    )
    really = {"checks": "Really (95%)", "truth": "Really", "labels": "Sure bounds"}[audit.basis]
    note = "On the labels, every unlabeled row counts as a negative."
    if audit.rows.flagged is None:
        note += " Precision and recall need a threshold."
    columns = ("Figure", "On the labels", really, *["By the truth"] * bool(truth))
    return ReportTable("How good the score is", columns, rows, note)


def groups_table(audit: Audit, groups: Sequence[AuditedGroup], rows: bool) -> ReportTable:
    title, measured = "Who is being missed", audit.basis != "labels"

    def gap(figure: AuditFigure) -> str | None:
        barely = figure.differs_from_zero and min(abs(figure.low), abs(figure.high)) < 0.005
        text = _range(figure, "+.1f" if barely else "+z.0f", 100)
        return text and text + " *" * figure.differs_from_zero

    columns: dict[str, Sequence[str | None]] = {
        "Group": group_names(groups, rows),
        "Rows": [f"{g.rows:,}" for g in groups],
        "Labeled": [f"{g.labeled:,}" for g in groups],
    }
    if measured:
        columns["Share labeled, %"] = [_range(g.label_rate, ".0f", 100) for g in groups]
        columns["Its gap"] = [gap(g.label_rate_gap) for g in groups]
    if audit.rows.flagged is not None:
        shown = (g.recall.on_labels for g in groups)
        columns["Recall on labels, %"] = [
            None if math.isnan(r) else f"{100 * r:.0f}" for r in shown
        ]
        if measured:
            columns["Recall, %"] = [_range(g.recall, ".0f", 100) for g in groups]
            columns["Recall's gap"] = [gap(g.recall_gap) for g in groups]
    said = ["Labels alone cannot tell what share of a group's positives has one."]
    if measured:
        said = [
            "Shares are of the group's positives, at 95%. A gap is to all other rows, in points. "
            "The gaps' intervals hold all at once, and * marks one that leaves out 0."
        ]
        if not any(
            g.label_rate_gap.differs_from_zero or g.recall_gap.differs_from_zero for g in groups
        ):
            said.append("None does, so these checks cannot order the groups.")
        if any(math.isnan(group.label_rate.estimate) for group in groups):
            said.append(f"A group with fewer than {FEWEST_FINDS} finds gets only a range.")
    if audit.problem.settings.case_control:
        said.append("The two samples' sizes set the level, so only compare the groups.")
    return ReportTable(
        title, tuple(columns), tuple(zip(*columns.values(), strict=True)), " ".join(said)
    )


def _margins(audit: Audit) -> dict[str, tuple[Array, int]]:
    """Half of each width in points, by supposed count and size, with the margin that is wanted."""
    widths = audit.forecast
    asked = ("precision", "recall") if "recall" in widths else ("auc", "average_precision")
    found = {_TITLES[n]: (50 * widths[n], _WANTED_MARGIN) for n in asked if n in widths}
    for name, title in _GAP_TITLES.items():
        if name in widths and audit.row_groups:
            found[title] = (
                50 * np.median(np.nan_to_num(widths[name], nan=2), axis=2),
                _WANTED_GAP_MARGIN,
            )
    return found


def _needed(audit: Audit, margins: Array, wanted: float) -> str:
    """The number of checks that brings the margins down to ``wanted``, over the supposed counts."""
    most, rows = FORECAST_SIZES[-1], audit.problem.review.unlabeled.sum()
    needs = [checks_needed(FORECAST_SIZES, each, wanted) for each in margins]
    ends = (
        rough(min(n, rows)) if n <= most else f"over {most:,}" for n in (min(needs), max(needs))
    )
    if rows <= most and math.isinf(min(needs)):
        return f"over {rows:,}"
    return from_to(ends)


def needed_text(audit: Audit) -> str:
    """How many checks the question needs, in plain words."""
    margins, said = _margins(audit), []
    for wanted, what in (
        (_WANTED_MARGIN, "the overall figures"),
        (_WANTED_GAP_MARGIN, "a typical gap"),
    ):
        if among := [each for each, aim in margins.values() if aim == wanted]:
            needed = _needed(audit, np.max(among, axis=0), wanted)
            said.append(f"Knowing {what} to within {wanted} points takes {needed} checks.")
    return f"Someone must check a random sample of the others. {' '.join(said)}"


def forecast_table(audit: Audit) -> ReportTable:
    def spread(margins: Array) -> str:
        ends = (f"{max(1, end):.0f}" for end in (margins.min(), margins.max()))
        return "±" + from_to(ends)

    rows = tuple(
        (title, *map(spread, margins.T[:-1]), f"{_needed(audit, margins, wanted)}, for ±{wanted}")
        for title, (margins, wanted) in _margins(audit).items()
    )
    counts = from_to(rough(f(audit.supposed_counts)) for f in (min, max))
    note = (
        f"The 95% margins to expect, in points, if {counts} positives are hidden and resemble the "
        "labeled ones. The checks are counted in all."
    )
    if audit.row_groups:
        note += " They are aimed at the groups, and a gap's margin is that of the middle group."
    columns = ("Figure", *(f"{n} checks" for n in FORECAST_SIZES[:-1]), "Checks needed")
    return ReportTable("What checks could show", columns, rows, note)


def reversals_table(audit: Audit, rows: bool) -> ReportTable:
    names, lines = group_names(audit.groups, rows), []
    for claim, group, hidden, among, flagged in reversals(
        audit.rows, audit.problem.review.unlabeled
    ):
        kind = {
            None: "unlabeled",
            True: "flagged and unlabeled",
            False: "neither flagged nor labeled",
        }
        needed = f"{hidden:,} ({hidden / among:.1%})" if hidden <= among else "No number would"
        said = _CLAIMS[claim].format("" if group is None else quoted(names[group]))
        lines.append((said, needed, f"{among:,.0f} {kind[flagged]}"))
    return ReportTable(
        "What it would take to reverse a conclusion",
        ("On the labels", "Hidden positives", "Among"),
        tuple(lines),
        "Each is the fewest that would do, with none hidden elsewhere. Only checks can tell "
        "whether there are so many.",
    )
