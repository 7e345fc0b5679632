"""Our methods on SwissProt, beside the LBE paper's figures."""

import numpy as np

from pucore.experiments.reproduce.request import Request
from pucore.experiments.reproduce.swissprot import FOLDS, run
from pucore.experiments.trial import method_title
from pucore.metrics.estimate import Estimate
from pucore.reports.table import Cell, Report, ReportTable

PAPER = {"upu": 0.9256, "nnpu": 0.9450, "pusb": 0.9216, "pwe": 0.9436}
PAPER |= {"lbe-lf": 0.9477, "lbe-mlp": 0.9581}


def report(request: Request) -> Report:
    rows: list[tuple[Cell, ...]] = []
    for name, runs in run(request).items():
        accuracy, ap = (Estimate.of(each[score] for each in runs) for score in ("accuracy", "ap"))
        counts = (f"{np.mean([each[n] for each in runs]):.0f}" for n in ("found", "alarms"))
        paper = Estimate(PAPER[name]) if name in PAPER else None
        rows.append((method_title(name), paper, accuracy, *counts, ap))
    columns = ("Method", "Paper", "Ours", "Hidden positives found", "False alarms", "AP")
    notes = (
        f"Each unlabeled record is scored by a model that did not see it ({FOLDS} folds), and h "
        "above ½ counts as positive. The paper does not describe its test set.",
        "The features differ. The paper has counts of 78,894 words, and a hidden layer of 300. "
        "Ours are TF-IDF weights of the words that recur in the training fold, and every method "
        "has its defaults. Those that need the class prior get the true one; LBE does not.",
        "Data: SwissProt and TCDB records, gathered by Charles Elkan and Keith Noto.",
    )
    table = ReportTable("Accuracy on the unlabeled records", columns, tuple(rows), digits=4)
    return Report("LBE's Table 3: SwissProt", (table,), notes)
