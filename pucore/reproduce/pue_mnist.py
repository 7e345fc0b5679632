"""PUe's Table 2: even against odd digits, with most of the labels on the digit 0."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from pucore._core.arrays import make_rng
from pucore._core.errors import InputError, check_choice, check_count
from pucore.data.benchmarks import Benchmark, credit_line, load_benchmark
from pucore.experiments.knowledge import Knowledge
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.trial import fit_method, score_fit
from pucore.methods.pglin import PGlinClassifier
from pucore.methods.registry import METHODS
from pucore.metrics.estimate import Estimate
from pucore.reports.table import Cell, Report, ReportTable
from pucore.reproduce.request import Request

TRAINING_ROWS = 60_000
LABELS = 2_500
WIDTHS = (300, 300, 300, 300)
_SHARES = {0: 0.65, 2: 0.15, 4: 0.10, 6: 0.07, 8: 0.03}
_EPOCHS = 4
_PUBLISHED = {"propensity_penalty": 15.0, "validate": False, "propensity_floor": 0.0}


@dataclass(frozen=True)
class _Line:
    """A line of the table: a method, and the settings of each form of it that is run."""

    title: str
    method: str
    paper: Estimate | None = None
    forms: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"default": {}})


LINES = {
    "nnpu": _Line("nnPU", "nnpu", forms={"published": {}}),
    "nnpue": _Line(
        "nnPUe", "nnpue", Estimate(0.9245, 0.0161), {"published": _PUBLISHED, "default": {}}
    ),
    "unnormalized": _Line(
        "nnPUe without normalisation",
        "nnpue",
        Estimate(0.9095, 0.0161),
        {"published": {**_PUBLISHED, "normalize": False}, "default": {"normalize": False}},
    ),
    "lre": _Line("LRe", "nnpue", Estimate(0.8619, 0.0075), {"default": {"propensity": "logistic"}}),
    "self-pu": _Line("Self-PU", "self-pu", Estimate(0.9008, 0.0047)),
    "anchor": _Line(
        "anchor (ours is a stand-in)",
        "nnpue",
        Estimate(0.8822, 0.0095),
        {"default": {"propensity": PGlinClassifier()}},
    ),
    "lbe-mlp": _Line("LBE-MLP", "lbe-mlp"),
    # With every positive labeled, uPU's risk is the supervised one.
    ORACLE: _Line("Supervised", "upu", forms={"default": {"loss": "logistic"}}),
}


def report(request: Request) -> Report:
    """Train each method on MNIST's training set, and score it on the test set."""
    names = [check_choice("method", name, LINES) for name in request.methods or LINES]
    epochs = _EPOCHS if request.epochs is None else check_count("epochs", request.epochs)
    seeds = request.seeds_or(1)
    mnist = load_benchmark("mnist", request.data_dir)
    if len(mnist.y) <= TRAINING_ROWS:
        raise InputError(
            f"This MNIST has {len(mnist.y):,} rows, but the experiment trains on the first "
            f"{TRAINING_ROWS:,} and tests on the rest. Use the full data set."
        )
    fits = [(name, form) for name in names for form in LINES[name].forms]
    scores: dict[tuple[str, str], list[float]] = {fit: [] for fit in fits}
    for done, (seed, (name, form)) in enumerate(product(range(seeds), fits), 1):
        record = request.kept(
            f"pue-mnist-{name}-{form}-seed{seed}-epochs{epochs}",
            partial(_measure, mnist, name, form, epochs, seed),
        )
        scores[name, form].append(record["accuracy"])
        request.progress(done, seeds * len(fits))

    def cells(name: str) -> tuple[Cell, ...]:
        ours = (scores.get((name, form)) for form in ("published", "default"))
        measured = (Estimate.of(found) if found else None for found in ours)
        return LINES[name].title, LINES[name].paper, *measured

    table = ReportTable(
        "Test accuracy on MNIST" + (", mean ± sd over seeds" if seeds > 1 else ""),
        ("Method", "Paper", "As published", "Default"),
        tuple(map(cells, dict.fromkeys(names))),
        digits=4,
    )
    notes = (
        f"Epochs for each network: {epochs} (the paper trains for about 60). Seeds: {seeds}; each "
        "draws new labels and new weights.",
        f"Even digits are positive. The {LABELS:,} labels go to 0, 2, 4, 6 and 8 in shares of 65, "
        f"15, 10, 7 and 3%; all {TRAINING_ROWS:,} training images are the unlabeled pool. Every "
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
    return Report("PUe's Table 2", (table,), notes)


def _measure(mnist: Benchmark, name: str, form: str, epochs: int, seed: int) -> dict[str, Any]:
    from torch import nn

    from pucore.methods.training.networks import make_mlp

    line, rng = LINES[name], make_rng(seed)
    sample = _sample(mnist, name, rng)
    settings = {"max_iter": epochs, "batch_size": 256, "standardize": False, **line.forms[form]}
    for module in ("h_module", "eta_module") if name == "lbe-mlp" else ("module",):
        settings[module] = make_mlp(mnist.X.shape[1], WIDTHS, rng, nn.ReLU, batch_norm=True)
    return {"accuracy": score_fit(fit_method(line.method, sample, **settings), sample).accuracy}


def _sample(mnist: Benchmark, name: str, rng: np.random.Generator) -> Sample:
    assert mnist.digit is not None
    pixels, even = mnist.X / 255, 1 - mnist.digit % 2
    X, y, digit = (values[:TRAINING_ROWS] for values in (pixels, even, mnist.digit))
    options = {"groups": digit, "shares": _SHARES}
    simulation = Simulation("subgroup", 0.0, 1 - LABELS / y.sum(), options=options)
    s, knowledge = simulation.sample(X, y, rng).s, Knowledge(class_prior=0.5)
    if name == ORACLE:
        s, knowledge = y, Knowledge(class_prior=y.mean())
    X_test, y_test = pixels[TRAINING_ROWS:], even[TRAINING_ROWS:]
    sample = Sample(X=X, s=s, knowledge=knowledge, seed=rng, X_test=X_test, y_test=y_test)
    pooled = name not in (ORACLE, "anchor") and METHODS[LINES[name].method].takes_case_control
    # The paper keeps the labeled rows in the unlabeled pool. PGlin needs a single sample.
    return sample.as_case_control() if pooled else sample
