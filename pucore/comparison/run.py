"""Compares PU methods on a user's table. The library, the command and the page all run this."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from pucore._core.errors import InputError, check_choice, check_count
from pucore.comparison.advice import Advice, advise
from pucore.comparison.contrasts import contrasts_of
from pucore.comparison.cross_validation import (
    REVIEWED,
    Outcome,
    cross_validate,
    method_names,
    runs_once,
    uses_verdicts,
)
from pucore.comparison.diagnosis import Diagnosis, diagnose, prior_curves
from pucore.comparison.result import Comparison
from pucore.comparison.review_results import review_results_of
from pucore.methods.lookup import known_method
from pucore.preparation.known_positives import apply_labels
from pucore.preparation.problem import Problem
from pucore.preparation.samples import subsample_rows, table_sample
from pucore.preparation.settings import ComparisonSettings
from pucore.records.table_review import VerdictSources, with_verdicts
from pucore.tables.reading import Table, read_table
from pucore.tables.reading.source import Source


def compare(
    table: Table | Source | pd.DataFrame | Sequence[Source],
    *,
    label: str | None = None,
    positive: Any = None,
    positives: Any = None,
    progress: Callable[[float, str], object] | None = None,
    jobs: int = 1,
    review: VerdictSources = None,
    **options: Any,
) -> Comparison:
    """Cross-validate methods on a table from :func:`read_table`, a file or a DataFrame.

    Rows whose ``label`` column holds ``positive`` are the labeled positives. In their place,
    ``positives`` may give them as a table of their own, or as ids or DOIs. The other keywords
    are the fields of :class:`ComparisonSettings`. ``progress`` is called with the share done and
    the next step's name. A method that fails is reported in its outcome, and the others go on.
    Up to ``jobs`` linear methods are fitted at once, in threads, with the same results.

    ``review`` is a sheet of verdicts, a review file, a review from :func:`draw_review`, or a list
    of these.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> table = load_breast_cancer(as_frame=True).frame
    >>> result = pucore.compare(table, label="target", positive=0, methods=["forest"])
    >>> result.advice.method, len(result.ranking(top=10))
    ('forest', 10)
    """
    for name in options:
        check_choice("setting", name, [setting.name for setting in fields(ComparisonSettings)])
    table = table if isinstance(table, Table) else read_table(table)
    table, settings = apply_labels(
        table, positives, options | {"label": label, "positive": positive}
    )
    return run_comparison(with_verdicts(table, settings, review), progress, jobs)


def run_comparison(
    problem: Problem,
    progress: Callable[[float, str], object] | None = None,
    jobs: int = 1,
    earlier: Comparison | None = None,
) -> Comparison:
    """:func:`compare`, for a problem that is prepared already.

    If only the verdicts differ from an ``earlier`` comparison's, only what uses them is refitted.
    """
    if problem.too_few_labels:
        return _review_alone(problem)
    names, settings = method_names(problem), problem.settings
    reused = {}
    if earlier and problem.reviewed:
        same = earlier.problem.table is problem.table and earlier.problem.settings == settings
        unchanged = (o for o in earlier.outcomes if same and not uses_verdicts(o.name))
        reused = {o.name: o.tally for o in unchanged if o.tally}
    # The prior is varied only if nothing better is known, and only for the quick methods.
    known = problem.y is not None or problem.review.random
    records = {name: method for name in names if (method := known_method(name))}
    varied = [] if known else [name for name, method in records.items() if not method.slow]
    fits = sum(
        1 if runs_once(problem, name) else settings.folds for name in names if name not in reused
    )
    done, steps = count(), fits + 2 + len(varied)

    def step(text: str) -> None:
        if progress is not None:
            progress(next(done) / steps, text)

    alone = any(method.network or method.own is not None for method in records.values())
    sample, encoder = table_sample(problem)
    jobs = 1 if alone else check_count("jobs", jobs)
    outcomes, eta = cross_validate(problem, sample, step, jobs, reused)
    step("Testing for labeling bias")
    measured = review_results_of(problem, sample, outcomes) if problem.reviewed else None
    if measured and measured.scores:
        whole = measured.class_prior, measured.warnings
        outcomes = [o.as_fitted(*whole) if o.name == REVIEWED else o for o in outcomes]
    contrasts = contrasts_of(problem, sample, encoder.terms, measured)
    rows = subsample_rows(problem, np.arange(len(sample.s)))
    diagnosis = diagnose(
        sample.among(rows), encoder.terms, step, measured.bias if measured else None
    ).unless_refuted(contrasts)
    advice = advise(problem, outcomes, diagnosis, measured)
    priors = {o.name: o.class_prior for o in outcomes if o.class_prior is not None}
    curves = None
    if advice.method and (varied := [name for name in varied if name in priors]):
        curves = prior_curves(problem, varied, priors[advice.method], step)
    negatives = sample.knowledge.negatives
    assert negatives is not None
    return Comparison(
        problem, sample.s, negatives, eta, outcomes, diagnosis, advice, curves, contrasts, measured
    )


def _review_alone(problem: Problem) -> Comparison:
    """What the verdicts show on a table with too few labels to cross-validate methods."""
    if not problem.reviewed:
        raise InputError(problem.too_few_labels)
    sample, encoder = table_sample(problem)
    skipped = [Outcome(REVIEWED, error=problem.too_few_labels)]
    results = Diagnosis(), Advice(None, problem.too_few_labels), None
    measured = review_results_of(problem, sample, [])
    contrasts = contrasts_of(problem, sample, encoder.terms, measured)
    return Comparison(
        problem, sample.s, problem.negatives, None, skipped, *results, contrasts, measured
    )
