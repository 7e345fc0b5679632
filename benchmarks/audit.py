"""What an audit's intervals are worth, with 150 checks, on NHANES and the wide protocol.

``--data`` is a folder with ``benchmarks/``, ``tables/``, ``messy/`` and ``natural/`` in it.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from benchmarks import wide_cases as cases
from benchmarks.lbe_accuracy import each, run_parts, show
from benchmarks.wide_cases import WideCase
from pucore._core.arrays import Array
from pucore._core.scaling import Scaler
from pucore.data.examples import scored_patients
from pucore.review.audit.estimates import GAPS, estimate
from pucore.review.audit.figures import AuditedRows
from pucore.review.audit.forecast import forecast_widths
from pucore.review.sampling import next_round
from pucore.review.strata import random_order
from pucore.review.view import Review

CHECKS = 150
_FIGURES = ("auc", "average_precision", "precision", "recall", "label_rate", "group_recall", *GAPS)


def suites(options: argparse.Namespace) -> Iterator[tuple[str, Iterable[WideCase]]]:
    yield "13 tables", cases.wide_cases(cases.tuning_tables(options.data))
    yield "Set aside", cases.wide_cases(cases.held_out_tables(options.data))
    for condition in ("diabetes", "kidney"):
        yield condition, cases.nhanes_cases(options.data, condition, options.seeds)


def _review(case: WideCase, aim: Array | None = None) -> Review:
    blank = Review(case.s == 1, case.s == 0)
    order = partial(random_order, case.X, blank.rows, case.seed, None, aim=aim)
    sample = next_round(blank, CHECKS, 0, order)
    return sample.answered(case.y[sample.rows])


def _audited(case: WideCase, score: Array, *codes: Array) -> AuditedRows:
    """The top quarter of the scores is flagged, and each value of a code is a group."""
    groups = np.column_stack([code == value for code in codes for value in np.unique(code)])
    return AuditedRows(
        case.s == 1, np.ones(len(score)), groups, score, score > np.quantile(score, 0.75)
    )


def _one(case: WideCase) -> dict[str, Any]:
    """The good score is a model of the labels, and the bad one is mostly noise.

    The small group is the top sixth of a random column. Groups made by lot have no true gap.
    """
    rng, Z = np.random.default_rng(case.seed + 1), Scaler.fit(case.X)(case.X)
    good = cross_val_predict(LogisticRegression(), Z, case.s, cv=3, method="decision_function")
    bad = 0.3 * good / good.std() + rng.normal(size=len(good))
    column = Z[:, rng.integers(Z.shape[1])] + 1e-6 * rng.normal(size=len(Z))
    small = column > np.quantile(column, 5 / 6)
    review, found = _review(case), dict[str, Any]()
    for kind, score in {"bad": bad, "good": good}.items():
        rows = _audited(case, score, small)
        ranges = estimate(rows, review, case.seed)
        truth, on_labels = rows.figures(case.y[None]), rows.figures(case.s[None])
        for name in _FIGURES:
            (_, low, high), true = ranges[name], truth[name][0]
            covers = (low - 1e-9 <= true) & (true <= high + 1e-9)
            found[f"Covers {name}, {kind} score"] = np.mean(covers | np.isnan(true))
    for name in ("precision", "recall"):
        theirs, ours = (
            abs(value - truth[name][0]) for value in (on_labels[name][0], ranges[name][0])
        )
        if theirs > 0.1:
            found |= {f"Error of {name} on labels": theirs, f"Error of {name}": ours}

    by_lot = _audited(case, good, rng.integers(2, size=len(Z)), rng.integers(4, size=len(Z)))
    gaps = np.hstack([estimate(by_lot, review, case.seed)[name] for name in GAPS])
    found["A gap is declared among six groups made by lot"] = np.any(gaps[1] * gaps[2] > 0)

    aimed = estimate(rows, _review(case, small), case.seed)
    low, high = aimed["label_rate_gap"][1:, 1]
    found["Aimed: covers the gap"] = not (
        high < truth["label_rate_gap"][0, 1] or truth["label_rate_gap"][0, 1] < low
    )
    found["Aimed: covers precision"] = (
        aimed["precision"][1] - 1e-9 <= truth["precision"][0] <= aimed["precision"][2] + 1e-9
    )
    found["Aimed: the gap's width"] = high - low
    found["Ordinary: the gap's width"] = np.ptp(ranges["label_rate_gap"][1:, 1])

    hidden = np.sum(case.y - case.s)
    widths = forecast_widths(rows, case.s == 0, hidden, [CHECKS], None)
    for name in ("precision", "recall", "label_rate_gap"):
        came, said = np.ravel(np.ptp(ranges[name][1:], axis=0))[-1], np.ravel(widths[name])[-1]
        found[f"Forecast of {name} within 1.3×"] = said / 1.3 <= came <= 1.3 * said
    return found


def accuracy(options: argparse.Namespace) -> None:
    means = {}
    for title, problems in suites(options):
        enough = (case for case in problems if case.s.sum() >= 10)
        runs = each(_one, enough).astype(float)
        means[f"{title} ({len(runs)})"] = runs.mean()
    show(f"Audits with {CHECKS} checks", pd.DataFrame(means).rename_axis("Measure"))


_TIMED = """
import resource, sys, time, pucore
table = pucore.read_table(sys.argv[1])
start = time.process_time()
example = pucore.EXAMPLES["fair"]
repr(pucore.audit(table, **example.settings, **example.audited, review=sys.argv[2]))
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""


def scale(options: argparse.Namespace) -> None:
    measured = {}
    with tempfile.TemporaryDirectory() as folder:
        table, sheet = Path(folder, "table.csv"), Path(folder, "sheet.csv")
        for rows in (100_000, 1_000_000):
            scored_patients(rows).to_csv(table, index=False)
            sheet.unlink(missing_ok=True)
            question = "--label diagnosed --positive yes --truth has_diabetes --rows 150"
            draw = [
                sys.executable,
                "-c",
                "from pucore.cli import main; main()",
                "review",
                str(table),
            ]
            subprocess.run(
                [*draw, *question.split(), "--out", sheet], check=True, capture_output=True
            )
            printed = subprocess.check_output(
                [sys.executable, "-c", _TIMED, table, sheet], text=True
            )
            measured[f"{rows:,} rows"] = list(map(float, printed.split()))
    show("An audit", pd.DataFrame(measured, ["CPU seconds", "Peak MB"]).rename_axis("Measure"))


if __name__ == "__main__":
    run_parts(__doc__, accuracy, scale)
