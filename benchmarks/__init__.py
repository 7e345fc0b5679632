"""Benchmarks of accuracy, speed and load. Run each as ``python -m benchmarks.NAME``."""
