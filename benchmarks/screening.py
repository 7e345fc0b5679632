"""How few checks screening needs to find the positives and to stop, and whether it stops too soon.

``--data`` is a folder with ``benchmarks/``, ``tables/``, ``messy/`` and ``screening/`` in it. The
part ``papers`` needs the ``peers`` extra.
"""

import argparse
import time
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import pucore
from benchmarks import wide_cases
from benchmarks.lbe_accuracy import each, run_parts, show
from benchmarks.screening_cases import (
    TUNING,
    Papers,
    asreview_order,
    hypergeometric_stop,
    literature,
)
from benchmarks.tables import make_rows
from benchmarks.wide_cases import WideCase
from pucore._core.arrays import Array
from pucore.review.stopping import is_supported

_SHARES, _RECALL = (0.8, 0.95), 0.95
_ROWS_ASKED, _PAPERS_ASKED = 20, 10


def _screened(
    case: WideCase | Papers,
    recall: float | None,
    share: float = 1,
    errors: list[float] | None = None,
) -> Array:
    """The classes in the order asked, until it is done or, with no recall, has found a share.

    ``errors`` gets each round's estimate of those left over the truth; NaN if it is not shown.
    """
    screening, found = pucore.Screening(case.X, case.s, recall, case.seed), list[int]()
    hidden = case.y[case.s == 0].sum()
    while not screening.done and (recall or sum(found) < share * hidden):
        rows = screening.ask(_PAPERS_ASKED if isinstance(case, Papers) else _ROWS_ASKED)
        screening.tell(rows, case.y[rows])
        found += case.y[rows].tolist()
        if errors is not None:
            shown = is_supported(screening.review, left := screening.remaining)
            errors.append((left.estimate + 1) / (hidden - sum(found) + 1) if shown else np.nan)
    return np.array(found)


def _checks(name: str, found: Array, case: WideCase | Papers) -> dict[str, float]:
    """The share of the unlabeled rows checked until each share of the hidden ones was found."""
    hidden, rows = case.y[case.s == 0].sum(), np.sum(case.s == 0)
    return {
        f"{name}, {share:.0%}": (np.searchsorted(np.cumsum(found), share * hidden - 1e-9) + 1)
        / rows
        for share in _SHARES
    }


def _found_in_table(case: WideCase) -> dict[str, Any]:
    left = case.s == 0
    ranked = case.y[left][np.argsort(-wide_cases.reference_forest(case)[left], kind="stable")]
    ours = _screened(case, None, max(_SHARES))
    return _checks("pucore", ours, case) | _checks("Reference forest", ranked, case)


def _found_in_papers(case: Papers) -> dict[str, Any]:
    ours, theirs = _screened(case, None, max(_SHARES)), asreview_order(case, _PAPERS_ASKED)
    suite = "Tuning" if case.data.startswith(TUNING) else "Set aside"
    return {"Reviews": suite} | _checks("pucore", ours, case) | _checks("ASReview", theirs, case)


def _stopped(case: WideCase | Papers) -> dict[str, Any]:
    labeled, rows, positives = case.s.sum(), np.sum(case.s == 0), case.y.sum()
    errors: list[float] = []
    ours, ranked = _screened(case, _RECALL, errors=errors), _screened(case, None)
    ranked = np.append(ranked, np.zeros(rows - len(ranked), dtype=int))
    theirs = ranked[: hypergeometric_stop(ranked, rows, labeled, _RECALL, _ROWS_ASKED)]
    return {
        "Checked": len(ours) / rows,
        "Checked, hypergeometric": len(theirs) / rows,
        "Short": labeled + ours.sum() < _RECALL * positives,
        "Short, hypergeometric": labeled + theirs.sum() < _RECALL * positives,
        "Rounds with an estimate": np.isfinite(errors).sum(),
        "Of those, within 2×": np.sum(np.abs(np.log2(errors)) <= 1),
        "Rounds": len(errors),
    }


def _with_a_missed_kind(case: WideCase) -> WideCase:
    """Make positives of the rows that rank last, just more of them than the recall may miss."""
    last = np.argsort(wide_cases.reference_forest(case) + case.y)[: case.y.sum() // 2]
    more = int(1.3 * (1 - _RECALL) * case.y.sum()) + 1
    rows = np.random.default_rng(case.seed).permutation(last[case.y[last] == 0])[:more]
    return replace(case, y=case.y + np.isin(np.arange(len(case.y)), rows))


def _wide(options: argparse.Namespace, step: int) -> dict[str, list[WideCase]]:
    suites = {"13 tables": wide_cases.tuning_tables, "Set aside": wide_cases.held_out_tables}
    cases = {name: wide_cases.wide_cases(load(options.data)) for name, load in suites.items()}
    return {name: list(islice(every, 0, None, step)) for name, every in cases.items()}


def tables(options: argparse.Namespace) -> None:
    suites = _wide(options, 1).items()
    means = {
        f"{name} ({len(cases)})": each(_found_in_table, cases).mean() for name, cases in suites
    }
    show("Share of the rows checked", pd.DataFrame(means).rename_axis("To find"))


def papers(options: argparse.Namespace) -> None:
    runs = each(_found_in_papers, literature(options.data))
    show("Share of the records checked", runs.groupby("Reviews").mean().T.rename_axis("To find"))


def stopping(options: argparse.Namespace) -> None:
    suites: dict[str, list[Any]] = dict(_wide(options, 7))
    suites["A missed kind"] = [_with_a_missed_kind(c) for c in suites["13 tables"]]
    suites["Literature"] = list(literature(options.data))[::3]
    means = {f"{name} ({len(c)})": each(_stopped, c).mean() for name, c in suites.items()}
    show(f"Stopping at a recall of {_RECALL:.0%}", pd.DataFrame(means).T.rename_axis("Data"))


def speed(_: argparse.Namespace) -> None:
    """One round on 100,000 × 30, after 1,000 verdicts."""
    frame = make_rows(0, 100_000, 43)
    X, y = frame.select_dtypes("float").fillna(0).to_numpy(), frame["label"].to_numpy() == "yes"
    s = y & (np.random.default_rng(1).random(len(y)) < 0.3)
    screening, times = pucore.Screening(X, s, random_state=0), []
    for n in (1000, *[_ROWS_ASKED] * 6):
        start = time.perf_counter()
        screening.tell(rows := screening.ask(n), y[rows])
        times += [] if screening.done else [time.perf_counter() - start]
    start = time.perf_counter()
    HistGradientBoostingClassifier(random_state=0).fit(X, s)
    ours, theirs = np.median(times[1:]), time.perf_counter() - start
    print(f"A round: {ours:.2f} s, or {ours / theirs:.2f} of one fit of boosted trees.")


if __name__ == "__main__":
    run_parts(__doc__, tables, papers, stopping, speed)
