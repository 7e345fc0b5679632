"""The LBE paper's cross-validated tables: the UCI ones, USPS and HockeyFight.

``lbe_paper.csv`` holds the figures that the paper prints.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

from pucore._core.wording import counted
from pucore.data.benchmarks import credit_line
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep import Sweep
from pucore.experiments.sweep.summary import compared
from pucore.experiments.trial import method_title
from pucore.metrics.estimate import Estimate
from pucore.reports.sweep import trouble
from pucore.reports.table import Cell, Report, ReportTable
from pucore.reproduce import protocol
from pucore.reproduce.protocol import FORMS, PROTOCOL_NOTE, estimate
from pucore.reproduce.request import Request

PAPER_STRATEGIES, PIS = ("confident", "boundary"), (0.2, 0.3, 0.4)
DATASETS = {
    "uci": ("australian", "banknote", "breast", "madelon", "phishing", "vote"),
    "usps": ("usps",),
    "hockeyfight": ("hockeyfight",),
}
_NOT_RUN = Estimate.of([])


def paper_figures() -> pd.DataFrame:
    """Accuracy and its sd by data set, strategy, π and method, from Tables 2 and 3."""
    return pd.read_csv(Path(__file__).with_name("lbe_paper.csv"))


def report(request: Request, name: str, title: str) -> Report:
    """Five folds for each strategy and π, on the tables of one of ``DATASETS``.

    The report gives each data set's means, and then every cell.
    """
    datasets = protocol.chosen("data set", request.datasets, DATASETS[name])
    methods = protocol.chosen("method", request.methods, protocol.PUBLISHED)
    sweep = Sweep(
        datasets=datasets,
        strategies=PAPER_STRATEGIES,
        kappas=(protocol.KAPPA,),
        pis=PIS,
        seeds=request.seeds_or(1),
        methods=protocol.with_oracle(map(protocol.forms, methods)),
    )
    results, paper = protocol.run_parts(request, {name: sweep})[name], paper_figures()
    heads = ("Source", *map(method_title, methods), "Supervised")
    means: list[tuple[Cell, ...]] = []
    details = []
    for dataset in datasets:
        ours, theirs = (frame[frame["dataset"] == dataset] for frame in (results, paper))
        means += [(dataset, *row) for row in _mean_rows(ours, theirs, methods)]
        rows = tuple(
            (strategy, f"{pi:g}", *row)
            for strategy, pi in product(PAPER_STRATEGIES, PIS)
            for row in _cell_rows(_at(ours, strategy, pi), _at(theirs, strategy, pi), methods)
        )
        details.append(ReportTable(f"Accuracy on {dataset}", ("Strategy", "π", *heads), rows))
    if len(datasets) > 1:
        every = _mean_rows(results, paper[paper["dataset"].isin(datasets)], methods)
        means += [("all", *row) for row in every]
    summary = ReportTable(
        "Mean accuracy over both strategies and all π", ("Data", *heads), tuple(means)
    )
    notes = (
        f"Mean ± sd over five folds and {counted(sweep.seeds, 'seed')}. ▲ is better than the "
        "LBE-LF of its row and ▼ is worse, by a paired t-test at the 5% level.",
        PROTOCOL_NOTE,
        *trouble(results),
        credit_line(datasets),
    )
    return Report(title, (summary, *details), notes)


def _at(frame: pd.DataFrame, strategy: str, pi: float) -> pd.DataFrame:
    return frame[(frame["strategy"] == strategy) & (frame["pi"] == pi)]


def _our_columns(methods: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The methods in the row of each form."""
    by_form = zip(*map(protocol.forms, methods), strict=True)
    return {form: (*names, ORACLE) for form, names in zip(FORMS, by_form, strict=True)}


def _mean_rows(
    ours: pd.DataFrame, theirs: pd.DataFrame, methods: tuple[str, ...]
) -> list[tuple[Cell, ...]]:
    def mean(frame: pd.DataFrame, method: str) -> Estimate:
        covered = frame.loc[frame["method"] == method, "dataset"].nunique()
        if covered < theirs["dataset"].nunique():
            return _NOT_RUN
        return replace(estimate(frame, method), sd=None)

    rows: list[tuple[Cell, ...]] = [("Paper", *(mean(theirs, name) for name in methods), None)]
    for form, names in _our_columns(methods).items():
        rows.append((form, *(mean(ours, name) for name in names)))
    return rows


def _cell_rows(
    ours: pd.DataFrame, theirs: pd.DataFrame, methods: tuple[str, ...]
) -> list[tuple[Cell, ...]]:
    printed = {row["method"]: Estimate(row["accuracy"], row["sd"]) for _, row in theirs.iterrows()}
    rows: list[tuple[Cell, ...]] = [("Paper", *map(printed.get, methods), None)]
    columns = _our_columns(methods).items()
    for (form, names), reference in zip(columns, protocol.forms("lbe-lf"), strict=True):
        cells = compared(ours[ours["method"].isin(names)], "accuracy", reference, corrected=False)
        rows.append((form, *(cells.get(name, _NOT_RUN) for name in names)))
    return rows
