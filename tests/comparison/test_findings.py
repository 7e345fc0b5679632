"""A comparison says only what is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

from pucore import (
    InputError,
    compare,
    draw_review,
    label_positives,
    load_model,
    make_gaussians,
    make_shape,
    read_table,
)
from pucore.data.examples import EXAMPLES
from pucore.plots.hidden_count import count_curve
from pucore.reports.comparison_tables import hidden_table, metrics_table, ranking_table
from pucore.reports.findings import cautions, findings
from pucore.reports.json_output import to_dict

pytestmark = pytest.mark.usefixtures("small_forests")
QUICK = {"label": "s", "positive": 1, "folds": 3, "methods": ["naive", "forest", "elkan-noto"]}


def frame_of(X, **columns):
    return pd.DataFrame(X).add_prefix("x").assign(**columns)


@pytest.fixture(scope="module")
def survey():
    """Overlapping classes, of whose positives four in five are labeled at random."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3))
    y = rng.random(1500) < expit(X[:, 0] + X[:, 1] - 1.5)
    return frame_of(X, s=1 * (y & (rng.random(1500) < 0.8))), y


def test_labels_alone_give_a_ranking_and_neither_a_count_nor_a_chance(survey):
    result = compare(survey[0], **QUICK)
    method, labeled, count = findings(result)
    assert method.headline == "Use Forest" and not any(map(str.isdigit, count.headline))
    quarter = float(f"{survey[0].s.sum() / 4:.2g}")
    assert f"If 80% of the positives are labeled, about {quarter:.0f};" in count.detail
    assert "guess" not in count.detail and "labels alone cannot tell" in labeled.detail
    nothing = {"estimate": None, "low": None, "high": None}
    rest = {"basis": "assumption", "found": 0, "remaining": nothing, "recall": None, "truth": None}
    assert to_dict(result)["hidden"] == nothing | rest
    assert ranking_table(result, None, 5, 0).columns == ("rank", "row", "score")
    curve, *marks = count_curve(result).data
    assert len(marks) == 3
    for mark in marks:
        assert np.interp(mark.x[0], curve.x, curve.y) == pytest.approx(mark.y[0], rel=0.01, abs=1)


@pytest.mark.parametrize("given", ["class_prior", "label_rate"])
def test_a_prior_or_a_label_rate_reaches_every_methods_scores(survey, given):
    frame, y = survey
    value = y.mean() if given == "class_prior" else frame.s.sum() / y.sum()
    result, hidden = compare(frame, **QUICK, **{given: value}), y.sum() - frame.s.sum()
    assert to_dict(result)["hidden"]["estimate"] == pytest.approx(hidden)
    assert findings(result)[0].basis == "given" and not hidden_table(result).rows
    for name in QUICK["methods"]:
        assert result.scored_rows(name)["p_hidden"][frame.s == 0].sum() == pytest.approx(hidden)
    again = read_table(frame.to_csv(index=False).encode(), like=result.problem.table)
    assert result.predict(again, "naive")[0]["p_hidden"][frame.s == 0].sum() == pytest.approx(
        hidden
    )
    assert result.scores("elkan-noto").p_positive.mean() == pytest.approx(y.mean(), abs=0.01)
    assert [o.name for o in result.outcomes if "prior-unused" in o.doubts] == ["naive"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"label_rate": 0.01}, "more positives than rows"),
        ({"label_rate": 45}, "at most 1"),
        ({"label_rate": 0.5, "class_prior": 0.5}, "only one"),
        ({"label_rate": 0.5, "case_control": True}, "no label rate"),
    ],
)
def test_an_impossible_label_rate_is_refused(survey, settings, cause):
    with pytest.raises(InputError, match=cause):
        compare(survey[0], **QUICK, **settings)


def test_the_truth_scores_the_unlabeled_rows_first_and_only_flags_a_near_copy(survey):
    frame, y = survey
    frame = frame.assign(test=y ^ (frame.index == 7), really=y)
    result = compare(frame, **QUICK, truth="really")
    assert "test" in result.problem.features
    assert "“test” is in use, but it gives “really” away." in cautions(result)
    result = compare(frame.drop(columns="test"), **QUICK, truth="really")
    assert metrics_table(result).columns[1] == "AP, unlabeled"
    naive, left = result.outcome("naive"), frame.s == 0
    whole = average_precision_score(y[left], naive.scores.chance[left])
    assert naive.metrics["hidden_ap"].mean == pytest.approx(whole, abs=0.04)
    assert naive.metrics["ap"].mean > whole + 0.2


def test_the_ceiling_bends_with_the_classes_and_the_forest_is_advised():
    X, y = make_shape("circles", 600, random_state=0)
    frame = frame_of(X, s=label_positives(X, y, "uniform", pi=0.5, random_state=0).s, really=y)
    result = compare(frame, **QUICK, truth="really")
    assert result.outcome("oracle").metrics["accuracy"].mean > 0.97
    assert result.advice.method == "forest"


def test_the_forest_is_advised_even_where_a_gap_shows_the_bias():
    X, y = make_gaussians(600, random_state=0)
    frame = frame_of(X, s=label_positives(X, y, "sideways", random_state=0).s)
    result = compare(frame, **QUICK | {"methods": ["forest", "lbe-lf"]})
    assert result.advice.method == "forest" and result.diagnosis.bias.biased
    assert not any("bias" in f"{found.headline} {found.detail}" for found in findings(result))
    assert y[result.ranked_rows("lbe-lf")[:170]].mean() > 0.97


def test_one_wild_cell_is_named_and_does_no_harm(survey):
    frame = survey[0].assign(x0=survey[0].x0 + 100)
    wild = frame.assign(x0=frame.x0.mask(frame.index == 11, 99999))
    clean, spoilt = (compare(f, **QUICK | {"methods": ["naive"]}) for f in (frame, wild))
    assert any("“99999” in row 12" in note for note in spoilt.notes)
    before, after = (r.outcome().metrics["pu_auc"].mean for r in (clean, spoilt))
    assert after == pytest.approx(before, abs=0.005) and not spoilt.diagnosis.bias.biased
    assert findings(spoilt)[1] == findings(clean)[1] and "“x0”" in findings(clean)[1].detail


def test_repeated_rows_are_noted_and_are_no_bias(survey):
    result = compare(pd.concat([survey[0][:200]] * 10), **QUICK | {"methods": ["naive"]})
    assert any(note.endswith("stay in one fold. They make 200 groups.") for note in result.notes)
    assert not result.diagnosis.bias.biased


def test_every_method_doubts_ten_random_labels():
    frame = frame_of(np.random.default_rng(0).normal(size=(2000, 3)), s=1 * (np.arange(2000) < 10))
    result = compare(frame, **QUICK)
    assert all({"few-labels", "no-signal"} <= outcome.doubts for outcome in result.outcomes)
    assert any("no better than chance" in caution for caution in cautions(result))
    assert [found.headline for found in findings(result)] == [
        "No ranking can be advised",
        "The labels cannot tell how many are hidden",
    ]


def test_a_random_review_outranks_a_given_prior(survey):
    frame, y = survey
    sample = draw_review(frame.drop(columns="s"), frame.s, 100, 0)
    options = QUICK | {"methods": ["naive"], "review": sample.answered(y[sample.rows])}
    told, plain = (compare(frame, **options, class_prior=prior) for prior in (0.7, None))
    assert told.outcome().class_prior == plain.outcome().class_prior < 0.4
    assert told.measured.by_method["lbe-review"] == plain.measured.by_method["lbe-review"]
    assert "folds" not in " ".join(told.outcome().warnings)


def test_chosen_verdicts_can_refute_a_given_label_rate(survey):
    frame, y = survey
    found = pd.DataFrame({"row": np.flatnonzero(y & (frame.s == 0))[:30] + 1, "verdict": "yes"})
    result = compare(frame, **QUICK | {"methods": ["naive"]}, label_rate=0.95, review=found)
    assert findings(result)[0].headline == "At least 30 hidden positives"
    assert to_dict(result)["hidden"]["estimate"] == 30
    assert result.scores().chance[result.unknown].sum() > 1
    assert (result.scores("naive").p_hidden <= result.scores("naive").p_positive).all()


def test_groups_are_the_ids_as_typed(survey):
    ids = [f"{i % 2}.{i % 24 // 2 + 1}" for i in range(1500)]  # 1.1 and 1.10 are two people
    table = read_table(survey[0].assign(who=ids).to_csv(index=False).encode())
    result = compare(table, **QUICK | {"methods": ["naive"]}, group="who")
    assert len(set(result.problem.groups)) == 24


def test_scores_come_back_under_a_dataframes_own_index(survey):
    frame = survey[0].sample(600, replace=True, random_state=0)
    result = compare(frame, **QUICK | {"methods": ["naive"]})
    assert result.scored_rows().index.equals(frame.index)
    assert result.predict(frame[:9])[0].index.equals(frame.index[:9])


CHANCES = ["score", "p_positive", "p_hidden"]


@pytest.mark.parametrize(
    ("known", "method", "added"),
    [
        ({}, None, ["score"]),
        ({}, "forest", CHANCES),
        ({"class_prior": 0.3}, None, CHANCES),
        ({"label_rate": 0.8}, None, CHANCES),
        ({"review": 40}, None, [*CHANCES, "propensity"]),
    ],
)
def test_a_score_is_a_chance_only_if_something_backs_it(survey, known, method, added):
    frame, y = survey[0][:400], survey[1]
    if "review" in known:
        sample = draw_review(frame.drop(columns="s"), frame.s, known["review"], 0)
        known = {"review": sample.answered(y[sample.rows])}
    result = compare(frame, **QUICK | {"methods": ["forest"]}, **known)
    model = load_model(result.model_bytes(method))
    outputs = result.scored_rows(method), result.predict(frame, method)[0], model.predict(frame)[0]
    for output in (*outputs, result.ranking(method)):
        assert set(output) - {*frame, "rank", "row", "verdict"} == set(added)
    ranked = result.scored_rows(method)["score"][result.ranked_rows(method)]
    assert ranked.tolist() == result.ranking(method)["score"].tolist() == sorted(ranked)[::-1]


def test_our_own_score_is_no_feature_of_a_later_run_but_a_users_is(survey):
    options = QUICK | {"methods": ["naive"]}
    scored = compare(survey[0], **options).scored_rows()
    assert "score" not in compare(scored, **options).problem.features
    assert "score" in compare(scored[["score", "x0", "s"]], **options).problem.features


def test_a_mirrored_fit_does_not_speak_for_the_true_classes():
    example = EXAMPLES["tumours"]
    result = compare(example.make(), **example.settings, methods=["naive"], folds=2)
    count, _, labeling, of_class = findings(result)
    assert count.headline == f"{212 - result.s.sum()} hidden positives"
    assert "is higher" in of_class.detail and "lower" not in of_class.detail + labeling.detail
    sizes = ("mean area", "mean radius", "mean perimeter")
    assert all(
        e["estimate"] > 0 for e in to_dict(result)["effects"]["class"] if e["column"] in sizes
    )


def test_verdicts_tell_what_drives_the_class_from_what_drives_the_labels(full_forests):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    y = rng.random(3000) < expit(2 * X[:, 0] - 1)
    frame = frame_of(X, s=1 * (y & (rng.random(3000) < expit(2 * X[:, 1]))))
    sample, options = draw_review(X, frame.s, 200, 0), QUICK | {"methods": ["naive"]}
    *_, labeling, of_class = findings(
        compare(frame, **options, review=sample.answered(y[sample.rows]))
    )
    assert "missed more often where “x1” is lower." in labeling.detail
    assert "commoner where “x0” is higher, by the random checks" in of_class.detail

    few = sample.first(10)
    *_, labeling, labeled = findings(compare(frame, **options, review=few.answered(y[few.rows])))
    assert (labeling.headline, labeling.basis) == ("Bias is not known", "")
    assert "could not have shown" in labeling.detail and labeled.topic == "Labeled rows"


def test_the_true_classes_overrule_a_count_that_they_refute(survey):
    frame, y = survey[0].assign(really=survey[1]), survey[1]
    sample, hidden = draw_review(frame.filter(like="x"), frame.s, 60, 0), y.sum() - frame.s.sum()
    for known in ({"review": sample.answered(np.arange(60) % 2)}, {"class_prior": 0.8}):
        result = compare(frame, **QUICK | {"methods": ["naive"]}, truth="really", **known)
        assert findings(result)[0].headline == f"{hidden} hidden positives"
        assert not (to_dict(result)["review"] or {}).get("next")
