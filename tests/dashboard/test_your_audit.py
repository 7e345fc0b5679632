"""The audit on Your data."""

import numpy as np
import pytest

import pucore
from dashboard import reviews
from pucore.auditing import result
from pucore.cli import main
from pucore.data.examples import scored_patients
from pucore.reports.audit import audit_document
from pucore.reports.html import findings_html
from tests.dashboard.test_your_data import control, mounted, new_session, opened, titles, upload

PATIENTS = scored_patients(600).assign(weight=np.linspace(1, 5, 600).round(2))
FILE = PATIENTS.to_csv(index=False).encode()


@pytest.fixture
def forecasts(monkeypatch):
    """Lists the forecasts that are made. The first stands in for the rest, which saves time."""
    made, forecast = [], result.forecast_widths

    def counted(*arguments):
        made.append(made[0] if made else forecast(*arguments))
        return made[-1]

    monkeypatch.setattr(result, "forecast_widths", counted)
    return made


@pytest.fixture
def app(tmp_path, monkeypatch, forecasts):
    """An audit of the score “risk” at 0.3, by insurance."""
    monkeypatch.setattr(reviews, "_host_folder", tmp_path)
    upload(app := new_session(), FILE)
    control(app.selectbox, "Label column").set_value("diagnosed").run()
    control(app.selectbox, "True classes").set_value("has_diabetes").run()
    app.button("audit-now").click().run()
    assert app.info[0].value.startswith("Choose a score")
    assert any(caption.value.startswith("“diagnosed”") for caption in app.caption)
    control(app.multiselect, "Compare the groups").set_value(["insured"])
    control(app.selectbox, "Score").set_value("risk").run()
    control(app.number_input, "Threshold").set_value(0.3).run()
    yield app
    assert not app.exception


def findings(app):
    return next(
        html.proto.body for html in app.get("html") if "What was claimed" in html.proto.body
    )


def share(column, threshold):
    return f"{(PATIENTS[PATIENTS.risk >= threshold][column] == 'yes').mean():.0%}"


def test_the_labels_figures_follow_the_threshold_with_no_new_forecast(app, forecasts):
    assert f"At least {share('diagnosed', 0.3)} of those flagged" in findings(app)
    assert {"What it would take to reverse a conclusion", "What checks could show"} < {*titles(app)}
    made = len(forecasts)
    control(app.slider, "Move the threshold").set_value(0.7).run()
    assert f"At least {share('diagnosed', 0.7)} of those flagged" in findings(app)
    assert control(app.number_input, "Threshold").value == 0.7 and len(forecasts) == made
    app.button("forecast-again").click().run()
    assert len(forecasts) > made and "Forecast again" not in [b.label for b in app.button]
    control(app.toggle, "Use the true classes").set_value(True).run()
    assert f"{share('has_diabetes', 0.7)} of those flagged are real" in findings(app)
    assert app.session_state["your_data"].result is None


def test_bad_input_is_refused_and_loses_nothing(app):
    before = findings(app)
    control(app.number_input, "Threshold").set_value(7.0).run()
    assert "No row is flagged" in app.error[0].value
    control(app.number_input, "Threshold").set_value(0.3)
    control(app.selectbox, "Survey weights").set_value("sex").run()
    assert "is not a column of numbers" in app.error[0].value
    control(app.selectbox, "Survey weights").set_value("").run()
    control(app.number_input, "Seed").set_value(1).run()
    app.button("close-audit").click().run()
    app.button("audit").click().run()
    assert findings(app) == before


def test_the_checks_are_the_commands_and_a_saved_review_opens_on_the_librarys_audit(app, tmp_path):
    control(app.selectbox, "Survey weights").set_value("weight")
    control(app.text_input, "Your words").set_value("<b>ill</b> people").run()
    app.button("check").click().run()
    app.button("draw").click().run()
    assert "risk" not in next(data["columns"] for data in mounted(app) if "queue" in data)
    app.button("truth-answers").click().run()
    app.button("use-verdicts").click().run()
    assert app.session_state["your_data"].result is None

    asked = {"label": "diagnosed", "positive": "yes", "truth": "has_diabetes", "score": "risk"}
    asked |= {"threshold": 0.3, "by": "insured", "weights": "weight", "cases": "<b>ill</b> people"}
    (table := tmp_path / "table.csv").write_bytes(FILE)
    options = [f"--{name}={value}" for name, value in asked.items()]
    sheet = tmp_path / "sheet.csv"
    assert main(["review", str(table), *options, "--rows=150", f"--out={sheet}"]) == 0
    expected = findings_html(audit_document(pucore.audit(table, review=sheet, **asked))).strip()
    assert "&lt;b&gt;ill" in expected and "150 random checks" in expected
    assert findings(app) == findings(new_session(review=opened(app).stored.link)) == expected
