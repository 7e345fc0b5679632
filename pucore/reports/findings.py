"""What a comparison found, in plain words.

Each finding rests on the best evidence at hand: true classes, then verdicts, then what the user
gave. What that evidence refutes, or is too thin for, is left out.
"""

import numpy as np
from scipy.special import ndtri

from pucore._core.wording import DataWarning, counted, quoted, rough, shared
from pucore.comparison.agreement import hidden_at, lowest_label_rate
from pucore.comparison.contrasts import Contrast, true_classes
from pucore.comparison.diagnosis import COUNT_DOUBTS
from pucore.comparison.result import Comparison
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.preparation.problem import FEWEST_LABELS
from pucore.reports import review, screening
from pucore.reports.differences import SOURCES, where
from pucore.reports.document import Basis, Finding
from pucore.review.count import too_early
from pucore.review.expected_finds import ExpectedFinds, expected_finds

_NEXT_ROWS = 100
_RATES = (0.8, 0.5, 0.2)
_PRIORS = (0.05, 0.2)
_POWER = 0.8


def findings(comparison: Comparison) -> list[Finding]:
    """The count, the ranking, the labeling and the class. A count that is not known comes last."""
    count = Finding("Unlabeled rows", *_count(comparison))
    others = [] if comparison.problem.too_few_labels else [_method(comparison)]
    others += filter(None, [_labeling(comparison), _class(comparison)])
    return [count, *others] if count.basis else [*others, count]


def cautions(comparison: Comparison) -> list[str]:
    """Leaks, failures, and the warnings of the fit that ranks the rows."""
    leaks = [
        f"{quoted(column.name)} is {'in use, but' if column.used else 'set aside:'} "
        f"{column.reason}."
        for column in comparison.problem.columns
        if column.leak
    ]
    failed = [f"{o.title} failed. {o.error}" for o in comparison.outcomes if o.error]
    doubts = [note for note in comparison.notes if isinstance(note, DataWarning)]
    if comparison.problem.too_few_labels:
        failed = [
            f"No methods were compared, since that takes {FEWEST_LABELS} labeled rows. To compare "
            "them, label the positives found in your table."
        ]
    advised = comparison.outcome()
    warned = zip(advised.warnings, advised.codes, strict=True)
    return [
        *leaks,
        *dict.fromkeys([*doubts, *review.review_cautions(comparison.problem.review)]),
        *(f"{advised.title}: {warning}" for warning, code in warned if code not in COUNT_DOUBTS),
        *failed,
    ]


def true_count(comparison: Comparison) -> Interval | None:
    """The hidden positives by the true classes; a range, if some of those are blank."""
    if (y := true_classes(comparison.problem, comparison.unlabeled)) is None:
        return None
    low, high = (int(np.sum(rows[comparison.unlabeled])) for rows in (y == 1, y != 0))
    return Interval(low if low == high else np.nan, low, high)


def forecast(comparison: Comparison) -> ExpectedFinds | None:
    """The positives to expect down the ranking, if a review backs that and no truth refutes it."""
    measured, verdicts = comparison.measured, comparison.problem.review
    if not (measured and measured.count and measured.scores) or too_early(verdicts):
        return None
    finds = expected_finds(verdicts, measured.scores.chance)
    y = true_classes(comparison.problem, comparison.unlabeled)
    if finds is None or y is None:
        return finds
    top = y[comparison.ranked_rows()[:_NEXT_ROWS]]
    band = finds.among(len(top))
    return finds if band.low <= np.sum(top != 0) and np.sum(top == 1) <= band.high else None


def _method(comparison: Comparison) -> Finding:
    advice, advised = comparison.advice, comparison.outcome()
    if not advice.method:
        return Finding("Method", "No method gave a result", advice.reason)
    headline, rows = f"Use {advised.title}", comparison.ranked_rows()
    k, y = min(_NEXT_ROWS, len(rows)), true_classes(comparison.problem, comparison.unlabeled)
    if "no-signal" in advised.doubts and comparison.basis != "review":
        detail = (
            f"{advised.title} tells held-out labeled rows from the others no better than chance, "
            "so its ranking means little. More labels, or more telling columns, would help."
        )
        return Finding("Method", "No ranking can be advised", detail, "measured")
    if y is not None and k:
        holds = f"hold {counted(np.sum(y[rows[:k]] == 1), 'positive')}"
        at_random = np.mean(y[rows] == 1)
    elif (finds := forecast(comparison)) is not None:
        holds = f"should hold {review.span(finds.among(k))} positives"
        at_random = finds.expected[-1] / len(finds.expected)
    else:
        measured = comparison.basis == "review" or comparison.problem.y is not None
        return Finding("Method", headline, advice.reason, "measured" if measured else "assumed")
    top = f"Its top {counted(k, 'row')} {holds}, where as many at random hold {k * at_random:.0f}."
    return Finding("Method", headline, f"{top} {advice.reason}", "measured")


def _count(comparison: Comparison) -> tuple[str, str, Basis]:
    problem, measured, truth = comparison.problem, comparison.measured, true_count(comparison)
    verdicts, count = problem.review, measured.count if measured else None
    among = f"That is among {counted(comparison.unlabeled.sum(), 'unlabeled row')}"
    given = f"the {'label rate' if problem.settings.label_rate else 'prior'} that you gave"
    implied = problem.class_prior and problem.implied_hidden(comparison.s, problem.class_prior)
    in_truth = [f"In truth there are {review.span(truth)}."] if truth else []
    if measured and (progress := measured.progress):
        said = [screening.left_text(progress), screening.recall_text(progress)]
        said.append(screening.target_text(progress, verdicts))
        if count:
            said.append(f"By the random sample, {review.left_text(verdicts, count).lower()}")
        said += [f"In truth, {review.span(truth)} were hidden."] if truth else []
        return screening.found_headline(progress), " ".join(filter(None, said)), "measured"
    if count and not (truth and (count.high < truth.low or truth.high < count.low)):
        said = [review.count_basis(verdicts, count), review.agreement_text(verdicts, brief=True)]
        said += in_truth
        if verdicts.n_chosen:
            said += [
                f"In all, {verdicts.n_found:,} have been found.",
                review.left_text(verdicts, count),
            ]
        if implied is not None and not count.low <= implied <= count.high:
            said.append(f"The checks speak against {given}: it implies {rough(implied)}.")
        return review.count_headline(verdicts, count), " ".join(filter(None, said)), "measured"
    if truth:
        said = [f"{among}, by the true classes."]
        said += [f"The checks' interval, {review.span(count)}, misses that."] if count else []
        said += [] if implied is None else [f"{given.capitalize()} implies {rough(implied)}."]
        noun = "hidden positive" if truth.high == 1 else "hidden positives"
        return f"{review.span(truth)} {noun}", " ".join(said), "measured"
    if implied is not None and verdicts.n_found <= implied:
        detail = (
            f"{among}, by {given}. The chances are scaled to it, but only a review can show "
            "whether they come true."
        )
        return f"About {rough(implied)} hidden positives", detail, "given"
    if verdicts.n_found:
        wrong = "" if implied is None else f", so {given} is wrong: it implies {rough(implied)}"
        detail = (
            f"Your checks have found that many{wrong}. Only a random sample can tell how many more."
        )
        return f"At least {counted(verdicts.n_found, 'hidden positive')}", detail, "measured"
    detail = f"{_if_then(comparison)} Check a sample to know."
    return "The labels cannot tell how many are hidden", detail, ""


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


def _labeling(comparison: Comparison) -> Finding | None:
    """Only hidden positives can show whether the labeled ones are a fair sample."""
    missed, measured = comparison.contrasts.missed, comparison.measured
    progress = measured.progress if measured else None
    unlike = ""
    if progress and progress.bias_shows:
        unlike = shared(screening.unlike_text(progress, comparison.problem.table.numbers))
    by_checks = bool(measured and measured.biased and missed and missed.evidence != "truth")
    if missed and missed.differences:
        said = [
            f"Positives are missed more often where {where(comparison.problem, missed)}. That is "
            f"by {SOURCES[missed.evidence]}, which gave {counted(missed.rows, 'hidden positive')} "
            "to compare with the labeled ones.",
            unlike,
        ]
    elif unlike or by_checks:
        said = [unlike or "The positives that the checks found are unlike the labeled ones."]
        said.append("It takes more checks to say in which way.")
    elif missed:
        headline = "No column shows a bias" if missed.evidence == "truth" else "Bias is not known"
        detail = (
            f"By {SOURCES[missed.evidence]}, {counted(missed.rows, 'hidden positive')} can be "
            "compared with the labeled ones, and no column tells them apart."
        )
        return Finding("Labeling", headline, f"{detail} {_undetectable_bias(missed)}")
    elif measured:
        detail = (
            "The checks have found no fair sample of the hidden positives, so they could not have "
            "shown even a strong bias."
        )
        return Finding("Labeling", "Bias is not known", detail)
    else:
        return None
    return Finding("Labeling", "The labeling is biased", " ".join(said).strip(), "measured")


def _undetectable_bias(missed: Contrast) -> str:
    """The smallest bias that so many rows would usually reveal, even in a test of one column."""
    share = 0.5 + (ndtri(1 - LEVEL / 2) + ndtri(_POWER)) / 2 * np.sqrt(
        np.sum(1 / np.array(missed.effective))
    )
    if share > 0.99:
        return "So few could not have shown even a strong bias."
    return (
        "A group with half of the labels could hold up to "
        f"{share:.0%} of the hidden positives, and not show."
    )


def _class(comparison: Comparison) -> Finding | None:
    contrast, problem = comparison.contrasts.positive, comparison.problem
    if not (columns := where(problem, contrast)):
        return None
    if contrast.evidence == "labels":
        detail = (
            f"A label is commoner where {columns}. The labels alone cannot tell whether such rows "
            "are more often positive, or just more often noticed."
        )
        return Finding("Labeled rows", "How the labeled rows differ", detail, "measured")
    detail = (
        f"Positives are commoner where {columns}, by {SOURCES[contrast.evidence]}. These are "
        "associations, not causes."
    )
    return Finding("Class", "How the positives differ", detail, "measured")
