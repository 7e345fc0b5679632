"""The synthetic figures of the LBE paper and its supplement, as settings."""

from typing import Any

from dashboard.links import PAPER_METHODS, View
from pucore.experiments.scene import SceneSettings

_KEPT = ("regions", "strokes", "uploaded", "nested")  # the visitor's own work, and the draw


def _figure(
    strategy: str, variance: float = 1.0, methods: tuple[str, ...] = PAPER_METHODS
) -> dict[str, Any]:
    settings = SceneSettings("gaussians", strategy, kappa=10.0, pi=0.6, n=1000, variance=variance)
    values = {name: value for name, value in vars(settings).items() if name not in _KEPT}
    return values | {"methods": methods, "estimate_prior": False}


PRESETS = {
    "Figure 2: confident": _figure("confident"),
    "Figure 3: boundary": _figure("boundary"),
    "Figure 4, top: network, confident": _figure("confident", methods=("lbe-mlp",)),
    "Figure 4, bottom: network, boundary": _figure("boundary", methods=("lbe-mlp",)),
    "Supplement 1: overlap, confident": _figure("confident", 1.7),
    "Supplement 2: overlap, boundary": _figure("boundary", 1.7),
    "Supplement 3: sideways": _figure("sideways"),
}


def preset_of(view: View) -> str | None:
    """The preset whose settings the view has, if there is one."""
    values = view.values()
    return next((name for name, item in PRESETS.items() if item.items() <= values.items()), None)
