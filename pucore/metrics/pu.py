"""Scores that need no true classes. Each is valid only under the assumption stated with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pucore._core.arrays import Array, as_binary
from pucore._core.errors import InputError, check_choice
from pucore.metrics.supervised import classification_metrics

ETA_FLOOR = 0.05  # below it, single rows would swamp the weighted risk


@dataclass(frozen=True)
class PUScore:
    title: str
    meaning: str
    assumption: str


PU_SCORES: Mapping[str, PUScore] = {
    "lee_liu": PUScore(
        "Lee–Liu",
        "Recall on labeled rows, squared, over the share of rows called positive. Higher is "
        "better; calling every row positive scores 1.",
        "Unbiased labeling. Under bias it rewards resembling the labeled rows.",
    ),
    "labeled_recall": PUScore(
        "Labeled recall",
        "The share of held-out labeled rows that are called positive.",
        "Unbiased labeling; then it estimates the recall on all positives.",
    ),
    "pu_auc": PUScore(
        "PU AUC",
        "The chance that a labeled row outranks an unlabeled one. Even a perfect model stays "
        "below 1.",
        "Unbiased labeling; then it orders methods as the true AUC would.",
    ),
    "log_likelihood": PUScore(
        "Log-likelihood",
        "How well h·η predicts which rows are labeled. Nearer 0 is better.",
        "One sample, biased or not. It cannot tell whether h and η are split rightly.",
    ),
    "weighted_risk": PUScore(
        "Weighted risk",
        "An error rate in which each labeled row stands for 1/η positives. Lower is better, "
        "and it can fall below 0.",
        f"One sample, and that the η of one method, shared by all, is right and above "
        f"{ETA_FLOOR}. It flatters that method.",
    ),
}


def pu_scores(
    s: Array,
    p_positive: Array,
    *,
    propensity: Array | None = None,
    shared_eta: Array | None = None,
    case_control: bool = False,
) -> dict[str, float]:
    """Those of ``PU_SCORES`` that apply, on held-out rows.

    ``propensity`` is the method's own η. ``shared_eta`` must be the same for every method.
    """
    labeled, called = s == 1, p_positive > 0.5
    recall = called[labeled].mean()
    share = (called[~labeled] if case_control else called).mean()
    scores = {
        "lee_liu": recall**2 / share if share else 0.0,
        "labeled_recall": recall,
        "pu_auc": classification_metrics(s, p_positive)["auc"],
    }
    if propensity is not None and not case_control:
        r = np.clip(p_positive * propensity, 1e-6, 1 - 1e-6)
        scores["log_likelihood"] = np.log(np.where(labeled, r, 1 - r)).mean()
    if shared_eta is not None and not case_control:
        positives = s / np.maximum(shared_eta, ETA_FLOOR)
        scores["weighted_risk"] = np.where(called, 1 - positives, positives).mean()
    return {name: float(value) for name, value in scores.items()}


def pu_scorer(name: str = "pu_auc", *, case_control: bool = False) -> Callable[..., float]:
    """One of ``PU_SCORES`` as the ``scoring`` of ``GridSearchCV`` or ``cross_val_score``.

    Higher is better, so the weighted risk is negated; it takes the model's own η, and like the
    log-likelihood needs a method that estimates one. Under biased labeling each of them can prefer
    a far worse model; ``review_scorer`` assumes nothing about the labeling.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> score = pucore.pu_scorer("pu_auc")
    >>> print(score(pucore.NaiveClassifier().fit(X, s), X, s) > 0.7)
    True
    """
    return partial(_scored, check_choice("PU score", name, PU_SCORES), case_control)


def _scored(name: str, case_control: bool, model: Any, X: Any, labels: Any) -> float:
    s, last, rows = as_binary(labels, "a labeled positive"), model, X
    while hasattr(last, "steps"):  # a pipeline passes on only scikit-learn's own methods
        rows, last = last[:-1].transform(rows) if len(last) > 1 else rows, last[-1]
    eta = last.predict_propensity(rows) if hasattr(last, "predict_propensity") else None
    h = model.predict_proba(X)[:, 1]
    scores = pu_scores(s, h, propensity=eta, shared_eta=eta, case_control=case_control)
    if name not in scores:
        raise InputError(f"{name} needs one sample, and a method that estimates η. Use pu_auc.")
    return -scores[name] if name == "weighted_risk" else scores[name]
