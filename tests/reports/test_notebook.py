"""A comparison's picture, its report, and what it hands to a notebook."""

import json
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import pucore

pytestmark = pytest.mark.usefixtures("small_forests")
X, y = pucore.make_gaussians(200, random_state=0)
s = pucore.label_positives(X, y, random_state=0).s


def compared(truth=False, method="naive", **options):
    frame = pd.DataFrame({"id": [f"zq{k}" for k in range(200)], "a": X[:, 0], "b": X[:, 1], "s": s})
    if truth:
        frame, options = frame.assign(y=y), {"truth": "y"}
    return pucore.compare(frame, label="s", positive=1, methods=[method], folds=2, **options)


@pytest.fixture(scope="module")
def result():
    return compared()


def test_the_picture_follows_what_the_comparison_rests_on(result):
    curve = result.plot().data[0]
    assert curve.y == pytest.approx(s.sum() * (1 - curve.x) / curve.x)
    assert compared(truth=True).plot().layout.title.text == "ROC curves [measured]"
    sample = pucore.draw_review(X, s, 60, random_state=0)
    reviewed = compared(review=sample.answered(y[sample.rows]))
    assert reviewed.plot().layout.yaxis.title.text == "Positives found"
    assert "prior" in compared(case_control=True, class_prior=0.5).plot().layout.title.text


def test_with_nothing_to_draw_it_says_so():
    with pytest.raises(pucore.InputError, match="nothing to draw"):
        compared(method=LogisticRegression(C=-1)).plot()


def test_the_report_holds_rows_only_on_request(result, tmp_path):
    top = f">{result.ranking()['id'][0]}<"
    for rows in (False, True):
        result.report(str(tmp_path / "report.html"), rows=rows)
        assert (top in (tmp_path / "report.html").read_text("utf-8")) == rows
    with pytest.raises(pucore.InputError):
        result.report(tmp_path / "missing" / "report.html")


def test_a_notebook_gets_the_summary_and_then_the_figure_without_a_script(result, monkeypatch):
    shown = []
    module = SimpleNamespace(display=lambda *bundles, raw: shown.extend(bundles))
    monkeypatch.setitem(sys.modules, "IPython.display", module)
    result._ipython_display_()
    summary, picture = shown
    assert summary == {"text/plain": repr(result), "text/html": result._repr_html_()}
    assert picture["application/vnd.plotly.v1+json"] == json.loads(result.plot().to_json())
    assert len(text := json.dumps(shown)) < 50_000 and "<script" not in text
