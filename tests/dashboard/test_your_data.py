import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from pucore import compare, label_positives, make_gaussians


def simulated_file():
    """The columns that Explore exports."""
    X, y = make_gaussians(200, 3, random_state=0)
    labeling = label_positives(X, y, "sideways", 2, 0.5, random_state=0)
    columns = {"x1": X[:, 0], "x2": X[:, 1], "s": labeling.s, "y": y, "eta": labeling.eta}
    return pd.DataFrame(columns).to_csv(index=False).encode()


@pytest.fixture
def app():
    script = "from dashboard.views.your_data import show; show()"
    app = AppTest.from_string(script, default_timeout=120).run()
    yield app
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


def charts(app):
    return [json.loads(json.loads(c.proto.json)["json"])["name"] for c in app.get("bidi_component")]


def unfold(app):
    for number in range(2):
        app.session_state[f"more-{number}"] = True
    app.run()


def test_an_example_is_one_click_away(app):
    app.button("example-patients").click().run()
    assert any("The labeling looks biased" in html.proto.body for html in app.get("html"))
    assert [header.value for header in app.header] == ["The evidence", "What to do next", "More"]
    assert "predictions" not in charts(app)
    unfold(app)
    assert {"count", "predictions", "propensity", "prior", "agreement"} < set(charts(app))
    assert "roc" not in charts(app)
    ranking = app.dataframe[-1].value
    assert list(ranking.columns[:4]) == ["rank", "row", "score", "patient_id"]
    control(app.selectbox, "Rows laid out").select_index(1)
    control(app.selectbox, "Method, here").set_value("naive").run()
    assert not app.dataframe[-1].value.equals(ranking)


def test_explores_export_opens_with_its_truth_and_gives_the_librarys_numbers(app):
    upload(app, data := simulated_file())
    result = run_quickly(app)
    assert list(result.problem.features) == ["x1", "x2"]
    unfold(app)
    assert {"roc", "precision-recall", "eta-pwe"} < set(charts(app))
    same = compare(data, label="s", positive=1, truth="y", methods=["naive", "pwe"], folds=2)
    np.testing.assert_array_equal(result.scores().chance, same.scores().chance)

    upload(app, b"x2,x1\n0,-4\n0,4\n", index=1)
    assert (app.dataframe[-1].value["p_positive"] > 0.5).tolist() == [False, True]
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
    assert "Too few labels" in app.error[0].value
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
    card = next(html.proto.body for html in app.get("html") if "<dl" in html.proto.body)
    assert re.findall("<dt>(.*?)</dt>", card) == ["x1", "x2"]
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
    assert {"missed", "finds"} < set(charts(app))


def test_a_sheet_comes_back_and_overrules_only_when_asked(app):
    upload(app, simulated_file())
    app.button("check").click().run()
    app.button("draw").click().run()
    control(app.button, "Yes").click().run()
    (desk,) = app.session_state["desks"].values()
    sheet = pd.read_csv(io.BytesIO(desk.sheet)).assign(verdict="n")
    upload(app, sheet.assign(design="pucore1_").to_csv(index=False).encode())
    assert "damaged" in app.error[0].value
    upload(app, sheet.to_csv(index=False).encode())
    assert "both yes and no" in app.error[0].value and desk.review.n_random == 1
    control(app.button, "Let the sheet overrule").click().run()
    assert (desk.review.n_random, np.nansum(desk.review.verdicts)) == (100, 0)


def test_a_stale_button_cannot_answer_its_row_again(app):
    from dashboard.views.your_data.checking import _answer

    upload(app, simulated_file())
    app.button("check").click().run()
    app.button("draw").click().run()
    control(app.button, "Yes").click().run()
    (desk,) = app.session_state["desks"].values()
    row = desk.answered[0]
    _answer(app.session_state["your_data"].checking, desk, {row: "no"})
    assert desk.review.verdicts[row] == 1 and desk.answered == [row]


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
