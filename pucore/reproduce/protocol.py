"""What the LBE paper's experiments share: its methods, its κ, and running them as a sweep."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from pucore._core.errors import InputError, check_choice
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep import Sweep, read_results, run_sweep
from pucore.experiments.sweep.plan import FitKey, spell_method
from pucore.experiments.sweep.results import as_frame
from pucore.metrics.estimate import Estimate
from pucore.reproduce.request import Request

KAPPA = 10.0
FORMS = ("As published", "Default")
PROTOCOL_NOTE = (
    "κ = 10. Labels are drawn without replacement, from training rows only. Methods that need the "
    "class prior get the true one; LBE does not. Supervised is trained on the true classes: on a "
    "table, the better of a line and trees."
)

# Each of the paper's methods, in the form that the paper ran.
PUBLISHED: Mapping[str, str] = {
    "upu": "upu",
    "nnpu": "nnpu(gamma=0.001)",
    "ldce": "ldce(form='published')",
    "pusb": "pusb(loss='sigmoid')",
    "pwe": "pwe",
    "lbe-lf": "lbe-lf-paper",
    "lbe-mlp": "lbe-mlp-paper",
}


def chosen(kind: str, wanted: Collection[str] | None, offered: Collection[str]) -> tuple[str, ...]:
    """The part of an experiment that was asked for, in the experiment's order."""
    asked = offered if wanted is None else [check_choice(kind, name, offered) for name in wanted]
    if not asked:
        raise InputError(f"Name at least one {kind}. Choose from: {', '.join(offered)}.")
    return tuple(name for name in offered if name in asked)


def forms(method: str) -> tuple[str, str]:
    """A method as published and by default, spelt as in a sweep's results."""
    return spell_method(PUBLISHED[method]), method


def with_oracle(pairs: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    return (*(form for pair in pairs for form in pair), ORACLE)


def run_parts(request: Request, parts: Mapping[str, Sweep]) -> dict[str, pd.DataFrame]:
    """Run sweeps under one count of progress, each into the result file of its name."""
    if request.kept_only:
        return {name: _kept(request, name, sweep) for name, sweep in parts.items()}
    total, before, results = sum(sweep.size for sweep in parts.values()), 0, {}

    def progress(done: int, _: int) -> None:
        request.progress(before + done, total)

    for name, sweep in parts.items():
        path = request.results_dir and request.results_dir / f"{name}.csv"
        results[name] = run_sweep(
            sweep, path, data_dir=request.data_dir, jobs=request.jobs, progress=progress
        )
        before += sweep.size
    return results


def _kept(request: Request, name: str, sweep: Sweep) -> pd.DataFrame:
    """The kept fits of each method that has finished a data set; part of one would mislead."""
    if request.results_dir is None or not request.results_dir.is_dir():
        raise InputError("To report on kept fits, name their folder with --results-dir.")
    path = request.results_dir / f"{name}.csv"
    wanted = pd.DataFrame(sweep.fits(), columns=FitKey._fields)
    fits = wanted.merge(read_results(path) if path.exists() else as_frame([]), how="left")
    finished = fits["format"].notna().groupby([fits["dataset"], fits["method"]]).transform("all")
    return fits[finished]


def estimate(runs: pd.DataFrame, method: str, metric: str = "accuracy") -> Estimate:
    return Estimate.of(runs.loc[runs["method"] == method, metric])
