"""Intervals for an LBE fit."""

from pucore.methods.lbe.effects import Effects, Interval, bootstrap_effects

__all__ = ["Effects", "Interval", "bootstrap_effects"]
