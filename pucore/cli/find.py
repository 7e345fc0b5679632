"""``pucore review --find``: the next rows of a screening, and where it stands."""

import argparse

from pucore.records.table_review import TableReview
from pucore.reports import screening as words
from pucore.reports.terminal import bullets, wrapped
from pucore.review.history import FIND, Ask
from pucore.screening.driver import DEFAULT_RECALL
from pucore.screening.table import TRUTH, TableScreening, set_aim, waiting_turns

ROWS = 20
_LINES = 8  # of progress, while the truth answers


def recall(text: str) -> float | str:
    return text if text == "none" else float(text.removesuffix("%")) / (100 if "%" in text else 1)


def screen(
    opened: TableReview, arguments: argparse.Namespace, own: list[Ask]
) -> tuple[list[Ask], list[str]]:
    """The rows for the next sheet, and what to print. With a truth column, it answers them.

    A reviewer's ``own`` open rows come first. With no name or no review file, any open rows do.
    """
    target = arguments.recall
    target = opened.record.settings().get("recall", DEFAULT_RECALL) if target is None else target
    opened.record.add(set_aim(opened, True, None if target == "none" else target))
    screening, parts, asks = TableScreening.of(opened), [], []
    if not (review := opened.review()).turns and review.target:
        parts.append(wrapped(words.cost_table(screening.search, review, review.target)))
    if arguments.out and opened.problem.y is not None:
        lines = []
        for answered in screening.played(arguments.rows):
            asks += answered
            progress = screening.search.progress(opened.review(), None)
            lines.append(
                f"{words.found_headline(progress)}; at most {progress.left.high:,.0f} left."
            )
        parts.append(bullets(f"As {TRUTH} answers", lines[:: len(lines) // _LINES + 1]))
    elif arguments.out:
        waiting, n = waiting_turns(opened), arguments.rows or ROWS
        named = arguments.record and arguments.reviewer
        again = [ask for ask in (own if named else waiting) if ask.purpose == FIND][:n]
        opened.record.add(events := screening.next_rows(n - len(again)))
        asks = [*again, *(event for event in events if isinstance(event, Ask))] or waiting[:n]
    progress = screening.search.described(review := opened.review())
    if review.checked.any():
        parts.append(bullets("So far", words.status(progress, review, opened.rows.numbers)))
    return [] if progress.reached and opened.problem.y is None else asks, parts
