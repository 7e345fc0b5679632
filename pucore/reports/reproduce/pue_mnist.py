"""PUe's Table 2, with our figures beside it."""

from pucore.data.benchmarks import credit_line
from pucore.experiments.reproduce import pue_mnist
from pucore.experiments.reproduce.pue_mnist import LINES
from pucore.experiments.reproduce.request import Request
from pucore.metrics.estimate import Estimate
from pucore.reports.table import Cell, Report, ReportTable


def report(request: Request) -> Report:
    done = pue_mnist.run(request)
    scores, epochs, seeds = done.accuracy, done.epochs, done.seeds
    names = dict.fromkeys(name for name, _ in scores)

    def cells(name: str) -> tuple[Cell, ...]:
        ours = (scores.get((name, form)) for form in ("published", "default"))
        measured = (Estimate.of(found) if found else None for found in ours)
        return LINES[name].title, LINES[name].paper, *measured

    table = ReportTable(
        "Test accuracy on MNIST" + (", mean ± sd over seeds" if seeds > 1 else ""),
        ("Method", "Paper", "As published", "Default"),
        tuple(map(cells, names)),
        digits=4,
    )
    return Report("PUe's Table 2", (table,), _notes(epochs, seeds))


def _notes(epochs: int, seeds: int) -> tuple[str, ...]:
    labels, rows = pue_mnist.LABELS, pue_mnist.TRAINING_ROWS
    return (
        f"Epochs for each network: {epochs} (the paper trains for about 60). Seeds: {seeds}; each "
        "draws new labels and new weights.",
        f"Even digits are positive. The {labels:,} labels go to 0, 2, 4, 6 and 8 in shares of 65, "
        f"15, 10, 7 and 3%; all {rows:,} training images are the unlabeled pool. Every "
        "method is given the prior 0.5. LBE-MLP and PGlin need a single sample, so their labeled "
        "rows leave the pool.",
        "Every network is 784-300-300-300-300-1, with batch normalisation and ReLU, trained by "
        "Adam on batches of 256.",
        "PUe and Self-PU are reconstructions. As published, PUe's propensity network has a penalty "
        "of 15; by default it has a weak one, is stopped on held-out labels, and has a floor. The "
        "paper's anchor method is not defined in its supplement. Its row holds our nearest method, "
        "nnPUe with PGlin's η, and is no reproduction.",
        credit_line(["mnist"]),
    )
