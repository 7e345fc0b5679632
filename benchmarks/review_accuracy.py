"""What a review buys: the ranking, the count, the chances, η and the test for bias.

``--data`` is a folder with ``benchmarks/``, ``tables/``, ``messy/`` and ``natural/`` in it. The
part ``peer`` needs the ``peers`` extra.
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score

import pucore
from benchmarks import wide_cases as cases
from benchmarks.lbe_accuracy import each, run_parts, show
from benchmarks.lbe_cases import accuracy_of, overlapping_scenes
from benchmarks.wide_cases import WideCase
from pucore._core.arrays import Array
from pucore._core.logistic import fit_logistic, with_intercept
from pucore._core.scaling import Scaler
from pucore._core.trees import LabelForest
from pucore.experiments.scene import SceneSettings, make_scene
from pucore.review.count import Strata, hidden_count
from pucore.review.expected_finds import expected_finds
from pucore.review.view import Review

_DRAWS = 20  # of a simple random sample, for the widths


def suites(options: argparse.Namespace) -> Iterator[tuple[str, Iterable[WideCase], int]]:
    """Each suite's title, its cases and the size of their reviews."""
    yield "13 tables", cases.wide_cases(cases.tuning_tables(options.data)), 100
    yield "Set aside", cases.wide_cases(cases.held_out_tables(options.data)), 100
    for condition in ("diabetes", "kidney"):
        yield condition, cases.nhanes_cases(options.data, condition, options.seeds), 300


def _simple_width(y: Array, n: int, rng: np.random.Generator) -> float:
    """The mean width of the same interval from simple random samples."""
    n = min(n, len(y))
    found = rng.hypergeometric(y.sum(), len(y) - y.sum(), n, _DRAWS)
    rates = [Strata(*np.array([[1], [len(y)], [n], [k]])).rate() for k in found]
    return len(y) * float(np.mean([rate.high - rate.low for rate in rates]))


def _true_eta(case: WideCase) -> Array:
    """Where the labels are natural, a logistic fit to the true positives stands in for η."""
    if case.eta is not None:
        return case.eta
    design = with_intercept(Scaler.fit(case.X)(case.X))
    return expit(design @ fit_logistic(design, case.s, case.y.astype(float)))


def _bands(review: Review, chances: Array, y: Array) -> dict[str, Any]:
    """Whether the band holds the positives at the top of the ranking, and its width in rows."""
    left, finds = review.unlabeled & ~review.checked, expected_finds(review, chances)
    assert finds is not None
    real, found = y[left][np.argsort(-chances[left])].cumsum(), dict[str, Any]()
    for name, k in {"100": min(100, len(real)), "5%": len(real) // 20}.items():
        band = finds.among(k)
        found[f"Band covers the top {name}"] = band.low <= real[k - 1] <= band.high
        found[f"Its width over the top {name}"] = (band.high - band.low) / k
    return found


def _reviewed(case: WideCase, n: int) -> dict[str, Any]:
    sample = pucore.draw_review(case.X, case.s, n, case.seed)
    review = sample.answered(case.y[sample.rows])
    model = pucore.make_method("lbe-review", random_state=case.seed).fit(case.X, case.s, review)
    left, hidden = review.unlabeled & ~review.checked, case.y[case.s == 0].sum()
    y, chances, count = case.y[left], model.hidden_chances_[left], model.hidden_count_
    top, rng = np.argsort(-chances)[: len(y) // 20], np.random.default_rng(case.seed)
    uniform = case.labeling == "uniform"
    return {
        "AP, reference forest": average_precision_score(y, cases.reference_forest(case)[left]),
        "AP": average_precision_score(y, chances),
        "Count within 1.5×": hidden / 1.5 <= count.estimate <= 1.5 * hidden,
        "Interval covers": count.low <= hidden <= count.high,
        "Width over simple sampling's": (count.high - count.low)
        / _simple_width(case.y[case.s == 0], n, rng),
        "Gap in the top 5%": abs(chances[top].mean() - y[top].mean()),
        **_bands(review, model.hidden_chances_, case.y),
        "η error": np.abs(model.predict_propensity(case.X) - _true_eta(case))[case.y == 1].mean(),
        "False alarms": model.bias_.biased if uniform else np.nan,
        "Power": np.nan if uniform else model.bias_.biased,
    }


def wide(options: argparse.Namespace) -> None:
    means = {}
    for title, problems, n in suites(options):
        runs = each(partial(_reviewed, n=n), problems).astype(float)
        means[f"{title} ({len(runs)})"] = runs.mean()
    show("A review of 100 rows, or 300 on NHANES", pd.DataFrame(means).rename_axis("Measure"))


def _top(case: WideCase) -> dict[Any, Any]:
    sample, found = pucore.draw_review(case.X, case.s, 300, case.seed), dict[Any, Any]()
    for n in (150, 300):
        review = sample.first(n).answered(case.y[sample.rows[:n]])
        model = pucore.make_method("lbe-review", random_state=case.seed).fit(case.X, case.s, review)
        bands = _bands(review, model.hidden_chances_, case.y)
        found |= {f"{name}, {n} checks": value for name, value in bands.items()}
    return found


def top(options: argparse.Namespace) -> None:
    means = {
        condition: each(_top, cases.nhanes_cases(options.data, condition, seeds)).mean()
        for condition, seeds in (("diabetes", 2 * options.seeds), ("kidney", 6 * options.seeds))
    }
    show("The band for the top of the ranking", pd.DataFrame(means).rename_axis("Measure"))


def _few(case: WideCase) -> dict[str, Any]:
    sample = pucore.draw_review(case.X, case.s, 50, case.seed)
    left, scores = case.s == 0, {}
    left[sample.rows] = False
    for n in (0, 10, 50):
        review = sample.answered(np.where(np.arange(50) < n, case.y[sample.rows], np.nan))
        model = pucore.make_method("lbe-review", random_state=case.seed).fit(case.X, case.s, review)
        scores[f"{n} checks"] = average_precision_score(case.y[left], model.hidden_chances_[left])
    return scores


def few(options: argparse.Namespace) -> None:
    means = {title: each(_few, problems).mean() for title, problems, _ in suites(options)}
    show("AP on the same rows, after few checks", pd.DataFrame(means).T.rename_axis("Data"))


def _rare(seed: int) -> dict[str, Any]:
    """3,000 rows with 5 to 120 hidden positives, which may look like any other row."""
    rng = np.random.default_rng(seed)
    X, s = rng.normal(size=(3000, 4)), np.arange(3000) < 150
    y = np.arange(3000) < 150 + round(5 * 24 ** rng.random())
    X[s, 0] += 2
    X[y & ~s, 0] += rng.uniform(0, 2)
    sample = pucore.draw_review(X, s, 100, seed)
    count = hidden_count(sample.answered(y[sample.rows]))
    assert count is not None
    return {"None found": count.estimate == 0, "Covers": count.low <= np.sum(y & ~s) <= count.high}


def rare(options: argparse.Namespace) -> None:
    runs = each(_rare, range(15 * options.seeds))
    covers = runs.groupby("None found")["Covers"].agg(["mean", "size"])
    show("How often the interval covers, with few hidden positives", covers)


def _peer(case: WideCase, n: int) -> dict[str, Any]:
    """PPI++ gets a simple random sample, as it assumes, and our forest's held-out scores."""
    from ppi_py import ppi_mean_ci

    sample, rng = pucore.draw_review(case.X, case.s, n, case.seed), np.random.default_rng(case.seed)
    count = hidden_count(sample.answered(case.y[sample.rows]))
    assert count is not None
    g = expit(LabelForest.fit(Scaler.fit(case.X)(case.X), case.s, rng).out_of_bag)
    unlabeled = rng.permutation(np.flatnonzero(case.s == 0))
    checked, rest, hidden = unlabeled[:n], unlabeled[n:], case.y[unlabeled].sum()
    g *= case.y[checked].mean() / g[unlabeled].mean()  # its tuning can only scale scores down
    ends = np.ravel(ppi_mean_ci(case.y[checked] * 1.0, g[checked], g[rest], alpha=0.05))
    low, high = np.clip(ends, 0, 1) * len(unlabeled)
    return {
        "Ours covers": count.low <= hidden <= count.high,
        "ppi-python covers": low <= hidden <= high,
        "Our width": (count.high - count.low) / len(unlabeled),
        "Its width": (high - low) / len(unlabeled),
    }


def peer(options: argparse.Namespace) -> None:
    means = {title: each(partial(_peer, n=n), found).mean() for title, found, n in suites(options)}
    show("Widths are shares of the unlabeled rows", pd.DataFrame(means).T.rename_axis("Data"))


def _below_bayes(settings: SceneSettings) -> dict[str, Any]:
    scene = make_scene(settings)
    bayes = np.mean((scene.true_posterior(scene.X_test) > 0.5) == scene.y_test)
    sample, gaps = pucore.draw_review(scene.X, scene.s, 40, settings.seed), {}
    for name, n in (
        ("lbe-lf", 0),
        ("lbe-lf", 20),
        ("lbe-lf", 40),
        ("lbe-mlp", 40),
        ("lbe-review", 40),
    ):
        review = sample.answered(np.where(np.arange(40) < n, scene.y[sample.rows], np.nan))
        model = pucore.make_method(name, random_state=settings.seed).fit(scene.X, scene.s, review)
        gaps[f"{name}, {n} checks"] = bayes - accuracy_of(model, scene.X_test, scene.y_test)
    return gaps


def overlap(options: argparse.Namespace) -> None:
    gaps = each(_below_bayes, overlapping_scenes())
    found = pd.DataFrame({"Mean below Bayes": gaps.mean(), "Ten points below": (gaps > 0.1).mean()})
    show(f"{len(gaps)} overlapping Gaussians", found.rename_axis("Fit"))


if __name__ == "__main__":
    run_parts(__doc__, wide, top, few, rare, overlap, peer)
