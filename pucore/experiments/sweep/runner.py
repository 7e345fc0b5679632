"""Runs a sweep's fits on this machine's cores or on a Dask cluster."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from pucore._core.errors import InputError, check_choice, check_count
from pucore._core.interrupt import checkpoint
from pucore.data.benchmarks import BENCHMARKS, Benchmark, find_tables, load_benchmark
from pucore.data.shapes import SHAPES
from pucore.experiments.sweep.fits import run_fit
from pucore.experiments.sweep.plan import FitKey, Protocol, Sweep
from pucore.experiments.sweep.results import ResultRow, as_frame, fit_key_of, open_result_file
from pucore.methods.lookup import known_method

_MAX_FITS = 10_000_000


def run_sweep(
    sweep: Sweep,
    path: str | Path | None = None,
    *,
    data_dir: str | Path | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> pd.DataFrame:
    """Run every fit, and return one row for each, in the order of ``sweep.fits()``.

    Parameters
    ----------
    path : a result file. Each fit is added to it as it ends, and those in it are not run again.
    data_dir : the folder of the tables; without it they are downloaded.
    jobs : the number of worker processes, or −1 for one a core. It does not change the numbers.
    scheduler : the address of a Dask scheduler, whose workers then do the fits.
    progress : told how many fits are done, and of how many.

    Examples
    --------
    >>> sweep = pucore.Sweep(kappas=(0,), pis=(0.6,), methods=("pwe",), seeds=2)
    >>> len(pucore.run_sweep(sweep, jobs=1))
    2
    """
    if jobs != -1:
        check_count("jobs, unless it is -1 for all cores,", jobs)
    if sweep.size > _MAX_FITS:
        raise InputError(f"{sweep.size:,} fits are too many to keep in memory. Split the sweep.")
    tables = load_tables(sweep, data_dir)
    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler)) if scheduler else None
        done: dict[FitKey, ResultRow] = {}
        append = None
        if path is not None:
            done, append = stack.enter_context(open_result_file(Path(path), sweep))
        fits = [fit for fit in sweep.fits() if fit not in done]
        progress(sweep.size - len(fits), sweep.size)
        if client is None:
            rows = _run_locally(fits, sweep.protocol, tables, jobs)
        else:
            rows = _run_on_dask(fits, sweep.protocol, tables, client)
        for count, row in enumerate(rows, start=sweep.size - len(fits) + 1):
            done[fit_key_of(row)] = append(row) if append else row
            progress(count, sweep.size)
    return as_frame(done[fit] for fit in sweep.fits())


def load_tables(sweep: Sweep, data_dir: str | Path | None) -> dict[str, Benchmark]:
    """Load those of a sweep's data sets that are not generated shapes."""
    known = [*SHAPES, *BENCHMARKS, *(find_tables(data_dir) if data_dir else ())]
    names = [check_choice("data set", name, dict.fromkeys(known)) for name in sweep.datasets]
    tables = {name: load_benchmark(name, data_dir) for name in names if name not in SHAPES}
    for name, table in tables.items():
        if (rarest := np.bincount(table.y).min()) < sweep.protocol.folds:
            raise InputError(
                f"{name} has {rarest} rows of its rarer class, too few for "
                f"{sweep.protocol.folds} folds. Use fewer folds."
            )
    return tables


def _run_locally(
    fits: Sequence[FitKey], protocol: Protocol, tables: Mapping[str, Benchmark], jobs: int
) -> Iterator[ResultRow]:
    """Yield each fit's line as it ends. With one job, the fits run in this thread."""
    calls = (joblib.delayed(run_fit)(fit, protocol, tables.get(fit.dataset)) for fit in fits)
    parallel = joblib.Parallel(
        jobs,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,  # a fit that has ended must not wait, unwritten, for a slow neighbour
        initializer=_exit_with_parent,
        initargs=(os.getpid(), tuple(sys.path)),
    )
    for row in parallel(calls):
        yield row
        checkpoint()


def _exit_with_parent(parent: int, path: tuple[str, ...]) -> None:
    """Make a worker end when its parent is killed; joblib would leave it waiting.

    ``path`` is passed only so that joblib starts new workers when it changes, since older ones
    could not import a user's module.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Install pucore's `dask` extra.") from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Check the address."
        ) from error


def _run_on_dask(
    fits: Sequence[FitKey], protocol: Protocol, tables: Mapping[str, Benchmark], client: Any
) -> Iterator[ResultRow]:
    """The tables travel with the work, so the cluster needs pucore but no data folder."""
    from dask import delayed
    from distributed import as_completed

    # As tasks, unlike scattered data, the tables survive the loss of a worker.
    sent = {name: client.compute(delayed(table, traverse=False)) for name, table in tables.items()}
    pickled = cache(_pickled)
    futures = as_completed(loop=client.loop)
    for fit in fits:
        names = {"method": pickled(fit.method), "strategy": pickled(fit.strategy)}
        bare = fit._replace(method="", strategy="")
        table = sent.get(fit.dataset)
        futures.add(client.submit(_run_pickled, bare, names, protocol, table, pure=False))
    for future in futures:
        yield future.result()
        checkpoint()


def _pickled(name: str) -> bytes:
    """Pickle a method or strategy. One from a user's script includes its code, for the workers."""
    import cloudpickle

    method = known_method(name)
    code = method.estimator if method else getattr(name, "function", None)
    module = sys.modules.get(getattr(code, "__module__", ""))
    with ExitStack() as stack:
        if module is not None and not module.__package__:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(name)


def _run_pickled(
    fit: FitKey, names: dict[str, bytes], protocol: Protocol, table: Benchmark | None
) -> ResultRow:
    fit = fit._replace(**{part: pickle.loads(packed) for part, packed in names.items()})
    return run_fit(fit, protocol, table)
