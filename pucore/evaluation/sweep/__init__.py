"""Sweeps: every method on every combination of data set, strategy, κ, π and seed."""

from pucore.evaluation.sweep.plan import Protocol, Sweep
from pucore.evaluation.sweep.results import read_results
from pucore.evaluation.sweep.runner import run_sweep
from pucore.evaluation.sweep.summary import summary_table

__all__ = ["Protocol", "Sweep", "read_results", "run_sweep", "summary_table"]
