"""Answers that come by several ways count once, and a disagreement is never lost."""

import io

import numpy as np
import pandas as pd
import pytest

from pucore import Screening
from pucore.records.sheets.writing import sheet_of_all
from pucore.review.count import hidden_count
from pucore.review.stopping import remaining


@pytest.fixture(scope="module")
def table(clinic, small_forests):
    return pd.DataFrame(clinic.X).add_prefix("x").assign(s=clinic.s)


@pytest.fixture(scope="module")
def sheet(clinic, table, open_review):
    """Sixty true verdicts, unsigned."""
    opened = open_review(table, clinic.review(60))
    written = io.BytesIO(sheet_of_all(opened.history, opened.rows))
    return pd.read_csv(written, dtype=str).assign(reviewer="")


@pytest.fixture
def edited(table, sheet, open_review):
    """A review of the sheet, and of a copy of that name in which three verdicts are reversed."""
    reverse = sheet["verdict"].map({"yes": "no", "no": "yes"})
    copy = sheet.assign(verdict=reverse.where(sheet.index < 3, sheet["verdict"]))
    opened = open_review(table)
    opened.take(sheet, "a.csv")
    opened.take(copy, "a.csv")
    return opened, copy


def test_an_edited_unsigned_sheet_is_one_reviewer_however_it_comes_again(
    edited, sheet, table, open_review
):
    opened, _ = edited
    count = hidden_count(opened.review())
    exported = open_review(table, sheet_of_all(opened.history, opened.rows)).review()
    opened.take(sheet, "a (1).csv")
    for review in (exported, opened.review()):
        assert (len(review.disputed), review.agreement, hidden_count(review)) == (3, None, count)


def test_a_signed_copy_of_one_side_ends_no_dispute(edited):
    opened, copy = edited
    opened.take(copy.assign(reviewer="Bob"), "bob.csv")
    assert len(opened.review().disputed) == 3


def test_chosen_verdicts_settle_a_dispute(edited, clinic):
    review = edited[0].review()
    settled = review.with_chosen(review.disputed, clinic.y[review.disputed])
    assert hidden_count(settled) == hidden_count(clinic.review(60))


def test_repeated_answers_are_no_second_opinions(clinic, table, sheet, open_review):
    signed = sheet[:30].assign(reviewer="Ann")
    for sources in ((signed, clinic.review(60)), (sheet[:40], sheet[20:])):
        review = open_review(table, *sources).review()
        assert review.agreement is None and hidden_count(review) == hidden_count(clinic.review(60))


def test_a_second_screening_leaves_the_bound_of_the_first(clinic, table, open_review):
    first, second = (Screening(clinic.X, clinic.s, 0.6, random_state=seed) for seed in (0, 1))
    while not first.done:
        first.tell(rows := first.ask(100), clinic.y[rows])
    second.tell(rows := second.ask(20), clinic.y[rows])
    review = open_review(table, first.review, second.review).review()
    assert review.n_screened_at_random == first.review.n_screened_at_random > 0
    assert remaining(review, 0).high <= first.remaining.high
    assert np.sum(review.checked) == np.sum(first.review.checked | second.review.checked)
