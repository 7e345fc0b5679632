"""``plot_methods`` draws a user's rows and any estimator's boundary in the data's own units."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import pucore

rng = np.random.default_rng(0)
X = np.column_stack([rng.normal(50_000, 9_000, 200).round(), rng.normal(0.03, 0.01, 200).round(5)])


def log_odds(X):
    return (X[:, 0] - 50_000) / 9_000 + (X[:, 1] - 0.03) / 0.01


y = 1 * (log_odds(X) > 0)
eta = np.full(200, 0.5)
s = y * (rng.random(200) < eta)


class Known:
    def fit(self, rows, labels):
        assert np.array_equal(rows, X) and np.array_equal(labels, s)

    def predict_proba(self, rows):
        return expit(log_odds(rows))

    def predict_propensity(self, rows):
        return np.full(len(rows), 0.75)


class Broken(Known):
    def fit(self, rows, labels):
        raise RuntimeError("<b>no luck</b>")


def drawn(figure, name, axis):
    (trace,) = figure.select_traces({"name": name, "xaxis": axis})
    return np.column_stack([trace.x, trace.y])


def words(figure):
    return " ".join(annotation.text for annotation in figure.layout.annotations)


def test_points_boundary_and_field_are_in_the_datas_units():
    figure = pucore.plot_methods(X, s, [Known], y=y, eta=eta)
    assert np.array_equal(drawn(figure, "Labeled positive", "x"), X[s == 1])
    assert np.array_equal(drawn(figure, "Hidden positive", "x5"), X[y > s])
    line = drawn(figure, "Learned boundary", "x5")[1:-1]
    assert len(line) > 20 and log_odds(line) == pytest.approx(0, abs=1e-6)
    (image,), across, up = figure.layout.images, figure.layout.xaxis5, figure.layout.yaxis5
    assert (image.x, image.x + image.sizex) == pytest.approx(across.range)
    assert (image.y - image.sizey, image.y) == pytest.approx(up.range)
    assert across.tickvals == tuple(float(text.replace(",", "")) for text in across.ticktext)
    assert "Training accuracy 100.0%" in words(figure) and "error 0.25" in words(figure)


def test_a_failure_says_why_and_the_others_go_on_untouched():
    own, frame = LogisticRegression(), pd.DataFrame(X, columns=["<i>pay</i>", 7])
    figure = pucore.plot_methods(frame, pd.Series(s == 1), [Broken(), own, "naive"])
    assert "RuntimeError: &lt;b&gt;no luck" in words(figure) and words(figure).count("Calls") == 2
    assert "accuracy" not in words(figure) and "True η" not in words(figure)
    assert vars(own) == vars(LogisticRegression()) and np.array_equal(frame, X)
    assert figure.layout.xaxis.title.text == "&lt;i&gt;pay&lt;/i&gt;"
    assert figure.layout.yaxis.title.text == "7"


def test_a_large_table_draws_a_sample():
    figure = pucore.plot_methods(np.tile(X, (10, 1)), np.tile(s, 10), "naive")
    assert sum(len(drawn(figure, name, "x")) for name in ("Unlabeled", "Labeled positive")) == 1200
    assert "1,200 shown" in words(figure)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"X": X[:, :1]}, "two columns"),
        ({"X": X[:, 0]}, "two columns"),
        ({"X": np.c_[X, X]}, "two columns"),
        ({"X": X[:0]}, "two columns"),
        ({"X": np.vstack([X[1:], [np.nan, 0]])}, "X has blank"),
        ({"X": pd.DataFrame({"a": X[:, 0], "b": "text"})}, "only numbers"),
        ({"s": s[1:]}, "s must have one value for each of the 200 rows"),
        ({"s": 2 * s}, "Labels must be 1"),
        ({"y": y[1:]}, "y must have one value"),
        ({"eta": eta[1:]}, "eta must have one value"),
        ({"eta": 3 * eta}, "from 0 to 1"),
        ({"methods": ["oracle"], "y": y}, "Unknown method"),
    ],
)
def test_bad_input_is_explained(wrong, message):
    with pytest.raises(pucore.InputError, match=message):
        pucore.plot_methods(**{"X": X, "s": s, "methods": ["naive"]} | wrong)
