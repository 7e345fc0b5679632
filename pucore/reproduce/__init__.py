"""Reruns the experiments of the LBE and PUe papers, and sets our figures beside theirs.

Each experiment is one file, whose ``report`` runs it and returns its tables. ``request`` says how
much to run, ``protocol`` holds what LBE's experiments share, and ``picture_sets`` loads pictures.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from pucore._core.errors import InputError, check_choice
from pucore.reports.table import Report, lbe_note
from pucore.reproduce import (
    constant_eta,
    gaussians,
    hockeyfight,
    pue_mnist,
    pue_pictures,
    swissprot,
    tables,
)
from pucore.reproduce.request import Request

EXPERIMENTS: Mapping[str, str] = {
    "gaussians": "LBE's Figures 2 to 4, and the three of its supplement",
    "uci": "LBE's Table 2: six UCI tables",
    "usps": "the USPS rows of LBE's Table 3",
    "hockeyfight": "the HockeyFight rows of LBE's Table 3",
    "swissprot": "the SwissProt row of LBE's Table 3",
    "constant-eta": "Table 1 of LBE's supplement: a constant η",
    "pue-mnist": "PUe's Table 2: MNIST with biased labels",
    "pue-cifar": "PUe's CIFAR-10: vehicles, with most labels on planes",
    "pue-alzheimer": "PUe's Alzheimer scans",
}
_REPORTS: Mapping[str, Callable[[Request], Report]] = {
    "gaussians": gaussians.report,
    "uci": partial(tables.report, name="uci", title=EXPERIMENTS["uci"]),
    "usps": partial(tables.report, name="usps", title="LBE's Table 3: USPS"),
    "swissprot": swissprot.report,
    "constant-eta": constant_eta.report,
    "pue-mnist": pue_mnist.report,
    "hockeyfight": hockeyfight.report,
    **{
        name: partial(pue_pictures.report, experiment=name, title=EXPERIMENTS[name])
        for name in pue_pictures.SETUPS
    },
}


def reproduce(experiment: str, request: Request) -> Report:
    """Run one of ``EXPERIMENTS``, and set our figures beside the paper's."""
    if (request.cnn and experiment != "pue-cifar") or (request.device != "cpu" and not request.cnn):
        raise InputError("Only pue-cifar takes --cnn, and only --cnn takes a --device.")
    if request.epochs is not None and not (request.cnn or experiment == "pue-mnist"):
        raise InputError(
            "Only pue-mnist, or pue-cifar with --cnn, takes a number of epochs. Leave it out."
        )
    if request.kept_only and experiment in ("swissprot", "pue-mnist", *pue_pictures.SETUPS):
        raise InputError("Only LBE's experiments take --kept-only. Leave it out.")
    report = _REPORTS[check_choice("experiment", experiment, EXPERIMENTS)](request)
    # By default every experiment runs LBE, unless it trains the network of PUe.
    note = lbe_note(request.methods or ([] if request.cnn else ["lbe-lf"]))
    return replace(report, notes=(*report.notes, note))
