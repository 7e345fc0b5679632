"""Screening a user's table within its review. The page and the command both work through this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pucore._core.wording import unused_name
from pucore.records.table_review import TableReview
from pucore.review.history import FIND, Ask, Event
from pucore.review.rounds import end_of_round
from pucore.review.view import YES
from pucore.screening.driver import Search, check_recall
from pucore.screening.questions import next_turns, put_off

TRUTH = "the truth column"
_FEWEST_A_ROUND, _ROUNDS = 10, 20  # the truth answers a twentieth as many rows again each round


@dataclass(frozen=True, eq=False)
class TableScreening:
    """A review's ``table``, with the model that chooses its next rows."""

    table: TableReview
    search: Search

    @classmethod
    def of(cls, table: TableReview) -> Self:
        problem = table.problem
        search = Search.of(problem.features, 1 * problem.marked, problem.settings.seed)
        search.learn(table.review())
        return cls(table, search)

    def next_rows(self, n: int) -> list[Event]:
        """The events that ask about up to ``n`` more rows; none once the target is reached."""
        history, review = self.table.history, self.table.review()
        if (progress := self.search.progress(review, review.target)).reached:
            return []
        if again := put_off(history):
            return [*again]
        picks = self.search.next_rows(review, n, progress.plan)
        return next_turns(history, self.table.rows, review, picks)

    def played(self, most: int | None = None) -> Iterator[list[Ask]]:
        """Let the truth answer, a round at a time, until the target or ``most`` checks."""
        table, done = self.table, 0
        while n := min(
            max(_FEWEST_A_ROUND, done // _ROUNDS), np.inf if most is None else most - done
        ):
            with table.record.lock:
                if not waiting_turns(table):
                    table.record.add(self.next_rows(int(n)))
                if not (asks := waiting_turns(table)[: int(n)]):
                    return
                history, answers = table.history, table.true_answers(asks)
                table.record.add([history.entry(key, TRUTH, said) for key, said in answers.items()])
            self.search.learn(table.review())
            done += len(asks)
            yield asks


def waiting_turns(table: TableReview) -> list[Ask]:
    return [ask for ask in table.waiting() if ask.purpose == FIND]


def set_aim(table: TableReview, finding: bool, recall: float | None) -> list[Event]:
    """Store whether the review is to find or to count. Returns what puts off the other's rows."""
    table.record.keep_settings({"finding": finding, "recall": check_recall(recall)})
    return [ask for ask in end_of_round(table.history) if (ask.purpose == FIND) != finding]


def found_rows(table: TableReview) -> pd.DataFrame:
    """The hidden positives that checks have found, as typed, with who said so and their notes."""
    review, rows, history = table.review(), table.rows, table.history
    found = np.flatnonzero(review.unlabeled & (review.verdicts == 1))
    said = [
        [e for e in history.opinions(key) if e.answer == YES] for key in rows.keys[found].tolist()
    ]
    frame = rows.cells.iloc[found].reset_index(drop=True)
    frame.insert(0, unused_name("row", set(frame.columns)), rows.numbers[found])
    for name in ("reviewer", "note"):
        texts = ["; ".join(filter(None, (getattr(e, name) for e in given))) for given in said]
        frame[unused_name(name, set(frame.columns))] = texts
    return frame
