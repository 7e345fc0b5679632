"""The HockeyFight rows of the LBE paper's Table 3, with a pretrained model's vectors."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pandas as pd

from pucore._core.errors import InputError
from pucore.reports.table import Report
from pucore.reproduce import picture_sets, tables
from pucore.reproduce.request import Request


def report(request: Request) -> Report:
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
        f"Data: {picture_sets.SETS['hockeyfight'].credit}.",
    )
    return replace(report, notes=(*report.notes, *notes))
