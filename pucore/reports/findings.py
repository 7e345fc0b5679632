"""Says in plain words what a comparison found. The text is plain, and holds users' names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pucore._core.wording import joined, quoted
from pucore.experiments.comparison.agreement import agreement, hidden_counts, top_size
from pucore.experiments.comparison.diagnosis import EFFECTS_METHOD, Effect
from pucore.experiments.comparison.result import Comparison

_DRIVERS = 3


@dataclass(frozen=True)
class Finding:
    topic: str
    headline: str
    detail: str


def findings(comparison: Comparison) -> list[Finding]:
    """The labeling, the class, the method to use, and the hidden positives."""
    advice = comparison.advice
    headline = f"Use {comparison.outcome().title}" if advice.method else "No method gave a result"
    found = [_labeling(comparison), _class(comparison), Finding("Method", headline, advice.reason)]
    return [*found, _hidden(comparison)] if advice.method else found


def cautions(comparison: Comparison) -> list[str]:
    """Leaks, failures, and the warnings of the fits that the findings rest on."""
    leaks = [
        f"{quoted(column.name)} is {'in use, but' if column.used else 'set aside:'} "
        f"{column.reason}."
        for column in comparison.problem.columns
        if column.leak
    ]
    failed = [f"{o.title} failed. {o.error}" for o in comparison.outcomes if o.error]
    advised = comparison.outcome()
    said = " ".join(advised.warnings) if advised.name == EFFECTS_METHOD else ""
    return [
        *leaks,
        *(f"{advised.title}: {warning}" for warning in advised.warnings),
        *(
            f"LBE-LF, which measured the columns' effects: {w}"
            for w in comparison.diagnosis.warnings
            if w not in said
        ),
        *failed,
    ]


def _drivers(effects: Sequence[Effect]) -> str:
    clear = [effect for effect in effects if effect.clear][:_DRIVERS]
    return joined([effect.term.phrase(effect.interval.estimate > 0) for effect in clear])


def _labeling(comparison: Comparison) -> Finding:
    bias = comparison.diagnosis.bias
    if bias is None:
        return Finding("Labeling", "Bias could not be tested", "The warnings below say why.")
    test = "p < 0.001" if bias.p_value < 0.001 else f"p = {bias.p_value:.2g}"
    if not bias.biased:
        settings = comparison.problem.settings
        caveat = (
            "The bias that you simulated is there, but the labels alone do not show it."
            if settings.simulate not in (None, "uniform") and settings.kappa and settings.pi
            else "That is no proof: labeling only the clearest positives can leave no trace."
        )
        detail = f"The labels fit every positive having the same chance of one ({test}). {caveat}"
        return Finding("Labeling", "No clear sign of bias", detail)
    drivers = _drivers(comparison.diagnosis.on_labeling)
    which = f"A label is likelier where {drivers}." if drivers else "No one column stands out."
    detail = (
        f"Some positives get labeled more often than others ({test}). {which} A strongly curved "
        "class boundary could look the same."
    )
    return Finding("Labeling", "The labeling looks biased", detail)


def _class(comparison: Comparison) -> Finding:
    effects = comparison.diagnosis.on_class
    if not (drivers := _drivers(effects)):
        detail = "No column's effect is clearly apart from zero."
        return Finding("Class", "No column stands out", detail if effects else "See the warnings.")
    detail = (
        f"A row is likelier to be positive where {drivers}. These are associations, not causes."
    )
    return Finding("Class", f"{quoted(effects[0].term.column)} matters most", detail)


def _hidden(comparison: Comparison) -> Finding:
    problem, unlabeled = comparison.problem, comparison.unlabeled
    counts = hidden_counts(comparison)
    # The naive classifier assumes that there are none, so it has no estimate to offer.
    estimates = {name: count for name, count in counts.items() if name != "naive"}
    if not estimates:
        detail = "The naive classifier assumes that none is positive. Add a PU method."
        return Finding("Unlabeled rows", "No estimate of hidden positives", detail)
    count = estimates.get(comparison.outcome().name, float(np.median(list(estimates.values()))))
    detail = f"That is among {unlabeled.sum():,} unlabeled rows, by "
    if problem.settings.class_prior is not None:
        detail += "the prior that you gave."
    else:
        own = comparison.outcome().name in estimates
        detail += f"{comparison.outcome().title}'s prior." if own else "the methods' median prior."
        if len(estimates) > 1:
            low, high = (_rough(end(estimates.values())) for end in (min, max))
            detail += f" The PU methods range from {low} to {high}."
    if problem.y is not None and (problem.y[unlabeled] >= 0).all():
        detail += f" In truth there are {problem.y[unlabeled].sum():,}."
    elif len(comparison.scored) > 1:
        shares = agreement(comparison)[np.triu_indices(len(counts), 1)]
        detail += (
            f" Two methods share on average {np.mean(shares):.0%} of their top "
            f"{top_size(comparison):,} rows."
        )
    return Finding("Unlabeled rows", f"About {_rough(count)} hidden positives", detail)


def _rough(count: float) -> str:
    """Two significant digits, which is more than any such estimate deserves."""
    return f"{float(f'{count:.2g}'):,.0f}"
