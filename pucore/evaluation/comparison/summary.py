"""A comparison as tables for people, as plain data for programs, and as a command to rerun."""

import math
import shlex
from dataclasses import asdict, fields, replace
from typing import Any

from pucore.data.reading.options import SEPARATORS
from pucore.evaluation.comparison.advice import LEVEL, METRIC_TITLES
from pucore.evaluation.comparison.diagnosis import Effect
from pucore.evaluation.comparison.findings import agreement, cautions, findings, hidden_counts
from pucore.evaluation.comparison.outcomes import Outcome, eta_sources
from pucore.evaluation.comparison.result import Comparison
from pucore.evaluation.comparison.settings import Settings
from pucore.evaluation.pu_scores import PU_SCORES
from pucore.evaluation.report import Cell, Table
from pucore.wording import counted, printable

_ONE_A_FLAG = ("roles", "kinds", "propensity_columns")
_SIMULATION_ONLY = ("kappa", "pi", "follow", "negative_share")


def headline(comparison: Comparison) -> str:
    """The size of the problem, in one line."""
    settings = comparison.problem.settings
    parts = [
        counted(len(comparison.s), "row"),
        f"{comparison.s.sum():,} labeled",
        f"{counted(comparison.problem.features.shape[1], 'column')} in use",
        f"{settings.folds} folds",
    ]
    if settings.simulate:
        strength = "" if settings.simulate == "uniform" else f"κ = {settings.kappa:g}, "
        parts.append(f"labels hidden by {settings.simulate}, {strength}π = {settings.pi:g}")
    return " · ".join(parts)


def metric_names(comparison: Comparison) -> list[str]:
    present = {metric for outcome in comparison.outcomes for metric in outcome.by_fold}
    return [metric for metric in (*METRIC_TITLES, *PU_SCORES) if metric in present]


def metrics_table(comparison: Comparison) -> Table:
    """A row for each method: its scores, or why it failed."""
    advice, metrics = comparison.advice, metric_names(comparison)
    p_values, known = dict(advice.p_values), comparison.problem.y is not None

    def row(outcome: Outcome) -> tuple[Cell, ...]:
        found = outcome.metrics
        if outcome.name == advice.method and advice.metric in found:
            found[advice.metric] = replace(found[advice.metric], best=True)
        p = p_values.get(outcome.name, math.nan)
        tested = [None if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"] * known
        doubts = counted(len(outcome.warnings), "warning") if outcome.warnings else None
        remark = f"Failed. {outcome.error}" if outcome.error else doubts
        return (outcome.title, *(found.get(metric) for metric in metrics), *tested, remark)

    titles = [METRIC_TITLES.get(metric) or PU_SCORES[metric].title for metric in metrics]
    note = "Mean ± standard deviation over the held-out folds."
    if known and advice.metric:
        note += (
            f" p is a paired t-test of {METRIC_TITLES[advice.metric]} against "
            f"{comparison.outcome().title}; below {LEVEL} is a clear gap, though folds share "
            "training rows and so overstate it. The oracle is trained on the true classes."
        )
        note += " Only background rows are scored." * comparison.problem.settings.case_control
    elif not known:
        note += " There is no accuracy: it would count every hidden positive found as an error."
    return Table(
        "Scores against the true classes" if known else "Scores that need no true classes",
        ("Method", *titles, *["p"] * known, "Remarks"),
        tuple(map(row, comparison.outcomes)),
        note,
    )


def assumptions_table(comparison: Comparison) -> Table:
    """What each PU-only score in use means and assumes; no rows if the classes are known."""
    scores = {name: PU_SCORES[name] for name in metric_names(comparison) if name in PU_SCORES}
    modelling = [name for name, found in comparison.scored.items() if found.propensity is not None]
    shared = [comparison.outcome(name).title for name in eta_sources(modelling)]
    return Table(
        "What each score assumes",
        ("Score", "Meaning", "Assumption"),
        tuple((score.title, score.meaning, score.assumption) for score in scores.values()),
        f"The weighted risk uses the η of {shared[0]}." if "weighted_risk" in scores else "",
    )


def hidden_table(comparison: Comparison) -> Table:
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
    return Table("Hidden positives", ("Method", "Prior", "Implied", "Called"), rows, note)


def ranking_table(comparison: Comparison, method: str | None, rows: int, columns: int) -> Table:
    """The first rows of the ranking, with the first of the user's columns."""
    top = comparison.ranking(method, rows).iloc[:, : 3 + columns]
    cells = tuple(
        (str(rank), str(row), f"{chance:.3f}", *(printable(cell) or " " for cell in typed))
        for rank, row, chance, *typed in top.itertuples(index=False)
    )
    note = f"The first {len(top)} unlabeled rows, as ranked by {comparison.outcome(method).title}."
    return Table("Likeliest hidden positives", tuple(map(printable, top.columns)), cells, note)


def warnings_table(comparison: Comparison) -> Table:
    rows = tuple((o.title, warning) for o in comparison.outcomes for warning in o.warnings)
    return Table("Warnings from the fits", ("Method", "Warning"), rows)


def to_dict(comparison: Comparison) -> dict[str, Any]:
    """Plain values for strict JSON: whatever is not a finite number is None."""
    problem, diagnosis, curves = comparison.problem, comparison.diagnosis, comparison.prior_curves
    hidden, p_values = hidden_counts(comparison), dict(comparison.advice.p_values)
    methods = [
        {
            "name": outcome.name,
            "metrics": {metric: found.mean for metric, found in outcome.metrics.items()},
            "metrics_sd": {metric: found.sd for metric, found in outcome.metrics.items()},
            "p_value": p_values.get(outcome.name),
            "class_prior": outcome.class_prior,
            "hidden_positives": hidden.get(outcome.name),
            "warnings": outcome.warnings,
            "error": outcome.error,
        }
        for outcome in comparison.outcomes
    ]
    used = [name for name in metric_names(comparison) if name in PU_SCORES]
    return _plain(
        {
            "rows": len(comparison.s),
            "labeled": int(comparison.s.sum()),
            "negatives": int(comparison.negatives.sum()),
            "features": list(problem.features.columns),
            "notes": comparison.notes,
            "methods": methods,
            "recommended": comparison.advice.method,
            "findings": [asdict(finding) for finding in findings(comparison)],
            "warnings": cautions(comparison),
            "assumptions": {name: PU_SCORES[name].assumption for name in used},
            "bias": diagnosis.bias and asdict(diagnosis.bias),
            "effects": {
                "class": list(map(_effect, diagnosis.on_class)),
                "labeling": list(map(_effect, diagnosis.on_labeling)),
            },
            "agreement": {"methods": list(comparison.scored), "shared": agreement(comparison)},
            "prior_curves": curves and vars(curves),
            "settings": vars(problem.settings),
        }
    )


def _effect(effect: Effect) -> dict[str, Any]:
    return {"column": effect.term.column, "where": effect.term.phrase(), **asdict(effect.interval)}


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def command(comparison: Comparison, file_name: str) -> str:
    """The ``pucore compare`` line that gives these numbers again, quoted for a POSIX shell."""
    settings, given = comparison.problem.settings, comparison.problem.table.given
    chosen = {
        field.name: value
        for field in fields(Settings)
        if (value := getattr(settings, field.name)) != field.default
        or field.name in ("methods", "seed", "kappa", "pi")
        if settings.simulate or field.name not in _SIMULATION_ONLY
    }
    chosen |= vars(given) | {"methods": ",".join(settings.methods)}
    words = {mark: word for word, mark in SEPARATORS.items()}
    chosen["separator"] = words.get(given.separator or "", given.separator)
    chosen["missing"] = None if given.missing is None else given.missing or ("",)
    line = ["pucore", "compare", f"./{file_name}" if file_name.startswith("-") else file_name]
    for name, value in chosen.items():
        flag = "--" + (name[:-1] if name in _ONE_A_FLAG else name).replace("_", "-")
        if isinstance(value, bool):
            line.append(flag if value else f"--no-{flag[2:]}")
            continue
        if isinstance(value, dict):
            value = [f"{column}={choice}" for column, choice in value.items()]
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        for item in map(str, items):
            line += [f"{flag}={item}"] if item.startswith("-") else [flag, item]
    return shlex.join(line)
