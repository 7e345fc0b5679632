"""The count, when reviewers miss positives and second opinions gauge how many."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pucore
from benchmarks.review_upkeep import rechecked
from pucore.records.sheets.writing import sheet_of_all
from pucore.review.checked_rows import Check
from pucore.review.count import count_history, hidden_count, positives_checked
from pucore.review.history import DISPUTED, NO, YES, Verdict
from pucore.review.questions import second_opinions
from pucore.review.reviewer_errors import allows_for_misses
from pucore.review.sampling_frames import Design
from pucore.review.view import Review

ROWS = 100_000


def sample(**kinds):
    """A simple random sample. ``yny=3`` is three rows with yes, then no, and the verdict yes."""
    words = {"y": YES, "n": NO, "d": DISPUTED}
    said = [[words[letter] for letter in kind] for kind, n in kinds.items() for _ in range(n)]
    design = Design("order", (ROWS,))
    checks = tuple(Check(row, given[-1], design, row) for row, given in enumerate(said))
    opinions = {
        row: (Verdict(row, "Ann", given[0]), Verdict(row, "Bob", given[1]))
        for row, given in enumerate(said)
        if len(given) > 1
    }
    return Review(np.zeros(ROWS, bool), np.ones(ROWS, bool), checks, (), opinions)


def test_a_find_among_a_tenth_of_the_noes_stands_for_ten():
    count = hidden_count(sample(yyy=200, nyy=3, nnn=77, n=720))
    assert count.estimate == pytest.approx((200 + 30) / 1000 * ROWS)


def test_with_every_row_checked_twice_it_is_chapmans_capture_recapture_estimate():
    count = hidden_count(sample(yyy=160, yny=40, nyy=30, nnn=770))
    assert count.estimate == pytest.approx((201 * 191 / 161 - 1) / 1000 * ROWS)


def test_yeses_that_nobody_checked_again_hold_as_often_as_the_others():
    count = hidden_count(sample(yyy=49, ynn=50, y=100, nnn=80, n=721))
    assert count.estimate == pytest.approx((49 + 50) / 1000 * ROWS)


def test_a_few_noes_checked_again_or_a_copy_of_a_sheet_adjust_nothing():
    few, copied = sample(yyy=50, nyy=1, nnn=3, n=246), sample(yyy=50, nyy=1, nnn=30, n=219)
    opinions = {r: (a, replace(b, reviewer="Ann")) for r, (a, b) in copied.opinions.items()}
    for review in (few, replace(copied, opinions=opinions)):
        assert not allows_for_misses(review)
        assert hidden_count(review) == hidden_count(sample(y=51, n=249))


def test_open_disputes_hold_both_readings():
    count = hidden_count(sample(yyy=50, nyd=2, ynd=3, nnn=23, n=222))
    fewest, most = (
        hidden_count(sample(yyy=50, nnn=23, n=222, **{f"ny{verdict}": 2, f"yn{verdict}": 3}))
        for verdict in "ny"
    )
    assert (count.low, count.high) == (fewest.low, most.high)
    assert count.estimate == pytest.approx((50 + 3 / 2) / 300 * ROWS)


@pytest.mark.parametrize("kinds", [{}, {"nyy": 1}, {"ynn": 4}, {"y": 3}, {"y": 3, "ynn": 1}])
def test_next_to_no_finds_still_give_an_ordered_interval(kinds):
    review = sample(nnn=14, n=130, **kinds)
    count = hidden_count(review)
    assert review.n_found <= count.low <= count.estimate <= count.high < ROWS / 3


@pytest.mark.parametrize("misses", [(0.2, 0.2, 0.2), (0.2, 0.0625, 0.75)], ids=["apart", "alike"])
def test_the_interval_covers_where_the_plain_one_does_not(misses):
    rng = np.random.default_rng(0)
    y = rng.random(5000) < 0.3
    reviews = [rechecked(y, 600, misses, rng) for _ in range(60)]
    counts = [hidden_count(review) for review in reviews]
    plain = [hidden_count(replace(review, opinions={})) for review in reviews]
    assert np.mean([count.low <= y.sum() <= count.high for count in counts]) >= 0.9
    assert np.mean([count.low <= y.sum() <= count.high for count in plain]) < 0.5
    if misses[1] == misses[2]:
        assert np.mean([count.estimate for count in counts]) == pytest.approx(y.sum(), rel=0.05)


@pytest.fixture(scope="module")
def table(clinic):
    return pd.DataFrame(clinic.X, columns=list("abc")).assign(s=clinic.s)


@pytest.fixture(scope="module")
def opened(clinic, table, open_review):
    """Ann and Bob each miss three positives in ten, and Cy settles their disputes truly."""
    opened, rng = open_review(table), np.random.default_rng(0)

    def answer(name):
        for ask in opened.history.waiting():
            yes = clinic.y[opened.rows.positions([ask.key])[0]] and rng.random() > 0.3
            opened.record.add([opened.history.new_verdict(ask.key, name, YES if yes else NO)])

    opened.record.add(opened.next_round(600).events)
    answer("Ann")
    opened.record.add(second_opinions(opened.history, opened.rows, 0))
    answer("Bob")
    keys = opened.rows.keys[opened.review().disputed].tolist()
    opened.record.add(Verdict(key, "Cy", YES, settles=True) for key in keys)
    return opened


def test_groups_the_history_a_fold_and_the_model_agree_with_the_count(clinic, opened):
    review = opened.review()
    count, left = hidden_count(review), clinic.X[:, 1] < 0
    assert count.estimate > 1.1 * hidden_count(replace(review, opinions={})).estimate
    parts = [hidden_count(review, rows).estimate for rows in (left, ~left)]
    assert sum(parts) == pytest.approx(count.estimate)
    history = count_history(review)
    assert history[585].estimate == pytest.approx(count.estimate, rel=0.1)
    shuffled = review.among(np.random.default_rng(0).permutation(len(clinic.X)))
    assert vars(hidden_count(shuffled)) == pytest.approx(vars(count))
    fold = review.among(np.arange(1, len(clinic.X), 2))
    assert set(fold.opinions) == {row // 2 for row in review.opinions if row % 2}

    model = pucore.ReviewedLBEClassifier(n_estimators=30, random_state=0)
    model.fit(clinic.X, clinic.s, review)
    unchecked = model.hidden_chances_[review.unlabeled & ~review.checked].sum()
    assert unchecked + positives_checked(review) == pytest.approx(count.estimate)
    assert model.class_prior_ * len(clinic.X) == pytest.approx(clinic.s.sum() + count.estimate)


@pytest.mark.parametrize("way", ["sheet", "sorted sheet", "file", "object"])
def test_the_count_survives_every_way_of_handing_a_review_on(table, opened, open_review, way):
    sheet = sheet_of_all(opened.history, opened.rows)
    lines = pd.read_csv(io.BytesIO(sheet), dtype=str)
    given = {
        "sheet": sheet,
        "sorted sheet": lines.sort_values("reviewer", ascending=False),
        "file": opened.record.to_bytes(),
        "object": opened.review(),
    }
    count = hidden_count(open_review(table, given[way]).review())
    assert vars(count) == pytest.approx(vars(hidden_count(opened.review())))


def test_however_many_agree_a_fifth_of_the_positives_may_have_escaped_both():
    count, alone = (hidden_count(sample(**{y: 2000, n: 3000})) for y, n in (("yyy", "nnn"), "yn"))
    assert count.estimate == alone.estimate and count.high == pytest.approx(alone.high / 0.8, abs=2)
