"""A review in sentences and tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pucore._core.arrays import Array
from pucore._core.wording import DataWarning, counted, from_to, joined, printable, rough
from pucore.auditing.question import AuditQuestion
from pucore.auditing.result import Audit
from pucore.comparison.result import Comparison
from pucore.metrics.estimate import Interval
from pucore.preparation.row_groups import group_columns
from pucore.reports.table import Cell, ReportTable
from pucore.review.count import (
    forecast,
    hidden_count,
    many_unsure,
    more_than_a_few,
    possible_counts,
    still_hidden,
    too_early,
)
from pucore.review.expected_finds import ExpectedFinds
from pucore.review.history import NO, YES
from pucore.review.reviewer_errors import allows_for_misses
from pucore.review.sampling import ReviewSample
from pucore.review.scores import REVIEW_SCORES
from pucore.review.view import Review

_PLANS = (50, 100, 300)
_SUPPOSED_SHARES = (0.03, 0.1, 0.3)
_NEXT = (10, 30, 100, 300, 1000, 3000)


def span(count: Interval) -> str:
    return from_to(f"{end:,.0f}" for end in (count.low, count.high))


def count_headline(review: Review, count: Interval) -> str:
    if count.low == count.high:
        return f"Exactly {counted(round(count.low), 'hidden positive')}"
    if too_early(review):
        return "Too early for an estimate"
    if count.estimate < 0.5:
        return f"At most {counted(round(count.high), 'hidden positive')}"
    if count.estimate <= count.low:
        return f"At least {counted(round(count.low), 'hidden positive')}"
    about = rough(count.estimate)
    if not count.low <= float(about.replace(",", "")) <= count.high:
        about = f"{count.estimate:,.0f}"
    return f"About {about} hidden positive{'' if about == '1' else 's'}"


def count_basis(review: Review, count: Interval) -> str:
    """The interval, and the checks that it rests on."""
    found = len({check.row for check in review.random if review.verdicts[check.row]})
    unclear = {"disputed row": review.disputed, "unsure row": many_unsure(review)}
    which = joined([counted(len(rows), kind) for kind, rows in unclear.items() if rows])
    both = f" It covers both readings of {which}." if which else ""
    if allows_for_misses(review):
        both += (
            " The count allows for missed positives, as gauged by second opinions, and its upper "
            "end assumes that a fifth may escape both reviewers."
        )
    return (
        f"The 95% interval is {span(count)}, among {review.unlabeled.sum():,} unlabeled rows. "
        f"Measured by {counted(review.n_random, 'random check')}, which found {found or 'none'}."
        + both
    )


def left_text(review: Review, count: Interval) -> str:
    left = still_hidden(review, count)
    number = span(left) if too_early(review) else f"About {rough(left.estimate)} ({span(left)})"
    return f"{number} are still hidden."


def agreement_text(review: Review, brief: bool = False) -> str:
    """How often a second reviewer said what the first had, if any row has had two."""
    if review.agreement is None:
        return ""
    rows = counted(len(review.checked_twice), "row")
    said, kept = f"Reviewers agree on {review.agreement:.0%} of the {rows} checked twice.", []
    for answer, noun in ((YES, "yeses"), (NO, "noes")):
        first = [given for given in review.checked_twice.values() if given[0].answer == answer]
        same = sum(all(opinion.answer == answer for opinion in given) for given in first)
        if first:
            kept.append(f"{same:,} of the {len(first):,} first {noun}")
    return said if brief else f"{said} They confirmed {joined(kept)}."


def disputes_table(review: Review, numbers: Array) -> ReportTable:
    def names(row: int, answer: str) -> str:
        given = (o for o in review.opinions.get(row, ()) if o.answer == answer)
        return printable(
            ", ".join(f"{o.reviewer} ({o.note})" if o.note else o.reviewer for o in given)
        )

    return ReportTable(
        "Disagreements to settle",
        ("Row", "Says yes", "Says no"),
        tuple((f"{numbers[row]:,}", names(row, YES), names(row, NO)) for row in review.disputed),
        "Until someone settles them, the count allows for either answer.",
    )


def review_cautions(review: Review, under_way: bool = False) -> list[str]:
    """What keeps the verdicts from being a clean random sample.

    While a round is ``under_way``, the rows that colleagues have yet to answer are not skipped.
    """
    said: list[str] = [note for note in review.notes if isinstance(note, DataWarning)]
    if review.n_chosen and not (review.random or review.screened):
        said.append(
            "Every verdict is on a row that someone chose. Those teach the model,"
            " but only a random sample can measure the count or the bias. If pucore drew these"
            " rows, their sheet has lost its design column; pass a copy that has it."
        )
    if review.random and not under_way and more_than_a_few(review, review.n_skipped):
        said.append(
            f"The review has {review.n_skipped:,} skipped rows, which the count takes to be like "
            "the rest. Answer them, if only with “unsure”."
        )
    return said


def forecast_table(sample: ReviewSample, rows: int) -> ReportTable:
    """What 50, 100, 300 or ``rows`` more checks would buy."""
    review = sample.earlier
    unlabeled, done, count = int(review.unlabeled.sum()), review.n_random, hidden_count(review)
    fewest, most = possible_counts(review)
    totals = (fewest + share * (most - fewest) for share in _SUPPOSED_SHARES)
    supposed = {f"If {n:,.0f} ({n / unlabeled:.0%}) are positive": n for n in totals}
    if count is not None and count.estimate and not too_early(review):
        supposed = {f"If about {rough(count.estimate)} stays right": count.estimate}
    plans = sorted({min(n, unlabeled - done) for n in (*_PLANS, rows)} - {0})
    return ReportTable(
        "What checks would buy",
        ("More checks" if done else "Checks", *supposed),
        tuple(
            (f"{n:,}", *(span(forecast(sample, done + n, hidden)) for hidden in supposed.values()))
            for n in plans
        ),
        f"The 95% interval to expect for the number of positives among the {unlabeled:,} unlabeled "
        "rows. It assumes that they resemble the labeled ones; if not, it will be wider.",
    )


def verdict_scores_table(comparison: Comparison) -> ReportTable:
    """Each method against the random verdicts; no rows until those hold both classes."""
    found = comparison.measured.by_method if comparison.measured else {}
    found = {name: scores for name, scores in found.items() if scores}
    ours = [scores for name, scores in found.items() if name in comparison.scored]
    pick = dict.fromkeys(REVIEW_SCORES, max) | {"review_brier": min}
    best = {key: pick[key]((scores[key].mean for scores in ours), default=0) for key in pick}
    rows: list[tuple[Cell, ...]] = [
        (
            comparison.outcome(name).title,
            *(replace(value, best=value.mean == best[key]) for key, value in scores.items()),
        )
        for name, scores in found.items()
    ]
    return ReportTable(
        "Scores against your verdicts",
        ("Method", *REVIEW_SCORES.values()),
        tuple(rows),
        "Estimates for all the unlabeled rows, ± one standard error, from the random checks "
        "weighted by their chance of being drawn. No model saw the verdict that it is scored on. "
        "AP and AUC judge the ranking, and higher is better. Brier is the squared error of the "
        "chances, and lower is better.",
    )


def grouping_columns(comparison: Comparison, by: Sequence[str]) -> list[str]:
    """Those of ``by``, or else the column in use that best tells hidden from labeled positives."""
    missed, usable = comparison.contrasts.missed, group_columns(comparison.problem)
    if not (comparison.measured and comparison.measured.count):
        return []
    telling = [term.column for term, _ in missed.differences] if missed else []
    candidates = (name for name in (*telling, *comparison.problem.features) if name in usable)
    return list(dict.fromkeys(by)) or list(islice(candidates, 1))


def groups_audit(comparison: Comparison, by: Sequence[str]) -> Audit | None:
    columns = grouping_columns(comparison, by)
    return Audit.of(comparison.problem, AuditQuestion(by=columns)) if columns else None


def next_sizes(finds: ExpectedFinds) -> list[int]:
    return list(dict.fromkeys(min(k, len(finds.expected)) for k in _NEXT))


def finds_table(finds: ExpectedFinds) -> ReportTable:
    return ReportTable(
        "What the next checks would find",
        ("Top rows", "Positives", "95% band"),
        tuple(
            (f"{k:,}", rough(finds.among(k).estimate), span(finds.among(k)))
            for k in next_sizes(finds)
        ),
        "The sum of LBE-Review's chances down its ranking of the rows that have no verdict.",
    )
