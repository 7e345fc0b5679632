"""Says in plain words what a comparison found. The text is plain, and holds users' names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pucore._core.wording import counted, joined, quoted, rough
from pucore.experiments.comparison.agreement import agreement, hidden_counts, top_size
from pucore.experiments.comparison.diagnosis import EFFECTS_METHOD, Effect, implied_hidden
from pucore.experiments.comparison.measured import Measured
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import p_text
from pucore.reports import review

_DRIVERS = 3
_NEXT_ROWS = 100


@dataclass(frozen=True)
class Finding:
    topic: str
    headline: str
    detail: str


def findings(comparison: Comparison) -> list[Finding]:
    """The labeling, the class, the method to use, and the hidden positives."""
    advice = comparison.advice
    headline = f"Use {comparison.outcome().title}" if advice.method else "No method gave a result"
    method, measured = Finding("Method", headline, advice.reason), comparison.measured
    if measured and measured.count:
        count = _measured_count(comparison, measured.count)
        return [
            count,
            _measured_labeling(comparison, measured),
            _next_rows(comparison, method),
            _class(comparison),
        ]
    found = [_labeling(comparison), _class(comparison), method]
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
        *review.review_cautions(comparison.problem.review),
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


def _measured_count(comparison: Comparison, count: Interval) -> Finding:
    detail = review.count_basis(comparison.problem.review, count) + _truth(comparison)
    if (prior := comparison.problem.settings.class_prior) is not None:
        implied = implied_hidden(comparison.problem, comparison.s, prior)
        if not count.low <= implied <= count.high:
            detail += (
                f" The prior that you gave implies {rough(implied)}, which they speak against."
            )
    return Finding("Unlabeled rows", review.count_headline(count), detail)


def _truth(comparison: Comparison) -> str:
    y, unlabeled = comparison.problem.y, comparison.unlabeled
    known = y is not None and (y[unlabeled] >= 0).all()
    return f" In truth there are {y[unlabeled].sum():,}." if known and y is not None else ""


def _measured_labeling(comparison: Comparison, measured: Measured) -> Finding:
    if (bias := measured.bias) is None:
        return _labeling(comparison)
    if not bias.biased:
        headline = "The checks show no bias yet" if measured.contrasts else "Bias is not known yet"
        return Finding("Labeling", headline, bias.message)
    telling = measured.contrasts[: measured.n_telling or 2][:_DRIVERS]
    where = joined([term.phrase(contrast > 0) for term, contrast in telling])
    detail = (
        f"The positives that checks found are unlike the labeled ones ({p_text(bias.p_value)}). "
    )
    if measured.n_telling:
        detail += (
            f"More are missed where {where}. {review.extremes(comparison, telling[0][0].column)}"
        )
    else:
        detail += f"More seem to be missed where {where}, but it takes more checks to be sure."
    return Finding("Labeling", "The labeling is biased", detail.strip())


def _next_rows(comparison: Comparison, method: Finding) -> Finding:
    if (finds := comparison.expected_finds()) is None:
        return method
    k = min(_NEXT_ROWS, len(finds.expected))
    next_ones, at_random = finds.among(k), k * finds.expected[-1] / len(finds.expected)
    detail = (
        f"Its top {counted(k, 'row')} should hold about {next_ones.estimate:.0f} positives "
        f"({review.span(next_ones)}), where as many at random hold {at_random:.0f}. {method.detail}"
    )
    return replace(method, detail=detail)


def _labeling(comparison: Comparison) -> Finding:
    bias = comparison.diagnosis.bias
    if bias is None:
        return Finding("Labeling", "Bias could not be tested", "The warnings below say why.")
    test = p_text(bias.p_value)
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
            low, high = (rough(end(estimates.values())) for end in (min, max))
            detail += f" The PU methods range from {low} to {high}."
    if truth := _truth(comparison):
        detail += truth
    elif len(comparison.scored) > 1:
        shares = agreement(comparison)[np.triu_indices(len(counts), 1)]
        detail += (
            f" Two methods share on average {np.mean(shares):.0%} of their top "
            f"{top_size(comparison):,} rows."
        )
    return Finding("Unlabeled rows", f"About {rough(count)} hidden positives", detail)
