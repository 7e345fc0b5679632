"""The LBE paper's synthetic figures: two Gaussians, 1,000 rows, π = 0.6."""

from dataclasses import dataclass

import pandas as pd

from pucore._core.wording import counted
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep import Protocol, Sweep
from pucore.experiments.trial import method_title
from pucore.methods.registry import METHODS
from pucore.metrics.estimate import Estimate
from pucore.reports.sweep import trouble
from pucore.reports.table import Cell, Report, ReportTable
from pucore.reproduce import protocol
from pucore.reproduce.protocol import FORMS, PROTOCOL_NOTE, estimate
from pucore.reproduce.request import Request

_LINEAR = ("upu", "nnpu", "ldce", "pusb", "pwe", "lbe-lf")


@dataclass(frozen=True)
class PaperFigure:
    """A figure's setting and methods, and the accuracies that the paper's text gives for it."""

    title: str
    strategy: str
    variance: float
    methods: tuple[str, ...]
    paper: dict[str, float]


FIGURES = {
    "2": PaperFigure("Figure 2", "confident", 1.0, _LINEAR, {"lbe-lf": 1.0}),
    "3": PaperFigure("Figure 3", "boundary", 1.0, _LINEAR, {"lbe-lf": 1.0}),
    "4a": PaperFigure("Figure 4, top", "confident", 1.0, ("lbe-mlp",), {}),
    "4b": PaperFigure("Figure 4, bottom", "boundary", 1.0, ("lbe-mlp",), {}),
    "s1": PaperFigure("Supplement 1", "confident", 1.7, _LINEAR, {"lbe-lf": 0.977}),
    "s2": PaperFigure("Supplement 2", "boundary", 1.7, _LINEAR, {"lbe-lf": 0.977}),
    "s3": PaperFigure("Supplement 3", "sideways", 1.0, _LINEAR, {"pusb": 0.942, "lbe-lf": 0.995}),
}


def report(request: Request) -> Report:
    """Run each of ``FIGURES`` that has a wanted method."""
    protocol.chosen("data set", request.datasets, ["gaussians"])
    wanted = protocol.chosen("method", request.methods, protocol.PUBLISHED)
    seeds = request.seeds_or(10)
    methods = {key: [m for m in figure.methods if m in wanted] for key, figure in FIGURES.items()}
    parts = {
        key: Sweep(
            strategies=(figure.strategy,),
            kappas=(protocol.KAPPA,),
            pis=(0.6,),
            seeds=seeds,
            methods=protocol.with_oracle(map(protocol.forms, methods[key])),
            protocol=Protocol(variance=figure.variance),
        )
        for key, figure in FIGURES.items()
        if methods[key]
    }
    results = protocol.run_parts(request, {f"gaussians-{key}": s for key, s in parts.items()})
    accuracy: list[tuple[Cell, ...]] = []
    eta: list[tuple[Cell, ...]] = []
    for key, runs in zip(parts, results.values(), strict=True):
        figure = FIGURES[key]
        ceiling = estimate(runs, ORACLE)
        for method in methods[key]:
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
        f"Ours are mean ± sd over {counted(seeds, 'seed')}, on fresh test rows, with π = 0.6. "
        "The paper's are from one sample, and only those stated in its text are shown.",
        PROTOCOL_NOTE,
        *trouble(pd.concat(results.values())),
    )
    return Report("LBE on two Gaussians", tuple(table for table in tables if table.rows), notes)
