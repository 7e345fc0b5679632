"""A comparison as tables for people."""

import math
from dataclasses import replace

import pandas as pd

from pucore._core.wording import counted, printable, rough, unused_name
from pucore.comparison.advice import METRIC_TITLES
from pucore.comparison.agreement import hidden_counts
from pucore.comparison.cross_validation import Outcome, eta_source_order
from pucore.comparison.model import output_columns
from pucore.comparison.result import Comparison
from pucore.metrics.pu import PU_SCORES
from pucore.metrics.significance import LEVEL
from pucore.reports.table import Cell, ReportTable, lbe_note


def headline(comparison: Comparison) -> str:
    """The size of the problem, in one line."""
    settings = comparison.problem.settings
    parts = [
        counted(len(comparison.s), "row"),
        f"{comparison.s.sum():,} labeled",
        f"{counted(comparison.problem.features.shape[1], 'column')} in use",
    ]
    parts += [] if comparison.problem.too_few_labels else [f"{settings.folds} folds"]
    if comparison.problem.reviewed:
        review = comparison.problem.review
        parts.insert(2, f"{review.n_random + review.n_chosen:,} checked")
    if settings.simulate:
        strength = "" if settings.simulate == "uniform" else f"κ = {settings.kappa:g}, "
        parts.append(f"labels hidden by {settings.simulate}, {strength}π = {settings.pi:g}")
    return " · ".join(parts)


def metric_names(comparison: Comparison) -> list[str]:
    present = {metric for outcome in comparison.outcomes for metric in outcome.by_fold}
    return [metric for metric in (*METRIC_TITLES, *PU_SCORES) if metric in present]


def metrics_table(comparison: Comparison) -> ReportTable:
    """A row for each method: its scores, or why it failed."""
    advice, metrics = comparison.advice, metric_names(comparison)
    p_values, known = dict(advice.p_values), comparison.problem.y is not None
    tests = known and not comparison.measured

    def row(outcome: Outcome) -> tuple[Cell, ...]:
        found = outcome.metrics
        if outcome.name == advice.method and advice.metric in found:
            found[advice.metric] = replace(found[advice.metric], best=True)
        p = p_values.get(outcome.name, math.nan)
        shown = None if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
        tested = [shown] if tests else []
        doubts = counted(len(outcome.warnings), "warning") if outcome.warnings else None
        remark = f"Failed. {outcome.error}" if outcome.error else doubts
        return (outcome.title, *(found.get(metric) for metric in metrics), *tested, remark)

    titles = [METRIC_TITLES.get(metric) or PU_SCORES[metric].title for metric in metrics]
    note = "Mean ± standard deviation over the held-out folds."
    if "hidden_ap" in metrics:
        note += (
            " The first two judge the ranking of the unlabeled rows; the others count the labeled "
            "rows too, which flatters every method."
        )
    if tests and advice.metric:
        note += (
            f" p is a paired t-test of {METRIC_TITLES[advice.metric]} against "
            f"{comparison.outcome().title}, corrected for the training rows that folds share; "
            f"below {LEVEL} is a clear gap. Supervised is a line or trees, trained on the true "
            "classes."
        )
        if comparison.problem.settings.case_control:
            note += " Only background rows are scored."
    elif not known:
        note += " There is no accuracy: it would count every hidden positive found as an error."
    return ReportTable(
        "Scores against the true classes" if known else "Scores that need no true classes",
        ("Method", *titles, *(["p"] if tests else []), "Remarks"),
        tuple(map(row, comparison.outcomes)),
        f"{note} {lbe_note(outcome.name for outcome in comparison.outcomes)}".strip(),
    )


def assumptions_table(comparison: Comparison) -> ReportTable:
    """What each PU-only score in use means and assumes; no rows if the classes are known."""
    scores = {name: PU_SCORES[name] for name in metric_names(comparison) if name in PU_SCORES}
    modelling = [name for name, found in comparison.scored.items() if found.propensity is not None]
    shared = [comparison.outcome(name).title for name in eta_source_order(modelling)]
    return ReportTable(
        "What each score assumes",
        ("Score", "Meaning", "Assumption"),
        tuple((score.title, score.meaning, score.assumption) for score in scores.values()),
        f"The weighted risk uses the η of {shared[0]}." if "weighted_risk" in scores else "",
    )


def hidden_table(comparison: Comparison) -> ReportTable:
    """Each method's own guess at the count; no rows once it is given or measured."""
    labeled, one_sample = comparison.s.sum(), not comparison.problem.settings.case_control
    guesses = hidden_counts(comparison) if comparison.basis == "assumption" else {}
    rows = tuple(
        (
            comparison.outcome(name).title,
            f"{comparison.outcome(name).class_prior:.3f}",
            f"{labeled / (labeled + count):.0%}" if one_sample else None,
            rough(count),
        )
        for name, count in guesses.items()
    )
    note = (
        "The prior is the share of all rows that is positive, and the label rate the share of "
        "those that is labeled. The labels fit every label rate equally well, so each figure "
        "follows from its method's assumptions alone."
    )
    columns = ("Method", "Prior", "Label rate", "Hidden positives")
    return ReportTable("The methods' guesses at the count", columns, rows, note)


def shown_ranking(
    comparison: Comparison, method: str | None, rows: int, why: bool = False
) -> pd.DataFrame:
    """The top of the ranking with one number, which is called a chance if something backs it."""
    problem, top = comparison.problem, comparison.ranking(method, rows, why=why)
    others = len(output_columns(comparison.scores(method), comparison.outputs(method))) - 1
    top = top.drop(columns=top.columns[3 : 3 + others])
    top = top[[name for name in top.columns if not problem.table.describes_picture(name)]]
    if comparison.ranking_basis(method) == "assumed":
        return top
    return top.rename(columns={top.columns[2]: unused_name("chance", set(top.columns))})


def ranking_note(comparison: Comparison, method: str | None) -> str:
    """What the ranking's number rests on."""
    return {
        "assumed": "The score only orders the rows: it is not the chance of being positive.",
        "measured": "The chances are fitted to your verdicts.",
        "given": "The chances are scaled to the count that you gave.",
    }[comparison.ranking_basis(method)]


def ranking_table(
    comparison: Comparison, method: str | None, rows: int, columns: int, why: bool = False
) -> ReportTable:
    """The first rows of the ranking, with the first of the user's columns that are not ignored."""
    ignored = [column.name for column in comparison.problem.columns if column.role == "ignore"]
    top = shown_ranking(comparison, method, rows, why).drop(columns=ignored, errors="ignore")
    top = top.iloc[:, : 3 + why + columns]
    cells = tuple(
        (str(rank), str(row), f"{chance:.3f}", *(printable(cell) or " " for cell in typed))
        for rank, row, chance, *typed in top.itertuples(index=False)
    )
    note = f"The first {len(top)} unlabeled rows, as ranked by {comparison.outcome(method).title}. "
    note += ranking_note(comparison, method)
    return ReportTable(
        "Likeliest hidden positives", tuple(map(printable, top.columns)), cells, note
    )


def warnings_table(comparison: Comparison) -> ReportTable:
    rows = tuple((o.title, warning) for o in comparison.outcomes for warning in o.warnings)
    return ReportTable("Warnings from the fits", ("Method", "Warning"), rows)
