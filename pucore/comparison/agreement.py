"""How far the methods agree: on the number of hidden positives, and on which rows they are."""

import numpy as np

from pucore._core.arrays import Array
from pucore.comparison.result import Comparison


def hidden_counts(comparison: Comparison) -> dict[str, float]:
    """The number of hidden positives that each PU method's prior implies."""
    return {
        outcome.name: comparison.problem.implied_hidden(comparison.s, outcome.class_prior)
        for outcome in map(comparison.outcome, comparison.scored)
        if outcome.class_prior is not None
    }


def top_size(comparison: Comparison) -> int:
    """The length of the lists whose overlap measures agreement: a tenth of the unlabeled rows."""
    return max(1, int(comparison.unknown.sum()) // 10)


def agreement(comparison: Comparison) -> Array:
    """For each two methods that ran, the share of their top rows that they have in common."""
    size = top_size(comparison)
    tops = np.zeros((len(comparison.scored), len(comparison.s)))
    for top, name in zip(tops, comparison.scored, strict=True):
        top[comparison.ranked_rows(name)[:size]] = 1
    return tops @ tops.T / size


def hidden_at(comparison: Comparison, label_rate: Array | float) -> Array:
    """The number of hidden positives if that share of all positives is labeled."""
    return comparison.s.sum() * (1 / np.asarray(label_rate) - 1)


def lowest_label_rate(comparison: Comparison) -> float:
    """The rate at which every unlabeled row would be positive."""
    return float(comparison.s.sum() / (comparison.s.sum() + comparison.unlabeled.sum()))
