"""Says in plain words what a comparison found. The text is plain, and holds users' names."""

from collections.abc import Sequence
from dataclasses import dataclass

from pucore._core.wording import Doubt, counted, joined, quoted, rough
from pucore.experiments.comparison.agreement import hidden_at, hidden_counts, lowest_label_rate
from pucore.experiments.comparison.diagnosis import COUNT_DOUBTS, EFFECTS_METHOD, Effect
from pucore.experiments.comparison.measured import Measured, group_columns
from pucore.experiments.comparison.problem import FEWEST_LABELS
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.significance import p_text
from pucore.reports import review, screening
from pucore.tables.encoding import Term

_DRIVERS = 3
_NEXT_ROWS = 100
_CLEAR_LEAD = 1.2  # of a column's least effect over any other's estimate
_RATES = (0.8, 0.5, 0.2)
_PRIORS = (0.05, 0.2)


@dataclass(frozen=True)
class Finding:
    """``basis`` is what it rests on: "measured", "given" or "assumed", if it claims anything."""

    topic: str
    headline: str
    detail: str
    basis: str = ""


def findings(comparison: Comparison) -> list[Finding]:
    """The method to use, the hidden positives, the labeling and the class; a known count first."""
    method, count = _method(comparison), count_finding(comparison)
    if comparison.problem.too_few_labels:
        return [count, labeling_finding(comparison)]
    screened = comparison.measured and comparison.measured.progress
    first = (
        [method, count] if comparison.basis == "assumption" and not screened else [count, method]
    )
    return [*first, labeling_finding(comparison), _class(comparison)]


def cautions(comparison: Comparison) -> list[str]:
    """Leaks, failures, and the warnings of the fits that bear on the findings."""
    leaks = [
        f"{quoted(column.name)} is {'in use, but' if column.used else 'set aside:'} "
        f"{column.reason}."
        for column in comparison.problem.columns
        if column.leak
    ]
    failed = [f"{o.title} failed. {o.error}" for o in comparison.outcomes if o.error]
    doubts = [note for note in comparison.notes if isinstance(note, Doubt)]
    if comparison.problem.too_few_labels:
        failed = [
            f"No methods were compared, since that takes {FEWEST_LABELS} labeled rows. To compare "
            "them, label the positives found in your table."
        ]
    advised = comparison.outcome()
    own = [
        w
        for w, code in zip(advised.warnings, advised.codes, strict=True)
        if code not in COUNT_DOUBTS
    ]
    said = " ".join(own) if advised.name == EFFECTS_METHOD else ""
    return [
        *leaks,
        *dict.fromkeys([*doubts, *review.review_cautions(comparison.problem.review)]),
        *(f"{advised.title}: {warning}" for warning in own),
        *(
            f"LBE-LF, which measured the columns' effects: {w}"
            for w in comparison.diagnosis.warnings
            if w not in said
        ),
        *failed,
    ]


def _method(comparison: Comparison) -> Finding:
    advice = comparison.advice
    if not advice.method:
        return Finding("Method", "No method gave a result", advice.reason)
    headline, detail = f"Use {comparison.outcome().title}", advice.reason
    if (finds := comparison.expected_finds()) is not None:
        k = min(_NEXT_ROWS, len(finds.expected))
        next_ones, at_random = finds.among(k), k * finds.expected[-1] / len(finds.expected)
        detail = (
            f"Its top {counted(k, 'row')} should hold about {next_ones.estimate:.0f} positives "
            f"({review.span(next_ones)}), where as many at random hold {at_random:.0f}. {detail}"
        )
    measured = comparison.basis == "review" or comparison.problem.y is not None
    return Finding("Method", headline, detail, "measured" if measured else "assumed")


def count_finding(comparison: Comparison) -> Finding:
    problem, unlabeled = comparison.problem, comparison.unlabeled
    truth = ""
    if problem.y is not None and (problem.y[unlabeled] >= 0).all():
        truth = f" In truth there are {problem.y[unlabeled].sum():,}."
    given = "label rate" if problem.settings.label_rate else "prior"
    implied = problem.class_prior and problem.implied_hidden(comparison.s, problem.class_prior)
    if comparison.measured and (progress := comparison.measured.progress):
        said = [screening.left_text(progress), screening.recall_text(progress)]
        said.append(screening.target_text(progress, problem.review))
        if count := comparison.measured.count:
            said.append(f"By the random sample, {review.left_text(problem.review, count).lower()}")
        truth = truth.replace("there are", "the hidden positives number")
        detail = " ".join(filter(None, said)) + truth
        return Finding("Unlabeled rows", screening.found_headline(progress), detail, "measured")
    if comparison.measured and (count := comparison.measured.count):
        agreed = review.agreement_text(problem.review, brief=True)
        detail = f"{review.count_basis(problem.review, count)} {agreed}".strip() + truth
        if problem.review.n_chosen:
            detail += f" In all, {problem.review.n_found:,} have been found."
            detail += f" {review.left_text(problem.review, count)}"
        if implied is not None and not count.low <= implied <= count.high:
            detail += f" They speak against the {given} that you gave: it implies {rough(implied)}."
        headline = review.count_headline(problem.review, count)
        return Finding("Unlabeled rows", headline, detail, "measured")
    if implied is not None and (found := problem.review.n_found) > implied:
        detail = (
            f"Your checks have found that many already, so the {given} that you gave is wrong: it "
            f"implies {rough(implied)}. Only a random sample can tell how many more.{truth}"
        )
        headline = f"At least {counted(found, 'hidden positive')}"
        return Finding("Unlabeled rows", headline, detail, "measured")
    if implied is not None:
        detail = (
            f"That is among {unlabeled.sum():,} unlabeled rows, by the {given} that you gave. The "
            f"chances are scaled to it, but only a review can show whether they come true.{truth}"
        )
        return Finding(
            "Unlabeled rows", f"About {rough(implied)} hidden positives", detail, "given"
        )
    detail = f"{_if_then(comparison)}{_guesses(comparison)}{truth}"
    return Finding("Unlabeled rows", "The labels cannot tell how many are hidden", detail)


def _if_then(comparison: Comparison) -> str:
    if comparison.problem.settings.case_control:
        (first, count), *rest = ((a, a * comparison.unlabeled.sum()) for a in _PRIORS)
        opening = f"If {first:.0%} of the background is positive"
    else:
        lowest = lowest_label_rate(comparison)
        rates = [rate for rate in _RATES if rate > lowest] or [(1 + lowest) / 2]
        (first, count), *rest = ((rate, float(hidden_at(comparison, rate))) for rate in rates)
        opening = f"If {first:.0%} of the positives are labeled"
    others = "".join(f"; if {share:.0%}, about {rough(count)}" for share, count in rest)
    return f"{opening}, about {rough(count)}{others}."


def _guesses(comparison: Comparison) -> str:
    # The naive classifier assumes that there are none, so it has no guess to offer.
    guesses = [count for name, count in hidden_counts(comparison).items() if name != "naive"]
    way = " Check a sample to know." * (not comparison.problem.settings.simulate)
    if len(guesses) < 2:
        return way
    return f" The methods guess from {rough(min(guesses))} to {rough(max(guesses))}.{way}"


def _where(comparison: Comparison, leanings: Sequence[tuple[Term, float]]) -> str:
    """The rows in which the first few terms are high or low, by the sign of each one's number."""
    pictured = comparison.problem.table.describes_picture
    phrases = (
        "the picture has a certain look" if pictured(term.column) else term.phrase(leaning > 0)
        for term, leaning in leanings[:_DRIVERS]
    )
    return joined(list(dict.fromkeys(phrases)))


def _drivers(comparison: Comparison, effects: Sequence[Effect]) -> str:
    return _where(comparison, [(e.term, e.interval.estimate) for e in effects if e.clear])


def labeling_finding(comparison: Comparison) -> Finding:
    diagnosis = comparison.diagnosis
    if comparison.measured and (by_finds := _labeling_by_finds(comparison, comparison.measured)):
        return by_finds
    if comparison.measured and comparison.measured.bias:
        return _measured_labeling(comparison, comparison.measured)
    if (bias := diagnosis.bias) is None:
        return Finding("Labeling", "Bias could not be tested", "The warnings below say why.")
    if not bias.biased:
        settings = comparison.problem.settings
        detail = bias.message
        if settings.simulate not in (None, "uniform") and settings.kappa and settings.pi:
            detail = "The bias that you simulated is there, but the labels alone cannot tell."
        return Finding("Labeling", "Bias is not known", detail)
    sure = diagnosis.orientation and not diagnosis.orientation.ambiguous
    drivers = _drivers(comparison, diagnosis.on_labeling) if sure else ""
    which = f"A label is likelier where {drivers}." if drivers else "Which ones is not clear."
    detail = (
        f"Some positives get labeled more often than others ({p_text(bias.p_value)}). {which} A "
        "class that is shaped like a band or a corner would look the same."
    )
    return Finding("Labeling", "The labeling looks biased", detail, "assumed")


def _labeling_by_finds(comparison: Comparison, measured: Measured) -> Finding | None:
    """What a screening's finds show, unless a random sample has shown the bias already."""
    if not (progress := measured.progress) or (measured.bias and measured.bias.biased):
        return None
    where = _where(comparison, measured.missed)
    said = [f"The labels missed more positives where {where}."] * bool(where)
    said += [screening.unlike_text(progress)] * progress.bias_shows
    if where or progress.bias_shows:
        return Finding("Labeling", "The labeling is biased", " ".join(said), "measured")
    if min(comparison.problem.review.first_labeled.sum(), progress.found) < FEWEST_LABELS:
        detail = f"That takes {FEWEST_LABELS} labeled rows and as many finds to compare."
        return Finding("Labeling", "Bias is not known", detail)
    said.insert(0, "So far, the positives found cannot be told from the labeled ones.")
    return Finding("Labeling", "The finds show no bias yet", " ".join(said), "measured")


def _measured_labeling(comparison: Comparison, measured: Measured) -> Finding:
    bias = measured.bias
    assert bias is not None
    if not bias.biased:
        headline = "The checks show no bias yet" if measured.contrasts else "Bias is not known yet"
        return Finding("Labeling", headline, bias.message, "measured")
    telling = measured.contrasts[: measured.n_telling or 2]
    where = _where(comparison, telling)
    detail = (
        f"The positives that checks found are unlike the labeled ones ({p_text(bias.p_value)}). "
    )
    if measured.n_telling:
        first = telling[0][0].column
        grouped = first in group_columns(comparison.problem, measured)
        extremes = review.extremes(comparison, first) if grouped else ""
        detail += f"More are missed where {where}. {extremes}"
    else:
        detail += f"More seem to be missed where {where}, but it takes more checks to be sure."
    return Finding("Labeling", "The labeling is biased", detail.strip(), "measured")


def _class(comparison: Comparison) -> Finding:
    diagnosis = comparison.diagnosis
    effects = diagnosis.on_class
    if not (drivers := _drivers(comparison, effects)):
        detail = "No column's effect is clearly apart from zero."
        return Finding("Class", "No column stands out", detail if effects else "See the warnings.")
    detail = f"A row is likelier to be positive where {drivers}. These are associations, not causes"
    told_apart = (
        diagnosis.on_labeling and diagnosis.orientation and not diagnosis.orientation.ambiguous
    )
    detail += "." if told_apart else ", and a column may instead decide who gets a label."
    others = (effect for effect in effects if effect.term.column != effects[0].term.column)
    runner_up = max((abs(effect.interval.estimate) for effect in others), default=0)
    alone = effects[0].least > _CLEAR_LEAD * runner_up
    first = effects[0].term.column
    headline = f"{quoted(first)} matters most" if alone else "Several columns matter"
    if comparison.problem.table.describes_picture(first):
        headline = "The picture matters"
    return Finding("Class", headline, detail, "assumed")
