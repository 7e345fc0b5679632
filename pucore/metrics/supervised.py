"""Scores that need the truth: the true classes, or the true η."""

import numpy as np

from pucore._core.arrays import Array


def classification_metrics(y: Array, p_positive: Array) -> dict[str, float]:
    """Accuracy, precision, recall, F1, AUC and AP of scores that call positive what is above ½.

    One sort serves both rankings, which is many times quicker than six calls to scikit-learn.
    AUC and AP are NaN if a class is missing.
    """
    positive, called = y == 1, p_positive > 0.5
    hits, positives = np.sum(positive & called), positive.sum()
    metrics = {
        "accuracy": np.mean(positive == called),
        "precision": hits / max(called.sum(), 1),
        "recall": hits / max(positives, 1),
        "f1": 2 * hits / max(called.sum() + positives, 1),
        "auc": np.nan,
        "ap": np.nan,
    }
    if 0 < positives < len(y):
        order = np.argsort(-p_positive)
        last_of_tie = np.append(np.flatnonzero(np.diff(p_positive[order])), len(y) - 1)
        true = np.cumsum(positive[order])[last_of_tie]
        recall = np.append(0, true / positives)
        false_rate = np.append(0, (last_of_tie + 1 - true) / (len(y) - positives))
        metrics["auc"] = np.trapezoid(recall, false_rate)
        metrics["ap"] = np.diff(recall) @ (true / (last_of_tie + 1))
    return {name: float(value) for name, value in metrics.items()}


def eta_error(y: Array, eta: Array, estimate: Array) -> float:
    """The mean absolute error of η over the positives, the only rows where η has a meaning."""
    return float(np.abs(estimate - eta)[y == 1].mean())
