"""A sweep's results as a table and in sentences."""

from collections import Counter
from typing import Any

import pandas as pd

from pucore._core.errors import check_choice
from pucore._core.interrupt import checkpoint
from pucore._core.wording import counted
from pucore.data.benchmarks import credit_line
from pucore.data.shapes import SHAPES
from pucore.experiments.sweep.results import HIDDEN_SCORES
from pucore.experiments.sweep.summary import (
    AXES,
    METRICS,
    axes_in_use,
    compared,
    default_reference,
    scored_methods,
    winners,
    with_planned_runs,
)
from pucore.experiments.trial import method_title
from pucore.methods.registry import METHODS
from pucore.metrics.estimate import Estimate
from pucore.metrics.significance import LEVEL
from pucore.reports.table import Cell, ReportTable, lbe_note

_TITLES = {
    "eta_error": "Error of η on the positives",
    "hidden_ap": "Average precision among the unlabeled training rows",
    "count_error": "Error of the number of hidden positives, as a share of the true number",
    "calibration": "Mean gap between shown and real chance, on the unlabeled training rows",
}


def summary_table(
    results: pd.DataFrame, metric: str = "accuracy", reference: str | None = None
) -> ReportTable:
    """Mean ± sd for each setting and method, with paired t-tests against ``reference``.

    Examples
    --------
    >>> sweep = pucore.Sweep(kappas=(0,), pis=(0.6,), methods=("pwe",), seeds=2)
    >>> pucore.summary_table(pucore.run_sweep(sweep, jobs=1)).columns[-1]
    'PWE'
    """
    methods = scored_methods(results, metric)
    reference = reference or default_reference(results, metric)
    check_choice("reference method", reference, methods)
    rows: list[tuple[Cell, ...]] = []
    setting: Any
    axes = axes_in_use(results)
    for setting, runs in with_planned_runs(results).groupby(["dataset", "strategy", *axes]):
        checkpoint()
        dataset, strategy, *values = setting
        shown = [
            None if axis in ("separation", "true_prior") and dataset not in SHAPES else f"{value:g}"
            for axis, value in zip(axes, values, strict=True)
        ]
        cells: dict[str, Cell] = {**compared(runs, metric, reference)}
        for name, cell in cells.items():
            if isinstance(cell, Estimate) and not (cell.runs or cell.failed):
                all_found = metric in HIDDEN_SCORES and runs["review"].any()
                cells[name] = "Nothing left unchecked" if all_found else None
        rows.append((dataset, strategy, *shown, *map(cells.get, methods)))
    note = (
        f"Mean ± sd over seeds and folds. ▲ is better than {method_title(reference)} and ▼ is "
        f"worse, by a paired t-test at the {LEVEL:.0%} level. "
    )
    if not results["dataset"].isin(SHAPES).all():
        note += "On tables it is corrected for shared training rows (Nadeau and Bengio). "
    note += f"{protocol_note(results)} "
    named = {text.partition("(")[0] for text in methods}
    needy = [name for name in METHODS if METHODS[name].needs_prior and name in named]
    if needy and not results["estimate_prior"].any():
        note += f"Told the true class prior: {', '.join(map(method_title, needy))}. "
    if "review" in axes:
        told = [m.title for name, m in METHODS.items() if m.takes_review and name in named]
        note += f"Given the checks: {', '.join(told) or 'none of these methods'}. "
    return ReportTable(
        _TITLES.get(metric) or f"{METRICS[metric]} on test rows",
        ("Data", "Strategy", *(AXES[axis][0] for axis in axes), *map(method_title, methods)),
        tuple(rows),
        " ".join(f"{note}{lbe_note(methods)} {credit_line(results['dataset'].unique())}".split()),
    )


def protocol_note(results: pd.DataFrame) -> str:
    """The settings that all the fits share, as far as they apply to these data sets."""
    fit, shape = results.iloc[0], results["dataset"].isin(SHAPES)
    sentences = {
        f"A shape has {fit['n']:,} training points, of variance {fit['variance']:g}.": shape.any(),
        f"A table is split into {fit['folds']} folds.": not shape.all(),
        "Methods that need the class prior estimate it.": fit["estimate_prior"],
        f"{100 * fit['negatives']:g}% of the negatives get a label.": fit["negatives"],
        "Labels are drawn with replacement.": fit["replace"],
    }
    said = " ".join(sentence for sentence, applies in sentences.items() if applies)
    if fit["case_control"]:
        said += " Case-control sampling; a method with no form for it pools the two samples."
    return said


def who_wins(results: pd.DataFrame) -> str:
    """One sentence on who wins, for results that differ only in κ and π."""
    found = winners(results)
    if not found:
        return "No PU method has a score here."
    if all(winner.second is None and winner.finished for winner in found):
        return "There is no second PU method to compare with."
    wins = Counter(winner.method for winner in found if winner.clear and winner.second)
    parts = [f"{method_title(name)} is clearly ahead in {n}" for name, n in wins.most_common()]
    open_ = sum(not winner.finished for winner in found)
    rest = {"too close to call": len(found) - wins.total() - open_, "unfinished": open_}
    parts += [f"{n} {'is' if n == 1 else 'are'} {state}" for state, n in rest.items() if n]
    return f"Of the {counted(len(found), 'setting')} of κ and π, {'; '.join(parts)}."


def trouble(results: pd.DataFrame) -> list[str]:
    """A line for each method that failed, with how often and its commonest error."""
    lines = []
    for name, own in results.groupby("method", sort=False):
        if len(errors := own.loc[own["error"] != "", "error"]):
            count = f"failed in {len(errors):,} of {len(own):,} fits"
            lines.append(f"{method_title(str(name))} {count}: {errors.mode().iloc[0]}")
    return lines
