"""Means, spreads, winners and paired tests from a sweep's results."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pucore.data.benchmarks import credit_line
from pucore.errors import InputError, check_choice
from pucore.evaluation.report import Cell, Estimate, Table
from pucore.evaluation.scene import ORACLE
from pucore.evaluation.significance import paired_p_value
from pucore.evaluation.sweep.plan import method_title
from pucore.interrupt import checkpoint
from pucore.methods.registry import METHODS

METRICS = {"accuracy": "Accuracy", "f1": "F1", "auc": "AUC", "eta_error": "η error"}
LEVEL = 0.05
_SETTING = ["dataset", "strategy", "kappa", "pi"]


@dataclass(frozen=True)
class Winner:
    """The PU method with the best mean accuracy; ``clear`` if it beats the second at ``LEVEL``."""

    kappa: float
    pi: float
    method: str
    accuracy: float
    second: str | None
    clear: bool


def default_reference(results: pd.DataFrame, metric: str = "accuracy") -> str:
    """The method that the others are tested against: LBE-LF, as in the paper, if it ran."""
    methods = scored_methods(results, metric)
    return "lbe-lf" if "lbe-lf" in methods else methods[0]


def summary_table(
    results: pd.DataFrame, metric: str = "accuracy", reference: str | None = None
) -> Table:
    """Mean ± sd for each setting and method, with paired t-tests against ``reference``."""
    methods = scored_methods(results, metric)
    reference = reference or default_reference(results, metric)
    check_choice("reference method", reference, methods)
    rows: list[tuple[Cell, ...]] = []
    setting: Any
    for setting, runs in results.groupby(_SETTING):
        checkpoint()
        dataset, strategy, kappa, pi = setting
        cells = compared(runs, metric, reference)
        rows.append((dataset, strategy, f"{kappa:g}", f"{pi:g}", *map(cells.get, methods)))
    note = (
        f"Mean ± sd over seeds and folds. ▲ is better than {method_title(reference)} and ▼ is "
        f"worse, by a paired t-test at the {LEVEL:.0%} level. "
    )
    named = {text.partition("(")[0] for text in methods}
    needy = [name for name in METHODS if METHODS[name].needs_prior and name in named]
    if needy and not results["estimate_prior"].any():
        note += f"Told the true class prior: {', '.join(map(method_title, needy))}. "
    return Table(
        "Error of η on the positives"
        if metric == "eta_error"
        else f"{METRICS[metric]} on test rows",
        ("Data", "Strategy", "κ", "π", *map(method_title, methods)),
        tuple(rows),
        (note + credit_line(results["dataset"].unique())).strip(),
    )


def compared(runs: pd.DataFrame, metric: str, reference: str) -> dict[str, Estimate]:
    """Each method's estimate in one setting, marked where it differs from ``reference``."""
    scores, sign = _paired(runs, metric), -1 if metric == "eta_error" else 1
    cells = {str(name): Estimate.of(own[metric]) for name, own in runs.groupby("method")}
    for name in cells if reference in cells else ():
        if paired_p_value(scores[name], scores[reference]) < LEVEL:
            better = sign * (scores[name] - scores[reference]).mean() > 0
            cells[name] = replace(cells[name], mark="▲" if better else "▼")
    ranking = _ranked(cells, sign)
    return {
        name: replace(cell, best=name in ranking and cell.mean == cells[ranking[0]].mean)
        for name, cell in cells.items()
    }


def winners(results: pd.DataFrame) -> list[Winner]:
    """The winner at each κ and π, for the results of one data set and strategy."""
    found = []
    setting: Any
    for setting, runs in results.groupby(["kappa", "pi"]):
        checkpoint()
        cells = {str(name): Estimate.of(own["accuracy"]) for name, own in runs.groupby("method")}
        if ranking := _ranked(cells, 1):
            first, second = ranking[0], ranking[1] if len(ranking) > 1 else None
            scores = _paired(runs, "accuracy")
            clear = second is None or paired_p_value(scores[first], scores[second]) < LEVEL
            found.append(Winner(setting[0], setting[1], first, cells[first].mean, second, clear))
    return found


def headline(results: pd.DataFrame) -> str:
    """One sentence on who wins, for the results of one data set and strategy."""
    found = winners(results)
    if not found:
        return "No PU method has a score here."
    if all(winner.second is None for winner in found):
        return "There is no second PU method to compare with."
    wins = Counter(winner.method for winner in found if winner.clear and winner.second)
    parts = [f"{method_title(name)} is clearly ahead in {n}" for name, n in wins.most_common()]
    if close := len(found) - wins.total():
        parts.append(f"{close} {'is' if close == 1 else 'are'} too close to call")
    return f"Of the {len(found)} settings of κ and π, {'; '.join(parts)}."


def curves(results: pd.DataFrame, metric: str, axis: str) -> dict[str, pd.DataFrame]:
    """For each method that has ``metric``, its ``mean`` and ``std`` at each value of ``axis``."""
    scored = results.dropna(subset=metric)
    return {
        str(name): own.groupby(axis)[metric].agg(["mean", "std"]).fillna(0)
        for name, own in scored.groupby("method", sort=False)
    }


def trouble(results: pd.DataFrame) -> list[str]:
    """A line for each method that failed, with how often and its commonest error."""
    lines = []
    for name, own in results.groupby("method", sort=False):
        if len(errors := own.loc[own["error"] != "", "error"]):
            count = f"failed in {len(errors):,} of {len(own):,} fits"
            lines.append(f"{method_title(str(name))} {count}: {errors.mode().iloc[0]}")
    return lines


def scored_methods(results: pd.DataFrame, metric: str) -> list[str]:
    """The methods that have a place in a table of ``metric``, the supervised one last."""
    check_choice("metric", metric, METRICS)
    shown = results.dropna(subset=metric) if metric == "eta_error" else results
    if shown.empty:
        raise InputError(f"No fit here has a value for {metric}. Choose another metric or method.")
    return sorted(shown["method"].unique(), key=lambda name: name == ORACLE)


def _paired(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    return runs.pivot(index=["seed", "fold"], columns="method", values=metric)


def _ranked(cells: dict[str, Estimate], sign: int) -> list[str]:
    """The PU methods, best first. One that failed cannot win on the runs that it survived."""
    names = [name for name, cell in cells.items() if name != ORACLE and cell.runs]
    return sorted(names, key=lambda name: (cells[name].failed, -sign * cells[name].mean))
