"""The LBE paper's SwissProt row: protein records, labeled by the curators of another database."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_files
from sklearn.feature_extraction.text import TfidfTransformer

from pucore._core.arrays import Array, Matrix
from pucore._core.errors import InputError
from pucore._core.folds import held_out_masks
from pucore.experiments.knowledge import Knowledge
from pucore.experiments.sample import Sample
from pucore.experiments.trial import method_title, run_trial
from pucore.metrics.estimate import Estimate
from pucore.metrics.supervised import ranking_metrics
from pucore.reports.table import Cell, Report, ReportTable
from pucore.reproduce import protocol
from pucore.reproduce.request import Request

FOLDS = 5
METHODS = ("naive", "elkan-noto", "forest", "upu", "nnpu", "pusb", "pwe", "lbe-lf", "lbe-mlp")
PAPER = {"upu": 0.9256, "nnpu": 0.9450, "pusb": 0.9216, "pwe": 0.9436}
PAPER |= {"lbe-lf": 0.9477, "lbe-mlp": 0.9581}
_WANTED = (
    "Pass --data-dir a folder, or its parent, that holds Elkan and Noto's records as word counts "
    "in SVMlight form: P.gz (labeled), Q.gz (hidden positives) and N.gz (negatives)."
)


def _load(data_dir: Path | None) -> tuple[Matrix, Array, Array]:
    """Word counts, labels and true classes."""
    inner = (".", "swissprot", "natural/swissprot")
    folders = [data_dir.expanduser() / name for name in inner] if data_dir else []
    for files in ([f / f"{p}{end}" for p in "PQN"] for f in folders for end in (".gz", "")):
        if all(file.is_file() for file in files):
            try:
                parts = load_svmlight_files(list(map(str, files)))[::2]
            except (EOFError, OSError, ValueError) as error:
                raise InputError(
                    f"The files in {files[0].parent} are damaged. {_WANTED}"
                ) from error
            sizes = [part.shape[0] for part in parts]
            counts = sparse.csr_array(sparse.vstack(parts))
            return counts, np.repeat([1, 0, 0], sizes), np.repeat([1, 1, 0], sizes)
    raise InputError(f"SwissProt is not downloaded for you. {_WANTED}")


def _measure(counts: Matrix, s: Array, y: Array, name: str, seed: int) -> dict[str, Any]:
    """A method's held-out scores on the unlabeled records."""
    folds = []
    for test in held_out_masks(s, FOLDS, np.random.default_rng(seed)):
        words = np.flatnonzero((counts[~test] > 0).sum(axis=0) > 1)
        train, held = (counts[rows][:, words] for rows in (~test, test & (s == 0)))
        weigh = TfidfTransformer(sublinear_tf=True).fit(train).transform
        known = Knowledge(true_prior=float(y[~test].mean()))
        sample = Sample(X=weigh(train), s=s[~test], knowledge=known, seed=seed, X_test=weigh(held))
        if (scores := run_trial(name, sample).held_out) is None:
            return dict.fromkeys(("accuracy", "found", "alarms", "ap"), np.nan)
        folds.append((y[test & (s == 0)] == 1, scores.p_positive > 0.5, scores.chance))
    truth, called, chance = map(np.concatenate, zip(*folds, strict=True))
    return {
        "accuracy": float(np.mean(called == truth)),
        "found": int(np.sum(called & truth)),
        "alarms": int(np.sum(called & ~truth)),
        "ap": ranking_metrics(truth, chance, np.ones(len(truth)))[0],
    }


def report(request: Request) -> Report:
    counts, s, y = _load(request.data_dir)
    names = protocol.chosen("method", request.methods, METHODS)
    seeds = request.seeds_or(1)
    rows: list[tuple[Cell, ...]] = []
    for name in names:
        runs = []
        for seed in range(seeds):
            measure = partial(_measure, counts, s, y, name, seed)
            runs.append(request.kept(f"swissprot-{name}-{seed}", measure))
            request.progress(FOLDS * (len(rows) * seeds + len(runs)), FOLDS * len(names) * seeds)
        accuracy, ap = (Estimate.of(each[score] for each in runs) for score in ("accuracy", "ap"))
        called = (f"{np.mean([each[n] for each in runs]):.0f}" for n in ("found", "alarms"))
        paper = Estimate(PAPER[name]) if name in PAPER else None
        rows.append((method_title(name), paper, accuracy, *called, ap))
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
