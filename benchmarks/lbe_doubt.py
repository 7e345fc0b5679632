"""Whether LBE's doubts can be trusted: its warnings, its intervals and its test for bias."""

import argparse
from collections.abc import Iterator
from itertools import chain, product

import numpy as np
import pandas as pd

import pucore
from benchmarks import lbe_cases as cases
from benchmarks import wide_cases
from benchmarks.broad_cases import broad_cases
from benchmarks.lbe_accuracy import PIS, each, measure, run_parts, show
from benchmarks.lbe_cases import STRATEGIES, Blob, Case, accuracy_of
from pucore._core.arrays import Array
from pucore.methods.lbe.bias import check_labeling_bias
from pucore.methods.lbe.effects import Effects, bootstrap_effects


def _doubted(case: Case) -> dict[str, bool]:
    blind, told = (
        pucore.LBEClassifier(class_prior=prior, random_state=case.seed).fit(case.X, case.s)
        for prior in (None, case.y.mean())
    )
    accuracy, with_prior = (accuracy_of(model, case.X_test, case.y_test) for model in (blind, told))
    return {
        "Bad": accuracy < case.ceiling - 0.1,
        "Warned": bool(blind.warnings_),
        "Harmed": with_prior < accuracy - 0.1,
        "Silently": with_prior < accuracy - 0.1 and not told.warnings_,
    }


def _wide(tables: dict[str, tuple[Array, Array]]) -> Iterator[Case]:
    for case in wide_cases.wide_cases(tables):
        assert case.eta is not None
        ceiling = accuracy_of(pucore.NaiveClassifier().fit(case.X, case.y), case.X, case.y)
        training = case.X, case.y, case.s, case.eta
        yield Case(case.data, case.labeling, case.seed, *training, case.X, case.y, ceiling)


def warnings(options: argparse.Namespace) -> None:
    """A fit is bad if ten points below the ceiling, and harmed if the true prior costs ten."""
    five, blobs = cases.five_tables(options.data), (cases.blob(20_000, seed) for seed in range(10))
    suites = {
        "The paper's Gaussians": cases.gaussian_cases(options.seeds // 4),
        "Overlapping Gaussians": cases.overlapping_cases(),
        "Blobs": (cases.logistic_case("blob", 0, b.X, b.h, b.eta) for b in blobs),
        "Counter-examples": cases.counter_examples(options.seeds // 4),
        "Five tables": chain.from_iterable(
            cases.table_cases(five, STRATEGIES, options.folds, kappa, pi)
            for kappa, pi in product((1, 10), PIS)
        ),
        "The wide protocol": _wide(wide_cases.tuning_tables(options.data)),
    }
    runs = {name: each(_doubted, problems) for name, problems in suites.items()}
    runs["All of these"] = pd.concat(runs.values())
    runs["Set aside"] = each(_doubted, _wide(wide_cases.held_out_tables(options.data)))
    rows = {
        name: {
            f"{kind} fits with a warning": f"{fits['Warned'].sum()} of {len(fits)}"
            for kind, fits in (("Bad", found[found["Bad"]]), ("Good", found[~found["Bad"]]))
        }
        | {"Harmed by the true prior": found["Harmed"].sum(), "Silently": found["Silently"].sum()}
        for name, found in runs.items()
    }
    show("Warnings", pd.DataFrame(rows).T.rename_axis("Data"))


def _against_naive(case: wide_cases.WideCase) -> dict[str, float]:
    model = pucore.LBEClassifier(random_state=case.seed).fit(case.X, case.s)
    naive = accuracy_of(pucore.NaiveClassifier().fit(case.X, case.s), case.X, case.y)
    accuracy, warned = accuracy_of(model, case.X, case.y), bool(model.warnings_)
    bad = accuracy < naive - 0.15
    return {
        **{"naive": naive, "lbe-lf": accuracy, "Warned": warned},
        **{"15 points below naive": bad, "And silent": bad and not warned},
    }


def broad(options: argparse.Namespace) -> None:
    """Accuracy on the rows fitted, and how often a fit is far worse than none without a warning."""
    tables = {"13 tables": wide_cases.tuning_tables, "Set aside": wide_cases.held_out_tables}
    runs = {n: each(_against_naive, broad_cases(load(options.data))) for n, load in tables.items()}
    means = {f"{name} ({len(fits)})": fits.astype(float).mean() for name, fits in runs.items()}
    show("The broad protocol", pd.DataFrame(means).T.rename_axis("Data"))


def covered(effects: Effects, truth: Blob) -> tuple[Array, bool]:
    """Which effects' intervals hold the truth, and whether the prior's does, up to the swap."""
    intervals = effects.posterior + effects.propensity
    estimate, low, high = np.array([(i.estimate, i.low, i.high) for i in intervals]).T
    readings = (truth.slopes.ravel(), truth.h), (truth.slopes[::-1].ravel(), truth.eta)
    slopes, h = min(readings, key=lambda reading: np.abs(reading[0] - estimate).sum())
    prior = effects.class_prior
    return (low <= slopes) & (slopes <= high), bool(prior.low <= h.mean() <= prior.high)


def coverage(options: argparse.Namespace) -> None:
    def effects(X: Array, s: Array, seed: int) -> Effects:
        model = pucore.LBEClassifier(random_state=seed).fit(X, s)
        return bootstrap_effects(model, X, s, random_state=seed)

    truths = [cases.blob(2000, seed) for seed in range(2 * options.seeds)]
    hits = [covered(effects(truth.X, truth.s, seed), truth) for seed, truth in enumerate(truths)]
    h, eta = np.mean([slopes for slopes, _ in hits], axis=0).reshape(2, -1).mean(axis=1)
    priors = [
        effects(case.X, case.s, case.seed).class_prior
        for case in cases.shape_cases("gaussians", STRATEGIES, options.seeds // 4, variance=1.7)
    ]
    shares = {
        "Blob: effects on h": h,
        "Blob: effects on η": eta,
        "Blob: prior": np.mean([prior for _, prior in hits]),
        "Gaussians: prior": np.mean([prior.low <= 0.5 <= prior.high for prior in priors]),
    }
    show("Coverage of 95% intervals", pd.Series(shares).rename_axis("Of").to_frame("Covered"))


def bias(options: argparse.Namespace) -> None:
    def score(case: Case) -> dict[str, float]:
        return {"Biased": check_labeling_bias(case.X, case.s, random_state=case.seed).biased}

    suites = {
        f"Gaussians, variance {variance:g}": cases.shape_cases(
            "gaussians", STRATEGIES, 2 * options.seeds, variance=variance
        )
        for variance in (1, 1.7, 8, 30)
    }
    suites["Five tables"] = cases.table_cases(cases.five_tables(options.data), STRATEGIES)
    suites["Other tables"] = cases.table_cases(
        cases.other_tables(options.data), STRATEGIES, options.folds
    )
    suites["Moons, circles and XOR"] = chain.from_iterable(
        cases.shape_cases(shape, STRATEGIES, options.seeds) for shape in ("moons", "circles", "xor")
    )
    suites["30 or 100 columns"] = cases.wide_tables(options.seeds)
    rows = {
        name: measure(problems, score).groupby("Strategy", sort=False)["Biased"].mean()
        for name, problems in suites.items()
    }
    show("Share of runs called biased", pd.DataFrame(rows).T.rename_axis("Data"))


if __name__ == "__main__":
    run_parts(__doc__, warnings, broad, coverage, bias)
