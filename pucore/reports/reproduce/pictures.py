"""The experiments on pictures and clips: LBE's HockeyFight, and PUe's CIFAR-10 and Alzheimer."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from pucore._core.errors import InputError
from pucore._core.wording import counted, joined
from pucore.experiments.reproduce import picture_sets, pue_pictures
from pucore.experiments.reproduce.picture_sets import SETS
from pucore.experiments.reproduce.pue_pictures import CHECKS, SETUPS, PictureRuns
from pucore.experiments.reproduce.request import Request
from pucore.experiments.trial import method_title
from pucore.metrics.estimate import Estimate
from pucore.reports.reproduce import tables
from pucore.reports.table import Cell, Report, ReportTable

_LABELING = {
    "pue-cifar": "Vehicles are positive. Planes, cars, ships and trucks get 72, 15, 10 and 3% of "
    "the labels.",
    "pue-alzheimer": "Any stage of the disease is positive. The paper does not publish its "
    "labeling; in ours, every positive has the same chance of a label. Nothing says which scans "
    "share a patient, so the test set may flatter every method.",
}


def hockeyfight(request: Request) -> Report:
    """The clips' vectors become a table like the paper's others."""
    found = picture_sets.vectors(request, "hockeyfight")
    starts = [PurePosixPath(file).name[:2].lower() for file in found.files]
    if set(starts) != {"fi", "no"}:
        raise InputError(f"The clips have other names. {picture_sets.wanted('hockeyfight')}")
    with TemporaryDirectory() as folder:
        frame = pd.DataFrame(found.X).assign(y=[int(start == "fi") for start in starts])
        frame.to_csv(Path(folder, "hockeyfight.csv"), index=False)
        title = "LBE's Table 3: HockeyFight"
        kept = request.results_dir and request.results_dir / f"hockeyfight-{found.tag}"
        report = tables.report(
            replace(request, data_dir=Path(folder), results_dir=kept), "hockeyfight", title
        )
    notes = (
        "The features differ from the paper's, which are histograms of 100 visual words of motion. "
        f"Ours are vectors from {found.source}, averaged over four frames. Nothing says which "
        "clips share a game, so random folds may flatter every method.",
        f"Data: {SETS['hockeyfight'].credit}.",
    )
    return replace(report, notes=(*report.notes, *notes))


def pue(request: Request, experiment: str, title: str) -> Report:
    done = pue_pictures.run(request, experiment)
    kinds = tuple(SETUPS[experiment].kinds)

    def by_kind(records: list[dict[str, Any]], score: str) -> list[Cell]:
        return [replace(Estimate.of(r[score][kind] for r in records), sd=None) for kind in kinds]

    scores: list[tuple[Cell, ...]] = []
    etas: list[tuple[Cell, ...]] = [("True", *(Estimate(done.true_eta[kind]) for kind in kinds))]
    for name, records in done.records.items():
        method = method_title(name) + f" ({CHECKS} checks)" * (name == "lbe-review")
        overall = (Estimate.of(r[score] for r in records) for score in ("accuracy", "auc"))
        scores.append((method, *overall, *by_kind(records, "recall")))
        etas += [(method, *by_kind(records, "eta"))] if records[0]["eta"] else []
    parts = (
        ReportTable(
            "Test accuracy and AUC, and the recall of each kind of positive",
            ("Method", "Accuracy", "AUC", *kinds),
            tuple(scores),
        ),
        ReportTable("Mean η of each kind of positive", ("Method", *kinds), tuple(etas)),
    )
    return Report(title, parts, _pue_notes(experiment, done))


def _pue_notes(experiment: str, done: PictureRuns) -> tuple[str, ...]:
    setup, (labels, train, test) = SETUPS[experiment], done.sizes
    features = (
        "The features differ from the paper's, which trains a network on the pixels. Ours are "
        f"vectors from {done.features}, and every method has its defaults. Supervised is linear."
    )
    if done.epochs is not None:
        features = (
            f"Each method trains the paper's 13-layer network for {counted(done.epochs, 'epoch')}, "
            "by Adam on batches of 256. Dist-PU has two stages of that length."
        )
    seeds = len(next(iter(done.records.values())))
    warned = [
        method_title(n) for n, found in done.records.items() if any(r["warned"] for r in found)
    ]
    return (
        f"Mean ± sd over {counted(seeds, 'seed')}, each with new labels. There are {labels:,} "
        f"labels, {train:,} training pictures and {test:,} test pictures. The paper's supplement "
        "gives no figures for this data set.",
        _LABELING[experiment],
        f"Each method that can use it is given the prior {setup.prior:g}. Labeled pictures stay in "
        "the unlabeled pool, as in the paper, except for LBE, which needs a single sample.",
        features,
        f"These gave a warning in at least one fit: {joined(warned)}." * bool(warned),
        f"Data: {SETS[setup.data].credit}.",
    )
