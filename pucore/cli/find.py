"""``pucore review --find``: the next rows of a screening, and where it stands."""

import argparse

from pucore.records.table_review import TableReview
from pucore.reports import screening as words
from pucore.reports.terminal import bullets, wrapped
from pucore.review.history import FIND, Question
from pucore.screening.driver import DEFAULT_RECALL
from pucore.screening.table import (
    TRUTH,
    answer_by_truth,
    more_questions,
    open_questions,
    screener_for,
    set_goal,
)

ROWS = 20
_LINES = 8  # of progress, while the truth answers


def recall(text: str) -> float | str:
    return text if text == "none" else float(text.removesuffix("%")) / (100 if "%" in text else 1)


def screen(
    opened: TableReview, arguments: argparse.Namespace, own: list[Question]
) -> tuple[list[Question], list[str]]:
    """The rows for the next sheet, and what to print. With a truth column, it answers them.

    A reviewer's ``own`` open rows come first. With no name or no review file, any open rows do.
    """
    target = arguments.recall
    target = opened.record.settings().get("recall", DEFAULT_RECALL) if target is None else target
    opened.record.add(set_goal(opened, True, None if target == "none" else target))
    screener, parts, questions = screener_for(opened), [], []
    if not (review := opened.review()).screened and review.target:
        parts.append(wrapped(words.cost_table(screener, review, review.target)))
    if arguments.out and opened.problem.y is not None:
        lines = []
        for answered in answer_by_truth(opened, screener, arguments.rows):
            questions += answered
            progress = screener.progress(opened.review(), None)
            lines.append(
                f"{words.found_headline(progress)}; at most {progress.left.high:,.0f} left."
            )
        parts.append(bullets(f"As {TRUTH} answers", lines[:: len(lines) // _LINES + 1]))
    elif arguments.out:
        waiting, n = open_questions(opened), arguments.rows or ROWS
        named = arguments.record and arguments.reviewer
        again = [q for q in (own if named else waiting) if q.purpose == FIND][:n]
        opened.record.add(events := more_questions(opened, screener, n - len(again)))
        new = [event for event in events if isinstance(event, Question)]
        questions = [*again, *new] or waiting[:n]
    progress = screener.full_progress(review := opened.review())
    if review.checked.any():
        parts.append(bullets("So far", words.status(progress, review, opened.rows.numbers)))
    return [] if progress.reached and opened.problem.y is None else questions, parts
