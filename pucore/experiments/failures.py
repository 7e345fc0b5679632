"""How a fit went wrong in a scene whose truth is known, and what knowledge might mend it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore.data.shapes import PAPER_SEPARATION, Shape
from pucore.experiments.scene import (
    AXES,
    MOST_CHECKS,
    Scene,
    SceneFit,
    SceneSettings,
    draw_sample,
    shared_if_public,
    told,
)
from pucore.experiments.trial import run_trial
from pucore.methods.base import quiet_fits
from pucore.methods.naive import NaiveClassifier
from pucore.methods.naming import find_method
from pucore.metrics.supervised import ranking_metrics

FAR = 0.05  # further than this below the ideal accuracy, a fit has failed
REMEDIES = ("checks", "tell_prior", "axis")
_MORE_CHECKS = (20, 50, 100)
_HELPS = 0.02  # a remedy must gain this much accuracy
_BARE = 0.02  # a cluster with a smaller share of labels has next to none
_LOPSIDED = 3  # errors of one kind outnumber the others this many times


def is_near(shortfall: float) -> bool:
    """Judged in whole points, as it is printed, so that one figure never has two verdicts."""
    return round(100 * shortfall) <= round(100 * FAR)


@shared_if_public(32)  # it may fit a line, and a page asks twice each time that it is drawn
def how_it_fails(scene: Scene, fit: SceneFit) -> str | None:
    """None for a good fit; else "line", "mirrored", "bare", "few", "many" or "askew"."""
    ideal, y = scene.ideal_accuracy, scene.y_test == 1
    if fit.error or is_near(ideal - fit.accuracy):
        return None
    if scene.settings.source.curved and not find_method(fit.name).slow:
        with quiet_fits():
            line = np.mean(NaiveClassifier().fit(scene.X, scene.y).predict(scene.X_test) == y)
        if line - fit.accuracy < max(ideal - line, FAR):  # the line costs more than the labels
            return "line"
    called = fit.model.predict(scene.X_test) == 1
    if hasattr(fit.model, "mirrored"):
        swapped = fit.model.mirrored().decision_function(scene.X_test)
        if (
            _ranks(swapped, y)
            > max(_ranks(fit.model.decision_function(scene.X_test), y), 0.5) + 0.1
        ):
            return "mirrored"
    if scene.settings.world == "drawn" and _misses_a_bare_cluster(scene, fit):
        return "bare"
    missed, alarms = np.sum(y & ~called), np.sum(called & ~y)
    return (
        "few" if missed > _LOPSIDED * alarms else "many" if alarms > _LOPSIDED * missed else "askew"
    )


def _ranks(score: Array, y: Array) -> float:
    return ranking_metrics(y, score, np.ones(len(y)))[1]


def _misses_a_bare_cluster(scene: Scene, fit: SceneFit) -> bool:
    shape, positive = scene.settings.source, scene.y == 1
    if not isinstance(shape, Shape):
        return False
    joined = cdist(shape.positive, shape.positive) < 3 * shape.noise
    clusters = connected_components(joined)[1]
    centres = shape.positive * scene.settings.separation / PAPER_SEPARATION
    cluster = clusters[cdist(scene.X[positive], centres).argmin(axis=1)]
    labeled, called = scene.s[positive], fit.training_scores(scene.X).p_positive[positive] > 0.5
    return any(
        labeled[cluster == number].mean() < _BARE and called[cluster == number].mean() < 0.5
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
    """Each kind of knowledge that helps on trial, the most helpful first.

    Each has the setting's name, the settings with it, and the accuracy that they give. Of the
    checks, it takes the fewest that mend the fit, or else those that do best.
    """
    now, found = scene.settings, []
    totals = dict.fromkeys(min(now.checks + more, MOST_CHECKS) for more in _MORE_CHECKS)
    tries = {
        "checks": [replace(now, checks=total) for total in totals],
        "tell_prior": [replace(now, tell_prior=True)],
        "axis": [replace(now, axis=labeling_axis(scene) or "none")],
    }
    for kind in kinds:
        best, mended = fit.accuracy + _HELPS, None
        for settings in tries[kind]:
            new = settings.as_seen_by(fit.name) != now.as_seen_by(fit.name)
            if new and (accuracy := refit(settings).accuracy) > best:
                best, mended = accuracy, settings
                if is_near(scene.ideal_accuracy - best):
                    break
        found += [(kind, mended, best)] if mended else []
    return sorted(found, key=lambda remedy: -remedy[2])


def shortfall(settings: SceneSettings, name: str, true_prior: bool) -> float:
    """How far a method's accuracy is below the ideal rule's; NaN if it cannot be fitted."""
    try:
        sample = _sample(settings)
    except InputError:  # as when π leaves no label
        return np.nan
    return sample.ideal_accuracy - run_trial(name, told(sample, true_prior)).accuracy


_sample = shared_if_public(32)(draw_sample)  # a whole map, which each method goes through in turn
