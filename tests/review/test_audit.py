"""The statistics of an audit."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import average_precision_score, precision_score, recall_score, roc_auc_score

from pucore.metrics.estimate import Interval
from pucore.review.audit import imputation
from pucore.review.audit.estimates import estimate, sure_ranges
from pucore.review.audit.figures import AuditedRows
from pucore.review.audit.forecast import checks_needed, forecast_widths
from pucore.review.audit.reversals import reversals
from pucore.review.count import hidden_count
from pucore.review.sampling import next_round
from pucore.review.strata import draw_of, stratified_order
from pucore.review.view import Review


def table(seed, n=2000, weighted=False):
    """A fifth of the rows form a group whose positives are seldom labeled, and seldom flagged."""
    rng = np.random.default_rng(seed)
    group, weights = rng.random(n) < 0.2, rng.choice([1.0, 5.0], n) if weighted else np.ones(n)
    y = rng.random(n) < 0.15 + 0.04 * weights
    score = (y * np.where(group, 0.5, 2) + rng.normal(size=n)).round(1)
    s = y & (rng.random(n) < expit(score - 1.5 - 1.5 * group))
    return AuditedRows(s, weights, np.column_stack([group, ~group]), score, score >= 1), y


def reviewed(rows, y, n, seed, aim=None, earlier=None):
    review, frame = earlier or Review(rows.labeled, ~rows.labeled), np.flatnonzero(~rows.labeled)
    rng = np.random.default_rng(seed)
    order, strata = stratified_order(
        expit(rows.score[frame]), aim if aim is None else aim[frame], rng
    )
    draw = draw_of(review.rows, frame[order], strata[order])
    sample = next_round(review, n, 0, lambda _: draw, reorder=True)
    return sample.answered(y[sample.rows])


def covers(ranges, truth, name):
    return (ranges[name][1] - 1e-9 <= truth[name][0]) & (truth[name][0] <= ranges[name][2] + 1e-9)


@given(st.integers(0, 999), st.booleans())
def test_the_figures_are_scikit_learns(seed, weighted):
    rows, y = table(seed, 300, weighted)
    found, group, w = rows.figures(y[None]), rows.groups[:, 0], {"sample_weight": rows.weights}
    assert found["auc"][0] == pytest.approx(roc_auc_score(y, rows.score, **w))
    assert found["average_precision"][0] == pytest.approx(
        average_precision_score(y, rows.score, **w)
    )
    assert found["precision"][0] == pytest.approx(precision_score(y, rows.flagged, **w))
    for name, calls in (("group_recall", rows.flagged), ("label_rate", rows.labeled)):
        inside, outside = (
            recall_score(y[m], calls[m], sample_weight=rows.weights[m]) for m in (group, ~group)
        )
        assert found[name][0] == pytest.approx([inside, outside])
        assert found[f"{name}_gap"][0] == pytest.approx([inside - outside, outside - inside])


@given(st.integers(0, 999), st.floats(0, 1))
def test_sure_bounds_hold_whatever_is_hidden(seed, share):
    rows, _ = table(seed, 300)
    y = rows.labeled | (np.random.default_rng(seed + 1).random(300) < share)
    sure, truth = sure_ranges(rows, np.where(rows.labeled, 1, np.nan)), rows.figures(y[None])
    assert all(np.all(covers(sure, truth, name) | np.isnan(truth[name][0])) for name in sure)
    assert sure["precision"][1] == rows.figures(rows.labeled[None])["precision"][0]
    assert all(np.isnan(values[0]).all() for values in sure.values()) and "auc" not in sure


def test_the_posterior_of_one_coefficient_agrees_with_quadrature():
    verdicts, design = np.append(1.0, np.zeros(39)), np.full((40, 1), 3.0)
    checks = imputation.RandomChecks(
        np.arange(40), verdicts, np.ones(40), np.zeros(40), Interval(1, 0, 2)
    )
    drawn = imputation._coefficients(design, checks, 4000, np.random.default_rng(0))
    grid = np.linspace(-4, 1, 2001)
    density = np.exp(-(grid**2) / 2) * expit(3 * grid) * expit(-3 * grid) ** 39
    exact = np.interp([0.025, 0.5, 0.975], density.cumsum() / density.sum(), grid)
    assert np.quantile(drawn, [0.025, 0.5, 0.975]) == pytest.approx(exact, abs=0.07)


def test_checking_every_row_gives_the_truth():
    rows, y = table(0, 300)
    ranges, truth = estimate(rows, reviewed(rows, y, 300, 0), 0), rows.figures(y[None])
    for name in ("auc", "average_precision", "precision", "recall", "label_rate"):
        assert ranges[name] == pytest.approx(np.repeat(truth[name], 3, axis=0))


@pytest.mark.parametrize("kind", ["ordinary", "weighted", "aimed at what is not audited", "pooled"])
@pytest.mark.parametrize("repeats", [10, pytest.param(40, marks=pytest.mark.slow)])
def test_the_intervals_cover(kind, repeats):
    hits = []
    for seed in range(repeats):
        rows, y = table(seed, 1200, weighted=kind == "weighted")
        aim = rows.groups[:, 0] if kind.startswith("aimed") else None
        review = reviewed(rows, y, 100, seed, aim)
        if kind == "pooled":
            review = reviewed(rows, y, 60, seed + 99, rows.groups[:, 0], earlier=review)
        if aim is not None:
            rows = AuditedRows(
                rows.labeled, rows.weights, rows.groups[:, :0], rows.score, rows.flagged
            )
        ranges, truth, count = (
            estimate(rows, review, seed),
            rows.figures(y[None]),
            hidden_count(review),
        )
        names = (
            "auc",
            "average_precision",
            "precision",
            "recall",
            "label_rate",
            "group_recall_gap",
        )
        hits += [np.all(covers(ranges, truth, name)) for name in names if name in ranges]
        hits.append(count.low <= np.sum(y & ~rows.labeled) <= count.high)
    assert np.mean(hits) >= 0.88


def test_aimed_checks_fall_evenly_on_the_groups_and_find_the_gap():
    rows, y = table(1, 4000)
    review = reviewed(rows, y, 200, 0, rows.groups[:, 0])
    assert rows.groups[review.checked, 0].sum() == 100
    aimed = estimate(rows, review, 0)["group_recall_gap"]
    assert aimed[2, 0] < 0 and aimed[:, 0] == pytest.approx(-aimed[[0, 2, 1], 1])
    assert np.ptp(aimed[1:, 0]) < np.ptp(
        estimate(rows, reviewed(rows, y, 200, 0), 0)["group_recall_gap"][1:, 0]
    )


def test_chance_is_not_called_a_gap_among_many_groups_even_if_all_is_known():
    def declared(seed):
        rows, y = table(seed, 1000)
        lots = np.eye(8, dtype=bool)[np.random.default_rng(seed + 1).integers(8, size=1000)]
        rows = AuditedRows(rows.labeled, rows.weights, lots, None, rows.flagged)
        ranges = estimate(rows, Review(rows.labeled, ~rows.labeled), seed, truth=1.0 * y)
        return any(np.any(ranges[n][1] * ranges[n][2] > 0) for n in ranges if n.endswith("gap"))

    assert sum(map(declared, range(100))) <= 9


def test_chosen_rows_do_not_tilt_the_estimate_but_bound_it():
    rows, y = table(2)
    review = reviewed(rows, y, 100, 0)
    flagged = np.flatnonzero(rows.flagged & ~rows.labeled & ~review.checked)
    ranges = estimate(rows, review.with_chosen(flagged, y[flagged]), 0)
    assert ranges["precision"] == pytest.approx(np.repeat(y[rows.flagged].mean(), 3))


def test_the_forecast_is_near_the_width_that_comes_and_shrinks_with_the_root():
    rows, y = table(3, 4000)
    rows = replace(rows, labeled=y & (np.random.default_rng(0).random(4000) < 0.4))  # as it assumes
    widths = forecast_widths(rows, ~rows.labeled, np.sum(y & ~rows.labeled), [100, 400], None)[
        "recall"
    ]
    came = np.ptp(estimate(rows, reviewed(rows, y, 100, 0), 0)["recall"][1:])
    assert 1 / 1.4 < widths[0] / came < 1.4 and 0.4 < widths[1] / widths[0] < 0.65
    needed = partial(checks_needed, [100, 400], np.array([0.2, 0.1]))
    assert [needed(0.3), needed(0.2 / 2**0.5), needed(0.05)] == pytest.approx([100, 200, np.inf])


@pytest.mark.parametrize("scored", [True, False])
def test_each_reversal_is_the_fewest_hidden_positives_that_overturn_its_claim(scored):
    rows, _ = table(4)
    rows = rows if scored else AuditedRows(rows.labeled, rows.weights, rows.groups)

    def holds(claim, group, y):
        if claim == "fewer":
            return y[rows.groups[:, group]].mean() <= y[~rows.groups[:, group]].mean()
        found = {name: values[0] for name, values in rows.figures(y[None]).items()}
        if group is not None:
            return (found["group_recall_gap"][group] >= -0.1) == (claim == "even")
        return found[claim.split()[1]] <= 0.5 if "low" in claim else found["recall"] >= 0.5

    found = list(reversals(rows, ~rows.labeled))
    assert len(found) == (4 if scored else 1)
    for claim, group, hidden, among, flagged in found:
        able = ~rows.labeled & (True if group is None else rows.groups[:, group])
        able = np.flatnonzero(able if flagged is None else able & (rows.flagged == flagged))
        assert among == len(able)
        enough, one_short = (
            rows.labeled | np.isin(np.arange(2000), able[:n]) for n in (hidden, hidden - 1)
        )
        assert holds(claim, group, one_short) and not holds(claim, group, enough)
