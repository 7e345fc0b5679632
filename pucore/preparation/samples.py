"""Turns some of a table's rows into the sample of a trial."""

from dataclasses import replace
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore.experiments.knowledge import Knowledge
from pucore.experiments.sample import Sample, Simulation
from pucore.preparation.problem import Problem, bias_column
from pucore.tables.encoding import Encoder


def table_sample(
    problem: Problem, train: Array | None = None, test: Array | None = None, seed: int | None = None
) -> tuple[Sample, Encoder]:
    """Encode and label the ``train`` rows, by default all, looking at no others.

    ``seed`` draws simulated labels, and is by default the comparison's own.
    """
    settings = problem.settings
    train = np.arange(len(problem.marked)) if train is None else train
    frame = problem.features.iloc[train]
    encoder = Encoder.fit(frame)
    X, marked = encoder(frame), problem.marked[train].astype(np.int64)
    sources = [term.column for term in encoder.terms]
    named = set(map(problem.table.column, settings.propensity_columns))
    known: dict[str, Any] = {
        "class_prior": problem.class_prior,
        "case_control": settings.case_control,
        "negatives": problem.negatives[train],
        "propensity_columns": [j for j, column in enumerate(sources) if column in named],
        "groups": None if problem.groups is None else problem.groups[train],
    }
    if settings.simulate is None:
        knowledge = Knowledge(**known, review=problem.review.among(train))
        sample = Sample(X=X, s=marked, knowledge=knowledge)
    else:
        followed = bias_column(problem.table, settings, frame)
        column = min(sources.index(followed) if followed in sources else 0, encoder.n_plain)
        simulation = Simulation(
            settings.simulate, settings.kappa, settings.pi, settings.negative_share, column
        )
        rng = np.random.default_rng(settings.seed if seed is None else seed)
        view = encoder.dense_view(X)
        sample = replace(simulation.sample(view(X), marked, rng, **known), X=X)
    y = scored_classes(problem)
    sample = replace(sample, seed=settings.seed, y=None if y is None else y[train])
    if test is None:
        return sample, encoder
    X_test = encoder(problem.features.iloc[test])
    eta = None if problem.eta is None else problem.eta[test]
    return replace(
        sample,
        X_test=X_test,
        y_test=None if y is None else y[test],
        eta_test=sample.labeling.eta_at(view(X_test)) if sample.labeling else eta,
    ), encoder


def subsample_rows(problem: Problem, rows: Array) -> Array:
    """A random ``problem.fitted_share`` of the rows, and any that have a verdict."""
    if problem.fitted_share == 1:
        return rows
    # A random stream of its own, since a generated table may have drawn its classes from this seed.
    draws = np.random.default_rng(problem.settings.seed).spawn(1)[0].random(len(problem.marked))
    return rows[(draws[rows] < problem.fitted_share) | problem.review.checked[rows]]


def scored_classes(problem: Problem) -> Array | None:
    """The true classes of the rows that stand for the population, and −1 for any others."""
    if problem.y is None or not problem.settings.case_control:
        return problem.y
    return np.where(problem.marked, -1, problem.y)
