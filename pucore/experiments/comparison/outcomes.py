"""Cross-validates the methods: every row is scored by a model that never saw it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from joblib import Parallel, delayed

from pucore._core.arrays import Array, draw_seed
from pucore._core.folds import held_out_masks
from pucore._core.interrupt import checkpoint
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.comparison.samples import table_sample
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sample import Sample
from pucore.experiments.trial import (
    Scores,
    describe_failure,
    method_title,
    run_trial,
)
from pucore.methods.base import FitWarning
from pucore.metrics.estimate import Estimate
from pucore.metrics.pu import pu_scores

REVIEWED = "lbe-review"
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


@dataclass
class _Tally:
    """What one method has given so far. ``probes`` are each fold's scores of the same rows."""

    columns: dict[str, Array] = field(default_factory=dict)
    metrics: list[dict[str, float]] = field(default_factory=list)
    priors: list[float] = field(default_factory=list)
    warnings: list[FitWarning] = field(default_factory=list)
    probes: list[Array] = field(default_factory=list)
    error: str | None = None


def method_names(problem: Problem) -> list[str]:
    """The chosen methods, ``lbe-review`` if there are verdicts, and the oracle if a truth."""
    names = [name for name in problem.settings.methods if name != ORACLE]
    names += [REVIEWED] * (problem.reviewed and REVIEWED not in names)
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
        sample, encoder = table_sample(
            problem, np.flatnonzero(~test), np.flatnonzero(test), draw_seed(rng)
        )
        if sample.labeling is not None and eta is not None:
            eta[test] = sample.eta_test
        probe = encoder(problem.features[:: n // _PROBE_ROWS + 1])
        runs = parallel(delayed(_run)(sample, test, probe, *entry) for entry in tallies.items())
        for name in tallies:
            step(f"Fold {number} of {len(masks)}: {method_title(name)}")
            next(runs)
            checkpoint()
        next(runs, None)
        del sample
    sources = [tallies[name] for name in eta_sources(list(tallies)) if not tallies[name].error]
    shared = next((t.columns["propensity"] for t in sources if "propensity" in t.columns), None)
    for tally in tallies.values():
        if problem.y is None and tally.error is None:
            tally.metrics = [_pu_metrics(problem, tally, test, shared) for test in masks]
    return [_outcome(name, tally) for name, tally in tallies.items()], eta


def _run(sample: Sample, test: Array, probe: Array, name: str, tally: _Tally) -> None:
    """Run one method's trial on one fold, and add what it gives to its tally."""
    if tally.error is not None:
        return
    fit = run_trial(name, sample)
    if fit.held_out is None or fit.class_prior is None:
        tally.error = fit.error
        return
    try:
        tally.probes.append(fit.predict(probe).p_positive)
    except Exception as error:  # one method's failure must not cost the others
        tally.error = describe_failure(error)
    for column, values in fit.held_out.columns().items():
        tally.columns.setdefault(column, np.empty(len(test)))[test] = values
    eta_error = {} if fit.eta_error is None else {"eta_error": fit.eta_error}
    tally.metrics.append(fit.metrics | eta_error)
    tally.priors.append(fit.class_prior)
    tally.warnings += {warning.code: warning for warning in fit.warnings}.values()


def _pu_metrics(
    problem: Problem, tally: _Tally, test: Array, shared: Array | None
) -> dict[str, float]:
    scores = Scores(**{column: values[test] for column, values in tally.columns.items()})
    return pu_scores(
        problem.marked[test].astype(np.int64),
        scores.p_positive,
        propensity=scores.propensity,
        shared_eta=None if shared is None else shared[test],
        case_control=problem.settings.case_control,
    )


def eta_sources(names: list[str]) -> list[str]:
    """The order in which methods are asked for the η that the weighted risk shares."""
    return sorted(names, key=lambda name: (name != REVIEWED, name != "lbe-lf"))


def _outcome(name: str, tally: _Tally) -> Outcome:
    if tally.error is not None:
        return Outcome(name, error=tally.error)
    folds = tally.metrics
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
