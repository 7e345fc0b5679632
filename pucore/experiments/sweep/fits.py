"""One fit of a sweep: its sample, and its trial as a line of the result file."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import find_spec

from sklearn.model_selection import StratifiedKFold
from threadpoolctl import ThreadpoolController

from pucore._core.interrupt import checkpoint
from pucore.data.benchmarks import Benchmark
from pucore.experiments.sample import Sample, Simulation
from pucore.experiments.scene import SceneSettings, draw_sample
from pucore.experiments.sweep.plan import FitKey, Protocol, parse_method
from pucore.experiments.sweep.results import ResultRow, make_row
from pucore.experiments.trial import describe_failure, run_trial, score_unlabeled
from pucore.methods.lookup import known_method


@lru_cache(maxsize=1)  # labeling a large table costs more than most fits to it
def sample_for_fit(key: FitKey, protocol: Protocol, table: Benchmark | None) -> Sample:
    """For a shape, the sample that Explore draws. For a table, a fold that is labeled alone."""
    if table is None:
        more = {name: getattr(protocol, name) for name in ("n", "variance", "replace", "negatives")}
        more |= {"separation": key.separation, "class_prior": key.true_prior, "seed": key.seed}
        sample = draw_sample(SceneSettings(key.dataset, key.strategy, key.kappa, key.pi, **more))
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
    checkpoint()
    name, options = parse_method(key.method)
    method = known_method(name)
    with _one_thread(network=method is not None and method.network):
        try:
            sample = sample_for_fit(key._replace(method=""), protocol, table)
        except Exception as error:
            return make_row(key, protocol, error=describe_failure(error))
        start = time.thread_time()
        fit = run_trial(name, sample, **options)
        if fit.error:
            return make_row(key, protocol, error=fit.error)
        seconds = round(time.thread_time() - start, 4)
        scores = fit.metrics | score_unlabeled(fit, sample)
    for column in ("class_prior", "eta_error", "eta_mean"):
        if (value := getattr(fit, column)) is not None:
            scores[column] = value
    warnings = " ".join(warning.code for warning in fit.warnings)
    return make_row(key, protocol, **scores, warnings=warnings, seconds=seconds)


@contextmanager
def _one_thread(network: bool) -> Iterator[None]:
    """One thread gives equal numbers anywhere. Sums round differently when threads share them."""
    with ExitStack() as stack:
        if network and find_spec("torch"):
            import torch

            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(_thread_pools("torch" in sys.modules).limit(limits=1))
        yield


@cache
def _thread_pools(with_torch: bool) -> ThreadpoolController:
    """Finding the pools is slow, so it is done once, and once more after torch adds its own."""
    return ThreadpoolController()
