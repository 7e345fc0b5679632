"""PUe's experiments on CIFAR-10 and on Alzheimer scans, with a pretrained model's vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_count
from pucore.experiments.oracle import ORACLE
from pucore.experiments.reproduce import picture_sets, protocol
from pucore.experiments.reproduce.picture_sets import Features
from pucore.experiments.reproduce.request import Request
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.trial import run_trial
from pucore.methods.registry import METHODS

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


SETUPS = {
    "pue-cifar": PueSetup(
        "cifar-10", {"airplane": 0.72, "automobile": 0.15, "ship": 0.10, "truck": 0.03}, 0.05, 0.4
    ),
    "pue-alzheimer": PueSetup(
        "alzheimer",
        dict.fromkeys(("VeryMildDemented", "MildDemented", "ModerateDemented")),
        769 / 2561,
        0.5,
    ),
}


@dataclass(frozen=True)
class PictureRuns:
    """Each method's record for each seed, the true η of each kind, and what was run."""

    records: dict[str, list[dict[str, Any]]]
    true_eta: dict[str, float]
    features: str
    sizes: tuple[int, int, int]  # labels, training pictures and test pictures
    epochs: int | None


@dataclass(frozen=True)
class _Split:
    X: Array
    kind: Array
    y: Array


def run(request: Request, experiment: str) -> PictureRuns:
    setup, epochs = SETUPS[experiment], None
    names = protocol.chosen("method", request.methods, CNN_LINES if request.cnn else LINES)
    request.refuse_kept_only()  # before the long wait for the vectors
    if request.cnn:
        epochs = check_count("epochs", _CNN_EPOCHS if request.epochs is None else request.epochs)
        _check_device(request.device)
        request, found = replace(request, epochs=None), picture_sets.pixels(request, setup.data, 32)
    seeds = check_count("seeds", protocol.seeds_of(request, _SEEDS))
    if not request.cnn:
        found = picture_sets.vectors(request, setup.data)
    train, test = (_part(found, setup, part) for part in ("train", "test"))
    tag = found.tag + f"-epochs{epochs}" * request.cnn
    records: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for done, (seed, name) in enumerate(product(range(seeds), names), 1):
        measure = partial(_measure, setup, train, test, name, seed, epochs, request.device)
        records[name].append(request.kept(f"{experiment}-{name}-seed{seed}-{tag}", measure))
        request.progress(done, seeds * len(names))
    labeling = _sample(setup, train, test, 0).labeling
    assert labeling is not None
    eta = {kind: float(labeling.eta[train.kind == kind].mean()) for kind in setup.kinds}
    sizes = int(labeling.s.sum()), len(train.y), len(test.y)
    return PictureRuns(records, eta, found.source, sizes, epochs)


def _check_device(device: str) -> None:
    from pucore.methods.training.networks import find_device

    find_device(device)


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
    setup: PueSetup,
    train: _Split,
    test: _Split,
    name: str,
    seed: int,
    epochs: int | None,
    device: str,
) -> dict[str, Any]:
    sample, settings = _sample(setup, train, test, seed), {}
    if epochs is not None:
        from pucore.methods.training.convolutional import all_convolutional

        settings = {"module": all_convolutional(np.random.default_rng(seed)), **_CNN_TRAINING}
        settings |= {"max_iter": epochs, "device": device}
    if name == ORACLE and epochs is not None:  # with every positive labeled, uPU is supervised
        name, sample = "upu", replace(sample, s=train.y)
        settings |= {"loss": "logistic", "class_prior": train.y.mean()}
    elif name == "lbe-review":
        sample = sample.reviewed(CHECKS)
    elif name != ORACLE and METHODS[name].takes_case_control:
        sample = sample.as_case_control()
    if (fit := run_trial(name, sample, **settings)).held_out is None:
        raise InputError(f"{fit.title} failed: {fit.error}")

    def by_kind(values: Array | None) -> dict[str, float] | None:
        return (
            None
            if values is None
            else {k: float(values[test.kind == k].mean()) for k in setup.kinds}
        )

    return {
        **{score: fit.metrics[score] for score in ("accuracy", "auc")},
        "recall": by_kind(fit.held_out.p_positive > 0.5),
        "eta": by_kind(fit.held_out.propensity),
        "warned": bool(fit.warnings),
    }
