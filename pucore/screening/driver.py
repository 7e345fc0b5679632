"""Drives a screening: learns from the verdicts, chooses the next rows, and reports progress."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import betabinom
from sklearn.preprocessing import normalize

from pucore._core.arrays import TEXT, Array, Matrix
from pucore._core.errors import check_number
from pucore._core.tracing import as_float32
from pucore.metrics.estimate import Interval
from pucore.metrics.significance import LEVEL
from pucore.review.checked_rows import answered_outside_screening
from pucore.review.history import FIND, YES, Draw, Event, History
from pucore.review.keys import KeyedRows
from pucore.review.questions import questions_on
from pucore.review.sampling_frames import frames_of
from pucore.review.screening_forecast import ScreeningPlan, cheapest_plan
from pucore.review.stopping import is_supported, recall_at_least, remaining
from pucore.review.strata import draw_of
from pucore.review.view import Review
from pucore.screening.model import ScreeningModel
from pucore.tables.encoding import Encoder
from pucore.tables.words import screening_tfidf

DEFAULT_RECALL = 0.95
_MOST_FINDS = 2000  # that are compared with the labeled rows
_REFIT_AFTER = 0.01  # the model is refitted once this share of the verdicts is new


def check_recall(recall: float | None) -> float | None:
    return None if recall is None else check_number("The target recall", recall, 0, 1, ends="(]")


@dataclass(frozen=True)
class ScreeningProgress:
    """Where a screening stands: the positives ``found`` by so many ``checks``, and those ``left``.

    The estimate of those starts as the model's guess, and is shown only once random rows have
    ``supported`` it. ``recall`` is the one that is guaranteed, and ``plan`` what the ``target``
    should still take. A find still counts once the table labels it. ``random`` counts the checks on
    which the guarantee rests. ``unlike`` holds the finds that are unlike every labeled row, the
    latest first, and ``bias_shows`` if they are too many for chance.
    """

    checks: int
    random: int
    found: int
    left: Interval
    supported: bool
    recall: float
    target: float | None
    plan: ScreeningPlan | None
    unlike: tuple[int, ...] = ()
    bias_shows: bool = False

    @property
    def likely_left(self) -> float | None:
        return self.left.estimate if self.supported else None

    @property
    def reached(self) -> bool:
        return self.target is not None and self.recall >= self.target - 1e-12


@dataclass(eq=False)
class Screener:
    """``chances`` are those of the model's last fit, so asking need not wait for the next fit."""

    model: ScreeningModel
    seed: int
    chances: Array = field(default_factory=lambda: np.empty(0), repr=False)
    _learned: Array | None = field(default=None, repr=False)

    @classmethod
    def of(cls, X: Matrix | pd.DataFrame, s: Array, seed: int) -> Self:
        """``X`` is a table's model columns or a matrix. A sparse one is taken to count words."""
        if isinstance(X, pd.DataFrame):
            texts = [name for name, cells in X.items() if cells.dtype == TEXT]
            plain = X.drop(columns=texts)
            columns = Encoder.fit(plain)(plain) if plain.shape[1] else None
            words = screening_tfidf(X[texts]) if texts else None
        else:
            columns, words = (None, normalize(as_float32(X))) if sparse.issparse(X) else (X, None)
        return cls(ScreeningModel(columns, words, s, seed), seed)

    def learn(self, review: Review) -> None:
        """Refit, unless hardly any verdict has changed since the last fit."""
        # The table's known negatives count as noes.
        known = np.where(review.labeled | review.unlabeled, review.verdicts, 0)
        marks = np.nan_to_num(known, nan=-1)
        changed = np.inf if self._learned is None else np.sum(marks != self._learned)
        if changed > _REFIT_AFTER * review.checked.sum():
            self.chances, self._learned = self.model.chances(known), marks

    def progress(self, review: Review, target: float | None) -> ScreeningProgress:
        chances = self.chances[review.unlabeled & ~review.checked]
        left = remaining(review, chances.sum())
        plan = None if target is None else cheapest_plan(review, chances, left.estimate, target)
        checks, random = int(review.checked.sum()), review.n_screened_at_random
        found = int(np.sum(review.verdicts == 1))
        supported, recall = is_supported(review, left), recall_at_least(review, left)
        return ScreeningProgress(checks, random, found, left, supported, recall, target, plan)

    def full_progress(self, review: Review) -> ScreeningProgress:
        """The progress towards the review's own target, with the finds that stand out."""
        found = [r.row for r in review.screened[::-1] if r.answer == YES and r.row >= 0]
        found = [row for row in found if review.unlabeled[row]][:_MOST_FINDS]
        unlike, chance = self.model.unlike_labeled(np.array(found, dtype=np.int64))
        # The usual distance is itself uncertain, so the number by chance is beta-binomial.
        rows = tuple(compress(found, unlike))
        shows = bool(rows) and betabinom.sf(len(rows) - 1, len(found), *chance) < LEVEL
        return replace(self.progress(review, review.target), unlike=rows, bias_shows=bool(shows))

    def next_questions(
        self, history: History, rows: KeyedRows, review: Review, n: int, plan: ScreeningPlan | None
    ) -> list[Event]:
        """The events that ask about up to ``n`` more rows. Rows that were put off come first."""
        closed = (q for q in history.questions.values() if q.purpose == FIND and not q.open)
        if again := [replace(q, open=True) for q in closed if not history.answer(q.key)]:
            return [*again]
        taken = review.answered_apart + [asked.row for asked in review.screened]
        pool = np.setdiff1d(np.flatnonzero(review.unlabeled), taken)
        n = min(n, len(pool))
        likeliest = n if plan is None or not plan.random else min(n, plan.likeliest)
        ranked = pool[np.argsort(-self.chances[pool], kind="stable")]
        rng = np.random.default_rng([self.seed, len(pool), len(review.screened)])
        drawn = rng.choice(np.sort(ranked[likeliest:]), n - likeliest, replace=False)
        frame, place = _sampling_frame(history, rows), _next_place(history, rows, review)
        events: list[Event] = [frame] if n and frame.name not in history.draws else []
        for k, asked in enumerate(questions_on(rows, np.append(ranked[:likeliest], drawn), FIND)):
            asked = replace(asked, place=place + k, stratum=int(k >= likeliest))
            events.append(replace(asked, frame=frame.name, pool=len(pool) - k))
        return events


def _sampling_frame(history: History, rows: KeyedRows) -> Draw:
    """The draw that lists exactly today's unlabeled rows: an earlier one, or else a new one."""
    for name, frame in frames_of(history, rows).items():
        draw = history.draws[name]
        whole = frame.members is not None and frame.members[rows.unlabeled].all()
        if draw.finds and draw.total == rows.unlabeled.sum() and whole:
            return draw
    keys = np.sort(rows.keys[rows.unlabeled])
    return replace(draw_of(rows, keys, 0 * keys), finds=True)


def _next_place(history: History, rows: KeyedRows, review: Review) -> int:
    """How many rows have been asked about so far, by the screening or otherwise."""
    outside = rows.positions(answered_outside_screening(history))
    others = len(np.intersect1d(review.answered_apart, outside))
    return max([len(review.screened) + others, *(last.place + 1 for last in review.screened[-1:])])
