"""The bound on the positives left, against enumeration, simulation and changed tables."""

import io
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from pucore.plots.review import finds_so_far
from pucore.records.review_file import ReviewFile
from pucore.records.sheets.writing import sheet_of_all
from pucore.review.checked_rows import Check, ScreenedRow
from pucore.review.count import count_history
from pucore.review.screening_forecast import cheapest_plan
from pucore.review.stopping import RandomRows, is_supported, recall_at_least, remaining
from pucore.review.view import Review
from pucore.screening.table import answer_by_truth, screener_for, set_goal

WORDS = np.array(["no", "yes", "unsure", ""])


def screened(rows, said, chosen=0, labeled=1):
    """Of so many unlabeled ``rows``, the first were answered; all but the ``chosen`` at random."""
    answers, marks = WORDS[list(said)].tolist(), np.arange(rows + labeled) >= rows
    turns = tuple(ScreenedRow(k, a, k >= chosen, rows - k, k) for k, a in enumerate(answers))
    return Review(marks, ~marks, tuple(Check(k, a) for k, a in enumerate(answers)), screened=turns)


@pytest.mark.parametrize("factors", [[0.25, 0.8], [2, 10]])
def test_each_bet_is_fair_if_its_count_is_right(factors):
    orders = [(1, 0, *rest[:4]) for rest in set(permutations([1, 1, 0, 0, 0, 0, 0]))]
    bets = (RandomRows.of(screened(9, o, chosen=2)).wealth(3, np.array(factors)) for o in orders)
    np.testing.assert_allclose(np.mean([np.exp(wealth) for wealth in bets], axis=0), 1)


def test_chosen_rows_prove_nothing_and_a_full_check_proves_all():
    assert remaining(screened(100, [1] + [0] * 59, chosen=60), 0).high == 40
    assert remaining(screened(10, [1, 2] + [0] * 8), 5).high == 1
    everything = screened(10, [1] + [0] * 9)
    assert recall_at_least(everything, remaining(everything, 5)) == 1


def test_a_random_check_still_counts_once_its_row_has_left_the_table():
    review = screened(10, [1, 0, 0, 2], chosen=1)
    turns = tuple(turn._replace(row=-1) if turn.row == 2 else turn for turn in review.screened)
    assert review.n_screened_at_random == replace(review, screened=turns).n_screened_at_random == 2


def test_the_bounds_hold_at_every_look_and_the_estimate_overrules_a_bad_guess():
    rng, y = np.random.default_rng(0), np.arange(400) < 40
    review = screened(400, 1 * rng.permutation(y)[:250])
    assert 0.5 < remaining(review, 3).estimate / (40 - review.n_found) < 2
    # What is ruled out stays so, and a miss at any look therefore still shows at the last.
    drawn = [RandomRows.of(screened(400, 1 * rng.permutation(y)[:380])) for _ in range(300)]
    for factors in ([1e-9, 0.25, 0.5, 0.8], [1.25, 2, 4, 10]):
        misses = sum(rows.rule_out(40, np.array(factors)) for rows in drawn)
        assert 0 < misses <= binom.ppf(0.99, len(drawn), 0.05)


@given(st.lists(st.sampled_from([0, 0, 0, 1]), min_size=1, max_size=60), st.data())
def test_an_unsure_answer_never_narrows_the_count(said, data):
    doubted = list(said)
    doubted[data.draw(st.integers(0, len(said) - 1))] = 2
    sure, unsure = (screened(80, answers, chosen=3) for answers in (said, doubted))
    assert unsure.n_found + remaining(unsure, 1).high >= sure.n_found + remaining(sure, 1).high


def test_the_plan_costs_what_the_bound_then_takes():
    chances, start = np.r_[np.full(50, 0.999), np.full(950, 1e-6)], screened(1000, [], labeled=50)
    ahead = cheapest_plan(start, chances, 50, 0.9)

    def recall(share):
        review = screened(1000, [1] * 50 + [0] * int(share * ahead.random), 50, 50)
        return recall_at_least(review, remaining(review, 0))

    assert 45 <= ahead.likeliest <= 60 and recall(0.85) < 0.9 <= recall(1.1)


def test_rows_that_wait_on_the_card_do_not_change_the_plan():
    done = [1] * 50 + [0] * 200
    plans = {
        cheapest_plan(screened(1000, done + [3] * n, 50, 50), np.full(750, 1e-6), 0, 0.9)
        for n in (0, 12)
    }
    assert len(plans) == 1 and plans.pop().checks < 150


def test_a_count_after_a_screening_starts_from_what_that_has_shown():
    (start,) = count_history(screened(100, [1] * 7 + [0] * 30, chosen=37)).values()
    assert (start.low, start.high) == (7, 70)


def test_the_chart_of_finds_keeps_a_later_count_after_the_screening():
    review = screened(100, [1] * 5, chosen=5)
    review = replace(review, checks=(*review.checks, *(Check(row, "no") for row in range(50, 53))))
    assert finds_so_far(review, 0).data[1].y.tolist() == [0, 1, 2, 3, 4, 5, 5, 5, 5]


@pytest.fixture(scope="module")
def finished(open_review, clinic, small_forests):
    """A table, the review file and the sheet of its screening, and the bound that it reached."""
    table = pd.DataFrame(clinic.X).add_prefix("x").assign(s=clinic.s, y=clinic.y)
    opened = open_review(table, truth="y")
    opened.keep_table("t.csv", b"")
    set_goal(opened, True, 0.8)
    assert len(list(answer_by_truth(opened, screener_for(opened)))) > 10
    review, sheet = opened.review(), sheet_of_all(opened.history, opened.rows)
    return table, opened.record.to_bytes(), sheet, review


@pytest.mark.parametrize("source", ["file", "sheet"])
def test_the_bound_follows_a_table_that_is_sorted_relabeled_or_longer(
    open_review, finished, source
):
    table, file, sheet, before = finished
    sheet = pd.read_csv(io.BytesIO(sheet), dtype=str).sample(frac=1, random_state=0)

    def most(changed):
        review = open_review(changed, file if source == "file" else sheet, truth="y").review()
        return remaining(review, 0).high

    bound = remaining(before, 0).high
    assert bound < (before.unlabeled & ~before.checked).sum() / 3
    assert most(table.sort_values("x1")) == bound
    assert most(table.assign(s=table["s"] + (before.verdicts == 1))) == bound
    assert most(pd.concat([table, table.head(30).assign(x0=np.arange(30), s=0)])) == bound + 30


def test_rows_that_left_cost_a_sheet_its_proof_but_not_a_review_file(open_review, finished):
    table, file, sheet, before = finished
    shorter = table.drop(np.flatnonzero(before.unlabeled & ~before.checked)[5:25])
    by_file = open_review(shorter, record=ReviewFile(content=file), truth="y").review()
    assert remaining(by_file, 0).high == remaining(before, 0).high
    by_sheet = open_review(shorter, sheet, truth="y").review()
    assert remaining(by_sheet, 0).high == (by_sheet.unlabeled & ~by_sheet.checked).sum()
    assert any("only a review file can follow" in note for note in by_sheet.notes)


def test_deleting_the_finds_from_a_sheet_does_not_lower_the_bound(open_review, finished):
    table, _, sheet, before = finished
    sheet = pd.read_csv(io.BytesIO(sheet), dtype=str)
    review = open_review(table, sheet[sheet["verdict"] == "no"], truth="y").review()
    assert remaining(review, 0).high > before.n_found
    assert any("lines are missing" in note for note in review.notes)


def test_rows_that_were_away_during_the_proof_are_not_covered_by_it(
    open_review, clinic, small_forests
):
    table = pd.DataFrame(clinic.X).add_prefix("x").assign(s=clinic.s, y=clinic.y)
    record = ReviewFile()
    for version, checks in ((table, 10), (table.head(1000), None)):
        opened = open_review(version, record=record, truth="y")
        opened.keep_table("t.csv", b"")
        set_goal(opened, True, 0.8)
        assert list(answer_by_truth(opened, screener_for(opened), checks))
    review = open_review(table, record=record, truth="y").review()
    assert remaining(review, 0).high >= np.sum((review.unlabeled & ~review.checked)[1000:])


def test_an_estimate_is_supported_only_once_random_rows_have_found_enough():
    def supported(verdicts, **more):
        review = screened(1000, verdicts, **more)
        return is_supported(review, remaining(review, 150))

    assert not supported([1, 0, 0, 0, 0] * 20, chosen=100)
    assert not supported([1, 0, 0, 0, 0])
    assert supported([1, 0, 0, 0, 0] * 20)
