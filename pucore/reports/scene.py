"""Says in one sentence what happened in a scene."""

from collections.abc import Sequence

from pucore.experiments.scene import Scene, SceneFit, SceneSettings
from pucore.methods.registry import METHODS

CLEAR_LEAD = 0.005  # a smaller gap in accuracy is within the test sample's noise

_WHO_IS_LABELED = {
    "confident": "mostly the clearest",
    "boundary": "mostly the borderline ones",
    "sideways": "mostly the upper ones",
    "subgroup": "unevenly across four groups",
    "drawn": "favouring the drawn regions",
}


def is_lbe(name: str) -> bool:
    """Whether the method is one of the forms of LBE."""
    return name in METHODS and hasattr(METHODS[name].estimator, "mirrored")


def featured_method(settings: SceneSettings, names: Sequence[str]) -> str | None:
    """The method to set against the naive one: an LBE whose form suits the shape, if chosen.

    The choice never looks at results.
    """
    curved = settings.shape != "gaussians"
    return min(
        (name for name in names if name != "naive"),
        key=lambda name: (not is_lbe(name), METHODS[name].network != curved),
        default=None,
    )


def _labels(scene: Scene) -> str:
    settings, labeled, positives = scene.settings, scene.labeling.s.sum(), scene.y.sum()
    if labeled == positives:
        return f"With all {positives:,} positives labeled"
    even = settings.kappa == 0 or (settings.strategy == "drawn" and not settings.regions)
    who = "at random" if even else _WHO_IS_LABELED.get(settings.strategy, "at random")
    return f"With {labeled:,} of {positives:,} positives labeled, {who}"


def scene_sentence(
    scene: Scene, naive: SceneFit, featured: SceneFit | None, rivals: Sequence[SceneFit] = ()
) -> str:
    """One sentence of Markdown. It names the best rival whenever that beats ``featured``."""
    if naive.error:
        return f"{_labels(scene)}, even the naive classifier could not be fitted."
    # On a curved shape its straight line is at fault too, and not only the labels.
    kind = "classifier" if scene.settings.shape == "gaussians" else "straight line"
    sentence = f"{_labels(scene)}, a naive {kind} gets **{naive.accuracy:.1%}** right"
    if featured is None:
        return f"{sentence}."
    if featured.error:
        return f"{sentence}, and {featured.title} could not be fitted."
    gain = featured.accuracy - naive.accuracy
    if gain > CLEAR_LEAD:
        models_bias = featured.eta is not None
        outcome = "estimates who gets labeled and reaches" if models_bias else "reaches"
    else:
        outcome = "does no better, at" if gain > -CLEAR_LEAD else "does worse, at"
    sentence += f"; {featured.title} {outcome} **{featured.accuracy:.1%}**"
    if featured.warnings:
        sentence += " (with a warning)"
    scored = [fit for fit in rivals if not fit.error and fit.name != naive.name]
    best = max(scored, key=lambda fit: fit.accuracy, default=featured)
    if best.accuracy > featured.accuracy + CLEAR_LEAD:
        told = ", told the prior," if best.told_prior else ""
        sentence += f", but {best.title}{told} wins with **{best.accuracy:.1%}**"
    return f"{sentence}."
