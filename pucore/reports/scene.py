"""Says what happened in a scene, what that rests on, and how it went wrong if it did."""

from collections.abc import Sequence

import numpy as np

from pucore._core.wording import counted, joined
from pucore.data.shapes import SHAPES
from pucore.experiments.failures import FAR, how_it_fails, labeling_axis
from pucore.experiments.scene import Scene, SceneFit, SceneSettings
from pucore.methods.naming import find_method, known_method

CLEAR_LEAD = 0.005  # a smaller gap in accuracy is within the test sample's noise
AXIS_TITLES = {"x1": "x₁", "x2": "x₂"}

_WHO_IS_LABELED = {
    "confident": "mostly the clearest",
    "boundary": "mostly the borderline ones",
    "sideways": "mostly the upper ones",
    "subgroup": "unevenly across four groups",
    "drawn": "favouring the drawn regions",
}
_ASSUMED = {
    "gap": "assuming that the classes part at the best gap that it can find",
    "constant": "assuming that labeling is nearly uniform",
    "fewer-positives": "a guess: that the factor which calls fewer points positive is the class",
    "start": "where its training began",
}
_FAILURES = {
    "line": "No straight line can part these classes",
    "mirrored": "It is **mirrored**: it took who gets labeled for who is positive",
    "bare": "It misses **a cluster with next to no labels**",
    "few": "It finds **too few positives**",
    "many": "It calls **too many points positive**",
    "askew": "Its boundary is **askew**",
}


def is_lbe(name: str) -> bool:
    """Whether the method is one of the forms of LBE."""
    return (m := known_method(name)) is not None and not m.own and hasattr(m.estimator, "mirrored")


def featured_method(settings: SceneSettings, names: Sequence[str]) -> str | None:
    """The method to set against the naive one: an LBE whose form suits the shape, if chosen.

    The choice never looks at results.
    """
    curved = SHAPES[settings.shape].curved
    return min(
        (name for name in names if name != "naive"),
        key=lambda name: (not is_lbe(name), find_method(name).network != curved),
        default=None,
    )


def _labels(scene: Scene) -> str:
    labeled, positives = scene.s.sum(), scene.y.sum()
    if labeled == positives:
        return f"With all {positives:,} positives labeled"
    even = np.ptp(scene.labeling.eta[scene.y == 1]) < 1e-9
    who = "at random" if even else _WHO_IS_LABELED.get(scene.settings.strategy, "at random")
    return f"With {labeled:,} of {positives:,} positives labeled, {who}"


def scene_sentence(
    scene: Scene, naive: SceneFit, featured: SceneFit | None, rivals: Sequence[SceneFit] = ()
) -> str:
    """One sentence of Markdown. It names the best rivals if they beat both of the two."""
    if naive.error:
        return f"{_labels(scene)}, even the naive classifier could not be fitted."
    # On a curved shape its straight line is at fault too, and not only the labels.
    kind = "straight line" if SHAPES[scene.settings.shape].curved else "classifier"
    sentence = f"{_labels(scene)}, a naive {kind} gets **{naive.accuracy:.1%}** right"
    if featured is None:
        return f"{sentence}."
    if featured.error:
        return f"{sentence}, and {featured.title} could not be fitted."
    gain = featured.accuracy - naive.accuracy
    if gain <= CLEAR_LEAD:
        outcome = "does no better, at" if gain > -CLEAR_LEAD else "does worse, at"
    else:
        outcome = "reaches" if featured.accuracy > scene.ideal_accuracy - FAR else "gets only"
    sentence += f"; {featured.title} {outcome} **{featured.accuracy:.1%}**"
    if featured.warnings:
        sentence += " (with a warning)"
    ranked = sorted((fit for fit in rivals if not fit.error), key=lambda fit: -fit.accuracy)
    if ranked and (top := ranked[0].accuracy) > max(featured.accuracy, naive.accuracy) + CLEAR_LEAD:
        best = [fit for fit in ranked if fit.accuracy >= top - CLEAR_LEAD]
        told = ", told the prior," if all(fit.told_prior for fit in best) else ""
        lead = "wins with" if len(best) == 1 else "tie at about"
        sentence += f", but {joined([fit.title for fit in best], 2)}{told} {lead} **{top:.1%}**"
    return f"{sentence}."


def basis(scene: Scene, fit: SceneFit) -> str:
    """What a fit rests on, besides the labels."""
    settings, rule = scene.settings.as_seen_by(fit.name), _rule(fit)
    known = {
        counted(scene.checked.sum(), "checked point"): settings.checks or settings.clicks,
        f"being told that only {AXIS_TITLES.get(settings.axis)} affects labeling": (
            settings.axis in AXIS_TITLES
        ),
        "the true prior": fit.told_prior,
    }
    grounds = [words for words, given in known.items() if given]
    if rule in _ASSUMED:
        grounds.append(_ASSUMED[rule])
    elif rule and fit.model.orientation_.ambiguous:
        grounds.append("a guess between the fit and its mirror")
    return joined(grounds)


def _rule(fit: SceneFit) -> str | None:
    return fit.model.orientation_.rule if is_lbe(fit.name) else None


def leans_on_clusters(fit: SceneFit) -> bool:
    return not fit.error and _rule(fit) == "gap"


def why_sentence(scene: Scene, fit: SceneFit, clusters: SceneFit | None = None) -> str:
    """How a fit failed, if it did, and what it rests on. ``clusters`` is that baseline's fit."""
    if fit.error:
        return ""
    rests, failure = basis(scene, fit), how_it_fails(scene, fit)
    if failure is None:
        same = clusters is not None and clusters.accuracy > fit.accuracy - 2 * CLEAR_LEAD
        alone = f"; clustering alone gets {clusters.accuracy:.1%}" if clusters and same else ""
        return f"That rests on {rests}{alone}." if rests else ""
    sentence = f"{_FAILURES[failure]} (the ideal rule gets {scene.ideal_accuracy:.1%})."
    told = scene.settings.as_seen_by(fit.name).axis
    if told in AXIS_TITLES and labeling_axis(scene) != told and np.ptp(scene.eta) > 0:
        return f"{sentence} It was told, wrongly, that only {AXIS_TITLES[told]} affects labeling."
    return f"{sentence} It rests on {rests}." if rests and failure != "line" else sentence
