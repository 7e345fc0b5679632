"""One fit of a sweep: its sample, and its trial as a line of the result file."""

import time
from dataclasses import replace
from functools import lru_cache

from sklearn.model_selection import StratifiedKFold

from pucore.data.benchmarks import Benchmark
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.scene import SceneSettings, draw_sample
from pucore.experiments.sweep.plan import FitKey, Protocol, parse_method
from pucore.experiments.sweep.results import ResultRow, make_row
from pucore.experiments.trial import describe_failure, run_trial, score_unlabeled


@lru_cache(maxsize=1)  # labeling a large table costs more than most fits to it
def sample_of(key: FitKey, protocol: Protocol, table: Benchmark | None) -> Sample:
    """The sample that Explore draws of a shape, or a fold of ``table`` labeled on its own."""
    if table is None:
        shared = {
            name: getattr(protocol, name) for name in ("n", "variance", "replace", "negatives")
        }
        shared |= {"separation": key.separation, "class_prior": key.true_prior}
        sample = draw_sample(
            SceneSettings(key.dataset, key.strategy, key.kappa, key.pi, seed=key.seed, **shared)
        )
    else:
        folds = StratifiedKFold(protocol.folds, shuffle=True, random_state=key.seed)
        train, test = list(folds.split(table.X, table.y))[key.fold]
        options = {"replace": protocol.replace}
        simulation = Simulation(
            key.strategy, key.kappa, key.pi, protocol.negatives, options=options
        )
        seed = key.seed * protocol.folds + key.fold
        sample = simulation.sample(table.X[train], table.y[train], seed)
        sample = replace(sample, X_test=table.X[test], y_test=table.y[test])
    assert sample.y is not None
    prior = None if protocol.estimate_prior else float(sample.y.mean())
    sample = replace(sample, knowledge=replace(sample.knowledge, true_prior=prior))
    return (sample.as_case_control() if protocol.case_control else sample).reviewed(key.review)


def run_fit(key: FitKey, protocol: Protocol, table: Benchmark | None) -> ResultRow:
    """The result file's line for a fit. A failure becomes its ``error``."""
    try:
        sample = sample_of(key._replace(method=""), protocol, table)
    except Exception as error:
        return make_row(key, protocol, error=describe_failure(error))
    (name, options), start = parse_method(key.method), time.thread_time()
    fit = run_trial(name, sample, **options)
    if fit.error:
        return make_row(key, protocol, error=fit.error)
    seconds = round(time.thread_time() - start, 4)
    scores = {name: getattr(fit, name) for name in ("class_prior", "eta_error", "eta_mean")}
    return make_row(
        key,
        protocol,
        **fit.metrics,
        **score_unlabeled(fit, sample),
        **{name: score for name, score in scores.items() if score is not None},
        warnings=" ".join(warning.code for warning in fit.warnings),
        seconds=seconds,
    )
