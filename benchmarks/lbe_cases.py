"""The problems on which LBE is measured, each a labeled training set and a test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold

import pucore
from pucore._core.arrays import Array
from pucore.data.benchmarks import load_benchmark
from pucore.data.shapes import true_log_odds
from pucore.experiments.scene import SceneSettings, make_scene
from pucore.tables.encoding import Encoder, model_columns
from pucore.tables.roles import assign_roles

STRATEGIES = ("uniform", "confident", "boundary", "sideways")
PAPER_STRATEGIES = ("confident", "boundary")
FIVE_TABLES = ("australian", "banknote", "breast", "phishing", "vote")
_MOST_CELLS = 500_000
MESSY = {  # name: the file, its class column, the positive value
    "adult": ("adult.test", "column_15", ">50K."),
    "bank": ("bank-additional.csv", "y", "yes"),
    "telco": ("Telco-Customer-Churn.csv", "Churn", "Yes"),
    "titanic": ("titanic_semicolon_decimal_comma.csv", "survived", "1"),
}


def accuracy_of(model: Any, X: Array, y: Array) -> float:
    """Plain accuracy, as the papers report it; ``model.score`` is balanced."""
    return float(np.mean(model.predict(X) == y))


@dataclass(frozen=True)
class Case:
    """``ceiling`` is the Bayes rule's accuracy on a shape, and the supervised one on a table."""

    data: str
    strategy: str
    seed: int
    X: Array
    y: Array
    s: Array
    eta: Array
    X_test: Array
    y_test: Array
    ceiling: float

    def accuracy(self, name: str, **settings: object) -> float:
        """The test accuracy of the method of that name."""
        model = pucore.make_method(name, random_state=self.seed, **settings)  # type: ignore[arg-type]
        return accuracy_of(model.fit(self.X, self.s), self.X_test, self.y_test)


def shape_cases(
    shape: str,
    strategies: tuple[str, ...],
    seeds: int,
    *,
    variance: float = 1.0,
    kappa: float = 10,
    pi: float = 0.6,
    moved: bool = False,
) -> Iterator[Case]:
    """1,000 rows to train on and 4,000 to test on. ``moved`` rotates and shifts them at random."""
    name = f"{shape}, variance {variance:g}{', moved' * moved}"
    for strategy in strategies:
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            X, y = pucore.make_shape(shape, 1000, variance, random_state=rng)
            X_test, y_test = pucore.make_shape(shape, 4000, variance, random_state=rng)
            labeling = pucore.label_positives(X, y, strategy, kappa, pi, rng)
            bayes = float(np.mean((true_log_odds(shape, X_test, variance) > 0) == y_test))
            if moved:
                angle, shift = rng.uniform(0, 2 * np.pi), rng.normal(0, 10, 2)
                turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
                X, X_test = X @ turn + shift, X_test @ turn + shift
            yield Case(name, strategy, seed, X, y, labeling.s, labeling.eta, X_test, y_test, bayes)


def gaussian_cases(seeds: int) -> Iterator[Case]:
    for variance in (1.0, 1.7):
        for moved in (False, True):
            yield from shape_cases("gaussians", STRATEGIES, seeds, variance=variance, moved=moved)


def table_cases(
    tables: dict[str, tuple[Array, Array]],
    strategies: tuple[str, ...],
    folds: int = 5,
    kappa: float = 10,
    pi: float = 0.4,
) -> Iterator[Case]:
    """Labeled inside each training fold; ``sideways`` changes its column."""
    for name, (X, y) in tables.items():
        splits = StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
        for fold, (train, test) in enumerate(islice(splits, folds)):
            X_train, y_train = X[train], y[train]
            ceiling = accuracy_of(pucore.NaiveClassifier().fit(X_train, y_train), X[test], y[test])
            varying = np.flatnonzero(X_train.std(axis=0) > 0)
            column = int(varying[fold * len(varying) // 5])
            for strategy in strategies:
                labeling = pucore.label_positives(
                    X_train, y_train, strategy, kappa, pi, fold, column=column
                )
                training = X_train, y_train, labeling.s, labeling.eta
                yield Case(name, strategy, fold, *training, X[test], y[test], ceiling)


def overlapping_scenes(seeds: int = 3) -> Iterator[SceneSettings]:
    """Explore's Gaussians, close together and with most positives unlabeled."""
    grid = product(STRATEGIES, (1.0, 2.0, 3.0), (0.5, 0.8), (0.6, 0.9), range(seeds))
    for strategy, separation, prior, pi, seed in grid:
        yield SceneSettings(
            strategy=strategy, pi=pi, separation=separation, class_prior=prior, seed=seed
        )


def overlapping_cases() -> Iterator[Case]:
    for scene in map(make_scene, overlapping_scenes()):
        bayes = float(np.mean((scene.true_posterior(scene.X_test) > 0.5) == scene.y_test))
        training = scene.X, scene.y, scene.s, scene.labeling.eta
        settings = scene.settings
        yield Case(
            "overlap",
            settings.strategy,
            settings.seed,
            *training,
            scene.X_test,
            scene.y_test,
            bayes,
        )


def logistic_case(name: str, seed: int, X: Array, h: Array, eta: Array | float) -> Case:
    """Classes and labels drawn from these chances, and fresh classes of the same rows to test."""
    rng = np.random.default_rng([seed, 1])
    y, y_test, noticed = (rng.random((3, len(h))) < [h, h, eta + 0 * h]).astype(np.int64)
    bayes = float(np.mean((h > 0.5) == y_test))
    return Case(name, "uniform", seed, X, y, y * noticed, eta + 0 * h, X, y_test, bayes)


def counter_examples(seeds: int) -> Iterator[Case]:
    """A problem that contradicts each of LBE-LF's assumptions."""
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(2000, 2))
        yield logistic_case("A label rate of 0.2", seed, X, expit(3 * X[:, 0]), 0.2)
        site = rng.choice([-2.5, 2.5], len(X))
        X, eta = X + np.outer(site, [0, 1]), np.where(site > 0, 0.8, 0.2)
        yield logistic_case("Two sites", seed, X, expit(3 * X[:, 0]), eta)
        X = rng.normal(size=(50_000, 2)) + np.outer(rng.choice([-2, 2], 50_000), [1, 0])
        yield logistic_case("A valley elsewhere", seed, X, expit(3 * (X[:, 0] - 1.5)), 0.5)


def wide_tables(seeds: int) -> Iterator[Case]:
    """Uniform labels, and Gaussian columns of which five matter."""
    for (rows, columns), seed in product(((500, 30), (2000, 100)), range(seeds)):
        X = np.random.default_rng(seed).normal(size=(rows, columns))
        yield logistic_case(f"{rows:,} × {columns}", seed, X, expit(X[:, :5].sum(axis=1)), 0.5)


def five_tables(data: Path) -> dict[str, tuple[Array, Array]]:
    loaded = (load_benchmark(name, data / "benchmarks") for name in FIVE_TABLES)
    return {table.name: (table.X, table.y) for table in loaded}


def other_tables(data: Path) -> dict[str, tuple[Array, Array]]:
    """Tables that had no part in choosing the defaults; the largest are sampled."""
    cancer, wine, iris, digits, diabetes = (
        getattr(datasets, f"load_{name}")(return_X_y=True)
        for name in ("breast_cancer", "wine", "iris", "digits", "diabetes")
    )
    usps = load_benchmark("usps", data / "benchmarks")
    tables = {
        "wdbc": (cancer[0], cancer[1] == 0),
        "wine, class 1": (wine[0], wine[1] == 1),
        "iris, virginica": (iris[0], iris[1] == 2),
        "digits, odd": (digits[0], digits[1] % 2),
        "digits, 3": (digits[0], digits[1] == 3),
        "diabetes, upper half": (diabetes[0], diabetes[1] > np.median(diabetes[1])),
        "usps": (usps.X, usps.y),
    }
    for name, (file, label, positive) in MESSY.items():
        table = pucore.read_table(data / "messy" / file)
        y = (table.frame[label].astype(str) == positive).to_numpy(dtype=np.int64)
        columns = assign_roles(table, list(table.frame.columns.drop(label)), (label, y), {})
        frame = model_columns(table, [c for c in columns if c.used and not c.leak])
        tables[name] = Encoder.fit(frame)(frame), y
    kept = {}
    for name, (X, y) in tables.items():
        rows = np.random.default_rng(0).permutation(len(y))[: _MOST_CELLS // X.shape[1]]
        kept[name] = X[rows], y[rows].astype(np.int64)
    return kept


def rare_tables() -> dict[str, tuple[Array, Array]]:
    """Generated tables of 20 columns whose few positives overlap heavily with the negatives."""
    tables = {}
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(2500, 20))
        log_odds = X @ rng.normal(size=20) / 3 - 3
        tables[f"rare {seed}"] = X, (rng.random(len(X)) < expit(log_odds)).astype(np.int64)
    return tables


@dataclass(frozen=True)
class Blob:
    """One Gaussian blob with logistic h and η: the model is exactly right, and there is no gap."""

    X: Array
    s: Array
    h: Array
    eta: Array
    slopes: Array  # of h and of η

    def errors(self, model: pucore.LBEClassifier) -> tuple[float, float]:
        """The mean absolute errors of a fitted model's h and η."""
        h, eta = model.predict_proba(self.X)[:, 1], model.predict_propensity(self.X)
        return float(np.abs(h - self.h).mean()), float(np.abs(eta - self.eta).mean())


def blob(n: int, seed: int, columns: int = 4) -> Blob:
    """h and η have random directions, slopes of 1.5 to 3, and intercepts within ±1."""
    rng = np.random.default_rng(seed)
    X, slopes = rng.normal(size=(n, columns)), rng.normal(size=(2, columns))
    slopes *= rng.uniform(1.5, 3, (2, 1)) / np.linalg.norm(slopes, axis=1, keepdims=True)
    h, eta = expit(X @ slopes.T + rng.uniform(-1, 1, 2)).T
    return Blob(X, (rng.random(n) < h * eta).astype(np.int64), h, eta, slopes)
