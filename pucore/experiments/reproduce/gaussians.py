"""The LBE paper's synthetic figures: two Gaussians, 1,000 rows, π = 0.6."""

from dataclasses import dataclass

from pucore.experiments.reproduce import protocol
from pucore.experiments.reproduce.request import Request
from pucore.experiments.sweep import Protocol, Sweep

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


def run(request: Request) -> dict[str, protocol.Runs]:
    """The runs behind each of ``FIGURES`` that has a wanted method."""
    protocol.chosen("data set", request.datasets, ["gaussians"])
    wanted = protocol.chosen("method", request.methods, protocol.PUBLISHED)
    seeds = protocol.seeds_of(request, 10)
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
    return {
        key: protocol.Runs(found, ("gaussians",), tuple(methods[key]), seeds)
        for key, found in zip(parts, results.values(), strict=True)
    }
