"""Scores that need the truth: the true classes, or the true η."""

import numpy as np

from pucore._core.arrays import Array


def classification_metrics(y: Array, p_positive: Array) -> dict[str, float]:
    """Accuracy, precision, recall, F1, AUC and AP of scores that call positive what is above ½.

    AUC and AP are NaN if a class is missing.
    """
    positive, called = y == 1, p_positive > 0.5
    hits, positives = np.sum(positive & called), positive.sum()
    metrics = {
        "accuracy": np.mean(positive == called),
        "precision": hits / max(called.sum(), 1),
        "recall": hits / max(positives, 1),
        "f1": 2 * hits / max(called.sum() + positives, 1),
    }
    ap, auc = ranking_metrics(y, p_positive, np.ones(len(y)))
    return {name: float(value) for name, value in metrics.items()} | {"auc": auc, "ap": ap}


def ranking_metrics(y: Array, score: Array, weights: Array) -> tuple[float, float]:
    """Average precision and AUC of weighted rows.

    One sort serves both, which is several times quicker than two calls to scikit-learn.
    """
    order = np.argsort(-score)
    last_of_tie = np.append(np.flatnonzero(np.diff(score[order])), len(y) - 1)
    true, false = (np.cumsum((weights * kind)[order])[last_of_tie] for kind in (y == 1, y != 1))
    if not (true[-1] and false[-1]):
        return np.nan, np.nan
    recall, precision = np.append(0, true / true[-1]), true / np.maximum(true + false, 1e-300)
    auc = np.trapezoid(recall, np.append(0, false / false[-1]))
    return float(np.diff(recall) @ precision), float(auc)


def eta_error(y: Array, eta: Array, estimate: Array) -> float:
    """The mean absolute error of η over the positives, the only rows where η has a meaning."""
    return float(np.abs(estimate - eta)[y == 1].mean())


def hidden_metrics(y: Array, chance: Array) -> dict[str, float]:
    """How well chances find the positives among unlabeled rows, whose true classes are ``y``.

    ``calibration`` is the mean gap between the shown and the real chance, over ten equal groups
    of rows ordered by chance. ``count_error`` is the miss of the chances' sum, over the truth.
    """
    if not y.any():
        return {}
    groups = np.array_split(np.argsort(chance, kind="stable"), 10)
    return {
        "hidden_ap": ranking_metrics(y, chance, np.ones(len(y)))[0],
        "count_error": float(abs(chance.sum() / y.sum() - 1)),
        "calibration": float(sum(abs(np.sum(chance[rows] - y[rows])) for rows in groups) / len(y)),
    }
