import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from dashboard import reviews
from dashboard.views.your_data.card import save_verdicts
from pucore import compare, label_positives, make_gaussians
from pucore.cli import main
from pucore.preparation.settings import DEFAULT_METHODS
from pucore.records.sheets.writing import DESIGN, sheet_to_fill

pytestmark = pytest.mark.usefixtures("small_forests")


def simulated_file():
    """The columns that Explore exports."""
    X, y = make_gaussians(200, 3, random_state=0)
    labeling = label_positives(X, y, "sideways", 2, 0.5, random_state=0)
    columns = {"x1": X[:, 0], "x2": X[:, 1], "s": labeling.s, "y": y, "eta": labeling.eta}
    return pd.DataFrame(columns).to_csv(index=False).encode()


def new_session(**query):
    script = "from dashboard.views.your_data import show; show()"
    app = AppTest.from_string(script, default_timeout=120)
    app.query_params.update(query)
    return app.run()


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("PUCORE_DATA_DIR", str(tmp_path / "data"))
    yield (app := new_session())
    assert not app.exception


def upload(app, data, index=0):
    app.file_uploader[index].upload("table.csv", data, "text/csv").run()


def control(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def run_quickly(app):
    control(app.multiselect, "Methods").set_value(["naive", "pwe"])
    control(app.number_input, "Folds").set_value(2)
    app.button("compare").click().run()
    return app.session_state["your_data"].result


def mounted(app):
    return [json.loads(json.loads(c.proto.json)["json"]) for c in app.get("bidi_component")]


def charts(app):
    return [data["name"] for data in mounted(app) if "figure" in data]


def unfold(app):
    for number in range(3):
        app.session_state[f"more-{number}"] = True
    app.run()


def titles(app):
    plain = (re.sub(r"[\\\u2060]| :gray-badge.*", "", title.value) for title in app.subheader)
    return list(plain)


def test_an_example_is_one_click_away(app):
    app.button("example-patients").click().run()
    assert any("How the labeled rows differ" in html.proto.body for html in app.get("html"))
    assert [header.value for header in app.header] == ["The evidence", "More"]
    assert titles(app) == [
        "The likeliest hidden positives",
        "How labeled rows differ from the rest",
    ]
    unfold(app)
    guesses = {
        "The methods' guesses at the count",
        "If the prior were different",
        "How far the methods agree",
    }
    assert guesses < set(titles(app))
    labels, calls = (
        [p["key"] for p in data["panels"]] for data in mounted(app) if "panels" in data
    )
    assert labels == ["seen", "lbe-lf", "pwe"] and calls == list(DEFAULT_METHODS)
    assert "ROC curves" not in titles(app)
    ranking = app.dataframe[-1].value
    assert list(ranking.columns[:4]) == ["rank", "row", "score", "patient_id"]
    control(app.selectbox, "Across").select("")
    control(app.selectbox, "Method, here").set_value("naive").run()
    assert not app.dataframe[-1].value.equals(ranking)


def test_explores_export_opens_with_its_truth_and_gives_the_librarys_numbers(app):
    upload(app, data := simulated_file())
    result = run_quickly(app)
    assert list(result.problem.features) == ["x1", "x2"]
    unfold(app)
    assert {"ROC curves", "Precision and recall", "True and estimated η: PWE"} < set(titles(app))
    same = compare(data, label="s", positive=1, truth="y", methods=["naive", "pwe"], folds=2)
    np.testing.assert_array_equal(result.scores().chance, same.scores().chance)

    upload(app, b"x2,x1\n0,-4\n0,4\n", index=1)
    assert (app.dataframe[-1].value["score"] > 0.5).tolist() == [False, True]
    control(app.selectbox, "True classes").set_value("").run()
    assert "earlier settings" in app.info[0].value
    assert list(run_quickly(app).problem.features) == ["x1", "x2"]


def test_labels_are_hidden_in_a_file_with_every_class(app):
    upload(app, simulated_file())
    app.radio[0].set_value("Every row has its class")
    control(app.selectbox, "Label column").set_value("y").run()
    control(app.slider, "Hidden").set_value(0.25)
    result = run_quickly(app)
    assert (result.s.sum(), list(result.problem.features)) == (75, ["x1", "x2"])
    assert result.outcome("oracle").metrics["accuracy"].mean > 0.9


def test_a_misreading_is_explained_and_can_be_overruled(app):
    upload(app, b"a\ts\n1,234\t1\n2,500\t0\n")
    assert "ambiguous" in app.error[0].value
    control(app.selectbox, "Decimal mark").set_value("Comma").run()
    assert "Nearly all rows are labeled" in app.error[0].value
    assert app.button("compare").disabled
    upload(app, b"")
    assert "empty" in app.error[0].value


def test_the_truth_plays_the_reviewer_and_the_findings_are_then_measured(app):
    upload(app, simulated_file())
    before = run_quickly(app)
    app.button("check").click().run()
    assert charts(app) == ["narrowing"] and not app.dataframe
    control(app.number_input, "Rows to check").set_value(40).run()
    app.button("draw").click().run()
    assert next(data["columns"] for data in mounted(app) if "queue" in data) == ["x1", "x2"]
    app.button("truth-answers").click().run()
    control(app.number_input, "Rows to check").set_value(10).run()
    app.button("take-top").click().run()
    app.button("truth-answers").click().run()
    app.button("leave-checking").click().run()
    assert app.session_state["your_data"].result is before
    control(app.button, "Update them").click().run()
    result = app.session_state["your_data"].result
    assert (result.problem.review.n_random, result.problem.review.n_chosen) == (40, 10)
    assert result.measured.count.low <= 50 <= result.measured.count.high
    assert titles(app)[1].startswith("Who is being missed")
    assert titles(app)[2] == "What the next checks would find"
    assert result.outcome("pwe").tally is before.outcome("pwe").tally
    unfold(app)
    assert "The methods' guesses at the count" not in titles(app)


def opened(app):
    return app.session_state["your_data"]._memory["review"][1]


def begin(app, data=None):
    """Draw a round, and return its sheet."""
    upload(app, data or simulated_file())
    app.button("check").click().run()
    app.button("draw").click().run()
    table = opened(app).table
    return pd.read_csv(io.BytesIO(sheet_to_fill(table.history, table.rows, table.waiting())))


def test_two_sheets_that_differ_give_disputes_which_are_settled_on_the_page(app, tmp_path):
    sheet = begin(app).assign(verdict="n")
    upload(app, sheet.assign(**{DESIGN: "p2r"}).to_csv(index=False).encode())
    assert "damaged" in app.error[0].value
    upload(app, sheet.to_csv(index=False).encode())
    assert "100 new answers" in app.success[0].value
    sheet.loc[:1, "verdict"] = "y"
    upload(app, sheet.to_csv(index=False).encode())
    control(app.toggle, "Show the disagreements: 2 to settle").set_value(True).run()
    control(app.button, "Settle as yes").click().run()
    review = opened(app).review
    assert (review.n_random, review.n_found, len(review.disputed)) == (100, 1, 1)
    assert not (tmp_path / "data").exists()


def test_a_sheet_in_place_of_its_table_is_told_where_it_goes(app):
    sheet = begin(app)
    upload(app := new_session(), sheet.to_csv(index=False).encode())
    assert "not its table" in app.error[0].value


def test_the_owners_review_is_saved_listed_resumed_and_deleted(app, tmp_path, monkeypatch):
    monkeypatch.setattr(reviews, "is_owner", lambda: True)
    upload(app, simulated_file())
    control(app.number_input, "Seed").set_value(3)
    control(app.multiselect, "Ignore").set_value(["x2"]).run()
    app.button("check").click().run()
    assert any("with a copy of the table" in caption.value for caption in app.caption)
    assert not (tmp_path / "data").exists()
    app.button("draw").click().run()
    app.button("truth-answers").click().run()
    (file,) = (tmp_path / "data" / "reviews").iterdir()

    control((later := new_session()).button, "Continue").click().run()
    assert later.title[0].value == "Check a sample" and opened(later).review.n_random == 100
    later.button("leave-checking").click().run()
    settings = [session.session_state["your_data"].problem.settings for session in (app, later)]
    assert replace(settings[0], roles={}) == settings[1] and settings[0].seed == 3
    assert "x2" not in later.session_state["your_data"].problem.table.cells
    assert next(data["columns"] for data in mounted(app) if "queue" in data) == ["x1"]

    header, *rows = simulated_file().splitlines(keepends=True)
    upload(later := new_session(), b"".join([header, *rows[::-1]]))
    assert not opened(later).stored.begun
    control(later.multiselect, "Ignore").set_value(["x2"]).run()
    later.button("join").click().run()
    assert (
        opened(later).review.n_random == 100 and "200 rows moved" in opened(later).review.notes[0]
    )
    control(later.button, "Delete the review").click().run()
    assert not file.exists() and not opened(later).stored.begun
    assert "has been deleted" in app.run().info[0].value and app.title[0].value == "Your data"


def test_another_table_joins_a_review_only_when_its_owner_says_so(app, monkeypatch):
    monkeypatch.setattr(reviews, "is_owner", lambda: True)
    begin(app)
    app.button("truth-answers").click().run()
    link, frame = opened(app).stored.link, pd.read_csv(io.BytesIO(simulated_file()), dtype=str)

    def session_with(frame):
        upload(session := new_session(), frame.to_csv(index=False).encode())
        return session

    def columns_at(link):
        return list(new_session(review=link).session_state["your_data"].problem.table.cells)

    assert opened(session_with(frame)).review.n_random == 100
    other = session_with(frame.assign(s=frame["s"].mask(frame.index % 2 == 0, "0")))
    assert "Begin a new review" in other.info[0].value and not opened(other).stored.begun

    named = frame.assign(name=[f"N{k}" for k in range(200)])
    (apart := session_with(named)).button("new-review").click().run()
    apart.button("check").click().run()
    assert not opened(apart).stored.begun and columns_at(link) == list(frame)

    (joined := session_with(named)).button("join").click().run()
    assert opened(joined).review.n_random == 100
    assert columns_at(opened(joined).stored.link) == list(named)
    assert "does not have the review" in new_session(review=link).info[0].value


def test_an_unsaved_review_opens_only_in_the_browser_that_has_its_secret(app):
    begin(app)
    stored = opened(app).stored
    for secret, opens in (("0" * 32, False), (stored.secret, True)):
        other = new_session(review=stored.link)
        assert "your_data" not in other.session_state
        other.session_state["in_browser"], other.session_state["review_secrets"] = {}, {secret}
        assert ("your_data" in other.run().session_state) == opens
        assert any(button.label == "Delete the review" for button in other.button) == opens


def test_no_rows_to_check_are_refused(app):
    upload(app, simulated_file())
    app.button("check").click().run()
    control(app.number_input, "Rows to check").set_value(0)
    app.button("draw").click().run()
    assert "Type a number from 1" in app.error[0].value and not opened(app).stored.begun


def test_a_stale_card_in_another_tab_changes_no_verdict_but_a_correction_does(app):
    begin(app)
    stored, key = opened(app).stored, opened(app).table.waiting()[0].key

    def send(answer, first):
        verdict = {"key": key, "reviewer": "Ann", "answer": answer, "note": "", "time": 0}
        kept = save_verdicts(stored, [verdict | {"first": first, "token": f"{answer}{first}"}])
        return kept, stored.record.history().answer(key)

    sent = [send("yes", True), send("no", True), send("no", False)]
    assert sent == [([], "yes"), ([key], "yes"), ([], "no")]


def test_a_visitors_review_is_reached_by_its_link_alone(app, tmp_path, monkeypatch):
    monkeypatch.setattr(reviews, "_host_folder", tmp_path)
    begin(app)
    link = opened(app).stored.link
    assert [path.name for path in tmp_path.iterdir()] == [f"table-{link}.review"]
    assert len(opened(new_session(review=link, view="check")).review.waiting) == 100
    for guess in ("*", "../" + link, "0" * 32):
        assert "does not have the review" in new_session(review=guess).info[0].value
    for owner in (False, True):
        monkeypatch.setattr(reviews, "is_owner", lambda owner=owner: owner)
        assert "Your reviews" not in [header.value for header in new_session().header]


def test_the_commands_review_file_opens_on_the_page_and_loads_no_code(app, tmp_path):
    (table := tmp_path / "t.csv").write_bytes(simulated_file().replace(b",", b"!"))
    words = ["--label", "S", "--positive", "1.0", "--separator", "!", "--label-rate", "0.5"]
    files = ["--record", str(file := tmp_path / "t.review"), "--out", str(tmp_path / "a.csv")]
    assert main(["review", str(table), *words, "--rows", "30", *files]) == 0
    record = reviews.ReviewFile(file)
    (settings := record.settings())["question"]["methods"] = ["os:system", "pwe"]
    record.keep_settings(settings)
    upload(app, file.read_bytes())
    assert len(opened(app).review.waiting) == 30
    app.button("leave-checking").click().run()
    settings = app.session_state["your_data"].problem.settings
    assert (settings.methods, settings.label_rate, settings.positive) == (("pwe",), 0.5, ("1",))


def test_results_outlast_a_wrong_file_and_an_example(app):
    upload(app, simulated_file())
    result = run_quickly(app)
    upload(app, b"%PDF-1.7")
    control(app.button, "Go back to them").click().run()
    assert app.session_state["your_data"].result is result
    assert control(app.multiselect, "Methods").value == ["naive", "pwe"] and not app.info


@pytest.mark.parametrize("mark", ["", "No"])
def test_a_label_column_with_no_mark_says_so_and_a_guess_shows_as_one(app, mark):
    rows = "".join(f"{k},{'fm'[k % 2]},{mark}\n" for k in range(40))
    upload(app, f"age,sex,diagnosed\n{rows}".encode())
    label = control(app.selectbox, "Label column")
    assert label.value == "diagnosed" and "a guess" in label.label
    assert "No row is marked" in app.error[0].value


def test_a_column_cannot_have_two_roles(app):
    upload(app, simulated_file())
    control(app.multiselect, "Ignore").set_value(["x1"])
    control(app.multiselect, "Use as categories").set_value(["x1"]).run()
    assert "under both" in app.error[0].value and app.button("compare").disabled


def test_a_second_workbooks_sheet_can_be_chosen(app):
    upload(app, simulated_file())
    run_quickly(app)
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for name, rows in (("large", 5), ("small", 2)):
            pd.DataFrame({"x1": range(rows), "x2": 0.5}).to_excel(
                writer, sheet_name=name, index=False
            )
    upload(app, book.getvalue(), index=1)
    control(app.selectbox, "Sheet").set_value("small").run()
    assert len(app.dataframe[-1].value) == 2


def test_a_table_with_no_likely_label_column_is_asked_for_one(app):
    upload(app, b"age,visits\n" + b"".join(b"%d,%d\n" % (20 + k % 17, k % 5) for k in range(60)))
    assert "Choose the label column" in app.error[0].value and app.button("compare").disabled
    control(app.selectbox, "Label column").set_value("visits").run()
    assert not app.error and not app.button("compare").disabled


def test_the_truth_plays_a_screening_and_the_user_may_switch_to_counting(app, monkeypatch):
    monkeypatch.setattr("dashboard.views.your_data.screening._ROUND_SECONDS", 0)
    monkeypatch.setattr("pucore.screening.table._FEWEST_A_ROUND", 60)
    app.button("example-screening").click().run()
    control(app.selectbox, "Target recall").select(0.8).run()
    app.button("truth-finds").click().run()
    assert "target of 80% is reached" in app.success[0].value and charts(app) == ["finds"]
    found = next(heading.value for heading in app.subheader if heading.value.startswith("Found"))
    app.button_group[0].set_value("count").run()
    app.button("draw").click().run()
    app.button("truth-answers").click().run()
    assert any("Measured by" in text.value for text in app.markdown)
    app.button("use-verdicts").click().run()
    progress = app.session_state["your_data"].result.measured.progress
    assert progress.reached and progress.found >= int(found.split()[1])


def test_the_menu_offers_each_value_that_the_cells_list(app):
    tags = [["Late", "Fraud"], ["Fraud"], ["Late"], [], []]
    records = ({"amount": k * 7 % 23 / 2, "label": tags[k % 5]} for k in range(60))
    upload(app, "\n".join(map(json.dumps, records)).encode())
    control(app.selectbox, "Label column").set_value("label").run()
    menu = control(app.multiselect, "Value that marks a positive")
    assert set(menu.options) == {"Fraud (24)", "Late (24)", "(blank) (24)"}
    menu.set_value(["Fraud"]).run()
    assert run_quickly(app).s.sum() == 24
