"""A screening in sentences and tables."""

import math

from pucore._core.arrays import Array
from pucore._core.wording import Note, counted, private, rough, row_list
from pucore.reports.table import ReportTable
from pucore.review.screening_forecast import cheapest_plan
from pucore.review.view import Review
from pucore.screening.driver import Screener, ScreeningProgress

TARGETS = (0.8, 0.9, 0.95, 0.99)
_SUPPOSED_SHARES = (0.02, 0.05, 0.2)
_NEARLY_ALL = 0.95


def percent(recall: float) -> str:
    """Rounded down, since it is a guarantee."""
    return f"{math.floor(1000 * recall + 1e-9) / 10:g}%"


def found_headline(progress: ScreeningProgress) -> str:
    if not progress.checks:
        return "No row is checked yet"
    found = counted(progress.found, "positive") if progress.found else "no positive"
    return f"Found {found} in {counted(progress.checks, 'check')}"


def left_text(progress: ScreeningProgress) -> str:
    """How many are left, and what each figure rests on."""
    left = progress.left
    if not left.high:
        return "None is left, with 95% confidence." if progress.random else "None is left."
    if not progress.random:
        return (
            "How many are left is not known. Until the screening's random rows lower it, the sure "
            f"bound is {left.high:,.0f}."
        )
    basis = counted(progress.random, "random check")
    most = f"At most {left.high:,.0f} can be left, with 95% confidence, as measured by {basis}."
    if not progress.supported:
        return most
    about = {0: "none is", 1: "1 is"}.get(round(left.estimate), f"about {rough(left.estimate)} are")
    return f"{most} Probably {about}."


def recall_text(progress: ScreeningProgress) -> str:
    return f"That guarantees a recall of {percent(progress.recall)}, the labeled rows included."


def target_text(progress: ScreeningProgress, review: Review) -> str:
    """Whether to go on, and for how long."""
    if progress.target is None or progress.plan is None:
        return ""
    target = f"target of {percent(progress.target)}"
    if progress.reached:
        return f"The {target} is reached, so you can stop."
    unclear = review.n_unsure + len(review.disputed)
    rows = counted(unclear, "unsure or disputed row")
    doubt = f" The bound takes {rows} for positive, so settling them helps." if unclear else ""
    if not (left := int((review.unlabeled & ~review.checked).sum()) - unclear):
        return f"Every row has been checked, but the {target} is not reached.{doubt}"
    checks = max(progress.plan.checks, 1)
    more = "nearly all" if checks > _NEARLY_ALL * left else f"roughly {rough(checks)},"
    return (
        f"Checks still needed for the {target}, if the model's guess is right: {more} of "
        f"{counted(left, 'row')} left.{doubt}"
    )


def unlike_text(progress: ScreeningProgress, numbers: Array) -> str:
    """The finds that resemble no labeled row, the latest first."""
    if not (rows := progress.unlike):
        return ""
    are = "is" if len(rows) == 1 else "are"
    said = f"Of the finds, {len(rows):,} {are} unlike every labeled row"
    cause = "Fair labeling could give as many."
    if progress.bias_shows:
        cause = "That is more than fair labeling explains, so the labels missed their kind."
    return Note(said, private(f": {row_list(numbers[[*rows]])}"), f". {cause}")


def status(progress: ScreeningProgress, review: Review, numbers: Array) -> list[str]:
    said = f"{found_headline(progress)}. {left_text(progress)} {recall_text(progress)}"
    return list(filter(None, [said, target_text(progress, review), unlike_text(progress, numbers)]))


def cost_table(screener: Screener, review: Review, target: float | None = None) -> ReportTable:
    """The checks that each target would take, before there are verdicts to estimate from."""
    chances = screener.chances[review.unlabeled & ~review.checked]
    supposed = [max(1, round(share * len(chances))) for share in _SUPPOSED_SHARES]
    rows = tuple(
        (
            percent(recall),
            *(rough(cheapest_plan(review, chances, n, recall).checks) for n in supposed),
        )
        for recall in sorted({*TARGETS, target or TARGETS[0]})
    )
    return ReportTable(
        "Checks that a target is likely to cost",
        ("Recall", *(f"If {n:,} are hidden" for n in supposed)),
        rows,
        f"These are rough forecasts, out of {len(chances):,} rows. Most positives turn up early; "
        "the rest of the checks prove that few are left. When positives are rare, any sound proof "
        "takes most of the rows.",
    )
