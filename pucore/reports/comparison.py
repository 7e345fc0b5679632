"""A comparison as tables for people."""

import math
from dataclasses import replace

from pucore._core.wording import counted, printable
from pucore.experiments.comparison.advice import METRIC_TITLES
from pucore.experiments.comparison.agreement import hidden_counts
from pucore.experiments.comparison.outcomes import Outcome, eta_sources
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.pu import PU_SCORES
from pucore.metrics.significance import LEVEL
from pucore.reports.table import Cell, ReportTable


def headline(comparison: Comparison) -> str:
    """The size of the problem, in one line."""
    settings = comparison.problem.settings
    parts = [
        counted(len(comparison.s), "row"),
        f"{comparison.s.sum():,} labeled",
        f"{counted(comparison.problem.features.shape[1], 'column')} in use",
        f"{settings.folds} folds",
    ]
    if comparison.problem.reviewed:
        parts.insert(2, f"{comparison.problem.review.checked.sum():,} checked")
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
        tested = [None if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"] * tests
        doubts = counted(len(outcome.warnings), "warning") if outcome.warnings else None
        remark = f"Failed. {outcome.error}" if outcome.error else doubts
        return (outcome.title, *(found.get(metric) for metric in metrics), *tested, remark)

    titles = [METRIC_TITLES.get(metric) or PU_SCORES[metric].title for metric in metrics]
    note = "Mean ± standard deviation over the held-out folds."
    if tests and advice.metric:
        note += (
            f" p is a paired t-test of {METRIC_TITLES[advice.metric]} against "
            f"{comparison.outcome().title}; below {LEVEL} is a clear gap, though folds share "
            "training rows and so overstate it. Supervised is trained on the true classes."
        )
        note += " Only background rows are scored." * comparison.problem.settings.case_control
    elif not known:
        note += " There is no accuracy: it would count every hidden positive found as an error."
    return ReportTable(
        "Scores against the true classes" if known else "Scores that need no true classes",
        ("Method", *titles, *["p"] * tests, "Remarks"),
        tuple(map(row, comparison.outcomes)),
        note,
    )


def assumptions_table(comparison: Comparison) -> ReportTable:
    """What each PU-only score in use means and assumes; no rows if the classes are known."""
    scores = {name: PU_SCORES[name] for name in metric_names(comparison) if name in PU_SCORES}
    modelling = [name for name, found in comparison.scored.items() if found.propensity is not None]
    shared = [comparison.outcome(name).title for name in eta_sources(modelling)]
    return ReportTable(
        "What each score assumes",
        ("Score", "Meaning", "Assumption"),
        tuple((score.title, score.meaning, score.assumption) for score in scores.values()),
        f"The weighted risk uses the η of {shared[0]}." if "weighted_risk" in scores else "",
    )


def hidden_table(comparison: Comparison) -> ReportTable:
    """How many hidden positives each method implies."""
    rows = tuple(
        (
            comparison.outcome(name).title,
            f"{comparison.outcome(name).class_prior:.3f}",
            f"{count:,.0f}",
            f"{(comparison.scores(name).chance[comparison.unlabeled] > 0.5).sum():,}",
        )
        for name, count in hidden_counts(comparison).items()
    )
    note = (
        "The prior is the share of all rows that is positive. “Implied” is the number of hidden "
        "positives that it amounts to; “called” counts the unlabeled rows with a chance above ½."
    )
    prior = comparison.diagnosis.class_prior
    if prior is not None and comparison.problem.settings.class_prior is None:
        note += f" LBE-LF's 95% interval for the prior is {prior.low:.3f} to {prior.high:.3f}."
    return ReportTable("Hidden positives", ("Method", "Prior", "Implied", "Called"), rows, note)


def ranking_table(
    comparison: Comparison, method: str | None, rows: int, columns: int
) -> ReportTable:
    """The first rows of the ranking, with the first of the user's columns."""
    top = comparison.ranking(method, rows).iloc[:, : 3 + columns]
    cells = tuple(
        (str(rank), str(row), f"{chance:.3f}", *(printable(cell) or " " for cell in typed))
        for rank, row, chance, *typed in top.itertuples(index=False)
    )
    note = f"The first {len(top)} unlabeled rows, as ranked by {comparison.outcome(method).title}."
    return ReportTable(
        "Likeliest hidden positives", tuple(map(printable, top.columns)), cells, note
    )


def warnings_table(comparison: Comparison) -> ReportTable:
    rows = tuple((o.title, warning) for o in comparison.outcomes for warning in o.warnings)
    return ReportTable("Warnings from the fits", ("Method", "Warning"), rows)
