"""Draws the next round of random rows to check."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from pucore._core.arrays import Array, Matrix, Seed, as_binary, check_rows
from pucore._core.errors import InputError, check_count
from pucore.review.history import BLANK, NO, UNSURE, YES, Draw, Event, History, Question, Verdict
from pucore.review.keys import KeyedRows
from pucore.review.sampling_frames import frames_of, lineage
from pucore.review.strata import draw_of, random_order
from pucore.review.view import Review, check_review

_SMALLEST_TOP_UP = 10


@dataclass(frozen=True, eq=False)
class ReviewSample:
    """Unlabeled rows to check, and the ``earlier`` verdicts that theirs will pool with.

    Attributes
    ----------
    order : the random order of the table, from which forecasts are made.
    new_draws, questions : what this round adds to the review's history.
    positions : each question's row, or −1 if that has a verdict already or has left the table.
    top_up : how many of the first rows are new to the table since its order was drawn.
    """

    earlier: Review = field(repr=False)
    order: Draw
    new_draws: tuple[Draw, ...] = field(repr=False)
    questions: tuple[Question, ...] = field(repr=False)
    positions: Array = field(repr=False)
    top_up: int

    @property
    def rows(self) -> Array:
        """Their positions in X, in the order in which to check them. Stop wherever you like."""
        return self.positions[self.positions >= 0]

    @property
    def events(self) -> list[Event]:
        used = {question.draw for question in self.questions}
        return [*(draw for draw in self.new_draws if draw.name in used), *self.questions]

    def first(self, n: int) -> "ReviewSample":
        """The sample that asking for only ``n`` rows would have given."""
        end = np.searchsorted(np.cumsum(self.positions >= 0), n) + 1
        return replace(self, questions=self.questions[:end], positions=self.positions[:end])

    def answered(self, verdicts: ArrayLike) -> Review:
        """The review, given 1, 0 or NaN (unsure, or not checked) for each of ``rows``."""
        rows = self.rows
        wanted = f"verdicts must hold 1, 0 or NaN for each of the {len(rows):,} rows drawn"
        try:
            values = np.asarray(verdicts, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{wanted}, and no text.") from error
        if values.shape != rows.shape:
            raise InputError(f"{wanted}; got the shape {values.shape}.")
        if len(odd := values[~np.isnan(values) & (values != 0) & (values != 1)]):
            raise InputError(f"{wanted}; got {odd[0]:g}.")
        done = np.trim_zeros(~np.isnan(values), "b")  # a NaN after the last verdict is not reached
        words = np.select([values == 1, values == 0], [YES, NO], UNSURE)[: len(done)]
        asked = (q for q, row in zip(self.questions, self.positions, strict=True) if row >= 0)
        pairs = zip(asked, words.tolist(), strict=False)
        given = [Verdict(question.key, "", word, draw=question.draw) for question, word in pairs]
        return self.earlier.with_events([*self.events, *given])


def draw_review(
    X: Matrix,
    s: ArrayLike,
    n: int = 100,
    random_state: Seed = None,
    *,
    earlier: Review | None = None,
    negatives: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> ReviewSample:
    """Draw ``n`` unlabeled rows at random, for someone to check; all of them if there are fewer.

    The rows are cut into strata by how much they resemble the labeled ones. Those that do are
    drawn more often, and every estimate from the review is weighted to correct for that.

    Parameters
    ----------
    earlier : a review of the same table to go on from. Its rows are not drawn again.
    negatives : True for each row known to be negative. Those are not drawn, nor counted.
    groups : the same value for rows that belong together, such as one person's.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> sample = pucore.draw_review(X, s, 40, random_state=0)
    >>> print(sample.answered(y[sample.rows]).n_random)  # here y plays the person who checks
    40
    """
    X, labels = check_rows(X, s)
    labels, n = as_binary(labels, "a labeled positive"), check_count("The number of rows", n)
    unlabeled = labels == 0
    if negatives is not None:
        if (known := as_binary(negatives, "a known negative")).shape != labels.shape:
            raise InputError(
                f"negatives must hold True or False for each of the {len(labels)} rows."
            )
        unlabeled &= known == 0
    if not (labels.any() and unlabeled.any()):
        raise InputError("A review needs some labeled positives (1) and some unlabeled rows (0).")
    earlier = Review(labels == 1, unlabeled) if earlier is None else check_review(earlier, labels)
    order = partial(random_order, X, earlier.rows, random_state, groups)
    return next_round(earlier, n, 0, order)


def next_round(
    review: Review, n: int, seed: int, order: Callable[[History], Draw], reorder: bool = False
) -> ReviewSample:
    """Go on down the review's order and those of its top-ups, drawing the same share of each.

    ``order`` makes a new order of all the unlabeled rows. It is called if the history does not
    hold its own, or to ``reorder``. On an unchanged table it gives the earlier one again.
    """
    history, rows = History(review.events), review.rows
    latest = [draw for draw in history.draws.values() if not draw.finds][-1:]
    draws = lineage(history, latest[0])[::-1] if latest else []
    asked = sum(q.draw == draws[0].name for q in history.questions.values()) if draws else 0
    share = asked / draws[0].total if draws else 0.0
    top_up = _top_up(draws, history, rows, seed)
    new = [top_up] if top_up else []
    if reorder or not draws or draws[0].keys is None:
        draws = [order(history)]
        new += draws
    due = min(top_up.total, max(_SMALLEST_TOP_UP, math.ceil(share * top_up.total))) if top_up else 0

    def queue(draw: Draw) -> Iterator[tuple[float, Question, int]]:
        """A draw's questions, each with its sort key: how far down the order it is, as a share."""
        head_start = 0.0 if draw.name in history.draws or draw is top_up else share
        for question, row in _unasked(draw, history, rows):
            first = draw is top_up and question.place < due
            yield -1 if first else head_start + question.place / draw.total, question, row

    going_on = [draw for draw in (*draws, top_up) if draw and draw.keys is not None]
    questions, positions, to_check = [], [], set[int]()
    for _, question, row in heapq.merge(*map(queue, going_on), key=lambda item: item[0]):
        if len(to_check) == n:
            break
        undecided = history.answer(question.key) in (BLANK, UNSURE) and row not in to_check
        if needed := row >= 0 and rows.unlabeled[row] and undecided:
            to_check.add(row)
        questions.append(question)
        positions.append(row if needed else -1)
    if not to_check:
        raise InputError("Every unlabeled row has been drawn or checked already, so none is left.")
    due = min(due, len(to_check))
    return ReviewSample(review, draws[0], tuple(new), tuple(questions), np.array(positions), due)


def _top_up(draws: list[Draw], history: History, rows: KeyedRows, seed: int) -> Draw | None:
    """A simple random order of the unlabeled rows that no draw could draw, if those are known."""
    frames = frames_of(history, rows)
    members = [frames[draw.name].members for draw in draws]
    if not draws or any(marked is None for marked in members):
        return None
    later = np.flatnonzero(rows.unlabeled & ~np.any(np.array(members), axis=0))
    if not len(later):
        return None
    order = np.random.default_rng([seed, len(draws)]).permutation(later)
    return replace(draw_of(rows, rows.keys[order], 0 * order), parent=draws[-1].name)


def _unasked(draw: Draw, history: History, rows: KeyedRows) -> Iterator[tuple[Question, int]]:
    """Each question with its row: those that an ended round dropped, and then the order's rest."""
    assert draw.keys is not None and draw.strata is not None
    earlier = [question for question in history.questions.values() if question.draw == draw.name]
    dropped = (q.place for q in earlier if not q.open and history.answer(q.key) == BLANK)
    rest = range(1 + max((question.place for question in earlier), default=-1), draw.total)
    positions = rows.positions(draw.keys)
    for place in chain(sorted(dropped), rest):
        key, stratum, row = int(draw.keys[place]), int(draw.strata[place]), int(positions[place])
        yield Question(key, rows.title(row), draw=draw.name, place=place, stratum=stratum), row
