"""Sweeps: every method on every combination of data set, strategy, κ, π and seed."""

from pucore.experiments.sweep.plan import Protocol, Sweep
from pucore.experiments.sweep.results import read_results
from pucore.experiments.sweep.runner import run_sweep

__all__ = ["Protocol", "Sweep", "read_results", "run_sweep"]
