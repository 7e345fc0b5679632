"""Text, rows that belong together, saved models, reasons, scorers and notebooks."""

import io
import json
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import pucore
from pucore._core.folds import held_out_masks
from pucore._core.wording import DataWarning
from pucore.cli import main
from pucore.comparison.preview import first_ranking
from pucore.reports.html import html_report
from pucore.tables import words

pytestmark = pytest.mark.usefixtures("small_forests")
STORED = Path(__file__).parents[1] / "stored"
QUICK = {"label": "s", "positive": 1, "folds": 2}


def patients(n=200, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    return pd.DataFrame(
        {
            "sugar": (100 + 30 * y + rng.normal(0, 10, n)).round(1),
            "share": [f"{k}%" for k in rng.integers(10, 90, n)],
            "town": rng.choice(["Graz", "Oslo", "Pisa"], n),
            "s": 1 * (y & (rng.random(n) < 0.5)),
            "truth": 1 * y,
        }
    )


def messages(n=300):
    rng, frame = np.random.default_rng(1), patients(n)
    chat = [f"word{letter}{other}" for letter in "abcdefghijklmn" for other in "abcdefghijkl"]
    texts = [" ".join([*rng.choice(chat, 6), *["prize"] * y]) for y in frame["truth"]]
    return frame.assign(sugar=rng.normal(100, 10, n).round(), note=texts)


def test_our_weights_are_scikit_learns():
    texts = messages()["note"]
    theirs = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(texts)
    assert abs(words.weights(texts, words.vocabulary(texts)) - theirs).max() < 1e-12


def test_words_are_features_effects_and_reasons():
    result = pucore.compare(messages(), truth="truth", methods=["forest", "pwe"], **QUICK)
    assert result.outcome().metrics["hidden_ap"].mean > 0.95
    assert result.diagnosis.on_class[0].term.levels == ("prize",)
    assert result.ranking(top=5, why=True)["why"].str.startswith("note: “prize”").all()
    assert "has the word “prize”" in html_report(result, ["t.csv"], rows=True)


def test_text_works_with_hidden_labels_and_with_a_review():
    frame = messages()
    options = {"methods": ["forest"], "positive": 1, "folds": 2}
    hidden = pucore.compare(
        frame.drop(columns="s"), label="truth", simulate="confident", kappa=1, **options
    )
    assert hidden.outcome().metrics["auc"].mean > 0.9
    drawn = pucore.draw_review(frame[["sugar"]], frame["s"], 40, 0)
    review = drawn.answered(frame["truth"][drawn.rows])
    result = pucore.compare(frame, label="s", truth="truth", review=review, **options)
    assert result.advice.method == "lbe-review" and "Measured" in html_report(result, ["t.csv"])


def test_messages_rank_as_well_as_plain_tfidf(shared_data, full_forests):
    sms = pd.read_csv(shared_data / "other" / "sms.csv.gz")[:2500]
    plain = make_pipeline(TfidfVectorizer(), LogisticRegression())
    theirs = cross_val_predict(plain, sms["msg"], sms["reported"], method="decision_function")
    result = pucore.compare(
        sms[["msg", "reported"]], label="reported", positive=1, methods="forest"
    )
    left = sms["reported"] == 0
    ours, theirs = (
        average_precision_score(sms["truth"][left], v[left])
        for v in (result.scores().chance, theirs)
    )
    assert ours > theirs - 0.02 and not result.diagnosis.bias.biased


def visits():
    """Each person has a signature and a label that is pure chance."""
    rng, person = np.random.default_rng(0), np.repeat(np.arange(100), 6)
    frame = pd.DataFrame(rng.normal(size=(100, 3))[person] + rng.normal(0, 0.01, (600, 3)))
    return frame.add_prefix("x").assign(patient_id=person, s=1 * (rng.random(100) < 0.4)[person])


def test_a_group_stays_in_one_fold_and_out_of_its_own_trees():
    frame = visits()
    for held in held_out_masks(
        frame["s"].to_numpy(), 4, np.random.default_rng(0), frame["patient_id"]
    ):
        assert not set(frame["patient_id"][held]) & set(frame["patient_id"][~held])
    assert held_out_auc(frame.drop(columns="patient_id")) > 0.95
    assert held_out_auc(frame.rename(columns={"patient_id": "k"}), group="k") < 0.65


def held_out_auc(frame, **settings):
    result = pucore.compare(frame, methods=["forest"], **QUICK, **settings)
    auc = roc_auc_score(frame["s"], result.scores().chance)
    assert ("no-signal" in result.outcome().doubts) == (auc < 0.65)
    return auc


@pytest.mark.parametrize(
    ("name", "spelling", "roles"),
    [
        ("patient_id", int, {}),
        ("Person", int, {}),
        ("MRN", "{:04d}".format, {}),
        ("code", "K-{}".format, {}),
        ("household", lambda k: 37 * k % 1009, {}),
        ("patient_id", int, {"patient_id": "ignore"}),
    ],
)
def test_rows_that_share_an_id_stay_together_unasked(name, spelling, roles):
    frame = visits()
    frame[name] = frame.pop("patient_id").map(spelling)
    assert held_out_auc(frame, roles=roles) < 0.65


def test_copies_of_a_row_stay_together_unasked():
    once = visits().drop_duplicates("patient_id").drop(columns="patient_id")
    assert held_out_auc(pd.concat([once] * 6)) < 0.65


@pytest.fixture(scope="module")
def compared():
    methods = [name for name in pucore.METHODS if name != "self-pu"]
    # With a truth, the methods are not refitted for a range of priors.
    return pucore.compare(patients(80), methods=methods, truth="truth", **QUICK)


def test_every_saved_method_scores_as_the_fitted_one(compared):
    new = pd.concat([patients(80)[:10], patients(20, seed=5)]).drop(columns=["s", "truth"])
    for name in compared.scored:
        fitted = compared.predict(new, name)[0]
        saved = pucore.load_model(compared.model_bytes(name)).predict(new)[0]
        pd.testing.assert_frame_equal(saved, fitted, atol=1e-9, obj=name)


def test_the_commands_save_and_predict_with_words_and_a_prior(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    messages().drop(columns="truth").to_csv("t.csv", index=False)
    line = "compare t.csv --label s --positive 1 --methods forest --folds 2 --class-prior 0.4"
    assert main([*line.split(), "--save", "m", "--predict", "t.csv", "--predictions", "a.csv"]) == 0
    assert main(["predict", "m", "t.csv", "--out", "b.csv"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("a.csv"), pd.read_csv("b.csv"))
    assert main(["predict", "m", "t.csv", "--out", "m"]) == 2
    assert "overwrite" in capsys.readouterr().err


def test_a_model_of_format_1_keeps_its_scores():
    """Never write these two files again: people have saved ones like them."""
    expected = pd.read_csv(STORED / "model-format-1.csv")
    scores = ["p_positive", "p_hidden", "propensity"]
    found = pucore.load_model(STORED / "model-format-1.pucore").predict(
        expected.drop(columns=scores)
    )
    np.testing.assert_allclose(found[0][scores], expected[scores], atol=1e-6)
    assert list(found[0]) == list(expected)


def test_a_model_of_format_2_keeps_its_scores():
    """These two files are frozen too."""
    expected = pd.read_csv(STORED / "model-format-2.csv")
    found = pucore.load_model(STORED / "model-format-2.pucore").predict(
        expected.drop(columns="score")
    )
    assert list(found[0]) == list(expected)
    np.testing.assert_allclose(found[0]["score"], expected["score"], atol=1e-6)


def changed(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(parts["model.json"])
    change(document, parts)
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for name, part in (parts | {"model.json": json.dumps(document)}).items():
            archive.writestr(name, part)
    return written.getvalue()


def test_a_model_file_runs_no_code(compared):
    content = compared.model_bytes("naive")
    damages = {
        "Upgrade pucore": lambda document, _: document.update(format=3),
        "damaged": lambda document, _: document["steps"].append(["eval", 1]),
        "not a model": lambda _, parts: parts.update({"x.npy": pickle.dumps(print)}),
    }
    for cause, change in damages.items():
        with pytest.raises(pucore.InputError, match=cause):
            pucore.load_model(changed(content, change))


def test_a_second_file_in_other_units_or_with_no_header(compared):
    _, notes = compared.predict(b"sugar,share,town\n130,45,Oslo\n", "naive")
    assert any(isinstance(note, DataWarning) and "“share”" in note for note in notes)
    named = compared.predict(b"sugar,share,town\n130,45%,Oslo\n90,20%,Graz\n", "naive")[0]
    bare = compared.predict(b"130,45%,Oslo\n90,20%,Graz\n", "naive")[0]
    assert bare.equals(named)
    first = patients()[["s", "sugar", "share", "town"]].to_csv(index=False, header=False).encode()
    result = pucore.compare(first, label="column_1", positive=1, methods="naive", folds=2)
    scores = result.predict(b"130,45%,Oslo\n90,20%,Graz\n")[0]["score"]
    assert scores[0] > 3 * scores[1]


def test_the_reason_is_the_column_that_matters(compared):
    for name in ("forest", "lbe-lf"):
        assert compared.ranking(name, 5, why=True)["why"].str.startswith("sugar: 1").all()


def test_a_comparison_prints_readably(compared):
    assert "Findings" in repr(compared) and "array(" not in repr(compared)
    assert "<table>" in compared._repr_html_()


def test_a_tall_table_is_fitted_on_a_sample_that_ignores_how_it_was_generated():
    frame = patients(20_000).drop(columns="truth")
    quick, whole = (
        pucore.compare(frame, methods="naive", all_rows=every, **QUICK) for every in (False, True)
    )
    assert any("random 60%" in note for note in quick.notes)
    assert np.abs(quick.scores().chance - whole.scores().chance).mean() < 0.015
    assert first_ranking(quick.problem, 5)["sugar"].astype(float).min() > 150


@pytest.mark.parametrize("name", ["pu_auc", "lee_liu", "log_likelihood", "weighted_risk"])
def test_a_scorer_picks_the_sane_setting(name):
    X, y = pucore.make_gaussians(300, random_state=0)
    s = pucore.label_positives(X, y, "uniform", random_state=0).s
    pipeline = make_pipeline(StandardScaler(), pucore.PWEClassifier(random_state=0))
    grid = {"standardscaler": [StandardScaler(), FunctionTransformer(np.zeros_like)]}
    search = GridSearchCV(pipeline, grid, scoring=pucore.pu_scorer(name), cv=2).fit(X, s)
    assert search.best_index_ == 0 and np.ptp(search.cv_results_["mean_test_score"]) > 0


def test_an_estimator_names_the_column_that_is_text():
    with pytest.raises(pucore.InputError, match="“town” holds text"):
        pucore.NaiveClassifier().fit(patients()[["sugar", "town"]], patients()["s"])


def test_a_saved_model_whose_columns_were_renamed_in_one_place_is_refused():
    def rename(document, _):
        document["inputs"]["columns"][0]["name"] = "other"

    with pytest.raises(pucore.InputError, match="damaged"):
        pucore.load_model(changed((STORED / "model-format-1.pucore").read_bytes(), rename))


def test_the_reasons_of_long_texts_take_memory_in_proportion():
    rng, s = np.random.default_rng(0), np.arange(60) < 20
    words = [" ".join(f"w{k}" for k in rng.integers(3000, size=1500)) for _ in s]
    frame = pd.DataFrame({"text": words, "s": s})
    frame.loc[:24, "text"] += " heron" * 9
    options = {"methods": ["naive"], "folds": 2, "roles": {"text": "text"}}
    result = pucore.compare(frame, label="s", positive=True, **options)
    result.model()
    tracemalloc.start()
    said = result.reasons(np.arange(20, 60))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all(why.startswith("text: “heron”") for why in said[:5]) and peak < 100e6


def test_text_without_spaces_is_text():
    rng, y = np.random.default_rng(0), np.arange(200) < 60
    common = ["研究", "方法", "结果", "数据", "分析", "模型", "样本", "比较"]
    texts = [
        "".join(rng.permutation([*rng.choice(common, 12), *["湿地", "鹭鸟"] * 2 * int(k)]))
        for k in y
    ]
    frame = pd.DataFrame({"abstract": texts, "s": np.arange(200) < 30})
    result = pucore.compare(frame, label="s", positive=True, methods=["naive"], folds=2)
    assert y[result.ranked_rows()[:30]].mean() > 0.8


def test_a_column_that_is_filled_only_on_decided_rows_is_set_aside():
    rng, decision = np.random.default_rng(0), np.repeat(["1", "0", ""], [30, 40, 130])
    frame = pd.DataFrame({"x": rng.normal(size=200), "decision": decision})
    frame["minutes"] = np.where(decision == "", np.nan, rng.random(200))
    result = pucore.compare(frame, label="decision", positive=1, methods=["naive"], folds=2)
    assert list(result.problem.features) == ["x"] and "by where it is blank" in " ".join(
        result.notes
    )


def test_a_later_file_may_spell_true_as_1_and_is_warned_of_a_blank_column():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=200), "online": rng.random(200) < 0.5})
    frame["s"] = frame["online"] & (rng.random(200) < 0.5)
    model = pucore.compare(frame, label="s", positive=True, methods=["naive"], folds=2).model()
    words, digits, blank = (
        model.predict(b"x,online\n" + rows)
        for rows in (b"1,True\n2,False\n", b"1,1\n2,0\n", b",True\n,False\n")
    )
    assert words[0]["score"].tolist() == digits[0]["score"].tolist()
    assert "“x” is blank in every row" in blank[1][-1]
