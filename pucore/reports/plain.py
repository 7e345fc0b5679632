"""A comparison as plain data, for programs."""

import math
from dataclasses import asdict
from typing import Any

from pucore.experiments.comparison.agreement import agreement, hidden_counts
from pucore.experiments.comparison.diagnosis import Effect
from pucore.experiments.comparison.measured import groups
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.pu import PU_SCORES
from pucore.reports.comparison import metric_names
from pucore.reports.findings import cautions, findings
from pucore.reports.review import next_sizes, telling_column
from pucore.review.count import still_hidden, too_early


def to_dict(comparison: Comparison, by: str | None = None) -> dict[str, Any]:
    """Plain values for strict JSON: whatever is not a finite number is None.

    ``by`` is the column whose groups a review measures; by default the most telling.
    """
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
            "hidden": _hidden(comparison),
            "bias": bias
            and {name: getattr(bias, name) for name in ("p_value", "biased", "message")},
            "review": _review(comparison, by or telling_column(comparison)),
            "effects": {
                "class": list(map(_effect, diagnosis.on_class)),
                "labeling": list(map(_effect, diagnosis.on_labeling)),
            },
            "agreement": {"methods": list(comparison.scored), "shared": agreement(comparison)},
            "prior_curves": curves and vars(curves),
            "settings": vars(problem.settings),
        }
    )


def _hidden(comparison: Comparison) -> dict[str, Any]:
    """The count includes the positives ``found``, and ``remaining`` leaves them out."""
    problem, measured = comparison.problem, comparison.measured
    found, basis = problem.review.n_found, "review"
    left = dict.fromkeys(("estimate", "low", "high"))
    if measured and measured.progress:
        left = asdict(measured.progress.left)
    elif measured and measured.count:
        left = asdict(still_hidden(problem.review, measured.count))
        left |= {"estimate": None} if too_early(problem.review) else {}
    elif (basis := comparison.basis) == "given" and (prior := problem.class_prior):
        left["estimate"] = max(problem.implied_hidden(comparison.s, prior) - found, 0.0)
    count = {name: None if value is None else value + found for name, value in left.items()}
    recall = measured.progress.recall if measured and measured.progress else None
    return count | {"basis": basis, "found": found, "remaining": left, "recall": recall}


def _review(comparison: Comparison, column: str | None) -> dict[str, Any] | None:
    review, finds = comparison.problem.review, comparison.expected_finds()
    if not comparison.measured:
        return None
    shares = groups(comparison.problem, column) if column else []
    return {
        "random": review.n_random,
        "chosen": review.n_chosen,
        "chosen_at_random": review.n_random_turns,
        "unsure": review.n_unsure,
        "blank": len(review.waiting),
        "found": review.n_found,
        "disputed": len(review.disputed),
        "disputed_rows": [row + 1 for row in review.disputed],
        "agreement": review.agreement,
        "by": column,
        "groups": list(map(asdict, shares)),
        "next": finds and [{"rows": k, **asdict(finds.among(k))} for k in next_sizes(finds)],
    }


def _effect(effect: Effect) -> dict[str, Any]:
    return {"column": effect.term.column, "where": effect.term.phrase(), **asdict(effect.interval)}


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
