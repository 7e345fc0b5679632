"""Means, spreads, winners and paired tests from a sweep's results."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import pandas as pd

from pucore._core.errors import InputError, check_choice
from pucore._core.interrupt import checkpoint
from pucore.data.shapes import SHAPES
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep.plan import FitKey
from pucore.experiments.sweep.results import HIDDEN_SCORES
from pucore.metrics.estimate import Estimate
from pucore.metrics.significance import LEVEL, paired_p_value

METRICS = {
    "accuracy": "Accuracy",
    "f1": "F1",
    "auc": "AUC",
    "eta_error": "η error",
    "hidden_ap": "AP among the unlabeled",
    "count_error": "Count error",
    "calibration": "Calibration error",
}
ERRORS = ("eta_error", "count_error", "calibration")  # lower is better
# Each numeric axis of a sweep: its symbol, and what it is.
AXES = {
    "kappa": ("κ", "the strength of the bias"),
    "pi": ("π", "the share of positives unlabeled"),
    "separation": ("Separation", "the distance between the classes"),
    "true_prior": ("α", "the class prior"),
    "review": ("Checks", "the size of the review"),
}


@dataclass(frozen=True)
class Winner:
    """The PU method with the best mean accuracy; ``clear`` if it beats the second at ``LEVEL``.

    Only ``done`` of the ``wanted`` fits may have run. Until all have, no lead is clear.
    """

    kappa: float
    pi: float
    method: str
    accuracy: float
    second: str | None
    clear: bool
    done: int
    wanted: int

    @property
    def finished(self) -> bool:
        return self.done >= self.wanted


def axes_in_use(results: pd.DataFrame) -> list[str]:
    """κ, π, and each other axis that is not at its default throughout."""
    usual = FitKey._field_defaults
    return [axis for axis in AXES if axis not in usual or (results[axis] != usual[axis]).any()]


def default_reference(results: pd.DataFrame, metric: str = "accuracy") -> str:
    """The method that the others are tested against: LBE-LF, as in the paper, if it ran."""
    methods = scored_methods(results, metric)
    return "lbe-lf" if "lbe-lf" in methods else methods[0]


def with_planned_runs(results: pd.DataFrame) -> pd.DataFrame:
    """Add ``planned``: how many runs each method was meant to have at the row's setting.

    A file does not record the grids that filled it, and there may be several. So a setting counts
    as complete, unless it looks like an interrupted repeat of the setting before it. Call this on
    the whole file, before selecting any rows.
    """
    if "planned" in results:
        return results
    settings = results.groupby(["dataset", "strategy", *AXES], sort=False).ngroup()
    runs_a_seed = results["folds"].where(~results["dataset"].isin(SHAPES), 1)
    seeds: list[dict[str, Fraction]] = [{} for _ in range(settings.nunique())]
    for setting, method, runs in zip(settings, results["method"], runs_a_seed, strict=True):
        seeds[setting][method] = seeds[setting].get(method, Fraction()) + Fraction(1, runs)
    alike = Counter(frozenset(counts.items()) for counts in seeds)
    plans: list[dict[str, int]] = []
    before = dict.fromkeys(seeds[0], max(seeds[0].values())) if len(seeds) == 1 else {}
    for counts, runs in zip(seeds, runs_a_seed.groupby(settings).first(), strict=True):
        # A sweep runs every method on a sample before it draws the next.
        cut_off = counts.keys() == before.keys() or max(counts.values()) * runs == 1
        cut_off &= all(count <= before.get(method, 0) for method, count in counts.items())
        before = before if cut_off and alike[frozenset(counts.items())] == 1 else counts
        plans.append({method: int(count * runs) for method, count in before.items()})
    return results.assign(planned=settings.map(plans.__getitem__))


def compared(
    runs: pd.DataFrame, metric: str, reference: str, corrected: bool = True
) -> dict[str, Estimate]:
    """Each method's estimate in one setting, marked where it differs from ``reference``.

    No method is marked as the best until every planned fit has run. Unless the test is
    ``corrected``, it takes a table's folds to be independent, as the LBE paper does.
    """
    scores, sign = _paired(runs, metric), -1 if metric in ERRORS else 1
    planned = runs["planned"].iloc[0] if "planned" in runs else {}
    cells = {
        str(name): replace(
            Estimate.of(own[metric]),
            failed=int((own["error"] != "").sum()),
            missing=max(planned.get(name, 0) - len(own), 0),
        )
        for name, own in runs.groupby("method")
    }
    folds = _folds(runs) if corrected else None
    for name in cells:
        if reference in cells and paired_p_value(scores[name], scores[reference], folds) < LEVEL:
            better = sign * (scores[name] - scores[reference]).mean() > 0
            cells[name] = replace(cells[name], mark="▲" if better else "▼")
    ranking = [] if len(runs) < sum(planned.values()) else _ranked(cells, sign)
    return {
        name: replace(cell, best=name in ranking and cell.mean == cells[ranking[0]].mean)
        for name, cell in cells.items()
    }


def winners(results: pd.DataFrame) -> list[Winner]:
    """The winner at each κ and π, for results that differ in no other setting."""
    found = []
    setting: Any
    for setting, runs in with_planned_runs(results).groupby(["kappa", "pi"]):
        checkpoint()
        fits = sum(runs["planned"].iloc[0].values())
        cells = {str(name): Estimate.of(own["accuracy"]) for name, own in runs.groupby("method")}
        if ranking := _ranked(cells, 1):
            first, second = ranking[0], ranking[1] if len(ranking) > 1 else None
            scores = _paired(runs, "accuracy")
            folds = _folds(runs)
            clear = second is None or paired_p_value(scores[first], scores[second], folds) < LEVEL
            lead = first, cells[first].mean, second, clear and len(runs) >= fits
            found.append(Winner(setting[0], setting[1], *lead, len(runs), fits))
    return found


def scored_methods(results: pd.DataFrame, metric: str) -> list[str]:
    """The methods that have a place in a table of ``metric``, the supervised one last."""
    check_choice("metric", metric, METRICS)
    shown = results.dropna(subset=metric) if metric == "eta_error" else results
    shown = shown[:0] if metric in HIDDEN_SCORES and shown[metric].isna().all() else shown
    if shown.empty:
        why = ", as when checks leave nothing unchecked" if metric in HIDDEN_SCORES else ""
        raise InputError(
            f"No fit here has a value for {metric}{why}. Choose another metric or method."
        )
    return sorted(shown["method"].unique(), key=lambda name: name == ORACLE)


def _folds(runs: pd.DataFrame) -> int | None:
    """The number of folds. A shape has none, since each seed draws new rows."""
    return None if runs["dataset"].iloc[0] in SHAPES else int(runs["folds"].iloc[0])


def _paired(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    return runs.pivot(index=["seed", "fold"], columns="method", values=metric)


def _ranked(cells: dict[str, Estimate], sign: int) -> list[str]:
    """The PU methods, best first. One that failed cannot win on the runs that it survived."""
    names = [name for name in cells if name.partition("(")[0] != ORACLE and cells[name].runs]
    return sorted(names, key=lambda name: (cells[name].failed, -sign * cells[name].mean))
