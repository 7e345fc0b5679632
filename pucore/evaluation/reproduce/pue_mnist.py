"""PUe's Table 2: even against odd digits, with most of the labels on the digit 0."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from pucore.arrays import make_rng
from pucore.data.benchmarks import Benchmark, credit_line, load_benchmark
from pucore.data.labeling import label_positives
from pucore.errors import InputError, check_choice, check_count
from pucore.evaluation.report import Cell, Estimate, Report, Table
from pucore.evaluation.reproduce.request import Request
from pucore.methods.registry import METHODS, make_method

TRAINING_ROWS = 60_000
LABELS = 2_500
HIDDEN = (300, 300, 300, 300)
_SHARES = {0: 0.65, 2: 0.15, 4: 0.10, 6: 0.07, 8: 0.03}
_EPOCHS, _SEEDS = 4, 1
_PUBLISHED = {"propensity_penalty": 15.0, "validate": False, "propensity_floor": 0.0}


@dataclass(frozen=True)
class _Row:
    """A line of the table: a method, and the settings of each form of it that is run."""

    title: str
    method: str
    paper: Estimate | None = None
    forms: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"default": {}})


_ROWS = {
    "nnpu": _Row("nnPU", "nnpu", forms={"published": {}}),
    "nnpue": _Row(
        "nnPUe", "nnpue", Estimate(0.9245, 0.0161), {"published": _PUBLISHED, "default": {}}
    ),
    "unnormalized": _Row(
        "nnPUe without normalisation",
        "nnpue",
        Estimate(0.9095, 0.0161),
        {"published": {**_PUBLISHED, "normalize": False}, "default": {"normalize": False}},
    ),
    "lre": _Row("LRe", "nnpue", Estimate(0.8619, 0.0075), {"default": {"propensity": "logistic"}}),
    "self-pu": _Row("Self-PU", "self-pu", Estimate(0.9008, 0.0047)),
    "lbe-mlp": _Row("LBE-MLP", "lbe-mlp"),
    # With every positive labeled, uPU's risk is the supervised one.
    "oracle": _Row("Supervised", "upu", forms={"default": {"loss": "logistic"}}),
}


def run(request: Request) -> Report:
    """Train each method on MNIST's training set, and score it on the test set."""
    names = [check_choice("method", name, _ROWS) for name in request.methods or _ROWS]
    epochs = _EPOCHS if request.epochs is None else check_count("epochs", request.epochs)
    seeds = _SEEDS if request.seeds is None else check_count("seeds", request.seeds)
    mnist = load_benchmark("mnist", request.data_dir)
    if len(mnist.y) <= TRAINING_ROWS:
        raise InputError(
            f"This MNIST has {len(mnist.y):,} rows, but the experiment trains on the first "
            f"{TRAINING_ROWS:,} and tests on the rest. Use the full data set."
        )
    fits = [(name, form) for name in names for form in _ROWS[name].forms]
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
        return _ROWS[name].title, _ROWS[name].paper, *measured

    table = Table(
        "Test accuracy on MNIST" + (", mean ± sd over seeds" if seeds > 1 else ""),
        ("Method", "Paper", "As published", "Default"),
        tuple(map(cells, names)),
        digits=4,
    )
    return Report("PUe's Table 2", (table,), _notes(epochs, seeds))


def _measure(mnist: Benchmark, name: str, form: str, epochs: int, seed: int) -> dict[str, Any]:
    from torch import nn

    from pucore.methods.networks import make_mlp

    assert mnist.digit is not None
    pixels, even = mnist.X / 255, 1 - mnist.digit % 2
    X, y, digit = (values[:TRAINING_ROWS] for values in (pixels, even, mnist.digit))
    rng = make_rng(seed)
    pi = 1 - LABELS / y.sum()
    s = label_positives(X, y, "subgroup", pi=pi, groups=digit, shares=_SHARES, random_state=rng).s
    row, prior = _ROWS[name], 0.5
    network = partial(make_mlp, X.shape[1], HIDDEN, rng, nn.ReLU, batch_norm=True)
    settings = {"max_iter": epochs, "batch_size": 256, "standardize": False, **row.forms[form]}
    if name == "oracle":
        s, prior = y, y.mean()
        settings |= {"module": network()}
    elif METHODS[row.method].takes_case_control:  # as in the paper, labeled rows stay in the pool
        X, s = np.vstack([X[s == 1], X]), np.repeat([1, 0], [s.sum(), len(X)])
        settings |= {"module": network(), "case_control": True}
    else:
        settings |= {"h_module": network(), "eta_module": network()}
    model = make_method(row.method, class_prior=prior, random_state=rng, **settings).fit(X, s)
    return {"accuracy": model.score(pixels[TRAINING_ROWS:], even[TRAINING_ROWS:])}


def _notes(epochs: int, seeds: int) -> tuple[str, ...]:
    return (
        f"Epochs for each network: {epochs} (the paper trains for about 60). Seeds: {seeds}; each "
        "draws new labels and new weights.",
        f"Even digits are positive. The {LABELS:,} labels go to 0, 2, 4, 6 and 8 in shares of 65, "
        f"15, 10, 7 and 3%; all {TRAINING_ROWS:,} training images are the unlabeled pool. Every "
        "method is given the prior 0.5. LBE-MLP needs a single sample, so its labeled rows leave "
        "the pool.",
        "Every network is 784-300-300-300-300-1, with batch normalisation and ReLU, trained by "
        "Adam on batches of 256.",
        "PUe and Self-PU are reconstructions. As published, PUe's propensity network has a penalty "
        "of 15; by default it has a weak one, is stopped on held-out labels, and has a floor. The "
        "paper's anchor method is not defined in its supplement, and is not run.",
        credit_line(["mnist"]),
    )
