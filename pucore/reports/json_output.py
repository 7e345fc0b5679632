"""A comparison as plain data, for programs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pucore._core.wording import shared
from pucore.comparison.agreement import agreement, hidden_counts
from pucore.comparison.diagnosis import Effect
from pucore.comparison.result import Comparison
from pucore.metrics.pu import PU_SCORES
from pucore.preparation.problem import Problem
from pucore.reports.comparison_tables import metric_names
from pucore.reports.contents import document_of
from pucore.reports.differences import term_phrase
from pucore.reports.document import plain_data
from pucore.reports.findings import forecast, true_count
from pucore.reports.review import groups_audit, next_sizes
from pucore.review.audit.estimates import AuditFigure
from pucore.review.count import still_hidden, too_early


def to_dict(comparison: Comparison, by: Sequence[str] = (), rows: bool = False) -> dict[str, Any]:
    """Plain values for strict JSON: whatever is not a finite number is None.

    ``by`` names the columns whose groups a review measures. As in a report, it holds what could
    name a person only with ``rows``.
    """
    document = document_of(comparison, by=by)
    document = document if rows else document.shared()
    problem, diagnosis, curves = comparison.problem, comparison.diagnosis, comparison.prior_curves
    hidden, p_values = hidden_counts(comparison), dict(comparison.advice.p_values)
    checked = comparison.measured.by_method if comparison.measured else {}
    metrics = {o.name: o.metrics | checked.get(o.name, {}) for o in comparison.outcomes}
    methods = [
        {
            "name": outcome.name,
            "metrics": {metric: found.mean for metric, found in metrics[outcome.name].items()},
            "metrics_sd": {metric: found.sd for metric, found in metrics[outcome.name].items()},
            "p_value": p_values.get(outcome.name),
            "class_prior": outcome.class_prior,
            "hidden_positives": hidden.get(outcome.name),
            "warnings": outcome.warnings,
            "error": outcome.error,
        }
        for outcome in comparison.outcomes
    ]
    bias = diagnosis.bias
    used = [name for name in metric_names(comparison) if name in PU_SCORES]
    data = {
        "rows": len(comparison.s),
        "labeled": int(comparison.s.sum()),
        "negatives": int(comparison.negatives.sum()),
        "features": list(problem.features.columns),
        "notes": document.notes,
        "methods": methods,
        "recommended": comparison.advice.method,
        "findings": [asdict(finding) for finding in document.findings],
        "warnings": document.warnings,
        "assumptions": {name: PU_SCORES[name].assumption for name in used},
        "hidden": _hidden(comparison),
        "bias": bias and {name: getattr(bias, name) for name in ("p_value", "biased", "message")},
        "review": _review(comparison, by, rows),
        "effects": {
            "class": [_effect(problem, effect, rows) for effect in diagnosis.on_class],
            "labeling": [_effect(problem, effect, rows) for effect in diagnosis.on_labeling],
        },
        "agreement": {"methods": list(comparison.scored), "shared": agreement(comparison)},
        "prior_curves": curves and vars(curves),
        "settings": vars(problem.settings),
    }
    return plain_data(data)


def _hidden(comparison: Comparison) -> dict[str, Any]:
    """The count includes the positives ``found``, and ``remaining`` leaves them out."""
    problem, measured = comparison.problem, comparison.measured
    found, basis = problem.review.n_found, "review"
    left = dict.fromkeys(("estimate", "low", "high"))
    if measured and measured.progress:
        left = asdict(measured.progress.left) | {"estimate": measured.progress.likely_left}
    elif measured and measured.count:
        left = asdict(still_hidden(problem.review, measured.count))
        left |= {"estimate": None} if too_early(problem.review) else {}
    elif (basis := comparison.basis) == "given" and (prior := problem.class_prior):
        left["estimate"] = max(problem.implied_hidden(comparison.s, prior) - found, 0.0)
    count = {name: None if value is None else value + found for name, value in left.items()}
    recall = measured.progress.recall if measured and measured.progress else None
    truth = true_count(comparison)
    rest = {"found": found, "remaining": left, "recall": recall, "truth": truth and asdict(truth)}
    return count | {"basis": basis} | rest


def _ends(figure: AuditFigure) -> dict[str, float]:
    return {name: getattr(figure, name) for name in ("estimate", "low", "high")}


def _review(comparison: Comparison, by: Sequence[str], rows: bool) -> dict[str, Any] | None:
    review, finds = comparison.problem.review, forecast(comparison)
    if not comparison.measured:
        return None
    groups = audit.groups if (audit := groups_audit(comparison, by)) else []
    withheld = set() if rows else {g.column for g in groups if shared(g.value) != g.value}
    shown = [
        {"column": g.column, "name": g.value, "labeled": g.labeled, "found": g.found}
        | {"hidden": _ends(g.hidden), "share": _ends(g.label_rate), "gap": _ends(g.label_rate_gap)}
        for g in groups
        if g.column not in withheld
    ]
    return {
        "random": review.n_random,
        "chosen": review.n_chosen,
        "chosen_at_random": review.n_screened_at_random,
        "unsure": review.n_unsure,
        "blank": len(review.waiting),
        "found": review.n_found,
        "disputed": len(review.disputed),
        "disputed_rows": comparison.problem.table.numbers[review.disputed].tolist(),
        "agreement": review.agreement,
        "by": list(dict.fromkeys(group["column"] for group in shown)),
        "groups": shown,
        "next": finds and [{"rows": k, **asdict(finds.among(k))} for k in next_sizes(finds)],
    }


def _effect(problem: Problem, effect: Effect, rows: bool) -> dict[str, Any]:
    phrase = term_phrase(problem, effect.term)
    where = phrase if rows else shared(phrase)
    return {"column": effect.term.column, "where": where, **asdict(effect.interval)}
