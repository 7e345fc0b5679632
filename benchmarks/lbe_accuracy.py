"""LBE's accuracy, and what each of its assumptions buys.

The parts on tables need ``--data``, a folder with ``benchmarks/`` and ``messy/`` in it. The
comparison with pulearn needs the ``peers`` extra.
"""

import argparse
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import pucore
from benchmarks import lbe_cases as cases
from benchmarks.lbe_cases import PAPER_STRATEGIES, STRATEGIES, Case
from pucore.metrics.supervised import eta_error
from pucore.reports.table import ReportTable

PIS = (0.2, 0.4, 0.6, 0.8, 0.9)


def each(measure: Callable[[Any], dict[str, Any]], problems: Iterable[Any]) -> pd.DataFrame:
    with Pool() as pool:
        return pd.DataFrame(pool.imap(measure, problems))


def measure(problems: Iterable[Case], score: Callable[[Case], Mapping[str, float]]) -> pd.DataFrame:
    rows = [
        {"Data": case.data, "Strategy": case.strategy, "Ceiling": case.ceiling, **score(case)}
        for case in problems
    ]
    return pd.DataFrame(rows)


def show(title: str, frame: pd.DataFrame) -> None:
    """Print a frame, its index included, as Markdown."""
    frame = frame.reset_index()
    rows = frame.map(lambda cell: f"{cell:.3f}" if isinstance(cell, float) else str(cell))
    table = ReportTable(title, tuple(frame.columns), tuple(map(tuple, rows.to_numpy())))
    print(table.to_markdown(), end="\n\n", flush=True)


def by_cell(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean of each table and strategy, and then the mean of those."""
    cells = runs.groupby(["Data", "Strategy"], sort=False).mean()
    cells.loc[("Mean", ""), :] = cells.mean()
    return cells


def lbe_scores(
    case: Case, estimator: Callable[..., Any] = pucore.LBEClassifier
) -> dict[str, float]:
    model = estimator(random_state=case.seed).fit(case.X, case.s)
    return {
        "lbe-lf": cases.accuracy_of(model, case.X_test, case.y_test),
        "η error": eta_error(case.y, case.eta, model.predict_propensity(case.X)),
    }


def gaussians(options: argparse.Namespace) -> None:
    runs = measure(cases.gaussian_cases(options.seeds), lbe_scores)
    runs["Below Bayes"] = runs["Ceiling"] - runs["lbe-lf"]
    groups = runs.groupby(["Data", "Strategy"], sort=False)
    cells = groups[["Below Bayes", "η error"]].mean()
    show("Gaussians", cells.assign(**{"Worst run": groups["Below Bayes"].max()}))


def blob(options: argparse.Namespace) -> None:
    rows = []
    for seed in range(options.seeds):
        truth = cases.blob(20_000, seed)
        blind, told = (
            pucore.LBEClassifier(class_prior=prior, random_state=seed).fit(truth.X, truth.s)
            for prior in (None, truth.h.mean())
        )
        either = min(truth.errors(blind), truth.errors(blind.mirrored()), key=sum)
        right = sum(truth.errors(told)) < sum(truth.errors(told.mirrored()))
        silent = not right and not told.orientation_.ambiguous
        rows.append([*either, *truth.errors(told), right, silent])
    columns = ["h, up to the swap", "η, up to the swap", "h, prior given", "η, prior given"]
    errors = pd.DataFrame(rows, columns=[*columns, "Right way round", "Wrong, unwarned"]).astype(
        float
    )
    show("One blob: mean absolute errors", errors.agg(["mean", "max"]).rename_axis("Over seeds"))


def five(options: argparse.Namespace) -> None:
    problems = cases.table_cases(cases.five_tables(options.data), PAPER_STRATEGIES, options.folds)
    names = "naive", "lbe-lf", "lbe-mlp"
    show("Five tables", by_cell(measure(problems, lambda c: {n: c.accuracy(n) for n in names})))


def _against_nnpu(case: Case) -> dict[str, float]:
    return {"Ceiling": case.ceiling} | {name: case.accuracy(name) for name in ("nnpu", "lbe-lf")}


def grid(options: argparse.Namespace) -> None:
    tables, means = cases.five_tables(options.data), {}
    for pi in PIS:
        problems = (
            c for k in (1, 10) for c in cases.table_cases(tables, STRATEGIES, options.folds, k, pi)
        )
        means[f"{pi:g}"] = each(_against_nnpu, problems).mean()
    show("Five tables, four strategies, κ = 1 and 10", pd.DataFrame(means).rename_axis("π"))


def others(options: argparse.Namespace) -> None:
    from benchmarks.peer_models import pulearn_nnpu

    def score(case: Case) -> dict[str, float]:
        peer = np.mean(pulearn_nnpu(case.X, case.s, case.X_test) == case.y_test)
        return {n: case.accuracy(n) for n in ("naive", "lbe-lf")} | {"pulearn nnPU": float(peer)}

    problems = cases.table_cases(cases.other_tables(options.data), options.labeled, options.folds)
    show("Other tables", by_cell(measure(problems, score)))


def shapes(options: argparse.Namespace) -> None:
    problems = (
        case
        for shape in ("moons", "circles", "gaussians")
        for case in cases.shape_cases(
            shape, ("uniform", "sideways"), options.seeds // 4, kappa=2, pi=0.4
        )
    )
    show("Shapes", by_cell(measure(problems, lambda case: {"lbe-mlp": case.accuracy("lbe-mlp")})))


def ablation(options: argparse.Namespace) -> None:
    five_tables = cases.five_tables(options.data)
    suites = {
        "Gaussians": list(cases.gaussian_cases(options.seeds // 5)),
        "Five tables": list(cases.table_cases(five_tables, PAPER_STRATEGIES, options.folds)),
        "Five tables, other strategies": list(cases.table_cases(five_tables, STRATEGIES[::3], 2)),
        "Rare positives": list(cases.table_cases(cases.rare_tables(), STRATEGIES, 2)),
    }
    estimators: dict[str, Callable[..., Any]] = {
        "lbe-lf": pucore.LBEClassifier,
        "lbe-lf-paper": pucore.PaperLBEClassifier,
        "assume_uniform=False": partial(pucore.LBEClassifier, assume_uniform=False),
        "assume_gap=False": partial(pucore.LBEClassifier, assume_gap=False),
        "typical_label_rate=None": partial(pucore.LBEClassifier, typical_label_rate=None),
    }
    rows = {}
    for name, estimator in estimators.items():
        runs = {
            suite: pd.DataFrame([lbe_scores(case, estimator) for case in problems])
            for suite, problems in suites.items()
        }
        rows[name] = {suite: found["lbe-lf"].mean() for suite, found in runs.items()}
        rows[name]["η error, Gaussians"] = runs["Gaussians"]["η error"].mean()
    show("Ablation: mean test accuracy", pd.DataFrame(rows).T.rename_axis("Fit"))


def run_parts(description: str | None, *parts: Callable[[argparse.Namespace], None]) -> None:
    """The command line of a benchmark made of named parts."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}; by default, all")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--folds", type=int, default=5, help="how many of the five folds to run")
    parser.add_argument("--labeled", nargs="+", choices=STRATEGIES, default=PAPER_STRATEGIES)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="pulearn|sklearn")
    warnings.simplefilter("ignore", pucore.FitWarning)
    with threadpool_limits(1):
        for name in options.parts or named:
            named[name](options)


if __name__ == "__main__":
    run_parts(__doc__, gaussians, blob, shapes, five, grid, others, ablation)
