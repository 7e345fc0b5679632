"""Our linear nnPU and LBE beside pulearn's and pu-toolbox's: time to fit and predict, and accuracy.

Needs the ``peers`` extra. The tables are included if ``--data`` is given. Times are CPU
seconds on one thread, and the two sides take turns, so that a busy machine slows both alike.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import pucore
from benchmarks.lbe_cases import STRATEGIES, Case, five_tables, shape_cases, table_cases
from benchmarks.peer_models import pu_toolbox_lbe, pulearn_nnpu
from pucore._core.arrays import Array
from pucore.reports.table import ReportTable

COLUMNS = ("Data", "Ours, ms", "Peer, ms", "Speed-up", "Our accuracy", "Peer's accuracy")


def ours(name: str, X: Array, s: Array, X_test: Array, class_prior: float | None = None) -> Array:
    model = pucore.make_method(name, class_prior=class_prior, random_state=0)
    return model.fit(X, s).predict(X_test)


def race(
    name: str, peer: Callable[..., Array], cases: Sequence[Case], true_prior: bool
) -> tuple[str, ...]:
    """The median time and the mean accuracy of each side."""
    sides: list[Callable[..., Array]] = [partial(ours, name), peer]
    seconds, accuracy = np.zeros((2, len(cases), 2))
    for index, case in enumerate(cases):
        prior = {"class_prior": float(case.y.mean())} if true_prior else {}
        for side, model in enumerate(sides):
            start = time.process_time()
            called = model(case.X, case.s, case.X_test, **prior)
            seconds[index, side] = time.process_time() - start
            accuracy[index, side] = np.mean(called == case.y_test)
    own, theirs = np.median(seconds, axis=0)
    times = (f"{1000 * own:.0f}", f"{1000 * theirs:.0f}", f"{theirs / own:.1f}×")
    return *times, *(f"{mean:.3f}" for mean in accuracy.mean(axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with the five tables in benchmarks/")
    parser.add_argument("--repeats", type=int, default=5, help="seeds, and folds of a table")
    options = parser.parse_args()
    plane = {
        f"Gaussians, {name}": list(shape_cases("gaussians", (name,), options.repeats))
        for name in STRATEGIES
    }
    every = dict(plane)
    for name, table in five_tables(options.data).items() if options.data else ():
        every[name] = list(table_cases({name: table}, STRATEGIES[:3], options.repeats))
    races: list[tuple[str, str, Callable[..., Array], dict[str, list[Case]], bool]] = [
        ("nnpu against pulearn, true prior", "nnpu", pulearn_nnpu, every, True),
        ("nnpu against pulearn, each estimating the prior", "nnpu", pulearn_nnpu, every, False),
        ("lbe-lf against pu-toolbox", "lbe-lf", pu_toolbox_lbe, plane, False),
    ]
    warnings.filterwarnings("ignore", module="pulearn|pu_toolbox|sklearn")
    with threadpool_limits(1):
        for title, name, peer, data, true_prior in races:
            rows = [(key, *race(name, peer, cases, true_prior)) for key, cases in data.items()]
            print(ReportTable(title, COLUMNS, tuple(rows)).to_markdown(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
