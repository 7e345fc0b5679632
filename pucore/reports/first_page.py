"""The report's first page, for a reader who has never heard of PU learning."""

import numpy as np

from pucore._core.wording import counted, joined, listed, printable, quoted, rough
from pucore.experiments.comparison.result import Comparison
from pucore.reports import review as count_words
from pucore.reports import screening
from pucore.reports.findings import count_finding, labeling_finding
from pucore.review.verdicts import Review


def first_page(comparison: Comparison) -> dict[str, str]:
    """Each heading, with its paragraph."""
    found, left = _found_and_left(comparison)
    return {
        "The question": _question(comparison),
        "What was checked, and by whom": _checked(comparison.problem.review),
        "What was found": found,
        "What is left": left,
        "Who was being missed": _missed(comparison),
        "What these figures assume": _assumed(comparison),
    }


def _question(comparison: Comparison) -> str:
    settings = comparison.problem.settings
    marks = f"{listed(settings.positive)} in the column {quoted(settings.label)}"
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
    random = min(review.n_random + review.n_random_turns, checked)
    ways = {"drawn at random": random, "picked as likely positives": checked - random}
    how = joined([f"{n:,} {way}" for way, n in ways.items() if n])
    people = joined([f"{printable(name)} ({n:,})" for name, n in review.reviewers.items()])
    when = " to ".join(dict.fromkeys(review.days))
    said = f"Someone looked up the true answer for {counted(checked, 'row')}: {how}."
    if people:
        said += f" The answers came from {people}, {'from' if ' ' in when else 'on'} {when}."
    said += f" The answer was “unsure” for {review.n_unsure:,} more." * bool(review.n_unsure)
    return f"{said} {count_words.agreement_text(review, brief=True)}".strip()


def _found_and_left(comparison: Comparison) -> tuple[str, str]:
    review, measured = comparison.problem.review, comparison.measured
    known, finds = review.labeled.sum() + review.n_found, int(np.sum(review.verdicts == 1))
    found = f"The checks found {counted(finds, 'hidden positive')}, so {known:,} are known."
    said = []
    if measured and measured.count:
        said.append(
            f"{count_words.left_text(review, measured.count)} That is measured by "
            f"{counted(review.n_random, 'random check')}, and the range is a 95% interval."
        )
    if measured and (progress := measured.progress):
        said += ["Apart from that, the search for the positives has its own figures."] * bool(said)
        share = f"So at least {screening.percent(progress.recall)} of all the positives are known"
        said += [screening.left_text(progress), f"{share}, which is the recall."]
        if progress.target:
            reached = "reached" if progress.reached else "not proven yet"
            said.append(f"The target of {screening.percent(progress.target)} is {reached}.")
    if said:
        return found, " ".join(said)
    ranked = "The unlabeled rows were ranked, so that the likeliest positives can be checked first."
    count = count_finding(comparison)
    return found if measured else ranked, f"{count.headline}. {count.detail}"


def _missed(comparison: Comparison) -> str:
    if (finding := labeling_finding(comparison)).basis != "measured":
        return (
            "This is not known. Too few positives are labeled or found for the two to be compared."
        )
    return f"{finding.headline}. {finding.detail}"


def _assumed(comparison: Comparison) -> str:
    measured, review = comparison.measured, comparison.problem.review
    said = "Every label" + ", and every answer," * bool(measured) + " is taken to be right."
    if measured and measured.progress:
        return (
            f"{said} The “at most” and the recall rest only on rows drawn at random. They hold "
            "with 95% confidence, however poor the computer's ranking was and whenever the "
            "checking stopped. Any closer estimate also leans on that ranking, and can be far off."
        )
    if measured and measured.count:
        unsure = " Rows with no clear answer are taken to be like the rest." * bool(review.n_unsure)
        return (
            f"{said} The interval is for one look: the checking must not have stopped because "
            f"the count looked high or low at the time.{unsure}"
        )
    if (prior := comparison.problem.class_prior) is not None:
        count = rough(comparison.problem.implied_hidden(comparison.s, prior))
        return f"{said} The count of {count} follows from a share that was given, and not measured."
    return f"{said} The ranking assumes that the hidden positives resemble the labeled ones."
