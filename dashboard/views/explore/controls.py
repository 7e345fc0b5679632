"""Explore's controls: all of them, or a teacher's choice in the presenter view."""

from dataclasses import replace

from dashboard.control import Control, choice, steps
from dashboard.links import RANGES, View
from dashboard.offered_methods import offered
from dashboard.views.explore.presets import PRESETS
from pucore.data.strategies import STRATEGIES
from pucore.experiments.scene import SHAPE_SETTINGS, SHAPE_TITLES
from pucore.experiments.trial import method_title

_AXES = {"none": "Not known", "x1": "x₁: left and right", "x2": "x₂: up and down"}
_LABELING = ("kappa", "pi", "separation", "strategy", "replace")
_AS_PUBLISHED = (
    "The paper's Algorithm 1 with nothing added. Ours adds three assumptions, above all that the "
    "classes part at a gap."
)


def _slider(name: str, label: str) -> Control:
    return Control(name, label, steps(*RANGES[name]))


def _switch(name: str, label: str, *note: str) -> Control:
    return Control(name, label, (0, 1), kind="switch", notes=note)


def all_controls() -> dict[str, Control]:
    """Each control under its name. One that changes the labels asks for their nested draw."""
    strategies = {name: strategy.title for name, strategy in STRATEGIES.items()}
    about = [strategy.description for strategy in STRATEGIES.values()]
    methods = {name: method_title(name) for name in offered().values()}
    presets = {"": "Choose a preset"} | {name: name for name in PRESETS}
    folds = {
        "": [
            _slider("kappa", "κ: strength of the bias"),
            _slider("pi", "π: share of positives left unlabeled"),
            _slider("separation", "Separation: less is more overlap"),
            choice("strategy", "Who gets labeled", strategies, "menu", notes=about),
            choice("shape", "Shape", SHAPE_TITLES, "menu"),
        ],
        "What the learner knows": [
            _slider("checks", "Checked points, drawn at random"),
            choice("axis", "The axis that affects labeling", _AXES, "menu"),
            _switch("tell_prior", "Tell the methods the share of positives"),
        ],
        "The methods": [
            choice("methods", "Methods", methods, "checks"),
            _switch("published", "LBE as published", _AS_PUBLISHED),
            _switch(
                "estimate_prior",
                "Estimate the prior",
                "Methods that need the share of positives are otherwise told it, as in the paper.",
            ),
        ],
        "The data": [
            choice("preset", "The paper's figures", presets, "menu"),
            _slider("n", "Size: number of points"),
            _slider("variance", "Variance of each class"),
            _slider("class_prior", "α: share of points that are positive"),
            _slider("negatives", "Share of negatives known to PUbN"),
            Control("seed", "Seed", RANGES["seed"][:2], kind="seed"),
            _switch(
                "replace",
                "Draw labels with replacement",
                "As the paper says it does. A strong bias then picks the same few points.",
            ),
        ],
        "More pictures": [
            _switch("mirror", "Show LBE's mirrored solution"),
            _switch("weight", "Show the raw weight beside η"),
        ],
    }
    return {
        c.name: replace(c, fold=fold, also={"nested": "1"} if c.name in _LABELING else {})
        for fold, controls in folds.items()
        for c in controls
    }


def controls_for(view: View) -> list[Control]:
    named = all_controls()
    controls = [replace(named[name], fold="", notes=()) for name in view.controls]
    controls = controls if view.present else list(named.values())
    if view.revealed:  # a dragged scene is the next challenge, whose truth must not show
        hiding = {c.name: {**c.also, "revealed": "0"} for c in controls if c.fold != "The methods"}
        controls = [replace(c, also=hiding.get(c.name, {})) for c in controls]
    return [replace(c, disabled=view.settings.real and c.name in SHAPE_SETTINGS) for c in controls]
