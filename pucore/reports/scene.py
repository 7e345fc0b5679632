"""Sentences about a scene: how the methods did, what a fit assumed, and how it went wrong."""

from collections.abc import Sequence

import numpy as np

from pucore._core.wording import counted, joined
from pucore.data.real_points import REAL_POINTS
from pucore.experiments.failures import failure_kind, is_near_ideal, labeling_axis
from pucore.experiments.fan import Fan
from pucore.experiments.scene import TEST_ROWS, Scene, SceneFit, SceneSettings
from pucore.methods.lookup import find_method, known_method

CLEAR_LEAD = 0.005  # a smaller gap in accuracy is within the noise of a shape's test points
AXIS_TITLES = {"x1": "x₁", "x2": "x₂"}

_WHO_IS_LABELED = {
    "confident": "mostly the clearest",
    "boundary": "mostly the borderline ones",
    "sideways": "mostly the upper ones",
    "subgroup": "unevenly across four groups",
    "drawn": "favouring the drawn regions",
}
_WORLDS = {
    "mirror": "World B has the same points and labels, but h and η have traded places.",
    "complete": "World C has the same points and labels, but every positive has its label.",
}
_ASSUMED = {
    "gap": "assuming that the classes part at the best gap that it can find",
    "constant": "assuming that labeling is nearly uniform",
    "fewer-positives": "a guess: that the factor which calls fewer points positive is the class",
    "start": "where its training began",
}
_FAILURES = {
    "needs a curve": "{} draws a straight line, and none can part these classes",
    "mirrored": "{} is **mirrored**: it took who gets labeled for who is positive",
    "unlabeled cluster": "{} misses **a cluster with next to no labels**",
    "too few": "{} finds **too few positives**",
    "too many": "{} calls **too many points positive**",
    "askew": "{}'s boundary is **askew**",
}


def is_lbe(name: str) -> bool:
    return (m := known_method(name)) is not None and not m.own and hasattr(m.estimator, "mirrored")


def source_note(settings: SceneSettings) -> str:
    """What a built-in table is and whose, and which world is shown if it is not the usual one."""
    table = REAL_POINTS[settings.shape]().about if settings.shape in REAL_POINTS else ""
    return f"{table} {_WORLDS.get(settings.world, '')}".strip()


def unseen_rows_name(settings: SceneSettings) -> str:
    return "held-out rows" if settings.real else "fresh points"


def best_rule_name(settings: SceneSettings) -> str:
    """The name of the rule that a method's accuracy is compared with."""
    return "the supervised ceiling" if settings.real else "the ideal rule"


def featured_method(settings: SceneSettings, names: Sequence[str]) -> str | None:
    """The method to set against the naive one: an LBE whose form suits the shape, if chosen.

    The choice never looks at results.
    """
    curved = settings.source.curved
    return min(
        (name for name in names if name != "naive"),
        key=lambda name: (not is_lbe(name), find_method(name).network != curved),
        default=None,
    )


def _labeling_phrase(scene: Scene) -> str:
    labeled, positives = scene.s.sum(), scene.y.sum()
    if labeled == positives:
        return f"With all {positives:,} positives labeled"
    if scene.settings.world != "drawn":
        return f"With {labeled:,} of {positives:,} positives labeled"
    even = np.ptp(scene.labeling.eta[scene.y == 1]) < 1e-9
    who = "at random" if even else _WHO_IS_LABELED.get(scene.settings.strategy, "at random")
    return f"With {labeled:,} of {positives:,} positives labeled, {who}"


def scene_sentence(
    scene: Scene, naive: SceneFit, featured: SceneFit | None, rivals: Sequence[SceneFit] = ()
) -> str:
    """One sentence of Markdown. It names the best rivals if they beat both of the two."""
    if naive.error:
        return f"{_labeling_phrase(scene)}, even the naive classifier could not be fitted."
    # On a curved shape its straight line is at fault too, and not only the labels.
    kind = "straight line" if scene.settings.source.curved else "classifier"
    sentence = f"{_labeling_phrase(scene)}, a naive {kind} gets **{naive.accuracy:.1%}** right"
    if featured is None:
        return f"{sentence}."
    if featured.error:
        return f"{sentence}, and {featured.title} could not be fitted."
    gain = featured.accuracy - naive.accuracy
    clear = CLEAR_LEAD * np.sqrt(TEST_ROWS / len(scene.y_test))
    if gain <= clear:
        outcome = "does no better, at" if gain > -clear else "does worse, at"
    else:
        near = is_near_ideal(scene.ideal_accuracy - featured.accuracy)
        outcome = "reaches" if near else "gets only"
    sentence += f"; {featured.title} {outcome} **{featured.accuracy:.1%}**"
    if featured.warnings:
        sentence += " (with a warning)"
    ranked = sorted((fit for fit in rivals if not fit.error), key=lambda fit: -fit.accuracy)
    if ranked and (top := ranked[0].accuracy) > max(featured.accuracy, naive.accuracy) + clear:
        best = [fit for fit in ranked if fit.accuracy >= top - clear]
        told = ", told the prior," if all(fit.told_prior for fit in best) else ""
        lead = "wins with" if len(best) == 1 else "tie at about"
        sentence += f", but {joined([fit.title for fit in best], 2)}{told} {lead} **{top:.1%}**"
    return f"{sentence}."


def fit_assumptions(scene: Scene, fit: SceneFit) -> str:
    """What a fit was told or assumed besides the labels, as a phrase."""
    settings, rule = scene.settings.relevant_to(fit.name), _orientation_rule(fit)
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


def _orientation_rule(fit: SceneFit) -> str | None:
    return fit.model.orientation_.rule if is_lbe(fit.name) else None


def assumes_gap(fit: SceneFit) -> bool:
    """Whether an LBE fit took the classes to part at a gap between clusters."""
    return not fit.error and _orientation_rule(fit) == "gap"


def accuracy_gap_sentence(scene: Scene, fit: SceneFit) -> str:
    """How far a fit is below the best rule, which is its figure on the accuracy map."""
    if fit.error:
        return ""
    points = counted(max(round(100 * (scene.ideal_accuracy - fit.accuracy)), 0), "point")
    return f"{fit.title} is **{points}** below {best_rule_name(scene.settings)}."


def explanation_sentence(scene: Scene, fit: SceneFit, clusters: SceneFit | None = None) -> str:
    """How a fit failed, if it did, and what it rests on. ``clusters`` is that baseline's fit."""
    if fit.error:
        return ""
    rests, failure = fit_assumptions(scene, fit), failure_kind(scene, fit)
    if failure is None:
        same = clusters is not None and clusters.accuracy > fit.accuracy - 2 * CLEAR_LEAD
        alone = f"; clustering alone gets {clusters.accuracy:.1%}" if clusters and same else ""
        return f"{fit.title}'s result rests on {rests}{alone}." if rests else ""
    ideal = f"{best_rule_name(scene.settings)} gets {scene.ideal_accuracy:.1%}"
    sentence = f"{_FAILURES[failure].format(fit.title)} ({ideal})."
    told = scene.settings.relevant_to(fit.name).axis
    if told in AXIS_TITLES and labeling_axis(scene) != told and np.ptp(scene.eta) > 0:
        return f"{sentence} It was told, wrongly, that only {AXIS_TITLES[told]} affects labeling."
    if rests and failure != "needs a curve":
        return f"{sentence} It rests on {rests}."
    return sentence


def fan_sentence(scene: Scene, fan: Fan) -> str:
    """What the labels leave open, in one sentence of Markdown."""
    count, checks, told = fan.hidden_count, int(scene.checked.sum()), scene.settings
    grounds = {
        counted(checks, "check"): checks,
        "the true prior": told.tell_prior,
        f"η known to follow {AXIS_TITLES.get(told.axis)}": told.axis in AXIS_TITLES,
        f"{'a' if fan.assumes_gap else 'no'} gap assumed": True,
    }
    given = joined([words for words, holds in grounds.items() if holds])
    return (
        f"With {given}, the plausible fits agree on **{fan.sure:.0%}** of the points, and on "
        f"**{count.low:,} to {count.high:,}** hidden positives (95% range)."
    )
