"""Metrics, prior estimates, diagnostics, comparisons and sweeps."""
