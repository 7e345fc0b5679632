import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import beta
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from pucore.reports.review import count_headline
from pucore.review.bias import measure_bias
from pucore.review.checked_rows import Check
from pucore.review.count import Strata, count_history, design_weights, forecast, hidden_count
from pucore.review.expected_finds import expected_finds
from pucore.review.history import NO, YES
from pucore.review.sampling_frames import Design
from pucore.review.scores import review_scores
from pucore.review.view import Review


def redrawn(clinic, each, seed):
    """The same strata, with another ``each`` rows drawn from every one."""
    rng, whole, checks = np.random.default_rng(seed), clinic.review(len(clinic.order.rows)), []
    for stratum in range(len(clinic.order.order.sizes)):
        members = [check for check in whole.checks if check.stratum == stratum]
        checks += [members[at] for at in rng.choice(len(members), each, replace=False)]
    return Review(whole.labeled, whole.unlabeled, tuple(checks))


def test_the_count_is_unbiased_and_its_interval_covers(clinic):
    counts = [hidden_count(redrawn(clinic, 10, seed)) for seed in range(400)]
    assert np.mean([c.estimate for c in counts]) == pytest.approx(clinic.hidden, rel=0.025)
    assert 0.93 <= np.mean([c.low <= clinic.hidden <= c.high for c in counts]) <= 0.99


@pytest.mark.parametrize("found", [0, 7, 50])
def test_one_stratum_of_a_huge_table_gives_jeffreys_interval(found):
    rate = Strata(*np.array([[1], [1e12], [201], [found]])).rate()
    size, share = 200, found / 201
    low, high = beta.ppf([0.025, 0.975], share * size + 0.5, (1 - share) * size + 0.5)
    assert (rate.low, rate.high) == pytest.approx((low if found else 0, high))


def test_checking_every_row_gives_the_truth(clinic):
    review, unlabeled = clinic.review(len(clinic.order.rows)), clinic.s == 0
    assert np.allclose([*vars(hidden_count(review)).values()], clinic.hidden)
    chance, y = expit(clinic.X[:, 0]), clinic.y[unlabeled]
    scores = [found.mean for found in review_scores(review, chance, 0).values()]
    measures = average_precision_score, roc_auc_score, brier_score_loss
    assert scores == pytest.approx([measure(y, chance[unlabeled]) for measure in measures])
    assert expected_finds(review, chance) is None


@given(st.lists(st.sampled_from([0, 1, np.nan]), min_size=1, max_size=60))
def test_any_verdicts_give_an_ordered_interval_that_holds_what_is_known(clinic, verdicts):
    review = clinic.order.first(len(verdicts)).answered(verdicts)
    if (count := hidden_count(review)) is None:
        assert np.isnan(verdicts).all()
        return
    most = review.unlabeled.sum() - verdicts.count(0)
    assert verdicts.count(1) <= count.low <= count.estimate <= count.high <= most
    assert design_weights(review).sum() == pytest.approx(review.unlabeled.sum())
    assert count_history(review)[review.n_random] == count


def test_the_forecast_is_about_the_width_that_checks_then_give(clinic):
    foretold = forecast(clinic.order, 100, clinic.hidden)
    widths = [c.high - c.low for c in (hidden_count(redrawn(clinic, 10, s)) for s in range(30))]
    assert foretold.estimate == pytest.approx(clinic.hidden)
    assert foretold.high - foretold.low == pytest.approx(np.mean(widths), rel=0.2)


def test_weighted_scores_estimate_those_of_all_unlabeled_rows(clinic):
    chance, unlabeled = expit(2 * clinic.X[:, 0] - 2), clinic.s == 0
    runs = [review_scores(redrawn(clinic, 20, seed), chance, 0)["review_auc"] for seed in range(25)]
    whole = roc_auc_score(clinic.y[unlabeled], chance[unlabeled])
    assert np.mean([run.mean for run in runs]) == pytest.approx(whole, abs=0.02)
    spread = np.std([run.mean for run in runs])
    assert np.mean([run.sd for run in runs]) == pytest.approx(spread, rel=0.4)


def test_the_bias_test_finds_a_bias_by_one_column(clinic):
    g = expit(2 * clinic.X[:, 0] - 1) * clinic.eta
    bias = measure_bias(clinic.X, g, clinic.review(150), np.random.default_rng(0))
    assert bias.biased and bias.p_value < 0.001


def test_the_bias_test_keeps_its_level_on_columns_that_labeling_ignores(clinic):
    rng = np.random.default_rng(0)

    def alarm(seed):
        noise = rng.exponential(size=(len(clinic.X), 9))
        return measure_bias(noise[:, 1:], noise[:, 0], redrawn(clinic, 4, seed), rng).biased

    assert sum(map(alarm, range(60))) <= 6


def test_the_expected_finds_hold_the_real_ones_and_sharpen_with_checks(clinic):
    h = expit(2 * clinic.X[:, 0] - 1)
    q = h * (1 - clinic.eta) / (1 - h * clinic.eta)
    few, many = (expected_finds(clinic.review(n), q) for n in (20, 400))
    left = np.flatnonzero((clinic.s == 0) & ~clinic.review(400).checked)
    real = clinic.y[left[np.argsort(-q[left])]].cumsum()
    assert (many.low <= real).all() and (real <= many.high).all()
    assert many.expected[-1] == pytest.approx(q[left].sum())
    assert (many.high - many.low)[299] < (few.high - few.low)[299] / 2


def test_checks_far_down_the_ranking_do_not_vouch_for_its_top():
    rng, chances = np.random.default_rng(0), expit(np.linspace(1.5, -4, 8000))
    design, rows = Design("order", (8000,)), range(1000, 8000, 7)
    checks = (Check(row, YES if rng.random() < chances[row] else NO, design, row) for row in rows)
    review = Review(np.zeros(8000, bool), np.ones(8000, bool), tuple(checks))
    top = expected_finds(review, chances).among(100)
    assert top.estimate == pytest.approx(81, abs=1) and top.low <= 65


def test_the_band_of_all_finds_holds_the_counts_interval(clinic):
    review = clinic.review(10)
    count, found = hidden_count(review), np.nansum(review.verdicts)
    chances = np.full(1500, (count.estimate - found) / (review.unlabeled.sum() - 10))
    finds = expected_finds(review, chances)
    assert finds.low[-1] <= count.low - found + 1 and finds.high[-1] >= count.high - found - 1


def test_there_is_no_estimate_until_each_stratum_could_have_a_verdict(clinic):
    early, later = clinic.order.first(1).answered([1]), clinic.review(10)
    assert count_headline(early, hidden_count(early)) == "Too early for an estimate"
    assert count_headline(later, hidden_count(later)).startswith("About")
    history = count_history(clinic.review(20))
    assert [n for n, count in history.items() if np.isnan(count.estimate)] == list(range(10))


def test_the_interval_holds_the_truth_if_the_hard_cases_are_the_positives(clinic):
    sample = clinic.order.first(300)
    said = clinic.y[sample.rows].astype(float)
    said[np.flatnonzero(said)[::3]] = said[np.flatnonzero(said)[1::3]] = np.nan
    count = hidden_count(sample.answered(said))
    assert 2 * count.estimate < clinic.hidden <= count.high
