"""Names how a fit to a scene went wrong, and finds the knowledge that would repair it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from pucore._core.errors import InputError
from pucore.data.shapes import PAPER_SEPARATION, Shape
from pucore.experiments.scene import (
    AXES,
    MOST_CHECKS,
    Scene,
    SceneFit,
    SceneSettings,
    cache_unless_uploaded,
    draw_sample,
    with_prior_known,
)
from pucore.experiments.trial import run_trial
from pucore.methods.base import quiet_fits
from pucore.methods.lookup import find_method
from pucore.methods.naive import NaiveClassifier
from pucore.metrics.supervised import ranking_metrics

FAILURE_GAP = 0.05  # a fit has failed if its accuracy is further than this below the ideal
REMEDIES = ("checks", "tell_prior", "axis")
_MORE_CHECKS = (20, 50, 100)
_LEAST_GAIN = 0.02  # of accuracy, for a remedy to be offered
_FEW_LABELS = 0.02  # a cluster with a smaller share of labels counts as unlabeled
_LOPSIDED = 3  # errors of one kind outnumber the others this many times


def is_near_ideal(gap: float) -> bool:
    """The gap is rounded as it is printed, so that the same figure is always judged alike."""
    return round(100 * gap) <= round(100 * FAILURE_GAP)


@cache_unless_uploaded(32)  # it may fit a line, and a page asks twice each time that it is drawn
def failure_kind(scene: Scene, fit: SceneFit) -> str | None:
    """None for a good fit. ``reports/scene.py`` has the sentence for each kind of failure."""
    ideal, y = scene.ideal_accuracy, scene.y_test == 1
    if fit.error or is_near_ideal(ideal - fit.accuracy):
        return None
    if scene.settings.source.curved and not find_method(fit.name).slow:
        with quiet_fits():
            line = np.mean(NaiveClassifier().fit(scene.X, scene.y).predict(scene.X_test) == y)
        if line - fit.accuracy < max(ideal - line, FAILURE_GAP):
            return "needs a curve"  # the straight line loses more than the labels do
    called = fit.model.predict(scene.X_test) == 1
    if hasattr(fit.model, "mirrored"):
        scores = (m.decision_function(scene.X_test) for m in (fit.model, fit.model.mirrored()))
        auc, mirrored_auc = (ranking_metrics(y, score, np.ones(len(y)))[1] for score in scores)
        if mirrored_auc > max(auc, 0.5) + 0.1:
            return "mirrored"
    if scene.settings.world == "drawn" and _misses_an_unlabeled_cluster(scene, fit):
        return "unlabeled cluster"
    missed, alarms = np.sum(y & ~called), np.sum(called & ~y)
    if missed > _LOPSIDED * alarms:
        return "too few"
    return "too many" if alarms > _LOPSIDED * missed else "askew"


def _misses_an_unlabeled_cluster(scene: Scene, fit: SceneFit) -> bool:
    shape, positive = scene.settings.source, scene.y == 1
    if not isinstance(shape, Shape):
        return False
    joined = cdist(shape.positive, shape.positive) < 3 * shape.noise
    clusters = connected_components(joined)[1]
    centres = shape.positive * scene.settings.separation / PAPER_SEPARATION
    cluster = clusters[cdist(scene.X[positive], centres).argmin(axis=1)]
    labeled, called = scene.s[positive], fit.training_scores(scene.X).p_positive[positive] > 0.5
    return any(
        labeled[cluster == number].mean() < _FEW_LABELS and called[cluster == number].mean() < 0.5
        for number in np.unique(cluster)
    )


def labeling_axis(scene: Scene) -> str | None:
    """The axis that the true η follows, if it all but ignores the other."""
    along_x2, along_x1 = (np.abs(np.diff(scene.eta, axis=axis)).sum() for axis in (0, 1))
    if min(along_x1, along_x2) >= 0.2 * max(along_x1, along_x2):
        return None
    return AXES[int(along_x2 > along_x1)]


def remedies(
    scene: Scene,
    fit: SceneFit,
    refit: Callable[[SceneSettings], SceneFit],
    kinds: Sequence[str] = REMEDIES,
) -> list[tuple[str, SceneSettings, float]]:
    """Try each kind of knowledge, and list those that help, the most helpful first.

    An entry has the setting's name, the settings with it, and the accuracy that they give. Of the
    numbers of checks, it takes the smallest that repairs the fit, or else the one that does best.
    """
    now, found = scene.settings, []
    totals = dict.fromkeys(min(now.checks + more, MOST_CHECKS) for more in _MORE_CHECKS)
    tries = {
        "checks": [replace(now, checks=total) for total in totals],
        "tell_prior": [replace(now, tell_prior=True)],
        "axis": [replace(now, axis=labeling_axis(scene) or "none")],
    }
    for kind in kinds:
        best, mended = fit.accuracy + _LEAST_GAIN, None
        for settings in tries[kind]:
            new = settings.relevant_to(fit.name) != now.relevant_to(fit.name)
            if new and (accuracy := refit(settings).accuracy) > best:
                best, mended = accuracy, settings
                if is_near_ideal(scene.ideal_accuracy - best):
                    break
        if mended:
            found.append((kind, mended, best))
    return sorted(found, key=lambda remedy: -remedy[2])


def accuracy_gap(settings: SceneSettings, name: str, true_prior: bool) -> float:
    """How far a method's accuracy is below the ideal rule's; NaN if it cannot be fitted."""
    try:
        sample = _cached_sample(settings)
    except InputError:  # as when π leaves no label
        return np.nan
    return sample.ideal_accuracy - run_trial(name, with_prior_known(sample, true_prior)).accuracy


# It has room for the samples of a whole accuracy map, which each method goes through in turn.
_cached_sample = cache_unless_uploaded(32)(draw_sample)
