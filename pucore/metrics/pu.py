"""Scores that need no true classes. Each is valid only under the assumption stated with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from pucore._core.arrays import Array
from pucore.metrics.supervised import classification_metrics

ETA_FLOOR = 0.05  # below it, single rows would swamp the weighted risk


@dataclass(frozen=True)
class PUScore:
    title: str
    meaning: str
    assumption: str


PU_SCORES: Mapping[str, PUScore] = MappingProxyType(
    {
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
)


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
