import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from pucore import METHODS, InputError, NaiveClassifier, compare, read_table
from pucore._core.interrupt import watched_by
from pucore.comparison import cross_validation as outcomes
from pucore.comparison.agreement import agreement
from pucore.data.examples import EXAMPLES
from pucore.metrics.pu import pu_scores
from pucore.preparation.problem import prepare
from pucore.preparation.samples import table_sample
from pucore.preparation.settings import ComparisonSettings
from pucore.reports.findings import cautions, findings
from pucore.reports.json_output import to_dict

pytestmark = pytest.mark.usefixtures("small_forests")
QUICK = {"methods": ["naive", "pwe"], "folds": 3}


def make_frame(n=600, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    visits = rng.poisson(5, n)
    eta = expit(visits - 5)
    return pd.DataFrame(
        {
            "id": [f"{k:05d}" for k in range(n)],
            "signal": rng.normal(3 * y, 1).round(3),
            "visits": visits,
            "side": rng.choice(["left", "right"], n),
            "noise": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n).round(3)),
            "label": np.where(y & (rng.random(n) < eta), "yes", ""),
            "really": np.where(y, "ill", "well"),
            "eta": eta,
        }
    )


FRAME = make_frame()


def table_of(frame, **options):
    return read_table(frame.to_csv(index=False).encode(), **options)


def run(frame=FRAME, **settings):
    return compare(table_of(frame), **{"label": "label", "positive": "yes", **QUICK, **settings})


@pytest.fixture(scope="module")
def blind():
    return run(FRAME.drop(columns="really"), methods=["naive", "pwe", "nnpu"])


@pytest.fixture(scope="module")
def audited():
    return run(truth="really")


@pytest.fixture
def fits(monkeypatch):
    """Records the sample of every fit in the cross-validation."""
    seen, run_trial = [], outcomes.run_trial

    def recording(name, sample):
        if name != "oracle":
            seen.append(sample)
        return run_trial(name, sample)

    monkeypatch.setattr(outcomes, "run_trial", recording)
    return seen


def cross_validate(frame, **settings):
    problem = prepare(
        table_of(frame), ComparisonSettings(**{"methods": ["naive"], "folds": 3, **settings})
    )
    return outcomes.cross_validate(problem, table_sample(problem)[0], lambda step: None, 1, {})[0]


def test_the_true_classes_name_the_bias_and_labels_alone_only_what_differs(blind, audited):
    method, labeled, _ = findings(blind)
    assert method.headline == "Use PWE" and "bias" not in labeled.detail
    assert "commoner where “signal” is higher and “visits” is higher." in labeled.detail
    _, _, labeling, of_class = findings(audited)
    assert "missed more often where “visits” is lower." in labeling.detail
    assert "commoner where “signal” is higher, by the true classes" in of_class.detail
    assert list(blind.problem.features) == ["signal", "visits", "side", "noise"]


def test_without_true_classes_only_pu_scores_are_given(blind):
    data = to_dict(blind)
    assert [method["name"] for method in data["methods"]] == ["naive", "pwe", "nnpu"]
    for method in data["methods"]:
        assert set(method["metrics"]) <= set(data["assumptions"])
        assert not {"accuracy", "auc"} & set(method["metrics"])
    hidden = ((FRAME.really == "ill") & (FRAME.label == "")).sum()
    assert data["methods"][1]["hidden_positives"] == pytest.approx(hidden, rel=0.25)
    assert np.diag(agreement(blind)).tolist() == [1, 1, 1]


def test_a_higher_assumed_prior_calls_more_rows_positive(blind):
    curves = blind.prior_curves
    assert curves.called["nnpu"][-1] > curves.called["nnpu"][0]
    assert len(set(curves.called["naive"])) == 1
    np.testing.assert_allclose(curves.implied, 600 * curves.priors - blind.s.sum())


def test_the_ranking_holds_the_unlabeled_rows_with_hidden_positives_first(blind):
    ranking = blind.ranking()
    assert list(ranking.columns[:4]) == ["rank", "row", "score", "id"]
    assert sorted(ranking["id"]) == FRAME.id[FRAME.label == ""].tolist()
    assert ranking["score"].is_monotonic_decreasing
    assert (FRAME.really[ranking["row"][:50] - 1] == "ill").mean() > 0.9


def test_true_classes_only_score(blind, audited):
    for name in QUICK["methods"]:
        np.testing.assert_array_equal(blind.scores(name).chance, audited.scores(name).chance)
    naive, pwe, oracle = (outcome.metrics for outcome in audited.outcomes)
    right = (audited.scores("pwe").p_positive > 0.5) == (FRAME.really == "ill")
    assert pwe["accuracy"].mean == pytest.approx(right.mean())
    assert naive["accuracy"].mean + 0.1 < pwe["accuracy"].mean < oracle["accuracy"].mean + 0.02
    assert pwe["eta_error"].mean < 0.12
    gaps = np.subtract(*(audited.outcome(n).by_fold["hidden_ap"] for n in ("pwe", "naive")))
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 3 + 1 / 2))
    assert dict(audited.advice.p_values)["naive"] == pytest.approx(1 - t / np.sqrt(2 + t**2))


def test_blank_true_classes_are_left_out_of_the_scores():
    partial = FRAME.assign(really=FRAME.really.where(FRAME.index < 300))
    naive, _ = cross_validate(partial, label="label", positive="yes", truth="really")
    right = ((naive.scores.p_positive > 0.5) == (FRAME.really == "ill"))[:300]
    assert naive.metrics["accuracy"].mean == pytest.approx(right.mean(), abs=0.005)


def test_a_simulated_fit_is_untouched_by_its_test_rows(fits):
    frame = FRAME[["signal", "noise", "really"]]
    settings = {"label": "really", "positive": "ill", "simulate": "confident", "pi": 0.5}
    cross_validate(frame, **settings)
    first = fits[0]
    assert len(first.s) == 400
    assert first.s.sum() == pytest.approx((frame.really == "ill").sum() / 3, abs=1)
    held_out = ~frame.signal.isin(first.X[:, 0])
    moved = frame.assign(
        signal=frame.signal.mask(held_out, frame.signal - 50), noise=frame.noise.mask(held_out, 9)
    )
    cross_validate(moved, **settings)
    np.testing.assert_array_equal(fits[3].X, first.X)
    np.testing.assert_array_equal(fits[3].s, first.s)


def test_known_negatives_reach_pubn_and_leave_the_ranking(monkeypatch):
    counts = []

    def fit(self, X, y, negatives=None):
        assert not y[negatives].any()
        counts.append(negatives.sum())
        return NaiveClassifier().fit(X, y)

    monkeypatch.setattr(METHODS["pubn"].estimator, "fit", fit)
    cleared = (FRAME.really == "well") & (FRAME.index % 5 == 0)
    frame = FRAME.assign(label=FRAME.label.mask(cleared, "no")).drop(columns="really")
    result = run(frame, negative="no", methods=["pubn"])
    assert sum(counts) == 2 * cleared.sum()
    assert set(result.ranking()["label"]) == {""}
    settings = {"simulate": "uniform", "negative_share": 0.3, "methods": ["pubn"]}
    cross_validate(FRAME[["signal", "really"]], label="really", positive="ill", **settings)
    assert counts[-1] == pytest.approx(0.2 * (FRAME.really == "well").sum(), abs=1)


def test_a_method_whose_folds_disagree_is_flagged(monkeypatch):
    def fit_any_column(self, Z, s, rng):
        self._coef = np.roll(np.eye(Z.shape[1] + 1)[0], next(columns) % Z.shape[1])

    columns = itertools.count()
    monkeypatch.setattr(NaiveClassifier, "_fit", fit_any_column)
    naive, pwe = cross_validate(
        FRAME[["signal", "visits", "label"]],
        label="label",
        positive="yes",
        methods=["naive", "pwe"],
    )
    assert "unstable" in naive.doubts - pwe.doubts


def test_the_columns_that_affect_labeling_reach_lbe():
    settings = {"methods": ["lbe-lf"], "propensity_columns": ["SIDE"]}
    (lbe,) = cross_validate(FRAME.drop(columns="really"), label="label", positive="yes", **settings)
    assert len(np.unique(lbe.scores.propensity.round(9))) == 2 * 3


def test_case_control_gives_the_populations_prior_and_posterior():
    rng = np.random.default_rng(1)
    y = np.append(np.ones(1000), rng.random(1500) < 0.2)
    x = rng.normal(3 * y, 1)
    frame = pd.DataFrame({"x": x, "s": (np.arange(2500) < 1000).astype(int)})
    settings = {"methods": ["upu", "lbe-lf"], "case_control": True, "class_prior": 0.2}
    upu, lbe = cross_validate(frame, label="s", positive=1, **settings)
    for outcome in (upu, lbe):
        assert outcome.class_prior == pytest.approx(0.2)
        assert np.mean((outcome.scores.p_positive > 0.5)[1000:] == y[1000:]) > 0.92
    assert np.abs(lbe.scores.p_positive - expit(3 * x - 4.5 + np.log(0.25)))[1000:].mean() < 0.05
    assert "case-control" in lbe.doubts - upu.doubts


def test_a_failing_method_keeps_to_its_own_row(monkeypatch):
    monkeypatch.setattr(METHODS["pusb"].estimator, "_fit", lambda *_: 1 / 0)
    result = run(FRAME[:200], methods=["pusb", "naive"])
    assert [outcome.error for outcome in result.outcomes] == [
        "ZeroDivisionError: division by zero",
        None,
    ]
    assert result.advice.method == "naive"
    assert "PUSB failed" in cautions(result)[-1]
    alone = run(FRAME[:200], methods=["pusb"])
    assert json.loads(json.dumps(to_dict(alone), allow_nan=False))["recommended"] is None
    with pytest.raises(InputError, match="PUSB failed"):
        alone.ranking()


def test_progress_rises_and_a_watcher_can_stop_the_run():
    class Stop(BaseException):
        pass

    shares = []

    def stop_after_four():
        if len(shares) == 4:
            raise Stop

    with pytest.raises(Stop), watched_by(stop_after_four):
        run(progress=lambda share, step: shares.append(share))
    assert shares == [0, 0.1, 0.2, 0.3]


def test_a_second_file_is_scored_by_column_name_with_a_model_of_all_rows(blind):
    first = blind.problem.table
    new = make_frame(100, seed=1).assign(side=lambda frame: frame.side.str.upper())
    scored, _ = blind.predict(
        table_of(new[["noise", "side", "visits", "signal", "id"]], like=first), "naive"
    )

    def encoded(frame):
        noise = frame.noise.fillna(FRAME.noise.median())
        left = frame.side.str.lower() == "left"
        return np.column_stack([frame.signal, frame.visits, left, noise, frame.noise.isna()])

    expected = NaiveClassifier().fit(encoded(FRAME), blind.s).predict_proba(encoded(new))[:, 1]
    np.testing.assert_allclose(scored["p_positive"], expected, atol=1e-6)
    with pytest.raises(InputError, match="lacks “signal”"):
        blind.predict(table_of(new.drop(columns="signal"), like=first))


@pytest.mark.parametrize(
    ("frame", "settings", "cause"),
    [
        (FRAME.assign(label=""), {}, "No rows are labeled"),
        (FRAME.assign(label="yes"), {}, "All rows are labeled"),
        (FRAME[:20], {}, r"Too few labels: \d labeled rows?, .* at least 10"),
        (FRAME[["id", "label"]], {}, "No column is left"),
        (FRAME, {"label": "lable"}, "Did you mean “label”"),
        (FRAME, {"methods": ["lbe"]}, "Unknown method"),
        (FRAME, {"class_prior": 0.05}, "labeled positive already"),
        (FRAME, {"truth": "label"}, "its own truth"),
        (FRAME, {"truth": "really", "truth_positive": "well"}, "cannot be the positive class"),
        (FRAME, {"simulate": "uniform", "pi": 1}, "pi must be"),
        (FRAME, {"label": "noise", "positive": "(blank)", "roles": {"id": "number"}}, "as text"),
        (
            FRAME.assign(really=FRAME.really.mask(FRAME.index == 6)),
            {"label": "really", "positive": "ill", "simulate": "uniform"},
            "first in row 7",
        ),
    ],
)
def test_a_question_without_an_answer_is_refused(frame, settings, cause):
    with pytest.raises(InputError, match=cause):
        run(frame, **settings)


def test_pu_scores_at_their_known_values():
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.25
    eta = rng.uniform(0.2, 0.9, len(y))
    s = (y & (rng.random(len(y)) < eta)).astype(int)
    assert pu_scores(s, np.ones(len(y)))["lee_liu"] == 1
    assert pu_scores(s, y.astype(float))["lee_liu"] == pytest.approx(1 / y.mean())
    guess = expit(rng.normal(2 * y - 1))
    scores = pu_scores(s, guess, propensity=eta, shared_eta=eta)
    assert scores["weighted_risk"] == pytest.approx(np.mean((guess > 0.5) != y), abs=0.005)
    assert scores["pu_auc"] == pytest.approx(roc_auc_score(s, guess))
    assert scores["log_likelihood"] == pu_scores(s, eta, propensity=guess)["log_likelihood"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_uses_every_column_but_its_id(name):
    example = EXAMPLES[name]
    settings = ComparisonSettings(**example.settings)
    problem = prepare(read_table(example.make()), settings, example.screened)
    assert {column.name for column in problem.columns if not column.used} <= {"patient_id"}


@pytest.mark.parametrize(
    ("file", "label", "positive", "rows", "labeled", "aside"),
    [
        ("Telco-Customer-Churn.csv", "Churn", "Yes", 7043, 1869, ["customerID"]),
        ("bank-additional.csv", "y", "yes", 4119, 451, []),
        ("adult.test", "column_15", ">50K", 16281, 3846, []),
        ("house-votes-84.data", "column_1", "democrat", 435, 267, []),
        ("wdbc_kaggle_data.csv", "diagnosis", "M", 569, 212, ["id"]),
        ("titanic_semicolon_decimal_comma.csv", "survived", "1", 891, 342, ["alive"]),
    ],
)
def test_messy_public_files(shared_data, file, label, positive, rows, labeled, aside):
    table = read_table(shared_data / "messy" / file)
    problem = prepare(
        table, ComparisonSettings(label=label, positive=positive, methods=["naive"], folds=2)
    )
    assert (len(table.frame), problem.marked.sum()) == (rows, labeled)
    assert [column.name for column in problem.columns if not column.used] == aside
    (naive,), _ = outcomes.cross_validate(
        problem, table_sample(problem)[0], lambda step: None, 1, {}
    )
    assert naive.metrics["pu_auc"].mean > 0.8
