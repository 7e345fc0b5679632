"""The wide protocol: mild, varied labeling bias on real tables, judged among the unlabeled rows."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestClassifier

import pucore
from benchmarks.lbe_cases import five_tables, other_tables
from pucore._core.arrays import Array, Matrix
from pucore._core.scaling import Scaler
from pucore.data.benchmarks import find_tables, load_benchmark
from pucore.preparation.problem import prepare
from pucore.preparation.samples import table_sample
from pucore.preparation.settings import ComparisonSettings

LABELINGS = ("uniform", "clear", "column", "mix")
LABEL_RATES = (0.1, 0.3, 0.6)
_ROWS = 3000
_FEWEST_POSITIVES = 150  # with fewer, a label rate of 0.1 leaves next to no labels


@dataclass(frozen=True, eq=False)
class WideCase:
    """A labeled table with its truth. ``eta`` is None where the labels are natural."""

    data: str
    labeling: str
    rate: float
    seed: int
    X: Array
    y: Array
    s: Array
    eta: Array | None


def tuning_tables(data: Path) -> dict[str, tuple[Array, Array]]:
    """The 13 tables on which designs were compared."""
    more = (load_benchmark(name, data / "tables") for name in find_tables(data / "tables"))
    return five_tables(data) | {table.name: (table.X, table.y) for table in more}


def held_out_tables(data: Path) -> dict[str, tuple[Array, Array]]:
    """Tables that were set aside before any tuning."""
    tables = other_tables(data)
    return {name: (X, y) for name, (X, y) in tables.items() if y.sum() >= _FEWEST_POSITIVES}


def wide_cases(tables: dict[str, tuple[Array, Array]], seeds: int = 1) -> Iterator[WideCase]:
    """Each positive gets a label with chance σ(1.5·v + b), where b sets the label rate."""
    for name, labeling, rate, repeat in product(tables, LABELINGS, LABEL_RATES, range(seeds)):
        seed = zlib.crc32(f"{name} {labeling} {rate} {repeat}".encode()) % 2**31
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(tables[name][1]))[:_ROWS]
        X, y = (part[rows] for part in tables[name])
        eta = _propensity(1.5 * _driver(labeling, X, y, rng), y, rate)
        yield WideCase(name, labeling, rate, seed, X, y, y * (rng.random(len(y)) < eta), eta)


def _propensity(log_odds: Array, y: Array, rate: float) -> Array:
    return expit(log_odds + brentq(lambda b: expit(log_odds[y == 1] + b).mean() - rate, -30, 30))


def _driver(labeling: str, X: Array, y: Array, rng: np.random.Generator) -> Array:
    """What labeling follows, as normal scores that are standardised over the positives."""
    if labeling == "uniform":
        return np.zeros(len(y))
    if labeling == "clear":
        v = pucore.NaiveClassifier().fit(X, y).decision_function(X)
    elif labeling == "column":
        v = rng.choice([-1, 1]) * X[:, rng.choice(np.flatnonzero(np.ptp(X[y == 1], axis=0)))]
    else:
        v = Scaler.fit(X)(X) @ rng.normal(size=X.shape[1])
    v = ndtri((rankdata(v) - 0.5) / len(v))
    return (v - v[y == 1].mean()) / v[y == 1].std()


def nhanes_cases(data: Path, condition: str, seeds: int) -> Iterator[WideCase]:
    """Survey adults whom a doctor did or did not tell of a condition that an examination shows."""
    table = pucore.read_table(data / "natural" / f"{condition}.csv.gz")
    settings = ComparisonSettings(label="diagnosed", positive=1, truth="truth")
    sample, _ = table_sample(prepare(table, settings))
    assert sample.y is not None
    rate = sample.s.sum() / sample.y.sum()
    for seed in range(seeds):
        yield WideCase(condition, "natural", rate, seed, sample.X, sample.y, sample.s, None)


def fitted_reference(X: Matrix, s: Array, seed: int) -> RandomForestClassifier:
    """The ranking to beat: an untuned random forest on s."""
    leaf = int(np.clip(round(0.8 / s.mean()), 4, 25))
    return RandomForestClassifier(
        100, max_samples=0.6, min_samples_leaf=leaf, oob_score=True, random_state=seed
    ).fit(X, s)


def reference_forest(case: WideCase) -> Array:
    """Its scores out of bag."""
    return fitted_reference(case.X, case.s, case.seed).oob_decision_function_[:, 1]
