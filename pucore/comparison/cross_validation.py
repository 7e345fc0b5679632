"""Cross-validates the methods: every row is scored by a model that never saw it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from joblib import Parallel, delayed

from pucore._core.arrays import Array, draw_seed
from pucore._core.folds import held_out_masks
from pucore._core.interrupt import checkpoint
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sample import Sample
from pucore.experiments.trial import FAILURES, Scores, describe_failure, method_title, run_trial
from pucore.methods.base import FitWarning
from pucore.methods.lookup import known_method
from pucore.metrics.differences import effective_size
from pucore.metrics.estimate import Estimate
from pucore.metrics.pu import pu_scores
from pucore.metrics.supervised import classification_metrics, ranking_metrics
from pucore.preparation.problem import Problem
from pucore.preparation.samples import scored_classes, subsample_rows, table_sample
from pucore.review.view import Review

FOREST, REVIEWED = "forest", "lbe-review"
_PROBE_ROWS = 500
_LEAST_CORRELATION = 0.4  # between two folds' scores of the same rows
_UNSTABLE = FitWarning(
    "unstable",
    "Its models from different folds disagree about which rows are positive, so its scores are "
    "not to be trusted. More labels, or a class prior, may settle it.",
)
_NO_SIGNAL = FitWarning(
    "no-signal",
    "It tells held-out labeled rows from unlabeled ones no better than chance, so its ranking "
    "means little. More labels, or more telling columns, would help.",
)


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's out-of-fold ``scores`` and each metric's value by fold, or else its ``error``.

    ``doubts`` holds the codes of the warnings that most folds gave, and ``codes`` the code of each
    of ``warnings``. ``tally`` holds what the fits gave, so that they need not be repeated.
    """

    name: str
    scores: Scores | None = field(default=None, repr=False)
    by_fold: dict[str, list[float]] = field(default_factory=dict, repr=False)
    class_prior: float | None = None
    warnings: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    doubts: frozenset[str] = frozenset()
    error: str | None = None
    tally: "FoldResults | None" = field(default=None, repr=False)

    @property
    def title(self) -> str:
        return method_title(self.name)

    @property
    def metrics(self) -> dict[str, Estimate]:
        return {metric: Estimate.of(values) for metric, values in self.by_fold.items()}

    def as_fitted(self, class_prior: float | None, warnings: Sequence[FitWarning]) -> "Outcome":
        """With the prior and the warnings of a fit to all rows, in place of the folds' own."""
        every = [*warnings, *(w for w in (_UNSTABLE, _NO_SIGNAL) if w.code in self.codes)]
        codes, messages = tuple(w.code for w in every), tuple(w.message for w in every)
        return replace(
            self, class_prior=class_prior, warnings=messages, codes=codes, doubts=frozenset(codes)
        )


@dataclass
class FoldResults:
    """What one method has given so far. ``probes`` are each fold's scores of the same rows."""

    columns: dict[str, Array] = field(default_factory=dict)
    eta_errors: list[float] = field(default_factory=list)
    priors: list[float] = field(default_factory=list)
    warnings: list[FitWarning] = field(default_factory=list)
    probes: list[Array] = field(default_factory=list)
    error: str | None = None


def method_names(problem: Problem) -> list[str]:
    """The chosen methods, ``lbe-review`` if there are verdicts, and the oracle if a truth."""
    names = [name for name in problem.settings.methods if name != ORACLE]
    if problem.reviewed and REVIEWED not in names:
        names.append(REVIEWED)
    return names if problem.y is None else [*names, ORACLE]


def count_from_prior(problem: Problem, name: str, s: Array) -> float | None:
    """The number of hidden positives to which a given prior scales a method's chances, if any.

    ``lbe-review`` weighs the prior against the verdicts by itself.
    """
    if problem.class_prior is None or name == ORACLE or (name == REVIEWED and problem.reviewed):
        return None
    return problem.implied_hidden(s, problem.class_prior)


def runs_once(problem: Problem, name: str) -> bool:
    """The forest scores each row by trees without it, so it needs no folds if labels are fixed.

    Free text needs folds too, since its vocabulary is chosen from the training rows.
    """
    words = any(column.role == "text" for column in problem.columns)
    return name == FOREST and not (problem.settings.simulate or words)


def uses_verdicts(name: str) -> bool:
    return bool((method := known_method(name)) and method.takes_review)


def cross_validate(
    problem: Problem,
    whole: Sample,
    step: Callable[[str], None],
    jobs: int,
    done: Mapping[str, FoldResults],
) -> tuple[list[Outcome], Array | None]:
    """The outcome of each method, and each row's true η if that is known.

    ``whole`` is the sample of all the rows. The methods in ``done`` are not fitted again.
    """
    settings, n = problem.settings, len(problem.marked)
    rng = np.random.default_rng(settings.seed)
    masks = held_out_masks(problem.marked.astype(np.int64), settings.folds, rng, problem.groups)
    tallies = {name: done.get(name) or FoldResults() for name in method_names(problem)}
    eta = np.empty(n) if settings.simulate else problem.eta
    # A tall table is subsampled. The checked rows are added only for methods that learn from them.
    plain = replace(problem, review=Review(problem.review.labeled, problem.review.unlabeled))
    folded: dict[Problem, list[str]] = {}
    for name in (name for name in tallies if name not in done):
        if runs_once(problem, name):
            step(f"Growing the {method_title(name).lower()}")
            _run(replace(whole, X_test=whole.X), np.ones(n, dtype=bool), None, name, tallies[name])
        else:
            apart = problem.reviewed and problem.fitted_share < 1 and not uses_verdicts(name)
            folded.setdefault(plain if apart else problem, []).append(name)
    # One job runs in this thread, where the caller's watcher sees every checkpoint.
    parallel = Parallel(jobs, require="sharedmem", return_as="generator", batch_size=1)
    folds = [(number, test, draw_seed(rng)) for number, test in enumerate(masks, start=1)]
    for (number, test, seed), (seen, names) in product(folds, folded.items()):
        train = subsample_rows(seen, np.flatnonzero(~test))
        sample, encoder = table_sample(seen, train, np.flatnonzero(test), seed)
        if sample.labeling is not None and eta is not None:
            eta[test] = sample.eta_test
        probe = encoder(problem.features[:: n // _PROBE_ROWS + 1])
        runs = parallel(delayed(_run)(sample, test, probe, name, tallies[name]) for name in names)
        for name in names:
            step(f"Fold {number} of {len(masks)}: {method_title(name)}")
            next(runs)
            checkpoint()
        next(runs, None)
        del sample
    sources = [tallies[name] for name in eta_source_order(list(tallies)) if not tallies[name].error]
    shared = next((t.columns["propensity"] for t in sources if "propensity" in t.columns), None)
    outcomes = [_outcome(problem, whole.s, masks, shared, *entry) for entry in tallies.items()]
    return outcomes, eta


def _run(sample: Sample, test: Array, probe: Array | None, name: str, tally: FoldResults) -> None:
    """Run one method's trial on one fold, and add what it gives to its tally."""
    if tally.error is not None:
        return
    fit = run_trial(name, sample)
    if fit.held_out is None or fit.class_prior is None:
        tally.error = fit.error
        return
    try:
        tally.probes += [] if probe is None else [fit.predict(probe).p_positive]
    except FAILURES as error:  # one method's failure must not cost the others
        tally.error = describe_failure(error)
    for column, values in fit.held_out.columns().items():
        tally.columns.setdefault(column, np.empty(len(test)))[test] = values
    tally.eta_errors.append(np.nan if fit.eta_error is None else fit.eta_error)
    tally.priors.append(fit.class_prior)
    tally.warnings += {warning.code: warning for warning in fit.warnings}.values()


def _fold_metrics(
    problem: Problem, s: Array, scores: Scores, test: Array, shared: Array | None
) -> dict[str, float]:
    """Against the truth if there is one, first among the unlabeled rows; else the PU scores."""
    if (y := scored_classes(problem)) is None:
        return pu_scores(
            s[test],
            scores.p_positive[test],
            propensity=None if scores.propensity is None else scores.propensity[test],
            shared_eta=None if shared is None else shared[test],
            case_control=problem.settings.case_control,
        )
    if not (known := test & (y >= 0)).any():
        return {}
    metrics = classification_metrics(y[known], scores.p_positive[known])
    if not (hidden := known & (s == 0) & ~problem.negatives).any():
        return metrics
    ap, auc = ranking_metrics(y[hidden], scores.chance[hidden], np.ones(hidden.sum()))
    return {"hidden_ap": ap, "hidden_auc": auc} | metrics


def _has_signal(s: Array, scores: Scores, groups: Array | None) -> bool:
    """Whether labeled rows outrank the others by two standard errors (Mann and Whitney).

    The rows of one of ``groups`` are worth no more than one row.
    """
    of_label = scores.p_positive * (1 if scores.propensity is None else scores.propensity)
    auc = ranking_metrics(s, of_label, np.ones(len(s)))[1]
    labeled, others = (effective_size(rows, groups) for rows in (s, 1 - s))
    return bool(auc - 0.5 > 2 * np.sqrt((labeled + others + 1) / (12 * labeled * others)))


def eta_source_order(names: list[str]) -> list[str]:
    """The order in which methods are asked for the η that the weighted risk shares."""
    return sorted(names, key=lambda name: (name != REVIEWED, name != "lbe-lf"))


def _outcome(
    problem: Problem,
    s: Array,
    masks: list[Array],
    shared: Array | None,
    name: str,
    tally: FoldResults,
) -> Outcome:
    if tally.error is not None:
        return Outcome(name, error=tally.error)
    scores, fits = Scores(**tally.columns), len(tally.priors)
    folds = [_fold_metrics(problem, s, scores, test, shared) for test in masks]
    metrics = dict.fromkeys(metric for fold in folds for metric in fold)
    by_fold = {metric: [fold.get(metric, np.nan) for fold in folds] for metric in metrics}
    if not np.isnan(tally.eta_errors).all():
        by_fold["eta_error"] = tally.eta_errors
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant score has no correlation
        unstable = fits > 1 and np.corrcoef(tally.probes).min() < _LEAST_CORRELATION
    overall = [_UNSTABLE] if unstable else []
    if name != ORACLE and not _has_signal(s, scores, problem.groups):
        overall.append(_NO_SIGNAL)
    warnings = tally.warnings + fits * overall
    counts = Counter(warning.code for warning in warnings).most_common()
    messages = {warning.code: warning.message for warning in reversed(warnings)}
    if (hidden := count_from_prior(problem, name, s)) is not None:
        scores = scores.shifted(scores.shift_to(hidden, (s == 0) & ~problem.negatives))
    return Outcome(
        name,
        scores,
        by_fold,
        float(np.mean(tally.priors)),
        tuple(messages[c] + (f" (In {n} of {fits} folds.)" if n < fits else "") for c, n in counts),
        tuple(code for code, _ in counts),
        frozenset(code for code, n in counts if 2 * n > fits),
        tally=tally,
    )
