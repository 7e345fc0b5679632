"""The LBE paper's synthetic figures, with ours beside them."""

import pandas as pd

from pucore._core.wording import counted
from pucore.experiments.oracle import ORACLE
from pucore.experiments.reproduce import gaussians, protocol
from pucore.experiments.reproduce.request import Request
from pucore.experiments.trial import method_title
from pucore.methods.registry import METHODS
from pucore.metrics.estimate import Estimate
from pucore.reports.reproduce.common import FORMS, PROTOCOL_NOTE, estimate
from pucore.reports.sweep import trouble
from pucore.reports.table import Cell, Report, ReportTable


def report(request: Request) -> Report:
    parts = gaussians.run(request)
    accuracy: list[tuple[Cell, ...]] = []
    eta: list[tuple[Cell, ...]] = []
    for key, part in parts.items():
        figure, runs = gaussians.FIGURES[key], part.results
        ceiling = estimate(runs, ORACLE)
        for method in part.methods:
            label = figure.title, figure.strategy, f"{figure.variance:g}", method_title(method)
            paper = Estimate(figure.paper[method]) if method in figure.paper else None
            forms = protocol.forms(method)
            ours = (estimate(runs, form) for form in forms)
            accuracy.append((*label, paper, *ours, ceiling))
            if METHODS[method].estimates_propensity:
                eta.append((*label, *(estimate(runs, form, "eta_error") for form in forms)))
    heads = ("Figure", "Strategy", "Variance", "Method")
    tables = [
        ReportTable("Accuracy", (*heads, "Paper", *FORMS, "Supervised"), tuple(accuracy)),
        ReportTable("Mean error of η on positives", (*heads, *FORMS), tuple(eta)),
    ]
    notes = (
        f"Ours are mean ± sd over {counted(part.seeds, 'seed')}, on fresh test rows, with π = 0.6. "
        "The paper's are from one sample, and only those stated in its text are shown.",
        PROTOCOL_NOTE,
        *trouble(pd.concat(part.results for part in parts.values())),
    )
    return Report("LBE on two Gaussians", tuple(table for table in tables if table.rows), notes)
