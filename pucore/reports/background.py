"""What a reader who has never heard of PU learning needs, to understand the findings."""

from pucore._core.wording import Note, counted, from_to, joined, listed, printable, private, quoted
from pucore.comparison.result import Comparison
from pucore.reports.review import agreement_text
from pucore.review.history import History
from pucore.review.reviewer_errors import allows_for_misses
from pucore.review.view import Review
from pucore.tables.roles import KNOWN


def background(comparison: Comparison) -> dict[str, str]:
    """Each heading, with its paragraph."""
    return {
        "The question": _question(comparison),
        "What was checked": _checked(comparison.problem.review),
        "What the findings assume": _assumed(comparison),
    }


def _question(comparison: Comparison) -> str:
    settings = comparison.problem.settings
    marks = f"{listed(settings.positive)} in the column {quoted(settings.label)}"
    marks = "they were known beforehand" if settings.label == KNOWN else marks
    if settings.simulate:
        return (
            f"This is an experiment. A row with {marks} is called a positive. All but "
            f"{comparison.s.sum():,} of them were disguised, to see how well methods find them."
        )
    labeled = comparison.problem.review.first_labeled.sum()
    unlabeled = comparison.unlabeled.sum() + comparison.s.sum() - labeled
    return (
        f"Of the table's {len(comparison.s):,} rows, {labeled:,} had a label at first: {marks}. "
        f"We call such cases positives. Nothing was known about {unlabeled:,} other rows, and some "
        "of those may be positives that nobody noticed. How many are hidden there, and which?"
    )


def _checked(review: Review) -> str:
    if not (checked := int(review.checked.sum()) + len(review.disputed)):
        return "Nobody has checked any of the unlabeled rows."
    random = min(review.n_random + review.n_screened_at_random, checked)
    ways = {"drawn at random": random, "picked as likely positives": checked - random}
    how = joined([f"{n:,} {way}" for way, n in ways.items() if n])
    said = [f"Someone looked up the true answer for {counted(checked, 'row')}: {how}."]
    history = History(review.events)
    if counts := {name: len(given) for name, given in history.by_reviewer.items() if given}:
        people = joined([f"{printable(name)} ({n:,})" for name, n in counts.items()])
        times = [verdict.time[:10] for given in history.verdicts.values() for verdict in given]
        days = from_to([min(times), max(times)])
        who = private(people, counted(len(counts), "reviewer"))
        said += [" The answers came from ", who, f", {'from' if ' ' in days else 'on'} {days}."]
    if review.n_unsure:
        said.append(f" The answer was “unsure” for {review.n_unsure:,} more.")
    if agreed := agreement_text(review, brief=True):
        said.append(f" {agreed}")
    return Note(*said)


def _assumed(comparison: Comparison) -> str:
    measured, review = comparison.measured, comparison.problem.review
    trusted = measured and not allows_for_misses(review)
    said = [f"Every label{', and every answer,' if trusted else ''} is taken to be right."]
    if comparison.problem.y is not None:
        said.append("So are the table's true classes, which no method saw.")
    if measured and measured.progress:
        said.append(
            "The “at most” and the recall rest only on rows drawn at random. They hold with 95% "
            "confidence, however poor the computer's ranking was and whenever the checking stopped."
        )
    elif measured and measured.count:
        said.append(
            "The interval is for one look: the checking must not have stopped because the count "
            "looked high or low at the time."
        )
        if review.n_unsure:
            said.append("The estimate takes rows with no clear answer to be like the rest.")
    else:
        said.append("The ranking assumes that the hidden positives resemble the labeled ones.")
    return " ".join(said)
