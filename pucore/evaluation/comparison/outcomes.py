"""Cross-validates the methods: every row is scored by a model that never saw it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from joblib import Parallel, delayed

from pucore.arrays import Array, draw_seed
from pucore.evaluation.comparison.fitting import (
    Scores,
    describe_failure,
    fit_method,
    fit_oracle,
    method_title,
)
from pucore.evaluation.comparison.problem import Problem, Sample, training_sample
from pucore.evaluation.comparison.settings import ORACLE
from pucore.evaluation.metrics import classification_metrics, eta_error
from pucore.evaluation.pu_scores import pu_scores
from pucore.evaluation.report import Estimate
from pucore.folds import held_out_masks
from pucore.interrupt import checkpoint
from pucore.methods.base import FitWarning

_PROBE_ROWS = 500
_LEAST_CORRELATION = 0.4  # between two folds' scores of the same rows
_UNSTABLE = FitWarning(
    "unstable",
    "Its models from different folds disagree about which rows are positive, so its scores are "
    "not to be trusted. More labels, or a class prior, may settle it.",
)


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's out-of-fold ``scores`` and each metric's value by fold, or else its ``error``.

    ``doubts`` holds the codes of the warnings that most folds gave.
    """

    name: str
    scores: Scores | None = field(default=None, repr=False)
    by_fold: dict[str, list[float]] = field(default_factory=dict, repr=False)
    class_prior: float | None = None
    warnings: tuple[str, ...] = ()
    doubts: frozenset[str] = frozenset()
    error: str | None = None

    @property
    def title(self) -> str:
        return method_title(self.name)

    @property
    def metrics(self) -> dict[str, Estimate]:
        return {metric: Estimate.of(values) for metric, values in self.by_fold.items()}


@dataclass(frozen=True, eq=False)
class _Fold:
    sample: Sample
    test: Array
    X_test: Array
    X_probe: Array


@dataclass
class _Tally:
    """What one method has given so far. ``probes`` are each fold's scores of the same rows."""

    columns: dict[str, Array] = field(default_factory=dict)
    priors: list[float] = field(default_factory=list)
    warnings: list[FitWarning] = field(default_factory=list)
    probes: list[Array] = field(default_factory=list)
    error: str | None = None


def method_names(problem: Problem) -> list[str]:
    """The chosen methods, then the oracle if there are true classes."""
    names = [name for name in problem.settings.methods if name != ORACLE]
    return names if problem.y is None else [*names, ORACLE]


def cross_validate(
    problem: Problem, step: Callable[[str], None], jobs: int = 1
) -> tuple[list[Outcome], Array | None]:
    """The outcome of each method, and each row's true η if that is known."""
    settings, n = problem.settings, len(problem.marked)
    rng = np.random.default_rng(settings.seed)
    masks = held_out_masks(problem.marked.astype(np.int64), settings.folds, rng)
    tallies = {name: _Tally() for name in method_names(problem)}
    eta = np.empty(n) if settings.simulate else problem.eta
    # One job runs in this thread, where the caller's watcher sees every checkpoint.
    parallel = Parallel(jobs, require="sharedmem", return_as="generator", batch_size=1)
    for number, test in enumerate(masks, start=1):
        sample, labeling = training_sample(problem, np.flatnonzero(~test), draw_seed(rng))
        X_test = sample.encoder(problem.features[test])
        if labeling is not None and eta is not None:
            eta[test] = labeling.eta_at(X_test)
        fold = _Fold(
            sample, test, X_test, sample.encoder(problem.features[:: n // _PROBE_ROWS + 1])
        )
        runs = parallel(delayed(_run)(problem, fold, *entry) for entry in tallies.items())
        for name in tallies:
            step(f"Fold {number} of {len(masks)}: {method_title(name)}")
            next(runs)
            checkpoint()
        next(runs, None)
        del sample, labeling, fold
    sources = [tallies[name] for name in eta_sources(list(tallies)) if not tallies[name].error]
    shared = next((t.columns["propensity"] for t in sources if "propensity" in t.columns), None)
    return [
        _outcome(name, tally, [_metrics(problem, tally, test, eta, shared) for test in masks])
        if tally.error is None
        else Outcome(name, error=tally.error)
        for name, tally in tallies.items()
    ], eta


def _run(problem: Problem, fold: _Fold, name: str, tally: _Tally) -> None:
    """Fit one method to one fold, and add what it gives to its tally."""
    if tally.error is not None:
        return
    try:
        if name == ORACLE and (y := scored_classes(problem)) is not None:
            fit = fit_oracle(fold.sample.X, y[~fold.test])
        else:
            fit = fit_method(name, fold.sample, problem.settings)
        for column, values in fit.scores(fold.X_test).columns().items():
            tally.columns.setdefault(column, np.empty(len(fold.test)))[fold.test] = values
        tally.probes.append(fit.scores(fold.X_probe).p_positive)
        tally.priors.append(fit.class_prior)
        tally.warnings += {warning.code: warning for warning in fit.warnings}.values()
    except Exception as error:  # one method's failure must not cost the others
        tally.error = describe_failure(error)


def eta_sources(names: list[str]) -> list[str]:
    """The order in which methods are asked for the η that the weighted risk shares."""
    return sorted(names, key=lambda name: name != "lbe-lf")


def scored_classes(problem: Problem) -> Array | None:
    """The true classes of the rows that stand for the population, and −1 for any others."""
    if problem.y is None or not problem.settings.case_control:
        return problem.y
    return np.where(problem.marked, -1, problem.y)


def _metrics(
    problem: Problem, tally: _Tally, test: Array, eta: Array | None, shared: Array | None
) -> dict[str, float]:
    y = scored_classes(problem)
    rows = test if y is None else test & (y >= 0)
    scores = Scores(**{column: values[rows] for column, values in tally.columns.items()})
    if y is None:
        return pu_scores(
            problem.marked[rows].astype(np.int64),
            scores.p_positive,
            propensity=scores.propensity,
            shared_eta=None if shared is None else shared[rows],
            case_control=problem.settings.case_control,
        )
    if not rows.any():
        return {}
    metrics = classification_metrics(y[rows], scores.p_positive)
    if eta is not None and scores.propensity is not None and y[rows].any():
        metrics["eta_error"] = eta_error(y[rows], eta[rows], scores.propensity)
    return metrics


def _outcome(name: str, tally: _Tally, folds: list[dict[str, float]]) -> Outcome:
    metrics = dict.fromkeys(metric for fold in folds for metric in fold)
    counts = Counter(warning.code for warning in tally.warnings)
    messages = {warning.code: warning.message for warning in reversed(tally.warnings)}
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant score has no correlation
        if np.corrcoef(tally.probes).min() < _LEAST_CORRELATION:
            counts[_UNSTABLE.code], messages[_UNSTABLE.code] = len(folds), _UNSTABLE.message
    return Outcome(
        name,
        Scores(**tally.columns),
        {metric: [fold.get(metric, np.nan) for fold in folds] for metric in metrics},
        float(np.mean(tally.priors)),
        tuple(
            messages[code]
            + ("" if count == len(folds) else f" (In {count} of {len(folds)} folds.)")
            for code, count in counts.most_common()
        ),
        frozenset(code for code, count in counts.items() if 2 * count > len(folds)),
    )
