"""Sweeps."""

from pucore.experiments.sweep import Protocol, Sweep, read_results, run_sweep
from pucore.reports.sweep import summary_table

__all__ = ["Protocol", "Sweep", "read_results", "run_sweep", "summary_table"]
