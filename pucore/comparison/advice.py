"""Chooses the method to use, and says why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pucore._core.wording import joined
from pucore.comparison.cross_validation import FOREST, REVIEWED, Outcome
from pucore.comparison.diagnosis import Diagnosis
from pucore.comparison.review_results import ReviewResults
from pucore.experiments.oracle import ORACLE
from pucore.metrics.significance import LEVEL, paired_p_value
from pucore.preparation.problem import FEWEST_LABELS, Problem

METRIC_TITLES = {
    "hidden_ap": "AP, unlabeled",
    "hidden_auc": "AUC, unlabeled",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "ap": "AP",
    "eta_error": "η error",
}
_UNSOUND = frozenset({"unstable", "no-signal"})


@dataclass(frozen=True)
class Advice:
    """The method to use, if any ran; the metric that chose it; and paired tests against it."""

    method: str | None
    reason: str
    metric: str | None = None
    p_values: tuple[tuple[str, float], ...] = ()


def advise(
    problem: Problem,
    outcomes: Sequence[Outcome],
    diagnosis: Diagnosis,
    measured: ReviewResults | None,
) -> Advice:
    ran = [outcome for outcome in outcomes if outcome.error is None and outcome.name != ORACLE]
    if not ran:
        return Advice(None, "Every method failed; its row in the table says why.")
    if problem.reviewed and problem.review.first_labeled.sum() < FEWEST_LABELS:
        # lbe-review leaves out the finds that were labeled later, so it has too few labels here.
        ran = [outcome for outcome in ran if outcome.name != REVIEWED] or ran
    if measured and measured.scores and any(outcome.name == REVIEWED for outcome in ran):
        return _by_review(ran, measured)
    sound = [outcome for outcome in ran if not outcome.doubts & _UNSOUND] or ran
    if problem.y is not None:
        return _by_truth(problem, sound, outcomes)
    if len(ran) == 1:
        return Advice(ran[0].name, "It is the only method with a result, so nothing was compared.")
    return _without_truth(sound, diagnosis)


def _highest(outcomes: Sequence[Outcome], metric: str) -> Outcome:
    """The best by ``metric``; in a tie, any other comes before the naive classifier."""
    outcomes = sorted(outcomes, key=lambda outcome: outcome.name == "naive")
    return max(outcomes, key=lambda o: np.nan_to_num(o.metrics[metric].mean, nan=-np.inf))


def _by_review(ran: list[Outcome], measured: ReviewResults) -> Advice:
    """A few verdicts are too noisy to pick a winner, so this only mentions a method that leads."""
    if measured.count is None:
        return Advice(
            REVIEWED, "Its ranking starts from the forest's, and learns from your verdicts."
        )
    reason = "Its chances are fitted to your verdicts."
    if not (own := measured.by_method[REVIEWED].get("review_ap")):
        return Advice(REVIEWED, reason)
    others = {o.title: measured.by_method[o.name]["review_ap"] for o in ran if o.name != REVIEWED}
    reason += f" Against held-out verdicts its average precision is {own.mean:.2f}"
    if others:
        title, rival = max(others.items(), key=lambda pair: pair[1].mean)
        noise = 2 * np.hypot(own.sd or 0, rival.sd or 0)
        if rival.mean <= own.mean:
            reason += f", and the next best is {title}'s {rival.mean:.2f}"
        else:
            lead = "clearly better" if rival.mean - own.mean > noise else "better, within the noise"
            reason += f"; {title} ranks them {lead}, at {rival.mean:.2f}"
    return Advice(REVIEWED, f"{reason}.", "review_ap")


def _by_truth(problem: Problem, sound: list[Outcome], outcomes: Sequence[Outcome]) -> Advice:
    assert problem.y is not None
    # Among rare positives, accuracy mostly rewards calling no row positive.
    rare = np.mean(problem.y[problem.y >= 0]) < 0.1
    metric = "f1" if rare else "accuracy"
    if not problem.settings.simulate and np.isfinite(sound[0].by_fold.get("hidden_ap", [])).any():
        metric = "hidden_ap"  # on a real table, the ranking is what the user needs
    best = _highest(sound, metric)
    others = [outcome for outcome in outcomes if outcome.error is None and outcome is not best]
    scores, folds = best.by_fold[metric], problem.settings.folds
    p_values = {o.name: paired_p_value(scores, o.by_fold[metric], folds) for o in others}
    word = {"f1": "F1", "hidden_ap": "average precision on the unlabeled rows"}.get(metric, metric)
    figure = best.metrics[metric].mean
    ahead = [o for o in others if o.name != ORACLE and o.metrics[metric].mean > figure]
    among = " among the sound fits" if ahead else ""
    reason = f"It has the best {word}{among}, {figure:.3f}"
    for oracle in (outcome for outcome in others if outcome.name == ORACLE):
        reason += f"; a model given every true class reaches {oracle.metrics[metric].mean:.3f}"
    close = [o.title for o in others if o.name != ORACLE and not p_values[o.name] < LEVEL]
    tie = f" The folds cannot tell it from {joined(close)}." if close else ""
    return Advice(best.name, f"{reason}.{tie}", metric, tuple(p_values.items()))


def _without_truth(sound: list[Outcome], diagnosis: Diagnosis) -> Advice:
    """The forest, since labels alone cannot show that another method ranks hidden rows better."""
    modelling = [outcome for outcome in sound if "log_likelihood" in outcome.by_fold]
    biased = bool(diagnosis.bias and diagnosis.bias.biased)
    limit = (
        "It finds hidden positives that resemble the labeled ones; it would miss a kind that "
        "never gets a label."
    )
    if any(outcome.name == FOREST for outcome in sound):
        reason = (
            "Labels alone cannot show that another method ranks better, and trees assume least."
        )
        return Advice(FOREST, f"{reason} {limit}")
    if biased and modelling:
        reason = "It models which positives get a label, and predicts the held-out labels best."
        return Advice(_highest(modelling, "log_likelihood").name, reason, "log_likelihood")
    best = _highest(sound, "pu_auc")
    reason = (
        "It is best at ranking held-out labeled rows above the unlabeled ones "
        f"(PU AUC {best.metrics['pu_auc'].mean:.2f})."
    )
    return Advice(best.name, f"{reason} {limit}", "pu_auc")
