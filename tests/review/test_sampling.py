import numpy as np
import pytest
from scipy.special import expit

from pucore import InputError, draw_review
from pucore.review.count import hidden_count
from pucore.review.history import History
from pucore.review.questions import end_of_round


def test_the_order_holds_each_unlabeled_row_once_and_starts_with_the_likelier(clinic):
    rows = clinic.order.rows
    assert sorted(rows) == np.flatnonzero(clinic.s == 0).tolist()
    g = expit(2 * clinic.X[:, 0] - 1) * clinic.eta
    assert g[rows[:200]].mean() > 1.25 * g[rows].mean()


def test_a_second_round_goes_on_where_the_first_ended(clinic):
    second = draw_review(clinic.X, clinic.s, 30, random_state=5, earlier=clinic.review(50))
    np.testing.assert_array_equal(second.rows, clinic.order.rows[50:80])
    pooled = second.answered(clinic.y[second.rows])
    assert hidden_count(pooled) == hidden_count(clinic.review(80))


def test_chosen_rows_are_known_but_never_pass_for_a_sample(clinic):
    positives = np.flatnonzero((clinic.s == 0) & (clinic.y == 1))[:150]
    chosen = positives, np.ones(150)
    alone = clinic.order.earlier.with_chosen(*chosen)
    assert (hidden_count(alone), alone.n_chosen, alone.n_random) == (None, 150, 0)
    both = clinic.review(200).with_chosen(*chosen)
    assert hidden_count(both).estimate == hidden_count(clinic.review(200)).estimate

    later = draw_review(clinic.X, clinic.s, 100, random_state=0, earlier=alone)
    assert len(later.rows) == 100 and not set(later.rows) & set(positives)
    same_rows = clinic.review(len(later.questions))
    assert hidden_count(later.answered(clinic.y[later.rows])).estimate == pytest.approx(
        hidden_count(same_rows).estimate
    )
    assert later.answered(np.full(100, np.nan)).n_random == 0


def test_known_negatives_are_not_drawn(clinic):
    negatives = (clinic.y == 0) & (clinic.X[:, 2] > 0)
    rows = draw_review(clinic.X, clinic.s, 5000, 0, negatives=negatives).rows
    assert sorted(rows) == np.flatnonzero((clinic.s == 0) & ~negatives).tolist()


def test_a_nan_is_unsure_before_the_last_verdict_and_not_reached_after_it(clinic):
    review = clinic.order.first(5).answered([1, np.nan, 0, np.nan, np.nan])
    assert (review.n_random, review.n_unsure, len(review.waiting)) == (2, 1, 2)


@pytest.mark.parametrize(
    ("verdicts", "cause"), [([1, 0], "shape"), ([1, 0, 2], "got 2"), (["yes"] * 3, "no text")]
)
def test_bad_verdicts_are_refused(clinic, verdicts, cause):
    with pytest.raises(InputError, match=cause):
        clinic.order.first(3).answered(verdicts)


def test_contradictions_name_the_row(clinic):
    row = int(np.flatnonzero(clinic.s == 0)[0])
    with pytest.raises(InputError, match=f"both yes and no for row {row + 1}\\."):
        clinic.order.earlier.with_chosen([row, row], [1, 0])


def test_the_round_after_an_ended_one_begins_with_the_rows_not_reached(clinic):
    rows = clinic.order.rows
    verdicts = np.where(np.arange(40) < 15, clinic.y[rows[:40]], np.nan)
    half = clinic.order.first(40).answered(verdicts)
    ended = half.with_events(end_of_round(History(half.events)))
    assert ended.n_random == 15 and not ended.waiting
    assert draw_review(clinic.X, clinic.s, 5, earlier=ended).rows.tolist() == list(rows[15:20])
