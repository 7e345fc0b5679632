"""Sweeps: every method on every combination of data set, strategy, κ, π and seed.

A ``Sweep`` (``plan.py``) lists the fits, ``runner.py`` runs them, ``results.py`` keeps them in a
CSV file from which a sweep can resume, and ``summary.py`` compares the methods.
"""

from pucore.experiments.sweep.plan import Protocol, Sweep
from pucore.experiments.sweep.results import read_results
from pucore.experiments.sweep.runner import run_sweep

__all__ = ["Protocol", "Sweep", "read_results", "run_sweep"]
