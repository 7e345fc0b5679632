"""A comparison as plain data, for programs."""

import math
from dataclasses import asdict
from typing import Any

from pucore.experiments.comparison.agreement import agreement, hidden_counts
from pucore.experiments.comparison.diagnosis import Effect
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.pu import PU_SCORES
from pucore.reports.comparison import metric_names
from pucore.reports.findings import cautions, findings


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
