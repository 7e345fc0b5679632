"""Whether the count's interval holds with reviewers who err, and with a table that changes.

``--data`` is a folder with ``natural/diabetes.csv.gz`` and ``natural/kidney.csv.gz`` in it.
"""

import argparse
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import pucore
from benchmarks.lbe_accuracy import each, run_parts, show
from pucore._core.arrays import Array
from pucore._core.logistic import shift_to_sum
from pucore.preparation.problem import Problem, prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.sheets.writing import sheet_of_all
from pucore.records.table_review import TableReview
from pucore.review.checked_rows import Check
from pucore.review.count import hidden_count
from pucore.review.history import NO, YES, Verdict
from pucore.review.questions import second_opinions
from pucore.review.sampling_frames import Design
from pucore.review.view import Review

_CHECKS = 300
_FALSE_YESES, _MISSES = 0.03, 0.1
# The shares of the positives that the first reviewer misses, that the second misses among the
# first's finds, and that the second misses among the first's misses.
_REVIEWERS = {
    "Neither misses any": (0, 0, 0),
    "Each misses a tenth, independently": (0.1, 0.1, 0.1),
    "Each misses a fifth, independently": (0.2, 0.2, 0.2),
    "The first misses a fifth, the second none": (0.2, 0, 0),
    "Each misses a fifth, 50% of them the same": (0.2, 0.125, 0.5),
    "Each misses a fifth, 75% of them the same": (0.2, 0.0625, 0.75),
    "Each misses a fifth, 90% of them the same": (0.2, 0.025, 0.9),
    "Both miss the same fifth": (0.2, 0, 1),
}
_UNLABELED, _STRATA = 8000, 10


@cache
def _survey(data: Path, condition: str) -> pd.DataFrame:
    return pd.read_csv(data / "natural" / f"{condition}.csv.gz")


def _problem(frame: pd.DataFrame, seed: int) -> Problem:
    settings = ComparisonSettings(
        label="diagnosed", positive=1, truth="truth", id="seqn", seed=seed
    )
    return prepare(pucore.read_table(frame), settings)


def _answer(opened: TableReview, name: str, rng: np.random.Generator | None = None) -> int:
    """Answer all that waits: truly, or with ``rng`` as someone who errs. Returns how many."""
    truths, history = opened.true_answers(opened.waiting()), opened.history
    for key, truth in truths.items():
        wrong = rng is not None and rng.random() < (_MISSES if truth == "yes" else _FALSE_YESES)
        opened.record.add(
            [history.new_verdict(key, name, "yes" if (truth == "yes") != wrong else "no")]
        )
    return len(truths)


def _draw(opened: TableReview, n: int) -> None:
    opened.record.add(opened.next_round(n).events)


def _judged(opened: TableReview, stage: str, checks: int) -> dict[tuple[str, str], float]:
    count, y = hidden_count(opened.review()), opened.problem.y
    assert count is not None and y is not None
    hidden = y[opened.rows.unlabeled].sum()
    figures = {
        "Covers": count.low <= hidden <= count.high,
        "Estimate over truth": count.estimate / hidden,
        "Width over truth": (count.high - count.low) / hidden,
        "Extra checks": checks,
    }
    return {(stage, name): float(value) for name, value in figures.items()}


def _with_errors(data: Path, seed: int) -> dict[Any, float]:
    opened, rng = (
        TableReview.of(_problem(_survey(data, "diabetes"), seed)),
        np.random.default_rng(seed),
    )
    _draw(opened, _CHECKS)
    _answer(opened, "first", rng)
    found = _judged(opened, "One reviewer", 0)
    opened.record.add(second_opinions(opened.history, opened.rows, seed))
    again = _answer(opened, "second", rng)
    found |= _judged(opened, "Second opinions, disputes open", again)
    disputed, y = opened.review().disputed, opened.problem.y
    assert y is not None
    rulings = ((int(opened.rows.keys[row]), "yes" if y[row] else "no") for row in disputed)
    opened.record.add(Verdict(key, "third", answer, settles=True) for key, answer in rulings)
    return found | _judged(opened, "Disputes settled truly", again + len(disputed))


def _report(title: str, runs: pd.DataFrame) -> None:
    means = pd.Series(runs.mean().to_dict()).unstack(sort=False)
    show(f"{title}, {len(runs)} reviews", means.rename_axis("Stage"))


def errors(options: argparse.Namespace) -> None:
    runs = each(partial(_with_errors, options.data), range(20 * options.seeds))
    _report("Diabetes, with reviewers who give 3% false yeses and 10% misses", runs)


def rechecked(y: Array, n: int, misses: tuple[float, ...], rng: np.random.Generator) -> Review:
    """``n`` checks in equal strata, second opinions as pucore asks for them, and true rulings."""
    strata = np.arange(len(y)).reshape(_STRATA, -1)
    rows = rng.permuted(strata, axis=1)[:, : n // _STRATA].T.ravel()
    truth = y[rows]
    first = rng.random(n) < np.where(truth, 1 - misses[0], _FALSE_YESES)
    second = rng.random(n) < np.where(truth, 1 - np.where(first, *misses[1:]), _FALSE_YESES)
    noes = rng.permutation(np.flatnonzero(~first))
    again = first.copy()
    again[noes[: max(10, -(-len(noes) // 10))]] = True
    words = [
        np.where(said, YES, NO).tolist()
        for said in (first, second, np.where(again & (first != second), truth, first))
    ]
    design, opinions, checks = Design("order", (strata.shape[1],) * _STRATA), {}, []
    for place, (row, one, other, verdict) in enumerate(zip(rows.tolist(), *words, strict=True)):
        checks.append(Check(row, verdict, design, place, place % _STRATA))
        if again[place]:
            opinions[row] = Verdict(row, "first", one), Verdict(row, "second", other)
    return Review(np.zeros(len(y), bool), np.ones(len(y), bool), tuple(checks), (), opinions)


def _with_misses(case: tuple[str, float, int, int]) -> dict[str, Any]:
    reviewers, share, n, seed = case
    rng = np.random.default_rng([seed, n, round(100 * share)])
    log_odds = np.linspace(-2, 2, _UNLABELED)
    y = rng.random(_UNLABELED) < expit(log_odds + shift_to_sum(log_odds, share * _UNLABELED))
    review = rechecked(y, n, _REVIEWERS[reviewers], rng)
    count, plain = hidden_count(review), hidden_count(replace(review, opinions={}))
    assert count is not None and plain is not None
    return {
        "Reviewers": reviewers,
        "Positive": share,
        "Checks": n,
        "Covers": count.low <= y.sum() <= count.high,
        "Unadjusted covers": plain.low <= y.sum() <= plain.high,
        "Estimate over truth": count.estimate / y.sum(),
        "Width over truth": (count.high - count.low) / y.sum(),
        "Unadjusted width": (plain.high - plain.low) / y.sum(),
    }


def misses(options: argparse.Namespace) -> None:
    cases = product(_REVIEWERS, (0.03, 0.1, 0.4), (150, 300, 1000), range(10 * options.seeds))
    cells = (
        each(_with_misses, cases).groupby(["Reviewers", "Positive", "Checks"], sort=False).mean()
    )
    grouped = cells.groupby("Reviewers", sort=False)
    worst = grouped[["Covers", "Unadjusted covers"]].min().add_suffix(", at worst")
    show(f"Second opinions, {10 * options.seeds} reviews a setting", grouped.mean().join(worst))
    show("Each setting", cells)


def _next_month(data: Path, seed: int) -> dict[Any, float]:
    """The oldest fifth of the people arrive later, so the new rows are unlike the first."""
    whole, found = _survey(data, "kidney"), dict[Any, float]()
    first = whole[whole["age"] <= whole["age"].quantile(0.8)]
    opened = TableReview.of(_problem(first, seed))
    opened.keep_table("first.csv", b"")
    _draw(opened, _CHECKS)
    _answer(opened, "first")
    finds = first.index[opened.review().verdicts == 1]
    tables = {
        "Longer, finds labeled": pd.concat([first, whole.drop(first.index)]).assign(
            diagnosed=lambda table: table["diagnosed"].mask(table.index.isin(finds), 1)
        ),
        "Only those over 40": first[first["age"] > 40].sample(frac=1, random_state=seed),
    }
    sources = {"file": opened.record.to_bytes(), "sheet": sheet_of_all(opened.history, opened.rows)}
    for change, table in tables.items():
        problem = _problem(table, seed)
        for kind, source in sources.items():
            (later := TableReview.of(problem)).take(source, kind)
            found |= _judged(later, f"{change}; {kind}", 0)
            if len(table) > len(first):
                _draw(later, later.next_round(_CHECKS).top_up)
                found |= _judged(later, f"The same, topped up; {kind}", _answer(later, "first"))
    return found


def changes(options: argparse.Namespace) -> None:
    runs = each(partial(_next_month, options.data), range(5 * options.seeds))
    _report("Kidney disease, after the table has changed", runs)


if __name__ == "__main__":
    run_parts(__doc__, errors, misses, changes)
