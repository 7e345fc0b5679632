"""PUe's experiments on CIFAR-10 and on Alzheimer scans, with a pretrained model's vectors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_count
from pucore._core.wording import counted, joined
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.trial import method_title, run_trial
from pucore.methods.registry import METHODS
from pucore.metrics.estimate import Estimate
from pucore.reports.table import Cell, Report, ReportTable
from pucore.reproduce import picture_sets, protocol
from pucore.reproduce.picture_sets import SETS, Features
from pucore.reproduce.request import Request

CHECKS = 100
LINES = ("nnpu", "nnpue", "vpu", "dist-pu", "lbe-lf", "lbe-review", ORACLE)
CNN_LINES = ("nnpu", "nnpue", "dist-pu", ORACLE)
_SEEDS, _CNN_EPOCHS = 3, 60
_CNN_TRAINING = {"batch_size": 256, "learning_rate": 5e-4, "standardize": False}


@dataclass(frozen=True)
class PueSetup:
    """The positive ``kinds``, each with its share of the labels, or None if labeling is uniform.

    ``label_rate`` is the paper's number of labels over its number of training positives.
    """

    data: str
    kinds: Mapping[str, float | None]
    label_rate: float
    prior: float
    note: str


SETUPS = {
    "pue-cifar": PueSetup(
        "cifar-10",
        {"airplane": 0.72, "automobile": 0.15, "ship": 0.10, "truck": 0.03},
        0.05,
        0.4,
        "Vehicles are positive. Planes, cars, ships and trucks get 72, 15, 10 and 3% of the "
        "labels.",
    ),
    "pue-alzheimer": PueSetup(
        "alzheimer",
        dict.fromkeys(("VeryMildDemented", "MildDemented", "ModerateDemented")),
        769 / 2561,
        0.5,
        "Any stage of the disease is positive. The paper does not publish its labeling; in ours, "
        "every positive has the same chance of a label. Nothing says which scans share a patient, "
        "so the test set may flatter every method.",
    ),
}


@dataclass(frozen=True)
class _Split:
    X: Array
    kind: Array
    y: Array

    def means(self, values: Array, kinds: Iterable[str]) -> dict[str, float]:
        return {kind: float(values[self.kind == kind].mean()) for kind in kinds}


def report(request: Request, experiment: str, title: str) -> Report:
    setup = SETUPS[experiment]
    names = protocol.chosen("method", request.methods, CNN_LINES if request.cnn else LINES)
    seeds = request.seeds_or(_SEEDS)
    if request.cnn:
        from pucore.methods.training.networks import find_device

        epochs = check_count("epochs", _CNN_EPOCHS if request.epochs is None else request.epochs)
        find_device(request.device)  # a wrong one is refused before the long wait for the pixels
        found = picture_sets.pixels(request, setup.data, 32)
        tag = f"{found.tag}-epochs{epochs}"
        network = {"max_iter": epochs, "device": request.device, **_CNN_TRAINING}
        features = (
            f"Each method trains the paper's 13-layer network for {counted(epochs, 'epoch')}, "
            "by Adam on batches of 256. Dist-PU has two stages of that length."
        )
    else:
        found = picture_sets.vectors(request, setup.data)
        tag = found.tag
        network = {}
        features = (
            "The features differ from the paper's, which trains a network on the pixels. Ours are "
            f"vectors from {found.source}, and every method has its defaults. Supervised is linear."
        )
    train, test = (_part(found, setup, part) for part in ("train", "test"))
    records: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for done, (seed, name) in enumerate(product(range(seeds), names), 1):
        measure = partial(_measure, setup, train, test, name, seed, network)
        records[name].append(request.kept(f"{experiment}-{name}-seed{seed}-{tag}", measure))
        request.progress(done, seeds * len(names))

    labeling = _sample(setup, train, test, 0).labeling
    assert labeling is not None
    warned = [method_title(name) for name in names if any(r["warned"] for r in records[name])]
    notes = (
        f"Mean ± sd over {counted(seeds, 'seed')}, each with new labels. There are "
        f"{labeling.s.sum():,} labels, {len(train.y):,} training pictures and {len(test.y):,} test "
        "pictures. The paper's supplement gives no figures for this data set.",
        setup.note,
        f"Each method that can use it is given the prior {setup.prior:g}. Labeled pictures stay in "
        "the unlabeled pool, as in the paper, except for LBE, which needs a single sample.",
        features,
        f"These gave a warning in at least one fit: {joined(warned)}." if warned else "",
        f"Data: {SETS[setup.data].credit}.",
    )
    return Report(title, _tables(records, train.means(labeling.eta, setup.kinds)), notes)


def _part(found: Features, setup: PueSetup, part: str) -> _Split:
    paths = [["", "", *file.split("/")] for file in found.files]
    rows = np.array([path[-3] == part for path in paths])
    kind = np.array([path[-2] for path in paths])[rows]
    if not set(setup.kinds) < set(kind):
        raise InputError(
            f"{setup.data} needs {part}/ folders named {', '.join(setup.kinds)}, and at least one "
            f"of negatives. {picture_sets.wanted(setup.data)}"
        )
    return _Split(found.X[rows], kind, np.isin(kind, list(setup.kinds)).astype(np.int64))


def _sample(setup: PueSetup, train: _Split, test: _Split, seed: int) -> Sample:
    simulation = Simulation("uniform", 0.0, 1 - setup.label_rate)
    if all(setup.kinds.values()):
        options = {"groups": train.kind, "shares": setup.kinds}
        simulation = replace(simulation, strategy="subgroup", options=options)
    known = {"true_prior": setup.prior, "prior_for_all": True}
    sample = simulation.sample(train.X, train.y, seed, **known)
    return replace(sample, X_test=test.X, y_test=test.y, ceiling="line")


def _measure(
    setup: PueSetup, train: _Split, test: _Split, name: str, seed: int, network: dict[str, Any]
) -> dict[str, Any]:
    """``network`` holds the settings for training the paper's network, and is empty for vectors."""
    sample, settings = _sample(setup, train, test, seed), {}
    if network:
        from pucore.methods.training.convolutional import all_convolutional

        settings = {"module": all_convolutional(np.random.default_rng(seed)), **network}
    if name == ORACLE and network:  # with every positive labeled, uPU is supervised
        name, sample = "upu", replace(sample, s=train.y)
        settings |= {"loss": "logistic", "class_prior": train.y.mean()}
    elif name == "lbe-review":
        sample = sample.reviewed(CHECKS)
    elif name != ORACLE and METHODS[name].takes_case_control:
        sample = sample.as_case_control()
    if (fit := run_trial(name, sample, **settings)).held_out is None:
        raise InputError(f"{fit.title} failed: {fit.error}")
    eta = fit.held_out.propensity
    return {
        **{score: fit.metrics[score] for score in ("accuracy", "auc")},
        "recall": test.means(fit.held_out.p_positive > 0.5, setup.kinds),
        "eta": None if eta is None else test.means(eta, setup.kinds),
        "warned": bool(fit.warnings),
    }


def _tables(
    records: dict[str, list[dict[str, Any]]], true_eta: dict[str, float]
) -> tuple[ReportTable, ...]:
    """``records`` has each method's record for each seed, and ``true_eta`` is by kind."""
    kinds = tuple(true_eta)

    def by_kind(runs: list[dict[str, Any]], score: str) -> list[Cell]:
        return [replace(Estimate.of(r[score][kind] for r in runs), sd=None) for kind in kinds]

    scores: list[tuple[Cell, ...]] = []
    etas: list[tuple[Cell, ...]] = [("True", *map(Estimate, true_eta.values()))]
    for name, runs in records.items():
        method = method_title(name) + (f" ({CHECKS} checks)" if name == "lbe-review" else "")
        overall = (Estimate.of(r[score] for r in runs) for score in ("accuracy", "auc"))
        scores.append((method, *overall, *by_kind(runs, "recall")))
        etas += [(method, *by_kind(runs, "eta"))] if runs[0]["eta"] else []
    title = "Test accuracy and AUC, and the recall of each kind of positive"
    return (
        ReportTable(title, ("Method", "Accuracy", "AUC", *kinds), tuple(scores)),
        ReportTable("Mean η of each kind of positive", ("Method", *kinds), tuple(etas)),
    )
