"""Screening within the saved review of a table, as the page and the command do it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pucore._core.wording import unused_name
from pucore.records.table_review import TableReview
from pucore.review.history import FIND, YES, Event, Question
from pucore.review.questions import end_of_round
from pucore.screening.driver import Screener, check_recall

TRUTH = "the truth column"
_FEWEST_A_ROUND, _ROUNDS = 10, 20  # each round of the truth adds a twentieth to the checks


def screener_for(table: TableReview) -> Screener:
    problem = table.problem
    screener = Screener.of(problem.features, 1 * problem.marked, problem.settings.seed)
    screener.learn(table.review())
    return screener


def more_questions(table: TableReview, screener: Screener, n: int) -> list[Event]:
    """The events that ask about up to ``n`` more rows; none once the target is reached."""
    review = table.review()
    if (progress := screener.progress(review, review.target)).reached:
        return []
    return screener.next_questions(table.history, table.rows, review, n, progress.plan)


def answer_by_truth(
    table: TableReview, screener: Screener, most: int | None = None
) -> Iterator[list[Question]]:
    """Let the truth column answer, a round at a time, until the target or ``most`` checks."""
    done, most = 0, len(table.rows.keys) if most is None else most
    while n := min(max(_FEWEST_A_ROUND, done // _ROUNDS), most - done):
        with table.record.lock:
            if not open_questions(table):
                table.record.add(more_questions(table, screener, n))
            if not (questions := open_questions(table)[:n]):
                return
            history, answers = table.history, table.true_answers(questions)
            table.record.add([history.new_verdict(k, TRUTH, said) for k, said in answers.items()])
        screener.learn(table.review())
        done += len(questions)
        yield questions


def open_questions(table: TableReview) -> list[Question]:
    return [q for q in table.waiting() if q.purpose == FIND]


def set_goal(table: TableReview, finding: bool, recall: float | None) -> list[Event]:
    """Store whether the review is to find or to count. Returns the events that close the other."""
    table.record.keep_settings({"finding": finding, "recall": check_recall(recall)})
    return [q for q in end_of_round(table.history) if (q.purpose == FIND) != finding]


def found_rows(table: TableReview) -> pd.DataFrame:
    """The hidden positives that checks have found, as typed, with who said so and their notes."""
    review, rows, history = table.review(), table.rows, table.history
    found = np.flatnonzero(review.unlabeled & (review.verdicts == 1))
    opinions = map(history.opinions, rows.keys[found].tolist())
    said = [[verdict for verdict in given if verdict.answer == YES] for given in opinions]
    frame = rows.cells.iloc[found].reset_index(drop=True)
    frame.insert(0, unused_name("row", set(frame.columns)), rows.numbers[found])
    for name in ("reviewer", "note"):
        texts = ["; ".join(filter(None, (getattr(e, name) for e in given))) for given in said]
        frame[unused_name(name, set(frame.columns))] = texts
    return frame
